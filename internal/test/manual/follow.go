package manual

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The pages that take minutes, and a module of their own. The tests of internal/tools/release follow them.
const (
	Tutorial     = "docs/tutorial.md"
	Contributing = "docs/contributing.md"
)

// reader does what a page says, from top to bottom.
type reader struct {
	t    *testing.T
	root string
	// schema and data are the latest blocks of those kinds.
	schema, data string
}

// Follow moves from the root of the repository to dir, and there does what a page says.
func Follow(t *testing.T, page, dir string) {
	t.Helper()
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	examples, err := read(page)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	r := &reader{t: t, root: root}
	for _, e := range examples {
		if err := r.follow(e); err != nil {
			t.Errorf("%s: %v", e.place, err)
		}
	}
}

// read returns the examples of a page, after those of its prologue.
func read(page string) ([]example, error) {
	var all []block
	for _, path := range []string{"internal/test/manual/testdata/" + filepath.Base(page), page} {
		text, err := os.ReadFile(path)
		if err != nil && (path == page || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		blocks, err := readBlocks(path, string(text))
		if err != nil {
			return nil, err
		}
		all = append(all, blocks...)
	}
	return classify(all)
}

func (r *reader) follow(e example) error {
	switch e.kind {
	case commands, transcript:
		return r.run(e)
	case schema:
		r.schema = e.text
		_, err := r.compile("")
		return err
	case data:
		r.data = e.text
		return r.query(example{block: block{text: "MATCH (a)-[r]->(b) RETURN a, r, b"}})
	case statements, dataScript, literal:
		return r.check(e)
	case excerpt:
		return findExcerpt(r.root, e.block)
	case patch:
		return applyPatch(e.text, write)
	case file:
		return write(e.tag, e.text)
	}
	return nil
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

var trailingSpace = regexp.MustCompile(`(?m) +$|\s+\z`)

// compare requires b to show got, but for spaces that end a line and for the layout of JSON.
func (b *block) compare(got string) error {
	var shown, actual any = trailingSpace.ReplaceAllString(b.text, ""), trailingSpace.ReplaceAllString(got, "")
	if b.language == "json" {
		if err := errors.Join(json.Unmarshal([]byte(b.text), &shown), json.Unmarshal([]byte(got), &actual)); err != nil {
			return fmt.Errorf("%w; the output is\n%s", err, got)
		}
	}
	if diff := cmp.Diff(shown, actual); diff != "" {
		return fmt.Errorf("the page (-) differs from the output (+):\n%s", strings.TrimSpace(diff))
	}
	return nil
}

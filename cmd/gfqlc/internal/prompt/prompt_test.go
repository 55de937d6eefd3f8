package prompt

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCompletion(t *testing.T) {
	c, err := NewCompleter(`{
		"nodes": [{"name": "Person", "labels": ["Person", "Party"], "columns": [{"name": "name"}, {"name": "née à"}]},
			{"name": "Post", "labels": ["Post"], "columns": [{"name": "note"}]}],
		"rels": [{"name": "PAYS", "columns": [{"name": "net"}]}]}`, []string{":param", ":quit"})
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{ // ^ is the cursor
		":p^":                                ":param",
		"MATCH (é:p^) RETURN é":              "Party Person Post",
		"MATCH (a)-[r:^":                     "PAYS",
		"MATCH (a:Person) RETURN a.^":        "`née à` name",
		"MATCH ()-[r:PAYS]-() RETURN r.n^":   "net",
		"MATCH (a) RETURN a.n^":              "`née à` name net note",
		"MATCH (a:Post {id: 1, ^":            "note",
		"MATCH (a:Person {name:toUp^":        "toUpper",
		"MATCH (a:Post) WHERE a.note = ret^": "RETURN",
	} {
		before, after, _ := strings.Cut(line, "^")
		head, words, tail := c.Complete(before+after, len([]rune(before)))
		if got := strings.Join(words, " "); got != want || tail != after || !strings.HasPrefix(before, head) {
			t.Errorf("%s: got %q between %q and %q, want %q", line, got, head, tail, want)
		}
	}
}

func TestEntries(t *testing.T) {
	var got []string
	reader := Script(strings.NewReader("// a; b\n:help\nRETURN ';\n:x' AS a; RETURN 2;;\n\nMATCH (a\n:P) /* ; */\nRETURN a"))
	for entry, err := reader.Next(); err == nil; entry, err = reader.Next() {
		got = append(got, entry.Text)
	}
	if diff := cmp.Diff([]string{":help", "RETURN ';\n:x' AS a;", "RETURN 2;", "MATCH (a\n:P) /* ; */\nRETURN a"}, got); diff != "" {
		t.Error(diff)
	}
}

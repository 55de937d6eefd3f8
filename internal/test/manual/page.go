// Package manual runs the fenced blocks of README.md and docs, for tests. The words after a block's opening fence say
// what it is:
//
//	sh              commands, which must succeed
//	cypher          statements, which must compile, and run if they take no parameter; under the heading of a
//	                diagnostic's code they must give that code alone
//	cypher schema   the tables, and
//	cypher data     the graph, of the queries that follow
//	cypher script   a data script, and
//	cypher value    a literal, which must parse, or give the code of their heading
//	go, cuda        lines that a source file in the repository has too, but for indentation and `check(err)`
//	python          code that python/tests/test_manual.py runs
//	diff            lines to add to the repository's files
//	csv people.csv  a file that a later block uses, in any language
//	text, json      directly below commands or a query, what they print
//
// A comment on the line above a block says the rest:
//
//	<!-- output of: COMMAND -->       the block is what the command prints on both streams, whatever its status
//	<!-- not run: REASON -->          the block is left out
//	<!-- not run: `PART` REASON -->   only that part of it is
//
// What a page takes for granted, such as files of data, is in the blocks of its namesake in testdata.
package manual

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

type kind uint8

const (
	notRun kind = iota
	commands
	transcript // commands that are not shown, with their output
	statements
	schema
	data
	dataScript
	literal
	excerpt
	patch
	file
)

var kinds = map[string]kind{
	"sh": commands, "go": excerpt, "cuda": excerpt, "diff": patch, "python": notRun,
	"cypher": statements, "cypher schema": schema, "cypher data": data, "cypher script": dataScript, "cypher value": literal,
}

// example is a block, with the output that is shown for it.
type example struct {
	block
	kind kind
	// output is nil if the page shows none.
	output *block
}

// block is the text between two fences.
type block struct {
	// place is the page and the line of the opening fence.
	place string
	// language and tag are the words after that fence.
	language, tag string
	text          string
	// above is the line before the block, and heading the last heading, without its marks.
	above, heading string
}

var (
	fence   = regexp.MustCompile("^([ >]*)(```+|~~~+) *([^ `]*) *([^`]*)$")
	comment = regexp.MustCompile(`^<!-- (not run|output of): +(\S.*?) *-->$`)
	partial = regexp.MustCompile("^`([^`]+)`(.*)")
)

func readBlocks(page, text string) ([]block, error) {
	var blocks []block
	var heading, above string
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		if m := fence.FindStringSubmatch(lines[i]); m != nil {
			b := block{place: fmt.Sprintf("%s:%d", page, i+1), language: m[3], tag: m[4], above: above, heading: heading}
			length := slices.Index(lines[i+1:], m[1]+m[2])
			if length < 0 {
				return nil, fmt.Errorf("%s: the block does not end", b.place)
			}
			for _, line := range lines[i+1 : i+1+length] {
				b.text += strings.TrimPrefix(line, m[1]) + "\n"
			}
			blocks, i = append(blocks, b), i+1+length
		} else if strings.HasPrefix(lines[i], "#") {
			heading = strings.TrimLeft(lines[i], "# ")
		}
		above = strings.TrimLeft(lines[i], " >")
	}
	return blocks, nil
}

// classify refuses every block that nothing would check.
func classify(blocks []block) ([]example, error) {
	var examples []example
	var errs []error
	for i := 0; i < len(blocks); i++ {
		e, err := exampleOf(blocks[i])
		if err == nil && e.kind == file && !slices.ContainsFunc(blocks[i+1:], e.usedBy) {
			err = errors.New("no later block uses this file")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", e.place, err))
		}
		if (e.kind == commands || e.kind == statements || e.kind == notRun) && i+1 < len(blocks) && blocks[i+1].isOutput() {
			i++
			e.output = &blocks[i]
		}
		examples = append(examples, e)
	}
	return examples, errors.Join(errs...)
}

func exampleOf(b block) (example, error) {
	e := example{block: b}
	switch m := comment.FindStringSubmatch(b.above); {
	case m == nil:
	case m[1] == "output of":
		e.kind, e.text, e.output = transcript, m[2], &b
		return e, nil
	default:
		part := partial.FindStringSubmatch(m[2])
		if part == nil {
			return e, nil
		}
		if !strings.Contains(b.text, part[1]) || part[2] == "" {
			return e, fmt.Errorf("`%s` must be a part of the block, and a reason must follow it", part[1])
		}
		e.text = strings.ReplaceAll(b.text, part[1], "")
	}
	var known bool
	if strings.Contains(b.tag, ".") {
		e.kind = file
	} else if e.kind, known = kinds[strings.TrimSpace(b.language+" "+b.tag)]; !known {
		return e, errors.New("nothing checks this block; `go doc ./internal/test/manual` says how to mark it")
	}
	return e, nil
}

func (b block) isOutput() bool {
	return (b.language == "text" || b.language == "json") && b.tag == "" && fence.MatchString(b.above)
}

// usedBy goes by mention: of a file, of its folder, or of a build that takes it in.
func (e example) usedBy(later block) bool {
	first, _, _ := strings.Cut(e.tag, "/")
	if path.Ext(e.tag) == ".go" {
		first = "go build"
	}
	return strings.Contains(later.above+later.text, first)
}

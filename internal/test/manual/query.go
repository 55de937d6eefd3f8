package manual

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/literals"
	"github.com/gfqlc/gfqlc/internal/script"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

var (
	codeHeading = regexp.MustCompile(`^G\d{4}\b`)
	ordering    = regexp.MustCompile(`ORDER BY|order_by`)
)

// check checks a block of Cypher.
func (r *reader) check(e example) error {
	code := diag.Code(codeHeading.FindString(e.heading))
	var err error
	switch {
	case e.kind == literal:
		_, err = literals.Parse(strings.TrimSpace(e.text))
	case e.kind == dataScript:
		_, err = script.Parse("example.cypher", e.text)
	case code == "":
		return r.query(e)
	default:
		var program *gfqlc.Program
		if program, err = r.compile(e.text); err == nil {
			err = program.Warnings()
		}
	}
	if code == "" {
		return err
	}
	if list, _ := errors.AsType[diag.List](err); len(list) != 1 || list[0].Code != code {
		return errors.Join(fmt.Errorf("the example must give %s alone", code), err)
	}
	if e.output != nil {
		return e.output.compare(headline(err))
	}
	return nil
}

func (r *reader) compile(text string) (*gfqlc.Program, error) {
	return gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: r.schema}, {Name: "query.gfql", Text: text}}, gfqlc.Options{})
}

// query runs a query, unless it takes parameters. An error is right if the page shows its first line.
func (r *reader) query(e example) error {
	program, err := r.compile(e.text)
	if err == nil && e.output == nil && (len(program.Queries()) != 1 || len(program.Queries()[0].Params()) > 0) {
		return nil
	}
	var table *querytest.Table
	if err == nil {
		c := querytest.Case{Schema: r.schema, Data: r.data, Query: e.text}
		table, err = c.Run(r.t.Context(), testdevice.Open(r.t, testdevice.Options{}).Device)
	}
	switch {
	case e.output == nil:
		return err
	case err != nil:
		return e.output.compare(headline(err))
	case table.Nodes == nil:
		return e.output.compare(spell(table, ordering.MatchString(e.text)))
	case strings.Contains(e.output.text, " nodes, "):
		return e.output.compare(fmt.Sprintf("%d nodes, %d edges", len(table.Nodes.Rows), len(table.Edges.Rows)))
	}
	return e.output.compare(spell(table.Nodes, false) + "\n\n" + spell(table.Edges, false))
}

func headline(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// spell sorts the rows that come in no set order.
func spell(table *querytest.Table, ordered bool) string {
	lines := table.SortedLines()
	if ordered {
		lines = table.Lines()
	}
	return strings.Join(append([]string{strings.Join(table.Columns, " | ")}, lines...), "\n")
}

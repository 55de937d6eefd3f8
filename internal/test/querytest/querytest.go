// Package querytest compiles a query and runs it on a small graph, for tests.
package querytest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/script"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
)

// Case is a query with its graph.
type Case struct {
	// Schema holds table and COPY statements. If it is empty, the schema is inferred from Data.
	Schema string
	// Inferred, unless empty, is a schema from load.Infer to take in place of that.
	Inferred string
	// Data is a script of CREATE clauses.
	Data string
	// Dir, unless empty, is where the COPY statements find their files.
	Dir string
	// Fill, unless nil, adds further rows.
	Fill func(*runtime.Builder) error

	Query string
	// Params holds what runtime.ValueOf takes.
	Params              map[string]any
	Lenient, NoRewrites bool
	SkipPasses          []string
	// Misled, unless 0, is the seed of made-up statistics that the query is planned with.
	Misled uint64
	// Lifted has the query run as [Lift] prepares it.
	Lifted bool
}

// Table is a result, copied off the device.
type Table struct {
	Columns []string
	Rows    [][]runtime.Value
	// Nodes and Edges are set for a subgraph, in place of the above; see runtime.Result.Subgraph.
	Nodes, Edges *Table
}

// Select returns the named columns, in that order. It panics if one is missing.
func (t *Table) Select(columns ...string) *Table {
	selected := &Table{Columns: columns, Rows: make([][]runtime.Value, len(t.Rows))}
	for _, name := range columns {
		at := slices.Index(t.Columns, name)
		if at < 0 {
			panic(fmt.Sprintf("querytest: %q is not among the columns %q", name, t.Columns))
		}
		for i, row := range t.Rows {
			selected.Rows[i] = append(selected.Rows[i], row[at])
		}
	}
	return selected
}

// Lines spells each row as the TCK spells values, with " | " between them.
func (t *Table) Lines() []string {
	lines := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		cells := make([]string, len(row))
		for j, value := range row {
			cells[j] = value.String()
		}
		lines[i] = strings.Join(cells, " | ")
	}
	return lines
}

// SortedLines is Lines for a result whose order means nothing.
func (t *Table) SortedLines() []string { return slices.Sorted(slices.Values(t.Lines())) }

// Compiled is a Case that can run any number of times, on any devices.
type Compiled struct {
	*gfqlc.Query
	// callable is what Run calls.
	callable Callable
	source   Case
	schema   string
	data     *script.Script
	args     map[string]runtime.Value
}

// Compile compiles the case's query.
func (c Case) Compile() (*Compiled, error) {
	data, err := script.Parse("data.cypher", c.Data)
	if err != nil {
		return nil, err
	}
	args, err := runtime.ValueOf(c.Params)
	if err != nil {
		return nil, err
	}
	infer := data.Schema
	if c.Inferred != "" {
		infer = func() (string, error) { return c.Inferred, nil }
	}
	program, err := CompileMisled(
		[]gfqlc.Source{{Name: "schema.gfql", Text: c.Schema}, {Name: "query.gfql", Text: c.Query}},
		gfqlc.Options{Lenient: c.Lenient, NoRewrites: c.NoRewrites, SkipPasses: c.SkipPasses, Args: args.Map(), InferSchema: infer}, c.Misled)
	if err != nil {
		return nil, err
	}
	queries := program.Queries()
	if len(queries) != 1 {
		return nil, fmt.Errorf("the case has %d queries, and needs one", len(queries))
	}
	compiled := &Compiled{Query: queries[0], callable: queries[0], source: c, schema: program.Schema(), data: data, args: args.Map()}
	if c.Lifted {
		compiled.callable, err = Lift(program, gfqlc.Source{Name: "query.gfql", Text: c.Query}, compiled.args)
	}
	return compiled, err
}

// Run loads what the query needs of the graph, and calls it.
func (c *Compiled) Run(ctx context.Context, device *runtime.Device) (*Table, error) {
	graph, err := c.Load(ctx, device)
	if err != nil {
		return nil, err
	}
	defer graph.Close()
	result, err := c.callable.Call(ctx, graph, c.args)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return Copy(result), nil
}

// Load builds what the query needs of the graph, which the caller must close.
func (c *Compiled) Load(ctx context.Context, device *runtime.Device) (*runtime.Graph, error) {
	b, err := runtime.NewBuilder(c.schema, runtime.ForQueries(c.Runtime(), c.callable.Runtime()))
	if err == nil {
		err = c.data.Fill(b)
	}
	if err == nil && c.source.Dir != "" {
		err = load.Files(ctx, b, c.source.Dir)
	}
	if err == nil && c.source.Fill != nil {
		err = c.source.Fill(b)
	}
	if err != nil {
		return nil, err
	}
	return b.Build(ctx, device)
}

// Copy reads a whole result.
func Copy(result *runtime.Result) *Table {
	if nodes, edges, ok := result.Subgraph(); ok {
		return &Table{
			Nodes: newTable(nodes.Columns(), nodes.Len(), nodes.Value),
			Edges: newTable(edges.Columns(), edges.Len(), edges.Value),
		}
	}
	return newTable(result.Columns(), result.Len(), func(row, column int) runtime.Value { return result.Cell(row, column).Value() })
}

func newTable(columns []string, rows int, value func(row, column int) runtime.Value) *Table {
	table := &Table{Columns: columns, Rows: make([][]runtime.Value, rows)}
	for i := range table.Rows {
		for j := range columns {
			table.Rows[i] = append(table.Rows[i], value(i, j))
		}
	}
	return table
}

// Run compiles the case and runs it.
func (c Case) Run(ctx context.Context, device *runtime.Device) (*Table, error) {
	compiled, err := c.Compile()
	if err != nil {
		return nil, err
	}
	return compiled.Run(ctx, device)
}

// Must is Run that ends the test at an error.
func (c Case) Must(t testing.TB, device *runtime.Device) *Table {
	t.Helper()
	table, err := c.Run(t.Context(), device)
	if err != nil {
		t.Fatalf("%s\n%v", c.Query, err)
	}
	return table
}

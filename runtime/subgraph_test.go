package runtime_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func frameLines(f *runtime.Frame) []string {
	lines := []string{strings.Join(f.Columns(), " ")}
	for row := range f.Len() {
		var cells []string
		for column := range f.Columns() {
			cells = append(cells, f.Value(row, column).String())
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func TestSubgraph(t *testing.T) {
	schema := abi.Schema{
		Nodes: []abi.NodeTable{
			{Name: "A", Columns: abi.Columns{{Name: "id", Type: intType}, {Name: "rank", Type: intType}}},
			{Name: "B", Key: 1, Columns: abi.Columns{{Name: "size", Type: intType}, {Name: "id", Type: stringType}}},
		},
		Rels: []abi.RelTable{
			{Name: "R", Pairs: []abi.Pair{{From: 0, To: 1}}, Columns: abi.Columns{{Name: "src", Type: stringType}}},
			{Name: "S", Pairs: []abi.Pair{{From: 1, To: 0}}},
		},
	}
	d := abi.Descriptor{
		Schema: schema.Digest(),
		Subgraph: &abi.Subgraph{
			NodeColumns: []abi.Field{{Name: "rank", Type: stringType}},
			RelColumns:  []abi.Field{{Name: "hop", Type: intType.OrNull()}},
		},
	}
	for _, kind := range []abi.Kind{abi.Node, abi.Rel, abi.Any, abi.Any, abi.String, abi.Int64} {
		d.Columns = append(d.Columns, abi.Field{Type: abi.Of(kind).OrNull()})
	}
	one, b := fake.Int(1), fake.String("b")
	driver := &fake.Device{Kernels: map[string]fake.Kernel{"q": func(c *fake.Call) error {
		return c.Return(d.Columns,
			[]fake.Datum{fake.Element(abi.Node, 0, 0, 0, one, fake.Int(99)), {}, {}, {}, fake.String("top"), {}},
			[]fake.Datum{{}, fake.Element(abi.Rel, 0, 0, 1, fake.String("own")), one, b, {}, fake.Int(2)},
			[]fake.Datum{fake.Element(abi.Node, 1, 1, 0, fake.Int(5), b), {}, {}, {}, fake.String("low"), {}},
			[]fake.Datum{{}, fake.Element(abi.Rel, 1, 1, 0), b, one, {}, {}},
		)
	}}}
	graph := build(t, newBuilder(t, schema), testdevice.On(t, driver, small))
	result, err := graph.Call(t.Context(), newQuery(t, d, ""))
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	nodes, edges, ok := result.Subgraph()
	if !ok {
		t.Fatal("the result is no subgraph")
	}
	// The added `rank` hides A's, and R's `src` moves the source's key.
	want := [][]string{
		{"type id size rank", "'A' 1 null 'top'", "'B' 'b' 5 'low'"},
		{"type $src dst src hop", "'R' 1 'b' 'own' 2", "'S' 'b' 1 null null"},
	}
	if diff := cmp.Diff(want, [][]string{frameLines(nodes), frameLines(edges)}); diff != "" {
		t.Error(diff)
	}

	// The next result takes this one's memory.
	result.Close()
	d.Subgraph = nil
	if result, err = graph.Call(t.Context(), newQuery(t, d, "")); err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	if _, _, ok := result.Subgraph(); ok {
		t.Error("plain rows passed for a subgraph")
	}
}

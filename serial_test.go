package gfqlc_test

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// No number is given twice: not beside one that a row brings, after a deletion, or after a save.
func TestSerialNumbersGoOn(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "q.gfql", Text: `
		CREATE NODE TABLE A(id SERIAL PRIMARY KEY); CREATE NODE TABLE B(id INT64 PRIMARY KEY);
		CREATE REL TABLE R(FROM A TO B, FROM A TO A, line SERIAL);
		MATCH (a:A) OPTIONAL MATCH (a)-[r:R]->(:A) RETURN a.id, r.line;`}}, gfqlc.Options{})
	must(err)
	ctx, device, query := t.Context(), testdevice.Open(t, testdevice.Options{}), program.Queries()[0]
	keep := func(g *runtime.Graph, err error) *runtime.Graph {
		t.Helper()
		must(err)
		t.Cleanup(func() { must(g.Close()) })
		return g
	}
	expect := func(g *runtime.Graph, want string) {
		t.Helper()
		result, err := query.Call(ctx, g, nil)
		must(err)
		defer result.Close()
		if got := strings.Join(querytest.Copy(result).SortedLines(), "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	link := func(b *runtime.Builder, source int, table string, target int) {
		part := b.Relationships("R", "A", table)
		part.Source().Append(runtime.IntValue(source))
		part.Target().Append(runtime.IntValue(target))
		part.EndRows(1)
	}
	give := func(part *runtime.Part, id int64) {
		part.Column("id").Fill(runtime.ArrayOf([]int64{id}))
		part.EndRows(1)
	}
	build := func(options ...runtime.BuildOption) *runtime.Graph {
		b, err := runtime.NewBuilder(program.Schema(), options...)
		must(err)
		b.Nodes("A").EndRows(2)
		give(b.Nodes("B"), 0)
		link(b, 0, "B", 0)
		link(b, 0, "A", 1)
		return keep(b.Build(ctx, device.Device))
	}
	expect(build(runtime.ForQueries(query.Runtime())), "0 | 1; 1 | null")

	g := build()
	change := g.NewChange()
	change.Put.Nodes("A").EndRows(1)
	give(change.Put.Nodes("A"), 5)
	link(change.Put, 5, "A", 1)
	g = keep(g.Apply(ctx, change))
	expect(g, "0 | 1; 1 | null; 5 | 2; 6 | null")

	change = g.NewChange()
	gone := change.DeleteNodes("A")
	gone.Key().Fill(runtime.ArrayOf([]int64{5, 6}))
	gone.EndRows(2)
	g, path := keep(g.Apply(ctx, change)), filepath.Join(t.TempDir(), "graph")
	must(g.Save(ctx, path))
	for _, g := range []*runtime.Graph{g, keep(runtime.OpenGraph(ctx, device.Device, path, ""))} {
		change = g.NewChange()
		change.Put.Nodes("A").EndRows(1)
		link(change.Put, 1, "A", 0)
		expect(keep(g.Apply(ctx, change)), "0 | 1; 1 | 3; 7 | null")
	}

	change = g.NewChange()
	give(change.Put.Nodes("A"), math.MaxInt64)
	change.Put.Nodes("A").EndRows(1)
	if _, err := g.Apply(ctx, change); !errors.Is(err, runtime.ErrOverflow) {
		t.Errorf("past the last number: %v", err)
	}
}

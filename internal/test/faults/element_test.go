package faults

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
)

// likes has a person and a post with one key, each liked once. The relationships have a property called src.
const likes = `
CREATE NODE TABLE Person(id INT64 PRIMARY KEY, type STRING);
CREATE NODE TABLE Post(id INT64 PRIMARY KEY);
CREATE REL TABLE LIKES(FROM Person TO Person, FROM Post TO Post, FROM Person TO Post, src STRING);

// name: First
MATCH p = (a:Person)-[r]->(:Post) RETURN a, r, p;

// name: Echo
// param: $x ANY
RETURN $x;

// name: All :graph
CHAIN n(), e_forward(), n();`

func loadLikes(t *testing.T, device *runtime.Device) (*runtime.Graph, []*gfqlc.Query) {
	t.Helper()
	p, err := gfqlc.Compile([]gfqlc.Source{{Name: "likes.gfql", Text: likes}}, gfqlc.Options{})
	succeed(t, err)
	b, err := runtime.NewBuilder(p.Schema())
	succeed(t, err)
	for _, table := range []string{"Person", "Post"} {
		nodes, edges := b.Nodes(table), b.Relationships("LIKES", "Person", table)
		for _, column := range []*runtime.Column{nodes.Column("id"), edges.Source(), edges.Target()} {
			column.Append(runtime.IntValue(1))
		}
		nodes.EndRows(1)
		edges.EndRows(1)
	}
	g, err := b.Build(t.Context(), device)
	succeed(t, err)
	return g, p.Queries()
}

func TestElementOfAnotherGraphIsRefused(t *testing.T) {
	device := launched.open(t, 0).Device
	own, queries := loadLikes(t, device)
	other, _ := loadLikes(t, device)
	first, err := queries[0].Call(t.Context(), own, nil)
	succeed(t, err)
	defer first.Close()
	for column := range first.Columns() {
		var element, printed runtime.Value
		text, err := json.Marshal(first.Cell(0, column).Value())
		succeed(t, err)
		succeed(t, json.Unmarshal(text, &element))
		succeed(t, json.Unmarshal(element.PlainJSON(), &printed))
		echo, err := own.Call(t.Context(), queries[1].Runtime(), element)
		succeed(t, err)
		if got := echo.Cell(0, 0).Value(); !got.Equal(element) {
			t.Errorf("%v came back as %v", element, got)
		}
		echo.Close()
		_, err = other.Call(t.Context(), queries[1].Runtime(), element)
		checkRefused(t, err, runtime.ErrArgument, "comes from another graph")
		_, err = own.Call(t.Context(), queries[1].Runtime(), printed)
		checkRefused(t, err, runtime.ErrArgument, "the ID -1")
	}
}

func TestSubgraphSaysWhichNodesItsEdgesJoin(t *testing.T) {
	g, queries := loadLikes(t, launched.open(t, 0).Device)
	result, err := queries[2].Call(t.Context(), g, nil)
	succeed(t, err)
	defer result.Close()
	nodes, edges, _ := result.Subgraph()
	var got []string
	for _, frame := range []*runtime.Frame{nodes, edges} {
		for row := range frame.Len() {
			line := ""
			for column, name := range frame.Columns() {
				line += fmt.Sprintf("%s=%v ", name, frame.Value(row, column))
			}
			got = append(got, line)
		}
	}
	slices.Sort(got)
	want := []string{
		"$type='Person' id=1 type=null ",
		"$type='Post' id=1 type=null ",
		"type='LIKES' $src=1 dst=1 $src_type='Person' $dst_type='Person' src=null ",
		"type='LIKES' $src=1 dst=1 $src_type='Person' $dst_type='Post' src=null ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

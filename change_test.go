package gfqlc_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestDeletingWhatQueriesReturn(t *testing.T) {
	const schema = "CREATE NODE TABLE N(id INT64 PRIMARY KEY); CREATE REL TABLE R(FROM N TO N, age INT64); CREATE INDEX ON R(age);"
	left, err := querytest.Case{
		Schema: schema, Query: "MATCH (a) OPTIONAL MATCH (a)<-[r]-() RETURN a.id, r.age, a",
		Data: "CREATE (a:N {id: 1})-[:R {age: 1}]->(b:N {id: 2})-[:R {age: 2}]->(c:N {id: 3})-[:R {age: 3}]->(:N {id: 4}), (a)-[:R {age: 4}]->(b)",
	}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	g, err := left.Load(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
	if err != nil {
		t.Fatal(err)
	}
	compiler, err := gfqlc.NewCompiler(g.Schema(), gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	rows := func(g *runtime.Graph) *querytest.Table {
		result, err := left.Call(t.Context(), g, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer result.Close()
		return querytest.Copy(result)
	}
	for text, want := range map[string][]string{
		"MATCH ()-[r {age: 1}]->() RETURN r":                               {"1 | null", "2 | 4", "3 | 2", "4 | 3"},
		"MATCH p = ({id: 3})-->() RETURN p":                                {"1 | null", "2 | 1", "2 | 4"},
		"MATCH (a) OPTIONAL MATCH (a)-[r]->({id: 2}) RETURN {old: [r]}, 7": {"1 | null", "2 | null", "3 | 2", "4 | 3"},
	} {
		statement, err := compiler.Prepare(gfqlc.Source{Name: "query", Text: text}, nil)
		if err != nil {
			t.Fatal(err)
		}
		selection, err := statement.Select(nil)
		c := g.NewChange()
		c.DeleteSelected(selection)
		next, applyErr := g.Apply(t.Context(), c)
		if err = errors.Join(err, applyErr); err != nil {
			t.Fatal(err)
		}
		if got := rows(next).Select("a.id", "r.age").SortedLines(); !slices.Equal(got, want) {
			t.Errorf("%s leaves %q, want %q", text, got, want)
		}
		c = next.NewChange()
		c.Delete(rows(g).Rows[0][2])
		if _, err := next.Apply(t.Context(), c); !errors.Is(err, runtime.ErrArgument) {
			t.Errorf("deleting a node of the version before gave %v", err)
		}
		c = next.NewChange()
		for _, row := range rows(next).Rows {
			c.Delete(row[2])
		}
		if empty, err := next.Apply(t.Context(), c); err != nil || len(rows(empty).Rows) > 0 {
			t.Errorf("deleting every node left some, or gave %v", err)
		}
	}
}

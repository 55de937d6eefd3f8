package gfqlc_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
)

func ExampleCompile() {
	ctx := context.Background()
	sources, err := gfqlc.ReadSources("examples/social/schema.gfql")
	if err != nil {
		log.Fatal(err)
	}
	text := "MATCH (p:Person)-[:LIVES_IN]->(:City {name: $city}) RETURN p.name ORDER BY p.name"
	program, err := gfqlc.Compile(append(sources, gfqlc.Source{Name: "residents", Text: text}), gfqlc.Options{})
	if err != nil {
		log.Fatal(err)
	}

	device, err := runtime.Open()
	if err != nil {
		log.Fatal(err)
	}
	builder, err := runtime.NewBuilder(program.Schema())
	if err != nil {
		log.Fatal(err)
	}
	if err := load.Files(ctx, builder, "examples/social/data"); err != nil {
		log.Fatal(err)
	}
	graph, err := builder.Build(ctx, device)
	if err != nil {
		log.Fatal(err)
	}

	result, err := program.Queries()[0].Call(ctx, graph, map[string]runtime.Value{"city": runtime.StringValue("Lagos")})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	defer result.Close()
	for row := range result.Len() {
		fmt.Println(result.Cell(row, 0).Text())
	}
	// Output:
	// Amara
	// Emeka
}

func TestUnsupportedMeansNoMistake(t *testing.T) {
	const write = "MATCH (n) DELETE n;"
	for text, want := range map[string]bool{write: true, "RETURN x;": false, write + "RETURN x;": false} {
		_, err := gfqlc.Compile([]gfqlc.Source{{Name: "q.gfql", Text: text}}, gfqlc.Options{})
		if err == nil || errors.Is(err, runtime.ErrUnsupported) != want {
			t.Errorf("%s: got %v, want unsupported to be %v", text, err, want)
		}
	}
}

func TestBenchmarkExamplesCompile(t *testing.T) {
	for dir, want := range map[string]int{"examples/snb": 41, "examples/lsqb": 9} {
		sources, err := gfqlc.ReadSources(dir)
		if err != nil {
			t.Fatal(err)
		}
		if program, err := gfqlc.Compile(sources, gfqlc.Options{}); err != nil {
			t.Error(err)
		} else if got := len(program.Queries()); got != want {
			t.Errorf("%s has %d queries, want %d", dir, got, want)
		}
	}
}

func BenchmarkCompileSNB(b *testing.B) {
	sources, err := gfqlc.ReadSources("examples/snb")
	if err != nil {
		b.Fatal(err)
	}
	program, err := gfqlc.Compile(sources, gfqlc.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, query := range program.Queries() {
		b.Run(query.Name(), func(b *testing.B) {
			for b.Loop() {
				if _, err := gfqlc.Compile(sources, gfqlc.Options{Query: query.Name()}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestJSONQueriesAreNamedAfterTheirFiles(t *testing.T) {
	const text = `{"type": "Chain", "chain": [{"type": "Node", "filter_dict": {"id": {"type": "Param", "name": "id"}}}]}`
	program, err := gfqlc.Compile([]gfqlc.Source{
		{Name: "schema.gfql", Text: "CREATE NODE TABLE N(id INT64 PRIMARY KEY)"},
		{Name: "queries/Seed.gfql.json", Text: text},
		{Name: "other.json", Text: text},
		{Name: "ignored.json", Text: "{", SchemaOnly: true},
	}, gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, query := range program.Queries() {
		got = append(got, fmt.Sprint(query.Name(), query.Params()))
	}
	if want := []string{"Seed[{id INT64 false}]", "other[{id INT64 false}]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

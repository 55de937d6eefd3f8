package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/gfqlc/gfqlc/examples/social"
	"github.com/gfqlc/gfqlc/runtime"
)

// check stands for a program's own handling of errors.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Most programs open a device, and leave the rest to their generated package.
func Example() {
	ctx, dir := context.Background(), "../examples/social/data"

	device, err := runtime.Open() // a GPU if there is one, else the CPU
	check(err)
	defer device.Close()

	g, err := social.Load(ctx, device, dir)
	check(err)
	rows, err := g.Circle(ctx, social.CircleParams{ID: 2, Limit: 2})
	check(err)

	fmt.Println(rows)
	// Output: [{Amara 1988-03-14} {Chiyo 1979-07-30}]
}

// A generated package also builds a graph from slices.
func Example_slices() {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	defer device.Close()

	g, err := social.New(ctx, device, social.Tables{
		Person: []social.Person{{ID: 1, Name: "Ann"}, {ID: 2, Name: "Bob"}},
		Knows:  []social.KnowsEdge{{Source: 1, Target: 2, Since: runtime.DateOf(2019, time.May, 4)}},
	})
	check(err)

	fmt.Println(g.Circle(ctx, social.CircleParams{ID: 1, Limit: 10}))
	// Output: [{Bob null}] <nil>
}

// A batch runs a query for many sets of parameters in one launch, and each set fails alone.
func Example_batch() {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	defer device.Close()
	g, err := social.Load(ctx, device, "../examples/social/data")
	check(err)

	sets := []social.ProfileParams{{ID: 1}, {ID: 99}, {ID: 4}}
	profiles, err := g.ProfileBatch(ctx, sets)
	failed, some := errors.AsType[*runtime.BatchError](err)
	if !some {
		check(err)
	}
	for i, profile := range profiles {
		if some && failed.Sets[i] != nil {
			fmt.Println(sets[i].ID, failed.Sets[i])
		} else {
			fmt.Println(sets[i].ID, profile.Name)
		}
	}

	columns, offsets, err := g.CircleBatchColumns(ctx, []social.CircleParams{{ID: 2, Limit: 1}, {ID: 2, Limit: 3}})
	check(err)
	fmt.Println(columns.Name[offsets[1]:offsets[2]]) // the names of the second set
	// Output:
	// 1 Amara
	// 99 no rows in result
	// 4 Dagny
	// [Amara Chiyo Dagny]
}

// Without generated code, a program hands the compiler's files to the runtime itself.
func ExampleBuilder() {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	defer device.Close()
	read := func(name string) string {
		text, err := os.ReadFile("../examples/social/" + name)
		check(err)
		return string(text)
	}
	schema, descriptor, ptx := read("schema.gen.json"), read("query_circle.gen.json"), read("query_circle.gen.ptx")

	b, err := runtime.NewBuilder(schema)
	check(err)
	people := b.Nodes("Person") // one part of the table; different goroutines can fill different parts
	for id, name := range []string{"Ann", "Bob"} {
		people.Column("id").Append(runtime.IntValue(id))
		people.Column("name").Append(runtime.StringValue(name))
		people.EndRows(1) // the other columns get null
	}
	knows := b.Relationships("KNOWS", "Person", "Person")
	knows.Source().Append(runtime.IntValue(0))
	knows.Target().Append(runtime.IntValue(1))
	knows.Column("since").Append(runtime.DateValue(runtime.DateOf(2019, time.May, 4)))
	knows.EndRows(1)
	graph, err := b.Build(ctx, device) // reports any mistake above
	check(err)

	id, limit := runtime.IntValue(0), runtime.IntValue(10)
	result, err := graph.Call(ctx, runtime.NewQuery(descriptor, ptx), id, limit)
	check(err)
	defer result.Close()
	for row := range result.Len() {
		fmt.Println(result.Cell(row, 0).Value())
	}
	// Output: 'Bob'
}

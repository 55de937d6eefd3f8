package social_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/examples/social"
	"github.com/gfqlc/gfqlc/runtime"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func start() (context.Context, *runtime.Device, *social.Graph) {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	g, err := social.Load(ctx, device, "data")
	check(err)
	return ctx, device, g
}

func ExampleGraph_Apply() {
	ctx, device, g := start()
	defer device.Close()
	folder, err := os.MkdirTemp("", "social")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "social.graph")

	next, err := g.Apply(ctx, social.Changes{
		Put: social.Tables{
			Person: []social.Person{{ID: 99, Name: "Zoe"}},
			Knows:  []social.KnowsEdge{{Source: 99, Target: 3, Since: runtime.DateOf(2024, time.May, 4)}},
		},
		Delete: social.Keys{Person: []int64{7}, Knows: []social.KnowsKey{{Source: 1, Target: 2}}},
	})
	check(err)
	_, err = g.Separation(ctx, social.SeparationParams{From: 99, To: 2})
	fmt.Println("before:", err)
	check(g.Close())

	err = next.Save(ctx, path)
	check(err)
	g, err = social.Open(ctx, device, path)
	check(err)
	row, err := g.Separation(ctx, social.SeparationParams{From: 99, To: 2})
	check(err)
	fmt.Println("after:", row.Steps)
	// Output:
	// before: no rows in result
	// after: 2
}

func ExampleLive() {
	ctx, device, g := start()
	defer device.Close()
	var row social.ProfileRow

	live := social.NewLive(g)
	defer live.Close()
	err := live.Apply(ctx, social.Changes{Put: social.Tables{Person: []social.Person{{ID: 2, Name: "Bruna"}}}})
	check(err)
	err = live.View(func(g *social.Graph) (err error) {
		row, err = g.Profile(ctx, social.ProfileParams{ID: 2})
		return err
	})
	check(err)
	fmt.Println(row.Name, row.City)
	// Output: Bruna Porto
}

func Example_changeWithoutGeneratedCode() {
	ctx, device, g := start()
	defer device.Close()
	graph := g.Runtime()
	sources, err := gfqlc.ReadSources("schema.gfql")
	check(err)
	program, err := gfqlc.Compile(append(sources, gfqlc.Source{Name: "old", Text: "MATCH ()-[k:KNOWS]->() WHERE k.since < $before RETURN k"}), gfqlc.Options{})
	check(err)
	old, before := program.Queries()[0].Runtime(), runtime.DateValue(runtime.DateOf(2100, time.January, 1))
	sourceIDs, targetIDs, days := []int64{1, 3}, []int64{3, 2}, []int32{19000, 19001}

	change := graph.NewChange()
	change.DeleteSelected(runtime.Selection{Query: old, Args: []runtime.Value{before}})
	knows, since := change.Put.Relationships("KNOWS", "Person", "Person"), runtime.ArrayOf(days)
	since.Format = "tdD" // days from 1970
	knows.Source().Fill(runtime.ArrayOf(sourceIDs))
	knows.Target().Fill(runtime.ArrayOf(targetIDs))
	knows.Column("since").Fill(since)
	knows.EndRows(len(days))
	next, err := graph.Apply(ctx, change)
	check(err)

	result, err := next.Call(ctx, old, before)
	check(err)
	defer result.Close()
	fmt.Println(result.Len(), "relationships")
	// Output: 2 relationships
}

package gfqlc_test

import (
	"context"
	"fmt"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/examples/social"
	"github.com/gfqlc/gfqlc/runtime"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleCompiler() {
	ctx := context.Background()
	device, err := runtime.Open()
	check(err)
	defer device.Close()

	g, err := social.Load(ctx, device, "examples/social/data")
	check(err)
	compiler, err := gfqlc.NewCompiler(g.Runtime().Schema(), gfqlc.Options{})
	check(err)
	for _, text := range []string{
		"MATCH (:Person {id: 1})-[:LIVES_IN]->(city) RETURN city.name",
		"MATCH (:Person {id: 4})-[:LIVES_IN]->(city) RETURN city.name", // runs the same kernel
	} {
		result, err := compiler.Query(ctx, g.Runtime(), text, nil)
		check(err)
		fmt.Println(result.Cell(0, 0).Value())
		result.Close()
	}
	fmt.Printf("%+v\n", compiler.Stats())
	// Output:
	// 'Lagos'
	// 'Tromsø'
	// {Kernels:1 Compiled:1 Reused:1}
}

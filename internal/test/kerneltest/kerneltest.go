// Package kerneltest runs and assembles kernels for the tests of the back end.
package kerneltest

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Program is a task graph that no query made. It takes integers, and its result is a list of words.
type Program struct {
	*task.Kernel
	query *runtime.Query
}

// Build generates a program with so many parameters. Its one fault, abi.FirstFault, is of the class ErrLimit.
func Build(t testing.TB, params int, steps func(g *task.Graph)) *Program {
	t.Helper()
	const entry = "program"
	g := task.New(kernel.NewBuilder(), 2*params)
	steps(g)
	built, err := g.Build(entry)
	if err != nil {
		t.Fatal(err)
	}
	descriptor := abi.Descriptor{
		Version: abi.Version, Name: entry, Schema: new(abi.Schema).Digest(), Entry: entry, ControlBytes: built.ControlBytes,
		Columns: []abi.Field{{Name: "word", Type: abi.Of(abi.Int64)}},
		Faults:  []abi.Fault{{Kind: abi.FaultLimit, Message: "the program failed"}},
	}
	for range params {
		descriptor.Params = append(descriptor.Params, abi.Field{Type: abi.Of(abi.Int64)})
	}
	text, err := json.Marshal(descriptor)
	if err != nil {
		t.Fatal(err)
	}
	return &Program{built, runtime.NewQuery(string(text), ptx.Print(built.Module))}
}

// Param reads a parameter.
func Param(g *task.Graph, i int) kernel.U64 {
	payload, _ := g.Param(i, "p")
	return payload
}

// OpenOutput makes room for a result of so many words, in the coordinator.
func OpenOutput(g *task.Graph, words kernel.U64) {
	g.Demand(abi.CodeNeedOutput, words.Times(8), g.Request(abi.RequestOutputBytes))
	g.Rows.Set(words)
}

// Output points to a word of the result. A step that uses it waits for OpenOutput.
func Output(g *task.Graph, word kernel.U32) kernel.Ptr {
	g.Rows.Get()
	return kernel.PtrTo(kernel.Global, g.Request(abi.RequestOutput)).Index(word, 8)
}

// Return makes these words the result, in the coordinator.
func Return(g *task.Graph, words ...kernel.U64) {
	OpenOutput(g, g.B.U64(uint64(len(words))))
	for i, word := range words {
		Output(g, g.B.U32(uint32(i))).Store(word)
	}
}

// Run calls the program.
func (p *Program) Run(ctx context.Context, device *runtime.Device, args ...int) ([]uint64, error) {
	builder, err := runtime.NewBuilder("{}")
	if err != nil {
		return nil, err
	}
	graph, err := builder.Build(ctx, device)
	if err != nil {
		return nil, err
	}
	defer graph.Close()
	values := make([]runtime.Value, len(args))
	for i, arg := range args {
		values[i] = runtime.IntValue(arg)
	}
	result, err := graph.Call(ctx, p.query, values...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	words := make([]uint64, result.Len())
	for i := range words {
		words[i] = uint64(result.Cell(i, 0).Int())
	}
	return words, nil
}

// Must is Run that ends the test at an error.
func (p *Program) Must(t testing.TB, device *runtime.Device, args ...int) []uint64 {
	t.Helper()
	words, err := p.Run(t.Context(), device, args...)
	if err != nil {
		t.Fatalf("with the arguments %v: %v", args, err)
	}
	return words
}

package pipeline

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// ReceiveInput starts the heap with the objects that parameters refer to.
func (l *Builder) ReceiveInput() {
	g := l.G
	g.Do("start the heap", func() { g.HeapTop().Store(g.Request(abi.RequestInputBytes)) })
	if l.Plan.Params == nil && !slices.ContainsFunc(l.Plan.Query.Params, func(f abi.Field) bool { return isObject(f.Type) }) {
		return
	}
	words := func() kernel.U64 { return g.Request(abi.RequestInputBytes).Shr(3) }
	l.EachItem("input", "copy the parameters' strings and lists from the host", words, func(_ *Pipe, i kernel.U32) {
		l.input.Touch()
		value.At(g.Request(abi.RequestHeap)).Index(i, 8).Store(value.At(g.Request(abi.RequestInput)).Index(i, 8).U64())
	})
}

// Param reads a parameter of the query.
func (l *Builder) Param(i int) value.Value {
	t := l.Plan.Query.Params[i].Type
	if isObject(t) {
		l.input.Get()
	}
	payload, tag := l.G.Param(i, l.Plan.Query.Params[i].Name)
	return value.Tagged(t, tag, payload)
}

func isObject(t abi.Type) bool { return t.Kind.Wide() >= abi.String }

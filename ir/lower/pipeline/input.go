package pipeline

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// takesInput is abi.TakeInput of a plan's descriptor. The parameters of a batch are lists.
func takesInput(p *physical.Plan) bool { return p.Params != nil || abi.TakeInput(p.Query.Params) }

// ParamWords returns the size of a request from its parameters on.
func ParamWords(p *physical.Plan) int {
	if takesInput(p) {
		return 2*len(p.Query.Params) + abi.ShortInputWords
	}
	return 2 * len(p.Query.Params)
}

// ReceiveInput starts the heap with the objects that parameters refer to.
func (l *Builder) ReceiveInput() {
	g, b := l.G, l.B
	g.Do("start the heap", func() { g.HeapTop().Store(g.Request(abi.RequestInputBytes)) })
	if !takesInput(l.Plan) {
		return
	}
	// words is the size of the input if it is as short as that, and else 0.
	words := func(short bool) kernel.U64 {
		all := g.Request(abi.RequestInputBytes).Shr(3)
		return kernel.Select(all.Above(abi.ShortInputWords).Xor(b.Bool(short)), all, b.U64(0))
	}
	copyWord := func(from kernel.Ptr, i kernel.U32) {
		l.input.Touch()
		value.At(g.Request(abi.RequestHeap)).Index(i, 8).Store(from.Index(i, 8).U64())
	}
	g.Do("copy the parameters' strings and lists from the request, if they are short", func() {
		b.For("input", b.U32(0), words(true).U32(), func(i kernel.U32, _ *kernel.Label) { copyWord(g.ShortInput(len(l.Plan.Query.Params)), i) })
	})
	long := func() kernel.U64 { return words(false) }
	l.EachItem("input", "copy the parameters' strings and lists from the host, if they are long", long, func(_ *Pipe, i kernel.U32) {
		copyWord(value.At(g.Request(abi.RequestInput)), i)
	})
}

// Param reads a parameter of the query.
func (l *Builder) Param(i int) value.Value {
	t := l.Plan.Query.Params[i].Type
	if t.IsObject() {
		l.input.Get()
	}
	payload, tag := l.G.Param(i, l.Plan.Query.Params[i].Name)
	return value.Tagged(t, tag, payload)
}

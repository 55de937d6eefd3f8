package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// receiveInput starts the heap with the objects that parameters refer to.
func (l *lowerer) receiveInput() {
	g := l.G
	g.Do("start the heap", func() { g.HeapTop().Store(g.Request(abi.RequestInputBytes)) })
	if l.plan.Params == nil && !slices.ContainsFunc(l.plan.Query.Params, func(f abi.Field) bool { return isObject(f.Type) }) {
		return
	}
	words := func() kernel.U64 { return g.Request(abi.RequestInputBytes).Shr(3) }
	l.each("input", "copy the parameters' strings and lists from the host", words, func(_ *pipe, i kernel.U32) {
		l.input.Touch()
		value.At(g.Request(abi.RequestHeap)).Index(i, 8).Store(value.At(g.Request(abi.RequestInput)).Index(i, 8).U64())
	})
}

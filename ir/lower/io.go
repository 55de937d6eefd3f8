package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/plan"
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

// columnBytes is abi.ColumnBytes.
func columnBytes(t abi.Type, rows kernel.U64) kernel.U64 {
	if abi.HasTags(t) {
		return rows.Times(8).Add(rows.RoundUp(abi.ObjectAlign))
	}
	return rows.Times(8)
}

// output writes the result to the host's memory. A column's place depends on the number of rows, so that must be
// known first.
func (l *lowerer) output(s stream) {
	g := l.G
	l.Span = l.plan.Query.Span
	if s.sparse {
		s = s.restart(l.store(s, plan.VarsOf(l.plan.Columns...), storing{why: "to count them"}))
	}
	// after returns where the query's columns end, or the first so many.
	columns := l.plan.Query.Columns
	after := func(n int, rows kernel.U64) kernel.U64 {
		bytes := l.B.U64(0)
		for _, column := range columns[:n] {
			bytes = bytes.Add(columnBytes(column.Expr.Type, rows))
		}
		return bytes
	}
	column := func(i int) kernel.Ptr { return value.At(g.Request(abi.RequestOutput)).Add(after(i, g.Rows.Get())) }
	if l.batch != nil {
		// A row names its set before anything in it can fail.
		number := func(r *row) { column(len(columns)).Index(r.item, 8).Store(r.number(l.batch.variable).U64()) }
		s.stages = slices.Insert(slices.Clone(s.stages), 0, number)
	}
	top := g.NewVar()
	l.run(s, sink{
		name: "output", note: "write the result",
		take: func(p *pipe, r *row) []value.Value {
			values := l.evalAll(r, l.plan.Columns)
			payloads := l.Export(values, func() kernel.U64 { return p.Counter(top).Addr() })
			rows, at := g.Rows.Get(), column(0)
			for i, v := range values {
				t := columns[i].Expr.Type
				at.Index(r.item, 8).Store(payloads[i])
				if abi.HasTags(t) {
					at.Add(rows.Times(8)).Index(r.item, 1).StoreU8(v.Tag())
				}
				at = at.Add(columnBytes(t, rows))
			}
			return nil
		},
		open: func(rows kernel.U64) {
			l.arena.CheckCount(rows)
			bytes := after(len(columns), rows)
			if l.batch != nil {
				bytes = bytes.Add(rows.Times(8))
			}
			g.Demand(abi.CodeNeedOutput, bytes, g.Request(abi.RequestOutputBytes))
			g.Rows.Set(rows)
			top.Set(bytes)
		},
	})
	if l.batch != nil {
		l.batch.reportFaults(top)
	}
}

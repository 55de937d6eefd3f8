package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/plan"
	"github.com/gfqlc/gfqlc/ir/task"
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

// result writes a query's rows to the host's memory. A column's place depends on the number of rows, so that must be
// known first.
type result struct {
	*lowerer
	// top counts the bytes of the output that are in use.
	top task.Var
}

func (l *lowerer) output(s stream) {
	l.Span = l.plan.Query.Span
	out := result{l, l.G.NewVar()}
	if s.unit {
		l.once(s, "write the result", func(r *row) {
			out.open(l.B.U64(1))
			out.write(r, func() kernel.U64 { return out.top.Change().Generic() })
		})
		return
	}
	if s.sparse {
		s = s.restart(l.store(s, plan.VarsOf(l.plan.Columns...), storing{why: "to count them"}))
	}
	if l.batch != nil {
		// A row names its set before anything in it can fail.
		number := func(r *row) {
			out.column(len(l.plan.Columns)).Index(r.item, 8).Store(r.number(l.batch.variable).U64())
		}
		s.stages = slices.Insert(slices.Clone(s.stages), 0, number)
	}
	l.run(s, sink{
		name: "output", note: "write the result", open: out.open,
		take: func(p *pipe, r *row) []value.Value {
			out.write(r, func() kernel.U64 { return p.Counter(out.top).Addr() })
			return nil
		},
	})
	if l.batch != nil {
		l.batch.reportFaults(out.top)
	}
}

// after returns where the first so many columns end.
func (o result) after(columns int, rows kernel.U64) kernel.U64 {
	bytes := o.B.U64(0)
	for _, column := range o.plan.Query.Columns[:columns] {
		bytes = bytes.Add(columnBytes(column.Expr.Type, rows))
	}
	return bytes
}

func (o result) column(i int) kernel.Ptr {
	return value.At(o.G.Request(abi.RequestOutput)).Add(o.after(i, o.G.Rows.Get()))
}

func (o result) open(rows kernel.U64) {
	o.arena.CheckCount(rows)
	bytes := o.after(len(o.plan.Columns), rows)
	if o.batch != nil {
		bytes = bytes.Add(rows.Times(8))
	}
	o.G.Demand(abi.CodeNeedOutput, bytes, o.G.Request(abi.RequestOutputBytes))
	o.G.Rows.Set(rows)
	o.top.Set(bytes)
}

// write takes the generic address of top.
func (o result) write(r *row, top func() kernel.U64) {
	values := o.evalAll(r, o.plan.Columns)
	payloads := o.Export(values, top)
	rows, at := o.G.Rows.Get(), o.column(0)
	for i, v := range values {
		t := o.plan.Query.Columns[i].Expr.Type
		at.Index(r.item, 8).Store(payloads[i])
		if abi.HasTags(t) {
			at.Add(rows.Times(8)).Index(r.item, 1).StoreU8(v.Tag())
		}
		at = at.Add(columnBytes(t, rows))
	}
}

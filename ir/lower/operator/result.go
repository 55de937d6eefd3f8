package operator

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// result writes a query's rows to the host's memory. A column's place depends on the number of rows, so that must be
// known first.
//
// Lanes write objects a few bytes at a time, which across the bus takes a packet each. So those of many rows are
// put together in the arena, and go over in whole lines.
type result struct {
	*Lowerer
	// The objects take the bytes of the output from bottom up to top.
	bottom, top task.Var
	objects     bool
	// detour and room are as for a value.Outlet. They are nil unless a task writes objects.
	detour, room *task.Var
}

// Output ends the query's stream in the columns of its result.
func (l *Lowerer) Output(s pipeline.Stream) {
	l.B.Source = returned(l.Plan.Query)
	l.Blame("the result", l.B.Source)
	out := &result{Lowerer: l, bottom: l.G.NewVar("start of the objects"), top: l.G.NewVar("end of the objects")}
	if s.Unit {
		l.Once(s, "write the result", out.writeOnly)
		return
	}
	if s.Sparse || len(l.Loops) > 0 {
		s = s.Restart(l.Store(s, logical.Free(l.Plan.Main.Values...), pipeline.Storing{Why: "to count them", Beside: 8 * len(l.Plan.Main.Values)}))
	}
	if l.Batch != nil {
		l.Batch.RowEach = s.RowEach
	}
	if out.namesSets() {
		// A row names its set before anything in it can fail.
		number := func(r *pipeline.Row) {
			out.column(len(l.Plan.Main.Values)).Index(r.Item, 8).Store(r.Number(l.Batch.Variable).U64())
		}
		s = s.Before(number)
	}
	l.Run(s, pipeline.Sink{Name: "output", Note: "write the result", Open: out.open, Take: out.take})
	if out.room != nil {
		out.sendObjects()
	}
	if l.Batch != nil {
		l.Batch.ReportFaults(out.top)
	}
}

// returned is the text of a query's columns, or all of it where they have none.
func returned(query *typed.Query) source.Span {
	if len(query.Columns) == 0 {
		return query.Span
	}
	first, last := query.Columns[0].Expr.Span, query.Columns[len(query.Columns)-1].Expr.Span
	if first.File == nil || last.File != first.File || last.End < first.End {
		return query.Span
	}
	first.End = last.End
	return first
}

func (o *result) namesSets() bool { return o.Batch != nil && !o.Batch.RowEach }

// columnBytes is abi.ColumnBytes.
func columnBytes(t abi.Type, rows kernel.U64) kernel.U64 {
	if abi.HasTags(t) {
		return rows.Times(8).Add(rows.RoundUp(abi.ObjectAlign))
	}
	return rows.Times(8)
}

// after returns where the first so many columns end.
func (o *result) after(columns int, rows kernel.U64) kernel.U64 {
	bytes := o.B.U64(0)
	for _, column := range o.Plan.Query.Columns[:columns] {
		bytes = bytes.Add(columnBytes(column.Expr.Type, rows))
	}
	return bytes
}

func (o *result) column(i int) kernel.Ptr {
	return value.At(o.G.Request(abi.RequestOutput)).Add(o.after(i, o.G.Rows.Get()))
}

func (o *result) capacity() kernel.U64 { return o.G.Request(abi.RequestOutputBytes) }

func (o *result) open(rows kernel.U64) {
	o.Arena.CheckCount(rows, 8*len(o.Plan.Main.Values))
	bytes := o.after(len(o.Plan.Main.Values), rows)
	if o.namesSets() {
		bytes = bytes.Add(rows.Times(8))
	}
	o.G.Demand(abi.CodeNeedOutput, bytes, o.capacity())
	o.G.Rows.Set(rows)
	o.top.Set(bytes)
	if o.room != nil {
		stage, size := o.Arena.Stage(o.capacity().Sub(bytes))
		o.bottom.Set(bytes)
		o.detour.Set(stage.Sub(o.G.Request(abi.RequestOutput).Add(bytes)))
		o.room.Set(bytes.Add(size))
	}
	if o.Light {
		o.G.Arriving.Set(bytes.Le(o.B.U64(abi.LightBytes)).U64())
	}
}

func (o *result) writeOnly(r *pipeline.Row) {
	o.open(o.B.U64(1))
	top := func() kernel.U64 {
		o.objects = true
		return o.top.Change().Generic()
	}
	unwritten := o.write(r, value.Outlet{Top: top, Detour: func() kernel.U64 { return o.B.U64(0) }, Room: o.capacity})
	if o.Light {
		o.G.Arriving.Set(o.top.Get().Le(o.B.U64(abi.LightBytes)).And(unwritten.Not()).U64())
	}
}

func (o *result) take(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
	top := func() kernel.U64 {
		if !o.objects {
			o.objects, o.detour, o.room = true, new(o.G.NewVar("detour")), new(o.G.NewVar("room for objects"))
		}
		return p.Counter(o.top).Addr()
	}
	unwritten := o.write(r, value.Outlet{Top: top, Detour: func() kernel.U64 { return o.detour.Get() }, Room: func() kernel.U64 { return o.room.Get() }})
	o.B.If(unwritten, func() { p.Counter(o.G.Arriving).Store(o.B.U64(0)) })
	return nil
}

// write settles whether the kernel is light. If it is, the result holds where the host would miss one of the words.
func (o *result) write(r *pipeline.Row, outlet value.Outlet) (unwritten kernel.Bool) {
	values := o.EvalAll(r, o.Plan.Main.Values)
	payloads := o.Export(values, outlet)
	o.Light, unwritten = o.G.Light() && !o.objects, o.B.Bool(false)
	rows, at := o.G.Rows.Get(), o.column(0)
	if o.Light {
		at = at.Relaxed().System()
	}
	for i, v := range values {
		t := o.Plan.Query.Columns[i].Expr.Type
		at.Index(r.Item, 8).Store(payloads[i])
		if abi.HasTags(t) {
			at.Add(rows.Times(8)).Index(r.Item, 1).StoreU8(v.Tag())
		}
		at, unwritten = at.Add(columnBytes(t, rows)), unwritten.Or(o.B.Bool(o.Light).And(payloads[i].Is(abi.Unwritten)))
	}
	return unwritten
}

func (o *result) sendObjects() {
	o.G.Add(task.Task{
		Name: "send", Comment: "copy the result's objects to the host",
		Prepare: func() kernel.U64 { return o.top.Get().Sub(o.bottom.Get()).Shr(3) },
		Body: func(w *task.Warp) {
			first := value.At(o.G.Request(abi.RequestOutput)).Add(o.bottom.Get())
			w.Rounds(func(word kernel.U64, _ *kernel.Label) {
				word = word.Add(o.B.Lane().U64())
				o.B.If(word.Lt(w.To), func() {
					to := first.Add(word.Times(8))
					to.Store(to.Add(o.detour.Get()).U64())
				})
			})
		},
	})
}

package lower

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// batch is the sets of parameters of a batch: the outermost origin. The header of each holds its reply code, so
// that a fault fails one set and not the call.
type batch struct {
	*lowerer
	origin
	failed task.Var
	// rowEach is abi.Descriptor.RowEach.
	rowEach bool
	// current is the set that the lane is working for, in the task being generated.
	current kernel.U32
}

const noSet = math.MaxUint32

// startBatch stores the sets, and returns the stream of their numbers.
func (l *lowerer) startBatch() stream {
	list := func(i int) value.Seq {
		l.input.Get()
		payload, _ := l.G.Param(i, l.plan.Query.Params[i].Name)
		return value.Seq{Addr: payload}
	}
	sets := stream{}.from("read the sets of parameters", func() kernel.U64 { return list(0).Len().U64() }, func(r *row, set kernel.U32) {
		for i, v := range l.plan.Params {
			r.set(v, list(i).Item(set, v.Type))
		}
	})
	rows := l.store(sets, logical.VarsOf(l.plan.Params...), storing{
		why: "of parameters", header: 4, start: func(code kernel.Ptr) { code.Store(l.B.U32(abi.CodeDone)) },
	})
	l.batch = &batch{lowerer: l, origin: origin{variable: l.hidden("set"), rows: rows}, failed: l.G.NewVar("failed")}
	s := stream{origins: []origin{l.batch.origin}}
	s = s.from("start each set", rows.Count.Get, func(r *row, set kernel.U32) { r.setNumber(l.batch.variable, set) })
	s.rowEach = true
	l.openQuotas(s, l.plan.Main)
	return s
}

// failure starts a task, and returns how it fails. A lack of memory, and a fault that no set is to blame for, end
// the call.
func (t *batch) failure(w *task.Warp) func(code kernel.U32) {
	current := t.B.U32(noSet).Var()
	t.current = current
	return func(code kernel.U32) {
		t.B.IfElse(code.Below(abi.FirstFault).Or(current.Is(noSet)), func() { w.Fail(code) }, func() {
			t.B.If(kernel.AtomicCAS(t.rows.At(current), code.Like(abi.CodeDone), code).Is(abi.CodeDone), func() {
				kernel.AtomicAdd(w.Counter(t.failed), t.B.U32(1))
			})
		})
	}
}

// enter notes whose row the lane has, given the outermost origin of its stream, and leave that it has none.
func (t *batch) enter(r *row, outermost origin) {
	if outermost == t.origin {
		t.current.Set(r.number(t.variable))
	}
}

func (t *batch) leave() { t.current.Set(t.B.U32(noSet)) }

// reportFaults appends the sets' codes to the output, whose bytes in use are counted in top, if any has failed.
func (t *batch) reportFaults(top task.Var) {
	g := t.G
	size := func() kernel.U64 {
		sets := kernel.Select(t.failed.Get().Is(0), t.B.U64(0), t.rows.Count.Get())
		// An offset of zero would mean that nothing failed.
		at := top.Get().Plus(abi.ObjectAlign)
		t.B.If(sets.IsNot(0), func() {
			g.Demand(abi.CodeNeedOutput, at.Add(sets.Times(4)), g.Request(abi.RequestOutputBytes))
			g.Faults.Set(at)
		})
		return sets
	}
	t.each("report", "tell which sets have failed", size, func(_ *pipe, set kernel.U32) {
		value.At(g.Request(abi.RequestOutput)).Add(g.Faults.Get()).Index(set, 4).Store(t.rows.At(set).U32())
	})
}

// describe turns the descriptor of a query into that of its batch.
func (t *batch) describe(d *abi.Descriptor) {
	lists := make([]abi.Field, len(d.Params))
	for i, param := range d.Params {
		lists[i] = abi.Field{Name: param.Name, Type: abi.ListOf(param.Type)}
	}
	d.Batch, d.RowEach, d.Params = true, t.rowEach, lists
	if !t.rowEach {
		d.Columns = append(d.Columns, abi.Field{Name: "set", Type: abi.Of(abi.Int64)})
	}
}

package pipeline

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Batch is the sets of parameters of a batch: the outermost origin. The header of each holds its reply code, so
// that a fault fails one set and not the call.
type Batch struct {
	*Builder
	Origin
	failed task.Var
	// RowEach is abi.Descriptor.RowEach.
	RowEach bool
	// current is the set that the lane is working for, in the task being generated.
	current kernel.U32
}

const noSet = math.MaxUint32

// StartBatch stores the sets, and returns the stream of their numbers.
func (l *Builder) StartBatch() Stream {
	list := func(i int) value.Seq {
		l.input.Get()
		payload, _ := l.G.Param(i, l.Plan.Query.Params[i].Name)
		return value.Seq{Addr: payload}
	}
	sets := Stream{}.From("read the sets of parameters", func() kernel.U64 { return list(0).Len().U64() }, func(r *Row, set kernel.U32) {
		for i, v := range l.Plan.Params {
			r.Set(v, list(i).Item(set, v.Type))
		}
	})
	rows := l.Store(sets, logical.VarsOf(l.Plan.Params...), Storing{
		Why: "of parameters", Header: 4, Start: func(code kernel.Ptr) { code.Store(l.B.U32(abi.CodeDone)) },
	})
	l.Batch = &Batch{Builder: l, Origin: Origin{Variable: l.Hidden("set"), Rows: rows}, failed: l.G.NewVar("failed")}
	s := Stream{Origins: []Origin{l.Batch.Origin}}
	s = s.From("start each set", rows.Count.Get, func(r *Row, set kernel.U32) { r.SetNumber(l.Batch.Variable, set) })
	s.RowEach = true
	return s
}

// failure starts a task, and returns how it fails. A lack of memory, and a fault that no set is to blame for, end
// the call.
func (t *Batch) failure(w *task.Warp) func(code kernel.U32) {
	current := t.B.U32(noSet).Var()
	t.current = current
	return func(code kernel.U32) {
		t.B.IfElse(code.Below(abi.FirstFault).Or(current.Is(noSet)), func() { w.Fail(code) }, func() {
			t.B.If(kernel.AtomicCAS(t.Rows.At(current), code.Like(abi.CodeDone), code).Is(abi.CodeDone), func() {
				kernel.AtomicAdd(w.Counter(t.failed), t.B.U32(1))
			})
		})
	}
}

// enter notes whose row the lane has, given the outermost origin of its stream, and leave that it has none.
func (t *Batch) enter(r *Row, outermost Origin) {
	if outermost == t.Origin {
		t.current.Set(r.Number(t.Variable))
	}
}

func (t *Batch) leave() { t.current.Set(t.B.U32(noSet)) }

// ReportFaults appends the sets' codes to the output, whose bytes in use are counted in top, if any has failed.
func (t *Batch) ReportFaults(top task.Var) {
	g := t.G
	size := func() kernel.U64 {
		sets := kernel.Select(t.failed.Get().Is(0), t.B.U64(0), t.Rows.Count.Get())
		// An offset of zero would mean that nothing failed.
		at := top.Get().Plus(abi.ObjectAlign)
		t.B.If(sets.IsNot(0), func() {
			g.Demand(abi.CodeNeedOutput, at.Add(sets.Times(4)), g.Request(abi.RequestOutputBytes))
			g.Faults.Set(at)
		})
		return sets
	}
	t.EachItem("report", "tell which sets have failed", size, func(_ *Pipe, set kernel.U32) {
		value.At(g.Request(abi.RequestOutput)).Add(g.Faults.Get()).Index(set, 4).Store(t.Rows.At(set).U32())
	})
}

// Describe turns the descriptor of a query into that of its batch.
func (t *Batch) Describe(d *abi.Descriptor) {
	lists := make([]abi.Field, len(d.Params))
	for i, param := range d.Params {
		lists[i] = abi.Field{Name: param.Name, Type: abi.ListOf(param.Type)}
	}
	d.Batch, d.RowEach, d.Params = true, t.RowEach, lists
	if !t.RowEach {
		d.Columns = append(d.Columns, abi.Field{Name: "set", Type: abi.Of(abi.Int64)})
	}
}

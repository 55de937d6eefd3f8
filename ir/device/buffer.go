package device

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Buffer is an array of records that warps append to, in no particular order.
type Buffer struct {
	*Arena
	// Stride is the size of a record, a multiple of 4. It must be set before any code for the buffer is generated.
	Stride int
	// Count is the number of records.
	Count          task.Var
	base, capacity task.Var
	// number tells buffers apart in comments.
	number int
}

// NewBuffer returns a buffer without room.
func (a *Arena) NewBuffer(stride int) *Buffer {
	f := &Buffer{Arena: a, Stride: stride, number: *a.buffers}
	f.Count, f.base, f.capacity = f.newVar("count"), f.newVar("base"), f.newVar("capacity")
	*a.buffers++
	return f
}

func (f *Buffer) newVar(name string) task.Var {
	return f.g.NewVar(fmt.Sprintf("buffer%d.%s", f.number, name))
}

func (f *Buffer) bytes(records kernel.U64) kernel.U64 { return records.Times(uint64(f.Stride)) }

func (f *Buffer) allocate(capacity kernel.U64) {
	f.capacity.Set(capacity)
	f.base.Set(f.Alloc(f.bytes(capacity)))
}

// Open empties the buffer and makes new room for at most bound records, in the coordinator.
func (f *Buffer) Open(bound kernel.U64) {
	f.allocate(f.afford(bound, f.Stride))
	f.Count.Set(f.b.U64(0))
}

// OpenFull makes room, in the coordinator, for exactly count records, which a task then writes by their indexes.
func (f *Buffer) OpenFull(count kernel.U64) {
	f.CheckCount(count, f.Stride)
	f.allocate(count)
	f.Count.Set(count)
}

// Trim gives back the room that is left, in the coordinator.
func (f *Buffer) Trim() {
	f.shrink(f.base.Get(), f.bytes(f.capacity.Get()), f.bytes(f.Count.Get()))
	f.capacity.Set(f.Count.Get())
}

// Spare returns the number of records that there is still room for.
func (f *Buffer) Spare() kernel.U64 { return f.capacity.Get().Sub(f.Count.Get()) }

// Base returns the address of the first record.
func (f *Buffer) Base() kernel.U64 { return f.base.Get() }

// At points to a record.
func (f *Buffer) At(i kernel.U32) kernel.Ptr { return global(f.base.Get()).Index(i, f.Stride) }

// Change points to a record that the task will write to.
func (f *Buffer) Change(i kernel.U32) kernel.Ptr {
	f.base.Touch()
	return f.At(i)
}

// Append adds a record for each live lane, which fill writes. All lanes must call it.
func (f *Buffer) Append(w *task.Warp, live kernel.Bool, fill func(record kernel.Ptr)) {
	f.put(w, live, Take(w.Counter(f.Count), live), fill)
}

// AppendAlone adds a record in the coordinator's thread, and points to it.
func (f *Buffer) AppendAlone() kernel.Ptr {
	i := f.Count.Get()
	f.b.If(i.Ge(f.capacity.Get()), func() { f.g.Abort(f.b.U32(abi.CodeNeedArena)) })
	f.Count.Set(i.Plus(1))
	return f.Change(i.U32())
}

// AppendFirst is Append for a buffer that needs no more than enough records, whichever they are. It reports
// whether that many are there. Count may end up above enough.
func (f *Buffer) AppendFirst(w *task.Warp, live kernel.Bool, enough kernel.U64, fill func(record kernel.Ptr)) kernel.Bool {
	i := Take(w.Counter(f.Count), live)
	surplus := live.And(i.U64().Ge(enough))
	f.put(w, live.And(surplus.Not()), i, fill)
	return surplus.InAnyLane()
}

func (f *Buffer) put(w *task.Warp, live kernel.Bool, i kernel.U32, fill func(record kernel.Ptr)) {
	f.b.If(live, func() {
		f.b.IfElse(i.Lt(f.capacity.U32()), func() { fill(f.Change(i)) }, func() { f.overflow(w) })
	})
}

// overflow is for a record that has no room. In a patient arena the task goes on counting, for CheckOverflow.
func (f *Buffer) overflow(w *task.Warp) {
	if !f.Patient {
		w.Fail(f.b.U32(abi.CodeNeedArena))
	}
}

// CheckOverflow ends the call, in the coordinator, if Count is past the room.
func (f *Buffer) CheckOverflow() {
	count, capacity := f.Count.Get(), f.capacity.Get()
	f.b.If(count.Gt(capacity), func() { f.outgrown(count, capacity, f.Stride) })
}

// growth is the least factor by which a structure grows, so that all its moves cost little more than the last.
const growth = 4

// regrow, in the coordinator, replaces the room if it is short of need records and a larger one can be had. It
// calls moved with the old address. The records may take extraBytes each elsewhere.
func (f *Buffer) regrow(need kernel.U64, extraBytes int, moved func(old kernel.U64)) {
	f.b.If(need.Gt(f.capacity.Get()), func() {
		capacity := f.afford(need.Max(f.capacity.Get().Times(growth)), f.Stride+extraBytes)
		f.b.If(capacity.Gt(f.capacity.Get()), func() {
			old := f.base.Get()
			f.allocate(capacity)
			moved(old)
		})
	})
}

func (f *Buffer) copyRecord(to, from kernel.Ptr) {
	for at := 0; at < f.Stride; at += 4 {
		to.Plus(at).Store(from.Plus(at).U32())
	}
}

// Retain appends the tasks that leave only the records of an order, in that order, and then set kept to their number.
// They do nothing unless when holds and the order has records.
func (f *Buffer) Retain(order Order, when func() kernel.Bool, kept task.Var) {
	spare := f.NewBuffer(f.Stride)
	f.g.Add(task.Task{
		Name: "select", Comment: "copy the first records in order",
		Body: func(w *task.Warp) { w.Each(func(i kernel.U32) { f.copyRecord(spare.Change(i), f.At(order.At(i))) }) },
		Prepare: func() kernel.U64 {
			spare.OpenFull(kernel.Select(when(), order.Count.Get(), f.b.U64(0)))
			return spare.Count.Get()
		},
	})
	f.g.Add(task.Task{
		Name: "retain", Comment: "keep only those", Prepare: spare.Count.Get,
		Body: func(w *task.Warp) { w.Each(func(i kernel.U32) { f.copyRecord(f.Change(i), spare.At(i)) }) },
		Finish: func() {
			f.b.If(spare.Count.Get().IsNot(0), func() {
				f.Count.Set(spare.Count.Get())
				kept.Set(spare.Count.Get())
			})
		},
	})
}

package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Fan carries one-to-many work from one task to the next. The first task pushes entries, each standing for a run
// of positions, such as a node's edges. The second has a slot for each position, and every warp gets an equal share
// of the slots, however they are spread over the entries. So a hub is no slower than as many edges elsewhere.
//
// One atomic addition reserves both the entries and their slots, so entries are sorted by their first slot
// without a separate pass for a prefix sum.
type Fan struct {
	entries *Buffer
	// packed counts entries above the bit shift, and slots below.
	packed, shift task.Var
	// Slots is their number, once the fan is closed.
	Slots task.Var
}

// An entry starts with its first slot, and the number to add to a slot to get its position.
const (
	fanStart   = 0
	fanBias    = 8
	fanPayload = 12
)

// countedBeyondRoom leaves 40 bits for slots under a loose bound. A count that wraps past it spoils only entries of a
// launch that has already asked for more memory.
const countedBeyondRoom = 1<<24 - 1

// NewFan returns a fan. Call Carry before generating any code for it.
func (a *Arena) NewFan() *Fan {
	entries := a.NewBuffer(0)
	return &Fan{entries: entries, packed: entries.newVar("packed"), shift: entries.newVar("shift"), Slots: entries.newVar("slots")}
}

// Carry sets the size and alignment of what an entry holds for its user, and returns where that is in the entry.
func (f *Fan) Carry(bytes, align int) (offset int) {
	offset = abi.AlignTo(fanPayload, align)
	f.entries.Stride = abi.Align(offset + bytes)
	return offset
}

// Twin returns another fan with the same kind of entries.
func (f *Fan) Twin() *Fan {
	twin := f.entries.NewFan()
	twin.entries.Stride = f.entries.Stride
	return twin
}

// Open makes room for at most bound entries, in the coordinator.
func (f *Fan) Open(bound kernel.U64) {
	f.entries.Open(bound)
	// Entries that do not fit are counted too. If their count wrapped, two warps would write to one entry.
	counted := f.entries.capacity.Get().Max(bound.Min(bound.Like(countedBeyondRoom)))
	f.shift.Set(counted.Or(bound.Like(1)).LeadingZeros().U64())
	f.Reset()
}

// Reset empties the fan, in the coordinator.
func (f *Fan) Reset() { f.packed.Set(f.entries.b.U64(0)) }

// Close makes the fan ready to be read, in the coordinator.
func (f *Fan) Close() {
	packed, shift := f.packed.Get(), f.shift.U32()
	entries := packed.ShiftRight(shift)
	f.entries.Count.Set(entries)
	f.Slots.Set(packed.Sub(entries.ShiftLeft(shift)))
}

// Entries returns the number of runs in a closed fan.
func (f *Fan) Entries() kernel.U64 { return f.entries.Count.Get() }

// Trim gives back the room that a closed fan has left, in the coordinator.
func (f *Fan) Trim() { f.entries.Trim() }

// EntryBytes is the size of an entry.
func (f *Fan) EntryBytes() int { return f.entries.Stride }

// Contents lists the words that a closed fan is read by.
func (f *Fan) Contents() []task.Var { return []task.Var{f.entries.base, f.entries.Count, f.Slots} }

// Exchange swaps the contents of two fans, in the coordinator.
func (f *Fan) Exchange(other *Fan) {
	vars := func(f *Fan) []task.Var { return append(f.Contents(), f.entries.capacity, f.shift) }
	for i, mine := range vars(f) {
		theirs := vars(other)[i]
		x, y := mine.Get(), theirs.Get()
		mine.Set(y)
		theirs.Set(x)
	}
}

// Push adds an entry for count positions from first on, in each lane where count is not zero. All lanes must call it.
func (f *Fan) Push(w *task.Warp, first, count kernel.U32, fill func(entry kernel.Ptr)) {
	b := f.entries.b
	b.If(count.IsNot(0).InAnyLane(), func() {
		index, start, fits := reserve(w.Counter(f.packed).Addr(), f.shift.U32(), count)
		b.If(count.IsNot(0), func() {
			b.IfElse(fits.And(index.Lt(f.entries.capacity.U32())), func() {
				f.write(index, start, first, fill)
			}, func() { w.Fail(kernel.Select(fits, b.U32(abi.CodeNeedArena), b.U32(abi.CodeNeedWindow))) })
		})
	})
}

// PushAlone is Push in the coordinator's thread.
func (f *Fan) PushAlone(first, count kernel.U32, fill func(entry kernel.Ptr)) {
	b, g := f.entries.b, f.entries.g
	b.If(count.IsNot(0), func() {
		f.Close()
		index, start, shift := f.entries.Count.U32(), f.Slots.Get(), f.shift.U32()
		b.If(index.Ge(f.entries.capacity.U32()), func() { g.Abort(b.U32(abi.CodeNeedArena)) })
		b.If(start.Add(count.U64()).ShiftRight(shift).IsNot(0), func() { g.Abort(b.U32(abi.CodeNeedWindow)) })
		f.packed.Set(f.packed.Get().Add(b.U64(1).ShiftLeft(shift)).Add(count.U64()))
		f.write(index, start, first, fill)
	})
}

func (f *Fan) write(index kernel.U32, start kernel.U64, first kernel.U32, fill func(entry kernel.Ptr)) {
	entry := f.entries.Change(index)
	entry.Plus(fanStart).Store(start)
	entry.Plus(fanBias).Store(first.Sub(start.U32()))
	fill(entry)
}

// reserve takes an entry and count slots for each lane from the packed counter at a generic address.
func reserve(counter kernel.U64, shift, count kernel.U32) (index kernel.U32, start kernel.U64, fits kernel.Bool) {
	b := count.Builder()
	f := b.Define("fan_reserve", kernel.Refs{&counter, &shift, &count}, func() {
		b.Describe("Takes an entry of a fan, and so many slots (arg2), for each lane, with one addition to a counter (arg0).")
		const last = kernel.WarpSize - 1
		lanes := count.IsNot(0).Ballot()
		through := b.U64(0).Var()
		b.IfElse(count.Above(1<<32/kernel.WarpSize-1).InAnyLane(),
			func() { through.Set(PrefixSum(count.U64())) },
			func() { through.Set(PrefixSum(count).U64()) })
		before := b.U64(0).Var()
		b.If(b.Lane().Is(last), func() {
			before.Set(kernel.AtomicAdd(kernel.PtrTo(kernel.Generic, counter), lanes.PopCount().U64().ShiftLeft(shift).Add(through)))
		})
		packed := before.FromLane(b.U32(last))
		entries := packed.ShiftRight(shift)
		end := packed.Sub(entries.ShiftLeft(shift)).Add(through)
		b.Return(entries.U32().Add(lanes.And(b.LanesBelow()).PopCount()), end.Sub(count.U64()), end.ShiftRight(shift).Is(0))
	})
	b.Call(f, kernel.Refs{&index, &start, &fits}, counter, shift, count)
	return index, start, fits
}

// Slot is one lane's piece of work.
type Slot struct {
	Entry    kernel.Ptr
	Position kernel.U32
	// Number is the slot's among all of the fan.
	Number kernel.U64
}

// Rounds runs body over a warp's range of slots. Only a live lane may call slot. The item is the lower
// half of the slot's number.
func (f *Fan) Rounds(w *task.Warp, body func(item kernel.U32, slot func() Slot, live kernel.Bool, loop *kernel.Label)) {
	b := f.entries.b
	lane, count, base := b.Lane(), f.entries.Count.U32(), global(f.entries.Base())
	// The lanes hold the next 32 entries after origin, as the distances from the round's first slot to theirs. That slot is in
	// the entry origin+passed. Entries are not empty, so the round's other slots are in that one or in the next 31.
	origin, passed, distance := f.find(w.From).Var(), b.U32(0).Var(), b.I32(0).Var()
	w.Rounds(func(first kernel.U64, loop *kernel.Label) {
		starting := func() kernel.U32 { return distance.Below(kernel.WarpSize + 1).Ballot().PopCount() }
		reached := starting().Var()
		b.If(reached.Is(kernel.WarpSize), func() {
			origin.Set(origin.Add(passed))
			passed.Set(b.U32(0))
			// If any distance is cut to this, so is the last lane's, and all are read again before that one counts.
			const far = 1 << 30
			next := origin.Add(lane).Plus(1)
			distance.Set(b.I32(far))
			b.If(next.Lt(count), func() {
				distance.Set(base.Index(next, f.entries.Stride).Plus(fanStart).U64().Sub(first).Min(b.U64(far)).I32())
			})
			reached.Set(starting())
		})
		skip, entries := passed.Var(), reached.Sub(passed)
		search := func(steps ...uint32) {
			for _, step := range steps {
				probe := skip.Plus(step - 1).Min(b.U32(lastLane))
				skip.Set(kernel.Select(distance.FromLane(probe).Le(lane.I32()), skip.Plus(step), skip))
			}
		}
		b.If(entries.IsNot(0), func() {
			b.If(entries.Above(3), func() { search(16, 8, 4) })
			search(2, 1)
		})
		mine, slot := origin.Add(skip), first.Add(lane.U64())
		passed.Set(reached)
		distance.Set(distance.Minus(kernel.WarpSize))
		body(slot.U32(), func() Slot {
			entry := base.Index(mine, f.entries.Stride)
			return Slot{entry, entry.Plus(fanBias).U32().Add(slot.U32()), slot}
		}, slot.Lt(w.To), loop)
	})
}

// find returns the entry of a slot, by a search that tries 32 places at once.
func (f *Fan) find(slot kernel.U64) (entry kernel.U32) {
	b := f.entries.b
	base, stride, count := f.entries.Base(), b.U32(uint32(f.entries.Stride)), f.entries.Count.U32()
	find := b.Define("fan_find", kernel.Refs{&base, &stride, &count, &slot}, func() {
		b.Describe("Finds the entry of a fan that holds a slot (arg3). The lanes try 32 places at once.")
		low, left := b.U32(0).Var(), kernel.Select(slot.Is(0), b.U32(1), count).Var()
		b.Loop("narrow", func(loop *kernel.Label) {
			loop.BreakIf(left.Below(2))
			step := left.Plus(kernel.WarpSize - 1).Shr(5)
			probe, reached := b.Lane().Mul(step), b.Bool(false).Var()
			b.If(probe.Lt(left), func() {
				reached.Set(global(base).Add(low.Add(probe).U64().Mul(stride.U64())).Plus(fanStart).U64().Le(slot))
			})
			skipped := reached.Ballot().PopCount().Minus(1).Mul(step)
			low.Set(low.Add(skipped))
			left.Set(step.Min(left.Sub(skipped)))
		})
		b.Return(low)
	})
	b.Call(find, kernel.Refs{&entry}, base, stride, count, slot)
	return entry
}

package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// Table is the one hash table: for grouping, distinct values, joins and searches. Its entries are a Buffer, so
// they are dense and numbered in order of arrival. An open-addressed index, at most half full, leads to them.
type Table struct {
	*Buffer
	index, mask task.Var
}

// What a place of the index holds, within the bits of the mask. Unless it is empty, its other bits are those of its key's
// hash, so that a probe passes most other keys without reading their entries, or waiting for them.
const (
	placeEmpty = iota
	// placeBusy is held by a lane that is writing its entry.
	placeBusy
	// placeFirst+i stands for entry i.
	placeFirst
)

const (
	// indexBytes is the most that the index takes for each entry: twice as many places, rounded up to a power of two.
	indexBytes = 16
	// An item of the task that clears an index has so many pairs of places, which lets the coordinator clear a small one alone.
	clearedPairs = 4
)

// BytesEach is the most that an entry takes, with its share of the index.
func (t *Table) BytesEach() int { return t.Stride + indexBytes }

// NewTable returns a table without room.
func (a *Arena) NewTable(stride int) *Table {
	entries := a.NewBuffer(stride)
	return &Table{Buffer: entries, index: entries.newVar("index"), mask: entries.newVar("mask")}
}

// Open appends the task that empties the table and makes room for at most bound entries. It does nothing unless when,
// which may be nil, holds.
func (t *Table) Open(bound func() kernel.U64, when func() kernel.Bool) {
	t.clear(when, func() kernel.U64 {
		capacity := t.afford(bound(), t.BytesEach())
		pairs := t.newIndex(capacity)
		t.allocate(capacity)
		t.Count.Set(t.b.U64(0))
		return pairs
	})
}

// newIndex allocates an index, and returns the number of pairs of places in it.
func (t *Table) newIndex(capacity kernel.U64) kernel.U64 {
	pairs := t.b.U64(1 << 63).ShiftRight(capacity.Max(t.b.U64(clearedPairs)).Minus(1).LeadingZeros().Minus(1))
	t.mask.Set(pairs.Times(2).Minus(1))
	t.index.Set(t.Alloc(pairs.Times(8)))
	return pairs
}

func (t *Table) clear(when func() kernel.Bool, prepare func() (pairs kernel.U64)) {
	t.g.Add(task.Task{
		Name: "clear", Comment: "clear the index of a hash table",
		Prepare: func() kernel.U64 {
			if when == nil {
				return prepare().Over(clearedPairs)
			}
			pairs := t.b.U64(0).Var()
			t.b.If(when(), func() { pairs.Set(prepare()) })
			return pairs.Over(clearedPairs)
		},
		Body: func(w *task.Warp) {
			items := t.mask.U32().Over(2 * clearedPairs).Plus(1)
			w.Each(func(i kernel.U32) {
				for range clearedPairs {
					global(t.index.Get()).Index(i, 8).Store(t.b.U64(placeEmpty))
					i = i.Add(items)
				}
			})
		},
	})
}

func (t *Table) place(probe kernel.U32) kernel.Ptr {
	return global(t.index.Get()).Index(probe.And(t.mask.U32()), 4)
}

// tagged gives what a place holds the tag of a hash.
func (t *Table) tagged(content, hash kernel.U32) kernel.U32 {
	return hash.And(t.mask.U32().Not()).Or(content)
}

// seek moves a probe on to the first place that is empty or has the tag of a hash, and returns what that holds without the tag.
// Among inserts it also stops at the index's end, as if at a busy place: a table that overflows can have all its places
// taken, some by lanes that wait for this one.
func (t *Table) seek(probe, hash kernel.U32, amongInserts bool) kernel.U32 {
	b := t.b
	held, mask := b.U32(placeEmpty).Var(), t.mask.U32()
	b.Loop("seek", func(loop *kernel.Label) {
		place := t.place(probe)
		if amongInserts {
			place = place.Acquire() // pairs with the release in Insert
		}
		held.Set(place.U32())
		loop.BreakIf(held.Is(placeEmpty).Or(held.Xor(hash).Le(mask)))
		if probe.Set(probe.Plus(1)); amongInserts {
			held.Set(b.U32(placeBusy))
			loop.BreakIf(probe.And(mask).Is(0))
		}
	})
	return held.And(mask)
}

// Reserve appends the tasks that make room for total entries, keeping those that are there.
func (t *Table) Reserve(total func() kernel.U64, hash func(entry kernel.Ptr) kernel.U32) {
	b := t.b
	old, moving := t.newVar("old base"), t.newVar("moving")
	t.clear(nil, func() kernel.U64 {
		pairs := b.U64(0).Var()
		moving.Set(b.U64(0))
		t.regrow(total(), indexBytes, func(address kernel.U64) {
			old.Set(address)
			moving.Set(t.Count.Get())
			pairs.Set(t.newIndex(t.capacity.Get()))
		})
		return pairs
	})
	t.g.Add(task.Task{
		Name: "rehash", Comment: "move a hash table to a larger place, if it needs one", Prepare: moving.Get,
		Body: func(w *task.Warp) {
			t.index.Touch()
			w.Each(func(i kernel.U32) {
				entry := global(old.Get()).Index(i, t.Stride)
				t.copyRecord(t.Change(i), entry)
				probe := hash(entry).Var()
				content := t.tagged(i.Plus(placeFirst), probe)
				b.Loop("probe", func(loop *kernel.Label) {
					loop.BreakIf(kernel.AtomicCAS(t.place(probe), b.U32(placeEmpty), content).Is(placeEmpty))
					probe.Set(probe.Plus(1))
				})
			})
		},
	})
}

// Key is what a lane looks for.
type Key struct {
	Hash kernel.U32
	// Matches reads only what fill wrote, since other lanes may be changing the rest.
	Matches func(entry kernel.Ptr) kernel.Bool
}

// Inserted is the outcome of Insert in one lane.
type Inserted struct {
	Entry kernel.U32
	// OK holds in the lanes that were live, unless the table overflowed. Fresh holds in the one lane that made the entry.
	OK, Fresh kernel.Bool
}

// Insert finds the entry of each live lane's key, and has fill write it if there is none. All lanes must call it:
// they take each step together, so a lane never waits for one of its own warp.
func (t *Table) Insert(w *task.Warp, live kernel.Bool, key Key, fill func(entry kernel.Ptr)) Inserted {
	b := t.b
	t.index.Touch()
	result := Inserted{b.U32(0).Var(), b.Bool(false).Var(), b.Bool(false).Var()}
	probe, pending := key.Hash.Var(), live.Var()
	finish := func(entry kernel.U32) {
		result.Entry.Set(entry)
		result.OK.Set(b.Bool(true))
	}
	b.Loop("insert", func(loop *kernel.Label) {
		loop.BreakUnless(pending.InAnyLane())
		won := b.Bool(false).Var()
		b.If(pending, func() {
			held := t.seek(probe, key.Hash, true)
			b.IfElse(held.Below(placeFirst), func() {
				b.IfElse(held.Is(placeEmpty), func() {
					won.Set(kernel.AtomicCAS(t.place(probe), held, t.tagged(b.U32(placeBusy), key.Hash)).Is(placeEmpty))
				}, func() { b.Sleep(20) })
			}, func() {
				entry := held.Minus(placeFirst)
				b.IfElse(key.Matches(t.At(entry)), func() {
					finish(entry)
					pending.Set(b.Bool(false))
				}, func() { probe.Set(probe.Plus(1)) })
			})
		})
		entry := Take(w.Counter(t.Count), won)
		b.If(won, func() {
			pending.Set(b.Bool(false))
			b.IfElse(entry.Lt(t.capacity.U32()), func() {
				fill(t.Change(entry))
				t.place(probe).Release().Store(t.tagged(entry.Plus(placeFirst), key.Hash))
				finish(entry)
				result.Fresh.Set(b.Bool(true))
			}, func() {
				t.place(probe).Relaxed().Store(b.U32(placeEmpty))
				t.overflow(w)
			})
		})
	})
	return result
}

// Find looks a key up in one lane, while no task inserts.
func (t *Table) Find(key Key) (entry kernel.U32, found kernel.Bool) {
	b := t.b
	probe, held := key.Hash.Var(), b.U32(placeEmpty).Var()
	b.Loop("probe", func(loop *kernel.Label) {
		held.Set(t.seek(probe, key.Hash, false))
		loop.BreakIf(held.Is(placeEmpty))
		loop.BreakIf(key.Matches(t.At(held.Minus(placeFirst))))
		probe.Set(probe.Plus(1))
	})
	return held.Minus(placeFirst), held.IsNot(placeEmpty)
}

package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// reach holds what weighted searches know, with a place for each pair of a search's owner and a node that it reached. While
// the searches are small, it is a hash table, so they cost what they touch. Once that would be as large as all pairs,
// every pair gets a place of its own, which takes neither keys nor probes.
type reach struct {
	*lowerer
	owners   func() kernel.U64
	now, old places
	// count is the number of places that have a distance.
	count      task.Var
	keepsSteps bool
}

type places struct {
	size, dense task.Var
	// distances holds the bits of floats that are not negative, which compare as integers do, or vacant. steps, if it is
	// kept, holds the node before and the relationship from there.
	keys, distances, steps array
}

const (
	vacant = math.MaxUint64
	// A hash table is at most half full. It starts with fewestPlaces, and grows to placesPerNeed times what is asked.
	fewestPlaces  = 1024
	placesPerNeed = 8
	// A move takes two tasks, which cost more than clearing a few places in every thread of the device. So a table that
	// grows gets at least placesPerThread, if half the arena holds them.
	placesPerThread = 8
	// mostPairs is the most that get a place each.
	mostPairs = 1 << 30
)

func (l *lowerer) newReach(owners func() kernel.U64, keepsSteps bool) *reach {
	newPlaces := func() places {
		return places{l.G.NewVar("places"), l.G.NewVar("dense"), l.newArray("keys", 8), l.newArray("distances", 8), l.newArray("steps", 8)}
	}
	t := &reach{lowerer: l, owners: owners, now: newPlaces(), old: newPlaces(), count: l.G.NewVar("count"), keepsSteps: keepsSteps}
	l.G.Do("start without distances", func() {
		for _, word := range []task.Var{t.now.size, t.now.dense, t.count} {
			word.Set(l.B.U64(0))
		}
	})
	return t
}

// reserve appends the tasks that make room for more pairs. That changes all places.
func (t *reach) reserve(more func() kernel.U64) {
	b, fresh := t.B, t.G.NewVar("fresh")
	t.G.Do("make room for the distances", func() {
		fresh.Set(b.U64(0))
		t.old.size.Set(b.U64(0))
		need := t.count.Get().Add(more())
		b.If(t.now.dense.Get().Is(0).And(need.Times(2).Gt(t.now.size.Get())), func() {
			t.grow(need)
			fresh.Set(t.now.size.Get())
		})
	})
	t.EachItem("clear", "clear the distances, if they need more room", fresh.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		b.If(t.now.dense.U32().Is(0), func() { t.now.keys.change(i).Store(b.U64(vacant)) })
		t.now.distances.change(i).Store(b.U64(vacant))
	})
}

func (t *reach) grow(need kernel.U64) {
	b := t.B
	t.old.size.Set(t.now.size.Get())
	t.old.keys.exchange(t.now.keys)
	t.old.distances.exchange(t.now.distances)
	t.old.steps.exchange(t.now.steps)

	_, nodes := t.Storage.Span(abi.Node, t.algo.NodeTables)
	pairs := t.owners().Mul(nodes.U64())
	roomy := b.Blocks().Mul(b.Threads()).U64().Times(placesPerThread).Min(t.G.Request(abi.RequestArenaBytes).Over(48))
	least := kernel.Select(t.old.size.Get().Is(0), b.U64(fewestPlaces), roomy)
	hashed := need.Times(placesPerNeed).Max(least).Min(need.Times(2).Max(b.U64(mostPairs)))
	dense := pairs.Le(hashed.Min(b.U64(mostPairs)))
	size := kernel.Select(dense, pairs, hashed)
	t.Arena.CheckCount(size, 16)
	t.now.size.Set(size)
	t.now.dense.Set(dense.U64())
	t.allocate(t.now.keys, b.U64(0), kernel.Select(dense, b.U64(0), size))
	t.allocate(t.now.distances, b.U64(0), size)
	if t.keepsSteps {
		t.allocate(t.now.steps, b.U64(0), size)
	}
}

// move appends the task that brings the distances over, if reserve has made new places.
func (t *reach) move() {
	t.EachItem("move", "move the distances, if they needed more room", t.old.size.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		key := t.old.keys.at(i).U64()
		t.B.If(key.IsNot(vacant), func() {
			to := t.placeOf(unpair(key))
			t.now.distances.change(to).Store(t.old.distances.at(i).U64())
			if t.keepsSteps {
				t.now.steps.change(to).Store(t.old.steps.at(i).U64())
			}
		})
	})
}

// placeOf returns the place of a pair, and takes one if it has none.
func (t *reach) placeOf(owner, node kernel.U32) kernel.U32 {
	return t.probe(owner, node, func(at kernel.U32, key kernel.U64) kernel.U64 {
		return kernel.AtomicCAS(t.now.keys.change(at), t.B.U64(vacant), key)
	})
}

// probe returns the first place for a pair where held gives its key or none.
func (t *reach) probe(owner, node kernel.U32, held func(at kernel.U32, key kernel.U64) kernel.U64) kernel.U32 {
	b := t.B
	first, nodes := t.Storage.Span(abi.Node, t.algo.NodeTables)
	at := owner.Mul(nodes).Add(node.Sub(first)).Var()
	b.If(t.now.dense.U32().Is(0), func() {
		key, size := pair(owner, node), t.now.size.U32()
		at.Set(value.HashWord(key).MulHigh(size))
		b.Loop("probe", func(loop *kernel.Label) {
			there := held(at, key)
			loop.BreakIf(there.Is(vacant).Or(there.Eq(key)))
			at.Set(kernel.Select(at.Plus(1).Eq(size), b.U32(0), at.Plus(1)))
		})
	})
	return at
}

// find returns the place of a pair and its distance, which is vacant if it has none. No task may take places meanwhile.
func (t *reach) find(owner, node kernel.U32) (at kernel.U32, distance kernel.U64) {
	at = t.probe(owner, node, func(at kernel.U32, _ kernel.U64) kernel.U64 { return t.now.keys.at(at).U64() })
	return at, t.now.distances.at(at).U64()
}

// open returns the pair of a place and its distance, or drops the row if it has none.
func (t *reach) open(r *pipeline.Row, at kernel.U32) (owner, node kernel.U32, distance kernel.U64) {
	b := t.B
	distance = t.now.distances.at(at).U64()
	r.Drop.BreakIf(distance.Is(vacant))
	key := b.U64(0).Var()
	b.IfElse(t.now.dense.U32().Is(0), func() { key.Set(t.now.keys.at(at).U64()) }, func() {
		first, nodes := t.Storage.Span(abi.Node, t.algo.NodeTables)
		key.Set(pair(at.Div(nodes), at.Rem(nodes).Add(first)))
	})
	owner, node = unpair(key)
	return owner, node, distance
}

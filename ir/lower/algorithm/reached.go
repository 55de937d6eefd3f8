package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// reach holds what weighted searches know, with a place for each pair of a row and a node that it reached. While the
// searches are small, it is a hash table, so they cost what they touch. Once that would be a good part of all pairs,
// every pair gets a place of its own, which takes neither keys nor probes.
type reach struct {
	*lowerer
	tables   []int
	rows     task.Var
	now, old places
	// count is the number of places that have a distance.
	count task.Var
}

type places struct {
	size, dense task.Var
	// distances holds the bits of floats that are not negative, which compare as integers do, or vacant.
	// rounds holds the round in which a distance last fell.
	keys, distances, rounds array
}

const (
	vacant = math.MaxUint64
	// A hash table is at most half full. It starts with fewestPlaces, and grows to placesPerNeed times what is asked.
	fewestPlaces  = 256
	placesPerNeed = 8
	// There is a place for each pair once that is at most denseFactor times what a hash table would have.
	denseFactor = 4
	// mostPairs is the most that get a place each.
	mostPairs = 1 << 30
)

func (l *lowerer) newReach(tables []int, rows task.Var) *reach {
	newPlaces := func() places {
		return places{l.G.NewVar("places"), l.G.NewVar("dense"), l.newArray("keys", 8), l.newArray("distances", 8), l.newArray("rounds", 4)}
	}
	t := &reach{lowerer: l, tables: tables, rows: rows, now: newPlaces(), old: newPlaces(), count: l.G.NewVar("count")}
	l.G.Do("start without distances", func() {
		for _, word := range []task.Var{t.now.size, t.now.dense, t.count} {
			word.Set(l.B.U64(0))
		}
	})
	return t
}

// reserve appends the tasks that make room for more pairs. That changes all places, and calls resized, in the
// coordinator, with their new number.
func (t *reach) reserve(more func() kernel.U64, resized func(size kernel.U64)) {
	b, fresh := t.B, t.G.NewVar("fresh")
	t.G.Do("make room for the distances", func() {
		fresh.Set(b.U64(0))
		t.old.size.Set(b.U64(0))
		need := t.count.Get().Add(more())
		b.If(t.now.dense.Get().Is(0).And(need.Times(2).Gt(t.now.size.Get())), func() {
			t.grow(need)
			fresh.Set(t.now.size.Get())
			resized(fresh.Get())
		})
	})
	t.EachItem("clear", "clear the distances, if they need more room", fresh.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		b.If(t.now.dense.U32().Is(0), func() { t.now.keys.change(i).Store(b.U64(vacant)) })
		t.now.distances.change(i).Store(b.U64(vacant))
		t.now.rounds.change(i).Store(b.U32(0))
	})
}

func (t *reach) grow(need kernel.U64) {
	b := t.B
	t.old.size.Set(t.now.size.Get())
	t.old.keys.exchange(t.now.keys)
	t.old.distances.exchange(t.now.distances)
	t.old.rounds.exchange(t.now.rounds)

	_, nodes := t.Storage.Span(abi.Node, t.tables)
	pairs := t.rows.Get().Mul(nodes.U64())
	hashed := need.Times(placesPerNeed).Max(b.U64(fewestPlaces)).Min(need.Times(2).Max(b.U64(mostPairs)))
	dense := pairs.Le(hashed.Times(denseFactor).Min(b.U64(mostPairs)))
	size := kernel.Select(dense, pairs, hashed)
	t.Arena.CheckCount(size, 12)
	t.now.size.Set(size)
	t.now.dense.Set(dense.U64())
	t.allocate(t.now.keys, b.U64(0), kernel.Select(dense, b.U64(0), size))
	t.allocate(t.now.distances, b.U64(0), size)
	t.allocate(t.now.rounds, b.U64(0), size)
}

// move appends the task that brings the distances over, if reserve has made new places.
func (t *reach) move() {
	t.EachItem("move", "move the distances, if they needed more room", t.old.size.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		key := t.old.keys.at(i).U64()
		t.B.If(key.IsNot(vacant), func() {
			to := t.placeOf(key.Shr(32).U32(), key.U32())
			t.now.distances.change(to).Store(t.old.distances.at(i).U64())
			t.now.rounds.change(to).Store(t.old.rounds.at(i).U32())
		})
	})
}

// placeOf returns the place of a pair, and takes one if it has none.
func (t *reach) placeOf(owner, node kernel.U32) kernel.U32 {
	b := t.B
	first, nodes := t.Storage.Span(abi.Node, t.tables)
	at := owner.Mul(nodes).Add(node.Sub(first)).Var()
	b.If(t.now.dense.U32().Is(0), func() {
		key, size := owner.U64().Shl(32).Or(node.U64()), t.now.size.U32()
		at.Set(value.HashWord(key).MulHigh(size))
		b.Loop("probe", func(loop *kernel.Label) {
			held := kernel.AtomicCAS(t.now.keys.change(at), b.U64(vacant), key)
			loop.BreakIf(held.Is(vacant).Or(held.Eq(key)))
			at.Set(kernel.Select(at.Plus(1).Eq(size), b.U32(0), at.Plus(1)))
		})
	})
	return at
}

// pairAt is the inverse of placeOf.
func (t *reach) pairAt(at kernel.U32) (owner, node kernel.U32) {
	b := t.B
	owner, node = b.U32(0).Var(), b.U32(0).Var()
	b.IfElse(t.now.dense.U32().Is(0), func() {
		key := t.now.keys.at(at).U64()
		owner.Set(key.Shr(32).U32())
		node.Set(key.U32())
	}, func() {
		first, nodes := t.Storage.Span(abi.Node, t.tables)
		owner.Set(at.Div(nodes))
		node.Set(at.Sub(owner.Mul(nodes)).Add(first))
	})
	return owner, node
}

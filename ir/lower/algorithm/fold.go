package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// fold is a word of the state that combines values from all of a task's rows. Each lane keeps its own part in a
// register, so a warp needs one atomic operation in all.
type fold struct {
	task.Var
	kind foldKind
	// part is the lane's, in the task being generated.
	part kernel.U64
}

type foldKind int

const (
	integerSum foldKind = iota
	// floatSum and greatest take the bits of floats that are not negative.
	floatSum
	greatest
)

func (l *lowerer) newFold(name string, kind foldKind) *fold {
	return &fold{Var: l.G.NewVar(name), kind: kind}
}

func (f *fold) float() kernel.F64 { return floatIn(f.Var) }

func (f *fold) add(x kernel.U64) {
	switch f.kind {
	case integerSum:
		f.part.Set(f.part.Add(x))
	case floatSum:
		f.part.Set(kernel.FromBits(f.part).Add(kernel.FromBits(x)).Bits())
	case greatest:
		f.part.Set(f.part.Max(x))
	}
}

func (f *fold) flush(p *pipeline.Pipe) {
	b := f.part.Builder()
	device.Butterfly([]kernel.U64{f.part}, func(others []kernel.U64) { f.add(others[0]) })
	b.If(b.Lane().Is(0).And(f.part.IsNot(0)), func() {
		switch word := p.Counter(f.Var); f.kind {
		case integerSum:
			kernel.AtomicAdd(word, f.part)
		case floatSum:
			kernel.AtomicAdd(word, kernel.FromBits(f.part))
		case greatest:
			kernel.AtomicMax(word, f.part)
		}
	})
}

// folding lets a sink add to some folds, which start from zero after its Open.
func (l *lowerer) folding(k pipeline.Sink, folds ...*fold) pipeline.Sink {
	take, open := k.Take, k.Open
	k.Take = func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
		for _, f := range folds {
			l.B.In(p.Prologue, func() { f.part = l.B.U64(0).Var() })
		}
		return take(p, r)
	}
	k.Open = func(items kernel.U64) {
		if open != nil {
			open(items)
		}
		for _, f := range folds {
			f.Set(l.B.U64(0))
		}
	}
	k.Flush = func(p *pipeline.Pipe) {
		for _, f := range folds {
			f.flush(p)
		}
	}
	return k
}

// foldRows is Visit for a body that adds to some folds.
func (l *lowerer) foldRows(s pipeline.Stream, name, note string, body func(r *pipeline.Row), folds ...*fold) {
	l.Run(s, l.folding(pipeline.Sink{Name: name, Note: note, Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
		body(r)
		return nil
	}}, folds...))
}

// amongPeers returns the number of live lanes that have this lane's key, and whether it is the first of them, which
// can then act for all. All lanes must call it.
func amongPeers[T kernel.Integer](key kernel.Int[T], live kernel.Bool) (count kernel.U32, leads kernel.Bool) {
	peers := key.Peers().And(live.Ballot())
	return peers.PopCount(), live.And(peers.And(key.Builder().LanesBelow()).Is(0))
}

// sumOfPeers is amongPeers for the sum of x, which only the first lane gets. Each lane adds what the next of its peers
// has, and then skips to the peer that this one would have gone to.
func sumOfPeers[K, T kernel.Integer](key kernel.Int[K], x kernel.Int[T], live kernel.Bool) (sum kernel.Int[T], leads kernel.Bool) {
	b := key.Builder()
	peers := kernel.Select(live, key.Peers().And(live.Ballot()), b.U32(0))
	sum, next := x.Var(), peers.And(b.LanesBelow().Not().Shl(1)).TrailingZeros().Var()
	b.Loop("peers", func(loop *kernel.Label) {
		more, from := next.Below(kernel.WarpSize), next.Mask(kernel.WarpSize-1)
		loop.BreakUnless(more.InAnyLane())
		theirs, after := sum.FromLane(from), next.FromLane(from)
		sum.Set(kernel.Select(more, sum.Add(theirs), sum))
		next.Set(kernel.Select(more, after, next))
	})
	return sum, live.And(peers.And(b.LanesBelow()).Is(0))
}

const lastLane = kernel.WarpSize - 1

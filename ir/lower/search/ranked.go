package search

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ranker lists trails by rising length, by iterative deepening (IDA*).
//
// A search from each row finds the distances of all nodes. A row with one of its ends is a pair. Each round lists the
// trails of one length for every pair, from the end back to the start, and drops a trail as soon as its steps and the
// distance that is left add up to more. The least such sum is the pair's next length. A pair is finished once it has had
// enough paths, or once no trail was dropped.
type ranker struct {
	*lowerer
	*logical.Repeat
	search *search
	pairs  *pipeline.Stored
	// open counts the pairs that are not finished.
	open task.Var
}

// The header of a pair.
const (
	// pairPaths counts the paths that have passed in this round, and pairDone the paths or the lengths of earlier ones.
	pairPaths = 0
	pairDone  = 8
	// pairLength is that of this round. Like pairNext, it is noLength if there is none.
	pairLength = 16
	pairNext   = 20
	pairHeader = 24
	noLength   = math.MaxUint32
)

func (l *lowerer) ranked(s pipeline.Stream, step *physical.Step, w *logical.Repeat) pipeline.Stream {
	out := *w
	out.Paths, out.Into, out.Rels, out.Hops, out.Consecutive, out.Count = logical.Ends, false, nil, nil, nil, nil
	if out.Min = min(w.Min, 1); w.Period() > 1 {
		out.Min = 0
	}
	if !w.HasOneLimit() {
		out.Longest = nil
	}
	k := &ranker{lowerer: l, Repeat: w, search: l.newSearch(s, step, &out), open: l.G.NewVar("open pairs")}
	distance := l.Hidden("distance")
	k.pairs = l.StoreWindow(k.ends(distance), step.Before.With(k.search.owner, w.To, distance), pipeline.Storing{
		Why: "with an end to rank the paths to", Header: pairHeader, Costly: true,
	})
	l.EachItem("start", "start each pair at its distance", k.pairs.Count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		r, header := pipeline.NewRow(nil), k.pairs.Change(i)
		k.pairs.Load(r, i)
		header.Plus(pairPaths).Store(l.B.U64(0))
		header.Plus(pairDone).Store(l.B.U64(0))
		header.Plus(pairNext).Store(r.Number(distance).Max(l.B.U32(uint32(w.Min))))
	})

	// The last round has no pair left, which is how it knows that it is the last.
	l.OpenLoop("over lengths", func() kernel.Bool { return k.open.Get().Is(0) })
	l.G.Do("count the open pairs anew", func() { k.open.Set(l.B.U64(0)) })
	pairs := s.From("read the pairs", k.pairs.Count.Get, func(r *pipeline.Row, i kernel.U32) {
		k.pairs.Load(r, i)
		r.Set(w.Ticket, value.Int(i.I64()))
	})
	l.Visit(pairs, "deepen", "take each pair's next length", k.deepen)
	back := w.Back()
	back.Paths, back.Into, back.Min, back.Longest, back.Count = logical.Trails, true, 0, nil, nil
	paths := l.trails(pairs.Then("", false, func(r *pipeline.Row) { r.Drop.BreakIf(k.length(r).Is(noLength)) }), step, back, &guide{
		needs: logical.VarsOf(k.search.owner, w.To, w.Ticket), admit: k.admit,
		complete: func(r *pipeline.Row, last link) { r.Drop.BreakIf(last.depth.Ne(k.length(r))) },
	})

	// The steps up to the Settle must not end these loops, since the rounds depend on what it counts.
	floor := l.Floor
	l.Floor = len(l.Loops)
	l.Settlers[w.Ticket] = func(passed pipeline.Stream) pipeline.Stream {
		l.Floor = floor
		return passed.Then("count the pair's paths", false, k.settle)
	}
	return paths
}

// ends returns a row for each end that the search has reached, with its distance.
func (k *ranker) ends(distance *typed.Var) pipeline.Stream {
	search, entry := k.search, k.Hidden("entry")
	ends := search.found(entry)
	if k.Into {
		ends = search.searched()
	}
	return ends.Then("", false, func(r *pipeline.Row) {
		if k.Into {
			r.SetNumber(distance, search.distance(r, link{node: r.Number(k.To), depth: k.B.U32(0)}))
		} else {
			last := loadLink(search.links.At(r.Number(entry)))
			r.Drop.BreakIf(search.phase(last.depth).IsNot(0))
			search.arrive(r, last.node)
			r.SetNumber(distance, last.depth)
		}
		// The distances cannot tell that no trail leads back to the start, so every trail would be tried.
		noCycle := k.B.Bool(k.SkipStart)
		if search.needsCycles() {
			noCycle = search.rows.At(r.Number(search.owner)).Plus(rowCycle).U32().Is(0)
		}
		r.Drop.BreakIf(r.Number(distance).Is(0).And(noCycle))
	})
}

func (k *ranker) header(r *pipeline.Row) kernel.Ptr { return k.pairs.Change(r.Number(k.Ticket)) }

func (k *ranker) length(r *pipeline.Row) kernel.U32 {
	return k.pairs.At(r.Number(k.Ticket)).Plus(pairLength).U32()
}

// wanted is the number of paths or lengths that the pair still lacked before this round.
func (k *ranker) wanted(r *pipeline.Row) kernel.U64 {
	return k.Eval(r, k.Count).Bits.Sub(k.pairs.At(r.Number(k.Ticket)).Plus(pairDone).U64())
}

func (k *ranker) deepen(p *pipeline.Pipe, r *pipeline.Row) {
	b, header := k.B, k.header(r)
	wanted, counted := k.wanted(r), header.Plus(pairPaths).U64()
	if counted = counted.Min(wanted); k.Paths == logical.FewLengths {
		counted = counted.Min(b.U64(1))
	}
	next := header.Plus(pairNext).U32()
	finished := counted.Eq(wanted).Or(next.Is(noLength))
	if k.Max != typed.Unbounded {
		finished = finished.Or(next.Above(uint32(k.Max)))
	}
	if k.Longest != nil {
		finished = finished.Or(next.I64().Gt(k.longest(r, k.Repeat)))
	}
	header.Plus(pairDone).Store(header.Plus(pairDone).U64().Add(counted))
	header.Plus(pairPaths).Store(b.U64(0))
	header.Plus(pairLength).Store(kernel.Select(finished, b.U32(noLength), next))
	header.Plus(pairNext).Store(b.U32(noLength))
	b.If(finished.Not(), func() { kernel.AtomicAdd(p.Counter(k.open), b.U64(1)) })
}

func (k *ranker) admit(r *pipeline.Row, next link) {
	header := k.header(r).Relaxed()
	if k.Paths == logical.FewShortest {
		r.Drop.BreakIf(header.Plus(pairPaths).U64().Ge(k.wanted(r)))
	}
	least := next.depth.Add(k.search.distance(r, next))
	k.B.If(least.Gt(k.length(r)), func() {
		k.B.If(least.Lt(header.Plus(pairNext).U32()), func() { kernel.AtomicMin(k.header(r).Plus(pairNext), least) })
		r.Drop.Break()
	})
}

func (k *ranker) settle(r *pipeline.Row) {
	if k.Paths == logical.FewLengths {
		k.header(r).Plus(pairPaths).Relaxed().Store(k.B.U64(1))
		return
	}
	r.Drop.BreakIf(kernel.AtomicAdd(k.header(r).Plus(pairPaths), k.B.U64(1)).Ge(k.wanted(r)))
}

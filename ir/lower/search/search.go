package search

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// search is a breadth-first search for every row at once. Its links are the entries of a hash table by owner and
// node, so each node has one: the first to arrive. A search from both ends has two owners for a row: twice its
// number for the side of From, and one more for that of To.
type search struct {
	*walker
	table *device.Table
	// owner is a result's row, and sides is 1 or 2.
	owner *typed.Var
	sides uint32
	// phases is the number of legs. With several, a row has an owner for each, so that a node is reached once in each phase.
	phases uint32
	// window is nil if there is at most one row.
	window *searchWindow
	// given counts the entries that later steps have had. It is nil if they get them only once the search is over.
	given *task.Var
}

// An entry is a link and its branch: the first relationship of its path.
const (
	entryBranch = linkBytes
	entryBytes  = entryBranch + 4
)

// The header of a row.
const (
	// rowMet is notMet until the row's search is over. From both ends, it is then the length above the entry of the
	// From side where the two met.
	rowMet = 0
	notMet = math.MaxUint64
	// rowGrew holds, for each side, the last depth that had new nodes.
	rowGrew = 8
	// rowCycle is set once a trail is known to lead back to the start.
	rowCycle  = 16
	rowHeader = 24
)

// newSearch appends the tasks of a search.
func (l *lowerer) newSearch(s pipeline.Stream, step *physical.Step, w *logical.Repeat) *search {
	g := l.G
	k := &search{walker: l.newWalker(s, step, w, rowHeader), table: l.Arena.NewTable(entryBytes), owner: l.Hidden("owner"), sides: 1}
	k.phases, k.merges = uint32(w.Period()), true
	if k.links = k.table.Buffer; k.twoEnded() {
		k.sides = 2
	}
	if !step.Single {
		k.openWindow()
	}
	// Ends may repeat, so it does no harm if a window that has given some starts again.
	if step.Until != nil && w.Paths == logical.Ends && !w.Into && physical.SearchFor(step.Op.(*logical.Repeat)) == physical.BreadthFirst {
		k.given = new(g.NewVar("entries given"))
	}
	k.seed()
	if k.given == nil {
		g.Loop("over levels", k.level)
		return k
	}
	stretches := l.OpenLoop("over stretches of levels", k.isOver)
	stretches.OwnMark = true
	stretches.OnRepeat(func() { k.given.Set(k.links.Count.Get()) })
	g.Loop("over levels", func() {
		k.level()
		g.ExitIf("a later step may have enough", func() kernel.Bool { return l.B.Bool(true) })
	}).OnLeave(stretches.Mark.Take)
	return k
}

func (k *search) level() {
	g := k.G
	g.Do("take the next level", k.nextLevel)
	if k.twoEnded() {
		k.EachItem("meet", "look for the frontier's nodes on the other side", k.frontierSize, k.meet)
	}
	g.ExitIf("the search is over", func() kernel.Bool { return k.frontierSize().Is(0).Or(k.isDeepest()) })
	steps := k.FanOut(k.frontier().Then("", false, k.skipFinished), k.String(), k.spread(), logical.VarsOf(k.tip))
	most := func() kernel.U64 {
		return k.links.Count.Get().Add(steps.Size()).Min(k.owners().Times(uint64(k.phases)).Mul(k.Storage.NodeTotal().U64()))
	}
	if k.window != nil {
		g.ExitIf("the window has too many rows", func() kernel.Bool { return k.window.overflows(most()) })
	}
	k.table.Reserve(most, func(entry kernel.Ptr) kernel.U32 { return searchKey(loadLink(entry)).Hash })
	k.Run(steps, pipeline.Sink{Name: "visit", Note: "visit the new nodes", Take: k.takeStep, Put: k.visit, Close: func() {
		k.depth.Set(k.depth.Get().Plus(1))
	}})
}

func (k *search) isDeepest() kernel.Bool {
	return k.reached(k.Repeat, k.depth.Get().Times(uint64(k.sides)))
}

// isOver holds between two levels if no other follows.
func (k *search) isOver() kernel.Bool {
	return k.links.Count.Get().Eq(k.high.Get()).Or(k.isDeepest()).Or(k.window.isAbandoned(k.B))
}

// rowCount is the number of rows that are being searched for, and rowAt gives the number of each.
func (k *search) rowCount() kernel.U64 {
	if k.window == nil {
		return k.rows.Count.Get()
	}
	return k.window.size.Get()
}

func (k *search) rowAt(item kernel.U32) kernel.U32 {
	if k.window == nil {
		return item
	}
	return k.window.rowAt(item)
}

func (k *search) owners() kernel.U64 { return k.rowCount().Times(uint64(k.sides)) }

func (k *search) rowOf(owner kernel.U32) kernel.U32 {
	if k.phases > 1 {
		return owner.Over(k.phases)
	}
	return owner.Shr(k.sides - 1)
}

func searchKey(k link) device.Key {
	word := k.node.U64().Shl(32).Or(k.owner.U64())
	return device.Key{
		Hash:    value.HashWord(word),
		Matches: func(entry kernel.Ptr) kernel.Bool { return entry.Plus(linkOwner).U64().Eq(word) },
	}
}

func (k *search) find(owner, node kernel.U32) (entry kernel.U32, found kernel.Bool) {
	return k.table.Find(searchKey(link{owner: owner, node: node}))
}

// distance takes a link of a path that comes from the other end. It returns how far that is from the start of the row's
// search, or drops the row if the search has not reached it.
func (k *search) distance(r *pipeline.Row, towards link) kernel.U32 {
	phase := k.phase(k.B.U32(k.phases).Sub(k.phase(towards.depth)))
	entry, found := k.find(r.Number(k.owner).Times(k.phases).Add(phase), towards.node)
	r.Drop.BreakUnless(found)
	return k.links.At(entry).Plus(linkDepth).U32()
}

func (k *search) insert(p *pipeline.Pipe, live kernel.Bool, next link, branch kernel.U32) device.Inserted {
	return k.table.Insert(p.Warp, live, searchKey(next), func(entry kernel.Ptr) {
		next.store(entry)
		entry.Plus(entryBranch).Store(branch)
	})
}

func (k *search) seed() {
	b := k.B
	k.Run(pipeline.Stream{Size: k.owners, At: pipeline.OpenNothing}, pipeline.Sink{
		Name: "seed", Note: "start a search for each row",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			row, side := k.rowAt(p.Item.Shr(k.sides-1)), p.Item.Mask(k.sides-1)
			b.If(side.Is(0), func() {
				header := k.rows.Change(row)
				header.Plus(rowMet).Store(b.U64(notMet))
				header.Plus(rowGrew).Store(b.U64(0))
				header.Plus(rowCycle).Store(b.U32(0))
			})
			k.openOwner(r, row)
			k.skipMet(r)
			node := r.Number(k.From)
			if k.twoEnded() {
				node = kernel.Select(side.Is(0), node, r.Number(k.To))
			}
			return []value.Value{pipeline.Number(row.Times(k.sides * k.phases).Add(side)), pipeline.Number(node)}
		},
		Put: func(p *pipeline.Pipe, start []value.Value, live kernel.Bool) {
			k.insert(p, live, link{start[0].Number(), start[1].Number(), b.U32(0), b.U32(noRel), b.U32(0)}, b.U32(noRel))
		},
		Setup: func() { k.table.Open(func() kernel.U64 { return k.owners().Max(b.U64(firstEntries)) }, nil) },
		Open: func(kernel.U64) {
			for _, word := range []*task.Var{&k.high, &k.depth, k.given} {
				if word != nil && k.G.InLoop() {
					word.Set(b.U64(0))
				}
			}
		},
	})
}

// firstEntries spares a small search the first few moves of its table.
const firstEntries = 512

// meet notes the shortest of the paths through a node that both sides have. Once both have gone d steps, all paths
// of up to 2d are seen, so the first level that has any has the shortest.
func (k *search) meet(_ *pipeline.Pipe, item kernel.U32) {
	mine := k.low.U32().Add(item)
	at := loadLink(k.links.At(mine))
	theirs, found := k.find(at.owner.Xor(item.Like(1)), at.node)
	k.B.If(found, func() {
		length := at.depth.Add(k.links.At(theirs).Plus(linkDepth).U32())
		met := length.U64().Shl(32).Or(kernel.Select(at.owner.Mask(1).Is(0), mine, theirs).U64())
		kernel.AtomicMin(k.rows.Change(k.rowOf(at.owner)).Plus(rowMet), met)
	})
}

// skipFinished drops a tip whose row has its answer, or whose other side has run dry without meeting it.
func (k *search) skipFinished(r *pipeline.Row) {
	owner := k.links.At(r.Number(k.tip)).Plus(linkOwner).U32()
	r.SetNumber(k.owner, owner)
	header := k.rows.At(k.rowOf(owner))
	if k.quota != nil {
		k.openOwner(r, k.rowOf(owner))
		k.skipMet(r)
	}
	if k.Into {
		r.Drop.BreakIf(header.Plus(rowMet).U64().IsNot(notMet))
	}
	if k.twoEnded() {
		r.Drop.BreakIf(header.Plus(rowGrew).Index(owner.Not().Mask(1), 4).U32().Lt(k.depth.U32()))
	}
}

// spread follows the walk's arms from the side of From, and their reverses from that of To.
func (k *search) spread() pipeline.Spread {
	if k.phases > 1 {
		return k.steps()
	}
	if !k.twoEnded() {
		return k.Adjacency(k.Arms, k.at, k.Rel, k.Node)
	}
	arms, back := slices.Clone(k.Arms), k.Arms.Reversed()
	for _, arm := range back {
		if !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
	}
	sp := k.Adjacency(arms, k.at, k.Rel, k.Node)
	sp.RunNeeds = append(sp.RunNeeds, k.owner)
	sp.Run = func(r *pipeline.Row, i int) (first, count kernel.U32) {
		forFrom, forTo := i < len(k.Arms), slices.Contains(back, arms[i])
		return k.EdgesAt(r.Get(k.at), arms[i], k.B.Bool(forFrom && forTo).Or(r.Number(k.owner).Mask(1).Eq(k.B.Bool(forTo).U32())))
	}
	return sp
}

// takeStep returns the next link, its branch, whether it goes back along the tip's own step, and the row's target.
func (k *search) takeStep(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
	next, tip := k.extension(r, k.rowOf)
	if k.phases > 1 {
		next.owner = next.owner.Sub(k.phase(tip.depth)).Add(k.phase(next.depth))
	}
	branch := kernel.Select(tip.depth.Is(0), next.rel, k.links.At(next.parent).Plus(entryBranch).U32())
	target := k.B.U32(abi.NoNode)
	if k.Into {
		target = r.Number(k.To)
	}
	return append(next.fields(), pipeline.Number(branch), value.Bool(next.rel.Eq(tip.rel)), pipeline.Number(target))
}

func (k *search) needsCycles() bool {
	return k.Paths != logical.OneShortest && k.Paths != logical.AllShortest && k.Min == 1 && !k.SkipStart
}

func (k *search) visit(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
	b := k.B
	next, extra := linkOf(values), values[linkBytes/4:]
	branch, turnsBack, target := extra[0].Number(), extra[1].Bool(), extra[2].Number()
	found := k.insert(p, live, next, branch)
	header := func() kernel.Ptr { return k.rows.Change(k.rowOf(next.owner)).Relaxed() }
	switch {
	case k.twoEnded():
		b.If(found.Fresh, func() { header().Plus(rowGrew).Index(next.owner.Mask(1), 4).Store(next.depth) })
	case k.Into:
		b.If(found.Fresh.And(next.node.Eq(target)), func() { header().Plus(rowMet).Store(b.U64(0)) })
	}
	b.If(b.Bool(k.needsCycles()).And(found.OK).And(found.Fresh.Not()), func() {
		entry := k.links.At(found.Entry)
		depth := entry.Plus(linkDepth).U32()
		closes := depth.Is(0)
		if k.Arms.Undirected() {
			// Two paths that leave the start by different relationships, and are joined by a third, make a cycle
			// through it. The shortest such cycle is always among them.
			// If the way back may not be open, this finds every cycle that there is, and some that there are not.
			tooLong := b.Bool(!k.IsLopsided()).And(k.reached(k.Repeat, next.depth.Add(depth).Minus(1).U64()))
			closes = entry.Plus(entryBranch).U32().Ne(branch).And(turnsBack.Or(tooLong).Not())
		}
		b.If(closes, func() { header().Plus(rowCycle).Store(b.U32(1)) })
	})
}

// searched returns the rows that the search has run for.
func (k *search) searched() pipeline.Stream {
	size := func() kernel.U64 { return k.window.unlessAbandoned(k.rowCount()) }
	return k.input.From("read the rows that were searched for", size, func(r *pipeline.Row, item kernel.U32) {
		r.SetNumber(k.owner, k.rowAt(item))
		k.rows.Load(r, r.Number(k.owner))
	})
}

// found returns the entries, each in its row. If they are given as they come, the starts come again at the end, when it
// is known which of them lie on a cycle.
func (k *search) found(entry *typed.Var) pipeline.Stream {
	b := k.B
	fresh := func() kernel.U64 {
		if k.given == nil {
			return k.links.Count.Get()
		}
		return k.links.Count.Get().Sub(k.given.Get())
	}
	size := func() kernel.U64 {
		again := kernel.Select(b.Bool(k.given != nil && k.needsCycles()).And(k.isOver()), k.owners().Min(k.links.Count.Get()), b.U64(0))
		return k.window.unlessAbandoned(fresh().Add(again))
	}
	return k.input.From("read the nodes that the search found", size, func(r *pipeline.Row, item kernel.U32) {
		if k.given != nil {
			item = kernel.Select(item.Lt(fresh().U32()), item.Add(k.given.U32()), item.Sub(fresh().U32()))
		}
		r.SetNumber(entry, item)
		r.SetNumber(k.owner, k.rowOf(k.links.At(item).Plus(linkOwner).U32()))
		k.rows.Load(r, r.Number(k.owner))
	})
}

// results returns a row for each end.
func (k *search) results() pipeline.Stream {
	entry := k.Hidden("entry")
	ends := k.found(entry)
	if k.Into {
		ends = k.searched()
	}
	if k.twoEnded() {
		return ends.Then("", false, k.joinSides)
	}
	return ends.Then("", false, func(r *pipeline.Row) {
		if k.Into {
			at, found := k.find(r.Number(k.owner), r.Number(k.To))
			r.Drop.BreakUnless(found)
			r.SetNumber(entry, at)
		}
		last := loadLink(k.links.At(r.Number(entry)))
		if k.Min > 0 {
			r.Drop.BreakIf(last.depth.Is(0).And(k.rows.At(last.owner).Plus(rowCycle).U32().Is(0)))
		}
		k.arrive(r, last.node)
		k.describe(r, last.depth, func(put func(kernel.U32, value.Value)) { k.traceBack(r.Number(entry), put) })
	})
}

// joinSides completes a row from where its two sides met.
func (k *search) joinSides(r *pipeline.Row) {
	met := k.rows.At(r.Number(k.owner)).Plus(rowMet).U64()
	hops := met.Shr(32).U32()
	r.Drop.BreakIf(met.Is(notMet).Or(hops.Below(uint32(k.Min))))
	r.Drop.BreakIf(hops.IsNot(0).And(k.reached(k.Repeat, hops.Minus(1).U64())))
	k.describe(r, hops, func(put func(kernel.U32, value.Value)) {
		k.traceBack(met.U32(), put)
		at := loadLink(k.links.At(met.U32()))
		other, _ := k.find(at.owner.Plus(1), at.node)
		k.traceBack(other, func(before kernel.U32, rel value.Value) { put(hops.Sub(before).Minus(1), rel) })
	})
}

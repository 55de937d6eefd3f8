package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// brandes finds betweenness, from a group of up to 32 sources at a time. A set of sources is a word with a bit for each,
// so one lane tests a relationship for all of them. Where it is on their shortest paths, the whole warp turns to it, a
// lane for each source, and reads or adds one line of memory.
//
// A search counts the shortest paths to each node, level by level. Going back, a node's dependency is the sum over the next
// level's neighbours of paths(node) × (1 + dependency(neighbour)) / paths(neighbour). That sum is in fixed point, so
// that its order does not matter.
type brandes struct {
	simple
	// seen has the sources that have reached a node, less those whose way back has passed it. fresh has those that reach
	// it in the next level.
	seen, fresh, scores array
	// These have an item for each node and source. On the way back, paths gives way to (1 + dependency) / paths.
	paths, dependencies array
	// visits lists the levels' nodes, each with its sources. levels has where each level starts there.
	visits, levels   array
	count, low, high task.Var
	depth            task.Var
	// width is the most sources in a group, and unit the dependency 1 in fixed point.
	width, unit task.Var
	sources     *typed.Var
}

const (
	// mostStates narrows the groups on a large graph: it bounds the pairs of a node and a source.
	mostStates = 1 << 27
	// onePath is the count of one path. It is far below 1 so that counts, which grow exponentially on a grid, have a
	// float's whole range, and high enough that a dependency can be divided by it.
	onePath   = 0x1p-990
	mostPaths = 0x1p1022
	// gatherBatch is the number of relationships whose loads a warp has in flight.
	gatherBatch = 4
)

func (v *view) betweenness() pipeline.Stream {
	b, g := v.B, v.G
	k := &brandes{
		seen: v.perNode("sources seen", 4), fresh: v.perNode("new sources", 4), scores: v.perNode("scores", 8), sources: v.Hidden("sources"),
		count: g.NewVar("visits"), low: g.NewVar("level's start"), high: g.NewVar("level's end"), depth: g.NewVar("depth"),
		width: g.NewVar("width"), unit: g.NewVar("unit"),
	}
	k.simple = v.simplify(v.algo.Arms, func(node kernel.U32) {
		k.seen.change(node).Store(b.U32(0))
		k.fresh.change(node).Store(b.U32(0))
		k.scores.change(node).Store(b.F64(0))
	})
	v.setSpare(k.seen, b.U32(math.MaxUint32))
	samples := v.setting(typed.Samples, math.MaxInt64)
	k.allocateStates(samples)

	draw := k.newDraw(samples)
	v.repeat("over groups of sources", func() {
		draw()
		g.ExitIf("no source is left", func() kernel.Bool {
			k.high.Set(b.U64(0))
			k.depth.Set(b.U64(0))
			return k.count.Get().Is(0)
		})
		v.repeatFreeing("over levels", k.advance)
		v.repeatFreeing("back over the levels", k.retreat)
		v.eachWarp("clear", "clear the counts of paths", k.count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
			node, sources := unpair(k.visits.at(i).U64())
			b.If(isMine(sources), func() { k.paths.change(k.state(node, b.Lane())).Store(b.F64(0)) })
		})
	})
	return v.yield(v.nodes(), func(node kernel.U32) value.Value {
		n := k.nodeCount.Get()
		score := k.scores.at(node).F64().Mul(n.F64().Div(samples.Get().Min(n).F64()))
		switch {
		case v.algo.Scale == typed.ByPairs:
			score = score.Div(kernel.Select(n.Below(3), b.U64(1), n.Minus(1).Mul(n.Minus(2))).F64())
		case v.algo.Undirected: // each pair was counted from both ends
			score = score.Mul(b.F64(0.5))
		}
		return value.Float(score)
	})
}

func (k *brandes) allocateStates(samples task.Var) {
	b, nodes := k.B, k.extentOf(abi.Node, k.algo.NodeTables)
	k.G.Do("choose the size of the groups", func() {
		_, n := nodes()
		k.width.Set(b.U64(mostStates).Div(n).Min(samples.Get()).Min(b.U64(kernel.WarpSize)).Max(b.U64(1)))
		k.unit.Set(b.U64(1).ShiftLeft(n.LeadingZeros().Minus(2)).F64().Bits())
	})
	states := func() kernel.U64 {
		_, n := nodes()
		return n.Mul(k.width.Get())
	}
	k.paths, k.dependencies = k.arrayOf("counts of paths", 8, upTo(states)), k.arrayOf("dependencies", 8, upTo(states))
	k.visits, k.levels = k.arrayOf("visits", 8, upTo(states)), k.arrayOf("levels", 4, upTo(func() kernel.U64 { return k.nodeCount.Get().Plus(1) }))
	k.EachItem("clear", "clear the sources' states", states, func(_ *pipeline.Pipe, i kernel.U32) {
		k.paths.change(i).Store(b.F64(0))
		k.dependencies.change(i).Store(b.U64(0))
	})
}

// state returns the index of a node and a source.
func (k *brandes) state(node, source kernel.U32) kernel.U32 {
	first, _ := k.Storage.Span(abi.Node, k.algo.NodeTables)
	return node.Sub(first).Mul(k.width.U32()).Add(source)
}

// isMine holds in the lanes of some sources.
func isMine(sources kernel.U32) kernel.Bool {
	return sources.ShiftRight(sources.Builder().Lane()).Mask(1).IsNot(0)
}

// newDraw returns what appends the task that makes the next sources the first level. It goes through the nodes of the
// tables, in a random order if there are samples, and takes those that are shown.
func (k *brandes) newDraw(samples task.Var) func() {
	b, seed, next, drawn := k.B, k.setting(typed.Seed, 0), k.word("next candidate", 0), k.word("sources drawn", 0)
	from, wanted := k.G.NewVar("first candidate"), k.G.NewVar("sources wanted")
	prepare := func() kernel.U64 {
		from.Set(next.Get())
		wanted.Set(samples.Get().Min(k.nodeCount.Get()).Sub(drawn.Get()).Min(k.width.Get()))
		drawn.Set(drawn.Get().Add(wanted.Get()))
		k.count.Set(wanted.Get())
		return wanted.Get().Min(b.U64(1))
	}
	return func() {
		k.eachWarp("draw", "draw the next sources", prepare, func(p *pipeline.Pipe, _ kernel.U32) {
			all, at, found := k.tableNodes().Size().U32(), from.U32().Var(), b.U32(0).Var()
			b.Loop("candidates", func(loop *kernel.Label) {
				item := at.Add(b.Lane()).Min(all.Minus(1))
				if k.args[typed.Samples] != nil {
					item = shuffled(seed.Get(), all, item)
				}
				node := k.nodeAt(item).Number()
				shown := at.Add(b.Lane()).Lt(all).And(k.isShown(node))
				source := found.Add(shown.Ballot().And(b.LanesBelow()).PopCount())
				b.If(shown.And(source.Lt(wanted.U32())), func() {
					k.visits.change(source).Store(pair(node, b.U32(0)))
					k.fresh.change(node).Store(b.U32(1).ShiftLeft(source))
					k.paths.change(k.state(node, source)).Store(b.F64(onePath))
					b.If(source.Plus(1).Eq(wanted.U32()), func() { p.Counter(next).Store(at.Add(b.Lane()).Plus(1).U64()) })
				})
				found.Set(found.Add(shown.Ballot().PopCount()))
				at.Set(at.Plus(kernel.WarpSize))
				loop.BreakIf(found.Ge(wanted.U32()))
				k.tick(p, loop)
			})
		})
	}
}

func (k *brandes) levelSize() kernel.U64 { return k.high.Get().Sub(k.low.Get()) }

// onPaths appends the tasks that call each, in all lanes, for the relationships from a level to the next, with the sources
// whose shortest paths take them. Open reads a visit.
func (k *brandes) onPaths(open func(visit kernel.U32) (node, sources kernel.U32), name, note string,
	each func(p *pipeline.Pipe, node, other, sources kernel.U32, live kernel.Bool),
) {
	level := pipeline.Stream{}.From("read the level", k.levelSize, func(r *pipeline.Row, i kernel.U32) {
		node, sources := open(k.low.U32().Add(i))
		r.Set(k.node, k.nodeValue(node))
		r.SetNumber(k.sources, sources)
	})
	k.Run(k.FanOut(level, "follow the relationships", k.neighbours(), logical.VarsOf(k.node, k.sources)), pipeline.Sink{
		Name: name, Note: note,
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			sources := r.Number(k.sources).And(k.seen.at(r.Number(k.other)).U32().Not())
			r.Drop.BreakIf(sources.Is(0))
			return []value.Value{r.Get(k.node), r.Get(k.other), pipeline.Number(sources)}
		},
		Put: func(p *pipeline.Pipe, edge []value.Value, live kernel.Bool) {
			each(p, edge[0].Number(), edge[1].Number(), kernel.Select(live, edge[2].Number(), k.B.U32(0)), live)
		},
	})
}

// inTurns has the whole warp run body for the live lanes' relationships, a batch at a time. It passes the lanes' numbers.
// Past the last, that lane comes again with no sources.
func inTurns(sources kernel.U32, body func(lanes []kernel.U32, mine []kernel.Bool)) {
	b := sources.Builder()
	pending := sources.IsNot(0).Ballot().Var()
	b.Loop("turn", func(loop *kernel.Label) {
		loop.BreakIf(pending.Is(0))
		lanes, mine := make([]kernel.U32, gatherBatch), make([]kernel.Bool, gatherBatch)
		lane := b.U32(0)
		for i := range lanes {
			lane = kernel.Select(pending.Is(0), lane, pending.TrailingZeros())
			lanes[i], mine[i] = lane, isMine(sources.FromLane(lane)).And(pending.IsNot(0))
			pending.Set(pending.And(pending.Minus(1)))
		}
		body(lanes, mine)
	})
}

// advance appends a round that counts the paths to the next level.
func (k *brandes) advance() {
	b := k.B
	k.G.ExitIf("the level is empty", func() kernel.Bool {
		k.low.Set(k.high.Get())
		k.high.Set(k.count.Get())
		k.levels.change(k.depth.U32()).Store(k.low.U32())
		k.depth.Set(k.depth.Get().Add(k.levelSize().IsNot(0).U64()))
		return k.levelSize().Is(0)
	})
	enter := func(visit kernel.U32) (node, sources kernel.U32) {
		node, _ = unpair(k.visits.at(visit).U64())
		sources = k.fresh.at(node).U32()
		k.visits.change(visit).Store(pair(node, sources))
		k.fresh.change(node).Store(b.U32(0))
		k.seen.change(node).Store(k.seen.at(node).U32().Or(sources))
		return node, sources
	}
	k.onPaths(enter, "count_paths", "count the paths to the next level", func(p *pipeline.Pipe, node, other, sources kernel.U32, live kernel.Bool) {
		first := b.Bool(false).Var()
		b.If(live, func() {
			fresh := k.fresh.change(other).Relaxed()
			b.If(sources.And(fresh.U32().Not()).IsNot(0), func() { first.Set(kernel.AtomicOr(fresh, sources).Is(0)) })
		})
		visit := device.Take(p.Counter(k.count), first)
		b.If(first, func() { k.visits.change(visit).Store(pair(other, b.U32(0))) })
		from, to := k.state(node, b.U32(0)), k.state(other, b.U32(0))
		inTurns(sources, func(lanes []kernel.U32, mine []kernel.Bool) {
			paths := k.loadPaths(from, lanes, mine)
			for i, lane := range lanes {
				at := to.FromLane(lane).Add(b.Lane())
				b.If(mine[i], func() { kernel.AtomicAdd(k.paths.change(at), paths[i]) })
			}
		})
	})
}

// loadPaths reads this lane's item of the states that some lanes point to, or zero where it is not its turn. The others
// read the spare node's, so that no load is under a branch.
func (k *brandes) loadPaths(states kernel.U32, lanes []kernel.U32, mine []kernel.Bool) (paths []kernel.F64) {
	spare := k.state(k.spare(), k.B.U32(0))
	for i, lane := range lanes {
		paths = append(paths, k.paths.at(kernel.Select(mine[i], states.FromLane(lane).Add(k.B.Lane()), spare)).F64())
	}
	return paths
}

// retreat appends a round that finds the dependencies of a level, from those of the next.
func (k *brandes) retreat() {
	b := k.B
	k.G.ExitIf("the sources are done", func() kernel.Bool {
		done := k.depth.Get().Is(0)
		b.If(done.Not(), func() {
			k.depth.Set(k.depth.Get().Minus(1))
			k.high.Set(k.low.Get())
			k.low.Set(k.levels.at(k.depth.U32()).U32().U64())
		})
		return done
	})
	visit := func(i kernel.U32) (node, sources kernel.U32) { return unpair(k.visits.at(i).U64()) }
	k.onPaths(visit, "depend", "sum the next level's dependencies", func(_ *pipeline.Pipe, node, other, sources kernel.U32, _ kernel.Bool) {
		from, to := k.state(node, b.U32(0)), k.state(other, b.U32(0))
		// A node's relationships are consecutive, so its sum stays in a register until the next node comes.
		current, sum := b.U32(0).Var(), b.U64(0).Var()
		flush := func(cond kernel.Bool) {
			b.If(cond.And(sum.IsNot(0)), func() {
				kernel.AtomicAdd(k.dependencies.change(current.Add(b.Lane())), sum)
				sum.Set(b.U64(0))
			})
		}
		inTurns(sources, func(lanes []kernel.U32, mine []kernel.Bool) {
			own, theirs := k.loadPaths(from, lanes, mine), k.loadPaths(to, lanes, mine)
			for i, lane := range lanes {
				state := from.FromLane(lane)
				flush(state.Ne(current))
				current.Set(state)
				sum.Set(sum.Add(own[i].Mul(theirs[i]).Mul(floatIn(k.unit)).RoundEven().I64().U64()))
			}
		})
		flush(b.Bool(true))
	})
	k.eachWarp("score", "add the level's dependencies to the scores", k.levelSize, k.score)
}

func (k *brandes) score(p *pipeline.Pipe, i kernel.U32) {
	b := k.B
	node, sources := unpair(k.visits.at(k.low.U32().Add(i)).U64())
	dependency := b.U64(0).Var()
	p.Lanes.Try(isMine(sources), func(*kernel.Label) {
		at := k.state(node, b.Lane())
		paths, mine := k.paths.at(at).F64(), k.dependencies.at(at).U64().F64().Div(floatIn(k.unit))
		k.FailIf(paths.Gt(b.F64(mostPaths)), abi.FaultLimit, "two nodes have more shortest paths than `algo.betweenness` can count, which is 2^2012")
		k.paths.change(at).Store(mine.Add(b.F64(1)).Div(paths))
		k.dependencies.change(at).Store(b.U64(0))
		dependency.Set(mine.Bits())
	})
	device.Butterfly([]kernel.U64{dependency}, func(others []kernel.U64) {
		dependency.Set(kernel.FromBits(dependency).Add(kernel.FromBits(others[0])).Bits())
	})
	b.If(b.Lane().Is(0), func() {
		k.seen.change(node).Store(k.seen.at(node).U32().Xor(sources))
		b.If(k.depth.U32().IsNot(0), func() { k.scores.change(node).Store(k.scores.at(node).F64().Add(kernel.FromBits(dependency))) })
	})
}

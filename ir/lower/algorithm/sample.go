package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// sampler draws neighbourhoods, for every row at once and a hop at a time. A warp takes a node, goes through its
// relationships in a random order, and keeps the first that the algorithm sees. The order depends only on the seed, the
// start, the hop and the node.
type sampler struct {
	*lowerer
	incidence
	rows *pipeline.Stored
	// hop counts from 0. From hop 1 on, the frontier has the entries that targets had after the hop before.
	hop, frontierCount task.Var
	frontier           array
	// targets has each pair of a row and a node that the hop has reached, if the row goes on.
	targets *device.Table
	// drawn lists what all hops have drawn.
	drawn      array
	drawnCount task.Var
}

// An item of drawn is a row's number and a source, a relationship and its target, and a hop.
const (
	drawnFrom  = 0
	drawnTo    = 8
	drawnHop   = 16
	drawnBytes = 24
)

func (l *lowerer) sample() pipeline.Stream {
	b, g := l.B, l.G
	k := &sampler{
		lowerer: l, incidence: incidence{l: l, arms: l.algo.Arms}, rows: l.Store(l.input, l.live.With(l.args[:]...), pipeline.Storing{Why: "that the samples start from"}),
		hop: l.word("hop", 0), frontierCount: g.NewVar("frontier count"), frontier: l.newArray("frontier", 8), targets: l.Arena.NewTable(8),
		drawn: l.newArray("drawn", drawnBytes), drawnCount: l.word("drawn count", 0),
	}
	most, onward, room := l.newFold("most drawn", integerSum), l.newFold("most targets", integerSum), l.word("room to draw", 0)
	g.Do("start from the rows", func() { k.frontierCount.Set(k.rows.Count.Get()) })
	l.repeat("over hops", func() {
		g.ExitIf("no sample goes on", func() kernel.Bool { return k.frontierCount.Get().Is(0) })
		l.foldRows(pipeline.Stream{}.From("read the frontier", k.frontierCount.Get, pipeline.OpenNothing), "measure", "count what the hop can draw", func(r *pipeline.Row) {
			at := k.open(r, r.Item)
			count := at.wanted.Min(at.degree).U64()
			most.add(count)
			onward.add(kernel.Select(at.goesOn, count, b.U64(0)))
		}, most, onward)
		k.reserve(room, most.Get)
		k.targets.Open(onward.Get, nil)
		l.eachWarp("draw", "draw the relationships", k.frontierCount.Get, k.draw)
		g.Do("take the next hop", func() {
			k.hop.Set(k.hop.Get().Plus(1))
			k.frontier.base.Set(k.targets.Base())
			k.frontierCount.Set(k.targets.Count.Get())
		})
	})
	return l.input.From("read the samples", k.drawnCount.Get, func(r *pipeline.Row, i kernel.U32) {
		row, source := unpair(k.drawn.at(i).Plus(drawnFrom).U64())
		rel, target := unpair(k.drawn.at(i).Plus(drawnTo).U64())
		k.rows.Load(r, row)
		r.SetAll(l.algo.Vars, []value.Value{
			value.Int(k.drawn.at(i).Plus(drawnHop).U64().I64()), l.nodeValue(source),
			value.Element(abi.Type{Kind: abi.Rel, Tables: l.algo.Arms.Tables()}, rel), l.nodeValue(target),
		})
	})
}

// reserve appends the task that makes room to draw more.
func (k *sampler) reserve(room task.Var, more func() kernel.U64) {
	b, old := k.B, k.newArray("drawn before", drawnBytes)
	words := func() kernel.U64 {
		need, moving := k.drawnCount.Get().Add(more()), b.U64(0).Var()
		b.If(need.Gt(room.Get()), func() {
			k.Arena.CheckCount(need, drawnBytes)
			room.Set(need.Max(room.Get().Times(2)))
			old.exchange(k.drawn)
			k.allocate(k.drawn, b.U64(0), room.Get())
			moving.Set(k.drawnCount.Get().Times(drawnBytes / 8))
		})
		return moving
	}
	k.EachItem("move", "move what was drawn, if it needs more room", words, func(_ *pipeline.Pipe, i kernel.U32) {
		k.drawn.change(b.U32(0)).Index(i, 8).Store(old.at(b.U32(0)).Index(i, 8).U64())
	})
}

// source is a node of the frontier.
type source struct {
	row, degree, wanted kernel.U32
	// goesOn holds if the row has another hop.
	goesOn kernel.Bool
}

// open gives a row an item of the frontier, and the variables of the row that it is for.
func (k *sampler) open(r *pipeline.Row, i kernel.U32) source {
	b, hop := k.B, k.hop.U32()
	reached := pair(i, b.U32(0)).Var()
	b.If(hop.IsNot(0), func() { reached.Set(k.frontier.at(i).U64()) })
	row, node := unpair(reached)
	k.rows.Load(r, row)
	r.Set(k.node, k.nodeValue(kernel.Select(hop.Is(0), r.Number(k.args[typed.Start]), node)))
	fanout, wanted := r.Get(k.args[typed.Fanout]).Seq(), b.U32(0).Var()
	b.If(hop.Lt(fanout.Len()), func() { wanted.Set(fanout.Item(hop, abi.Of(abi.Int64)).Bits.Min(b.U64(math.MaxUint32)).U32()) })
	return source{row, k.lengthOf(r.Get(k.node)), wanted, hop.Plus(1).Lt(fanout.Len())}
}

func (k *sampler) draw(p *pipeline.Pipe, item kernel.U32) {
	b, r, seed := k.B, pipeline.NewRow(nil), k.B.U64(0)
	at := k.open(r, item)
	if k.args[typed.Seed] != nil {
		seed = r.Get(k.args[typed.Seed]).Bits
	}
	node := r.Number(k.node)
	key := randomKey(seed, pair(r.Number(k.args[typed.Start]), node), k.hop.Get())
	next, found := b.U32(0).Var(), b.U32(0).Var()
	b.Loop("candidates", func(loop *kernel.Label) {
		loop.BreakIf(next.Ge(at.degree).Or(found.Ge(at.wanted)))
		i := next.Add(b.Lane())
		index, drawn := i.Min(at.degree.Minus(1)).Var(), b.U64(0).Var()
		b.If(at.degree.Gt(at.wanted), func() { index.Set(shuffled(key, at.degree, index)) })
		// Where every candidate passes, those past the last that is wanted need not be read.
		mayDrop := k.algo.NodeCond != nil || k.algo.RelCond != nil || k.algo.Undirected
		seen := p.Lanes.Try(i.Lt(at.degree).And(b.Bool(mayDrop).Or(i.Lt(at.wanted))), func(drop *kernel.Label) {
			edge := r.Fork(drop)
			k.bind(edge, index)
			k.requireSeen(edge)
			drawn.Set(pair(edge.Number(k.rel), edge.Number(k.other)))
		})
		lanes := seen.Ballot()
		kept := seen.And(found.Add(lanes.And(b.LanesBelow()).PopCount()).Lt(at.wanted))
		place := device.Take(p.Counter(k.drawnCount), kept)
		b.If(kept, func() {
			k.drawn.change(place).Plus(drawnFrom).Store(pair(at.row, node))
			k.drawn.change(place).Plus(drawnTo).Store(drawn)
			k.drawn.change(place).Plus(drawnHop).Store(k.hop.Get().Plus(1))
		})
		target := pair(at.row, drawn.U32())
		k.targets.Insert(p.Warp, kept.And(at.goesOn), device.Key{
			Hash: value.HashWord(target), Matches: func(entry kernel.Ptr) kernel.Bool { return entry.U64().Eq(target) },
		}, func(entry kernel.Ptr) { entry.Store(target) })
		found.Set(found.Add(lanes.PopCount()))
		next.Set(next.Plus(kernel.WarpSize))
		k.tick(p, loop)
	})
}

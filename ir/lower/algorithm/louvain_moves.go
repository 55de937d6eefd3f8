package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// moves takes each node of a level to the community where it adds most to the modularity. What it gains in one is its
// weight to the members, less the weight that chance would give.
//
// Nodes that move together do not see each other's moves. So a sweep deals them at random into turns, and those of
// one turn all choose before any moves. That also makes the outcome independent of the schedule.
type moves struct {
	*coarse
	// totals has the strength of each community.
	communities, totals array
	// stays has what a node gains where it is. best is zero, or its greatest gain elsewhere, as a single, above the
	// complement of that community.
	stays, best array
	// turn counts through all sweeps and levels.
	seed, turn task.Var
	// gained is what all moves so far have, as a float.
	gained task.Var
}

const (
	turnsPerSweep = 8
	// A level ends after a sweep that gains at most one part in so many of what all sweeps have, or after mostSweeps.
	littleGain = 1024
	mostSweeps = 32
	// A warp waits for the lane with the most probes, so tables are at most half full.
	boxesPerSlot = 2
)

func (k *coarse) newMoves() *moves {
	return &moves{
		coarse: k, communities: k.perNode("communities", 4), totals: k.perNode("communities' strengths", 8),
		stays: k.perNode("gains of staying", 8), best: k.perNode("best moves", 8), seed: k.setting(typed.Seed, 0), turn: k.word("turn", 0),
		gained: k.word("gain of all levels", 0),
	}
}

// place puts a node into a community before a level starts, and clears the strength of the one with its number.
func (m *moves) place(node, community kernel.U32) {
	m.communities.change(node).Store(community)
	m.totals.change(node).Store(m.B.U64(0))
}

// sweep appends the loop of a level's moves.
func (m *moves) sweep() {
	b, gain := m.B, m.newFold("gain", integerSum)
	turns, bySweep := m.word("turns of the level", 0), m.word("gain of the sweep", 0)
	m.repeatFreeing("over turns", func() {
		m.choose()
		m.move(gain)
		m.G.ExitIf("little is left to gain", func() kernel.Bool {
			m.turn.Set(m.turn.Get().Plus(1))
			turns.Set(turns.Get().Plus(1))
			swept, gained := turns.Get().Mask(turnsPerSweep-1).Is(0), floatIn(bySweep).Add(gain.Get().F64())
			bySweep.Set(kernel.Select(swept, b.U64(0), gained.Bits()))
			m.gained.Set(floatIn(m.gained).Add(gain.Get().F64()).Bits())
			return swept.And(gained.Mul(b.F64(littleGain)).Le(floatIn(m.gained)).Or(turns.Get().Is(mostSweeps * turnsPerSweep)))
		})
	})
}

// movers returns the nodes whose turn it is.
func (m *moves) movers() pipeline.Stream {
	return m.listed(m.linked, m.linkedCount).Then("take those whose turn it is", false, func(r *pipeline.Row) {
		turn := m.turn.Get()
		dealt := randomKey(m.seed.Get(), pair(turn.Over(turnsPerSweep).U32(), r.Number(m.node)))
		r.Drop.BreakIf(dealt.Xor(turn).Mask(turnsPerSweep - 1).IsNot(0))
	})
}

// byChance is the weight that a node would have to members of some strength, times the resolution.
func (m *moves) byChance(node kernel.U32, strength kernel.U64) kernel.I64 {
	weight := m.strengths.at(node).U64().F64().Mul(strength.F64()).Div(m.total.Get().Max(m.B.U64(1)).F64()).Mul(floatIn(m.resolution))
	return kernel.FromBits(weight.Bits().Min(weight.Like(1 << 62).Bits())).I64()
}

// choose appends the tasks that find the movers' best communities. Each sums its weights by community in a hash table of
// its own. Sums only rise, so the best gain that any lane has seen when all are done is the best there is.
//
// So that a sum shares a word with its community, a node drops the bits of its weights that are 2^32 times below its strength.
func (m *moves) choose() {
	b := m.B
	start, length, own, dropped := m.Hidden("start"), m.Hidden("length"), m.Hidden("own"), m.Hidden("dropped bits")
	slots := m.FanOut(m.movers(), "read their lists", pipeline.Spread{
		Prepare: func(r *pipeline.Row) {
			node := r.Number(m.node)
			community, strength := m.communities.at(node).U32(), m.strengths.at(node).U64()
			m.stays.change(node).Store(m.byChance(node, m.totals.at(community).U64().Sub(strength)).Neg())
			m.best.change(node).Store(b.U64(0))
			r.SetNumber(start, m.starts.at(node).U32())
			r.SetNumber(length, m.lengths.at(node).U32())
			r.SetNumber(own, community)
			r.SetNumber(dropped, b.U32(32).Sub(strength.LeadingZeros().Min(b.U32(32))))
		},
		Arms: 1, RunNeeds: []*typed.Var{start, length},
		Run:  func(r *pipeline.Row, _ int) (first, count kernel.U32) { return r.Number(start), r.Number(length) },
		Bind: func(r *pipeline.Row, slot kernel.U32, _ kernel.Bool) { r.SetNumber(m.rel, slot) },
	}, logical.VarsOf(m.node, start, length, own, dropped))
	boxes := m.clearedArray("sums of weights", 8, func() kernel.U64 { return slots.Size().Times(boxesPerSlot) })
	vars := []*typed.Var{m.node, m.other, m.rel, start, length, own, dropped}
	m.Run(slots, pipeline.Sink{
		Name: "choose", Note: "sum the weights by community, and keep the best",
		Take: func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
			slot := r.Number(m.rel)
			other, weight := m.cells.at(slot).Streaming().U32(), m.weights.at(slot).Streaming().U64().ShiftRight(r.Number(dropped)).U32()
			r.Drop.BreakIf(other.Eq(m.spare()).Or(weight.Is(0)))
			// From here on a row has the neighbour's community, the weight, and where its list starts among the turn's slots.
			r.SetNumber(m.other, m.communities.at(other).U32())
			r.SetNumber(m.rel, weight)
			r.SetNumber(start, p.Item.Sub(slot.Sub(r.Number(start))))
			return r.All(vars)
		},
		Put: func(_ *pipeline.Pipe, values []value.Value, live kernel.Bool) {
			r := pipeline.RowOf(vars, values)
			node, community, first := r.Number(m.node), r.Number(m.other), r.Number(start)
			weight, leads := sumOfPeers(pair(first, community), r.Number(m.rel), live)
			whole := func() kernel.U64 { return weight.U64().ShiftLeft(r.Number(dropped)) }
			b.If(leads, func() {
				b.IfElse(community.Eq(r.Number(own)), func() { kernel.AtomicAdd(m.stays.change(node), whole()) }, func() {
					best, end := m.best.change(node).Relaxed(), first.Add(r.Number(length))
					known, strength := best.U64(), m.totals.at(community).U64()
					// A list within the warp's 32 slots has all its weights here.
					b.If(first.Xor(end.Minus(1)).Above(lastLane), func() {
						weight.Set(deposit(boxes, community, weight, first.Times(boxesPerSlot), end.Times(boxesPerSlot)))
					})
					gain := whole().I64().Sub(m.byChance(node, strength))
					b.If(gain.Above(0), func() { raise(best, known, pair(gain.F64().Single(), community.Not())) })
				})
			})
		},
	})
}

// move appends the task that makes the moves which gain something.
func (m *moves) move(gain *fold) {
	m.Run(m.movers(), m.folding(pipeline.Sink{
		Name: "move", Note: "move them where they gain",
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			node := r.Number(m.node)
			best, community := unpair(m.best.at(node).U64())
			gained := kernel.FromSingle(best).Sub(kernel.FromSingle(m.stays.at(node).U64().I64().F64().Single()))
			r.Drop.BreakUnless(best.IsNot(0).And(gained.Gt(gained.Like(0))))
			gain.add(gained.I64().U64().Min(m.strengths.at(node).U64()))
			old := m.communities.at(node).U32()
			m.communities.change(node).Store(community.Not())
			return []value.Value{pipeline.Number(old), pipeline.Number(community.Not()), value.Int(m.strengths.at(node).U64().I64())}
		},
		Put: func(_ *pipeline.Pipe, move []value.Value, live kernel.Bool) {
			addTo(m.totals, move[0].Number(), move[2].Bits.Neg(), live)
			addTo(m.totals, move[1].Number(), move[2].Bits, live)
		},
	}, gain))
}

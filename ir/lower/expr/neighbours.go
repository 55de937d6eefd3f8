package expr

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Ranked is the relationships within one node table, each listed at its end of lower rank. A node's rank is its place by
// rising degree, and the lists are sorted by it. The arrays hold 32-bit numbers.
type Ranked struct {
	// Ranks is by a node's place in its table. Nodes and Offsets are by rank, and Higher holds the lists.
	Ranks, Nodes, Offsets, Higher task.Var
	// Parallel is no array. It is zero if no list has a node twice, which saves looking for that.
	Parallel task.Var
}

func itemOf(array task.Var, i kernel.U32) kernel.U32 { return value.At(array.Get()).Index(i, 4).U32() }

// sortedRun is the positions of one node's edges in one arm.
type sortedRun struct {
	first, end kernel.U32
	backward   kernel.Bool
}

// sortedSide is the runs of a logical.Side. The second of them does not count edges to loop, since the first has those.
type sortedSide struct {
	runs []sortedRun
	loop kernel.U32
}

// intersection lowers a Neighbours. A row takes the nodes of its shortest side as candidates, and looks for each in the others.
type intersection struct {
	*Evaluator
	*logical.Neighbours
	ranked *Ranked
	// arms is the number of runs that each side has, with empty ones.
	arms int
	// held lists what a row keeps of its sides: all that differs from row to row, in the order of parts.
	held []*typed.Var
}

func (l *Evaluator) neighbours(op *logical.Neighbours) pipeline.Spread {
	x := &intersection{Evaluator: l, Neighbours: op, arms: 1}
	if op.Upward {
		x.ranked = l.Ranked[op.Sides[0].Arms.String()]
	} else {
		for _, side := range op.Sides {
			x.arms = max(x.arms, len(side.Arms))
		}
	}
	x.parts(x.emptySides(), func(*kernel.U32) { x.held = append(x.held, l.Hidden("run")) })
	return pipeline.Spread{
		Prepare: x.prepare, Arms: x.arms, Local: true, Drops: true, RunNeeds: x.held, BindNeeds: x.held, Bind: x.bind,
		Backward: func(arm int) bool { return arm > 0 },
		Run: func(r *pipeline.Row, arm int) (first, count kernel.U32) {
			run := x.load(r)[0].runs[arm]
			return run.first, run.end.Sub(run.first)
		},
	}
}

// emptySides has the directions of the first side, which are those of all unless they vary.
func (x *intersection) emptySides() []sortedSide {
	sides := make([]sortedSide, len(x.Sides))
	for i := range sides {
		sides[i].loop = x.B.U32(abi.NoNode)
		for arm := range x.arms {
			sides[i].runs = append(sides[i].runs, sortedRun{x.B.U32(0), x.B.U32(0), x.B.Bool(isBackward(x.Sides[0], arm))})
		}
	}
	return sides
}

func isBackward(side logical.Side, arm int) bool {
	return arm < len(side.Arms) && side.Arms[arm].Backward
}

// parts visits the numbers that describe some sides, and lets visit change them.
func (x *intersection) parts(sides []sortedSide, visit func(*kernel.U32)) {
	skipsLoops := func(side logical.Side) bool { return side.Arms.Undirected() }
	for i := range sides {
		for arm := range x.arms {
			run := &sides[i].runs[arm]
			visit(&run.first)
			visit(&run.end)
			if slices.ContainsFunc(x.Sides, func(s logical.Side) bool { return isBackward(s, arm) != isBackward(x.Sides[0], arm) }) {
				backward := run.backward.U32()
				visit(&backward)
				run.backward = backward.IsNot(0)
			}
		}
		if x.Count != nil && !x.Upward && slices.ContainsFunc(x.Sides, skipsLoops) {
			visit(&sides[i].loop)
		}
	}
}

func (x *intersection) load(r *pipeline.Row) []sortedSide {
	sides, held := x.emptySides(), x.held
	x.parts(sides, func(part *kernel.U32) { *part, held = r.Number(held[0]), held[1:] })
	return sides
}

func (x *intersection) list(backward kernel.Bool) storage.Neighbours {
	if x.Upward {
		return storage.Listed(value.At(x.ranked.Higher.Get()))
	}
	return x.Storage.Neighbours(backward)
}

func (x *intersection) sidesOf(r *pipeline.Row) []sortedSide {
	sides := x.emptySides()
	if x.Upward {
		rank := func(side logical.Side) kernel.U32 {
			return itemOf(x.ranked.Ranks, r.Number(side.From).Sub(x.Storage.First(abi.Node, side.Arms[0].From)))
		}
		highest := rank(x.Sides[len(sides)-1])
		for i, side := range x.Sides {
			run, own := &sides[i].runs[0], rank(side)
			if run.first, run.end = itemOf(x.ranked.Offsets, own), itemOf(x.ranked.Offsets, own.Plus(1)); i < len(sides)-1 {
				run.first = x.list(run.backward).Seek(highest.Plus(1), run.first, run.end)
			}
		}
		return sides
	}
	for i, side := range x.Sides {
		for j, arm := range side.Arms {
			first, count := x.EdgesAt(r.Get(side.From), arm, x.B.Bool(true))
			sides[i].runs[j] = sortedRun{first, first.Add(count), x.B.Bool(arm.Backward)}
		}
		if side.Arms.Undirected() {
			sides[i].loop = r.Number(side.From)
		}
	}
	return sides
}

// prepare brings the shortest side to the front.
func (x *intersection) prepare(r *pipeline.Row) {
	sides := x.sidesOf(r)
	var parts, lengths []kernel.U32
	x.parts(sides, func(part *kernel.U32) { parts = append(parts, *part) })
	for _, side := range sides {
		length := x.B.U32(0)
		for _, run := range side.runs {
			length = length.Add(run.end.Sub(run.first))
		}
		lengths = append(lengths, length)
	}
	each := len(parts) / len(sides)
	for i := 1; i < len(sides); i++ {
		shorter := lengths[i].Lt(lengths[0])
		lengths[0] = lengths[0].Min(lengths[i])
		for j := range each {
			front, other := parts[j], parts[i*each+j]
			parts[j], parts[i*each+j] = kernel.Select(shorter, other, front), kernel.Select(shorter, front, other)
		}
	}
	for i, part := range parts {
		r.SetNumber(x.held[i], part)
	}
}

// bind keeps a position if it is the side's first for its node, and the other sides have that node too.
func (x *intersection) bind(r *pipeline.Row, position kernel.U32, second kernel.Bool) {
	b, sides := x.B, x.load(r)
	own, last := sides[0].runs[0], sides[0].runs[x.arms-1]
	list := x.list(second.And(last.backward).Or(second.Not().And(own.backward)))
	node := list.At(position)
	ways := b.U64(1).Var()
	times := func(count kernel.U32) {
		if x.Count != nil {
			b.If(count.IsNot(1), func() { ways.Set(x.multiplyCounts(ways, count.U64())) })
		}
	}
	for _, side := range sides[1:] {
		count := b.U32(0)
		for arm := range side.runs {
			count = count.Add(x.edgesTo(side, arm, node))
		}
		r.Drop.BreakIf(count.Is(0))
		times(count)
	}
	b.If(x.mayRepeat(), func() {
		b.If(position.Ne(kernel.Select(second, last.first, own.first)), func() { r.Drop.BreakIf(list.At(position.Minus(1)).Eq(node)) })
		b.If(second, func() { r.Drop.BreakIf(x.edgesTo(sides[0], 0, node).IsNot(0)) })
		if x.Count != nil {
			count := list.Past(node, position.Plus(1), kernel.Select(second, last.end, own.end)).Sub(position).Var()
			if x.arms > 1 {
				b.If(second.Not(), func() { count.Set(count.Add(x.edgesTo(sides[0], 1, node))) })
			}
			times(count)
		}
	})
	r.Set(x.Count, value.Int(ways.Fixed().I64()))
	if x.Upward {
		node = itemOf(x.ranked.Nodes, node)
	}
	r.Set(x.To, pipeline.NodeIn(x.Ends(), node))
}

// mayRepeat holds unless no side can have a node twice.
func (x *intersection) mayRepeat() kernel.Bool {
	if x.Upward {
		return x.ranked.Parallel.U32().IsNot(0)
	}
	return x.B.Bool(true)
}

// edgesTo counts the edges of a run that reach a node. Without a Count, it tells only whether there is one.
func (x *intersection) edgesTo(side sortedSide, arm int, node kernel.U32) kernel.U32 {
	b, run := x.B, side.runs[arm]
	list := x.list(run.backward)
	count := b.U32(0).Var()
	list.IfAmong(node, run.first, run.end, func(last kernel.U32) {
		b.If(b.Bool(arm == 0).Or(node.Ne(side.loop)), func() {
			if count.Set(b.U32(1)); x.Count != nil {
				b.If(x.mayRepeat(), func() { count.Set(last.Sub(list.FirstAlike(node, run.first, last)).Plus(1)) })
			}
		})
	})
	return count
}

package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// ranker makes an expr.Ranked. Listing each edge at its end of lower degree leaves no list longer than the root of twice
// the edges, however large the hubs are.
type ranker struct {
	*Lowerer
	expr.Ranked
	arms logical.Arms
}

// RankByDegree appends the tasks that make the lists of an upward Neighbours.
func (l *Lowerer) RankByDegree(op *logical.Neighbours) {
	defer l.B.Serve(op.Span)()
	l.Blame("the order by degree", op.Span)
	g := l.G
	k := &ranker{Lowerer: l, arms: op.Sides[0].Arms, Ranked: expr.Ranked{
		Ranks: g.NewVar("ranks"), Nodes: g.NewVar("ranked nodes"), Offsets: g.NewVar("offsets"), Higher: g.NewVar("lists"), Parallel: g.NewVar("parallel"),
	}}
	l.Ranked[k.arms.String()] = &k.Ranked
	k.rankNodes()
	k.listEdges()
}

func (k *ranker) nodes() kernel.U64 { return k.Storage.NodeCount(k.arms.Starts()) }

func (k *ranker) firstNode() kernel.U32 { return k.Storage.First(abi.Node, k.arms[0].From) }

// fill appends the task that makes an array, of which each item stores one number.
func (k *ranker) fill(name, note string, size func() kernel.U64, item func(p *pipeline.Pipe, i kernel.U32), arrays ...task.Var) {
	k.EachItem(name, note, func() kernel.U64 {
		for _, array := range arrays {
			array.Set(k.Arena.Alloc(size().Times(4)))
		}
		return size()
	}, item)
}

func placeIn(array task.Var, i kernel.U32) kernel.Ptr { return value.At(array.Get()).Index(i, 4) }

func (k *ranker) rankNodes() {
	order := k.Arena.RadixSort(device.RadixSorting{Comment: "sort the nodes by degree", Count: k.nodes, Keys: func(i kernel.U32) []kernel.U64 {
		degree := k.B.U64(0)
		for _, arm := range k.arms {
			_, count := k.EdgesAt(pipeline.NodeIn(k.arms.Starts(), k.firstNode().Add(i)), arm, k.B.Bool(true))
			degree = degree.Add(count.U64())
		}
		return []kernel.U64{degree}
	}})
	k.fill("rank", "give each node its rank", k.nodes, func(_ *pipeline.Pipe, rank kernel.U32) {
		placeIn(k.Ranks, order.At(rank)).Store(rank)
		placeIn(k.Nodes, rank).Store(k.firstNode().Add(order.At(rank)))
	}, k.Ranks, k.Nodes)
}

func (k *ranker) listEdges() {
	from, to, low, high := k.Hidden("from"), k.Hidden("to"), k.Hidden("low"), k.Hidden("high")
	forward := slices.DeleteFunc(slices.Clone(k.arms), func(a logical.Arm) bool { return a.Backward })
	nodes := pipeline.Stream{}.From("read the nodes", k.nodes, func(r *pipeline.Row, i kernel.U32) {
		r.Set(from, pipeline.NodeIn(k.arms.Starts(), k.firstNode().Add(i)))
	})
	edges := k.Store(k.FanOut(nodes, "their edges", k.Adjacency(forward, from, nil, to), logical.VarsOf(from)).Then("", true, func(r *pipeline.Row) {
		x, y := placeIn(k.Ranks, r.Number(from).Sub(k.firstNode())).U32(), placeIn(k.Ranks, r.Number(to).Sub(k.firstNode())).U32()
		r.SetNumber(low, kernel.Select(x.Eq(y), k.nodes().U32(), x.Min(y))) // a self-loop goes past the last list
		r.SetNumber(high, x.Max(y))
	}), logical.VarsOf(low, high), pipeline.Storing{Why: "as pairs of ranks"})
	ends := func(edge kernel.U32) (kernel.U32, kernel.U32) {
		r := pipeline.NewRow(nil)
		edges.Load(r, edge)
		return r.Number(low), r.Number(high)
	}
	order := k.Arena.RadixSort(device.RadixSorting{Comment: "sort the pairs", Count: edges.Count.Get, Keys: func(edge kernel.U32) []kernel.U64 {
		x, y := ends(edge)
		return []kernel.U64{x.U64(), y.U64()}
	}})
	k.fill("list", "list the higher ends", edges.Count.Get, func(p *pipeline.Pipe, position kernel.U32) {
		x, y := ends(order.At(position))
		placeIn(k.Higher, position).Store(y)
		k.B.If(position.IsNot(0), func() {
			lastX, lastY := ends(order.At(position.Minus(1)))
			k.B.If(x.Eq(lastX).And(y.Eq(lastY)), func() { p.Counter(k.Parallel).Store(k.B.U32(1)) })
		})
	}, k.Higher)
	k.fill("offsets", "find where each list starts", func() kernel.U64 { return k.nodes().Plus(1) }, func(_ *pipeline.Pipe, rank kernel.U32) {
		placeIn(k.Offsets, rank).Store(k.runStart(rank, edges.Count.U32(), func(position kernel.U32) kernel.U32 {
			x, _ := ends(order.At(position))
			return x
		}))
	}, k.Offsets)
}

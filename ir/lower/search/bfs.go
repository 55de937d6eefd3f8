package search

import (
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

// bfs is one breadth-first search from all rows together, with a mark for each node of the graph. A mark is the
// epoch at which the node was last reached, and each level takes a new epoch, so marks are never cleared.
//
// A level is one task: it visits the edges in one fan, and pushes those of each new node into the other. Small
// levels in a row share a task and an epoch; see blockBFS.
type bfs struct {
	*lowerer
	*logical.Repeat
	input pipeline.Stream
	// only holds the one row, if the search or later steps need its variables.
	only *pipeline.Stored
	// found lists the nodes that were reached, and the last level's start at levelStart.
	found      *device.Buffer
	levelStart task.Var
	edges      *device.Fan
	next       *pipeline.Fanned
	at         *typed.Var
	// A node is reached if its mark is above before.
	before, depth, way task.Var
	// skipped counts the levels that the last task did beyond its first.
	skipped task.Var
}

// The ways to do a level.
const (
	_ = iota // pushing
	pulling
	inBlock
)

func (l *lowerer) bfs(s pipeline.Stream, step *physical.Step, w *logical.Repeat) pipeline.Stream {
	g := l.G
	l.Marks = 1
	f := &bfs{
		lowerer: l, Repeat: w, input: s, found: l.Arena.NewBuffer(4), at: l.Hidden("at"),
		levelStart: g.NewVar("level start"), before: g.NewVar("before"), depth: g.NewVar("depth"), way: g.NewVar("way"), skipped: g.NewVar("skipped"),
	}
	f.next = l.NewFanned(l.Adjacency(w.Arms, f.at, w.Rel, w.Node))
	f.next.Settle(pipeline.Stream{}, pipeline.NewRow(nil), nil)
	f.edges = f.next.Twin()
	kept := step.Live.Without(w.To).With(w.Tested()...)
	if needsRow := len(kept)+len(s.Origins) > 0; needsRow || len(l.Loops) > l.Floor {
		starts := l.Store(s, kept.With(w.From), pipeline.Storing{Why: "that the search starts from"})
		if s = s.Restart(starts); needsRow {
			f.only = starts
		}
	}
	f.seed(s)
	first := f.levels(step.Until != nil)

	tables := w.NodeTables()
	if !f.marksStart() {
		tables = w.Arms.Ends()
	}
	ends := s.From("read the nodes that the search found", func() kernel.U64 { return f.found.Count.Get().Sub(first()) }, func(r *pipeline.Row, item kernel.U32) {
		if f.only != nil {
			f.only.Load(r, l.B.U32(0))
		}
		r.Set(w.To, pipeline.NodeIn(tables, f.found.At(item.Add(first().U32())).U32()))
	})
	if slices.ContainsFunc(tables, func(table int) bool { return !slices.Contains(w.Tables, table) }) {
		return ends.Then("", false, func(r *pipeline.Row) { l.Restrict(r, w.To, w.Tables) })
	}
	return ends
}

// levels appends the loop over them. If a later step may soon have enough, that gets each level's nodes as they are found.
// It returns the first of the nodes that are to be given.
func (f *bfs) levels(early bool) (first func() kernel.U64) {
	b, g := f.B, f.G
	level := task.Task{Name: "level", Comment: f.String(), Body: f.level, Prepare: f.prepareLevel}
	turn := func() kernel.Bool {
		f.next.Close()
		f.next.Exchange(f.edges)
		return f.edges.Slots.Get().Is(0)
	}
	if !early {
		g.Loop("over levels", func() {
			g.ExitIf("the search is over", turn)
			g.Add(level)
		})
		return func() kernel.U64 { return b.U64(0) }
	}
	given := g.NewVar("nodes given")
	levels := f.OpenLoop("over levels", func() kernel.Bool { return f.next.Slots.Get().Is(0) })
	levels.Marking = true
	levels.OnEnter(func() { given.Set(b.U64(0)) })
	levels.OnRepeat(func() { given.Set(f.found.Count.Get()) })
	level.Prepare, level.Finish = func() kernel.U64 { return kernel.Select(turn(), b.U64(0), f.prepareLevel()) }, f.next.Close
	g.Add(level)
	return given.Get
}

// marksStart reports whether the starts count as reached. If not, they are found like any node, by a cycle.
func (f *bfs) marksStart() bool { return f.Min == 0 || f.SkipStart }

func (f *bfs) mark(node kernel.U32) kernel.Ptr {
	return value.At(f.G.Request(abi.RequestMarks)).Index(node, 4).Relaxed()
}

// claim marks a node, and drops the row unless this lane is the first to do so.
func (f *bfs) claim(r *pipeline.Row, node kernel.U32) {
	r.Drop.BreakIf(kernel.AtomicMax(f.mark(node), f.G.Epoch.U32()).Gt(f.before.U32()))
}

func (f *bfs) nextEpoch() { f.G.Epoch.Set(f.G.Epoch.Get().Plus(1)) }

func (f *bfs) nodes() kernel.U64 { return f.Storage.NodeCount(f.NodeTables()) }

// pushEdges queues the edges of new nodes at a depth, unless the search ends there. The block search, which may be nil,
// gets the first choice of them. All lanes must call it.
func (f *bfs) pushEdges(p *pipeline.Pipe, node value.Value, live kernel.Bool, depth kernel.U64, s *blockBFS) {
	f.B.If(f.reached(f.Repeat, depth).Not(), func() {
		r := pipeline.RowOf([]*typed.Var{f.at}, []value.Value{node})
		f.Runs(f.next.Spread, r, live, func(first, count kernel.U32, backward kernel.Bool) {
			if s != nil {
				count = s.offer(first, count, backward)
			}
			f.next.Push(p.Warp, first, count, f.next.Filler(r, backward))
		})
	})
}

// discover returns the end of a pipeline that finds new nodes.
func (f *bfs) discover(depth func() kernel.U64, s *blockBFS) func(*pipeline.Pipe, []value.Value, kernel.Bool) {
	return func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) {
		f.pushEdges(p, node[0], live, depth(), s)
		f.found.Append(p.Warp, live, func(at kernel.Ptr) { at.Store(node[0].Number()) })
	}
}

func (f *bfs) seed(s pipeline.Stream) {
	const note = "start the search"
	open := func(rows kernel.U64) {
		f.before.Set(f.G.Epoch.Get())
		f.nextEpoch()
		for _, word := range []task.Var{f.levelStart, f.depth, f.skipped} {
			if f.G.InLoop() {
				word.Set(f.B.U64(0))
			}
		}
		f.found.Open(f.nodes())
		f.next.Open(pipeline.EntriesFor(f.nodes().Max(rows), len(f.Arms)))
		f.edges.Open(pipeline.EntriesFor(f.nodes(), len(f.Arms)))
	}
	start := func(r *pipeline.Row) value.Value {
		if f.marksStart() {
			f.claim(r, r.Number(f.From))
		}
		return pipeline.NodeIn(f.FromTables, r.Number(f.From))
	}
	if s.Unit {
		f.G.Do("make room for a search", func() { open(f.B.U64(1)) })
		f.Once(s, note, func(r *pipeline.Row) { f.seedAlone(start(r)) })
		return
	}
	depth := func() kernel.U64 { return f.B.U64(0) }
	put := func(p *pipeline.Pipe, node []value.Value, live kernel.Bool) {
		f.pushEdges(p, node[0], live, depth(), nil)
	}
	if f.marksStart() {
		put = f.discover(depth, nil)
	}
	take := func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value { return []value.Value{start(r)} }
	f.Run(s, pipeline.Sink{Name: "seed", Note: note, Open: open, Take: take, Put: put})
}

// seedAlone starts from one node, in the coordinator's thread.
func (f *bfs) seedAlone(node value.Value) {
	if f.marksStart() {
		f.found.AppendAlone().Store(node.Number())
	}
	r := pipeline.RowOf([]*typed.Var{f.at}, []value.Value{node})
	f.Runs(f.next.Spread, r, f.reached(f.Repeat, f.B.U64(0)).Not(), func(first, count kernel.U32, backward kernel.Bool) {
		f.next.PushAlone(first, count, f.next.Filler(r, backward))
	})
}

const (
	// A level is pulled if the frontier has one node in pullShare, so that a node soon finds a parent in it, and
	// if pushing would visit pullGain edges for each node that is left.
	pullShare = 16
	pullGain  = 2
)

func (f *bfs) prepareLevel() kernel.U64 {
	f.next.Reset()
	f.nextEpoch()
	f.depth.Set(f.depth.Get().Add(f.skipped.Get()).Plus(1))
	f.skipped.Set(f.B.U64(0))
	all, found, edges := f.Storage.NodeTotal().U64(), f.found.Count.Get(), f.edges.Slots.Get()
	frontier := found.Sub(f.levelStart.Get())
	f.levelStart.Set(found)
	// Looking at every mark costs about as much as pushing one edge for every four.
	pull := frontier.Times(pullShare).Gt(all).And(edges.Gt(all.Sub(found).Times(pullGain).Add(all.Shr(2))))
	small := f.fitsBlock()
	f.way.Set(kernel.Select(small, f.B.U64(inBlock), pull.U64().Times(pulling)))
	return kernel.Select(small, f.G.WholeBlock(), kernel.Select(pull, all, edges))
}

// test drops a step that the walk's conditions refuse.
func (f *bfs) test(r *pipeline.Row) {
	if f.only != nil {
		f.only.Load(r, f.B.U32(0))
		f.Inherit(r, f.input.Origins)
	}
	for _, leg := range f.Legs() {
		r.Set(leg.Rel, r.Get(f.Rel))
		r.Set(leg.Right, value.Element(leg.Right.Type, r.Number(f.Node)))
	}
	for _, cond := range slices.Concat(f.Where, f.PartWhere) {
		f.Require(r, cond)
	}
}

func (f *bfs) level(w *task.Warp) {
	p := f.NewPipe(w)
	f.B.IfElse(f.way.U32().Is(pulling), func() {
		f.Pump(p, pipeline.Stream{At: pipeline.OpenNothing}, pipeline.Sink{Note: "pull: queue the nodes that have a parent", Take: f.pull, Put: f.discover(f.depth.Get, nil)})
	}, func() {
		s := f.newBlockBFS(p)
		from, to := s.start()
		s.pump(from, to, f.next.Stream(f.edges, pipeline.Stream{}, ""), "push: queue the new ends of the frontier's edges")
		f.B.If(s.on, s.run)
	})
}

func (f *bfs) push(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
	f.test(r)
	f.claim(r, r.Number(f.Node))
	return []value.Value{r.Get(f.Node)}
}

// pull looks for an edge to a node from one that an earlier level reached. Such a parent is in the frontier, or the
// node would have been reached before.
func (f *bfs) pull(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
	parent := f.Hidden("parent")
	r.Set(f.Node, value.Element(f.Widest(abi.Node), p.Item))
	r.Drop.BreakIf(f.mark(p.Item).U32().Gt(f.before.U32()))
	f.B.Block("has_parent", func(found *kernel.Label) {
		f.LoopOver(f.Adjacency(f.Arms.Reversed(), f.Node, f.Rel, parent), r, func(edge *pipeline.Row) {
			mark := f.mark(edge.Number(parent)).U32()
			edge.Drop.BreakUnless(mark.Gt(f.before.U32()).And(mark.Lt(f.G.Epoch.U32())))
			edge.Set(f.Node, pipeline.NodeIn(f.Arms.Ends(), p.Item))
			f.test(edge)
			found.Break()
		})
		r.Drop.Break()
	})
	f.mark(p.Item).Store(f.G.Epoch.U32())
	return []value.Value{pipeline.NodeIn(f.Arms.Ends(), p.Item)}
}

package search

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// blockBFS does the levels of a bfs that have few nodes with few edges each, as on a road network. Scheduling such a level would
// take longer than doing it, so one block does many in a row through a block queue. The first comes from the fan like any
// other, and what is left after the last goes back there.
type blockBFS struct {
	*bfs
	p     *pipeline.Pipe
	queue *device.BlockQueue
	// on is false in an ordinary level that pushes, whose code the first level shares.
	on kernel.Bool
}

// mostBlockLevels keeps the levels between two looks at the cancel flag to some tens of milliseconds.
const mostBlockLevels = 64

// blockLimit is the most slots in a level. It is above that of a task, since they are cheaper.
func (f *bfs) blockLimit() kernel.U64 {
	return f.G.Request(abi.RequestSolo).Mul(f.G.WholeBlock()).Times(2)
}

// fitsBlock holds, in the coordinator, if the next level is small and likely to lead to short runs.
func (f *bfs) fitsBlock() kernel.Bool {
	edges := f.edges.Slots.Get()
	return edges.Le(f.blockLimit().Min(f.edges.Entries().Times(device.BlockQueueRun)))
}

func (f *bfs) newBlockBFS(p *pipeline.Pipe) *blockBFS {
	return &blockBFS{bfs: f, p: p, queue: device.NewBlockQueue(f.G), on: f.way.U32().Is(inBlock)}
}

// start returns the warp's slots of the first level.
func (s *blockBFS) start() (from, to kernel.U64) {
	from, to = s.p.From.Var(), s.p.To.Var()
	s.B.If(s.on, func() {
		s.queue.Start()
		first, end := s.G.ShareOf(s.edges.Slots.U32())
		from.Set(first)
		to.Set(end)
	})
	return from, to
}

func (s *blockBFS) offer(first, count kernel.U32, backward kernel.Bool) (refused kernel.U32) {
	refused = count.Var()
	s.B.If(s.on, func() { refused.Set(s.queue.Offer(first, count, backward)) })
	return refused
}

// pump follows a range of a level's edges.
func (s *blockBFS) pump(from, to kernel.U64, edges pipeline.Stream, note string) {
	depth := func() kernel.U64 { return s.depth.Get().Add(s.queue.Levels().U64()) }
	s.p.Within(from, to, func(w *task.Warp) {
		part := *s.p
		part.Warp = w
		s.Pump(&part, edges, pipeline.Sink{Note: note, Take: s.push, Put: s.discover(depth, s)})
	})
}

// run does the levels after the first.
func (s *blockBFS) run() {
	b, queue := s.B, s.queue
	s.on = b.Bool(true)
	b.Loop("block_levels", func(loop *kernel.Label) {
		loop.BreakUnless(queue.Swap())
		loop.BreakIf(queue.Runs().Is(0).Or(queue.Slots().U64().Gt(s.blockLimit())).Or(queue.Levels().Is(mostBlockLevels)))
		from, to := s.G.ShareOf(queue.Slots())
		s.pump(from, to, pipeline.Stream{At: s.edge}, "do the next level in this block")
	})
	b.If(b.Thread().Is(0), func() { s.p.Counter(s.skipped).Store(queue.Levels().Minus(1).U64()) })
	from, to := s.G.ShareOf(queue.Runs())
	s.p.Within(from, to, func(w *task.Warp) {
		w.Items(func(i kernel.U32, live kernel.Bool, _ *kernel.Label) {
			first, count, backward := queue.Run(kernel.Select(live, i, w.From.U32()))
			s.next.Push(w, first, kernel.Select(live, count, b.U32(0)), s.next.Filler(pipeline.NewRow(nil), backward))
		})
	})
}

func (s *blockBFS) edge(r *pipeline.Row, slot kernel.U32) {
	position, backward, exists := s.queue.Slot(slot)
	r.Drop.BreakUnless(exists)
	if !s.next.Mixed() {
		backward = s.B.Bool(s.next.IsBackward(0))
	}
	s.next.Bind(r, position, backward)
}

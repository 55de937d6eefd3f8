package lower

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// sprint is a flood's levels of few nodes with few edges each, as on a road network. Scheduling such a level would
// take longer than doing it, so one block does many in a row through a relay. The first comes from the fan like any
// other, and what is left after the last goes back there.
type sprint struct {
	*flood
	p     *pipe
	relay *device.Relay
	// on is false in an ordinary level that pushes, whose code the first level shares.
	on kernel.Bool
}

// mostSprinted keeps the levels between two looks at the cancel flag to some tens of milliseconds.
const mostSprinted = 64

// sprintLimit is the most slots in a level. It is above that of a task, since they are cheaper.
func (f *flood) sprintLimit() kernel.U64 {
	return f.G.Request(abi.RequestSolo).Mul(f.G.WholeBlock()).Times(2)
}

// maySprint holds, in the coordinator, if the next level is small and likely to lead to short runs.
func (f *flood) maySprint() kernel.Bool {
	edges := f.edges.Slots.Get()
	return edges.Le(f.sprintLimit().Min(f.edges.Entries().Times(device.RelayRun)))
}

func (f *flood) newSprint(p *pipe) *sprint {
	return &sprint{flood: f, p: p, relay: device.NewRelay(f.G), on: f.way.U32().Is(sprinting)}
}

// start returns the warp's slots of the first level.
func (s *sprint) start() (from, to kernel.U64) {
	from, to = s.p.From.Var(), s.p.To.Var()
	s.B.If(s.on, func() {
		s.relay.Start()
		first, end := s.G.ShareOf(s.edges.Slots.U32())
		from.Set(first)
		to.Set(end)
	})
	return from, to
}

func (s *sprint) offer(first, count kernel.U32, backward kernel.Bool) (refused kernel.U32) {
	refused = count.Var()
	s.B.If(s.on, func() { refused.Set(s.relay.Offer(first, count, backward)) })
	return refused
}

// pump follows a range of a level's edges.
func (s *sprint) pump(from, to kernel.U64, edges stream, note string) {
	depth := func() kernel.U64 { return s.depth.Get().Add(s.relay.Legs().U64()) }
	s.p.Within(from, to, func(w *task.Warp) {
		part := *s.p
		part.Warp = w
		s.flood.pump(&part, edges, sink{note: note, take: s.push, put: s.discover(depth, s)})
	})
}

// run does the levels after the first.
func (s *sprint) run() {
	b, relay := s.B, s.relay
	s.on = b.Bool(true)
	b.Loop("sprint", func(loop *kernel.Label) {
		loop.BreakUnless(relay.Turn())
		loop.BreakIf(relay.Runs().Is(0).Or(relay.Slots().U64().Gt(s.sprintLimit())).Or(relay.Legs().Is(mostSprinted)))
		from, to := s.G.ShareOf(relay.Slots())
		s.pump(from, to, stream{at: s.edge}, "sprint: do the next level in this block")
	})
	b.If(b.Thread().Is(0), func() { s.p.Counter(s.skipped).Store(relay.Legs().Minus(1).U64()) })
	from, to := s.G.ShareOf(relay.Runs())
	s.p.Within(from, to, func(w *task.Warp) {
		w.Items(func(i kernel.U32, live kernel.Bool, _ *kernel.Label) {
			first, count, backward := relay.Run(kernel.Select(live, i, w.From.U32()))
			s.next.Push(w, first, kernel.Select(live, count, b.U32(0)), s.next.filler(newRow(nil), backward))
		})
	})
}

func (s *sprint) edge(r *row, slot kernel.U32) {
	position, backward, exists := s.relay.Slot(slot)
	r.drop.BreakUnless(exists)
	if !s.next.mixed() {
		backward = s.B.Bool(s.next.isBackward(0))
	}
	s.next.bind(r, position, backward)
}

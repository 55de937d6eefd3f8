package task

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Resident collects the graphs of a kernel that stays on the device. Its coordinators each serve requests for any
// of them, and share the other blocks as workers.
type Resident struct {
	*module
	graphs []*Graph
}

// NewResident starts one whose requests have at most so many words from their parameters on.
func NewResident(b *kernel.Builder, paramWords int) *Resident {
	return &Resident{module: newModule(b, paramWords)}
}

// NewGraph starts the next query's graph. The previous one must be complete.
func (r *Resident) NewGraph() *Graph {
	r.B.Prefix = fmt.Sprintf("query%d_", len(r.graphs))
	r.graphs = append(r.graphs, r.newGraph())
	return r.graphs[len(r.graphs)-1]
}

// The header of a resident kernel's control block. Each coordinator's own part is laid out as for a launch, but its
// tickets are here with the others', so that a worker reads those of eight coordinators at once.
const (
	// The counts of blocks that have arrived, and of coordinators that have left, go on from launch to launch.
	residentArrived = 0
	residentLeft    = cacheLine
	residentTickets = 2 * cacheLine
)

// Build generates the scheduler around the graphs' tasks. It leaves the descriptor's Queries to the caller.
func (r *Resident) Build(entry string) (*kernel.Module, *abi.Resident, error) {
	schedules, width := make([]Schedule, len(r.graphs)), 1
	for i, g := range r.graphs {
		schedules[i] = arrange(g.steps)
		width = max(width, schedules[i].width())
	}
	for i, g := range r.graphs {
		g.fillAdvance(schedules[i], &queue{g, width})
	}
	s := &server{queue: &queue{r.graphs[0], width}, graphs: r.graphs}
	module, err := r.finish(s.entry(entry, [3]string{"channels", "control", "launch_and_coordinators"}, s.serve))
	return module, &abi.Resident{Version: abi.Version, Entry: entry, ChannelBytes: s.channelBytes(), ControlBytes: s.controlBytes()}, err
}

// server generates a resident kernel's roles.
type server struct {
	*queue
	graphs []*Graph
}

func (s *server) channelBytes() int {
	return (abi.ChannelMailbox + abi.MailboxRequest + s.request.Bytes + cacheLine - 1) / cacheLine * cacheLine
}

// partsOf returns a coordinator's tickets and its part of the control block.
func (s *server) partsOf(control kernel.Ptr, coordinator kernel.U32) (tickets, own kernel.Ptr) {
	return control.Plus(residentTickets).Index(coordinator, maxWidth*wordBytes), control.Plus(abi.ResidentHeader).Index(coordinator, s.controlBytes())
}

func (s *server) serve(leader kernel.Bool, args [3]kernel.U64) roles {
	b := s.B
	control, coordinators, launch := kernel.PtrTo(kernel.Global, args[1]), args[2].U32(), args[2].Shr(32).U32()
	place := b.U32(0).Var()
	b.If(leader, func() {
		b.Comment("the first blocks to arrive coordinate")
		b.If(b.Lane().Is(0), func() { place.Set(kernel.AtomicAdd(control.Plus(residentArrived), b.U32(1))) })
		place.Set(place.FromLane(b.U32(0)).Sub(launch.Mul(b.Blocks())))
	})
	tickets, own := s.partsOf(control, place)
	d := &residentCoordinator{
		coordinator: s.newCoordinator(tickets, coordinators), server: s, own: own, left: control.Plus(residentLeft), launch: launch,
		channel: kernel.PtrTo(kernel.Global, args[0]).Index(place, s.channelBytes()),
		rung:    b.U64(0).Var(), busy: b.Bool(false).Var(), warm: b.Bool(false).Var(),
	}
	d.begin, d.choose, d.end = d.listen, d.chooseGraph, d.finish
	return roles{place.Lt(coordinators), d.decide, func(o order) { s.work(control, coordinators, launch, o) }}
}

// work waits for a chunk of any coordinator, or until all have left.
func (s *server) work(control kernel.Ptr, coordinators, launch kernel.U32, o order) {
	b := s.B
	lane, tickets := b.Lane(), coordinators.Times(maxWidth)
	b.Loop("await", func(await *kernel.Label) {
		left := control.Plus(residentLeft).Relaxed().U32()
		b.For("tickets", b.U32(0), tickets.Plus(kernel.WarpSize-1).Shr(5), func(group kernel.U32, _ *kernel.Label) {
			first, ticket := group.Times(kernel.WarpSize), b.U64(0).Var()
			b.If(first.Add(lane).Lt(tickets), func() { ticket.Set(ticketOf(control.Plus(residentTickets), first.Add(lane)).U64()) })
			open := hasChunks(ticket).Ballot()
			b.If(open.IsNot(0), func() {
				// Blocks look from different places, so that requests share them.
				ahead := open.And(b.U32(^uint32(0)).ShiftLeft(b.BlockIndex().Mask(kernel.WarpSize - 1)))
				chosen := first.Add(kernel.Select(ahead.IsNot(0), ahead, open).TrailingZeros())
				theirs, own := s.partsOf(control, chosen.Over(maxWidth))
				s.take(theirs, own, chosen.Mask(maxWidth-1), o, await)
			})
		})
		await.BreakIf(left.Eq(launch.Plus(1).Mul(coordinators)).InAnyLane())
		b.Sleep(pollPause)
	})
}

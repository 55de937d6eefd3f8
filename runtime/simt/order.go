package simt

import "slices"

// This file tracks the causality order of the PTX memory model. Knowledge passes through barriers, and from a
// release pattern (a release, or a fence and then a strong write) to an acquire pattern (an acquire, or a strong
// read and then a fence) in one thread each. What a thread knows it passes on, which is cumulativity.

// warpSync is a warp's part in that order.
type warpSync struct {
	checker   *checker
	processor *processor
	// slot tells the warp from those that run at the same time. The next block of its processor inherits it.
	slot int
	// now stamps accesses. It advances whenever a lane lets others know of those so far.
	now   uint32
	lanes [warpSize]laneSync
	// awake is the fuel used since the warp last slept.
	awake int
}

type laneSync struct {
	known *clock
	// By scope: what the lane's last fence will release through a strong write, and what its next will acquire.
	fenced  [2]snapshot
	pending [2]*clock
}

// snapshot is what a lane knew and had done at a time. Most are never released, so the clock is made late.
type snapshot struct {
	known *clock
	// time is zero once known includes it.
	time uint32
}

func (s *snapshot) clock(slot, lane int) *clock {
	if s.time != 0 {
		*s = snapshot{known: s.known.with(slot, 1<<lane, s.time)}
	}
	return s.known
}

// message is what the writes in the release sequence of a location have released.
type message struct {
	toDevice *clock
	toBlocks []blockMessage
	// slot and lane are the thread that wrote last.
	slot, lane int
}

type blockMessage struct {
	block    int
	released *clock
}

func (m *message) toBlock(block int) **clock {
	i := slices.IndexFunc(m.toBlocks, func(b blockMessage) bool { return b.block == block })
	if i < 0 {
		i, m.toBlocks = len(m.toBlocks), append(m.toBlocks, blockMessage{block: block})
	}
	return &m.toBlocks[i].released
}

// tick returns the time of the accesses so far, and starts a new one.
func (s *warpSync) tick() uint32 {
	s.now++
	return s.now - 1
}

// gather adds to a clock what some lanes know and have done.
func (s *warpSync) gather(all *clock, m mask) *clock {
	var last *clock
	for rest := m; rest != 0; rest &= rest - 1 {
		if known := s.lanes[rest.first()].known; known != last {
			all, last = all.join(known), known
		}
	}
	return all.with(s.slot, m, s.tick())
}

func (s *warpSync) inform(m mask, all *clock) {
	for ; m != 0; m &= m - 1 {
		s.lanes[m.first()].known = all
	}
}

func (s *warpSync) warpBarrier(m mask) { s.inform(m, s.gather(nil, m)) }

// synchronizeBlock counts threads that have exited as having arrived.
func synchronizeBlock(b *block) {
	var all *clock
	for _, w := range b.warps {
		all = w.sync.gather(all, allLanes)
	}
	for _, w := range b.warps {
		w.sync.inform(allLanes, all)
	}
}

func (s *warpSync) fence(in *instr, lanes mask) {
	var near, far joiner
	for m := lanes; m != 0; m &= m - 1 {
		l := &s.lanes[m.first()]
		l.known, l.pending[blockScope] = near.join(l.known, l.pending[blockScope]), nil
		if in.scope == deviceScope {
			l.known, l.pending[deviceScope] = far.join(l.known, l.pending[deviceScope]), nil
		}
	}
	if in.order == sequential {
		s.orderFences(in.scope, lanes)
	}
	time := s.tick()
	for m := lanes; m != 0; m &= m - 1 {
		l := &s.lanes[m.first()]
		l.fenced[blockScope] = snapshot{l.known, time}
		l.fenced[in.scope] = snapshot{l.known, time}
	}
}

// orderFences makes a fence.sc synchronize with the earlier ones in its scope.
func (s *warpSync) orderFences(within memoryScope, lanes mask) {
	all := s.processor.fenced
	if within == deviceScope {
		all = all.join(s.checker.fenced)
	}
	all = s.gather(all, lanes)
	s.inform(lanes, all)
	if s.processor.fenced = all; within == deviceScope {
		s.checker.fenced = all
	}
}

// observe is a strong read of a location. The host is taken to pass on, through any mapped memory, all that was
// released to it through any.
func (s *warpSync) observe(in *instr, m mask, key uint64, mapped bool) {
	var released [2]*clock
	if msg := s.checker.shadow.messages[key]; msg != nil {
		released[deviceScope], released[blockScope] = msg.toDevice, *msg.toBlock(s.processor.index)
	}
	if mapped {
		s.checker.polledHost = true
		released[deviceScope] = released[deviceScope].join(s.checker.host)
	}
	for within, news := range released {
		var j joiner
		for m := m; m != 0 && news != nil; m &= m - 1 {
			into := &s.lanes[m.first()].pending[within]
			if in.order.includes(acquire) && (in.scope == deviceScope || memoryScope(within) == blockScope) {
				into = &s.lanes[m.first()].known
			}
			*into = j.join(*into, news)
		}
	}
}

// publish is a strong write of a location. An atomic continues its release sequence, and so does a store by the
// thread that wrote last.
func (s *warpSync) publish(in *instr, m mask, key uint64, mapped bool) {
	messages := s.checker.shadow.messages
	msg := messages[key]
	if msg != nil && in.op == opStore && (msg.slot != s.slot || m>>msg.lane&1 == 0) {
		delete(messages, key)
		msg = nil
	}
	for ; m != 0; m &= m - 1 {
		lane := m.first()
		l := &s.lanes[lane]
		near, far := l.fenced[blockScope].clock(s.slot, lane), l.fenced[deviceScope].clock(s.slot, lane)
		if in.order.includes(release) {
			if near = s.gather(nil, 1<<lane); in.scope == deviceScope {
				far = near
			}
		}
		if near == nil {
			continue
		}
		if msg == nil {
			msg = new(message)
			messages[key] = msg
		}
		toBlock := msg.toBlock(s.processor.index)
		*toBlock = (*toBlock).join(near)
		msg.slot, msg.lane = s.slot, lane
		if !isShared(key) {
			msg.toDevice = msg.toDevice.join(far)
		}
		if mapped {
			s.checker.host = s.checker.host.join(far)
		}
	}
}

package simt

import "slices"

// collective executes a warp-synchronous instruction for a group, if that holds all the lanes which the
// instruction waits for. If not, it returns false, and the lanes go on when meet finds the others.
func (w *warp) collective(in *instr, g group) bool {
	named := w.vector(in.c)
	members := named[g.lanes.first()]
	if mask(members)&w.live == g.lanes && (in.imm != 0 || named.matching(g.lanes, members) == g.lanes) {
		w.exchange(in, g.lanes)
		return true
	}
	for m := g.lanes; m != 0; {
		members := named[m.first()]
		same := named.matching(m, members)
		if strays := same &^ mask(members); strays != 0 {
			w.fail(in, strays.first(), "the thread is not in its member mask %#08x", members)
		}
		w.waiting = append(w.waiting, group{g.pc, same})
		m &^= same
	}
	w.meet()
	return false
}

// waitsAt returns the instruction that a suspended group has executed last.
func (w *warp) waitsAt(g group) *instr { return &w.block.program.code[g.pc-1] }

func (w *warp) membersOf(g group) mask { return mask(w.vector(w.waitsAt(g).c)[g.lanes.first()]) }

// meet completes each collective whose members have all arrived. They may wait at different instructions,
// provided that the operation and the mask are the same.
func (w *warp) meet() {
	for i := 0; i < len(w.waiting); i++ {
		op, members := w.waitsAt(w.waiting[i]).op, w.membersOf(w.waiting[i])
		var storage [warpSize]group
		party, present := storage[:0], mask(0)
		for _, g := range w.waiting[i:] {
			if w.waitsAt(g).op == op && w.membersOf(g) == members {
				party, present = append(party, g), present|g.lanes
			}
		}
		if present != members&w.live {
			continue
		}
		w.exchangeApart(party, present)
		w.waiting = slices.DeleteFunc(w.waiting, func(g group) bool { return g.lanes&present != 0 })
		w.resume(&party)
		i--
	}
}

// exchange is the work of a collective whose members are all at one instruction.
func (w *warp) exchange(in *instr, members mask) {
	switch {
	case in.op == opBallot:
		w.vector(in.d).set(members, uint64((*w.predicate(in.a)^in.invert)&members))
	case in.op == opWarpBarrier:
		if w.sync != nil {
			w.sync.warpBarrier(members)
		}
	case in.d != in.a && w.sync == nil:
		w.receive(in, members, w.vector(in.a), members)
	default:
		offered := *w.vector(in.a)
		w.receive(in, members, &offered, members)
	}
}

// exchangeApart is the work of a collective whose members each bring the operands of their own instruction.
func (w *warp) exchangeApart(party []group, members mask) {
	switch first := w.waitsAt(party[0]); first.op {
	case opWarpBarrier:
		w.exchange(first, members)
	case opBallot:
		var votes mask
		for _, g := range party {
			votes |= (*w.predicate(w.waitsAt(g).a) ^ w.waitsAt(g).invert) & g.lanes
		}
		for _, g := range party {
			w.vector(w.waitsAt(g).d).set(g.lanes, uint64(votes))
		}
	default:
		var offered vector
		for _, g := range party {
			for m, a := g.lanes, w.vector(w.waitsAt(g).a); m != 0; m &= m - 1 {
				offered[m.first()] = a[m.first()]
			}
		}
		for _, g := range party {
			w.receive(w.waitsAt(g), g.lanes, &offered, members)
		}
	}
}

// receive gives the lanes m their results of a shuffle or a match. In checking mode offered is a copy.
func (w *warp) receive(in *instr, m mask, offered *vector, members mask) {
	d := w.vector(in.d)
	if in.op == opMatch {
		for m != 0 {
			same := offered.matching(members, offered[m.first()])
			d.set(same&m, uint64(same))
			m &^= same
		}
		return
	}
	if w.sync != nil {
		offered.set(^members, poison&b32.Mask())
	}
	// The slot of a lane that takes no part may hold a wider value, so each is cut to 32 bits.
	from, lanes := w.vector(in.b), w.lanes.of(m)
	if from.uniform(m, lanes) {
		d.set(m, uint64(uint32(offered[from[m.first()]%warpSize])))
		return
	}
	for _, l := range lanes {
		d[l%warpSize] = uint64(uint32(offered[from[l%warpSize]%warpSize]))
	}
}

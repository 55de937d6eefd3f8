package simt

import (
	"fmt"
	"time"
	"unsafe"
)

// group is a set of lanes that will go on from the same pc.
type group struct {
	pc    int32
	lanes mask
}

// warp is 32 threads. Each lane that has not exited is in one group of one of its lists.
type warp struct {
	file
	block  *block
	launch *launch
	// code, memory and shared repeat what launch and block lead to, for the assembly.
	code   []instr
	memory *memory
	shared []uint64
	index  int
	// local is the local memory of the lanes, one after another.
	local []uint64

	live mask
	// ready is sorted by falling pc, with no pc twice. The last group runs first, so that lanes which took
	// different paths through an if or a loop meet again at its end. It has room for a group of each lane,
	// since the assembly cannot grow it.
	ready []group
	// The lanes of these lists have just executed a nanosleep, a collective instruction and a barrier.
	asleep, waiting, parked []group
	// fuel is what is left of the warp's turn. A backward branch costs one.
	fuel int
	// lanes serves whichever instruction is executing.
	lanes laneList
	// sync is nil outside checking mode.
	sync *warpSync
}

func newWarp(b *block, index int) *warp {
	const line = 64
	words := make([]uint64, (b.program.fileSize+line)/8+len(vector{}))
	start := unsafe.Pointer(&words[0])
	w := &warp{
		file:  file{unsafe.Add(start, -uintptr(start)%line)},
		block: b, index: index, code: b.program.code, ready: make([]group, 0, warpSize), shared: b.shared[:b.program.shared.size/8],
		local: make([]uint64, warpSize*b.program.local.size/8+1),
	}
	w.fillPresets(false)
	return w
}

func (w *warp) fillPresets(varying bool) {
	for i := range w.block.program.presets {
		switch p := &w.block.program.presets[i]; {
		case p.varies != varying:
		case p.predicate:
			*w.predicate(p.reg) = allLanes
		case p.value == nil:
			w.vector(p.reg).set(allLanes, p.constant)
		case p.varies:
			w.vector(p.reg).set(allLanes, p.value(w, 0))
		default:
			for lane := range warpSize {
				w.vector(p.reg)[lane] = p.value(w, lane)
			}
		}
	}
}

func (w *warp) start(l *launch) {
	w.launch, w.memory = l, &l.device.memory
	w.fillPresets(true)
	w.live = allLanes >> max(0, (w.index+1)*warpSize-w.block.threads)
	w.ready = append(w.ready[:0], group{w.block.program.entry, w.live})
	w.asleep, w.waiting, w.parked = w.asleep[:0], w.waiting[:0], w.parked[:0]
}

func (w *warp) runnable() bool { return len(w.ready)+len(w.asleep) > 0 }

// schedule makes lanes ready to go on from a pc.
func (w *warp) schedule(pc int32, lanes mask) {
	if lanes == 0 {
		return
	}
	i := len(w.ready)
	for i > 0 && w.ready[i-1].pc < pc {
		i--
	}
	if i > 0 && w.ready[i-1].pc == pc {
		w.ready[i-1].lanes |= lanes
		return
	}
	w.ready = append(w.ready, group{})
	for j := len(w.ready) - 1; j > i; j-- {
		w.ready[j] = w.ready[j-1]
	}
	w.ready[i] = group{pc, lanes}
}

// resume schedules all the groups of a list and empties it.
func (w *warp) resume(list *[]group) {
	for _, g := range *list {
		w.schedule(g.pc, g.lanes)
	}
	*list = (*list)[:0]
}

// run gives the warp a turn, which lasts until its fuel is spent or no lane can go on. It returns the fuel used.
func (w *warp) run(fuel int) int {
	w.resume(&w.asleep)
	for w.fuel = fuel; len(w.ready) > 0 && w.fuel > 0; {
		last := len(w.ready) - 1
		g := w.ready[last]
		w.ready = w.ready[:last]
		w.schedule(w.execute(g.pc, g.lanes))
	}
	return fuel - w.fuel
}

// execute runs the active lanes until they reach the lowest pc of the other ready lanes, or something else calls for a
// new choice of group. It returns the lanes that are still active, and their pc.
func (w *warp) execute(pc int32, active mask) (int32, mask) {
	code, f, checked := w.code, w.file, w.sync != nil
	for len(w.ready) == 0 || pc < w.ready[len(w.ready)-1].pc {
		pc, active = w.advance(pc, active)
		in := &code[pc]
		m := active & (*f.predicate(in.guard) ^ in.unless)
		if in.run > 0 {
			next := pc + int32(in.run)
			if m != 0 {
				w.compute(code[pc:next], m, w.lanes.of(m))
			}
			pc = next
			continue
		}
		if pc++; m == 0 {
			continue
		}
		switch in.op {
		case opBranch:
			switch target := int32(in.imm); {
			case target < pc:
				if w.fuel--; m != active || w.fuel <= 0 {
					w.schedule(pc, active&^m)
					return target, m
				}
				pc = target
			case m == active:
				pc = target
			default:
				w.schedule(target, m)
				active &^= m
			}
		case opLoad, opStore, opAtomic:
			if !checked {
				w.access(in, m)
			} else if w.checkedAccess(in, m); w.fuel <= 0 {
				return pc, active
			}
		case opApply, opDivide, opTest:
			f.apply(in, m, w.lanes.of(m))
		case opCall:
			f.vector(in.d).set(m, uint64(pc))
			if m != active {
				w.schedule(pc, active&^m)
				return int32(in.imm), m
			}
			pc = int32(in.imm)
		case opReturn:
			link := f.vector(in.a)
			to := link[m.first()]
			if same := link.matching(m, to); same != active {
				// Lanes that return elsewhere execute the instruction again.
				w.schedule(pc, active&^m)
				w.schedule(pc-1, m&^same)
				return int32(to), same
			}
			pc = int32(to)
		case opWarpBarrier, opShuffle, opBallot, opMatch:
			if !w.collective(in, group{pc, m}) {
				return pc, active &^ m
			}
		case opSleep, opBarrier, opExit:
			w.suspend(in, group{pc, m})
			return pc, active &^ m
		default:
			w.executeRare(in, m)
		}
	}
	return pc, active
}

func (w *warp) suspend(in *instr, g group) {
	switch in.op {
	case opSleep:
		w.asleep = append(w.asleep, g)
	case opBarrier:
		w.parked = append(w.parked, g)
		w.block.arrived[in.imm] += g.lanes.count()
		w.block.openBarrier(int(in.imm))
	case opExit:
		// Nothing waits for a thread that has exited.
		w.live &^= g.lanes
		w.block.live -= g.lanes.count()
		w.meet()
		for barrier := range barriers {
			w.block.openBarrier(barrier)
		}
	}
}

func (w *warp) executeRare(in *instr, m mask) {
	switch in.op {
	case opActiveMask:
		w.vector(in.d).set(m, uint64(m))
	case opClock:
		w.vector(in.d).set(m, (uint64(time.Since(epoch))+w.vector(in.a)[0])&in.imm)
	case opPoison:
		w.poison(w.block.program.undefined[in.imm], m)
	case opFence:
		// Strong accesses are Go's atomics, which order everything around them. Only the checker needs fences.
		if w.sync != nil {
			w.sync.fence(in, m)
		}
	case opTrap:
		w.fail(in, m.first(), "trap")
	}
}

func (w *warp) poison(set []preset, m mask) {
	for _, u := range set {
		if u.predicate {
			w.setPredicate(u.reg, m, mask(u.constant))
		} else {
			w.vector(u.reg).set(m, u.constant)
		}
	}
}

// fault is what a failing thread panics with. The goroutine that runs its block recovers it.
type fault struct{ error }

func (w *warp) fail(in *instr, lane int, format string, args ...any) {
	panic(fault{fmt.Errorf("%s, block %d, thread %d: %s",
		w.block.program.place(in), w.block.index, w.index*warpSize+lane, fmt.Sprintf(format, args...))})
}

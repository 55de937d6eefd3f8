package simt

import "unsafe"

// file is the registers of a warp. Linking made every reg an offset that lies within it.
type file struct{ base unsafe.Pointer }

func (f file) vector(r reg) *vector { return (*vector)(unsafe.Add(f.base, r)) }

func (f file) predicate(r reg) *mask { return (*mask)(unsafe.Add(f.base, r)) }

func (f file) setPredicate(r reg, lanes, value mask) {
	p := f.predicate(r)
	*p = *p&^lanes | value&lanes
}

// computeLanes executes a run of inline instructions for some lanes, at a cost that follows their number.
// The loops are spelled out because a call for each lane would cost more than the operation.
func (f file) computeLanes(run []instr, lanes mask) {
	for i := range run {
		in := &run[i]
		if in.op >= opEqual {
			f.setPredicate(in.d, lanes, f.condition(in, lanes))
			continue
		}
		d, a, b, imm := f.vector(in.d), f.vector(in.a), f.vector(in.b), in.imm
		switch m := lanes; in.op {
		case opMove:
			for ; m != 0; m &= m - 1 {
				d[m.first()] = a[m.first()]
			}
		case opAdd:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = (a[l] + b[l]) & imm
			}
		case opSub:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = (a[l] - b[l]) & imm
			}
		case opMad, opMadNarrow:
			for c := f.vector(in.c); m != 0; m &= m - 1 {
				l := m.first()
				d[l] = (a[l]*b[l] + c[l]) & imm
			}
		case opMadSigned:
			for c := f.vector(in.c); m != 0; m &= m - 1 {
				l := m.first()
				d[l] = (uint64(int64(int32(a[l]))*int64(int32(b[l]))) + c[l]) & imm
			}
		case opAnd:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = a[l] & b[l]
			}
		case opOr:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = a[l] | b[l]
			}
		case opXor:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = a[l] ^ b[l]
			}
		case opShl:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = a[l] << b[l] & imm
			}
		case opShr:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = a[l] >> b[l]
			}
		case opShrSigned:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = uint64(int64(a[l]^imm-imm)>>b[l]) & (2*imm - 1)
			}
		case opExtend:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = (a[l]&(2*imm-1) ^ imm - imm) & b[l]
			}
		case opMin:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = min(a[l]^imm, b[l]^imm) ^ imm
			}
		case opMax:
			for ; m != 0; m &= m - 1 {
				l := m.first()
				d[l] = max(a[l]^imm, b[l]^imm) ^ imm
			}
		case opSelect:
			for c := *f.predicate(in.c); m != 0; m &= m - 1 {
				l := m.first()
				d[l] = b[l] ^ (a[l]^b[l])&-uint64(c>>l&1)
			}
		}
	}
}

// condition returns the value of an inline instruction that yields a predicate. It holds only for the lanes m.
func (f file) condition(in *instr, m mask) (holds mask) {
	switch in.op {
	case opEqual:
		for a, b := f.vector(in.a), f.vector(in.b); m != 0; m &= m - 1 {
			l := m.first()
			holds |= mask(bit(a[l] == b[l])) << l
		}
	case opLess:
		for a, b, imm := f.vector(in.a), f.vector(in.b), in.imm; m != 0; m &= m - 1 {
			l := m.first()
			holds |= mask(bit(a[l]^imm < b[l]^imm)) << l
		}
	case opBoth:
		return *f.predicate(in.a) & (*f.predicate(in.b) ^ in.invert)
	case opEither:
		return *f.predicate(in.a) | (*f.predicate(in.b) ^ in.invert)
	case opDiffer:
		holds = *f.predicate(in.a) ^ *f.predicate(in.b)
	}
	return holds ^ in.invert
}

func (f file) apply(in *instr, m mask) {
	for d, a, b, c := f.vector(in.d), f.vector(in.a), f.vector(in.b), f.vector(in.c); m != 0; m &= m - 1 {
		l := m.first()
		d[l] = in.fn(a[l], b[l], c[l])
	}
}

func (f file) test(in *instr, lanes mask) {
	var holds mask
	for m, a, b, c := lanes, f.vector(in.a), f.vector(in.b), f.vector(in.c); m != 0; m &= m - 1 {
		l := m.first()
		holds |= mask(in.fn(a[l], b[l], c[l])) << l
	}
	f.setPredicate(in.d, lanes, holds)
}

func (v *vector) set(m mask, value uint64) {
	if m == allLanes {
		for l := 0; l < warpSize; l += 4 {
			v[l], v[l+1], v[l+2], v[l+3] = value, value, value, value
		}
		return
	}
	for ; m != 0; m &= m - 1 {
		v[m.first()] = value
	}
}

// matchingLanes returns those of the lanes m that hold a value.
func (v *vector) matchingLanes(m mask, value uint64) (same mask) {
	for ; m != 0; m &= m - 1 {
		same |= mask(bit(v[m.first()] == value)) << m.first()
	}
	return same
}

func (f file) compute(run []instr, lanes mask)       { f.computeLanes(run, lanes) }
func (v *vector) matching(m mask, value uint64) mask { return v.matchingLanes(m, value) }

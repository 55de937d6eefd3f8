package simt

import (
	"math"
	"math/bits"
	"unsafe"
)

// file is the registers of a warp. Linking made every reg an offset that lies within it.
type file struct{ base unsafe.Pointer }

func (f file) vector(r reg) *vector { return (*vector)(unsafe.Add(f.base, r)) }

func (f file) predicate(r reg) *mask { return (*mask)(unsafe.Add(f.base, r)) }

func (f file) setPredicate(r reg, lanes, value mask) {
	p := f.predicate(r)
	*p = *p&^lanes | value&lanes
}

// compute executes a run of inline instructions for some lanes, at a cost that follows their number.
// The loops are spelled out because a call for each lane would cost more than the operation.
func (f file) compute(run []instr, m mask, lanes []uint8) {
	const n = warpSize
	for i := range run {
		in := &run[i]
		if in.op >= opEqual {
			f.setPredicate(in.d, m, f.condition(in, lanes))
			continue
		}
		d, a, b, imm := f.vector(in.d), f.vector(in.a), f.vector(in.b), in.imm
		// Check for nil here, and not in every turn of a loop.
		_, _, _ = d[0], a[0], b[0]
		switch in.op {
		case opMove:
			for _, l := range lanes {
				d[l%n] = a[l%n]
			}
		case opAdd:
			for _, l := range lanes {
				d[l%n] = (a[l%n] + b[l%n]) & imm
			}
		case opSub:
			for _, l := range lanes {
				d[l%n] = (a[l%n] - b[l%n]) & imm
			}
		case opMad, opMadNarrow:
			c := f.vector(in.c)
			for _, l := range lanes {
				d[l%n] = (a[l%n]*b[l%n] + c[l%n]) & imm
			}
		case opMadSigned:
			c := f.vector(in.c)
			for _, l := range lanes {
				d[l%n] = uint64(int64(int32(a[l%n]))*int64(int32(b[l%n]))) + c[l%n]
			}
		case opAnd:
			for _, l := range lanes {
				d[l%n] = a[l%n] & b[l%n]
			}
		case opOr:
			for _, l := range lanes {
				d[l%n] = a[l%n] | b[l%n]
			}
		case opXor:
			for _, l := range lanes {
				d[l%n] = a[l%n] ^ b[l%n]
			}
		case opShl:
			for _, l := range lanes {
				d[l%n] = a[l%n] << b[l%n] & imm
			}
		case opShr:
			for _, l := range lanes {
				d[l%n] = a[l%n] >> b[l%n]
			}
		case opShrSigned:
			for _, l := range lanes {
				d[l%n] = uint64(int64(a[l%n]^imm-imm)>>b[l%n]) & (2*imm - 1)
			}
		case opExtend:
			for _, l := range lanes {
				d[l%n] = (a[l%n]&(2*imm-1) ^ imm - imm) & b[l%n]
			}
		case opMin:
			for _, l := range lanes {
				d[l%n] = min(a[l%n]^imm, b[l%n]^imm) ^ imm
			}
		case opMax:
			for _, l := range lanes {
				d[l%n] = max(a[l%n]^imm, b[l%n]^imm) ^ imm
			}
		case opCount:
			for _, l := range lanes {
				d[l%n] = uint64(bits.OnesCount64(a[l%n]))
			}
		case opAddFloat:
			for _, l := range lanes {
				d[l%n] = math.Float64bits(math.Float64frombits(a[l%n]) + math.Float64frombits(b[l%n]^imm))
			}
		case opMulFloat:
			for _, l := range lanes {
				d[l%n] = math.Float64bits(math.Float64frombits(a[l%n]) * math.Float64frombits(b[l%n]))
			}
		default: // opSelect
			c := *f.predicate(in.c)
			for _, l := range lanes {
				d[l%n] = b[l%n] ^ (a[l%n]^b[l%n])&-uint64(c>>(l%n)&1)
			}
		}
	}
}

// condition returns the value, in the given lanes, of an inline instruction that yields a predicate.
func (f file) condition(in *instr, lanes []uint8) (holds mask) {
	const n = warpSize
	switch in.op {
	case opEqual:
		a, b := f.vector(in.a), f.vector(in.b)
		for _, l := range lanes {
			holds |= mask(bit(a[l%n] == b[l%n])) << (l % n)
		}
	case opLess:
		a, b, imm := f.vector(in.a), f.vector(in.b), in.imm
		for _, l := range lanes {
			holds |= mask(bit(a[l%n]^imm < b[l%n]^imm)) << (l % n)
		}
	case opBoth:
		return *f.predicate(in.a) & (*f.predicate(in.b) ^ in.invert)
	case opEither:
		return *f.predicate(in.a) | (*f.predicate(in.b) ^ in.invert)
	default: // opDiffer
		holds = *f.predicate(in.a) ^ *f.predicate(in.b)
	}
	return holds ^ in.invert
}

// apply executes the instructions that have a fn. Much of a kernel's work is the same in every lane, and is then done once.
func (f file) apply(in *instr, m mask, lanes []uint8) {
	const n = warpSize
	a, b, c, fn := f.vector(in.a), f.vector(in.b), f.vector(in.c), in.fn
	switch once := len(lanes) > 4 && a.uniform(m, lanes) && b.uniform(m, lanes) && c.uniform(m, lanes); {
	case once && in.op != opTest:
		f.vector(in.d).set(m, fn(a[m.first()], b[m.first()], c[m.first()]))
	case once:
		f.setPredicate(in.d, m, -mask(fn(a[m.first()], b[m.first()], c[m.first()])))
	case in.op != opTest:
		d := f.vector(in.d)
		for _, l := range lanes {
			d[l%n] = fn(a[l%n], b[l%n], c[l%n])
		}
	default:
		var holds mask
		for _, l := range lanes {
			holds |= mask(fn(a[l%n], b[l%n], c[l%n])) << (l % n)
		}
		f.setPredicate(in.d, m, holds)
	}
}

package simt

import "unsafe"

// Go's race detector is kept away from plain accesses to device memory. Whether those race is a question for the
// PTX memory model, which checking mode answers.

// transfer is accessEach for plain loads and stores. The commonest loads have loops of their own.
//
//go:norace
func (w *warp) transfer(in *instr, lanes []uint8, s *span) []uint8 {
	const n = warpSize
	d, a, b := w.vector(in.d), w.vector(in.a), w.vector(in.b)
	_, _, _ = d[0], a[0], b[0]
	base, delta, last, align := s.base, in.imm-s.start, s.size-uint64(in.size), uint64(in.align)
	switch simple := s.stride == 0; {
	case simple && in.op == opLoad && in.size == 4:
		for i, l := range lanes {
			offset := a[l%n] + delta
			if offset > last || offset&align != 0 {
				return lanes[i:]
			}
			d[l%n] = uint64(*(*uint32)(unsafe.Add(base, offset)))
		}
	case simple && in.op == opLoad && in.size == 8:
		for i, l := range lanes {
			offset := a[l%n] + delta
			if offset > last || offset&align != 0 {
				return lanes[i:]
			}
			d[l%n] = *(*uint64)(unsafe.Add(base, offset))
		}
	case in.op == opLoad:
		for i, l := range lanes {
			offset := a[l%n] + delta
			if offset > last || offset&align != 0 {
				return lanes[i:]
			}
			d[l%n] = loadPlain(unsafe.Add(base, offset+uint64(l)*s.stride), in.size)
		}
	default:
		for i, l := range lanes {
			offset := a[l%n] + delta
			if offset > last || offset&align != 0 {
				return lanes[i:]
			}
			storePlain(unsafe.Add(base, offset+uint64(l)*s.stride), in.size, b[l%n])
		}
	}
	return nil
}

//go:norace
func loadPlain(p unsafe.Pointer, size uint8) uint64 {
	switch size {
	case 4:
		return uint64(*(*uint32)(p))
	case 8:
		return *(*uint64)(p)
	case 1:
		return uint64(*(*uint8)(p))
	}
	return uint64(*(*uint16)(p))
}

//go:norace
func storePlain(p unsafe.Pointer, size uint8, value uint64) {
	switch size {
	case 4:
		*(*uint32)(p) = uint32(value)
	case 8:
		*(*uint64)(p) = value
	case 1:
		*(*uint8)(p) = uint8(value)
	default:
		*(*uint16)(p) = uint16(value)
	}
}

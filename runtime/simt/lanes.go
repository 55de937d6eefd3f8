package simt

import (
	"encoding/binary"
	"math/bits"
)

// vector is a register of a warp. A value narrower than 64 bits is kept zero-extended.
type vector [warpSize]uint64

// mask is a set of lanes. A predicate register is one too.
type mask uint32

const allLanes = ^mask(0)

// first returns the lowest lane of a set that is not empty.
func (m mask) first() int { return bits.TrailingZeros32(uint32(m)) & (warpSize - 1) }

func (m mask) count() int { return bits.OnesCount32(uint32(m)) }

// several reports whether the set has more than one lane.
func (m mask) several() bool { return m&(m-1) != 0 }

// laneList lists the lanes of a mask, and remembers the last one. A loop over the list is much faster than one that
// searches for bits. Loops reduce a lane modulo warpSize only to spare the bounds check.
type laneList struct {
	mask   mask
	length int
	// lanes has room for the last byte of the mask to write eight entries.
	lanes [warpSize + 8]uint8
}

func (list *laneList) of(m mask) []uint8 {
	if m != list.mask {
		list.expand(m)
	}
	return list.lanes[:list.length]
}

// setBits holds the positions of the bits of each byte, a byte each.
var setBits = func() (table [256]uint64) {
	for value := range table {
		for position := 7; position >= 0; position-- {
			if value>>position&1 != 0 {
				table[value] = table[value]<<8 | uint64(position)
			}
		}
	}
	return table
}()

func (list *laneList) expand(m mask) {
	list.mask, list.length = m, 0
	for offset := uint64(0); m != 0; m, offset = m>>8, offset+0x0808_0808_0808_0808 {
		binary.LittleEndian.PutUint64(list.lanes[list.length:], setBits[uint8(m)]+offset)
		list.length += bits.OnesCount8(uint8(m))
	}
}

func (v *vector) setPortably(m mask, value uint64) {
	if m == allLanes {
		fill(v[:], value)
		return
	}
	for ; m != 0; m &= m - 1 {
		v[m.first()] = value
	}
}

func (v *vector) matchPortably(m mask, value uint64) (same mask) {
	if !m.several() {
		return m * mask(bit(v[m.first()] == value))
	}
	for lane := warpSize - 1; lane >= 0; lane-- {
		same = same<<1 | mask(bit(v[lane] == value))
	}
	return same & m
}

// uniform reports whether some lanes, listed in m too, all hold the same value.
func (v *vector) uniform(m mask, lanes []uint8) bool {
	value := v[lanes[0]%warpSize]
	return v[lanes[len(lanes)-1]%warpSize] == value && v.matching(m, value) == m
}

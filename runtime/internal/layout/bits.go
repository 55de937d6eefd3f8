package layout

// Bits is a set of small numbers.
type Bits []uint32

// NewBits returns an empty set with room for 0 to n-1. It is never nil.
func NewBits(n int) Bits { return make(Bits, (n+31)/32) }

// Add adds a number, and reports whether it is new.
func (b Bits) Add(n uint32) bool {
	old := b[n/32]
	b[n/32] |= 1 << (n % 32)
	return b[n/32] != old
}

// Has reports whether a number is in the set, even one that it has no room for.
func (b Bits) Has(n uint) bool { return n/32 < uint(len(b)) && b[n/32]>>(n%32)&1 != 0 }

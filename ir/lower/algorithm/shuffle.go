package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// randomKey returns random bits that depend only on some words.
func randomKey(words ...kernel.U64) kernel.U64 {
	key := words[0].Like(0x243f6a8885a308d3)
	for _, word := range words {
		key = value.Mix(key, word)
		key = key.Xor(key.Shr(29))
	}
	return key
}

// shuffled returns the i-th item of a random order of the numbers below size, which a key picks. So the first k items are
// a sample without repetition, and each is found without the others. All lanes must call it, with the same key and size.
//
// This is the swap-or-not shuffle. A round pairs the numbers that add up to a random pivot, modulo size, and tosses a
// coin for each pair. There are 32 rounds, and each lane draws the bits for one.
func shuffled(key kernel.U64, size, i kernel.U32) kernel.U32 {
	b := key.Builder()
	high, salts := unpair(randomKey(key, b.Lane().U64()))
	pivots, x := high.MulHigh(size), i.Var()
	b.For("shuffle", b.U32(0), b.U32(kernel.WarpSize), func(round kernel.U32, _ *kernel.Label) {
		pivot := pivots.FromLane(round)
		partner := kernel.Select(pivot.Lt(x), pivot.Add(size), pivot).Sub(x)
		coin := priorityOf(x.Max(partner).Xor(salts.FromLane(round)))
		x.Set(kernel.Select(coin.I32().Below(0), partner, x))
	})
	return x
}

package device

import "github.com/gfqlc/gfqlc/ir/kernel"

// LowerBound returns the first position in [from, to) of a sorted array of uint32 whose item is not below x, or to.
func LowerBound(array kernel.Ptr, from, to, x kernel.U32) kernel.U32 {
	b, low := from.Builder(), from.Var()
	b.If(from.Lt(to), func() {
		// The answer is from low to low+left. How left shrinks does not depend on x, so lanes that search one array stay together.
		left := to.Sub(from).Var()
		b.Loop("bisect", func(loop *kernel.Label) {
			half := left.Shr(1)
			middle := low.Add(half)
			low.Set(kernel.Select(array.Index(middle, 4).U32().Lt(x), middle, low))
			left.Set(left.Sub(half))
			loop.BreakIf(left.Is(1))
		})
		low.Set(low.Add(array.Index(low, 4).U32().Lt(x).U32()))
	})
	return low
}

package device

import "github.com/gfqlc/gfqlc/ir/kernel"

// LowerBound returns the first position in [from, to) of a sorted array of uint32 whose item is not below x, or to.
func LowerBound(array kernel.Ptr, from, to, x kernel.U32) kernel.U32 {
	low, high := from.Var(), to.Var()
	low.Builder().Loop("bisect", func(loop *kernel.Label) {
		loop.BreakIf(low.Ge(high))
		middle := low.Add(high.Sub(low).Shr(1))
		below := array.Index(middle, 4).U32().Lt(x)
		low.Set(kernel.Select(below, middle.Plus(1), low))
		high.Set(kernel.Select(below, high, middle))
	})
	return low
}

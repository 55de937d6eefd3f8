package device

import "github.com/gfqlc/gfqlc/ir/kernel"

// LowerBound returns the first position in [from, to) of a sorted array of uint32 whose item is not below x, or to.
func LowerBound(array kernel.Ptr, from, to, x kernel.U32) kernel.U32 {
	bound := from.Var()
	from.Builder().If(from.Lt(to), func() {
		last := LastWhere(array, from, to, x.Gt)
		bound.Set(last.Add(x.Gt(array.Index(last, 4).U32()).U32()))
	})
	return bound
}

// LastWhere bisects [from, to), which is not empty, of an array of uint32 whose first items pass a test. It returns the last
// that does, or else from. The number of steps follows from the length alone, so lanes that search one array stay together.
func LastWhere(array kernel.Ptr, from, to kernel.U32, passes func(item kernel.U32) kernel.Bool) kernel.U32 {
	low, left := from.Var(), to.Sub(from).Var()
	from.Builder().Loop("bisect", func(loop *kernel.Label) {
		half := left.Shr(1)
		middle := low.Add(half)
		low.Set(kernel.Select(passes(array.Index(middle, 4).U32()), middle, low))
		left.Set(left.Sub(half))
		loop.BreakIf(left.Is(1))
	})
	return low
}

package device

import "github.com/gfqlc/gfqlc/ir/kernel"

// Every lane of a warp must reach the functions in this file.

// Take gives each lane that wants one a number of its own from a counter, with one atomic operation for the warp.
func Take(counter kernel.Ptr, wanted kernel.Bool) kernel.U32 {
	lanes := wanted.Ballot()
	b := lanes.Builder()
	first := b.U32(0).Var()
	b.If(lanes.IsNot(0), func() {
		b.If(b.Lane().Is(0), func() { first.Set(kernel.AtomicAdd(counter, lanes.PopCount())) })
		first.Set(first.FromLane(b.U32(0)))
	})
	return first.Add(lanes.And(b.LanesBelow()).PopCount())
}

// PrefixSum returns the sum of x over this lane and those below it.
func PrefixSum[T kernel.Integer](x kernel.Int[T]) kernel.Int[T] {
	lane := x.Builder().Lane()
	for distance := uint32(1); distance < kernel.WarpSize; distance *= 2 {
		x = x.Add(kernel.Select(lane.Below(distance), x.Like(0), x.FromBelow(distance)))
	}
	return x
}

// Butterfly leaves the combination of all lanes' variables in each of them. combine merges its argument, which is
// another lane's values, into the variables.
func Butterfly(variables []kernel.U64, combine func(others []kernel.U64)) {
	b := variables[0].Builder()
	distance := b.U32(kernel.WarpSize / 2).Var()
	b.Loop("butterfly", func(loop *kernel.Label) {
		others := make([]kernel.U64, len(variables))
		for i, v := range variables {
			others[i] = v.FromPartner(distance)
		}
		combine(others)
		distance.Set(distance.Shr(1))
		loop.BreakIf(distance.Is(0))
	})
}

// TakeEach is Take for lanes with different counters, which keys tell apart. Only lanes that want a number call counter.
func TakeEach[T kernel.Integer](key kernel.U32, counter func() kernel.Ptr, wanted kernel.Bool) kernel.Int[T] {
	b := key.Builder()
	peers := key.Peers().And(wanted.Ballot())
	before := peers.And(b.LanesBelow()).PopCount()
	var first kernel.Int[T]
	b.Declare(&first)
	b.If(wanted.And(before.Is(0)), func() { first.Set(kernel.AtomicAdd(counter(), kernel.Convert[T](peers.PopCount()))) })
	return first.FromLane(peers.TrailingZeros().Mask(kernel.WarpSize - 1)).Add(kernel.Convert[T](before))
}

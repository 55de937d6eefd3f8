package ptx_test

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

// sampler generates a module with every operation.
type sampler struct {
	*kernel.Builder
	// results gathers what the current function returns, so that none of it is dead.
	results []kernel.Value
	refs    kernel.Refs
}

func keep[V kernel.Value, R interface {
	*V
	kernel.Ref
}](s *sampler, values ...V) {
	for _, v := range values {
		s.results, s.refs = append(s.results, v), append(s.refs, R(new(V)))
	}
}

// section calls a new function whose parameter is an address.
func (s *sampler) section(name string, address kernel.U64, body func(at kernel.Ptr)) {
	s.results, s.refs = nil, nil
	f := s.Define(name, kernel.Refs{&address}, func() {
		body(kernel.PtrTo(kernel.Global, address))
		s.Return(s.results...)
	})
	s.Call(f, s.refs, address)
}

func integers[T kernel.Integer](s *sampler, at kernel.Ptr, x, y kernel.Int[T]) {
	count := s.Lane()
	for _, result := range []kernel.Int[T]{
		x.Add(y), x.Sub(y), x.Mul(y), x.MulHigh(y), x.Div(y), x.Rem(y), x.Min(y), x.Max(y),
		x.And(y), x.Or(y), x.Xor(y), x.ShiftLeft(count), x.ShiftRight(count),
		kernel.AtomicAdd(at, x), kernel.AtomicMin(at, x), kernel.AtomicMax(at, x), kernel.AtomicOr(at, x),
		kernel.AtomicSwap(at, x), kernel.AtomicCAS(at, x, y), x.Not(),
	} {
		at.Store(result)
	}
	for _, p := range []kernel.Bool{x.Eq(y), x.Ne(y), x.Lt(y), x.Le(y), x.Gt(y), x.Ge(y)} {
		at.Store(kernel.Select(p, x, y))
	}
	for _, result := range []kernel.Value{x.PopCount(), x.LeadingZeros(), x.Peers(), x.U32(), x.I64(), x.F64()} {
		at.Store(result)
	}
}

func (s *sampler) floats(at kernel.Ptr) {
	x, y := at.F64(), at.F32()
	for _, result := range []kernel.F64{
		x.Add(y), x.Sub(y), x.Mul(y), x.Div(y), x.MulAdd(y, s.F64(0.1)), x.Neg(), x.Abs(), x.Sqrt(),
		x.Floor(), x.Ceil(), x.Trunc(), x.RoundEven(), kernel.AtomicAdd(at, x), s.F64(math.Inf(-1)),
	} {
		at.Store(result)
	}
	for _, p := range []kernel.Bool{x.Eq(y), x.Ne(y), x.Lt(y), x.Le(y), x.Gt(y), x.Ge(y)} {
		at.Store(kernel.Select(p, x, y))
	}
	keep(s, x.I64())
}

func (s *sampler) memory(at kernel.Ptr) {
	shared, local := s.At(s.Shared("board", 16)), s.Local("scratch", 16)
	data := s.Data("table", []byte("more than six words, so that the table takes two lines"))
	for _, loaded := range []kernel.Value{
		at.U8(), at.U16(), at.Signed(1), at.Signed(2), at.Signed(4), at.Plus(-8).Signed(8),
		at.Relaxed().U32(), at.Acquire().System().U64(), shared.Plus(8).U32(), local.U64(), data.Index(s.Lane(), 4).U32(),
		s.I64(math.MinInt64), s.I32(-1), s.U64(1 << 40),
	} {
		at.Store(loaded)
	}
	x := at.U32()
	at.StoreU8(x)
	at.Release().Store(x)
	shared.Store(x)
	local.Store(x)
	kernel.AtomicAdd(kernel.PtrTo(kernel.Generic, shared.Generic()), x)
	kernel.AtomicMax(shared, x)
	s.Fence(kernel.Device)
	s.Fence(kernel.System)
}

func (s *sampler) threads(at kernel.Ptr) {
	at.Store(kernel.AddTogether(at, at.U64()))
	lane := s.Lane()
	for _, result := range []kernel.Value{
		s.Thread(), s.Threads(), s.BlockIndex(), s.Blocks(), s.LanesBelow(), s.Nanoseconds(), s.Cycles(),
		lane.Is(0).Ballot(), lane.FromLane(s.U32(3)), lane.FromBelow(1), lane.FromPartner(lane),
	} {
		at.Store(result)
	}
	s.Sleep(20)
	s.SyncWarp()
	s.Barrier()
}

func (s *sampler) control(at kernel.Ptr) {
	x := at.U32()
	p, q := x.Is(1), x.Is(2)
	s.Comment("one instruction takes a guard")
	s.If(p.Not(), func() { at.Store(x) })
	s.Comment("more, or one that lanes must reach together, take a branch")
	s.If(p.Or(q.Not()), s.SyncWarp)
	s.IfElse(p.And(q), func() { at.Store(x) }, s.Barrier)
	last := s.U32(0).Var()
	s.Block("done", func(done *kernel.Label) {
		s.For("item", s.U32(0), x, func(i kernel.U32, loop *kernel.Label) {
			last.Set(i)
			done.BreakUnless(p)
			s.If(q, loop.Break)
		})
	})
	var flipped kernel.Bool
	s.Call(s.Define("flip", kernel.Refs{&p}, func() { s.Return(p.Not()) }), kernel.Refs{&flipped}, p.Xor(q))
	s.Call(s.Define("pause", nil, s.Barrier), nil)
	keep(s, flipped, s.Bool(true))
	keep(s, last)
	keep(s, at.F64())
}

func everyOperation() (*kernel.Module, error) {
	s := &sampler{Builder: kernel.NewBuilder()}
	entry := kernel.NewFunc("operations")
	entry.Entry, entry.Comment = true, "Calls a function for each kind of operation."
	s.In(entry.Body, func() {
		var address kernel.U64
		s.Param("address", &address)
		s.Place("start")
		s.section("of_u32", address, func(at kernel.Ptr) { integers(s, at, at.U32(), at.U32()) })
		s.section("of_s32", address, func(at kernel.Ptr) { integers(s, at, at.U32().I32(), at.U32().I32()) })
		s.section("of_u64", address, func(at kernel.Ptr) { integers(s, at, at.U64(), at.U64()) })
		s.section("of_s64", address, func(at kernel.Ptr) { integers(s, at, at.Signed(8), at.Signed(8)) })
		s.section("of_f64", address, s.floats)
		s.section("of_memory", address, s.memory)
		s.section("of_threads", address, s.threads)
		s.section("of_control", address, s.control)
	})
	return s.Finish(entry)
}

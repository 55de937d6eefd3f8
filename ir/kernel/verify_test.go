package kernel

import (
	"strings"
	"testing"
)

func TestVerifierRefuses(t *testing.T) {
	const (
		invisible = "is not defined here"
		misfit    = "the operands do not fit the operation"
		badCall   = "the call does not fit the function"
		readOnly  = "read-only memory takes only plain loads"
		badOrder  = "the order does not suit the access"
	)
	identity := func(b *bench) *Func {
		var x U32
		return b.Define("identity", Refs{&x}, func() { b.Return(x) })
	}
	cases := []outlineCase{
		{"a value after its branch", invisible, func(b *bench) {
			var sum U32
			b.If(b.p, func() { sum = b.x.Add(b.y) })
			b.out.Store(sum)
		}},
		{"a value of the other branch", invisible, func(b *bench) {
			var sum U32
			b.IfElse(b.p, func() { sum = b.x.Add(b.y) }, func() { b.out.Store(sum) })
		}},
		{"a value before its definition", invisible, func(b *bench) {
			earlier := b.Reserve()
			sum := b.x.Add(b.y)
			b.In(earlier, func() { b.out.Store(sum) })
		}},
		{"a value of another function", invisible, func(b *bench) { b.Call(b.Define("g", nil, func() { b.out.Store(b.x) }), nil) }},
		{"a result from inside a block", invisible, func(b *bench) { b.Block("end", func(*Label) { b.Return(b.x.Add(b.y)) }) }},
		{"a zero Go value", "never given a value", func(b *bench) { b.out.Store(U32{}) }},
		{"a register at another width", "has 32 bits, but is used as u64", func(b *bench) { b.out.Store(raw(retype(b.x.o, TypeU64))) }},
		{"a block pasted twice", "is defined twice", func(b *bench) {
			block := b.nested(func() { b.out.Store(b.x.Add(b.y)) })
			b.Paste(block)
			b.Paste(block)
		}},
		{"an assignment to a value", "not a visible variable", func(b *bench) {
			b.x.Set(b.y)
			b.out.Store(b.x)
		}},
		{"an assignment to a constant", "not a visible variable", func(b *bench) { b.U32(1).Set(b.y) }},
		{"an assignment of a sum to a constant", "not a visible variable", func(b *bench) { b.U32(1).Set(b.x.Add(b.y)) }},
		{"an assignment after the variable's branch", "not a visible variable", func(b *bench) {
			var v U32
			b.If(b.p, func() {
				v = b.x.Var()
				b.out.Store(v)
			})
			v.Set(b.y)
		}},
		{"a break after its block", "outside its label", func(b *bench) {
			var label *Label
			b.Block("end", func(end *Label) { label = end })
			label.Break()
		}},
		{"a break out of a function", "outside its label", func(b *bench) {
			b.Block("end", func(end *Label) { b.Call(b.Define("g", nil, end.Break), nil) })
		}},
		{"recursion", "the call is recursive", func(b *bench) { b.Call(b.entry, nil) }},
		{"too few arguments", badCall, func(b *bench) { b.Call(identity(b), Refs{new(U32)}) }},
		{"an argument of another width", badCall, func(b *bench) { b.Call(identity(b), Refs{new(U32)}, b.wide) }},
		{"too few results", badCall, func(b *bench) { b.Call(identity(b), nil, b.x) }},
		{"a result of another width", badCall, func(b *bench) { b.Call(identity(b), Refs{new(U64)}, b.x) }},
		{"operands of two types", misfit, func(b *bench) { b.Return(raw(b.emit(OpAdd, TypeU32, TypeU32, b.x.o, b.y.I32().o))) }},
		{"a missing operand", misfit, func(b *bench) { b.Return(raw(b.emit(OpAdd, TypeU32, TypeU32, b.x.o))) }},
		{"a wide shift count", misfit, func(b *bench) { b.Return(raw(b.emit(OpShl, TypeU64, TypeU64, b.wide.o, b.wide.o))) }},
		{"a number as a condition", misfit, func(b *bench) { b.If(Bool{b: b.Builder, o: b.x.o}, b.Barrier) }},
		{"a narrow address", misfit, func(b *bench) { PtrTo(Global, U64{b.Builder, b.x.o}).Store(b.y) }},
		{"a predicate in memory", misfit, func(b *bench) { b.out.Store(b.p) }},
		{"a store wider than its value", misfit, func(b *bench) { b.out.store(TypeU64, b.x.o) }},
		{"a store to read-only memory", readOnly, func(b *bench) { PtrTo(ReadOnly, b.wide).Store(b.x) }},
		{"an atomic on read-only memory", readOnly, func(b *bench) { AtomicAdd(PtrTo(ReadOnly, b.wide), b.x) }},
		{"an ordered load of read-only memory", readOnly, func(b *bench) { b.Return(PtrTo(ReadOnly, b.wide).Relaxed().U32()) }},
		{"an atomic on local memory", "local memory takes no ordered access", func(b *bench) { AtomicAdd(b.Local("own", 8), b.x) }},
		{"a releasing load", badOrder, func(b *bench) { b.Return(b.out.Release().U32()) }},
		{"an acquiring store", badOrder, func(b *bench) { b.out.Acquire().Store(b.x) }},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(c.body)
			if module, err := b.Finish(b.entry); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want %q, for\n%s", err, c.want, module)
			}
		})
	}
}

func TestVerifierNamesTheFunctionAndTheInstruction(t *testing.T) {
	b := newBench(func(b *bench) { b.out.Plus(8).Acquire().Store(b.x) })
	const want = "kernel IR of f: store.u32 global+8 acquire v0, v1: the order does not suit the access"
	if _, err := b.Finish(b.entry); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

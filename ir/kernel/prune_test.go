package kernel

import (
	"slices"
	"testing"
)

func TestFinishRemovesDeadCode(t *testing.T) {
	cases := []outlineCase{
		{"a chain of arithmetic", "", func(b *bench) { b.x.Add(b.y).Mul(b.x).Lt(b.y).Ballot() }},
		{"a result", "add", func(b *bench) { b.Return(b.x.Add(b.y)) }},
		{"a variable that nobody reads", "", func(b *bench) {
			v := b.x.Var()
			b.If(b.x.Lt(b.y), func() { v.Set(b.y.Plus(1)) })
		}},
		{"plain and relaxed loads", "", func(b *bench) { b.out.U32().Add(b.out.Relaxed().U32()) }},
		{"an acquiring load orders others", "load", func(b *bench) { b.out.Acquire().U32() }},
		{"empty branches and blocks", "", func(b *bench) {
			b.Block("end", func(*Label) { b.IfElse(b.x.Lt(b.y), func() { b.x.Plus(1) }, func() {}) })
		}},
		{"one empty side", "if{}{barrier}", func(b *bench) { b.IfElse(b.p, func() {}, b.Barrier) }},
		{"an empty loop never ends", "loop{}", func(b *bench) { b.Loop("spin", func(*Label) {}) }},
		{"effects", "fence barrier syncwarp sleep", func(b *bench) {
			b.Fence(Device)
			b.Barrier()
			b.SyncWarp()
			b.Sleep(1)
		}},
		{"an assignment that the next round reads", "move loop{store add}", func(b *bench) {
			v := b.x.Var()
			b.Loop("loop", func(*Label) {
				b.out.Store(v)
				v.Set(v.Plus(1))
			})
		}},
		{"a value with another use is copied", "move add set store store", func(b *bench) {
			v := b.x.Var()
			sum := v.Plus(1)
			v.Set(sum)
			b.out.Store(sum)
			b.out.Store(v)
		}},
		{"code added to a reserved place", "move barrier store", func(b *bench) {
			place := b.Reserve()
			b.Barrier()
			var v U32
			b.In(place, func() { b.Declare(&v) })
			b.out.Store(v)
		}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(finish(t, c.body).Funcs[0].Body); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAtomicsLoseOnlyResultsThatTheyCanDoWithout(t *testing.T) {
	module := finish(t, func(b *bench) {
		AtomicAdd(b.out, b.x)
		AtomicOr(b.out, AtomicMin(b.out, b.x))
		AtomicSwap(b.out, b.x)
		AtomicCAS(b.out, b.x, b.y)
	})
	var results []int
	module.Funcs[0].Body.Walk(func(in *Instr) { results = append(results, len(in.Dst)) })
	if want := []int{0, 1, 0, 1, 1}; !slices.Equal(results, want) {
		t.Errorf("the instructions have %v results, want %v:\n%s", results, want, module)
	}
}

func TestFinishKeepsWhatTheEntryReaches(t *testing.T) {
	module := finish(t, func(b *bench) {
		b.Define("uncalled", nil, func() { b.At(b.Shared("of_uncalled", 8)).Store(b.U32(1)) })
		inner := b.Define("inner", nil, func() { b.At(b.Shared("of_inner", 8)).Store(b.U32(1)) })
		b.Call(b.Define("outer", nil, func() { b.Call(inner, nil) }), nil)
		b.Call(inner, nil)
		b.Data("unread", []byte{1}).U8()
		b.Local("unwritten", 8)
		b.Local("written", 8).Store(b.x)
	})
	var names []string
	for _, symbol := range module.Symbols {
		names = append(names, symbol.Name)
	}
	for _, f := range module.Funcs {
		names = append(names, f.Name)
		for _, symbol := range f.Locals {
			names = append(names, symbol.Name)
		}
	}
	if want := []string{"of_inner", "inner", "outer", "f", "written1"}; !slices.Equal(names, want) {
		t.Errorf("kept %v, want %v", names, want)
	}
}

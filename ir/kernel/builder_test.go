package kernel

import (
	"strings"
	"testing"
)

// bench is a function under construction, with values that the builder cannot know.
type bench struct {
	*Builder
	entry *Func
	out   Ptr
	x, y  U32
	wide  U64
	p, q  Bool
}

func newBench(body func(b *bench)) *bench {
	b := &bench{Builder: NewBuilder(), entry: NewFunc("f")}
	b.In(b.entry.Body, func() {
		var out U64
		for _, ref := range (Refs{&out, &b.x, &b.y, &b.wide, &b.p, &b.q}) {
			b.Param("x", ref)
		}
		b.out = PtrTo(Global, out)
		body(b)
	})
	return b
}

func finish(t *testing.T, body func(b *bench)) *Module {
	t.Helper()
	b := newBench(body)
	module, err := b.Finish(b.entry)
	if err != nil {
		t.Fatalf("%v\n%s", err, module)
	}
	return module
}

// outline formats the operations of a block, with braces around nested ones.
func outline(block *Block) string {
	var words []string
	for _, in := range block.Instrs {
		word := in.Op.String()
		if in.Negate {
			word += "!"
		}
		for _, nested := range []*Block{in.Body, in.Else} {
			if nested != nil {
				word += "{" + outline(nested) + "}"
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

type outlineCase struct {
	name, want string
	body       func(b *bench)
}

func TestBuilderEmitsOnlyWhatIsNeeded(t *testing.T) {
	cases := []outlineCase{
		{"constants", "store", func(b *bench) { b.out.Store(b.U32(6).Times(7).Shl(2).Max(b.U32(3)).I64().Neg()) }},
		{"identities", "store", func(b *bench) {
			b.out.Store(b.U32(0).Add(b.x).Minus(0).Times(1).Over(1).Mask(1<<32 - 1).Or(b.U32(0)).Xor(b.U32(0)).Shl(0).Shr(0))
		}},
		{"zero minus is no identity", "sub store", func(b *bench) { b.out.Store(b.x.Neg()) }},
		{"a division by zero is left to the device", "div store", func(b *bench) { b.out.Store(b.U32(1).Over(0)) }},
		{"floats", "add mul store", func(b *bench) { b.out.Store(b.F64(1).Add(b.F64(0)).Mul(b.F64(1))) }},
		{"an identity copies a variable", "move move", func(b *bench) { b.x.Var().Plus(0) }},
		{"one width", "store", func(b *bench) { b.out.Store(FromBits(b.wide.I64().U64()).Bits()) }},
		{"narrowing what was widened", "convert store", func(b *bench) { b.out.Store(b.x.U64().U32()) }},
		{"narrowing a widened variable", "move convert convert store", func(b *bench) { b.out.Store(b.x.Var().U64().U32()) }},
		{"testing a widened predicate", "select if{barrier}", func(b *bench) { b.If(b.p.U32().IsNot(0), b.Barrier) }},
		{"negation", "if!{barrier} if{barrier}", func(b *bench) {
			b.If(b.p.Not(), b.Barrier)
			b.If(b.p.Not().Not(), b.Barrier)
		}},
		{"de Morgan", "or if!{barrier}", func(b *bench) { b.If(b.p.Not().And(b.q.Not()), b.Barrier) }},
		{"constant conditions", "barrier syncwarp", func(b *bench) {
			b.IfElse(b.p.Or(b.Bool(true)), b.Barrier, b.SyncWarp)
			b.IfElse(b.p.And(b.Bool(false)), b.Barrier, b.SyncWarp)
			b.If(b.U32(1).Above(2), b.Barrier)
		}},
		{"a break that never happens", "loop{break}", func(b *bench) {
			b.Loop("loop", func(loop *Label) {
				loop.BreakUnless(b.Bool(true))
				loop.Break()
			})
		}},
		{"a selection of one value", "store", func(b *bench) { b.out.Store(Select(b.p, b.x, Select(b.Bool(false), b.y, b.x))) }},
		{"a constant switch", "store", func(b *bench) { b.Switch(b.U32(5), 9, func(i int) { b.out.Store(b.U32(uint32(i))) }) }},
		{"a switch is a binary search", "lt if{lt if{barrier}{barrier}}{lt if{barrier}{barrier}}", func(b *bench) {
			b.Switch(b.x, 4, func(int) { b.Barrier() })
		}},
		{"a constant index", "store", func(b *bench) { b.out.Index(b.U32(3), 8).Store(b.x) }},
		{"an index beyond an offset's range", "index store", func(b *bench) { b.out.Index(b.U32(1<<30), 8).Store(b.x) }},
		{"constants across lanes", "store", func(b *bench) { b.out.Store(b.Bool(true).Ballot().FromLane(b.x)) }},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(newBench(c.body).entry.Body); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDefineGeneratesOnceAndRestoresItsParameters(t *testing.T) {
	generated := 0
	module := finish(t, func(b *bench) {
		for _, x := range []U32{b.x, b.y} {
			outside := x
			twice := b.Define("twice", Refs{&x}, func() {
				generated++
				b.Return(x.Add(x))
			})
			if x != outside {
				t.Error("the variable still stands for the parameter")
			}
			var result U32
			b.Call(twice, Refs{&result}, x)
			b.out.Store(result)
		}
	})
	if generated != 1 || len(module.Funcs) != 2 {
		t.Errorf("generated %d times:\n%s", generated, module)
	}
}

func TestEqualDataIsStoredOnce(t *testing.T) {
	module := finish(t, func(b *bench) {
		for _, text := range []string{"nine byte", "other", "nine byte"} {
			b.out.Store(b.Data("text", []byte(text)).U8())
		}
	})
	if len(module.Symbols) != 2 || string(module.Symbols[0].Data) != "nine byte\x00\x00\x00\x00\x00\x00\x00" {
		t.Errorf("want two symbols, padded to whole words:\n%s", module)
	}
}

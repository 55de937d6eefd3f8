package kernel_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

var edges = []uint64{0, 1, 2, 31, 32, 64, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<63 - 1, 1 << 63, 1<<64 - 1}

type foldable[T kernel.Integer] struct {
	name  string
	apply func(x, y kernel.Int[T]) kernel.U64
}

func foldables[T kernel.Integer]() []foldable[T] {
	type number = kernel.Int[T]
	arithmetic := func(name string, op func(x, y number) number) foldable[T] {
		return foldable[T]{name, func(x, y number) kernel.U64 { return op(x, y).U64() }}
	}
	comparison := func(name string, op func(x, y number) kernel.Bool) foldable[T] {
		return foldable[T]{name, func(x, y number) kernel.U64 { return op(x, y).U64() }}
	}
	return []foldable[T]{
		arithmetic("Add", number.Add), arithmetic("Sub", number.Sub), arithmetic("Mul", number.Mul),
		arithmetic("Min", number.Min), arithmetic("Max", number.Max),
		arithmetic("And", number.And), arithmetic("Or", number.Or), arithmetic("Xor", number.Xor),
		arithmetic("ShiftLeft", func(x, y number) number { return x.ShiftLeft(y.U32()) }),
		arithmetic("ShiftRight", func(x, y number) number { return x.ShiftRight(y.U32()) }),
		arithmetic("Not", func(x, _ number) number { return x.Not() }),
		arithmetic("Neg", func(x, _ number) number { return x.Neg() }),
		comparison("Eq", number.Eq), comparison("Ne", number.Ne), comparison("Lt", number.Lt),
		comparison("Le", number.Le), comparison("Gt", number.Gt), comparison("Ge", number.Ge),
		comparison("Within", func(x, _ number) kernel.Bool { return x.Within(2, 32) }),
		{"U32", func(x, _ number) kernel.U64 { return x.U32().U64() }},
		{"I32", func(x, _ number) kernel.U64 { return x.I32().U64() }},
		{"I64 then I32", func(x, _ number) kernel.U64 { return x.I64().I32().U64() }},
		{"F64", func(x, _ number) kernel.U64 { return x.F64().Bits() }},
	}
}

// A query must not change its answer when a parameter becomes a literal.
func TestFoldingAgreesWithTheDevice(t *testing.T) {
	t.Run("u32", testFolding[uint32])
	t.Run("s32", testFolding[int32])
	t.Run("u64", testFolding[uint64])
	t.Run("s64", testFolding[int64])
}

func testFolding[T kernel.Integer](t *testing.T) {
	ops, n := foldables[T](), uint32(len(edges))
	var table []byte
	for _, edge := range edges {
		table = binary.LittleEndian.AppendUint64(table, edge)
	}
	program := kerneltest.Build(t, 0, func(g *task.Graph) {
		b := g.B
		g.Do("apply each operation to each pair", func() {
			kerneltest.OpenOutput(g, b.U64(uint64(n*n)*uint64(len(ops))))
			b.For("pair", b.U32(0), b.U32(n*n), func(pair kernel.U32, _ *kernel.Label) {
				load := func(i kernel.U32) kernel.Int[T] { return kernel.Convert[T](b.Data("edges", table).Index(i, 8).U64()) }
				x, y := load(pair.Over(n)), load(pair.Rem(b.U32(n)))
				for i, op := range ops {
					kerneltest.Output(g, pair.Times(uint32(len(ops))).Plus(uint32(i))).Store(op.apply(x, y))
				}
			})
		})
	})
	executed := program.Must(t, testdevice.Open(t, testdevice.Options{}).Device)

	b := kernel.NewBuilder()
	for _, x := range edges {
		for _, y := range edges {
			for i, op := range ops {
				folded, ok := op.apply(kernel.Convert[T](b.U64(x)), kernel.Convert[T](b.U64(y))).Const()
				if !ok || folded != executed[i] {
					t.Errorf("%s(%d, %d) folds to %#x (%t), and runs to %#x", op.name, T(x), T(y), folded, ok, executed[i])
				}
			}
			executed = executed[len(ops):]
		}
	}
}

// A predicate is a constant, a register or a negated register, and each pair of forms takes its own way through
// the builder.
func TestPredicatesInEveryForm(t *testing.T) {
	type predicate struct {
		name  string
		value kernel.Bool
		truth func(p, q bool) bool
	}
	var all []predicate
	program := kerneltest.Build(t, 2, func(g *task.Graph) {
		g.Do("combine the predicates", func() {
			b := g.B
			p, q := kerneltest.Param(g, 0).Is(1), kerneltest.Param(g, 1).Is(1).Var()
			forms := []predicate{
				{"false", b.Bool(false), func(_, _ bool) bool { return false }},
				{"true", b.Bool(true), func(_, _ bool) bool { return true }},
				{"p", p, func(p, _ bool) bool { return p }},
				{"!p", p.Not(), func(p, _ bool) bool { return !p }},
				{"q", q, func(_, q bool) bool { return q }},
				{"!q", q.Not(), func(_, q bool) bool { return !q }},
			}
			for _, x := range forms {
				for _, y := range forms {
					name := func(op string) string { return fmt.Sprintf("%s %s %s", x.name, op, y.name) }
					all = append(all,
						predicate{name("and"), x.value.And(y.value), func(p, q bool) bool { return x.truth(p, q) && y.truth(p, q) }},
						predicate{name("or"), x.value.Or(y.value), func(p, q bool) bool { return x.truth(p, q) || y.truth(p, q) }},
						predicate{name("xor"), x.value.Xor(y.value), func(p, q bool) bool { return x.truth(p, q) != y.truth(p, q) }})
				}
			}
			q.Set(q.Not()) // which must not reach the results, even those that folded to q alone
			var words []kernel.U64
			for _, result := range all {
				words = append(words, result.value.U64())
			}
			kerneltest.Return(g, words...)
		})
	})
	device := testdevice.Open(t, testdevice.Options{})
	for args := range 4 {
		p, q := args&1, args>>1
		for i, word := range program.Must(t, device.Device, p, q) {
			if want := all[i].truth(p == 1, q == 1); (word == 1) != want {
				t.Errorf("with p = %d and q = %d, %s is %d", p, q, all[i].name, word)
			}
		}
	}
}

package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// array is dense state in the arena, which starts with any contents.
type array struct {
	// base is where item 0 would be, so that an array for some tables is indexed by the graph's own numbers.
	base task.Var
	size int
}

// extent gives the indexes of an array.
type extent func() (first, count kernel.U64)

// upTo is the extent of so many items from 0 on.
func upTo(count func() kernel.U64) extent {
	return func() (_, _ kernel.U64) {
		n := count()
		return n.Like(0), n
	}
}

func (l *lowerer) newArray(name string, size int) array { return array{l.G.NewVar(name), size} }

// allocate runs in the coordinator.
func (l *lowerer) allocate(a array, first, count kernel.U64) {
	a.base.Set(l.Arena.Alloc(count.Times(uint64(a.size))).Sub(first.Times(uint64(a.size))))
}

// arrayOf appends the step that allocates an array.
func (l *lowerer) arrayOf(what string, size int, indexes extent) array {
	a := l.newArray(what, size)
	l.G.Do("make room for the "+what, func() {
		first, count := indexes()
		l.allocate(a, first, count)
	})
	return a
}

func (a array) at(i kernel.U32) kernel.Ptr { return value.At(a.base.Get()).Index(i, a.size) }

// change points to an item that the task will write to.
func (a array) change(i kernel.U32) kernel.Ptr {
	a.base.Touch()
	return a.at(i)
}

// exchange swaps the contents of two arrays, in the coordinator.
func (a array) exchange(other array) { swap(a.base, other.base) }

func swap(one, other task.Var) {
	x := one.Get()
	one.Set(other.Get())
	other.Set(x)
}

// pair packs two numbers into a word, and unpair takes them out.
func pair(high, low kernel.U32) kernel.U64 { return high.U64().Shl(32).Or(low.U64()) }

func unpair(word kernel.U64) (high, low kernel.U32) { return word.Shr(32).U32(), word.U32() }

// raise and lower move a word that many lanes may want to move. Looking first keeps them from queueing at its address.
func raise[T kernel.Integer](word kernel.Ptr, known, x kernel.Int[T]) {
	x.Builder().If(x.Gt(known), func() { kernel.AtomicMax(word, x) })
}

func lower[T kernel.Integer](word kernel.Ptr, known, x kernel.Int[T]) {
	x.Builder().If(x.Lt(known), func() { kernel.AtomicMin(word, x) })
}

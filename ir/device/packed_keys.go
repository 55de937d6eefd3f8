package device

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// packedKeys reads the words of a record's key as one long number that orders as they do. Each word gives its distance
// from the least, without the low bits that all records share. So a month and a price take 4 and 24 bits, not 128.
type packedKeys struct {
	words func(record kernel.U32) []kernel.U64
	// extents holds an extent for each word, and bits is the length of the number.
	extents []task.Var
	bits    task.Var
}

// An extent is the greatest value of a word and the union of its bits, and then the same for its complement.
const extentWords = 4

// measureKeys appends the task that finds the extents.
func (a *Arena) measureKeys(count func() kernel.U64, words func(record kernel.U32) []kernel.U64) *packedKeys {
	b, k := a.b, &packedKeys{words: words, bits: a.g.NewVar("key bits")}
	a.g.Add(task.Task{
		Name: "measure", Comment: "find the bits in which the keys differ", Body: func(w *task.Warp) { k.measure(a.g, w) },
		Prepare: func() kernel.U64 {
			for _, extent := range k.extents {
				for i := range extentWords {
					extent.Change().Plus(8 * i).Store(b.U64(0))
				}
			}
			return count()
		},
		Finish: func() {
			_, bits := k.fields(b)
			k.bits.Set(bits.U64())
		},
	})
	return k
}

func (k *packedKeys) measure(g *task.Graph, w *task.Warp) {
	b, prologue := g.B, g.B.Reserve()
	var seen []kernel.U64
	widen := func(by []kernel.U64) {
		for i := 0; i < len(seen); i += 2 {
			seen[i].Set(seen[i].Max(by[i]))
			seen[i+1].Set(seen[i+1].Or(by[i+1]))
		}
	}
	w.Each(func(record kernel.U32) {
		var mine []kernel.U64
		for _, word := range k.words(record) {
			flipped := word.Not()
			mine, k.extents = append(mine, word, word, flipped, flipped), append(k.extents, g.NewRecord("key extent", 8*extentWords))
		}
		b.In(prologue, func() {
			for range mine {
				seen = append(seen, b.U64(0).Var())
			}
		})
		widen(mine)
	})
	Butterfly(seen, widen)
	b.If(b.Lane().Is(0), func() {
		// Few warps widen an extent, and loads of one address do not queue as atomic operations do.
		for i := 0; i < len(seen); i += 2 {
			at := w.Counter(k.extents[i/extentWords]).Plus(i % extentWords * 8)
			greatest, union := at.U64(), at.Plus(8).U64()
			b.If(seen[i].Gt(greatest), func() { kernel.AtomicMax(at, seen[i]) })
			b.If(seen[i+1].Or(union).Ne(union), func() { kernel.AtomicOr(at.Plus(8), seen[i+1]) })
		}
	})
}

// field says how a word goes into the number.
type field struct {
	least          kernel.U64
	shared, offset kernel.U32
}

func (k *packedKeys) fields(b *kernel.Builder) (fields []field, bits kernel.U32) {
	fields, bits = make([]field, len(k.extents)), b.U32(0)
	for i, extent := range slices.Backward(k.extents) {
		at := extent.Read()
		least, shared := at.Plus(16).U64().Not(), at.Plus(8).U64().And(at.Plus(24).U64()).TrailingZeros()
		fields[i] = field{least, shared, bits}
		bits = bits.Plus(64).Sub(at.U64().Sub(least).ShiftRight(shared).LeadingZeros())
	}
	return fields, bits
}

// reader returns what gives the 64 bits of a record's number from a bit on. Call it before a task's loop.
func (k *packedKeys) reader(from kernel.U32) func(record kernel.U32) kernel.U64 {
	b := from.Builder()
	fields, _ := k.fields(b)
	return func(record kernel.U32) kernel.U64 {
		bits := b.U64(0)
		for i, word := range k.words(record) {
			f := fields[i]
			x := word.Sub(f.least).ShiftRight(f.shared)
			// Of two shifts that differ, one is negative, and so shifts everything out.
			bits = bits.Or(x.ShiftLeft(f.offset.Sub(from))).Or(x.ShiftRight(from.Sub(f.offset)))
		}
		return bits
	}
}

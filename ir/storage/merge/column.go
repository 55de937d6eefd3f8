package merge

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A form says how a cell holds its payload. The runtime's storage package has the same numbers.
const (
	formInt8 = iota
	formInt16
	formInt32
	formWord
	formUint8
	formUint16
	formUint32
	formFloat
	// formString is a cell of the dictionary, whose payload here is the cell itself. formStringWord has that in a word.
	formString
	formStringWord
	forms
)

// cells is an array of cells of any form.
type cells struct {
	e     *entry
	array kernel.Ptr
	form  kernel.U32
}

func (e *entry) cells() cells { return cells{e, e.input("cells"), e.number("form")} }

func (c cells) payload(i kernel.U32) kernel.U64 {
	word := c.e.U64(0).Var()
	c.e.Switch(c.form, forms, func(form int) {
		switch form {
		case formFloat:
			word.Set(c.array.Index(i, 4).F32().Bits())
		case formUint8:
			word.Set(c.array.Index(i, 1).U8().U64())
		case formUint16:
			word.Set(c.array.Index(i, 2).U16().U64())
		case formUint32, formString:
			word.Set(c.array.Index(i, 4).U32().U64())
		case formWord, formStringWord:
			word.Set(c.array.Index(i, 8).U64())
		default:
			word.Set(c.array.Index(i, 1<<form).Signed(1 << form).U64())
		}
	})
	return word
}

// fill sets words of 32 bits.
func fill(e *entry) {
	to, value := e.output("to"), e.number("value")
	e.each(func(i kernel.U32) { to.Index(i, 4).Store(value) })
}

// widen turns a caller's cells into payloads. Its validity, if it has any, is read by bytes from bit first.
func widen(e *entry) {
	to, from, valid, first := e.output("to"), e.cells(), e.input("valid"), e.number("first")
	e.each(func(i kernel.U32) {
		word := from.payload(i)
		e.If(given(valid), func() {
			at := first.Add(i)
			e.If(valid.Index(at.Shr(3), 1).U8().ShiftRight(at.Mask(7)).Mask(1).Is(0), func() { word.Set(e.U64(0)) })
		})
		to.Index(i, 8).Store(word)
	})
}

// place stores the payload of row rows[j] in cell positions[j]. Both lists are optional. If there is an array with a byte
// for the validity of each cell, it sets that too, by the rows' nulls.
func place(e *entry) {
	to, form, payloads, rows, positions := e.output("to"), e.number("form"), e.input("payloads"), e.input("rows"), e.input("positions")
	valid, nulls := e.output("valid"), e.input("nulls")
	e.each(func(j kernel.U32) {
		row, position := e.through(rows, j), e.through(positions, j)
		word := payloads.Index(row, 8).U64()
		e.Switch(form, formStringWord, func(form int) {
			switch form {
			case formInt8, formUint8:
				to.Index(position, 1).StoreU8(word.U32())
			case formInt16, formUint16:
				to.Index(position, 2).StoreU16(word.U32())
			case formWord:
				to.Index(position, 8).Store(word)
			case formFloat:
				to.Index(position, 4).Store(kernel.FromBits(word).Single())
			default:
				to.Index(position, 4).Store(word.U32())
			}
		})
		e.If(given(valid), func() { valid.Index(position, 1).StoreU8(e.hasBit(nulls, row).Not().U32()) })
	})
}

// unpack is move for bits, each of which becomes a byte.
func unpack(e *entry) {
	to, bits, first, s := e.output("to"), e.input("bits"), e.number("first"), e.splice("items")
	e.eachAhead(func(i kernel.U32) func() {
		value, moved := bit(bits, first.Add(i)), s.fetch(first.Add(i))
		return func() {
			position := moved()
			e.If(position.IsNot(none), func() { to.Index(position, 1).StoreU8(value.U32()) })
		}
	})
}

// pack turns bytes into bits. The first few, as many as skipped, have no byte and become zero.
func pack(e *entry) {
	to, bytes, skipped := e.output("to"), e.input("bytes"), e.number("skipped")
	e.eachTile(e.runs(kernel.WarpSize), func(tile kernel.U32) {
		i, set := tile.Shl(5).Add(e.Lane()), e.Bool(false).Var()
		e.If(i.Ge(skipped).And(i.Lt(e.n)), func() { set.Set(bytes.Index(i.Sub(skipped), 1).U8().IsNot(0)) })
		word := set.Ballot()
		e.If(e.Lane().Is(0), func() { to.Index(tile, 4).Store(word) })
	})
}

// The marks of the words of a column's objects, as the runtime's layout package writes them. Other words have zero.
const (
	markSequence = 1
	markString   = 2
)

// relocate copies words, and corrects the addresses among them: sequences have moved by a distance, and strings by a splice
// of the dictionary's words. Without marks, each word is a column's cell: the address of a sequence, or zero.
func relocate(e *entry) {
	to, from, marks, distance := e.output("to"), e.input("from"), e.input("marks"), e.word("distance")
	oldDictionary, newDictionary, s := e.word("oldDictionary"), e.word("newDictionary"), e.splice("strings")
	e.each(func(i kernel.U32) {
		word, kind := from.Index(i, 8).U64().Var(), e.U32(markSequence).Var()
		e.If(given(marks), func() { kind.Set(marks.Index(i, 1).U8()) })
		e.If(kind.Is(markSequence).And(word.IsNot(0)), func() { word.Set(word.Add(distance)) })
		e.If(kind.Is(markString), func() {
			word.Set(newDictionary.Add(s.moved(word.Sub(oldDictionary).Over(abi.ObjectAlign).U32()).U64().Times(abi.ObjectAlign)))
		})
		to.Index(i, 8).Store(word)
	})
}

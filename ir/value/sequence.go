package value

import (
	"encoding/binary"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Seq is a sequence object: what a list, a map, a path, an interval and a composite value are made of.
type Seq struct{ Addr kernel.U64 }

// Seq reads the payload of one of those.
func (v Value) Seq() Seq { return Seq{v.Bits} }

// Elem returns the type of the items of a list.
func (v Value) Elem() abi.Type {
	if v.Type.Elem == nil {
		return typed.Anything
	}
	return *v.Type.Elem
}

// Len is the number of items.
func (s Seq) Len() kernel.U32 { return At(s.Addr).U32() }

// SetLen shortens a new sequence.
func (s Seq) SetLen(length kernel.U32) { At(s.Addr).Store(length) }

func (s Seq) payload(i kernel.U32) kernel.Ptr { return At(s.Addr).Plus(abi.ObjectHeader).Index(i, 8) }

func (s Seq) tag(i kernel.U32) kernel.Ptr { return s.payload(At(s.Addr).Plus(4).U32()).Index(i, 1) }

// Item reads an item, which is known to have type t.
func (s Seq) Item(i kernel.U32, t abi.Type) Value {
	return Tagged(t, s.tag(i).U8(), s.payload(i).U64())
}

// Put writes an item of a new sequence.
func (e *Env) Put(s Seq, i kernel.U32, v Value) {
	e.escape(v.Type)
	s.payload(i).Store(v.Payload())
	s.tag(i).StoreU8(v.Tag())
}

func sequenceBytes(capacity kernel.U64) kernel.U64 {
	return capacity.Times(9).RoundUp(abi.ObjectAlign).Plus(abi.ObjectHeader)
}

func sequenceHeader(length kernel.U64) kernel.U64 { return length.Shl(32).Or(length) }

// NewSeq allocates a sequence of this length. Put each item, or SetLen to leave the last ones out.
func (e *Env) NewSeq(length kernel.U64) Seq {
	e.FailIf(length.Above(MaxLength), abi.FaultLimit, "a list is too long")
	s := Seq{e.Alloc(sequenceBytes(length))}
	At(s.Addr).Store(sequenceHeader(length))
	return s
}

// SeqOf returns a sequence of these items. One of constants is made once, not for each row.
func (e *Env) SeqOf(items ...Value) Seq {
	b := e.B
	if object, ok := constantSequence(items); ok {
		return Seq{b.Data("list", object).Addr()}
	}
	s := e.NewSeq(b.U64(uint64(len(items))))
	tags := s.payload(b.U32(uint32(len(items))))
	for i, item := range items {
		e.escape(item.Type)
		s.payload(b.U32(uint32(i))).Store(item.Payload())
		tags.Plus(i).StoreU8(item.Tag())
	}
	return s
}

func constantSequence(items []Value) (object []byte, ok bool) {
	object = binary.LittleEndian.AppendUint64(nil, uint64(len(items))<<32|uint64(len(items)))
	var tags []byte
	for _, item := range items {
		bits, knownBits := item.Payload().Const()
		tag, knownTag := item.Tag().Const()
		if !knownBits || !knownTag {
			return nil, false
		}
		object, tags = binary.LittleEndian.AppendUint64(object, bits), append(tags, byte(tag))
	}
	return append(object, tags...), true
}

// Each runs body on the items of a sequence, which have type t.
func (e *Env) Each(s Seq, t abi.Type, body func(i kernel.U32, item Value, loop *kernel.Label)) {
	e.B.For("item", e.B.U32(0), s.Len(), func(i kernel.U32, loop *kernel.Label) { body(i, s.Item(i, t), loop) })
}

// CopyItems copies count items of from, starting at start, into a new sequence at position at.
func (e *Env) CopyItems(to Seq, at kernel.U32, from Seq, start, count kernel.U32) {
	e.Routine("copy_items", kernel.Refs{&to.Addr, &at, &from.Addr, &start, &count}, nil, func(*kernel.Label) {
		e.B.For("item", e.B.U32(0), count, func(i kernel.U32, _ *kernel.Label) {
			to.payload(at.Add(i)).Store(from.payload(start.Add(i)).U64())
			to.tag(at.Add(i)).StoreU8(from.tag(start.Add(i)).U8())
		})
	})
}

// Growing is a list whose length is not known ahead.
type Growing struct{ Seq }

// NewGrowing starts an empty list, which takes no memory yet.
func (e *Env) NewGrowing() Growing { return Growing{Seq{e.SeqOf().Addr.Var()}} }

// Push appends an item.
func (e *Env) Push(list Growing, item Value) {
	length := list.Len()
	e.B.If(length.Eq(At(list.Addr).Plus(4).U32()), func() {
		larger := e.NewSeq(length.U64().Times(2).Plus(4))
		e.CopyItems(larger, e.B.U32(0), list.Seq, e.B.U32(0), length)
		list.Addr.Set(larger.Addr)
	})
	e.Put(list.Seq, length, item)
	list.SetLen(length.Plus(1))
}

// MapValue returns the value of a key in a map, or null.
func (e *Env) MapValue(entries Seq, key Str) Value {
	var tag kernel.U32
	var bits kernel.U64
	e.Routine("map_value", kernel.Refs{&entries.Addr, &key.Addr}, kernel.Refs{&tag, &bits}, func(done *kernel.Label) {
		e.B.For("entry", e.B.U32(0), entries.Len().Shr(1), func(i kernel.U32, _ *kernel.Label) {
			e.B.If(e.SameText(Str{entries.payload(i.Times(2)).U64()}, key), func() {
				found := entries.Item(i.Times(2).Plus(1), typed.Anything)
				tag.Set(found.tag)
				bits.Set(found.Bits)
				done.Break()
			})
		})
	})
	return Tagged(typed.Anything, tag, bits)
}

// isSequence holds for the tags of values that are sequences.
func isSequence(tag kernel.U32) kernel.Bool {
	return tag.Within(uint32(abi.Interval), uint32(abi.Blob))
}

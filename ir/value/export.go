package value

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Outlet says where a result's objects go. Its functions generate code in any routine, so they read only the frame.
type Outlet struct {
	// Top returns the generic address of the word that counts the output's bytes in use. It runs in the task.
	Top func() kernel.U64
	// An object is written so many bytes from the address that it will have, and ends at most Room bytes into the output.
	Detour, Room func() kernel.U64
}

// Export returns the payloads that stand for values in a result, after copying what they refer to into the
// outlet, of which a kernel has one.
//
// It must come after all other code, since it prepares only for the nodes and relationships that were put into
// sequences or ANY so far.
func (e *Env) Export(values []Value, outlet Outlet) []kernel.U64 {
	e.outlet = outlet
	top := outlet.Top
	for _, v := range values {
		e.escape(v.Type)
	}
	payloads := make([]kernel.U64, len(values))
	for i, v := range values {
		switch {
		case v.Interned || v.Kind() < abi.Node:
			payloads[i] = v.Payload()
		case v.Kind() == abi.String:
			payloads[i] = e.Unless(v.Null, v.Type, func() Value { return e.exportString(v.Str(), top()).Value() }).Payload()
		default:
			payloads[i] = e.exportDeeply(v, top())
		}
	}
	return payloads
}

// Admit notes that parameters may bring elements of any table.
func (e *Env) Admit() {
	e.escaped = Tables{slices.Clone(e.reachable.Nodes), slices.Clone(e.reachable.Rels)}
}

func (e *Env) allocOutput(bytes, top kernel.U64) kernel.U64 {
	at := kernel.AddTogether(kernel.PtrTo(kernel.Generic, top), bytes)
	e.B.If(at.Add(bytes).Gt(e.outlet.Room()), func() {
		outgrown := e.outlet.Room().Eq(e.G.Request(abi.RequestOutputBytes))
		e.Raise(kernel.Select(outgrown, e.B.U32(abi.CodeNeedOutput), e.B.U32(abi.CodeNeedArena)))
	})
	return e.G.Request(abi.RequestOutput).Add(at)
}

func (e *Env) detoured(address kernel.U64) kernel.U64 { return address.Add(e.outlet.Detour()) }

func (e *Env) exportString(s Str, top kernel.U64) (copied Str) {
	e.Routine("export_string", kernel.Refs{&s.Addr, &top}, kernel.Refs{&copied.Addr}, func(done *kernel.Label) {
		copied.Addr.Set(s.Addr)
		done.BreakIf(e.Storage.InDictionary(s.Addr))
		count := words(s.Len()).Plus(1)
		copied.Addr.Set(e.allocOutput(count.U64().Times(8), top))
		e.B.For("word", count.Like(0), count, func(i kernel.U32, _ *kernel.Label) {
			At(e.detoured(copied.Addr)).Index(i, 8).Store(At(s.Addr).Index(i, 8).U64())
		})
	})
	return copied
}

func (e *Env) exportDeeply(v Value, top kernel.U64) (root kernel.U64) {
	b := e.B
	tag, bits := v.Tag(), v.Payload()
	e.Routine("export", kernel.Refs{&tag, &bits, &top}, kernel.Refs{&root}, func(done *kernel.Label) {
		x, d := e.cursor(tag, bits), e.newDescent()
		// The output is never read, since it may be across the bus. So place points to where the payload of x belongs.
		place := b.U64(0).Var()
		b.Loop("item", func(*kernel.Label) {
			payload, nested := x.Bits.Var(), isSequence(x.tag).Var()
			b.If(x.Is(abi.String), func() { payload.Set(e.exportString(x.Str(), top).Addr) })
			for _, t := range []abi.Type{{Kind: abi.Node, Tables: e.escaped.Nodes}, {Kind: abi.Rel, Tables: e.escaped.Rels}} {
				b.If(b.Bool(len(t.Tables) > 0).And(x.Is(t.Kind)), func() {
					x.Bits.Set(e.record(Of(t, x.Bits.Fixed())).Addr)
					nested.Set(b.Bool(true))
				})
			}
			b.If(nested, func() {
				length := x.Seq().Len().U64()
				payload.Set(e.allocOutput(sequenceBytes(length), top))
				// No byte stays unset, since the objects may be copied by words.
				At(e.detoured(payload)).Add(sequenceBytes(length)).Plus(-8).Store(b.U64(0))
				At(e.detoured(payload)).Store(sequenceHeader(length))
				d.enter(x.Seq(), Seq{e.detoured(payload)})
			})
			b.IfElse(place.Is(0), func() { root.Set(payload) }, func() { At(place).Store(payload) })
			at := d.advance(d.first.Len, nil, done)
			e.Set(x, d.first.Item(at, typed.Anything))
			place.Set(d.second.payload(at).Addr())
			d.second.payload(d.first.Len()).Index(at, 1).StoreU8(x.tag)
		})
	})
	return root
}

// record returns the sequence that stands for a node or a relationship in a result.
func (e *Env) record(element Value) Seq {
	b := e.B
	record := b.U64(0).Var()
	target := b.U32(0)
	if element.Kind() == abi.Rel {
		target = e.Storage.Target(element.Number())
	}
	e.ByTable(element, nil, func(table int) {
		items := make([]Value, abi.ElementColumns)
		items[abi.ElementTable] = Int(b.I64(int64(table)))
		items[abi.ElementNumber], items[abi.ElementTarget] = Int(element.Int()), Int(target.I64())
		if e.IsWide(element.Kind(), table) {
			record.Set(e.wideRecord(element, table, items).Addr)
			return
		}
		for column := range e.Columns(element.Kind(), table) {
			items = append(items, e.Cell(element, table, column))
		}
		record.Set(e.SeqOf(items...).Addr)
	})
	return Seq{record}
}

package operator

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// gathering is the state of an aggregate that needs all its values. They are kept as items, each with its group,
// and later tasks put them into a list for each group. With DISTINCT, the items are the entries of the table of
// what was seen.
type gathering struct {
	item *pipeline.Record
	// length counts a group's items, and list receives the address of its list.
	length, list cell
	// byValue sorts the list by its items, rather than by the rank of their rows.
	byValue bool
}

// The header of an item holds its row's rank or, if the list has no order, its place there.
const itemHeader = 8

func itemKeys(m member) []value.Value { return []value.Value{pipeline.Number(m.group), m.inputs[0]} }

func (a *aggregate) ordered() bool { return a.Rank != nil || a.byValue }

// collect sets up collect, or an aggregate that is computed from the list. It returns the inputs.
func (g *grouping) collect(r *pipeline.Row, a *aggregate, arg value.Value) []value.Value {
	a.length, a.list = g.newCell(owned), g.newCell(owned)
	if a.seen != nil {
		a.seen.Header = itemHeader
		a.items, a.item = a.seen.Buffer, &a.seen.Record
	} else {
		a.items, a.item = g.Room.NewBuffer(0), new(g.NewRecord())
	}
	list := func(entry kernel.Ptr) value.Seq { return value.Seq{Addr: a.list.read(entry)} }
	a.add = func(*pipeline.Pipe, member) {}
	inputs := []value.Value{arg}
	switch a.Func {
	case typed.Collect:
		a.result = func(entry kernel.Ptr) value.Value { return value.Of(a.Var.Type, list(entry).Addr) }
		if a.Rank != nil {
			inputs = append(inputs, g.l.Eval(r, a.Rank))
		}
	default:
		fraction := g.newCell(greatest)
		a.byValue, inputs = true, append(inputs, g.fraction(r, a))
		a.add = func(p *pipeline.Pipe, m member) { g.contribute(p, m, fraction, m.inputs[1].Bits) }
		a.result = func(entry kernel.Ptr) value.Value {
			return g.percentile(a, list(entry), kernel.FromBits(fraction.read(entry)))
		}
	}
	return inputs
}

func (a *aggregate) startItem(header kernel.Ptr, m member) {
	if a.items != nil && a.Rank != nil {
		header.Store(m.inputs[1].Bits)
	}
}

// countItem returns the item's place in its group. All lanes must call it.
func (g *grouping) countItem(a *aggregate, m member) kernel.U64 {
	return device.TakeEach[uint64](m.group, func() kernel.Ptr { return a.length.word(g.entries.Change(m.group), 0) }, m.live)
}

func (g *grouping) keepItem(p *pipeline.Pipe, a *aggregate, m member) {
	a.item.Layout = value.LayoutOf(itemKeys(m))
	a.items.Stride = a.item.After(itemHeader)
	place := g.countItem(a, m)
	a.items.Append(p.Warp, m.live, func(at kernel.Ptr) {
		at.Store(place)
		a.startItem(at, m)
		a.item.Write(at, g.Kept(p, itemKeys(m)))
	})
}

func (g *grouping) keepDistinctItem(a *aggregate, m member, found device.Inserted) {
	place := g.countItem(a, m)
	if a.Rank != nil {
		g.B.If(found.OK, func() { kernel.AtomicMin(a.items.Change(found.Entry), m.inputs[1].Int()) })
	} else {
		g.B.If(found.Fresh, func() { a.items.Change(found.Entry).Store(place) })
	}
}

// makeLists appends the tasks that turn an aggregate's items into lists.
func (g *grouping) makeLists(a *aggregate) {
	g.B.Source = a.Span
	load := func(i kernel.U32) (group kernel.U32, v value.Value, header kernel.U64) {
		keys := a.item.Layout.Load(g.Env, a.items.At(i).Plus(a.item.Offset))
		return keys[0].Number(), keys[1], a.items.At(i).U64()
	}
	g.EachItem("allocate", "allocate each group's list", g.entries.Count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		entry := g.entries.Change(i)
		a.list.word(entry, 0).Store(g.NewSeq(a.length.read(entry)).Addr)
	})
	var order device.Order
	if a.ordered() {
		order = g.l.rank(ranking{
			note: "sort the items of " + a.Var.String(), count: a.items.Count.Get, arena: g.Arena, descending: func(int) bool { return false },
			keys: func(i kernel.U32) []value.Value {
				group, v, rank := load(i)
				if !a.byValue {
					v = value.Int(rank.I64())
				}
				return []value.Value{pipeline.Number(group), v}
			},
		})
	}
	g.EachItem("scatter", "put each item in its list", a.items.Count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		item := i
		if a.ordered() {
			item = order.At(i)
		}
		group, v, header := load(item)
		entry, place := g.entries.Change(group), header.U32()
		if a.ordered() {
			place = i
			if !g.alone() {
				place = g.l.placeInRun(i, func(rank kernel.U32) kernel.U32 {
					group, _, _ := load(order.At(rank))
					return group
				})
			}
		}
		g.Put(value.Seq{Addr: a.list.read(entry)}, place, v)
	})
}

// fraction evaluates and checks the second argument of a percentile.
func (g *grouping) fraction(r *pipeline.Row, a *aggregate) value.Value {
	v := g.l.Eval(r, a.Percentile)
	x := expr.AsFloat(v)
	valid := v.Is(abi.Int64).Or(v.Is(abi.Double)).And(x.Ge(x.Like(0))).And(x.Le(x.Like(1)))
	g.FailIf(valid.Not(), abi.FaultArgument, "a percentile must be a number from 0 to 1")
	return value.Float(x.Abs())
}

func (g *grouping) percentile(a *aggregate, sorted value.Seq, fraction kernel.F64) value.Value {
	n := sorted.Len()
	return g.Unless(n.Is(0), a.Var.Type, func() value.Value {
		if a.Func == typed.PercentileDisc {
			rank := fraction.Mul(n.F64()).Ceil().I64().U32()
			return sorted.Item(rank.Max(n.Like(1)).Minus(1), a.Var.Type.NotNull())
		}
		at := fraction.Mul(n.Minus(1).F64())
		item := func(i kernel.F64) kernel.F64 { return expr.AsFloat(sorted.Item(i.I64().U32(), typed.Anything)) }
		below, above, part := item(at.Floor()), item(at.Ceil()), at.Sub(at.Floor())
		return value.Float(kernel.Select(part.Eq(part.Like(0)), below, below.Mul(part.Like(1).Sub(part)).Add(above.Mul(part))))
	})
}

package operator

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// gathering is the state of an aggregate that needs all its values. They are kept as items, each with its group. With
// DISTINCT, the items are the entries of the table of what was seen.
type gathering struct {
	items  *device.Buffer
	item   *pipeline.Record
	header int
	// length, which only collect has, counts a group's items.
	length cell
	// finish appends the tasks that follow the last item.
	finish func()
	// earlier is set if every item of the input gives one, which then needs no counter. It counts those of earlier windows.
	earlier *task.Var
}

// The header of a collected item holds its row's rank or, if the list has no order, its place there.
const itemHeader = 8

type item struct {
	group  kernel.U32
	value  value.Value
	header kernel.U64
}

func (g *grouping) itemKeys(m member) []value.Value {
	if g.alone() {
		return m.inputs[:1]
	}
	return []value.Value{m.inputs[0], pipeline.Number(m.group)}
}

func (g *grouping) loadItem(a *aggregate, i kernel.U32) item {
	keys := a.item.Layout.Load(g.Env, a.items.At(i).Plus(a.item.Offset))
	loaded := item{group: g.B.U32(0), value: keys[0]}
	if !g.alone() {
		loaded.group = keys[1].Number()
	}
	if a.header > 0 {
		loaded.header = a.items.At(i).U64()
	}
	return loaded
}

func (g *grouping) gatherItems(a *aggregate, header int) {
	if a.header = header; a.seen != nil {
		a.seen.Header = header
		a.items, a.item = a.seen.Buffer, &a.seen.Record
	} else {
		a.items, a.item = g.Room.NewBuffer(0), new(g.NewRecord())
	}
}

// collect puts the items into a list for each group. It returns the inputs.
func (g *grouping) collect(r *pipeline.Row, a *aggregate, arg value.Value) []value.Value {
	g.gatherItems(a, itemHeader)
	a.length = g.newCell(owned)
	list := g.newCell(owned)
	a.add = func(*pipeline.Pipe, member) {}
	a.finish = func() { g.makeLists(a, list) }
	a.result = func(entry kernel.Ptr) value.Value { return value.Of(a.Var.Type, list.read(entry)) }
	if a.Rank != nil {
		return []value.Value{arg, g.l.Eval(r, a.Rank)}
	}
	return []value.Value{arg}
}

// countItem returns a collected item's place in its group. All lanes must call it.
func (g *grouping) countItem(a *aggregate, m member) kernel.U64 {
	return device.TakeEach[uint64](m.group, func() kernel.Ptr { return a.length.word(g.entries.Change(m.group), 0) }, m.live)
}

func (g *grouping) keepItem(p *pipeline.Pipe, a *aggregate, m member) {
	a.item.Layout = value.LayoutOf(g.itemKeys(m))
	a.items.Stride = a.item.After(a.header)
	var header kernel.U64
	if a.header > 0 {
		if header = g.countItem(a, m); a.Rank != nil {
			header = m.inputs[1].Bits
		}
	}
	fill := func(at kernel.Ptr) {
		if a.header > 0 {
			at.Store(header)
		}
		a.item.Write(at, g.Kept(p, g.itemKeys(m)))
	}
	if !g.planned.Bulk || g.IsSparse(g.Input) || g.Input.First != nil || !a.KeepNulls && !m.inputs[0].Null.IsFalse() {
		a.items.Append(p.Warp, m.live, fill)
		return
	}
	a.earlier = new(g.G.NewVar("items of earlier windows"))
	g.B.If(m.live, func() { fill(a.items.Change(a.earlier.U32().Add(p.Place()))) })
}

// openItems makes room, in the coordinator, for the items of a round that has so many rows.
func (g *grouping) openItems(a *aggregate, rows kernel.U64) {
	g.AtFirst(func() { a.items.Open(g.Bound()) })
	if a.earlier != nil {
		a.earlier.Set(a.items.Count.Get())
		a.items.Count.Set(a.earlier.Get().Add(rows))
		a.items.CheckOverflow()
	}
}

func (g *grouping) keepDistinctItem(a *aggregate, m member, found device.Inserted) {
	place := g.countItem(a, m)
	if a.Rank != nil {
		g.B.If(found.OK, func() { kernel.AtomicMin(a.items.Change(found.Entry), m.inputs[1].Int()) })
	} else {
		g.B.If(found.Fresh, func() { a.items.Change(found.Entry).Store(place) })
	}
}

// sortItems orders the items by their group, and then by a key that is like a given value.
func (g *grouping) sortItems(a *aggregate, like value.Value, key func(item) value.Value) device.Order {
	keys := func(group kernel.U32, key value.Value) []value.Value {
		if g.alone() {
			return []value.Value{key}
		}
		return []value.Value{pipeline.Number(group), key}
	}
	return g.l.rank(ranking{
		note: "sort the items of " + a.Var.String(), count: a.items.Count.Get, arena: g.Arena, bulk: g.planned.Bulk,
		like: keys(g.B.U32(0), like), descending: func(int) bool { return false },
		keys: func(i kernel.U32) []value.Value {
			it := g.loadItem(a, i)
			return keys(it.group, key(it))
		},
	})
}

// makeLists appends the tasks that turn an aggregate's items into lists, whose addresses go into a cell.
func (g *grouping) makeLists(a *aggregate, list cell) {
	g.EachItem("allocate", "allocate each group's list", g.entries.Count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		entry := g.entries.Change(i)
		list.word(entry, 0).Store(g.NewSeq(a.length.read(entry)).Addr)
	})
	placed := func(i kernel.U32) (item, kernel.U32) {
		unordered := g.loadItem(a, i)
		return unordered, unordered.header.U32()
	}
	if a.Rank != nil {
		order := g.sortItems(a, value.Int(g.B.I64(0)), func(it item) value.Value { return value.Int(it.header.I64()) })
		at := func(rank kernel.U32) item { return g.loadItem(a, order.At(rank)) }
		placed = func(rank kernel.U32) (item, kernel.U32) {
			if g.alone() {
				return at(rank), rank
			}
			return at(rank), g.l.placeInRun(rank, func(rank kernel.U32) kernel.U32 { return at(rank).group })
		}
	}
	g.EachItem("scatter", "put each item in its list", a.items.Count.Get, func(_ *pipeline.Pipe, i kernel.U32) {
		it, place := placed(i)
		g.Put(value.Seq{Addr: list.read(g.entries.Change(it.group))}, place, it.value)
	})
}

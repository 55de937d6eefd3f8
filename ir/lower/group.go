package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// grouping lowers a Group. A group is an entry: the cells of its aggregates, then its keys. Without keys there is
// no table, but an entry for each origin. With no origins either, each lane adds up in registers until its warp
// is done.
type grouping struct {
	*gatherer
	step *logical.Group
	// limit, if set, is the most groups that are needed. In an origin, quota counts them instead.
	limit func() kernel.U64
	quota *quota
	// keyVars includes the origin, if there is one.
	keyVars []*typed.Var
	table   *keyed
	entries *device.Buffer
	// mostGroups bounds their number, in the coordinator.
	mostGroups func() kernel.U64

	cells      []cell
	cellBytes  int
	aggregates []*aggregate
	// totals holds each cell's variables, where there are no keys.
	totals map[cell][]kernel.U64
	// framed is the only entry, if it is in the state and not in entries.
	framed *task.Var
}

func (l *lowerer) group(s stream, planned *physical.Step, step *logical.Group) stream {
	if counted, ok := l.countItems(s, step); ok {
		return counted
	}
	g := &grouping{gatherer: l.gather(s), step: step, quota: l.quotas[planned], totals: map[cell][]kernel.U64{}}
	if g.quota != nil {
		g.enough = g.quota.allMet
	} else if planned.Limit != nil {
		g.limit = l.bounds[planned.Limit].end.Get
		g.enough = func() kernel.Bool { return g.entries.Count.Get().Ge(g.limit()) }
	}
	for _, key := range step.Keys {
		g.keyVars = append(g.keyVars, key.Var)
	}
	if len(g.keyVars) > 0 {
		if o := s.origin(); o != nil {
			g.keyVars = append(g.keyVars, o.variable)
		}
		g.table = g.newTable()
		g.entries = g.table.Buffer
	} else {
		g.entries = g.room.NewBuffer(0)
	}
	g.run(sink{name: "group", note: step.String(), take: g.take, put: g.put, flush: g.flush, setup: g.setup, open: g.open, close: g.close})
	g.finish(g.trim)
	for _, a := range g.aggregates {
		if a.items != nil {
			g.makeLists(a)
		}
	}
	if g.alone() {
		return l.unit().then("read the group", true, func(r *row) { g.results(r, g.onlyEntry()) })
	}
	group := l.hidden("group")
	groups := s.from("read the groups", g.entries.Count.Get, func(r *row, i kernel.U32) {
		r.setNumber(group, i)
		entry := g.entries.At(i)
		if g.table != nil {
			for k, key := range g.table.keysOf(entry) {
				r.set(g.keyVars[k], key)
			}
		} else {
			r.setNumber(s.origin().variable, i)
		}
	}).then("", true, func(r *row) { g.results(r, g.entries.At(r.number(group))) })
	groups.rowEach = g.table == nil
	return groups
}

func (g *grouping) newTable() *keyed {
	table := g.newKeyed(g.room, 0)
	table.gatherer = g.gatherer
	return table
}

func (g *grouping) results(r *row, entry kernel.Ptr) {
	for _, a := range g.aggregates {
		g.B.Source = a.Span
		r.set(a.Var, a.result(entry))
	}
}

func (g *grouping) onlyEntry() kernel.Ptr {
	if g.framed != nil {
		return g.framed.Read()
	}
	return g.entries.At(g.B.U32(0))
}

// fitsFrame reports whether the only entry is a few cells that nothing but flush changes.
func (g *grouping) fitsFrame() bool {
	return g.alone() && g.cellBytes <= 8*fewValues && g.G.HasRoom() &&
		!slices.ContainsFunc(g.cells, func(c cell) bool { return c.op == owned }) &&
		!slices.ContainsFunc(g.aggregates, func(a *aggregate) bool { return a.items != nil })
}

// countItems needs no task for the count(*) of a stream whose size is known.
func (l *lowerer) countItems(s stream, step *logical.Group) (stream, bool) {
	other := func(a logical.Aggregate) bool { return a.Arg != nil }
	if s.sparse || len(s.origins)+len(step.Keys)+len(step.Weights) > 0 || slices.ContainsFunc(step.Aggregates, other) {
		return stream{}, false
	}
	count := l.G.NewVar("rows")
	l.G.Do("count the rows", func() { count.Set(count.Get().Add(s.size())) })
	for _, each := range l.closeLoops() {
		each.free()
	}
	return l.unit().then(step.String(), true, func(r *row) {
		for _, a := range step.Aggregates {
			r.set(a.Var, value.Int(count.Get().I64()))
		}
	}), true
}

// alone reports whether there is exactly one group.
func (g *grouping) alone() bool { return g.table == nil && g.input.origin() == nil }

func (g *grouping) newCell(op cellOp) cell {
	c := cell{op, g.cellBytes}
	g.cells, g.cellBytes = append(g.cells, c), g.cellBytes+8*len(op.identity())
	return c
}

// take evaluates a row's keys and arguments. Their types decide the cells.
func (g *grouping) take(_ *pipe, r *row) []value.Value {
	var keyExprs []*typed.Expr
	for _, key := range g.step.Keys {
		keyExprs = append(keyExprs, key.Expr)
	}
	keys := g.evalAll(r, keyExprs)
	if len(g.keyVars) > len(keys) {
		keys = append(keys, r.get(g.keyVars[len(keys)]))
	}
	g.mostGroups = g.mostDistinct(r, keyExprs)

	values := []value.Value{value.Int(g.weight(r, g.step.Weights))}
	for _, planned := range g.step.Aggregates {
		g.B.Source = planned.Span
		a, inputs := g.newAggregate(r, &planned, keyExprs)
		g.aggregates, values = append(g.aggregates, a), append(values, inputs...)
	}
	if g.table == nil {
		g.entries.Stride = g.cellBytes
		if g.fitsFrame() {
			g.framed = new(g.G.NewRecord("the only group", g.cellBytes))
			g.roomless = !slices.ContainsFunc(g.aggregates, func(a *aggregate) bool { return a.seen != nil })
		}
		if !g.alone() {
			values = append(values, r.get(g.input.origin().variable))
		}
		return values
	}
	g.table.header = g.cellBytes
	return append(g.table.settle(keys), values...)
}

// mostDistinct bounds the distinct values of some expressions, in the coordinator. Those of nodes alone cannot
// outnumber the combinations of nodes, which keeps a table small where the rows are many.
func (g *grouping) mostDistinct(r *row, exprs []*typed.Expr) func() kernel.U64 {
	var nodes [][]int
	for _, v := range logical.Free(exprs...) {
		node := r.get(v)
		if node.Kind() != abi.Node || slices.ContainsFunc(exprs, logical.IsVolatile) {
			return g.bound
		}
		nodes = append(nodes, g.TablesOf(node.Type))
	}
	if len(nodes) > 2 || len(g.input.origins) > 0 || slices.ContainsFunc(exprs, logical.IsVolatile) {
		return g.bound
	}
	return func() kernel.U64 {
		combinations := g.B.U64(1)
		for _, tables := range nodes {
			combinations = combinations.Mul(g.Storage.NodeCount(tables).Plus(1)) // and null
		}
		return combinations.Min(g.bound())
	}
}

func (g *grouping) startEntry(entry kernel.Ptr) {
	for _, c := range g.cells {
		c.start(g.B, entry)
	}
}

func (g *grouping) put(p *pipe, values []value.Value, live kernel.Bool) {
	group := g.B.U32(0)
	if g.table != nil {
		var keys []value.Value
		keys, values = g.table.split(values)
		found := g.table.insert(p, keys, live, g.startEntry)
		if group, live = found.Entry, found.OK; g.quota != nil {
			g.B.If(found.Fresh, func() { g.quota.take(p, keys[len(g.keyVars)-1].Number()) })
		}
	} else if !g.alone() {
		group = values[len(values)-1].Number()
	}
	weight, values := values[0].Int(), values[1:]
	for _, a := range g.aggregates {
		g.B.Source = a.Span
		g.feed(p, a, member{group, live, weight, values[:a.inputs]})
		values = values[a.inputs:]
	}
}

// contribute adds to a cell of the member's group, where the member is live. All lanes must call it.
func (g *grouping) contribute(p *pipe, m member, c cell, words ...kernel.U64) {
	b := g.B
	switch {
	case g.alone():
		if g.totals[c] == nil {
			b.In(p.prologue, func() {
				for _, word := range c.op.identity() {
					g.totals[c] = append(g.totals[c], b.U64(word).Var())
				}
			})
		}
		b.If(m.live, func() { c.op.merge(g.totals[c], words) })
	case c.op == addOnes:
		device.TakeEach[uint64](m.group, func() kernel.Ptr { return c.word(g.entries.Change(m.group), 0) }, m.live.And(words[0].IsNot(0)))
	default:
		b.If(m.live, func() { c.apply(g.entries.Change(m.group), words) })
	}
}

// flush adds a warp's totals to the only entry.
func (g *grouping) flush(p *pipe) {
	cells := slices.DeleteFunc(slices.Clone(g.cells), func(c cell) bool { return g.totals[c] == nil })
	if len(cells) == 0 {
		return
	}
	var all []kernel.U64
	for _, c := range cells {
		all = append(all, g.totals[c]...)
	}
	device.Butterfly(all, func(others []kernel.U64) {
		for _, c := range cells {
			c.op.merge(g.totals[c], others)
			others = others[len(g.totals[c]):]
		}
	})
	g.B.If(g.B.Lane().Is(0), func() {
		var entry kernel.Ptr
		if g.framed != nil {
			entry = p.Counter(*g.framed)
		} else {
			entry = g.entries.Change(g.B.U32(0))
		}
		for _, c := range cells {
			c.apply(entry, g.totals[c])
		}
	})
}

func (g *grouping) setup() {
	switch {
	case g.limit != nil:
		g.table.Open(func() kernel.U64 { return g.mostGroups().Min(g.limit()) }, g.isFirst)
	case g.table != nil:
		g.table.Open(g.mostGroups, g.isFirst)
	case !g.alone():
		start := func() kernel.U64 {
			g.atFirst(func() { g.entries.OpenFull(g.input.origin().rows.Count.Get()) })
			return kernel.Select(g.isFirst(), g.entries.Count.Get(), g.B.U64(0))
		}
		g.each("start", "start each origin's group", start, func(_ *pipe, i kernel.U32) { g.startEntry(g.entries.Change(i)) })
	}
	for _, a := range g.aggregates {
		if a.seen != nil {
			a.seen.Open(a.mostSeen, g.isFirst)
		}
	}
}

func (g *grouping) open(kernel.U64) {
	g.atFirst(func() {
		if g.framed != nil {
			g.startEntry(g.framed.Change())
		} else if g.alone() {
			g.entries.OpenFull(g.B.U64(1))
			g.startEntry(g.entries.At(g.B.U32(0)))
		}
		for _, a := range g.aggregates {
			if a.items != nil && a.seen == nil {
				a.items.Open(g.bound())
			}
		}
	})
}

func (g *grouping) close() {
	if g.limit != nil {
		g.entries.Count.Set(g.entries.Count.Get().Min(g.limit())) // the groups past it have found no room
	}
	if g.table != nil {
		g.table.CheckOverflow()
	}
	for _, a := range g.aggregates {
		if a.seen != nil {
			a.seen.CheckOverflow()
		} else if a.items != nil {
			a.items.CheckOverflow()
		}
	}
}

func (g *grouping) trim() {
	for _, a := range slices.Backward(g.aggregates) {
		if a.items != nil {
			a.items.Trim()
		}
	}
	if !g.alone() {
		g.entries.Trim()
	}
}

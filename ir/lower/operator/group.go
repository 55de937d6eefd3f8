package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// grouping lowers a Group. A group is an entry: the cells of its aggregates, then its keys. Without keys there is
// no table, but an entry for each origin. With no origins either, each lane adds up in registers until its warp
// is done. A dense grouping has no table either, but an entry for each node.
type grouping struct {
	*pipeline.Gatherer
	l       *Lowerer
	step    *logical.Group
	planned *physical.Step
	// limit, if set, is the most groups that are needed. In an origin, quota counts them instead.
	limit func() kernel.U64
	quota *pipeline.Quota
	// keyVars includes the origin, if there is one.
	keyVars []*typed.Var
	// restore turns each key, as the table holds it, back into its value.
	restore []func(value.Value) value.Value
	table   *pipeline.Keyed
	entries *device.Buffer
	// mostGroups bounds their number, in the coordinator.
	mostGroups func() kernel.U64

	cells      []cell
	cellBytes  int
	aggregates []*aggregate
	// totals holds the cells that are added up in registers: over all of a lane's rows if there is one group, and else for
	// one row, on its way to a combiner. They are declared at totalsAt, which is nil if rows go straight to their entries.
	totals    map[cell][]kernel.U64
	totalsAt  *kernel.Block
	combines  bool
	combining *combining
	// present is set, in a dense grouping, in the entries that have a row.
	present cell
	// framed is the only entry, if it is in the state and not in entries.
	framed *task.Var
}

// Group gathers a stream's rows by their keys, and returns a row for each group.
func (l *Lowerer) Group(s pipeline.Stream, planned *physical.Step, step *logical.Group) pipeline.Stream {
	if counted, ok := l.countItems(s, step); ok {
		return counted
	}
	g := &grouping{Gatherer: l.Gather(s), l: l, step: step, planned: planned, quota: l.Quotas[planned], totals: map[cell][]kernel.U64{}}
	if g.quota != nil {
		g.Enough = g.quota.AllMet
	} else if planned.Limit != nil && !planned.InOrder {
		g.limit = l.Bounds[planned.Limit].End.Get
		g.Enough = func() kernel.Bool { return g.entries.Count.Get().Ge(g.limit()) }
	}
	for _, key := range step.Keys {
		g.keyVars = append(g.keyVars, key.Var)
	}
	if len(g.keyVars) > 0 && !planned.Dense {
		if o := s.Origin(); o != nil {
			g.keyVars = append(g.keyVars, o.Variable)
		}
		g.table = g.newTable()
		g.entries = g.table.Buffer
	} else {
		g.entries = g.Room.NewBuffer(0)
	}
	g.combines = planned.Bulk && g.Enough == nil && !g.alone()
	g.Run(pipeline.Sink{Name: "group", Note: step.String(), Take: g.take, Put: g.put, Flush: g.flush, Setup: g.setup, Open: g.open, Close: g.close})
	if planned.InOrder {
		g.StopInOrder(func() kernel.Bool { return g.entries.Count.Get().Ge(l.Bounds[planned.Limit].End.Get()) })
	}
	g.Finish(g.trim)
	for _, a := range g.aggregates {
		if a.items != nil {
			g.B.Source = a.Span
			a.finish()
		}
	}
	if g.alone() {
		return l.Unit().Then("read the group", true, func(r *pipeline.Row) { g.results(r, g.onlyEntry()) })
	}
	group := l.Hidden("group")
	groups := s.From("read the groups", g.entries.Count.Get, func(r *pipeline.Row, i kernel.U32) {
		r.SetNumber(group, i)
		entry := g.entries.At(i)
		switch {
		case g.table != nil:
			r.SetAll(g.keyVars, g.table.KeysOf(entry))
		case planned.Dense:
			r.Set(g.keyVars[0], pipeline.NodeIn(g.denseTables(), g.Storage.First(abi.Node, g.denseTables()[0]).Add(i)))
		default:
			r.SetNumber(s.Origin().Variable, i)
		}
	}).Then("", !planned.Dense, func(r *pipeline.Row) {
		entry := g.entries.At(r.Number(group))
		if planned.Dense {
			r.Drop.BreakIf(g.present.read(entry).IsNot(1))
		}
		for i, restore := range g.restore {
			r.Set(g.keyVars[i], restore(r.Get(g.keyVars[i])))
		}
		g.results(r, entry)
	})
	groups.RowEach = len(g.keyVars) == 0
	return groups
}

// denseTables has the one table that a dense grouping's key is in.
func (g *grouping) denseTables() []int { return g.step.Keys[0].Expr.Type.Tables }

func (g *grouping) newTable() *pipeline.Keyed {
	table := g.NewKeyed(g.Room, 0)
	table.Gatherer = g.Gatherer
	return table
}

func (g *grouping) results(r *pipeline.Row, entry kernel.Ptr) {
	for _, a := range g.aggregates {
		g.B.Source = a.Span
		r.Set(a.Var, a.result(entry))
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
	return g.alone() && g.cellBytes <= 8*pipeline.FewValues && g.G.HasRoom() &&
		!slices.ContainsFunc(g.cells, func(c cell) bool { return c.op == owned }) &&
		!slices.ContainsFunc(g.aggregates, func(a *aggregate) bool { return a.items != nil })
}

// countItems needs no task for the count(*) of a stream whose size is known.
func (l *Lowerer) countItems(s pipeline.Stream, step *logical.Group) (pipeline.Stream, bool) {
	other := func(a logical.Aggregate) bool { return a.Arg != nil }
	if s.Sparse || len(s.Origins)+len(step.Keys)+len(step.Weights) > 0 || slices.ContainsFunc(step.Aggregates, other) {
		return pipeline.Stream{}, false
	}
	count := l.G.NewVar("rows")
	l.G.Do("count the rows", func() { count.Set(count.Get().Add(s.Size())) })
	for _, each := range l.CloseLoops() {
		each.Free()
	}
	return l.Unit().Then(step.String(), true, func(r *pipeline.Row) {
		for _, a := range step.Aggregates {
			r.Set(a.Var, value.Int(count.Get().I64()))
		}
	}), true
}

// alone reports whether there is exactly one group.
func (g *grouping) alone() bool { return len(g.keyVars) == 0 && g.Input.Origin() == nil }

func (g *grouping) newCell(op cellOp) cell {
	c := cell{op, g.cellBytes}
	g.cells, g.cellBytes = append(g.cells, c), g.cellBytes+8*len(op.identity())
	return c
}

// take evaluates a row's keys and arguments. Their types decide the cells.
func (g *grouping) take(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
	var keyExprs []*typed.Expr
	var keys []value.Value
	for _, key := range g.step.Keys {
		v, restore := g.AsKey(g.l.Operand(r, key.Expr))
		keyExprs, keys, g.restore = append(keyExprs, key.Expr), append(keys, v), append(g.restore, restore)
	}
	if len(g.keyVars) > len(keys) {
		keys = append(keys, r.Get(g.keyVars[len(keys)]))
	}
	g.mostGroups = g.mostDistinct(r, keyExprs)

	values := []value.Value{value.Int(g.l.Weight(r, g.step.Weights))}
	for _, planned := range g.step.Aggregates {
		g.B.Source = planned.Span
		a, inputs := g.newAggregate(r, &planned, keyExprs)
		g.aggregates, values = append(g.aggregates, a), append(values, inputs...)
	}
	if g.planned.Dense {
		g.present = g.newCell(greatest)
	}
	if g.table == nil {
		g.entries.Stride = g.cellBytes
		if g.fitsFrame() {
			g.framed = new(g.G.NewRecord("the only group", g.cellBytes))
			g.Roomless = !slices.ContainsFunc(g.aggregates, func(a *aggregate) bool { return a.seen != nil })
		}
		if g.planned.Dense {
			values = append(values, pipeline.Number(keys[0].Number().Sub(g.Storage.First(abi.Node, g.denseTables()[0]))))
		} else if !g.alone() {
			values = append(values, r.Get(g.Input.Origin().Variable))
		}
		return values
	}
	g.table.Header = g.cellBytes
	return append(g.table.Settle(keys), values...)
}

// mostDistinct bounds the distinct values of some expressions, in the coordinator. Those of nodes alone cannot
// outnumber the combinations of nodes, which keeps a table small where the rows are many.
func (g *grouping) mostDistinct(r *pipeline.Row, exprs []*typed.Expr) func() kernel.U64 {
	var nodes [][]int
	for _, v := range logical.Free(exprs...) {
		node := r.Get(v)
		if node.Kind() != abi.Node || slices.ContainsFunc(exprs, logical.IsVolatile) {
			return g.Bound
		}
		nodes = append(nodes, g.TablesOf(node.Type))
	}
	if len(nodes) > 2 || len(g.Input.Origins) > 0 || slices.ContainsFunc(exprs, logical.IsVolatile) {
		return g.Bound
	}
	return func() kernel.U64 {
		combinations := g.B.U64(1)
		for _, tables := range nodes {
			combinations = combinations.Mul(g.Storage.NodeCount(tables).Plus(1)) // and null
		}
		return combinations.Min(g.Bound())
	}
}

func (g *grouping) startEntry(entry kernel.Ptr) {
	for _, c := range g.cells {
		c.start(g.B, entry)
	}
}

func (g *grouping) put(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
	if g.alone() {
		g.totalsAt = p.Prologue
	} else if g.combines {
		g.totalsAt = g.B.Reserve()
	}
	group := g.B.U32(0)
	if g.table != nil {
		var settled []value.Value
		settled, values = g.table.Split(values)
		if keys := settled[:len(g.keyVars)]; g.combinesByKeys(keys) {
			g.feedAll(p, group, live, values)
			g.combineByKeys(p, keys, live)
			return
		}
		group, live = g.findGroup(p, settled, live)
	} else if !g.alone() {
		group = values[len(values)-1].Number()
	}
	if g.feedAll(p, group, live, values); g.combines {
		g.combineByGroup(p, group, live)
	}
}

// findGroup takes what the table's Settle returned. All lanes must call it.
func (g *grouping) findGroup(p *pipeline.Pipe, settled []value.Value, live kernel.Bool) (group kernel.U32, ok kernel.Bool) {
	found := g.table.InsertKeys(p, settled, live, g.startEntry)
	if g.quota != nil {
		g.B.If(found.Fresh, func() { g.quota.Take(p, settled[len(g.keyVars)-1].Number()) })
	}
	return found.Entry, found.OK
}

// feedAll takes a row's weight, and then the inputs of each aggregate.
func (g *grouping) feedAll(p *pipeline.Pipe, group kernel.U32, live kernel.Bool, values []value.Value) {
	m, values := member{group: group, live: live, weight: values[0].Int()}, values[1:]
	if g.planned.Dense {
		g.contribute(m, g.present, g.B.U64(1))
	}
	for _, a := range g.aggregates {
		g.B.Source = a.Span
		m.inputs, values = values[:a.inputs], values[a.inputs:]
		g.feed(p, a, m)
	}
}

func (g *grouping) setup() {
	switch {
	case g.limit != nil:
		g.table.Open(func() kernel.U64 { return g.mostGroups().Min(g.limit()) }, g.IsFirst)
	case g.table != nil:
		g.table.Open(g.mostGroups, g.IsFirst)
	case !g.alone():
		start := func() kernel.U64 {
			g.AtFirst(func() {
				if g.planned.Dense {
					g.entries.OpenFull(g.Storage.NodeCount(g.denseTables()))
				} else {
					g.entries.OpenFull(g.Input.Origin().Rows.Count.Get())
				}
			})
			return kernel.Select(g.IsFirst(), g.entries.Count.Get(), g.B.U64(0))
		}
		g.EachItem("start", "start each group", start, func(_ *pipeline.Pipe, i kernel.U32) { g.startEntry(g.entries.Change(i)) })
	}
	for _, a := range g.aggregates {
		if a.seen != nil {
			a.seen.Open(a.mostSeen, g.IsFirst)
		}
	}
}

func (g *grouping) open(rows kernel.U64) {
	g.AtFirst(func() {
		if g.framed != nil {
			g.startEntry(g.framed.Change())
		} else if g.alone() {
			g.entries.OpenFull(g.B.U64(1))
			g.startEntry(g.entries.At(g.B.U32(0)))
		}
	})
	for _, a := range g.aggregates {
		if a.items != nil && a.seen == nil {
			g.openItems(a, rows)
		}
	}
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

package lower

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A set is a hash table. The header of an entry is its hash, so that the table can grow without looking at keys.
const setHeader = 4

// asColumns gives values the types of a set's first columns, so that all who write or look for them agree.
func (l *lowerer) asColumns(set *typed.Set, values []value.Value) []value.Value {
	for i, v := range values {
		values[i] = l.As(v, set.Columns[i].Type)
		values[i].Interned = false
	}
	return values
}

// addTo gathers the rows of a stream in a set.
func (l *lowerer) addTo(set *typed.Set, s stream, values func(*row) []value.Value) {
	l.B.Source = set.Span
	l.blame("the set of "+set.Name, set.Span)
	g, table := l.gather(s), l.sets[set]
	opened := table != nil
	if !opened {
		table = l.newKeyed(g.room, setHeader)
		l.sets[set] = table
	}
	table.Arena, table.gatherer = g.room, g
	g.run(sink{
		name: "fill", note: "add to the set " + set.String(), close: table.CheckOverflow,
		take: func(_ *pipe, r *row) []value.Value {
			columns := l.asColumns(set, values(r))
			return table.settle(columns[:set.Keys], columns[set.Keys:]...)
		},
		put: func(p *pipe, settled []value.Value, live kernel.Bool) {
			table.insert(p, settled, live, func(header kernel.Ptr) { header.Store(settled[len(settled)-1].Number()) })
		},
		setup: func() {
			if !opened {
				table.Open(func() kernel.U64 { return l.atMostKeys(set, g.bound()) }, g.isFirst)
				return
			}
			table.Reserve(func() kernel.U64 {
				return kernel.Select(g.isFirst(), l.atMostKeys(set, table.Count.Get().Add(g.bound())), l.B.U64(0))
			}, kernel.Ptr.U32)
		},
	})
	g.finish(nil)
}

// fill appends the tasks that compute a set.
func (l *lowerer) fill(planned physical.Table) {
	g, set := l.G, planned.Set
	add := func(s stream, branch *physical.Branch) {
		l.addTo(set.Set, l.steps(s, branch), func(r *row) []value.Value { return l.evalAll(r, branch.Values) })
	}
	for _, branch := range planned.Branches {
		add(l.unit(), branch)
	}
	table := l.sets[set.Set]
	if set.Again != nil {
		low, high := g.NewVar("first new row"), g.NewVar("end of the new rows")
		fresh := func() kernel.U64 { return high.Get().Sub(low.Get()) }
		g.Loop("over rounds", func() {
			g.ExitIf("a round added nothing to "+set.String(), func() kernel.Bool {
				low.Set(high.Get())
				high.Set(table.Count.Get())
				return fresh().Is(0)
			})
			add(stream{}.from("read the new rows of "+set.String(), fresh, func(r *row, item kernel.U32) {
				table.bind(r, set.Row, low.U32().Add(item))
			}), planned.Again)
		})
	}
}

// atMostKeys lowers a bound on a set's rows if its key is a node.
func (l *lowerer) atMostKeys(set *typed.Set, bound kernel.U64) kernel.U64 {
	if set.Keys == 1 && set.Columns[0].Type.Kind == abi.Node {
		return bound.Min(l.Storage.NodeCount(l.TablesOf(set.Columns[0].Type)).Plus(1))
	}
	return bound
}

// bind gives variables the first values of an entry.
func (t *keyed) bind(r *row, vars []*typed.Var, entry kernel.U32) {
	for i, v := range t.keysOf(t.At(entry))[:len(vars)] {
		r.set(vars[i], v)
	}
}

func (l *lowerer) read(step *logical.Read) spread {
	table := l.sets[step.Set]
	return spread{
		arms: 1,
		run:  func(*row, int) (first, count kernel.U32) { return l.B.U32(0), table.Count.U32() },
		bind: func(r *row, position kernel.U32, _ kernel.Bool) { table.bind(r, step.Vars, position) },
	}
}

// readOnce is a read from the one empty row, which needs no fan.
func (l *lowerer) readOnce(step *logical.Read) stream {
	table := l.sets[step.Set]
	return stream{}.from(step.String(), table.Count.Get, func(r *row, item kernel.U32) { table.bind(r, step.Vars, item) })
}

// findIn looks for the row of a set that has these keys.
func (l *lowerer) findIn(set *typed.Set, keys ...value.Value) (entry kernel.U32, found kernel.Bool) {
	b, fits := l.B, l.B.Bool(true)
	for i, key := range keys {
		if t := set.Columns[i].Type; t.Kind != abi.Any {
			fits = fits.And(key.Is(t.Kind.Wide()).Or(key.Null.And(b.Bool(t.Nullable))))
		} else if !t.Nullable {
			fits = fits.And(key.Null.Not())
		}
	}
	entry, found = b.U32(0).Var(), b.Bool(false).Var()
	b.If(fits, func() {
		at, there := l.sets[set].find(l.asColumns(set, keys))
		entry.Set(at)
		found.Set(there)
	})
	return entry, found
}

func (l *lowerer) lookInto(r *row, e *typed.Expr) value.Value {
	table := l.sets[e.Set]
	entry, found := l.findIn(e.Set, l.evalAll(r, e.Args)...)
	if e.Op == typed.OpInSet {
		return value.Bool(found)
	}
	return l.Unless(found.Not(), e.Set.Columns[e.Int].Type, func() value.Value { return table.keysOf(table.At(entry))[e.Int] })
}

package operator

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A set is a hash table. The header of an entry is its hash, so that the table can grow without looking at keys.
const setHeader = 4

// addTo gathers the rows of a stream in a set.
func (l *Lowerer) addTo(set *typed.Set, s pipeline.Stream, values func(*pipeline.Row) []value.Value) {
	l.B.Source = set.Span
	l.Blame("the set of "+set.Name, set.Span)
	g, table := l.Gather(s), l.Sets[set]
	opened := table != nil
	if !opened {
		table = l.NewKeyed(g.Room, setHeader)
		l.Sets[set] = table
	}
	table.Arena, table.Gatherer = g.Room, g
	g.Run(pipeline.Sink{
		Name: "fill", Note: "add to the set " + set.String(), Close: table.CheckOverflow,
		Take: func(_ *pipeline.Pipe, r *pipeline.Row) []value.Value {
			columns := l.AsColumns(set, values(r))
			return table.Settle(columns[:set.Keys], columns[set.Keys:]...)
		},
		Put: func(p *pipeline.Pipe, settled []value.Value, live kernel.Bool) {
			table.InsertKeys(p, settled, live, func(header kernel.Ptr) { header.Store(settled[len(settled)-1].Number()) })
		},
		Setup: func() {
			if !opened {
				table.Open(func() kernel.U64 { return l.atMostKeys(set, g.Bound()) }, g.IsFirst)
				return
			}
			table.Reserve(func() kernel.U64 {
				return kernel.Select(g.IsFirst(), l.atMostKeys(set, table.Count.Get().Add(g.Bound())), l.B.U64(0))
			}, kernel.Ptr.U32)
		},
	})
	g.Finish(nil)
}

// Fill appends the tasks that compute a set.
func (l *Lowerer) Fill(planned physical.Table) {
	set := planned.Set
	add := func(s pipeline.Stream, branch *physical.Branch) {
		l.addTo(set.Set, l.steps(s, branch), func(r *pipeline.Row) []value.Value { return l.EvalAll(r, branch.Values) })
	}
	for _, branch := range planned.Branches {
		add(l.Unit(), branch)
	}
	if set.Again != nil {
		l.overRounds(set.Set, func(fresh func() kernel.U64, first func() kernel.U32) {
			add(pipeline.Stream{}.From("read the new rows of "+set.String(), fresh, func(r *pipeline.Row, item kernel.U32) {
				l.Sets[set.Set].Bind(r, set.Row, first().Add(item))
			}), planned.Again)
		})
	}
}

// overRounds repeats the tasks of a round until it adds nothing to a set. A round is told how many rows are new, and
// which is the first of them.
func (l *Lowerer) overRounds(set *typed.Set, round func(fresh func() kernel.U64, first func() kernel.U32)) {
	g := l.G
	low, high, again := g.NewVar("first new row"), g.NewVar("end of the new rows"), g.InLoop()
	fresh := func() kernel.U64 { return high.Get().Sub(low.Get()) }
	rounds := g.Loop("over rounds", func() {
		g.ExitIf("a round added nothing to "+set.String(), func() kernel.Bool {
			low.Set(high.Get())
			high.Set(l.Sets[set].Count.Get())
			return fresh().Is(0)
		})
		round(fresh, low.U32)
	})
	if again {
		rounds.OnEnter(func() { high.Set(l.B.U64(0)) })
	}
}

// atMostKeys lowers a bound on a set's rows if its key is a node.
func (l *Lowerer) atMostKeys(set *typed.Set, bound kernel.U64) kernel.U64 {
	if set.Keys == 1 && set.Columns[0].Type.Kind == abi.Node {
		return bound.Min(l.Storage.NodeCount(l.TablesOf(set.Columns[0].Type)).Plus(1))
	}
	return bound
}

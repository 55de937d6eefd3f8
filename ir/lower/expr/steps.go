package expr

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// InLane returns the code of a step that keeps or drops a row without repeating it, or nil for another step.
func (l *Evaluator) InLane(step *physical.Step) func(*pipeline.Row) {
	var stage func(*pipeline.Row)
	only := func(r *pipeline.Row) { l.TakeOnly(l.SpreadOf(step), r) }
	switch s := step.Op.(type) {
	case *logical.Let:
		stage = func(r *pipeline.Row) { r.Set(s.Var, l.Eval(r, s.Expr)) }
	case *logical.Filter:
		stage = func(r *pipeline.Row) { l.Require(r, s.Cond) }
	case *logical.Restrict:
		stage = func(r *pipeline.Row) { l.Restrict(r, s.Node, s.Tables.Indexes) }
	case *logical.Lookup:
		if len(s.Tables.Indexes) <= 1 && !s.Tentative {
			stage = only
		}
	case *logical.Expand:
		if s.Count != nil {
			stage = func(r *pipeline.Row) { l.countEdges(r, s) }
		} else if s.Arms.ToOne() {
			stage = only
		}
	case *logical.CountPairs:
		stage = func(r *pipeline.Row) { l.countPairs(r, s) }
	}
	return stage
}

// SpreadOf returns the spread of a step that repeats rows.
func (l *Evaluator) SpreadOf(step *physical.Step) pipeline.Spread {
	switch s := step.Op.(type) {
	case *logical.Scan:
		return l.scan(s)
	case *logical.Lookup:
		return l.lookup(s)
	case *logical.Probe:
		return l.probe(s)
	case *logical.Expand:
		return l.expand(s)
	case *logical.ScanRels:
		return l.scanRels(s)
	case *logical.Neighbours:
		return l.neighbours(s)
	case *logical.Unwind:
		unwind := *s
		if !step.Live.Has(s.Index) {
			unwind.Index = nil
		}
		spread := l.Unwind
		if isRange(s.List) {
			spread = l.unwindRange
		}
		if s.Local {
			return byPosition(spread(&unwind))
		}
		return spread(&unwind)
	case *logical.Join:
		return l.Joins[s]
	case *logical.Read:
		return l.read(s)
	}
	panic(fmt.Sprintf("lower: %T does not spread", step.Op))
}

// Restrict drops the row unless a variable holds a node of these tables, and narrows its type.
func (l *Evaluator) Restrict(r *pipeline.Row, v *typed.Var, tables []int) {
	node := r.Get(v)
	if node.Kind() == abi.Any {
		l.FailIf(node.Null.Or(node.Is(abi.Node)).Not(), abi.FaultType, "expected a node")
		node = l.As(node, l.Widest(abi.Node).OrNull())
	}
	r.Drop.BreakIf(node.Null)
	r.Drop.BreakUnless(l.InTables(node, tables...))
	both := slices.DeleteFunc(slices.Clone(tables), func(table int) bool { return !slices.Contains(node.Type.Tables, table) })
	r.Set(v, pipeline.NodeIn(both, node.Number()))
}

func (l *Evaluator) scan(s *logical.Scan) pipeline.Spread {
	tables := s.Tables.Indexes
	return pipeline.Spread{
		Arms: len(tables),
		Run: func(_ *pipeline.Row, arm int) (first, count kernel.U32) {
			return l.Storage.First(abi.Node, tables[arm]), l.Storage.Count(abi.Node, tables[arm])
		},
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) {
			r.Set(s.Node, pipeline.NodeIn(tables, position))
		},
	}
}

// ScanOnce is a scan from the one empty row, which needs no fan.
func (l *Evaluator) ScanOnce(s *logical.Scan) pipeline.Stream {
	tables := s.Tables.Indexes
	nodes := pipeline.Stream{}.From(s.String(), func() kernel.U64 { return l.Storage.NodeCount(tables) }, func(r *pipeline.Row, item kernel.U32) {
		r.Set(s.Node, pipeline.NodeIn(tables, l.Storage.NodeAt(tables, item)))
	})
	nodes.Scans = true
	return nodes
}

func (l *Evaluator) lookup(s *logical.Lookup) pipeline.Spread {
	b, tables, key, failed := l.B, s.Tables.Indexes, l.Hidden("key"), l.Hidden("failed")
	return pipeline.Spread{
		Prepare: func(r *pipeline.Row) {
			if s.Tentative {
				v, fault := l.Attempt(r, s.Key)
				r.Set(key, v)
				r.Set(failed, value.Bool(fault))
				return
			}
			r.Drop.BreakIf(b.Bool(logical.MayFail(s.Key)).And(l.Storage.NodeCount(tables).Is(0)))
			r.Set(key, l.Eval(r, s.Key))
		},
		Arms: len(tables), Local: true, RunNeeds: logical.VarsOf(key, onlyIf(s.Tentative, failed)),
		Run: func(r *pipeline.Row, arm int) (first, count kernel.U32) {
			table := l.Schema.Nodes[tables[arm]]
			wanted, possible := l.asKey(r.Get(key), table.Columns[table.Key].Type)
			first, count = b.U32(0).Var(), b.U32(0).Var()
			b.If(possible, func() {
				node, found := l.FindKey(tables[arm], wanted)
				first.Set(node)
				count.Set(found.U32())
			})
			if s.Tentative {
				b.If(r.Get(failed).Bool(), func() {
					first.Set(l.Storage.First(abi.Node, tables[arm]))
					count.Set(l.Storage.Count(abi.Node, tables[arm]))
				})
			}
			return first, count
		},
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) {
			r.Set(s.Node, pipeline.NodeIn(tables, position))
		},
	}
}

func onlyIf(cond bool, v *typed.Var) *typed.Var {
	if cond {
		return v
	}
	return nil
}

// asKey returns the key of a type that equals v, where there is one, as FindKey takes it.
func (l *Evaluator) asKey(v value.Value, t abi.Type) (key value.Value, possible kernel.Bool) {
	kind := t.Kind.Wide()
	if t.IsPacked() {
		cell, fits := l.Pack(v, t)
		return value.Int(cell.I64()), fits
	}
	key, possible = value.Of(abi.Of(kind), v.Bits), v.Is(kind)
	key.Interned = v.Interned
	if isFloat := v.Is(abi.Double); kind == abi.Int64 && !isFloat.IsFalse() {
		whole := value.Int(v.Float().I64())
		key.Bits = kernel.Select(isFloat, whole.Bits, v.Bits)
		possible = possible.Or(isFloat.And(l.Equal(whole, value.Float(v.Float())).IsTrue()))
	}
	return key, possible
}

// Unwind is the spread over a list's items. Any other value but null counts as one item.
func (l *Evaluator) Unwind(s *logical.Unwind) pipeline.Spread {
	b, list := l.B, l.Hidden("list")
	return pipeline.Spread{
		Prepare: func(r *pipeline.Row) { r.Set(list, l.Eval(r, s.List)) },
		Arms:    1, RunNeeds: []*typed.Var{list}, BindNeeds: []*typed.Var{list}, Slot: s.Index,
		Run: func(r *pipeline.Row, _ int) (first, count kernel.U32) {
			items := r.Get(list)
			count = items.Null.Not().U32().Var()
			b.If(items.Is(abi.List), func() { count.Set(items.Seq().Len()) })
			return b.U32(0), count
		},
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) {
			items := r.Get(list)
			if items.Kind() == abi.List {
				r.Set(s.Item, items.Seq().Item(position, items.Elem()))
				return
			}
			item := l.Var(typed.Anything)
			b.IfElse(items.Is(abi.List),
				func() { l.Set(item, items.Seq().Item(position, typed.Anything)) },
				func() { l.Set(item, items) })
			r.Set(s.Item, item)
		},
	}
}

// byPosition gives a spread's slot variable the position in its run.
func byPosition(sp pipeline.Spread) pipeline.Spread {
	index, bind := sp.Slot, sp.Bind
	sp.Slot, sp.Bind = nil, func(r *pipeline.Row, position kernel.U32, backward kernel.Bool) {
		bind(r, position, backward)
		r.Set(index, value.Int(position.I64()))
	}
	return sp
}

// serially runs steps in one lane, as nested loops, and body for each of their rows.
func (l *Evaluator) serially(r *pipeline.Row, steps []*physical.Step, body func(*pipeline.Row)) {
	for i, step := range steps {
		l.Begin(step.String(), step.Source())
		stage := l.InLane(step)
		if stage == nil {
			l.LoopOver(l.SpreadOf(step), r, func(inner *pipeline.Row) { l.serially(inner, steps[i+1:], body) })
			return
		}
		stage(r)
	}
	body(r)
}

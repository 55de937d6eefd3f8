package lower

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// inLane returns the code of a step that keeps or drops a row without repeating it, or nil for another step.
func (l *lowerer) inLane(step *physical.Step) func(*row) {
	var stage func(*row)
	only := func(r *row) { l.takeOnly(l.spreadOf(step), r) }
	switch s := step.Op.(type) {
	case *logical.Let:
		stage = func(r *row) { r.set(s.Var, l.eval(r, s.Expr)) }
	case *logical.Filter:
		stage = func(r *row) { l.require(r, s.Cond) }
	case *logical.Restrict:
		stage = func(r *row) { l.restrict(r, s.Node, s.Tables.Indexes) }
	case *logical.Lookup:
		if len(s.Tables.Indexes) <= 1 && !s.Tentative {
			stage = only
		}
	case *logical.Expand:
		if s.Count != nil {
			stage = func(r *row) { l.degree(r, s) }
		} else if s.Arms.ToOne() {
			stage = only
		}
	}
	return stage
}

// spreadOf returns the spread of a step that repeats rows.
func (l *lowerer) spreadOf(step *physical.Step) spread {
	switch s := step.Op.(type) {
	case *logical.Scan:
		return l.scan(s)
	case *logical.Lookup:
		return l.lookup(s)
	case *logical.Expand:
		return l.expand(s)
	case *logical.Unwind:
		unwind := *s
		if !step.Live.Has(s.Index) {
			unwind.Index = nil
		}
		if isRange(s.List) {
			return l.unwindRange(&unwind)
		}
		return l.unwind(&unwind)
	case *logical.Join:
		return l.joins[s]
	case *logical.Read:
		return l.read(s)
	}
	panic(fmt.Sprintf("lower: %T does not spread", step.Op))
}

func nodeIn(tables []int, n kernel.U32) value.Value {
	return value.Element(abi.Type{Kind: abi.Node, Tables: tables}, n)
}

func (l *lowerer) restrict(r *row, v *typed.Var, tables []int) {
	node := r.get(v)
	if node.Kind() == abi.Any {
		l.FailIf(node.Null.Or(node.Is(abi.Node)).Not(), abi.FaultType, "expected a node")
		node = l.As(node, l.Widest(abi.Node).OrNull())
	}
	r.drop.BreakIf(node.Null)
	r.drop.BreakUnless(l.InTables(node, tables...))
	both := slices.DeleteFunc(slices.Clone(tables), func(table int) bool { return !slices.Contains(node.Type.Tables, table) })
	r.set(v, nodeIn(both, node.Number()))
}

func (l *lowerer) scan(s *logical.Scan) spread {
	tables := s.Tables.Indexes
	return spread{
		arms: len(tables),
		run: func(_ *row, arm int) (first, count kernel.U32) {
			return l.Storage.First(abi.Node, tables[arm]), l.Storage.Count(abi.Node, tables[arm])
		},
		bind: func(r *row, position kernel.U32, _ kernel.Bool) { r.set(s.Node, nodeIn(tables, position)) },
	}
}

// scanOnce is a scan from the one empty row, which needs no fan.
func (l *lowerer) scanOnce(s *logical.Scan) stream {
	tables := s.Tables.Indexes
	nodes := stream{}.from(s.String(), func() kernel.U64 { return l.Storage.NodeCount(tables) }, func(r *row, item kernel.U32) {
		r.set(s.Node, nodeIn(tables, l.Storage.NodeAt(tables, item)))
	})
	nodes.scans = true
	return nodes
}

func (l *lowerer) lookup(s *logical.Lookup) spread {
	b, tables, key, failed := l.B, s.Tables.Indexes, l.hidden("key"), l.hidden("failed")
	return spread{
		prepare: func(r *row) {
			if s.Tentative {
				v, fault := l.attempt(r, s.Key)
				r.set(key, v)
				r.set(failed, value.Bool(fault))
				return
			}
			r.drop.BreakIf(b.Bool(logical.MayFail(s.Key)).And(l.Storage.NodeCount(tables).Is(0)))
			r.set(key, l.eval(r, s.Key))
		},
		arms: len(tables), local: true, runNeeds: logical.VarsOf(key, onlyIf(s.Tentative, failed)),
		run: func(r *row, arm int) (first, count kernel.U32) {
			table := l.Schema.Nodes[tables[arm]]
			wanted, possible := l.asKey(r.get(key), table.Columns[table.Key].Type.Kind.Wide())
			first, count = b.U32(0).Var(), b.U32(0).Var()
			b.If(possible, func() {
				node, found := l.FindKey(tables[arm], wanted)
				first.Set(node)
				count.Set(found.U32())
			})
			if s.Tentative {
				b.If(r.get(failed).Bool(), func() {
					first.Set(l.Storage.First(abi.Node, tables[arm]))
					count.Set(l.Storage.Count(abi.Node, tables[arm]))
				})
			}
			return first, count
		},
		bind: func(r *row, position kernel.U32, _ kernel.Bool) { r.set(s.Node, nodeIn(tables, position)) },
	}
}

func onlyIf(cond bool, v *typed.Var) *typed.Var {
	if cond {
		return v
	}
	return nil
}

// asKey returns the value of a kind that equals v, where there is one.
func (l *lowerer) asKey(v value.Value, kind abi.Kind) (key value.Value, possible kernel.Bool) {
	key, possible = value.Of(abi.Of(kind), v.Bits), v.Is(kind)
	key.Interned = v.Interned
	if isFloat := v.Is(abi.Double); kind == abi.Int64 && !isFloat.IsFalse() {
		whole := value.Int(v.Float().I64())
		key.Bits = kernel.Select(isFloat, whole.Bits, v.Bits)
		possible = possible.Or(isFloat.And(l.Equal(whole, value.Float(v.Float())).IsTrue()))
	}
	return key, possible
}

func (l *lowerer) unwind(s *logical.Unwind) spread {
	b, list := l.B, l.hidden("list")
	return spread{
		prepare: func(r *row) { r.set(list, l.eval(r, s.List)) },
		arms:    1, runNeeds: []*typed.Var{list}, bindNeeds: []*typed.Var{list}, slot: s.Index,
		run: func(r *row, _ int) (first, count kernel.U32) {
			items := r.get(list)
			count = items.Null.Not().U32().Var()
			b.If(items.Is(abi.List), func() { count.Set(items.Seq().Len()) })
			return b.U32(0), count
		},
		bind: func(r *row, position kernel.U32, _ kernel.Bool) {
			items := r.get(list)
			if items.Kind() == abi.List {
				r.set(s.Item, items.Seq().Item(position, items.Elem()))
				return
			}
			item := l.Var(typed.Anything)
			b.IfElse(items.Is(abi.List),
				func() { l.Set(item, items.Seq().Item(position, typed.Anything)) },
				func() { l.Set(item, items) })
			r.set(s.Item, item)
		},
	}
}

// serially runs steps in one lane, as nested loops, and body for each of their rows.
func (l *lowerer) serially(r *row, steps []*physical.Step, body func(*row)) {
	for i, step := range steps {
		l.begin(step.String(), step.Source())
		stage := l.inLane(step)
		if stage == nil {
			l.loopOver(l.spreadOf(step), r, func(inner *row) { l.serially(inner, steps[i+1:], body) })
			return
		}
		stage(r)
	}
	body(r)
}

package expr

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// trueCount counts how often a condition is true, up to a number that settles a question, and notes if it is ever null.
type trueCount struct {
	trues   kernel.U32
	unknown kernel.Bool
}

func (l *Evaluator) newTrueCount() trueCount {
	return trueCount{l.B.U32(0).Var(), l.B.Bool(false).Var()}
}

func (t trueCount) add(cond value.Value, enough uint32, settled *kernel.Label) {
	t.trues.Set(t.trues.Add(cond.IsTrue().U32()))
	settled.BreakIf(t.trues.Is(enough))
	t.unknown.Set(t.unknown.Or(cond.Null))
}

// some is whether the condition was ever true.
func (t trueCount) some() value.Value {
	return value.Bool(t.trues.IsNot(0)).OrNullIf(t.unknown.And(t.trues.Is(0)))
}

func (l *Evaluator) in(r *pipeline.Row, e *typed.Expr) value.Value {
	wanted, t := l.Eval(r, e.Args[0]), l.newTrueCount()
	if written := e.Args[1]; written.Op == typed.OpList && len(written.Args) <= logical.MaxUnrolledIn {
		l.B.Block("found", func(found *kernel.Label) {
			for _, item := range written.Args {
				t.add(l.Equal(wanted, l.Eval(r, item)), 1, found)
			}
		})
		return l.As(t.some(), e.Type)
	}
	if isRange(e.Args[1]) && wanted.Kind() == abi.Int64 {
		return l.inRange(r, e, wanted)
	}
	list := l.Eval(r, e.Args[1])
	return l.Unless(list.Null, e.Type, func() value.Value {
		l.Each(list.Seq(), list.Elem(), func(_ kernel.U32, item value.Value, loop *kernel.Label) {
			l.Tick()
			t.add(l.Equal(wanted, item), 1, loop)
		})
		return t.some()
	})
}

// overList generates a comprehension, a quantifier or reduce.
func (l *Evaluator) overList(r *pipeline.Row, e *typed.Expr) value.Value {
	list := l.itemsOf(r, e.Args[0])
	return l.Unless(list.null, e.Type, func() value.Value {
		count := list.length()
		each := func(body func(loop *kernel.Label)) {
			l.B.For("item", l.B.U32(0), count, func(i kernel.U32, loop *kernel.Label) {
				l.Tick()
				r.Set(e.Locals[0], list.at(i))
				body(loop)
			})
		}
		switch e.Op {
		case typed.OpComprehension:
			result, length := l.NewSeq(count.U64()), l.B.U32(0).Var()
			each(func(*kernel.Label) {
				l.B.If(l.Eval(r, e.Args[1]).IsTrue(), func() {
					l.Put(result, length, l.Eval(r, e.Args[2]))
					length.Set(length.Plus(1))
				})
			})
			result.SetLen(length)
			return value.Of(e.Type, result.Addr)
		case typed.OpReduce:
			total := l.Var(e.Locals[1].Type)
			l.Set(total, l.Eval(r, e.Args[1]))
			r.Set(e.Locals[1], total)
			each(func(*kernel.Label) { l.Set(total, l.Eval(r, e.Args[2]).Fixed()) })
			return total
		default:
			return l.quantify(r, e, each)
		}
	})
}

func (l *Evaluator) quantify(r *pipeline.Row, e *typed.Expr, each func(func(*kernel.Label))) value.Value {
	t := l.newTrueCount()
	each(func(loop *kernel.Label) {
		switch cond := l.Eval(r, e.Args[1]); e.Op {
		case typed.OpAll:
			t.add(not(cond), 1, loop)
		case typed.OpSingle:
			t.add(cond, 2, loop)
		default:
			t.add(cond, 1, loop)
		}
	})
	switch e.Op {
	case typed.OpAnyOf:
		return t.some()
	case typed.OpSingle:
		return value.Bool(t.trues.Is(1)).OrNullIf(t.unknown.And(t.trues.Below(2)))
	default:
		return not(t.some())
	}
}

// path joins a node and, for each step, a relationship or a list of them and the node where that ends.
func (l *Evaluator) path(parts []value.Value) value.Value {
	b := l.B
	isList := func(v value.Value) bool { return v.Kind() == abi.List }
	if !slices.ContainsFunc(parts, isList) {
		return value.Of(abi.Of(abi.Path), l.SeqOf(parts...).Addr)
	}
	hops := b.U64(0)
	for i := 1; i < len(parts); i += 2 {
		if isList(parts[i]) {
			hops = hops.Add(parts[i].Seq().Len().U64())
		} else {
			hops = hops.Plus(1)
		}
	}
	path, length := l.NewSeq(hops.Times(2).Plus(1)), b.U32(0).Var()
	push := func(v value.Value) {
		l.Put(path, length, v)
		length.Set(length.Plus(1))
	}
	push(parts[0])
	for i := 1; i < len(parts); i += 2 {
		if !isList(parts[i]) {
			push(parts[i])
			push(parts[i+1])
			continue
		}
		node := parts[i-1].Number().Var()
		l.Each(parts[i].Seq(), parts[i].Elem(), func(_ kernel.U32, rel value.Value, _ *kernel.Label) {
			node.Set(l.OtherEnd(rel, node))
			push(rel)
			push(value.Element(l.endsOf(rel.Type), node))
		})
	}
	return value.Of(abi.Of(abi.Path), path.Addr)
}

// repetitions follows a list of relationships, and evaluates an expression after each repetition of a part.
func (l *Evaluator) repetitions(r *pipeline.Row, e *typed.Expr) value.Value {
	node, rels := l.Eval(r, e.Args[0]).Number().Var(), l.Eval(r, e.Args[1])
	period, used := uint32(len(e.Locals)/2), logical.Free(e.Args[2])
	needsNodes := slices.ContainsFunc(e.Locals, func(v *typed.Var) bool { return v.Type.Kind == abi.Node && used.Has(v) })
	count := rels.Seq().Len().Over(period)
	list := l.NewSeq(count.U64())
	l.B.For("repetition", l.B.U32(0), count, func(i kernel.U32, _ *kernel.Label) {
		l.Tick()
		for at, v := range e.Locals {
			if at%2 == 0 {
				r.Set(v, value.Element(v.Type, node.Fixed()))
				continue
			}
			rel := value.Element(v.Type, rels.Seq().Item(i.Times(period).Plus(uint32(at/2)), rels.Elem()).Number())
			if r.Set(v, rel); needsNodes {
				node.Set(l.OtherEnd(rel, node))
			}
		}
		l.Put(list, i, l.Eval(r, e.Args[2]))
	})
	return value.Of(e.Type, list.Addr)
}

// endsOf returns the type of the nodes at either end of a relationship.
func (l *Evaluator) endsOf(rel abi.Type) abi.Type {
	var tables []int
	for _, table := range rel.Tables {
		for _, pair := range l.Schema.Rels[table].Pairs {
			tables = append(tables, pair.From, pair.To)
		}
	}
	slices.Sort(tables)
	return abi.Type{Kind: abi.Node, Tables: slices.Compact(tables)}
}

// subquery runs a subquery in one lane.
func (l *Evaluator) subquery(r *pipeline.Row, e *typed.Expr) value.Value {
	b, sub := l.B, logical.SubqueryOf(e)
	run := func(body func(inner *pipeline.Row, done *kernel.Label)) {
		b.Block("subquery_done", func(done *kernel.Label) {
			l.serially(r.Fork(done), l.Plan.Subqueries[sub].Steps, func(inner *pipeline.Row) { body(inner, done) })
		})
	}
	switch e.Op {
	case typed.OpExists:
		found := b.Bool(false).Var()
		run(func(_ *pipeline.Row, done *kernel.Label) {
			found.Set(b.Bool(true))
			done.Break()
		})
		return value.Bool(found)
	case typed.OpCountRows:
		count := b.I64(0).Var()
		run(func(inner *pipeline.Row, _ *kernel.Label) {
			count.Set(count.Add(l.Weight(inner, sub.Weights)))
			l.FailIf(count.Below(0), abi.FaultOverflow, CountOverflow)
		})
		return value.Int(count)
	default:
		items := l.NewGrowing()
		run(func(inner *pipeline.Row, _ *kernel.Label) { l.Push(items, l.Eval(inner, sub.Values[0])) })
		return value.Of(e.Type, items.Addr)
	}
}

// CountOverflow is the message for a count that is too large.
const CountOverflow = "a count does not fit in INT64"

// Weight returns the number of rows that a row stands for.
func (l *Evaluator) Weight(r *pipeline.Row, factors []*typed.Var) kernel.I64 {
	if len(factors) == 0 {
		return l.B.I64(1)
	}
	product := r.Get(factors[0]).Bits.Fixed()
	for _, v := range factors[1:] {
		product = l.multiplyCounts(product, r.Get(v).Bits)
	}
	return product.I64()
}

// multiplyCounts fails on overflow. The upper half of a product is slow, and small counts do not need it.
func (l *Evaluator) multiplyCounts(x, y kernel.U64) kernel.U64 {
	product := x.Mul(y)
	l.B.If(x.Or(y).Above(math.MaxInt32), func() { l.FailIf(x.MulHigh(y).Or(product.Shr(63)).IsNot(0), abi.FaultOverflow, CountOverflow) })
	return product
}

package expr

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/ir/function"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var aCondition = abi.Of(abi.Bool).OrNull()

// Eval generates an expression. The value's type may be narrower than the expression's.
func (l *Evaluator) Eval(r *pipeline.Row, e *typed.Expr) value.Value { return l.Box(l.Operand(r, e)) }

// Operand is Eval for a caller that takes a composite value without an object, such as a comparison or a function.
func (l *Evaluator) Operand(r *pipeline.Row, e *typed.Expr) value.Value {
	if c, ok := l.constants[e]; ok {
		return l.readConstant(c)
	}
	if e.Span.File != nil {
		defer l.B.Serve(e.Span)()
	}
	b := l.B
	switch e.Op {
	case typed.OpNull:
		return l.Null(abi.Of(abi.Null))
	case typed.OpBool:
		return value.Bool(b.Bool(e.Int != 0))
	case typed.OpInt:
		return value.Int(b.I64(e.Int))
	case typed.OpFloat:
		return value.Float(b.F64(e.Float))
	case typed.OpString:
		return l.Text(e.Text).Value()
	case typed.OpList:
		return value.Of(e.Type, l.SeqOf(l.EvalAll(r, e.Args)...).Addr)
	case typed.OpMap:
		var items []value.Value
		for i, v := range l.EvalAll(r, e.Args) {
			items = append(items, l.Text(e.Names[i]).Value(), v)
		}
		return value.Of(e.Type, l.SeqOf(items...).Addr)
	case typed.OpVar:
		return r.Get(e.Var)
	case typed.OpParam:
		return l.Param(int(e.Int))
	case typed.OpCast:
		return l.cast(l.Eval(r, e.Args[0]), e.Type)
	case typed.OpProperty:
		return l.property(l.Eval(r, e.Args[0]), e)
	case typed.OpHasLabels:
		return l.hasLabels(l.Eval(r, e.Args[0]), e.Names)
	case typed.OpNot:
		return not(l.Eval(r, e.Args[0]))
	case typed.OpAnd, typed.OpOr:
		return l.connect(r, e)
	case typed.OpXor:
		x, y := l.Eval(r, e.Args[0]), l.Eval(r, e.Args[1])
		return value.Bool(x.Bool().Xor(y.Bool())).OrNullIf(x.Null.Or(y.Null))
	case typed.OpIsNull:
		return value.Bool(l.Operand(r, e.Args[0]).Null.Fixed())
	case typed.OpEqual, typed.OpNotEqual, typed.OpLess, typed.OpLessEqual, typed.OpGreater, typed.OpGreaterEqual:
		return l.compare(e.Op, l.Operand(r, e.Args[0]), l.Operand(r, e.Args[1]))
	case typed.OpIn:
		return l.in(r, e)
	case typed.OpCase, typed.OpCoalesce:
		return l.choose(r, e)
	case typed.OpLet:
		r.Set(e.Locals[0], l.Eval(r, e.Args[0]))
		return l.Operand(r, e.Args[1])
	case typed.OpCall:
		if e.IsLiteral() {
			return function.Literal(l.Env, e)
		}
		return l.call(e, logical.Each(e.Args, func(arg *typed.Expr) value.Value { return l.Operand(r, arg) }))
	case typed.OpComprehension, typed.OpAll, typed.OpAnyOf, typed.OpNone, typed.OpSingle, typed.OpReduce:
		return l.overList(r, e)
	case typed.OpPath:
		return l.path(l.EvalAll(r, e.Args))
	case typed.OpRepetitions:
		return l.repetitions(r, e)
	case typed.OpExists, typed.OpCountRows, typed.OpCollectRows:
		return l.subquery(r, e)
	case typed.OpInSet, typed.OpSetValue:
		return l.lookInto(r, e)
	case typed.OpInHashed:
		return l.inHashed(r, e)
	case typed.OpTry:
		v, failed := l.Attempt(r, e.Args[0])
		result := l.Var(e.Type)
		b.IfElse(failed, func() { l.Set(result, l.Eval(r, e.Args[1])) }, func() { l.Set(result, v) })
		return result
	case typed.OpExtern:
		return l.extern(e, l.EvalAll(r, e.Args))
	}
	panic(fmt.Sprintf("lower: unknown operation %d", e.Op))
}

// EvalAll generates expressions in their order.
func (l *Evaluator) EvalAll(r *pipeline.Row, exprs []*typed.Expr) []value.Value {
	values := make([]value.Value, len(exprs))
	for i, e := range exprs {
		values[i] = l.Eval(r, e)
	}
	return values
}

// Attempt evaluates an expression without failing. Where it would have, the value is null.
func (l *Evaluator) Attempt(r *pipeline.Row, e *typed.Expr) (v value.Value, failed kernel.Bool) {
	if !logical.MayFail(e) {
		return l.Eval(r, e), l.B.Bool(false)
	}
	v = l.Var(e.Type.OrNull())
	return v, l.Catch(func() { l.Set(v, l.Eval(r, e)) })
}

// Require drops the row unless a condition is true.
func (l *Evaluator) Require(r *pipeline.Row, cond *typed.Expr) {
	if cond.Op == typed.OpAnd {
		l.Require(r, cond.Args[0])
		l.Require(r, cond.Args[1])
		return
	}
	r.Drop.BreakUnless(l.Eval(r, cond).IsTrue())
}

func not(v value.Value) value.Value { return value.Bool(v.Bool().Not()).OrNullIf(v.Null) }

func (l *Evaluator) compare(op typed.Op, x, y value.Value) value.Value {
	// A stored string and another differ in their headers, as a rule.
	equality := op == typed.OpEqual || op == typed.OpNotEqual
	if quick := x.Interned && y.Interned || equality && (x.Interned || y.Interned); !quick {
		l.Charge(x)
	}
	switch op {
	case typed.OpEqual:
		return l.Equal(x, y)
	case typed.OpNotEqual:
		return not(l.Equal(x, y))
	case typed.OpLess, typed.OpLessEqual:
		return l.Less(x, y, op == typed.OpLessEqual)
	default:
		return l.Less(y, x, op == typed.OpGreaterEqual)
	}
}

// connect is AND or OR. The right side is evaluated only if the left does not settle the result.
func (l *Evaluator) connect(r *pipeline.Row, e *typed.Expr) value.Value {
	settles := value.Value.IsFalse
	if e.Op == typed.OpOr {
		settles = value.Value.IsTrue
	}
	x := l.Eval(r, e.Args[0])
	settled, unknown := settles(x).Var(), x.Null
	if e.Type.Nullable {
		unknown = unknown.Var()
	}
	l.B.If(settled.Not(), func() {
		y := l.Eval(r, e.Args[1])
		settled.Set(settles(y))
		if e.Type.Nullable {
			unknown.Set(unknown.Or(y.Null))
		}
	})
	return value.Bool(settled.Xor(l.B.Bool(e.Op == typed.OpAnd))).OrNullIf(unknown.And(settled.Not()))
}

// choose is CASE or coalesce.
func (l *Evaluator) choose(r *pipeline.Row, e *typed.Expr) value.Value {
	result := l.Var(e.Type)
	interned := e.Type.Kind == abi.String
	l.B.Block("chosen", func(chosen *kernel.Label) {
		take := func(v value.Value) {
			l.Set(result, v)
			interned = interned && (v.Interned || v.Kind() == abi.Null)
			chosen.Break()
		}
		last := len(e.Args) - 1
		for i := 0; i < last; i++ {
			v := l.Eval(r, e.Args[i])
			if e.Op == typed.OpCoalesce {
				l.B.If(v.Null.Not(), func() { take(v.Present()) })
				continue
			}
			i++
			l.B.If(v.IsTrue(), func() { take(l.Eval(r, e.Args[i])) })
		}
		take(l.Eval(r, e.Args[last]))
	})
	result.Interned = interned
	return result
}

func (l *Evaluator) cast(v value.Value, t abi.Type) value.Value {
	fits := v.Is(t.Kind.Wide())
	l.FailIf(v.Null.Or(fits).Not(), abi.FaultType, fmt.Sprintf("expected a value of type %s", t.Kind))
	switch v.Kind() {
	case t.Kind.Wide():
		return v
	case abi.Any:
		t.Nullable = v.Type.Nullable
		return l.As(v, t)
	}
	return l.Null(t)
}

// byKind gives what the first of some cases that takes a value makes of it. The value is not null.
func (l *Evaluator) byKind(v value.Value, t abi.Type, refusal string, kinds []abi.Kind, compute func(value.Value) value.Value) value.Value {
	if slices.Contains(kinds, v.Kind()) {
		return compute(v)
	}
	result := l.Var(t)
	l.B.Block("kind_found", func(found *kernel.Label) {
		for _, kind := range kinds {
			l.B.If(v.Is(kind), func() {
				l.Set(result, compute(l.As(v, l.Widest(kind))))
				found.Break()
			})
		}
		l.Fail(abi.FaultType, refusal)
	})
	return result
}

func (l *Evaluator) property(of value.Value, e *typed.Expr) value.Value {
	t := e.Type
	if of.Kind() == abi.Node || of.Kind() == abi.Rel {
		t = l.PropertyType(of.Type, e.Text)
	}
	kinds := []abi.Kind{abi.Node, abi.Rel, abi.Map}
	for _, field := range e.Overloads {
		kinds = append(kinds, field.Params[0])
	}
	return l.Unless(of.Null, t, func() value.Value {
		return l.byKind(of.Present(), t, fmt.Sprintf("a value without properties is asked for `%s`", e.Text), kinds, func(of value.Value) value.Value {
			switch of.Kind() {
			case abi.Node, abi.Rel:
				return l.UnboxedProperty(of, e.Text)
			case abi.Map:
				return l.entry(of, e.Text)
			default:
				return l.call(e, []value.Value{of})
			}
		})
	})
}

// entry reads a key of a map, without a search if the type lists the keys.
func (l *Evaluator) entry(of value.Value, key string) value.Value {
	fields := abi.Columns(of.Type.Fields)
	switch i := fields.Index(key); {
	case of.Type.Elem != nil:
		return l.As(l.MapValue(of.Seq(), l.Text(key)), of.Type.Elem.OrNull())
	case len(fields) == 0:
		return l.MapValue(of.Seq(), l.Text(key))
	case i >= 0:
		return of.Seq().Item(l.B.U32(uint32(2*i+1)), fields[i].Type)
	}
	return l.Null(abi.Of(abi.Null))
}

func (l *Evaluator) hasLabels(v value.Value, names []string) value.Value {
	test := func(element value.Value) value.Value { return value.Bool(l.HasLabels(element, names)) }
	return l.Unless(v.Null, aCondition, func() value.Value {
		return l.byKind(v.Present(), abi.Of(abi.Bool), "a value without labels is tested for one", []abi.Kind{abi.Node, abi.Rel}, test)
	})
}

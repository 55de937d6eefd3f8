package expr

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/function"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// items is a list to loop over. The length may be asked for only where it is not null.
type items struct {
	null   kernel.Bool
	length func() kernel.U32
	at     func(i kernel.U32) value.Value
}

// isRange reports whether e is a call of range whose items can be counted off, without the list.
func isRange(e *typed.Expr) bool {
	return logical.IsCall(e, "range_int") && !slices.ContainsFunc(e.Args, func(arg *typed.Expr) bool { return arg.Type.Kind.Wide() != abi.Int64 })
}

func (l *Evaluator) itemsOf(r *pipeline.Row, e *typed.Expr) items {
	if !isRange(e) {
		list := l.Eval(r, e)
		return items{list.Null, list.Seq().Len, func(i kernel.U32) value.Value { return list.Seq().Item(i, list.Elem()) }}
	}
	args := l.EvalAll(r, e.Args)
	return items{
		null:   args[0].Null.Or(args[1].Null).Or(args[2].Null),
		length: func() kernel.U32 { return l.rangeLength(e, args) },
		at:     func(i kernel.U32) value.Value { return rangeItem(args[0], args[2], i) },
	}
}

func (l *Evaluator) rangeLength(e *typed.Expr, args []value.Value) kernel.U32 {
	defer l.B.Serve(e.Span)()
	return function.RangeLength(l.Env, args[0].Int(), args[1].Int(), args[2].Int())
}

func rangeItem(from, step value.Value, i kernel.U32) value.Value {
	return value.Int(from.Int().Add(i.I64().Mul(step.Int())))
}

func (l *Evaluator) unwindRange(s *logical.Unwind) pipeline.Spread {
	from, step, length := l.Hidden("from"), l.Hidden("step"), l.Hidden("length")
	return pipeline.Spread{
		Prepare: func(r *pipeline.Row) {
			args := l.EvalAll(r, s.List.Args)
			r.Drop.BreakIf(args[0].Null.Or(args[1].Null).Or(args[2].Null))
			r.Set(from, args[0].Present())
			r.Set(step, args[2].Present())
			r.SetNumber(length, l.rangeLength(s.List, args))
		},
		Arms: 1, RunNeeds: []*typed.Var{length}, BindNeeds: []*typed.Var{from, step}, Slot: s.Index,
		Run: func(r *pipeline.Row, _ int) (first, count kernel.U32) { return l.B.U32(0), r.Number(length) },
		Bind: func(r *pipeline.Row, position kernel.U32, _ kernel.Bool) {
			r.Set(s.Item, rangeItem(r.Get(from), r.Get(step), position))
		},
	}
}

// inRange is OpIn for an integer and a call of range.
func (l *Evaluator) inRange(r *pipeline.Row, e *typed.Expr, wanted value.Value) value.Value {
	args := l.EvalAll(r, e.Args[1].Args)
	return l.Unless(args[0].Null.Or(args[1].Null).Or(args[2].Null), e.Type, func() value.Value {
		length, x, from, step := l.rangeLength(e.Args[1], args).U64(), wanted.Int(), args[0].Int(), args[2].Int()
		falls := step.Below(0)
		distance, stride := kernel.Select(falls, from.Sub(x), x.Sub(from)).U64(), kernel.Select(falls, step.Neg(), step).U64()
		ahead, position := x.Eq(from).Or(x.Lt(from).Xor(falls).Not()), distance.Div(stride)
		found := ahead.And(position.Mul(stride).Eq(distance)).And(position.Lt(length))
		return value.Bool(found.And(wanted.Null.Not())).OrNullIf(wanted.Null.And(length.IsNot(0)))
	})
}

package expr

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/function"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// call applies the first overload that takes the arguments. Static types usually settle which; else the tags do.
func (l *Evaluator) call(e *typed.Expr, args []value.Value) value.Value {
	null := l.B.Bool(false)
	for i, arg := range args {
		null, args[i] = null.Or(arg.Null), arg.Present()
	}
	return l.Unless(null, e.Type, func() value.Value {
		if len(e.Overloads) > 0 && l.takes(e.Overloads[0], args).IsTrue() {
			return l.applyOverload(e, e.Overloads[0], args)
		}
		result := l.Var(e.Type)
		l.B.Block("applied", func(applied *kernel.Label) {
			for _, overload := range e.Overloads {
				takes := l.takes(overload, args)
				l.B.If(takes, func() {
					l.Set(result, l.applyOverload(e, overload, args))
					applied.Break()
				})
				if takes.IsTrue() {
					return
				}
			}
			l.Fail(abi.FaultType, fmt.Sprintf("`%s` is given a value of a type that it does not take", e.Text))
		})
		return result
	})
}

func (l *Evaluator) takes(overload typed.Overload, args []value.Value) kernel.Bool {
	takes := l.B.Bool(true)
	for i, kind := range overload.Params {
		switch kind {
		case abi.Any:
		case abi.Double:
			takes = takes.And(args[i].Is(abi.Double).Or(args[i].Is(abi.Int64)).Or(l.Holds(args[i], abi.Decimal)))
		default:
			takes = takes.And(args[i].Is(kind))
		}
	}
	return takes
}

func (l *Evaluator) applyOverload(e *typed.Expr, overload typed.Overload, args []value.Value) value.Value {
	if overload.ID == builtin.NullID {
		return l.Null(abi.Of(abi.Null))
	}
	call := function.Call{Env: l.Env, Exprs: e.Args, Result: overload.Result}
	for i, kind := range overload.Params {
		arg := args[i]
		switch {
		case kind == abi.Any:
			arg = l.Box(arg)
		case kind == arg.Kind():
		case kind == abi.Double:
			arg = value.Float(l.ToFloat(arg))
		default:
			arg = l.As(arg, l.Widest(kind))
		}
		call.Args = append(call.Args, arg)
		if kind == abi.String {
			l.Charge(arg)
		}
	}
	result, ok := function.Apply(overload.ID, call)
	if !ok {
		panic(diag.Unsupported(e.Span, fmt.Sprintf("`%s` of these types", e.Text)))
	}
	if result.Kind() == abi.List {
		l.Charge(result)
	}
	return result
}

// AsFloat converts a number of either kind.
func AsFloat(v value.Value) kernel.F64 {
	return kernel.Select(v.Is(abi.Int64), v.Int().F64(), v.Float())
}

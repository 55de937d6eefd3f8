package algorithm

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// checkArguments appends the stages that evaluate the arguments. A bad option fails, while a row is only dropped if the
// algorithm does not see one of its ends. The options go first, so that their errors do not depend on the graph.
func (l *lowerer) checkArguments() {
	for _, option := range l.algo.Options {
		if e, parameter := l.algo.Args[option], typed.Parameters[option]; e != nil {
			v := l.Hidden(parameter.Name)
			l.args[option], l.input = v, l.input.Then("", true, func(r *pipeline.Row) { r.Set(v, l.checkOption(parameter, l.Eval(r, e))) })
		}
	}
	for _, end := range l.algo.Ends {
		v := l.Hidden(typed.Parameters[end].Name)
		l.args[end], l.input = v, l.input.Then("", false, func(r *pipeline.Row) {
			r.Set(v, l.Eval(r, l.algo.Args[end]))
			l.Restrict(r, v, l.algo.NodeTables)
			l.requireOf(r, l.algo.EachNode, r.Get(v), l.algo.NodeCond)
		})
	}
}

func (l *lowerer) checkOption(p typed.Parameter, x value.Value) value.Value {
	what := "`" + p.Name + "`"
	switch {
	case p.Kind == abi.Int64:
		return value.Int(l.integer(x, what, p.Range))
	case p.Kind == abi.Double:
		return value.Float(l.number(x, what, p.Range))
	case p.Item == abi.Node:
		l.FailIf(x.Null.Or(x.Is(abi.List)).Not(), abi.FaultType, what+" must be a list of nodes")
		return x
	}
	l.FailIf(x.Null, abi.FaultArgument, what+" must not be null")
	l.FailIf(x.Is(abi.List).Not(), abi.FaultType, what+" must be a list of integers")
	l.B.If(x.Is(abi.List), func() {
		l.Each(x.Seq(), x.Elem(), func(_ kernel.U32, item value.Value, _ *kernel.Label) { l.integer(item, "an item of "+what, p.Range) })
	})
	return value.Of(abi.ListOf(abi.Of(abi.Int64)), x.Bits)
}

// integer fails for a value that is not one within a range.
func (l *lowerer) integer(x value.Value, what string, within typed.NumberRange) kernel.I64 {
	l.FailIf(x.Null, abi.FaultArgument, what+" must not be null")
	l.FailIf(x.Is(abi.Int64).Not(), abi.FaultType, what+" must be an integer")
	if within == typed.Counting {
		l.FailIf(x.Int().Below(1), abi.FaultArgument, what+" must be at least 1")
	} else if within != typed.AnyNumber {
		l.FailIf(x.Int().Below(0), abi.FaultArgument, what+" must not be negative")
	}
	return x.Int()
}

// number returns one as a float, and fails for any other value. No range that it takes has negative numbers.
func (l *lowerer) number(x value.Value, what string, within typed.NumberRange) kernel.F64 {
	l.FailIf(x.Null, abi.FaultArgument, what+" must not be null")
	l.FailIf(x.Is(abi.Int64).Or(x.Is(abi.Double)).Not(), abi.FaultType, what+" must be a number")
	n := expr.AsFloat(x)
	l.FailIf(n.Ge(n.Like(0)).Not(), abi.FaultArgument, what+" must not be negative or NaN")
	switch within {
	case typed.Fraction:
		l.FailIf(n.Gt(n.Like(1)), abi.FaultArgument, what+" must not be above 1")
	case typed.Magnitude:
		l.FailIf(isFinite(n).Not(), abi.FaultArgument, what+" must be finite")
	}
	return n.Abs() // without a negative zero, the bits of such floats compare as the floats do
}

// isFinite is for a float that is not negative.
func isFinite(x kernel.F64) kernel.Bool { return x.Lt(x.Like(math.Inf(1))) }

// weight returns that of a row's relationship.
func (l *lowerer) weight(r *pipeline.Row, within typed.NumberRange) kernel.F64 {
	if l.algo.Weight == nil {
		return l.B.F64(1)
	}
	r.Set(l.algo.EachRel, r.Get(l.rel))
	return l.number(l.Eval(r, l.algo.Weight), "a weight", within)
}

// requireOf drops the row unless an element passes a condition, which may be nil.
func (l *lowerer) requireOf(r *pipeline.Row, each *typed.Var, element value.Value, cond *typed.Expr) {
	r.Set(each, element)
	if cond != nil {
		l.Require(r, cond)
	}
}

// requireSeen drops the row of a search unless the algorithm sees its relationship and the node that this leads to.
func (l *lowerer) requireSeen(r *pipeline.Row) {
	l.requireOf(r, l.algo.EachNode, r.Get(l.other), l.algo.NodeCond)
	l.requireOf(r, l.algo.EachRel, r.Get(l.rel), l.algo.RelCond)
}

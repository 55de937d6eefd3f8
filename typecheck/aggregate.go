package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// grouping gathers the aggregates of one WITH or RETURN.
type grouping struct {
	// input is the scope of the rows that are grouped. Its variables have IDs below firstVar.
	input    varScope
	firstVar int
	// keyed is set if there are keys, so that no group is empty.
	keyed      bool
	aggregates []*typed.Aggregate
	// calls counts the calls of aggregates, repeated and mistaken ones too.
	calls int
	// group is set once the columns are checked, after which no aggregate can be added.
	group *typed.Group
}

// aggregate checks a call of an aggregate function, and gives the variable that holds its result.
func (c *checker) aggregate(call *ast.Call, fn typed.AggregateFunc) *typed.Expr {
	g, at := c.grouping, c.span(call)
	if g == nil {
		return c.fail(errMisplacedAggregate(c.span(call.NameAt), fn))
	}
	g.calls++
	scope := c.scope
	c.scope, c.grouping = g.input, nil
	args := c.exprs(call.Args)
	c.scope, c.grouping = scope, g

	a := &typed.Aggregate{Span: at, Func: fn, Distinct: call.Distinct}
	arity := 1
	if fn == typed.PercentileCont || fn == typed.PercentileDisc {
		arity = 2
	}
	switch {
	case call.Star:
	case len(args) != arity:
		return c.fail(errArgumentCount(at, string(fn), len(args), arity, arity))
	case isRandom(args[0]):
		return c.fail(errRandomAggregate(args[0].Span))
	default:
		a.Arg = c.aggregated(fn, args[0])
		if arity == 2 {
			a.Percentile = c.percentile(args[1])
		}
		if isInvalid(a.Arg) || arity == 2 && isInvalid(a.Percentile) {
			return invalidAt(at)
		}
	}
	for _, known := range g.aggregates {
		if known.Func == fn && known.Distinct == a.Distinct && same(known.Arg, a.Arg, nil) && same(known.Percentile, a.Percentile, nil) {
			return typed.Use(at, known.Var)
		}
	}
	if g.group != nil {
		return c.fail(errUnlistedAggregate(at))
	}
	a.Var = c.newVar(at, "", aggregateType(a, g.keyed))
	g.aggregates = append(g.aggregates, a)
	return typed.Use(at, a.Var)
}

// aggregated checks what an aggregate runs over. Those that compute with floats alone get no ANY and no DECIMAL.
func (c *checker) aggregated(fn typed.AggregateFunc, arg *typed.Expr) *typed.Expr {
	arg = c.asCell(arg)
	switch kind := arg.Type.Kind; {
	case fn == typed.Count || fn == typed.Min || fn == typed.Max || fn == typed.Collect:
		return arg
	case kind == abi.Bool && c.frames != nil && (fn == typed.Sum || fn == typed.Avg):
		return c.call(arg.Span, "toInteger", arg)
	case kind == abi.Interval && fn == typed.Avg:
		c.repertoire.AddNanos()
		return arg
	case kind == abi.Interval && fn == typed.Sum:
		return arg
	case kind == abi.Any && fn == typed.Avg && (c.repertoire.Names(abi.Decimal) || c.repertoire.Nanos):
		return arg
	case kind == abi.Decimal && fn == typed.Avg, (kind == abi.Any || kind == abi.Decimal) && (fn == typed.Sum || fn == typed.PercentileDisc):
		return arg
	default:
		return c.number(arg)
	}
}

// percentile gives a float, which may be null.
func (c *checker) percentile(e *typed.Expr) *typed.Expr {
	c.inferKind(e, abi.Double, certain)
	if e.Type.Kind == abi.Null {
		return c.fail(errWrongType(e, "a number"))
	}
	if value := e.Float + float64(e.Int); (e.Op == typed.OpInt || e.Op == typed.OpFloat) && (value < 0 || value > 1) {
		return c.fail(errPercentile(e.Span))
	}
	if e = c.number(e); e.Type.Kind == abi.Int64 {
		return c.internal(e.Span, builtin.AsFloat, e)
	}
	return e
}

func aggregateType(a *typed.Aggregate, keyed bool) abi.Type {
	if a.Func == typed.Count {
		return abi.Of(abi.Int64)
	}
	t := a.Arg.Type
	t.Nullable = t.Nullable || !keyed
	switch a.Func {
	case typed.Sum:
		if t.Kind == abi.Null {
			return abi.Of(abi.Int64)
		}
		return t.NotNull()
	case typed.Collect:
		return abi.ListOf(t.NotNull())
	case typed.StDev, typed.StDevP:
		return abi.Of(abi.Double)
	case typed.Avg, typed.PercentileCont:
		if t.Kind == abi.Interval || t.Kind == abi.Decimal || t.Kind == abi.Any {
			return t
		}
		return abi.Type{Kind: abi.Double, Nullable: t.Nullable}
	default:
		return t
	}
}

func isRandom(e *typed.Expr) (random bool) {
	e.Walk(func(part *typed.Expr) bool {
		random = random || part.IsVolatile()
		return !random
	})
	return random
}

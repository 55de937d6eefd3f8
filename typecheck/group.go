package typecheck

import (
	"maps"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// grouping gathers the aggregates of one WITH or RETURN.
type grouping struct {
	// input is the scope of the rows that are grouped. Its variables have IDs below firstVar.
	input    scope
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
			return use(at, known.Var)
		}
	}
	if g.group != nil {
		return c.fail(errUnlistedAggregate(at))
	}
	a.Var = c.newVar(at, "", aggregateType(a, g.keyed))
	g.aggregates = append(g.aggregates, a)
	return use(at, a.Var)
}

// aggregated checks what an aggregate runs over. Of the numeric ones, only sum and percentileDisc are left with ANY.
func (c *checker) aggregated(fn typed.AggregateFunc, arg *typed.Expr) *typed.Expr {
	switch kind := arg.Type.Kind; {
	case fn == typed.Count || fn == typed.Min || fn == typed.Max || fn == typed.Collect:
		return arg
	case kind == abi.Interval && (fn == typed.Sum || fn == typed.Avg):
		return c.fail(diag.Unsupported(arg.Span, "`"+string(fn)+"` of intervals"))
	case kind == abi.Any && (fn == typed.Sum || fn == typed.PercentileDisc):
		return arg
	default:
		return c.number(arg)
	}
}

// number makes sure that e is an integer, a float or null. A number inside ANY becomes a float.
func (c *checker) number(e *typed.Expr) *typed.Expr {
	switch e.Type.Kind {
	case abi.Int64, abi.Double, abi.Null:
		return e
	case invalid:
		c.inferKind(e, abi.Int64, guessed)
		return e
	case abi.Any:
		return c.internal(e.Span, builtin.AsFloat, e)
	default:
		return c.fail(errWrongType(e, "a number"))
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
		return abi.Type{Kind: abi.Double, Nullable: t.Nullable}
	default:
		return t
	}
}

func isRandom(e *typed.Expr) (random bool) {
	e.Walk(func(part *typed.Expr) bool {
		random = random || part.Op == typed.OpCall && part.Text == "rand"
		return !random
	})
	return random
}

// regroup makes e fit to follow the group: where it repeats a key, it gets the key's variable. Beside an aggregate,
// openCypher recognizes only the keys that are a variable or a property of one.
func (c *checker) regroup(g *grouping, e *typed.Expr, aggregating bool) {
	var keys []typed.Binding
	renamed := map[*typed.Var]*typed.Var{}
	for _, key := range g.group.Keys {
		if key.Expr.Op == typed.OpVar {
			renamed[key.Expr.Var] = key.Var
		}
		if (!aggregating || isAccess(key.Expr)) && len(key.Expr.FreeVars()) > 0 {
			keys = append(keys, key)
		}
	}
	e.Walk(func(part *typed.Expr) bool {
		for _, key := range keys {
			if c.spend(part.Span) && same(part, key.Expr, nil) {
				*part = *use(part.Span, key.Var)
				return false
			}
		}
		renameNodes(part.Clauses, renamed)
		return true
	})
	if isInvalid(e) {
		return
	}
	for _, v := range e.FreeVars() {
		if c.outerVars <= v.ID && v.ID < g.firstVar && v.Type.Kind != invalid {
			at := e.Span
			e.Walk(func(part *typed.Expr) bool {
				if part.Var == v {
					at = part.Span
				}
				return at == e.Span
			})
			c.report(errUngrouped(at, v.Name, g.calls > 0))
		}
	}
}

func isAccess(e *typed.Expr) bool {
	for e.Op == typed.OpProperty || e.Op == typed.OpSetValue {
		e = e.Args[0]
	}
	return e.Op == typed.OpVar
}

// renameNodes replaces the variables that patterns take from outside.
func renameNodes(clauses []typed.Clause, renamed map[*typed.Var]*typed.Var) {
	rename := func(v **typed.Var) {
		if other := renamed[*v]; other != nil {
			*v = other
		}
	}
	for _, clause := range clauses {
		switch clause := clause.(type) {
		case *typed.Match:
			for _, node := range clause.Nodes {
				rename(&node.Var)
			}
			for _, rel := range clause.Rels {
				rename(&rel.Left)
				rename(&rel.Right)
			}
		case *typed.Optional:
			renameNodes(clause.Body, renamed)
		case *typed.Union:
			for _, branch := range clause.Branches {
				renameNodes(branch.Clauses, renamed)
			}
		}
	}
}

// same reports whether two expressions, which may be nil, are the same but for the locals that they define. Those
// of a that are in scope map to those of b.
func same(a, b *typed.Expr, locals map[*typed.Var]*typed.Var) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Op != b.Op || a.Int != b.Int || math.Float64bits(a.Float) != math.Float64bits(b.Float) || a.Text != b.Text ||
		a.Set != b.Set || a.Function != b.Function || !slices.Equal(a.Names, b.Names) || a.Var != b.Var && locals[a.Var] != b.Var {
		return false
	}
	if a.Op == typed.OpExists || a.Op == typed.OpCountRows || a.Op == typed.OpCollectRows {
		return a.Span.Text() == b.Span.Text() &&
			slices.EqualFunc(a.FreeVars(), b.FreeVars(), func(v, w *typed.Var) bool { return v == w || locals[v] == w })
	}
	if len(a.Locals) > 0 {
		outer := locals
		locals = map[*typed.Var]*typed.Var{}
		maps.Copy(locals, outer)
		for i, v := range a.Locals {
			locals[v] = b.Locals[i]
		}
	}
	return slices.EqualFunc(a.Args, b.Args, func(x, y *typed.Expr) bool { return same(x, y, locals) })
}

package typecheck

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (c *checker) callExpr(call *ast.Call) *typed.Expr {
	at := c.span(call)
	fn := builtin.Lookup(builtin.Aggregate, call.Name)
	if fn == nil {
		fn = builtin.Lookup(builtin.Call, call.Name)
	}
	switch declared := findFunction(c.functions, call.Name); {
	case fn == nil && declared != nil:
		return c.externCall(call, declared)
	case fn == nil:
		return c.fail(errUnknownFunction(c.span(call.NameAt), call.Name, c.functions...))
	case call.Star && fn.Name != string(typed.Count):
		return c.fail(errStarArgument(at, fn.Name))
	case fn.Form == builtin.Aggregate:
		return c.aggregate(call, typed.AggregateFunc(fn.Name))
	case call.Distinct:
		return c.fail(errDistinctArgument(at, fn.Name))
	case (fn.Name == "id" || fn.Name == "elementId") && c.frames != nil && c.frames.Partitioned:
		return c.fail(diag.Unsupported(at, "`"+fn.Name+"` on a partitioned graph").WithHelp("its rows have no numbers; use a key"))
	case fn.Name == "size" && len(call.Args) == 1:
		if pattern, ok := ast.Unparen(call.Args[0]).(*ast.Pattern); ok && pattern.Shortest == "" {
			return c.askPattern(typed.OpCountRows, pattern)
		}
	case fn.Name == "exists" && len(call.Args) == 1:
		switch arg := ast.Unparen(call.Args[0]).(type) {
		case *ast.Pattern:
			return c.patternTest(arg)
		case *ast.Property, *ast.Index:
		default:
			return c.fail(errExistsArgument(c.span(arg)))
		}
	}
	args := c.exprs(call.Args)
	r, rewritten := rewriteOf(fn)
	if len(args) < r.least || len(args) > r.most {
		return c.fail(errArgumentCount(at, fn.Name, len(args), r.least, r.most))
	}
	if fn.Name == "type" && args[0].Type.Kind == abi.Rel && c.onFrames() {
		return c.frameType(at, args[0])
	}
	if rewritten {
		return r.build(c, at, args)
	}
	for _, value := range fn.Defaults[max(0, len(fn.Defaults)-(r.most-len(args))):] {
		args = append(args, typed.Integer(at, value))
	}
	return c.apply(at, fn, args...)
}

// rewriteOf returns how a function is rewritten or, if it is not, only how many arguments it takes.
func rewriteOf(fn *builtin.Function) (r rewrite, rewritten bool) {
	if r, rewritten = rewrites()[fn.Name]; rewritten {
		return r, true
	}
	r.least = math.MaxInt
	for _, o := range fn.Overloads {
		r.least, r.most = min(r.least, len(o.Params)-len(fn.Defaults)), max(r.most, len(o.Params))
	}
	return r, false
}

// call, operate, field and internal apply the overloads of a built-in of each form, without any rewriting.

func (c *checker) call(at source.Span, name string, args ...*typed.Expr) *typed.Expr {
	return c.apply(at, builtin.Lookup(builtin.Call, name), args...)
}

func (c *checker) operate(at source.Span, name string, args ...*typed.Expr) *typed.Expr {
	return c.apply(at, builtin.Lookup(builtin.Operator, name), args...)
}

func (c *checker) field(name string, x *typed.Expr) *typed.Expr {
	return c.apply(x.Span, builtin.Lookup(builtin.Field, name), x)
}

func (c *checker) internal(at source.Span, name string, args ...*typed.Expr) *typed.Expr {
	return c.apply(at, builtin.Lookup(builtin.Internal, name), args...)
}

func (c *checker) apply(at source.Span, fn *builtin.Function, args ...*typed.Expr) *typed.Expr {
	e := typed.Operation(typed.OpCall, at, abi.Of(abi.Null), args...)
	e.Text = fn.Name
	candidates := c.candidates(fn, args)
	switch {
	case isInvalid(e):
		c.unresolved[e] = slices.DeleteFunc(candidates, func(o candidate) bool { return o.ID == builtin.NullID })
		c.inferFromOverloads(e)
		return e
	case len(candidates) == 0, candidates[0].ID == builtin.NullID && fn.Form == builtin.Operator && !c.lenient:
		return c.fail(errNoOverload(at, fn, args))
	case slices.ContainsFunc(args, func(arg *typed.Expr) bool { return arg.Type.Kind == abi.Null }):
		e.Overloads = c.resolved(candidates[:1], args)
		return e
	}
	e.Overloads = c.resolved(candidates, args)
	for _, o := range candidates {
		if o.Opens {
			c.admitColumns(o.args[0])
		}
	}
	e.Type = e.Overloads[0].Result
	for _, o := range e.Overloads[1:] {
		e.Type = typed.Unite(e.Type, o.Result)
	}
	e.Type.Nullable = e.Type.Nullable || anyNullable(args...)
	return e
}

// candidate is an overload, with the types that the arguments have if it takes them.
type candidate struct {
	builtin.Overload
	args []abi.Type
}

// candidates returns the overloads that may take the arguments, up to the first that is sure to.
func (c *checker) candidates(fn *builtin.Function, args []*typed.Expr) []candidate {
	var found []candidate
overloads:
	for _, o := range fn.Overloads {
		if len(o.Params) != len(args) || !o.Suits(c.repertoire) {
			continue
		}
		types, sure := make([]abi.Type, len(args)), true
		for i, arg := range args {
			switch kind, want := arg.Type.Kind, o.Params[i]; {
			case kind == want, want == abi.Any && kind != typed.Invalid:
				types[i] = arg.Type.NotNull()
			case (kind == abi.Int64 || kind == abi.Decimal) && want == abi.Double:
				types[i] = abi.Of(want)
			case kind == abi.Any, kind == abi.Null, kind == typed.Invalid:
				types[i], sure = typed.Widest(c.schema, want), false
			default:
				continue overloads
			}
		}
		if found = append(found, candidate{o, types}); sure {
			break
		}
	}
	return found
}

func (c *checker) resolved(candidates []candidate, args []*typed.Expr) []typed.Overload {
	overloads := make([]typed.Overload, len(candidates))
	for i, o := range candidates {
		overloads[i] = o.For(args, o.Result(c.schema, o.args))
		c.repertoire.Add(overloads[i].Result.Kind)
	}
	return overloads
}

// inferFromOverloads is certain of an argument's kind if the overloads that are left agree on it. Otherwise it
// guesses by the first of them, provided that another argument had a say in that.
func (c *checker) inferFromOverloads(call *typed.Expr) {
	candidates := c.unresolved[call]
	if len(candidates) == 0 {
		return
	}
	informed := slices.ContainsFunc(call.Args, func(arg *typed.Expr) bool { return !isInvalid(arg) })
	for i, arg := range call.Args {
		kind := candidates[0].Params[i]
		if !slices.ContainsFunc(candidates, func(o candidate) bool { return o.Params[i] != kind }) {
			c.inferKind(arg, kind, certain)
		} else if informed {
			c.inferKind(arg, kind, guessed)
		}
	}
}

// inferFromResult goes by the first overload that gives the kind that is expected of a call.
func (c *checker) inferFromResult(call *typed.Expr, want abi.Kind, how evidence) {
	for _, o := range c.unresolved[call] {
		if o.Result(c.schema, o.args).Kind == want {
			for i, arg := range call.Args {
				// A conversion gives the same kind whatever it takes, so only an operator's result is good evidence.
				c.inferKind(arg, o.Params[i], how && builtin.Lookup(builtin.Operator, call.Text) != nil)
			}
			return
		}
	}
}

package build

import (
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// expr returns the plan's form of an expression of the query.
func (b *builder) expr(e *typed.Expr) *typed.Expr {
	return logical.Rewrite(e, func(e *typed.Expr) *typed.Expr {
		switch e.Op {
		case typed.OpVar:
			return b.inlined[e.Var]
		case typed.OpParam:
			if b.Params != nil {
				param := logical.Ref(b.Params[e.Int])
				param.Span = e.Span
				return param
			}
		case typed.OpExists, typed.OpCountRows, typed.OpCollectRows:
			return logical.NewSubquery(e, b.branch(e.Clauses, e.Args...))
		case typed.OpCall:
			return b.askPath(logical.WithArgs(e, b.exprs(e.Args)...))
		case typed.OpInSet, typed.OpSetValue:
			b.used[e.Set] = true
		default:
		}
		return nil
	})
}

func (b *builder) exprs(list []*typed.Expr) []*typed.Expr { return logical.Each(list, b.expr) }

func (b *builder) conjuncts(cond *typed.Expr) []*typed.Expr {
	return logical.Operands(typed.OpAnd, b.expr(cond))
}

// askPath answers questions about a path from its parts, so that the path need not be built.
func (b *builder) askPath(call *typed.Expr) *typed.Expr {
	if len(call.Args) != 1 || call.Args[0].Op != typed.OpVar {
		return call
	}
	v := call.Args[0].Var
	path := b.paths[v]
	switch {
	case logical.IsCall(call, "size_list") && b.hops[v] != nil:
		return logical.Ref(b.hops[v])
	case logical.IsCall(call, "relationships_path") && path != nil && len(path.Args) == 3 && b.hops[path.Args[1].Var] != nil:
		return path.Args[1]
	case logical.IsCall(call, "length_path") && path != nil:
		return b.length(path)
	}
	return call
}

func (b *builder) length(path *typed.Expr) *typed.Expr {
	var terms []*typed.Expr
	for i := 1; i < len(path.Args); i += 2 {
		if hops := b.hops[path.Args[i].Var]; hops != nil {
			terms = append(terms, logical.Ref(hops))
		}
	}
	if fixed := len(path.Args)/2 - len(terms); fixed > 0 || len(terms) == 0 {
		terms = append(terms, logical.Int(fixed))
	}
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = logical.SmallSum(sum, term)
	}
	return sum
}

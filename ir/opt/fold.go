package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// foldConditions takes literals and double negations out of conditions, and turns x = 1 OR x = 2 into x IN [1, 2].
// All of that holds in three-valued logic. An operand moves only to where x has been evaluated already.
func (o *optimizer) foldConditions(b logical.Branch, _ logical.Context) logical.Branch {
	var ops []logical.Op
	b = b.MapExprs(fold)
	for _, op := range b.Ops() {
		switch op := op.(type) {
		case *logical.Filter:
			for _, cond := range conjuncts(op.Cond) {
				ops = append(ops, logical.NewFilter(cond))
			}
		case *logical.Match:
			m := *op
			m.Conds = conjuncts(op.Conds...)
			ops = append(ops, &m)
		default:
			ops = append(ops, op)
		}
	}
	return b.With(ops)
}

func conjuncts(conds ...*typed.Expr) (split []*typed.Expr) {
	for _, cond := range conds {
		split = append(split, logical.Operands(typed.OpAnd, cond)...)
	}
	return slices.DeleteFunc(split, func(cond *typed.Expr) bool { return isLiteral(cond, true) })
}

func isLiteral(e *typed.Expr, value bool) bool { return e.Op == typed.OpBool && (e.Int != 0) == value }

func fold(e *typed.Expr) *typed.Expr {
	return logical.Rewrite(e, func(e *typed.Expr) *typed.Expr {
		switch e.Op {
		case typed.OpNot:
			return negate(e, fold(e.Args[0]))
		case typed.OpAnd, typed.OpOr:
			return connect(e, logical.Each(logical.Operands(e.Op, e), fold))
		default:
			return nil
		}
	})
}

func negate(not, operand *typed.Expr) *typed.Expr {
	switch operand.Op {
	case typed.OpBool:
		return logical.Bool(operand.Int == 0)
	case typed.OpNot:
		return operand.Args[0]
	default:
		return logical.WithArgs(not, operand)
	}
}

// connect returns the AND or the OR that e is, of other operands.
func connect(e *typed.Expr, operands []*typed.Expr) *typed.Expr {
	settling := e.Op == typed.OpOr
	if slices.ContainsFunc(operands, func(operand *typed.Expr) bool { return isLiteral(operand, settling) }) {
		return logical.Bool(settling)
	}
	operands = slices.DeleteFunc(operands, func(operand *typed.Expr) bool { return isLiteral(operand, !settling) })
	if e.Op == typed.OpOr {
		operands = gatherEqualities(operands)
	}
	if len(operands) == 0 {
		return logical.Bool(!settling)
	}
	return balanced(e, operands)
}

func balanced(e *typed.Expr, operands []*typed.Expr) *typed.Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	middle := (len(operands) + 1) / 2
	return logical.WithArgs(e, balanced(e, operands[:middle]), balanced(e, operands[middle:]))
}

// gatherEqualities puts the equalities between one expression and several constants into one IN, where the first stood.
func gatherEqualities(operands []*typed.Expr) (gathered []*typed.Expr) {
	places, alternatives := map[string]int{}, map[int][]*typed.Expr{}
	for _, operand := range operands {
		tested, items := asMembership(operand)
		if tested == nil {
			gathered = append(gathered, operand)
		} else if at, seen := places[tested.String()]; seen {
			alternatives[at] = append(alternatives[at], items...)
		} else {
			places[tested.String()], gathered = len(gathered), append(gathered, operand)
		}
	}
	for at, more := range alternatives {
		tested, items := asMembership(gathered[at])
		list := &typed.Expr{Op: typed.OpList, Span: gathered[at].Span, Args: slices.Concat(items, more)}
		item := items[0].Type
		for _, other := range list.Args {
			item = typed.Unite(item, other.Type)
		}
		list.Type = abi.ListOf(item)
		gathered[at] = logical.Condition(typed.OpIn, list.Span, tested, list)
	}
	return gathered
}

// asMembership takes x = c, c = x or x IN [c, ..] apart, where no c needs a row or can fail, and x gives the same
// wherever it has the same text.
func asMembership(cond *typed.Expr) (tested *typed.Expr, items []*typed.Expr) {
	isItem := func(e *typed.Expr) bool { return logical.IsConstant(e) && !logical.MayFail(e) }
	switch {
	case cond.Op == typed.OpEqual && isItem(cond.Args[1]):
		tested, items = cond.Args[0], cond.Args[1:]
	case cond.Op == typed.OpEqual && isItem(cond.Args[0]):
		tested, items = cond.Args[1], cond.Args[:1]
	case cond.Op == typed.OpIn && cond.Args[1].Op == typed.OpList && isItem(cond.Args[1]):
		tested, items = cond.Args[0], cond.Args[1].Args
	}
	if len(items) == 0 || logical.IsVolatile(tested) || len(logical.Subqueries(tested)) > 0 {
		return nil, nil
	}
	return tested, items
}

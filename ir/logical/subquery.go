package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Subquery is the plan of an OpExists, OpCountRows or OpCollectRows. The last has one value: the item.
type Subquery struct {
	Branch
	// Weights are as for a Group, in an OpCountRows.
	Weights []*typed.Var

	fails, volatile bool
}

// SubqueryOf returns the plan of e, or nil if it is no subquery.
func SubqueryOf(e *typed.Expr) *Subquery {
	sub, _ := e.Plan.(*Subquery)
	return sub
}

// Subqueries lists the subqueries in some expressions, without those nested in them.
func Subqueries(exprs ...*typed.Expr) (found []*typed.Expr) {
	for _, e := range exprs {
		e.Walk(func(e *typed.Expr) bool {
			if e.Plan != nil {
				found = append(found, e)
			}
			return true
		})
	}
	return found
}

// NewSubquery returns an expression with the operation, the type and the text of another, and with this plan.
func NewSubquery(like *typed.Expr, body Branch, weights ...*typed.Var) *typed.Expr {
	sub := &Subquery{
		Branch: body, Weights: weights,
		fails:    body.Fails || slices.ContainsFunc(body.Values, MayFail),
		volatile: body.Volatile || slices.ContainsFunc(body.Values, IsVolatile),
	}
	return &typed.Expr{Op: like.Op, Type: like.Type, Span: like.Span, Plan: sub, Args: Each(body.Free(), Ref)}
}

// Live returns the variables that are needed after the last operator.
func (s *Subquery) Live() Vars { return s.Branch.Live().With(s.Weights...) }

// InLane reports whether one lane can run the plan for its row, as nested loops.
func (b Branch) InLane() bool {
	for _, op := range b.Ops() {
		switch op := op.(type) {
		case *Repeat, *Fold, *Group, *Sort, *Slice, *Apply, *Union, *Algorithm, *Transform, *Hash:
			return false
		case *Match:
			if slices.ContainsFunc(op.Edges, func(e PatternEdge) bool { return e.Range != nil }) {
				return false
			}
		}
		if parts := PartsOf(op); slices.ContainsFunc(slices.Concat(parts.Exprs, parts.Inner), NeedsOps) {
			return false
		}
	}
	return !slices.ContainsFunc(b.Values, NeedsOps)
}

// NeedsOps reports whether e holds a subquery or a column function that one lane cannot evaluate.
func NeedsOps(e *typed.Expr) bool {
	return Contains(e, func(e *typed.Expr) bool { return IsTransform(e) || e.Plan != nil && !SubqueryOf(e).InLane() })
}

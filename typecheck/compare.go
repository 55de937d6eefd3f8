package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var comparisons = map[string]typed.Op{
	"=": typed.OpEqual, "<>": typed.OpNotEqual, "<": typed.OpLess, "<=": typed.OpLessEqual,
	">": typed.OpGreater, ">=": typed.OpGreaterEqual,
}

// comparisonChain checks a < b < c as a < b AND b < c. Left is the first of the operands, checked.
func (c *checker) comparisonChain(left *typed.Expr, ops []ast.Operator, operands []ast.Expr) *typed.Expr {
	op, at := comparisons[ops[0].Text], c.span(operands[0])
	at.End = c.span(operands[1]).End
	right := c.comparedCell(c.expr(operands[1]))
	if len(ops) == 1 || c.limit != nil {
		return c.compare(op, at, left, right)
	}
	c.depth++
	defer func() { c.depth-- }()
	return c.once(right, func(middle typed.Term) *typed.Expr {
		first, rest := c.compare(op, at, left, middle()), c.comparisonChain(middle(), ops[1:], operands[1:])
		at.End = rest.Span.End
		return typed.Logic(typed.OpAnd, at, first, rest)
	})
}

func (c *checker) compare(op typed.Op, at source.Span, x, y *typed.Expr) *typed.Expr {
	c.inferFromPeer(x, y)
	c.inferFromPeer(y, x)
	x = c.likeFrames(x, y)
	y = c.likeFrames(y, x)
	ordering := op != typed.OpEqual && op != typed.OpNotEqual
	x, y = c.boolAsNumber(x, y, ordering), c.boolAsNumber(y, x, ordering)
	if !anyInvalid(x, y) && !c.lenient && !areRelated(x.Type, y.Type, ordering) {
		return c.fail(errIncomparable(at, x.Type, y.Type, areRelated(x.Type, y.Type, false)))
	}
	byInstant := c.isStoredInstant(x) || c.isStoredInstant(y) || c.frames != nil && c.repertoire.Has(abi.DateTime)
	x, y = c.comparand(x, y.Type, byInstant), c.comparand(y, x.Type, byInstant)
	return typed.Operation(op, at, typed.Truth(!isTotal(x.Type, y.Type, ordering)), x, y)
}

func (c *checker) inferFromPeer(e, peer *typed.Expr) {
	c.infer(e, c.peerType(peer), peer.Op != typed.OpInt)
}

func (c *checker) in(at source.Span, x, list *typed.Expr) *typed.Expr {
	c.infer(list, abi.ListOf(c.peerType(x).NotNull()), x.Op != typed.OpInt)
	if list = c.need(list, abi.List); list.Type.Kind != abi.List || isEmptyList(list) {
		return typed.Operation(typed.OpIn, at, typed.Truth(list.Type.Nullable), x, list)
	}
	x, list = c.itemsLikeFrames(x, list)
	item := *list.Type.Elem
	c.infer(x, item, certain)
	if !isInvalid(x) && !c.lenient && !areRelated(x.Type, item, false) {
		return c.fail(errIncomparable(at, x.Type, item, false))
	}
	byInstant := c.isStoredInstant(x) || c.frames != nil && c.repertoire.Has(abi.DateTime) && isInstant(x.Type.Kind)
	x, list = c.comparand(x, item, byInstant), c.comparands(list, x.Type, byInstant)
	return typed.Operation(typed.OpIn, at, typed.Truth(list.Type.Nullable || !isTotal(x.Type, item, false)), x, list)
}

// areRelated reports whether values of two types can be equal or, for an ordering, can have an order.
func areRelated(a, b abi.Type, ordering bool) bool {
	switch {
	case a.Kind == abi.Any || a.Kind == abi.Null || b.Kind == abi.Any || b.Kind == abi.Null:
		return true
	case a.Kind == abi.List && b.Kind == abi.List:
		return areRelated(*a.Elem, *b.Elem, ordering)
	default:
		return isNumeric(a.Kind) && isNumeric(b.Kind) || isInstant(a.Kind) && isInstant(b.Kind) ||
			a.Kind == b.Kind && (!ordering || isOrdered(a.Kind))
	}
}

func isOrdered(kind abi.Kind) bool {
	return kind.IsNumber() || kind == abi.Bool || kind == abi.String || kind.IsTemporal() || kind.IsComposite()
}

// isTotal reports whether a comparison of values of two types is never null.
func isTotal(a, b abi.Type, ordering bool) bool {
	holdsValues := func(t abi.Type) bool { return t.Kind == abi.Any || t.Kind == abi.List || t.Kind == abi.Map }
	switch {
	case a.Nullable || b.Nullable:
		return false
	case a.Kind == abi.List && b.Kind == abi.List:
		return isTotal(*a.Elem, *b.Elem, ordering)
	case ordering:
		return isOrdered(a.Kind) && isOrdered(b.Kind) && areRelated(a, b, true)
	case len(a.Fields) > 0 && len(b.Fields) > 0:
		return slices.EqualFunc(a.Fields, b.Fields, func(f, g abi.Field) bool { return isTotal(f.Type, g.Type, false) })
	default:
		return !holdsValues(a) || !holdsValues(b)
	}
}

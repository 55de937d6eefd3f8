package typecheck

import (
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Some operands are read by what stands beside them: a number beside a DECIMAL, a string beside a UUID, and an instant
// beside a property.

// literalOf is the constant of a kind that a text spells. Function is the one that would read that text on the device.
func (c *checker) literalOf(at source.Span, function string, kind abi.Kind, text *typed.Expr) *typed.Expr {
	e := c.internal(at, builtin.Literal(kind), text)
	e.Text = function
	return e
}

// asDecimal reads a number that is written out with the digits that it is written with. It leaves anything else, and a
// number that is too long.
func (c *checker) asDecimal(e *typed.Expr) *typed.Expr {
	text := strconv.FormatInt(e.Int, 10)
	if e.Op == typed.OpFloat {
		// The text of a constant that the checker has made is that of something else.
		if text = ""; e.Span.File != nil {
			text = strings.ReplaceAll(e.Span.Text(), "_", "")
		}
		if x, err := strconv.ParseFloat(text, 64); err != nil || x != e.Float {
			text = strconv.FormatFloat(e.Float, 'g', -1, 64)
		}
	}
	if _, err := fixed.Parse(text); err != nil || e.Op != typed.OpInt && e.Op != typed.OpFloat {
		return e
	}
	return c.literalOf(e.Span, "toDecimal", abi.Decimal, typed.Constant(e.Span, text))
}

// beside fits an operand of arithmetic to the other.
func (c *checker) beside(e, other *typed.Expr) *typed.Expr {
	if other.Type.Kind != abi.Decimal {
		return e
	}
	if c.inferKind(e, abi.Decimal, certain); e.Op == typed.OpFloat {
		return c.asDecimal(e)
	}
	return e
}

// comparand fits one side of a comparison to the other, whose values, or whose items, have type t.
func (c *checker) comparand(e *typed.Expr, t abi.Type, byInstant bool) *typed.Expr {
	switch kind := e.Type.Kind; {
	case t.Kind == abi.Decimal && e.Op == typed.OpFloat:
		return c.asDecimal(e)
	case t.UUID && !e.Type.UUID && e.Op == typed.OpString:
		if id, ok := abi.ParseUUID(e.Text); ok {
			return typed.Constant(e.Span, abi.FormatUUID(id))
		}
	case t.UUID && !e.Type.UUID && (kind == abi.String || kind == abi.Any):
		return c.internal(e.Span, builtin.FoldUUID, e)
	case byInstant && kind == abi.DateTime && c.declaredType(e).Zone != abi.UTC:
		return c.internal(e.Span, builtin.Instant, e)
	case byInstant && kind == abi.Any:
		return c.once(e, func(x typed.Term) *typed.Expr {
			return c.cases(e.Span, c.hasKind(e.Span, x, abi.DateTime), c.internal(e.Span, builtin.Instant, x()), x())
		})
	}
	return e
}

// comparands is comparand for each item of a list.
func (c *checker) comparands(list *typed.Expr, t abi.Type, byInstant bool) *typed.Expr {
	if list.Type.Kind != abi.List || t.Kind != abi.Decimal && !t.UUID && !byInstant || isEmptyList(list) {
		return list
	}
	if list.Op == typed.OpList {
		items := make([]*typed.Expr, len(list.Args))
		for i, item := range list.Args {
			items[i] = c.comparand(item, t, byInstant)
		}
		return typed.Operation(typed.OpList, list.Span, abi.ListOf(c.unite(items...)), items...)
	}
	item := c.itemVar(list.Span, "", list)
	value := c.comparand(typed.Use(list.Span, item), t, byInstant)
	if value.Op == typed.OpVar {
		return list
	}
	return overList(typed.OpComprehension, list.Span, abi.ListOf(value.Type), []*typed.Var{item}, list, typed.Constant(list.Span, true), value)
}

// peerType is the type of a parameter that is compared with e. A UINT64 computes as a decimal, but a caller has an integer.
func (c *checker) peerType(e *typed.Expr) abi.Type {
	if e.Type.Kind == abi.Decimal && c.declaredType(e).Kind == abi.Uint64 {
		return abi.Of(abi.Uint64)
	}
	return e.Type
}

// isStoredInstant reports whether e is a property that holds instants. A comparison with one ignores zones, as a
// database's does, where openCypher's tells equal instants in different zones apart.
func (c *checker) isStoredInstant(e *typed.Expr) bool {
	origin := c.origin(e)
	return c.repertoire.Has(abi.DateTime) && isInstant(e.Type.Kind) && origin.Op == typed.OpProperty && origin.Args[0].Type.Kind != abi.Map
}

func isInstant(kind abi.Kind) bool { return kind == abi.Timestamp || kind == abi.DateTime }

func isNumeric(kind abi.Kind) bool { return kind.IsNumber() || kind.Wide() == abi.Decimal }

// widenAlternatives makes the operands that are alternatives to a DECIMAL or a DATETIME of that kind too, where no
// meaning is lost, so that they do not unite to ANY. It changes them in place.
func (c *checker) widenAlternatives(operands []*typed.Expr) {
	var decimals, dateTimes bool
	for _, e := range operands {
		decimals, dateTimes = decimals || e.Type.Kind == abi.Decimal, dateTimes || e.Type.Kind == abi.DateTime
	}
	for _, e := range operands {
		if decimals && e.Type.Kind.IsNumber() {
			*e = *c.asDecimal(new(*e))
		} else if dateTimes && e.Type.Kind == abi.Timestamp {
			*e = *c.internal(e.Span, builtin.AsDateTime, new(*e))
		}
	}
}

func (c *checker) toDecimal(at source.Span, args []*typed.Expr) *typed.Expr {
	if _, err := fixed.Parse(args[0].Text); args[0].Op == typed.OpString && err == nil {
		return c.literalOf(at, "toDecimal", abi.Decimal, args[0])
	}
	if e := c.asDecimal(args[0]); e != args[0] {
		return e
	}
	return c.call(at, "toDecimal", args[0])
}

// admitColumns notes that the query may read any property of a node or a relationship.
func (c *checker) admitColumns(t abi.Type) {
	if t.Kind != abi.Node && t.Kind != abi.Rel {
		return
	}
	for _, columns := range c.layouts(t) {
		for _, column := range columns {
			c.repertoire.Admit(column.Type)
		}
	}
}

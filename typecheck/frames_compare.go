package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// temporalReaders has the function that reads text as each kind.
var temporalReaders = map[abi.Kind]string{
	abi.Date: "date", abi.Timestamp: "datetime", abi.DateTime: "datetime", abi.LocalDateTime: "localdatetime",
	abi.LocalTime: "localtime", abi.Time: "time", abi.Interval: "duration",
}

// likeFrames converts a value as pandas does before it compares a column with something.
func (c *checker) likeFrames(e, peer *typed.Expr) *typed.Expr {
	if c.frames == nil {
		return e
	}
	own, other, varies := e.Type.Kind, peer.Type.Kind, len(e.FreeVars()) > 0
	stored := c.isColumn(e) || c.isColumn(peer)
	switch {
	case (own == abi.Date || own == abi.LocalDateTime) && isInstant(other) && stored:
		return c.convert("datetime", e)
	case own == abi.Double && !varies && c.declaredType(peer).Kind == abi.Float:
		return c.internal(e.Span, builtin.RoundToFloat, e)
	case !c.lenient: // a chain's filter, where the rest are mistakes
		return e
	case own == abi.String && temporalReaders[other] != "" && stored:
		if other == abi.Interval {
			return c.fail(diag.Unsupported(e.Span, "comparing text with an interval").WithHelp("write `duration('P1D')`"))
		}
		return c.call(e.Span, temporalReaders[other], e)
	default:
		return e
	}
}

func (c *checker) isColumn(e *typed.Expr) bool {
	origin := c.origin(e)
	return origin.Op == typed.OpProperty && origin.Args[0].Type.Kind != abi.Map
}

// itemsLikeFrames is likeFrames for both sides of IN.
func (c *checker) itemsLikeFrames(x, list *typed.Expr) (*typed.Expr, *typed.Expr) {
	if c.frames == nil || isInvalid(x) {
		return x, list
	}
	at, item := list.Span, c.itemVar(list.Span, "", list)
	x = c.boolAsNumber(c.likeFrames(x, typed.Use(at, item)), typed.Use(at, item), false)
	value := c.boolAsNumber(typed.Use(at, item), x, false)
	if item.Type.Kind == abi.Double && c.declaredType(x).Kind == abi.Float && len(list.FreeVars()) == 0 {
		value = c.internal(at, builtin.RoundToFloat, value)
	} else if value = c.likeFrames(value, x); value.Op == typed.OpVar || isInvalid(value) {
		return x, list
	}
	return x, overList(typed.OpComprehension, at, abi.ListOf(value.Type), []*typed.Var{item}, list, typed.Constant(at, true), value)
}

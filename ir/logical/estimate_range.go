package logical

import (
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A limit is a condition that keeps a property of a variable on one side of a literal.
type limit struct {
	property *typed.Expr
	// value is in the unit of the property's histogram.
	value         float64
	upper, strict bool
}

// limitOf returns the limit that a condition is, if it is one.
func limitOf(cond *typed.Expr) (l limit, ok bool) {
	switch cond.Op {
	case typed.OpTry:
		return limitOf(cond.Args[0])
	case typed.OpLess, typed.OpLessEqual, typed.OpGreater, typed.OpGreaterEqual:
		less, strict := cond.Op == typed.OpLess || cond.Op == typed.OpLessEqual, cond.Op == typed.OpLess || cond.Op == typed.OpGreater
		for side, property := range cond.Args {
			if value, ok := literal(cond.Args[1-side], property.Type.Kind); ok && property.Op == typed.OpProperty && IsCheap(property) {
				return limit{property: property, value: value, upper: less == (side == 0), strict: strict}, true
			}
		}
	}
	return l, false
}

func (l limit) sameProperty(other limit) bool {
	return l.property.Text == other.property.Text && l.property.Args[0].Var == other.property.Args[0].Var
}

// literal returns a written number, date or timestamp as the histogram of a column of some kind would hold it. It
// knows only the usual spellings of ISO 8601, since the rest merely leave a guess in place.
func literal(e *typed.Expr, column abi.Kind) (value float64, ok bool) {
	switch {
	case e.Op == typed.OpInt:
		return float64(e.Int), column.IsNumber()
	case e.Op == typed.OpFloat:
		return e.Float, column.IsNumber()
	case e.Type.Kind != column, !IsCall(e, "date_string") && !IsCall(e, "timestamp_literal"), e.Args[0].Op != typed.OpString:
		return 0, false
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout, e.Args[0].Text); err == nil && column == abi.Date {
			return float64(at.Unix() / (24 * 60 * 60)), true
		} else if err == nil {
			return float64(at.UnixMicro()), true
		}
	}
	return 0, false
}

// rangeShare is the part of a plan's rows that pass a condition, if histograms tell. Limits on one property are not
// independent: x > 10 and x < 12 may each pass half of a table, and together next to nothing. So those that the rows
// have passed already are taken into account.
func (c *Catalog) rangeShare(cond *typed.Expr, input *Node) (share float64, ok bool) {
	l, ok := limitOf(cond)
	if !ok {
		return 0, false
	}
	if share, ok = c.within([]limit{l}); !ok {
		return 0, false
	}
	var passed []limit
	for op := range input.recent {
		if filter, is := op.(*Filter); is {
			if earlier, is := limitOf(filter.Cond); is && earlier.sameProperty(l) {
				passed = append(passed, earlier)
			}
		}
	}
	if passed == nil {
		return share, true
	}
	before, _ := c.within(passed)
	after, _ := c.within(append(passed, l))
	return after / before, true
}

// within is the part of the rows of a property's tables that are within some limits on it.
func (c *Catalog) within(limits []limit) (share float64, ok bool) {
	var rows, passing float64
	property := limits[0].property
	for _, table := range c.tablesOf(property.Args[0].Type) {
		size := float64(max(table.Rows, 1))
		rows += size
		histogram, has := table.Histograms[property.Text]
		if !has {
			continue
		}
		from, to := 0.0, 1.0
		for _, l := range limits {
			if l.upper {
				to = min(to, histogram.Below(l.value, !l.strict))
			} else {
				from = max(from, histogram.Below(l.value, l.strict))
			}
		}
		passing, ok = passing+size*histogram.Share*max(to-from, 0), true
	}
	if !ok {
		return 0, false
	}
	return max(passing, 1) / rows, true
}

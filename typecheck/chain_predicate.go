package typecheck

import (
	"fmt"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// predicate gives a condition that is null or false where a cell fails a test.
func (t *ChainChecker) predicate(test chain.Test, cell typed.Term) *typed.Expr {
	var read *typed.Expr
	cond := t.strictOnFrames(func() *typed.Expr { read = cell(); return read }, func(cell typed.Term) *typed.Expr { return t.testCell(test, cell) })
	if declared, lacks := t.lacking[read]; lacks && !isInvalid(cond) {
		standIn := &typed.Var{ID: -1, Name: test.Column.Text, Type: declared} // only for checking
		if check := t.testCell(test, func() *typed.Expr { return typed.Use(read.Span, standIn) }); isInvalid(check) {
			return check
		}
	}
	return cond
}

func (t *ChainChecker) testCell(test chain.Test, cell typed.Term) *typed.Expr {
	at := test.Span
	switch p := test.Predicate.(type) {
	case chain.Compare:
		return t.compareCell(at, comparisons[string(p.Op)], cell, p.Value)
	case chain.In:
		return t.among(at, cell, p.Options)
	case chain.Null:
		x := t.WithoutNaN(cell())
		if p {
			return typed.IsNull(at, x)
		}
		return typed.NotNull(x.Span, x)
	case chain.Search:
		return t.searchCell(at, cell, p)
	case chain.Class:
		return t.internal(at, string(p), t.need(cell(), abi.String))
	case chain.Calendar:
		return t.calendar(at, t.convert("date", cell()), p)
	case chain.Duplicated:
		return t.fail(diag.Unsupported(at, "`Duplicated` among rows").WithHelp("count with `group_by`, or test in a node step"))
	default:
		panic(fmt.Sprintf("typecheck: no case for %T", p))
	}
}

// literal gives a constant or a parameter.
func (t *ChainChecker) literal(v *chain.Value) *typed.Expr {
	at := v.Span
	switch data := v.Data.(type) {
	case chain.Param:
		return t.param(at, string(data))
	case chain.Timestamp:
		return t.internal(at, builtin.EpochTimestamp, typed.Integer(at, int64(data)))
	case chain.Date:
		return t.call(at, "date", t.internal(at, builtin.EpochTimestamp, typed.Integer(at, int64(data))))
	case chain.TimeOfDay:
		text := temporal.AppendClock(nil, time.UnixMicro(int64(data)).UTC())
		return t.literalOf(at, "localtime", abi.LocalTime, typed.Constant(at, string(text)))
	case []*chain.Value:
		items := make([]*typed.Expr, len(data))
		for i, item := range data {
			items[i] = t.literal(item)
		}
		return typed.Operation(typed.OpList, at, abi.ListOf(t.unite(items...)), items...)
	default:
		return typed.Constant(at, data)
	}
}

// Bound checks a number of hops, rows or rounds.
func (t *ChainChecker) Bound(v *chain.Value) *typed.Expr { return t.need(t.literal(v), abi.Int64) }

// CompareSteps checks a comparison of a walk's `where`, given the values of its two columns.
func (t *ChainChecker) CompareSteps(c chain.Comparison, left, right *typed.Expr) *typed.Expr {
	op := comparisons[string(c.Op)]
	if left.Type.Kind == abi.Null || right.Type.Kind == abi.Null {
		// A step's tables may lack a column, but it has the type that the other tables give it.
		if check := t.compare(op, c.Span, t.asDeclared(c.Left, left), t.asDeclared(c.Right, right)); isInvalid(check) {
			return check
		}
	}
	return t.compare(op, c.Span, left, right)
}

// asDeclared stands in for a column that is always null, with its type in the whole graph. It is only for checking.
func (t *ChainChecker) asDeclared(column chain.StepColumn, value *typed.Expr) *typed.Expr {
	kind := abi.Node
	if column.Position%2 == 1 {
		kind = abi.Rel
	}
	declared, found := t.declaredProperty(typed.Widest(t.schema, kind), column.Column.Text)
	if !found || value.Type.Kind != abi.Null {
		return value
	}
	return typed.Use(value.Span, &typed.Var{ID: -1, Name: column.Column.Text, Type: typed.Wide(declared)})
}

func (t *ChainChecker) compareCell(at source.Span, op typed.Op, cell typed.Term, v *chain.Value) *typed.Expr {
	x := cell()
	if clock, ok := v.Data.(chain.TimeOfDay); ok {
		if x.Type.Kind.IsComposite() {
			return t.compare(op, at, t.call(at, "localtime", x), t.literal(v))
		}
		return t.compare(op, at, t.timeOfDay(t.convert("datetime", x)), typed.Integer(v.Span, int64(clock)))
	}
	y := t.literal(v)
	switch {
	case y.Type.Kind == abi.List && op == typed.OpEqual && x.Type.Kind != abi.List: // a parameter that is declared a list
		return t.among(at, cell, v)
	case op == typed.OpNotEqual:
		x = t.WithoutNaN(x)
	}
	// A date compares with the day of a timestamp, and a timestamp with the start of a day.
	switch {
	case hasDayAndTime(x.Type.Kind) && y.Type.Kind == abi.Date:
		x = t.convert("date", x)
	case x.Type.Kind == abi.Date && isInstant(y.Type.Kind), x.Type.Kind == abi.LocalDateTime && isInstant(y.Type.Kind):
		x = t.convert("datetime", x)
	}
	return t.compare(op, at, x, y)
}

func hasDayAndTime(kind abi.Kind) bool { return isInstant(kind) || kind == abi.LocalDateTime }

func (t *ChainChecker) timeOfDay(timestamp *typed.Expr) *typed.Expr {
	return t.once(timestamp, func(value typed.Term) *typed.Expr {
		part := func(name string, scale int64) *typed.Expr { return t.times(t.field(name, value()), scale) }
		return t.total(timestamp.Span, part("hour", hour), part("minute", minute), part("second", second), part("microsecond", 1))
	})
}

// among tests membership. A list that may be long becomes a set, where that finds the same.
func (t *ChainChecker) among(at source.Span, cell typed.Term, options *chain.Value) *typed.Expr {
	const fewOptions = 16
	x := cell()
	items, written := options.Data.([]*chain.Value)
	if slices.ContainsFunc(items, isTemporal) {
		return t.equalsOne(at, cell, items)
	}
	list := t.literal(options)
	if list.Type.Kind != abi.List || isInvalid(x) {
		return t.in(at, x, list)
	}
	if written && list.Type.Elem.Kind == abi.Any && !t.lenient && !t.IsDropIn() { // the type of a mixed list would pass for any column
		for _, option := range list.Args {
			if !areRelated(x.Type, option.Type, false) && !isInvalid(option) {
				return t.fail(errIncomparable(option.Span, x.Type, option.Type, false))
			}
		}
	}
	if hasDayAndTime(x.Type.Kind) && list.Type.Elem.Kind == abi.Date {
		x = t.convert("date", x)
	}
	if kind := x.Type.Kind; written && len(items) <= fewOptions || kind != list.Type.Elem.Kind || kind != abi.Int64 && kind != abi.String || x.Type.UUID {
		return t.in(at, x, list)
	}
	if t.optionSets[options] == nil {
		f := t.NewFlow(at)
		option := f.Unwind("option", list)
		f.Where(typed.NotNull(at, f.Use(option)))
		t.optionSets[options] = f.Distinct("options", option)
	}
	return typed.InSet(at, t.optionSets[options], x)
}

func isTemporal(v *chain.Value) bool {
	switch v.Data.(type) {
	case chain.Date, chain.TimeOfDay, chain.Timestamp:
		return true
	default:
		return false
	}
}

// equalsOne compares with each of some values by its own rule. The tree is balanced, so that it stays shallow.
func (t *ChainChecker) equalsOne(at source.Span, cell typed.Term, values []*chain.Value) *typed.Expr {
	if len(values) == 1 {
		return t.compareCell(values[0].Span, typed.OpEqual, cell, values[0])
	}
	half := len(values) / 2
	return typed.Logic(typed.OpOr, at, t.equalsOne(at, cell, values[:half]), t.equalsOne(at, cell, values[half:]))
}

func (t *ChainChecker) calendar(at source.Span, date *typed.Expr, test chain.Calendar) *typed.Expr {
	switch test {
	case chain.LeapYear:
		last := t.internal(at, builtin.CalendarDate, t.field("year", date), typed.Integer(at, 12), typed.Integer(at, 31))
		return t.compare(typed.OpEqual, at, t.field("ordinalDay", last), typed.Integer(at, 366))
	case chain.MonthEnd, chain.QuarterEnd, chain.YearEnd: // a period ends on the day before one starts
		date = t.operate(at, "+", date, t.internal(at, builtin.IntervalOf, typed.Integer(at, 0), typed.Integer(at, 1), typed.Integer(at, 0), typed.Integer(at, 0)))
	default:
	}
	day := map[chain.Calendar]string{
		chain.MonthStart: "day", chain.MonthEnd: "day", chain.QuarterStart: "dayOfQuarter", chain.QuarterEnd: "dayOfQuarter",
		chain.YearStart: "ordinalDay", chain.YearEnd: "ordinalDay",
	}[test]
	return t.compare(typed.OpEqual, at, t.field(day, date), typed.Integer(at, 1))
}

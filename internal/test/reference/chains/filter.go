package chains

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// filter keeps the rows that pass every test. Duplicated looks at all of them.
func (in *interpreter) filter(rows []element, tests Object) (kept []element) {
	failed := make([]bool, len(rows))
	for _, test := range tests {
		column := lists.Map(rows, func(e element) reference.Value { return e.cell(test.Key) })
		for i := range rows {
			failed[i] = !in.passes(column, i, test.Value) || failed[i]
		}
	}
	for i, row := range rows {
		if !failed[i] {
			kept = append(kept, row)
		}
	}
	return kept
}

func (in *interpreter) passes(column []reference.Value, row int, test any) bool {
	cell := column[row]
	p, _ := test.(Object)
	operand := func(key string) reference.Value { return in.constant(p.Get(key)) }
	switch tag := p.Tag(); tag {
	case "", "Param", "date", "time", "datetime":
		if list, ok := in.constant(test).(reference.List); ok {
			return isIn(cell, list)
		}
		return holds(cell, "eq", in.constant(test))
	case "EQ", "NE", "LT", "LE", "GT", "GE":
		return holds(cell, strings.ToLower(tag), operand("val"))
	case "Between":
		if p.flag("inclusive", true) {
			return holds(cell, "ge", operand("lower")) && holds(cell, "le", operand("upper"))
		}
		return holds(cell, "gt", operand("lower")) && holds(cell, "lt", operand("upper"))
	case "IsIn":
		return isIn(cell, operand("options"))
	case "AllOf":
		return !slices.ContainsFunc(p.list("predicates"), func(part any) bool { return !in.passes(column, row, part) })
	case "IsNA", "IsNull":
		return cell == nil
	case "NotNA", "NotNull":
		return cell != nil
	case "Duplicated":
		earlier, later := isIn(cell, reference.List(column[:row])), isIn(cell, reference.List(column[row+1:]))
		return earlier && p.Get("keep") != "last" || later && (p.Get("keep") == "last" || p.Get("keep") == false)
	case "Contains", "Match", "Fullmatch", "Startswith", "Endswith":
		if cell == nil {
			return p.flag("na", false)
		}
		return search(as[string](cell), p, operand("pat"))
	}
	switch cell := cell.(type) {
	case nil:
		return false
	case string:
		return inClass(cell, p.Tag())
	case reference.Date:
		return onCalendar(cell.Time(), p.Tag())
	}
	return onCalendar(as[time.Time](cell), p.Tag())
}

func isIn(cell, options reference.Value) bool {
	return slices.ContainsFunc(as[reference.List](options), func(option reference.Value) bool { return holds(cell, "eq", option) })
}

// holds compares a cell with a literal, which if it is a day or a time of day looks at only that part of an instant.
func holds(cell reference.Value, op string, literal reference.Value) bool {
	if t, ok := cell.(time.Time); ok {
		switch literal.(type) {
		case reference.Date:
			cell = reference.DateOf(t)
		case timeOfDay:
			cell = clockOf(t)
		}
	}
	return related(cell, op, literal)
}

func related(x reference.Value, op string, y reference.Value) bool {
	if x == nil || y == nil {
		return false
	}
	switch sign := order(x, y); op {
	case "eq":
		return sign == 0
	case "ne", "neq":
		return sign != 0
	case "lt":
		return sign < 0
	case "le":
		return sign <= 0
	case "gt":
		return sign > 0
	default:
		return sign >= 0
	}
}

// order compares values of related types. Null is the largest.
func order(x, y reference.Value) int {
	if x == nil || y == nil {
		return bit(x == nil) - bit(y == nil)
	}
	switch x := x.(type) {
	case bool:
		return bit(x) - bit(as[bool](y))
	case string:
		return cmp.Compare(x, as[string](y)) // UTF-8 sorts by code point
	case timeOfDay:
		return cmp.Compare(x, as[timeOfDay](y))
	case reference.Date, time.Time:
		return instantOf(x).Compare(instantOf(y))
	}
	return exact(x).Cmp(exact(y))
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func instantOf(v reference.Value) time.Time {
	if date, ok := v.(reference.Date); ok {
		return date.Time()
	}
	return as[time.Time](v)
}

func exact(number reference.Value) *big.Float {
	if n, ok := number.(int64); ok {
		return new(big.Float).SetInt64(n)
	}
	return big.NewFloat(as[float64](number))
}

func onCalendar(t time.Time, test string) bool {
	first, last, month := t.Day() == 1, t.AddDate(0, 0, 1).Day() == 1, t.Month()
	return as[bool](map[string]any{
		"IsMonthStart": first, "IsQuarterStart": first && month%3 == 1, "IsYearStart": first && month == time.January,
		"IsMonthEnd": last, "IsQuarterEnd": last && month%3 == 0, "IsYearEnd": last && month == time.December,
		"IsLeapYear": time.Date(t.Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay() == 366,
	}[test])
}

// Spell gives the same text for equal values. Numbers are equal by value, floats to 12 digits, and NaN is null.
func Spell(v reference.Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return fmt.Sprintf("%q", v)
	case float64:
		if math.IsNaN(v) {
			return Spell(nil)
		} else if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return Spell(int64(v))
		}
		return fmt.Sprintf("%.12g", v)
	case reference.Date:
		return v.Time().Format(time.DateOnly)
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	case reference.List:
		return "[" + strings.Join(lists.Map(v, Spell), ", ") + "]"
	case reference.Bag:
		return "[" + strings.Join(slices.Sorted(slices.Values(lists.Map(v, Spell))), ", ") + "]"
	}
	return fmt.Sprint(v)
}

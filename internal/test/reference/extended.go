package reference

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The places where Decimal, Moment, Interval and Blob join the interpreter. Each reports whether the values are its own.

// extendedRank fits them between the ranks of the other kinds.
func extendedRank(v Value) (_ float64, ok bool) {
	switch v := v.(type) {
	case Blob:
		return 4.1, true
	case Moment:
		return map[string]float64{"datetime": 4.2, "localdatetime": 4.3, "time": 5.1, "localtime": 5.2}[v.Kind], true
	case Interval:
		return 5.3, true
	case Decimal:
		return rank(int64(0)), true
	}
	return 0, false
}

// compareExtended takes two values of one rank.
func compareExtended(x, y Value) (_ int, ok bool) {
	switch x := x.(type) {
	case Blob:
		return cmp.Compare(x, y.(Blob)), true
	case Moment:
		return compareMoments(x, y.(Moment)), true
	case Interval:
		return compareIntervals(x, y.(Interval)), true
	}
	if isDecimal(x) || isDecimal(y) {
		return compareDecimals(x, y), true
	}
	return 0, false
}

// extendedArithmetic gives nil for other operands.
func extendedArithmetic(op string, x, y Value) Value {
	if op != "^" && areExact(x, y) {
		return decimalArithmetic(op, x, y)
	}
	return temporalArithmetic(op, x, y)
}

// extendedSum gives nil unless the values are intervals, or decimals and integers.
func extendedSum(values []Value) (total Value) {
	if slices.ContainsFunc(values, func(v Value) bool { _, float := v.(float64); return float }) || !slices.ContainsFunc(values, func(v Value) bool { return !isInt(v) }) {
		return nil
	}
	total = Decimal("0")
	if _, ok := values[0].(Interval); ok {
		total = Interval{}
	}
	for _, v := range values {
		total = extendedArithmetic("+", total, v)
	}
	return total
}

var (
	momentText   = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT)?(\d\d:\d\d)(:[\d.]+)?(Z|[-+]\d\d:\d\d)?(?:\[(.*)\])?$`)
	intervalText = regexp.MustCompile(`^P(-?\d+)M(-?\d+)DT(.*)S$`)
)

// parseMoment reads what Moment.String writes.
func parseMoment(kind, text string) Moment {
	match := momentText.FindStringSubmatch(text)
	if match == nil {
		panic(unsupported("the time %s", text))
	}
	t, err := time.Parse(time.RFC3339, cmp.Or(match[1], "1970-01-01T")+match[2]+cmp.Or(match[3], ":00")+cmp.Or(match[4], "Z"))
	if err != nil {
		panic(fault("%v", err))
	}
	_, offset := t.Zone()
	return MomentOf(kind, t.In(Location(match[5], offset)))
}

// parseInterval reads what Interval.String writes.
func parseInterval(text string) Interval {
	match := intervalText.FindStringSubmatch(text)
	if match == nil {
		panic(unsupported("the interval %s", text))
	}
	months, _ := strconv.ParseInt(match[1], 10, 64) // the pattern has found digits
	days, _ := strconv.ParseInt(match[2], 10, 64)
	nanos, err := time.ParseDuration(match[3] + "s")
	if err != nil {
		panic(unsupported("%v", err))
	}
	return Interval{months, days, int64(nanos)}
}

// callExtended takes the name of a function in lower case, and arguments that are not null.
func callExtended(name string, args []Value) (_ Value, ok bool) {
	kind, truncates := strings.CutSuffix(name, ".truncate")
	makesMoment := slices.Contains([]string{"datetime", "localdatetime", "time", "localtime"}, kind)
	switch x := args[0].(type) {
	case Decimal:
		if f := decimalFunctions[name]; f != nil {
			number, scale := exactNumber(x)
			return f(number, scale, args[1:]), true
		}
		return string(x), name == "tostring"
	case Blob:
		return int64(len(x)), name == "size"
	case Map:
		if name == "datetime" {
			return MomentOf(name, as[Moment](x["datetime"]).Time().In(Location(as[string](x["timezone"]), 0))), true
		}
	case Moment:
		return x.call(name, makesMoment, args[1:])
	case string:
		switch {
		case truncates && makesMoment:
			return as[Moment](args[1]).truncate(x), true
		case makesMoment:
			return parseMoment(name, x), true
		case name == "duration":
			return parseInterval(x), true
		case name == "decimal":
			return decimalOf(exactNumber(Decimal(x))), true
		case name == "blob":
			bytes, err := strconv.Unquote(`"` + x + `"`)
			return Blob(bytes), err == nil
		}
	}
	return nil, false
}

func (m Moment) call(name string, makesMoment bool, rest []Value) (_ Value, ok bool) {
	switch {
	case makesMoment:
		return MomentOf(name, m.Time()), true
	case name == "date":
		return DateOf(MomentOf("localdatetime", m.Time()).Time()), true
	case name == "duration.inseconds":
		return Interval{Nanos: int64(as[Moment](rest[0]).Time().Sub(m.Time()))}, true
	default:
		return m.String(), name == "tostring"
	}
}

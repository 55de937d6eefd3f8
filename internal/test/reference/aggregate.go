package reference

import (
	"math"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// groupVariable holds the ties that aggregates run over. No query can spell it.
const groupVariable = "\x00group"

var aggregates = []string{
	"count", "collect", "sum", "avg", "min", "max", "stdev", "stdevp", "percentilecont", "percentiledisc",
}

func isAggregate(c *ast.Call) bool { return slices.Contains(aggregates, strings.ToLower(c.Name)) }

func (in *interpreter) aggregate(c *ast.Call, at *row) Value {
	group := as[ties](at.get(groupVariable))
	if c.Star {
		return int64(len(group.rows()))
	}
	// From here on the argument is the first value of each row.
	argument := func(r *row) Value { return r.value }
	group = group.each(func(r *row) []*row { return []*row{r.with("", in.open(c.Args[0], r))} })
	group = group.filter(func(r *row) bool { return in.fix(in.isNull(r.value)) == false })
	if c.Distinct {
		group = in.distinct(group, []string{""})
	}
	var values []Value
	for _, r := range group.rows() {
		values = append(values, r.value)
	}
	name := strings.ToLower(c.Name)
	switch name {
	case "count":
		return int64(len(values))
	case "collect":
		return in.gather(group, argument)
	}
	for i, v := range values {
		values[i] = in.fix(v)
	}
	switch name {
	case "sum":
		return sum(values)
	case "avg":
		return average(values)
	case "stdev":
		return deviation(values, len(values)-1)
	case "stdevp":
		return deviation(values, len(values))
	}
	if len(values) == 0 {
		return nil
	}
	slices.SortFunc(values, in.order)
	switch name {
	case "min":
		return anyLike(values, 0)
	case "max":
		return anyLike(values, len(values)-1)
	}
	return percentile(values, toFloat(in.eval(c.Args[1], group[0][0])), name == "percentilecont")
}

// anyLike is values[i], or any other value of its group.
func anyLike(values []Value, i int) Value {
	wanted := class(values[i])
	return oneOf(slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return class(v) != wanted }))
}

func sum(values []Value) Value {
	if len(values) == 0 {
		return OneOf{int64(0), 0.0} // a typed engine gives the zero of the argument's type
	}
	if total := extendedSum(values); total != nil {
		return total
	}
	if slices.ContainsFunc(values, func(v Value) bool { return !isInt(v) }) {
		return quotient(values, 1)
	}
	var total Value = int64(0)
	for _, v := range values {
		total = arithmetic("+", total, v)
	}
	return total
}

func average(values []Value) Value {
	if len(values) == 0 {
		return nil
	}
	if total, ok := extendedSum(values).(Decimal); ok {
		return decimalArithmetic("/", total, int64(len(values)))
	}
	return quotient(values, float64(len(values)))
}

// quotient divides the sum of numbers. It is Rounded unless every order of adding them is exact.
func quotient(values []Value, divisor float64) Value {
	total, exact := 0.0, true
	for _, v := range values {
		f := toFloat(v)
		total += f
		exact = exact && math.Abs(f) < 1<<20 && f*1024 == math.Trunc(f*1024) && (f != 0 || !math.Signbit(f))
	}
	if exact {
		return total / divisor
	}
	return Rounded(total / divisor)
}

func deviation(values []Value, divisor int) Value {
	if divisor < 1 {
		return 0.0
	}
	// Measuring from the first value is exact for those near it, however large they are.
	first, mean, squares := toFloat(values[0]), 0.0, 0.0
	for _, v := range values {
		mean += toFloat(v) - first
	}
	mean /= float64(len(values))
	for _, v := range values {
		off := toFloat(v) - first - mean
		squares += off * off
	}
	return Rounded(math.Sqrt(squares / float64(divisor)))
}

func percentile(sorted []Value, fraction float64, interpolate bool) Value {
	if fraction < 0 || fraction > 1 || math.IsNaN(fraction) {
		panic(fault("the percentile %v", fraction))
	}
	if !interpolate {
		return anyLike(sorted, max(int(math.Ceil(fraction*float64(len(sorted))))-1, 0))
	}
	at, part := math.Modf(fraction * float64(len(sorted)-1))
	if part == 0 {
		return Rounded(toFloat(sorted[int(at)]))
	}
	return Rounded(toFloat(sorted[int(at)])*(1-part) + toFloat(sorted[int(at)+1])*part)
}

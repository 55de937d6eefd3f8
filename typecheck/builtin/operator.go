package builtin

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The names of the operators that their spelling does not tell apart.
const (
	Negate    = "unary -"
	Affirm    = "unary +"
	Subscript = "[]"
	Slice     = "[..]"
)

var operators = []*Function{
	{
		Name: "+", Form: Operator, Example: "[1] + 2 + [3] = [1, 2, 3]",
		Help: "Adds numbers, joins strings or lists, adds an item to a list, or adds an interval.",
		Overloads: slices.Concat([]Overload{failing("add_int", anInt, abi.Int64, abi.Int64)}, exact("add"), []Overload{
			on("add_float", aFloat, abi.Double, abi.Double),
			on("add_string", aString, abi.String, abi.String),
			on("add_list", joined, abi.List, abi.List),
			on("append_list", joined, abi.List, abi.Any),
			on("prepend_list", joined, abi.Any, abi.List),
			failing("add_interval", anInterval, abi.Interval, abi.Interval),
			// Months go first, and the day is clamped to the month. A date takes the whole days of the microseconds.
			failing("add_date_interval", aDate, abi.Date, abi.Interval),
			failing("add_interval_date", aDate, abi.Interval, abi.Date),
		}, shifts("add", false), shifts("add", true)),
	},
	{
		Name: "-", Form: Operator, Example: "5 - 0.5 = 4.5",
		Help: "Subtracts a number or an interval.",
		Overloads: slices.Concat([]Overload{failing("subtract_int", anInt, abi.Int64, abi.Int64)}, exact("subtract"), []Overload{
			on("subtract_float", aFloat, abi.Double, abi.Double),
			failing("subtract_interval", anInterval, abi.Interval, abi.Interval),
			failing("subtract_date_interval", aDate, abi.Date, abi.Interval),
		}, shifts("subtract", false)),
	},
	{
		Name: "*", Form: Operator, Example: "6 * 7 = 42",
		Help: "Multiplies numbers, or an interval by a number.",
		Overloads: slices.Concat([]Overload{failing("multiply_int", anInt, abi.Int64, abi.Int64)}, exact("multiply"), []Overload{
			on("multiply_float", aFloat, abi.Double, abi.Double),
			// Each of the three parts is scaled, and fractions are carried as by duration_floats.
			failing("multiply_interval_float", anInterval, abi.Interval, abi.Double),
			failing("multiply_float_interval", anInterval, abi.Double, abi.Interval),
		}),
	},
	{
		Name: "/", Form: Operator, Example: "-7 / 2 = -3",
		Help: "Divides numbers, or an interval by a number. Integers divide towards zero, and not by zero.",
		Overloads: slices.Concat([]Overload{dividing("divide_int")}, exact("divide"), []Overload{
			on("divide_float", aFloat, abi.Double, abi.Double),
			failing("divide_interval_float", anInterval, abi.Interval, abi.Double),
		}),
	},
	{
		Name: "%", Form: Operator, Example: "-7 % 2 = -1",
		Help: "Gives the remainder of a division, with the sign of the left side.",
		Overloads: slices.Concat([]Overload{dividing("modulo_int")}, exact("modulo"), []Overload{
			on("modulo_float", aFloat, abi.Double, abi.Double),
		}),
	},
	{
		Name: "^", Form: Operator, Example: "2 ^ 10 = 1024.0",
		Help:      "Raises a number to a power, as a float.",
		Overloads: []Overload{on("power_float", aFloat, abi.Double, abi.Double)},
	},
	{
		Name: Negate, Form: Operator, Example: "-(1 + 2) = -3",
		Help: "Negates a number or an interval.",
		Overloads: []Overload{
			failing("negate_int", anInt, abi.Int64),
			on("negate_decimal", aDecimal, abi.Decimal),
			on("negate_float", aFloat, abi.Double),
			failing("negate_interval", anInterval, abi.Interval),
		},
	},
	{
		Name: Affirm, Form: Operator, Example: "+(1 + 2) = 3",
		Help:      "Gives a number unchanged.",
		Overloads: []Overload{intItself, decimalItself, floatItself},
	},
	textTest("STARTS WITH", on, "starts_with", "Tests whether a string begins with another.", "'graph' STARTS WITH 'gr'"),
	textTest("ENDS WITH", on, "ends_with", "Tests whether a string ends with another.", "'graph' ENDS WITH 'ph'"),
	textTest("CONTAINS", on, "contains", "Tests whether a string holds another.", "'graph' CONTAINS 'rap'"),
	textTest("=~", failing, "matches", "Tests whether a regular expression matches a whole string.", "'graph' =~ 'g.*h'"),
	{
		Name: Subscript, Form: Operator, Example: "[1, 2, 3][-1] = 3",
		Help: "Gives an item by its position, from 0 or back from -1, or a value by its key. It is null if there is none.",
		Overloads: []Overload{
			on("index_list", anItem, abi.List, abi.Int64),
			on("index_map", aValue, abi.Map, abi.String),
			opening("index_node", anything, abi.Node, abi.String),
			opening("index_rel", anything, abi.Rel, abi.String),
		},
	},
	{
		Name: Slice, Form: Operator, Example: "[1, 2, 3][1..] = [2, 3]",
		Help:      "Gives the items from one position up to another. Negative ones count from the end, and both are clamped.",
		Overloads: []Overload{on("slice_list", theFirst, abi.List, abi.Int64, abi.Int64)},
	},
}

func textTest(name string, declare declaration, id, help, example string) *Function {
	return &Function{
		Name: name, Form: Operator, Help: help, Example: example,
		Overloads: []Overload{declare(id, aBool, abi.String, abi.String), on(NullID, aNull, abi.Any, abi.Any)},
	}
}

// exact declares an operator for decimals, and for a decimal and an integer.
func exact(name string) []Overload {
	return []Overload{
		failing(name+"_decimal", aDecimal, abi.Decimal, abi.Decimal),
		failing(name+"_decimal_int", aDecimal, abi.Decimal, abi.Int64),
		failing(name+"_int_decimal", aDecimal, abi.Int64, abi.Decimal),
	}
}

// shifts declares an operator for an interval and each kind that has a time of day.
func shifts(name string, intervalFirst bool) (overloads []Overload) {
	for i, kind := range []abi.Kind{abi.Timestamp, abi.Timestamp, abi.LocalTime, abi.Time, abi.LocalDateTime, abi.DateTime} {
		o := failing(name+"_"+idOf(kind)+"_interval", always(abi.Of(kind)), kind, abi.Interval)
		if intervalFirst {
			o.ID, o.Params = name+"_interval_"+idOf(kind), []abi.Kind{abi.Interval, kind}
		}
		if i == 0 {
			o.ID, o.Result, o.ForNanos = o.ID+"_nanos", aDateTime, true
		}
		// A time of day goes round the clock.
		o.Fails = kind != abi.LocalTime && kind != abi.Time
		overloads = append(overloads, o)
	}
	return overloads
}

// dividing declares a division of integers, which is safe by a positive literal.
func dividing(id string) Overload {
	o := failing(id, anInt, abi.Int64, abi.Int64)
	o.Unless = func(args []*typed.Expr) bool { return args[1].Op == typed.OpInt && args[1].Int > 0 }
	return o
}

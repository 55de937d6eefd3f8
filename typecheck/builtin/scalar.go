package builtin

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// AsFloat is the Internal function that takes a number, and only a number, to a float.
const AsFloat = "float"

var (
	intItself     = on("to_integer_int", anInt, abi.Int64)
	floatItself   = on("to_float_float", aFloat, abi.Double)
	decimalItself = on("to_decimal_decimal", aDecimal, abi.Decimal)

	toBoolean = []Overload{
		on("to_boolean_bool", aBool, abi.Bool),
		on("to_boolean_int", aBool, abi.Int64),
		on("to_boolean_string", maybe(abi.Bool), abi.String), // "true" or "false" in any case
	}
	toInteger = []Overload{
		intItself,
		failing("to_integer_decimal", anInt, abi.Decimal),
		failing("to_integer_float", anInt, abi.Double), // fails where no INT64 is near, NaN included
		on("to_integer_bool", anInt, abi.Bool),
		failing("to_integer_string", maybe(abi.Int64), abi.String), // "2.9" gives 2
	}
	toFloat  = []Overload{floatItself, on("to_float_string", maybe(abi.Double), abi.String)}
	toString = []Overload{
		on("to_string_string", aString, abi.String),
		on("to_string_int", aString, abi.Int64),
		on("to_string_decimal", aString, abi.Decimal),
		on("to_string_float", aString, abi.Double),
		on("to_string_bool", aString, abi.Bool),
		on("to_string_date", aString, abi.Date),
		on("to_string_timestamp", aString, abi.Timestamp),
		on("to_string_interval", aString, abi.Interval),
		on("to_string_localtime", aString, abi.LocalTime),
		on("to_string_time", aString, abi.Time),
		on("to_string_localdatetime", aString, abi.LocalDateTime),
		on("to_string_datetime", aString, abi.DateTime),
		on("to_string_blob", aString, abi.Blob),
	}
)

func orNull(overloads []Overload) []Overload {
	return slices.Concat(overloads, []Overload{on(NullID, aNull, abi.Any)})
}

var scalars = []*Function{
	{Name: "coalesce", Example: "coalesce(null, 2, 3) = 2", Help: "Gives the first argument that is not null."},
	{Name: "nullIf", Example: "nullIf(1, 1) IS NULL", Help: "Gives null if the arguments are equal, else the first."},
	{
		Name: "searchAny", Example: "searchAny({name: 'Ada'}, 'ad')",
		Help: "Tests whether any string or integer of a node, a relationship or a map contains a text, in either case. A third argument has the options `caseSensitive`, `regex` and `columns`.",
	},
	{Name: "exists", Example: "exists(n.name)", Help: "Tests whether a property is not null, or whether a pattern matches."},
	{
		Name: "toBoolean", Overloads: toBoolean, Example: "toBoolean('TRUE')",
		Help: "Converts a string or an integer to a boolean. A string that spells none gives null.",
	},
	{
		Name: "toInteger", Overloads: toInteger, Example: "toInteger('2.9') = 2",
		Help: "Converts a number, a string or a boolean to an integer, towards zero. A string that is no number gives null.",
	},
	{
		Name: "toFloat", Overloads: toFloat, Example: "toFloat('2.5') = 2.5",
		Help: "Converts a number or a string to a float. A string that is no number gives null.",
	},
	{
		Name: "toDecimal", Aliases: []string{"decimal"}, Example: "toDecimal('0.10') + 0.2 = 0.3",
		Help: "Converts a number or a string to a decimal. A float counts as it prints, and a string that is no number gives null.",
		Overloads: []Overload{
			decimalItself, on("to_decimal_int", aDecimal, abi.Int64), failing("to_decimal_float", aDecimal, abi.Double),
			failing("to_decimal_string", maybe(abi.Decimal), abi.String),
		},
	},
	{
		Name: "toString", Overloads: toString, Example: "toString(2.5) = '2.5'",
		Help: "Spells a number, a boolean, a temporal value or a BLOB.",
	},
	{
		Name: "toBooleanOrNull", Overloads: orNull(toBoolean), Example: "toBooleanOrNull([]) IS NULL",
		Help: "Is toBoolean, but gives null for the types that it refuses.",
	},
	{
		Name: "toIntegerOrNull", Overloads: orNull(toInteger), Example: "toIntegerOrNull([]) IS NULL",
		Help: "Is toInteger, but gives null for the types that it refuses.",
	},
	{
		Name: "toFloatOrNull", Overloads: orNull(toFloat), Example: "toFloatOrNull(true) IS NULL",
		Help: "Is toFloat, but gives null for the types that it refuses.",
	},
	{
		Name: "toStringOrNull", Overloads: orNull(toString), Example: "toStringOrNull([]) IS NULL",
		Help: "Is toString, but gives null for the types that it refuses.",
	},
	{Name: "toBooleanList", Example: "toBooleanList(['true']) = [true]", Help: "Applies toBooleanOrNull to each item."},
	{Name: "toIntegerList", Example: "toIntegerList(['1']) = [1]", Help: "Applies toIntegerOrNull to each item."},
	{Name: "toFloatList", Example: "toFloatList(['1.5']) = [1.5]", Help: "Applies toFloatOrNull to each item."},
	{Name: "toStringList", Example: "toStringList([1]) = ['1']", Help: "Applies toStringOrNull to each item."},
	{Name: AsFloat, Form: Internal, Overloads: []Overload{floatItself}, Help: "Converts a number to a float."},
}

var aggregates = []*Function{
	aggregate(typed.Count, "count(*) = 1", "Counts the values that are not null or, as count(*), the rows."),
	aggregate(typed.Sum, "sum(r.since) = 1833", "Adds numbers or intervals. The sum of none is zero."),
	aggregate(typed.Min, "min(n.name) = 'Ada'", "Gives the least value, or null if there is none."),
	aggregate(typed.Max, "max(m.name) = 'Charles'", "Gives the greatest value, or null if there is none."),
	aggregate(typed.Avg, "avg(r.since) = 1833.0", "Gives the mean, or null if there is no value. That of decimals or intervals is one too, and any other a float."),
	aggregate(typed.Collect, "collect(n.name) = ['Ada']", "Lists the values that are not null."),
	aggregate(typed.StDev, "stDev(r.since) = 0.0", "Gives the standard deviation of a sample, or 0.0 for fewer than two numbers."),
	aggregate(typed.StDevP, "stDevP(r.since) = 0.0", "Gives the standard deviation of a population, or 0.0 for no numbers."),
	aggregate(typed.PercentileCont, "percentileCont(r.since, 0.5) = 1833.0", "Interpolates the value at a fraction from 0 to 1."),
	aggregate(typed.PercentileDisc, "percentileDisc(r.since, 0.5) = 1833", "Picks the value at a fraction from 0 to 1."),
}

func aggregate(name typed.AggregateFunc, example, help string) *Function {
	return &Function{Name: string(name), Form: Aggregate, Help: help, Example: example}
}

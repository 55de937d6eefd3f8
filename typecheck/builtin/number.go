package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

var numbers = []*Function{
	{
		Name: "abs", Example: "abs(-2) = 2", Help: "Gives the magnitude of a number.",
		Overloads: []Overload{failing("abs_int", anInt, abi.Int64), on("abs_decimal", aDecimal, abi.Decimal), on("abs_float", aFloat, abi.Double)},
	},
	{
		Name: "sign", Example: "sign(-2.5) = -1", Help: "Gives -1, 0 or 1, as an integer.",
		Overloads: []Overload{on("sign_int", anInt, abi.Int64), on("sign_decimal", anInt, abi.Decimal), on("sign_float", anInt, abi.Double)},
	},
	toWhole("ceil", "ceil(1.2) = 2.0", "Rounds up, to a float. A decimal stays one.", "ceiling"),
	toWhole("floor", "floor(-1.2) = -2.0", "Rounds down, to a float. A decimal stays one."),
	{
		Name: "round", Example: "round(-2.5) = -2.0 AND round(0.125, 2) = 0.13 AND round(0.125, 2, 'HALF_EVEN') = 0.12",
		Help: "Rounds to a whole float, or to a number of decimals. A half goes up with no decimals, and else away from zero. " +
			"A third argument chooses the mode: 'UP', 'DOWN', 'CEILING', 'FLOOR', 'HALF_UP', 'HALF_DOWN' or 'HALF_EVEN'. " +
			"A decimal stays one.",
		Overloads: []Overload{
			failing("round_decimal", aDecimal, abi.Decimal), failing("round_decimal_int", aDecimal, abi.Decimal, abi.Int64),
			failing("round_decimal_int_string", aDecimal, abi.Decimal, abi.Int64, abi.String),
			on("round_float", aFloat, abi.Double), on("round_float_int", aFloat, abi.Double, abi.Int64),
			failing("round_float_int_string", aFloat, abi.Double, abi.Int64, abi.String),
		},
	},
	ofFloat("sqrt", "sqrt(9) = 3.0", "Gives the square root."),
	ofFloat("exp", "exp(0) = 1.0", "Raises e to a power."),
	ofFloat("log", "log(1) = 0.0", "Gives the natural logarithm."),
	ofFloat("log10", "log10(1000) = 3.0", "Gives the logarithm to base 10."),
	ofFloat("sin", "sin(0) = 0.0", "Gives the sine of an angle in radians."),
	ofFloat("cos", "cos(0) = 1.0", "Gives the cosine of an angle in radians."),
	ofFloat("tan", "tan(0) = 0.0", "Gives the tangent of an angle in radians."),
	ofFloat("asin", "asin(0) = 0.0", "Gives the arcsine, in radians."),
	ofFloat("acos", "acos(1) = 0.0", "Gives the arccosine, in radians."),
	ofFloat("atan", "atan(0) = 0.0", "Gives the arctangent, in radians."),
	{
		Name: "atan2", Example: "atan2(0, 1) = 0.0", Help: "Gives the angle of the point with a y and an x, in radians.",
		Overloads: []Overload{on("atan2_float", aFloat, abi.Double, abi.Double)},
	},
	{Name: "cot", Example: "cot(1) = 1 / tan(1)", Help: "Gives the cotangent of an angle in radians."},
	{Name: "haversin", Example: "haversin(0) = 0.0", Help: "Gives half of one minus the cosine."},
	{Name: "degrees", Example: "degrees(pi()) = 180.0", Help: "Converts radians to degrees."},
	{Name: "radians", Example: "radians(180) = pi()", Help: "Converts degrees to radians."},
	{Name: "pi", Example: "3.14 < pi() < 3.15", Help: "Gives π."},
	{Name: "e", Example: "2.71 < e() < 2.72", Help: "Gives the base of the natural logarithm."},
	{Name: "isNaN", Example: "isNaN(0.0 / 0.0)", Help: "Tests whether a number is NaN."},
	{
		Name: "rand", Example: "0 <= rand() < 1", Help: "Gives a new random float from 0 up to 1, each time.",
		Overloads: []Overload{{ID: "rand", Result: aFloat, Volatile: true}},
	},
}

func toWhole(name, example, help string, aliases ...string) *Function {
	f := ofFloat(name, example, help)
	f.Aliases = aliases
	f.Overloads = append([]Overload{failing(name+"_decimal", aDecimal, abi.Decimal)}, f.Overloads...)
	return f
}

func ofFloat(name, example, help string) *Function {
	return &Function{Name: name, Help: help, Example: example, Overloads: []Overload{on(name+"_float", aFloat, abi.Double)}}
}

package reference

import (
	"math/big"
	"strconv"
	"strings"
)

// Decimal is an exact number as it prints, with all its decimals and no exponent.
type Decimal string

const (
	mostDigits = 38
	// moreDecimals is how many a quotient may have beyond those of its operands.
	moreDecimals = 10
)

func isDecimal(v Value) bool {
	_, ok := v.(Decimal)
	return ok
}

// exactNumber takes a Decimal or an integer.
func exactNumber(v Value) (number *big.Rat, scale int) {
	if n, ok := v.(int64); ok {
		return big.NewRat(n, 1), 0
	}
	text := string(as[Decimal](v))
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		panic(unsupported("the decimal %s", text))
	}
	_, decimals, _ := strings.Cut(text, ".")
	return number, len(decimals)
}

// decimalOf rounds half away from zero.
func decimalOf(number *big.Rat, scale int) Decimal {
	text := number.FloatString(scale)
	if digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(text), "0"); digits == "" {
		text = strings.TrimPrefix(text, "-")
	} else if len(digits) > mostDigits || scale > mostDigits {
		panic(unsupported("a decimal near the limit of its digits"))
	}
	return Decimal(text)
}

func (d Decimal) float() float64 {
	number, _ := exactNumber(d)
	nearest, _ := number.Float64()
	return nearest
}

func (d Decimal) whole() *big.Int {
	number, _ := exactNumber(d)
	return new(big.Int).Quo(number.Num(), number.Denom())
}

// class is that of an equal integer or float, if there is one.
func (d Decimal) class() string {
	number, _ := exactNumber(d)
	if f, ok := d.simplest().(float64); ok {
		if shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', 15, 64)); shortest.Cmp(number) != 0 {
			return number.String()
		}
	}
	return class(d.simplest())
}

// simplest returns the integer or the float that stands for d in a comparison with a float.
func (d Decimal) simplest() Value {
	number, _ := exactNumber(d)
	if number.IsInt() && number.Num().IsInt64() {
		return number.Num().Int64()
	}
	return d.float()
}

// compareDecimals takes two numbers other than NaN, of which at least one is a Decimal.
func compareDecimals(x, y Value) int {
	if _, float := y.(float64); float {
		return compareScalars(x.(Decimal).simplest(), y)
	} else if _, float := x.(float64); float {
		return -compareDecimals(y, x)
	}
	a, _ := exactNumber(x)
	b, _ := exactNumber(y)
	return a.Cmp(b)
}

// areExact reports whether two values are a Decimal and another, or an integer.
func areExact(x, y Value) bool {
	return isDecimal(x) && (isDecimal(y) || isInt(y)) || isInt(x) && isDecimal(y)
}

func decimalArithmetic(op string, x, y Value) Decimal {
	a, aScale := exactNumber(x)
	b, bScale := exactNumber(y)
	switch scale := max(aScale, bScale); {
	case op == "+":
		return decimalOf(a.Add(a, b), scale)
	case op == "-":
		return decimalOf(a.Sub(a, b), scale)
	case op == "*":
		return decimalOf(a.Mul(a, b), aScale+bScale)
	case b.Sign() == 0:
		panic(fault("division by zero"))
	case op == "%":
		quotient := new(big.Rat).Quo(a, b)
		whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
		return decimalOf(a.Sub(a, whole.Mul(whole, b)), scale)
	default:
		needed, finite := a.Quo(a, b).FloatPrec()
		if !finite || needed > scale+moreDecimals {
			needed = scale + moreDecimals
		}
		return decimalOf(a, max(needed, aScale))
	}
}

// floorTo rounds down to at most so many decimals.
func floorTo(number *big.Rat, places int) Decimal {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	digits := new(big.Int).Div(new(big.Int).Mul(number.Num(), unit), number.Denom())
	return decimalOf(new(big.Rat).SetFrac(digits, unit), places)
}

// decimalFunctions take the place of the others where the first argument is a Decimal.
var decimalFunctions = map[string]func(number *big.Rat, scale int, rest []Value) Value{
	"abs":   func(n *big.Rat, scale int, _ []Value) Value { return decimalOf(n.Abs(n), scale) },
	"sign":  func(n *big.Rat, _ int, _ []Value) Value { return int64(n.Sign()) },
	"floor": func(n *big.Rat, _ int, _ []Value) Value { return floorTo(n, 0) },
	"ceil": func(n *big.Rat, _ int, _ []Value) Value {
		return decimalArithmetic("-", int64(0), floorTo(n.Neg(n), 0))
	},
	"round": func(n *big.Rat, scale int, rest []Value) Value {
		if len(rest) == 0 {
			return floorTo(n.Add(n, big.NewRat(1, 2)), 0)
		}
		return decimalOf(n, min(scale, int(natural(rest[0]))))
	},
	"tointeger": func(n *big.Rat, scale int, _ []Value) Value {
		return integerArithmetic("+", decimalOf(n, scale).whole(), new(big.Int))
	},
}

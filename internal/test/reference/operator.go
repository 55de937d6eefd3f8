package reference

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

func unary(op string, x Value) Value {
	switch {
	case op == "NOT" || x == nil:
		return not(x)
	case op == "-":
		return arithmetic("*", int64(-1), x)
	}
	return arithmetic("*", int64(1), x)
}

var textTests = map[string]func(string, string) bool{
	"STARTS WITH": strings.HasPrefix, "ENDS WITH": strings.HasSuffix, "CONTAINS": strings.Contains,
}

// operate applies an operator that is null if an operand is.
func operate(op string, x, y Value) Value {
	xText, xIsText := x.(string)
	yText, yIsText := y.(string)
	_, xIsList := x.(List)
	_, yIsList := y.(List)
	switch test := textTests[op]; {
	case x == nil || y == nil:
		return nil
	case test != nil && xIsText && yIsText:
		return test(xText, yText)
	case test != nil:
		return nil
	case op == "||" && (xIsText && yIsText || xIsList && yIsList):
		return operate("+", x, y)
	case op == "||":
		panic(fault("`||` of a %T and a %T", x, y))
	case op == "+" && (xIsList || yIsList):
		return slices.Concat(asItems(x), asItems(y))
	case op == "+" && xIsText && yIsText:
		return xText + yText
	case op == "=~":
		panic(unsupported("regular expressions"))
	}
	return arithmetic(op, x, y)
}

func asItems(v Value) List {
	if list, ok := v.(List); ok {
		return list
	}
	return List{v}
}

func arithmetic(op string, x, y Value) Value {
	if result := extendedArithmetic(op, x, y); result != nil {
		return result
	}
	if op != "^" && isInt(x) && isInt(y) {
		return integerArithmetic(op, big.NewInt(x.(int64)), big.NewInt(y.(int64)))
	}
	a, b := toFloat(x), toFloat(y)
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return math.Mod(a, b)
	}
	return Rounded(math.Pow(a, b))
}

func integerArithmetic(op string, a, b *big.Int) int64 {
	if (op == "/" || op == "%") && b.Sign() == 0 {
		panic(fault("division by zero"))
	}
	switch op {
	case "+":
		a.Add(a, b)
	case "-":
		a.Sub(a, b)
	case "*":
		a.Mul(a, b)
	case "/":
		a.Quo(a, b)
	case "%":
		a.Rem(a, b)
	}
	if !a.IsInt64() {
		panic(fault("integer overflow"))
	}
	return a.Int64()
}

func isInt(v Value) bool {
	_, ok := v.(int64)
	return ok
}

func toFloat(number Value) float64 {
	if n, ok := number.(int64); ok {
		return float64(n)
	} else if d, ok := number.(Decimal); ok {
		return d.float()
	}
	return as[float64](number)
}

func properties(v Value) Map {
	switch v := v.(type) {
	case *Node:
		return v.Properties
	case *Rel:
		return v.Properties
	}
	return as[Map](v)
}

func property(x, key Value) Value {
	if m, ok := x.(Moment); ok {
		return m.field(as[string](key))
	}
	date, isDate := x.(Date)
	switch {
	case x == nil:
		return nil
	case !isDate:
		return properties(x)[as[string](key)]
	case key == "year":
		return int64(date.Time().Year())
	case key == "month":
		return int64(date.Time().Month())
	case key == "day":
		return int64(date.Time().Day())
	}
	panic(unsupported("the field %v of a date", key))
}

func index(x, at Value) Value {
	list, isList := x.(List)
	switch {
	case x == nil || at == nil:
		return nil
	case !isList:
		return properties(x)[as[string](at)]
	}
	i, size := as[int64](at), int64(len(list))
	if i < -size || i >= size {
		return nil
	}
	return list[(i+size)%size]
}

func hasLabels(x Value, labels ast.LabelExpr) Value {
	if rel, ok := x.(*Rel); ok {
		return fitsLabels([]string{rel.ShownType()}, labels)
	}
	if x == nil {
		return nil
	}
	return fitsLabels(as[*Node](x).AllLabels(), labels)
}

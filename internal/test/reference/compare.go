package reference

import (
	"cmp"
	"math"
	"math/big"
	"slices"
)

// Truth values are true, false and nil.

func and(x, y Value) Value {
	switch {
	case x == false || y == false:
		return false
	case x == nil || y == nil:
		return nil
	}
	return true
}

func or(x, y Value) Value { return not(and(not(x), not(y))) }

func not(x Value) Value {
	if x == nil {
		return nil
	}
	return !as[bool](x)
}

// equal is "=". Null is unknown, and NaN differs from itself.
func equal(x, y Value) Value {
	switch {
	case x == nil || y == nil:
		return nil
	case isNaN(x) || isNaN(y):
		return false
	case rank(x) != rank(y):
		return false
	}
	var all Value = true
	switch x := x.(type) {
	case List:
		y := y.(List)
		if len(x) != len(y) {
			return false
		}
		for i := range x {
			all = and(all, equal(x[i], y[i]))
		}
	case Map:
		y := y.(Map)
		if !slices.Equal(sortedKeys(x), sortedKeys(y)) {
			return false
		}
		for key := range x {
			all = and(all, equal(x[key], y[key]))
		}
	case Path:
		return identity(x) == identity(y)
	case *Node, *Rel:
		return x == y
	default:
		return compareScalars(x, y) == 0
	}
	return all
}

// less is "<", or "<=". Only values of like kinds compare.
func less(x, y Value, orEqual bool) Value {
	if x == nil || rank(x) != rank(y) {
		return nil
	}
	switch x := x.(type) {
	case Map, *Node, *Rel, Path, Interval:
		return nil
	case List:
		y := y.(List)
		for i := range min(len(x), len(y)) {
			if less(x[i], y[i], true) != true || less(y[i], x[i], true) != true {
				return less(x[i], y[i], false)
			}
		}
		return less(int64(len(x)), int64(len(y)), orEqual)
	}
	if isNaN(x) || isNaN(y) {
		return false
	}
	sign := compareScalars(x, y)
	return sign < 0 || orEqual && sign == 0
}

func compare(op string, x, y Value) Value {
	switch op {
	case "=":
		return equal(x, y)
	case "<>":
		return not(equal(x, y))
	case "<", "<=":
		return less(x, y, op == "<=")
	}
	return less(y, x, op == ">=")
}

// order is the total order of ORDER BY, min and max.
func (in *interpreter) order(x, y Value) int {
	if x == nil || rank(x) != rank(y) {
		return cmp.Compare(rank(x), rank(y))
	}
	switch x := x.(type) {
	case List:
		return slices.CompareFunc(x, y.(List), in.order)
	case Map, *Node, *Rel, Path:
		// Among themselves these are in an order of the engine's choosing.
		sign := cmp.Compare(class(x), class(y))
		in.arbitrary = in.arbitrary || sign != 0
		return sign
	}
	if isNaN(x) || isNaN(y) {
		return compareScalars(isNaN(x), isNaN(y))
	}
	return compareScalars(x, y)
}

// rank is the place of a value's kind in the order.
func rank(v Value) float64 {
	if place, ok := extendedRank(v); ok {
		return place
	}
	switch v.(type) {
	case Map:
		return 0
	case *Node:
		return 1
	case *Rel:
		return 2
	case List:
		return 3
	case Path:
		return 4
	case Date:
		return 5
	case string:
		return 6
	case bool:
		return 7
	case int64, float64:
		return 8
	case nil:
		return 9
	}
	panic("reference: an open value was not fixed")
}

// compareScalars takes two values of one rank that hold no others, and are not NaN.
func compareScalars(x, y Value) int {
	if sign, ok := compareExtended(x, y); ok {
		return sign
	}
	switch x := x.(type) {
	case Date:
		return cmp.Compare(x, y.(Date))
	case string:
		return cmp.Compare(x, y.(string))
	case bool:
		return cmp.Compare(bit(x), bit(y.(bool)))
	}
	return exactly(x).Cmp(exactly(y))
}

// exactly converts a number without the rounding that would make 2^53+1 equal to a float.
func exactly(number Value) *big.Float {
	if n, ok := number.(int64); ok {
		return new(big.Float).SetInt64(n)
	}
	return big.NewFloat(number.(float64))
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func isNaN(v Value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

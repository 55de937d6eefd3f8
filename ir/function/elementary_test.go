package function_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// Go's own functions are a few units off, and more so on hard arguments, which have their own test.
func within(ulps int64, f func(float64) float64) func(float64) near {
	return func(x float64) near { return near{f(x), ulps} }
}

func between(low, high float64, edges ...float64) domain {
	return domainOf(rapid.Float64Range(low, high), append(edges, 0, minusZero, 1, -1, infinity, -infinity, math.NaN())...)
}

func TestElementaryFunctions(t *testing.T) {
	check(t, "exp(a)", within(2, math.Exp), between(-700, 700, 710, -746))
	check(t, "log(a)", within(2, math.Log), between(1e-300, 1e300, 2, 10))
	check(t, "log10(a)", within(3, math.Log10), between(2, 1e300))
	check(t, "sin(a)", within(3, math.Sin), between(-3, 3, 100, 1e-310))
	check(t, "cos(a)", within(3, math.Cos), between(-1.5, 1.5, 2, 3, 4, 5, 6))
	check(t, "tan(a)", within(4, func(x float64) float64 { return math.Sin(x) / math.Cos(x) }), between(-1.5, 1.5, 2, 4, 5))
	check(t, "asin(a)", within(4, math.Asin), between(-0.9, 0.9, 1.01))
	check(t, "acos(a)", within(4, math.Acos), between(-0.9, 0.5, 1.01))
	check(t, "atan(a)", within(2, math.Atan), floats)
	coordinates := between(-1e6, 1e6, 3, -1e100)
	check(t, "atan2(a, b)", func(y, x float64) near {
		return near{math.Copysign(math.Atan2(y, x), y), 3}
	}, coordinates, coordinates)
	check(t, "a ^ b", func(x, y float64) near { return near{math.Pow(x, y), 16} }, between(1e-9, 1e9, -2), between(-8, 8, 0.5, 3, -2))
}

// The expected values are rounded from a computation with 3,000 bits.
func TestHardArguments(t *testing.T) {
	checkTable(t, "sin(a)", [][]any{
		{3.141592653589793, 1.2246467991473532e-16}, {1e+22, -0.8522008497671888}, {1.7976931348623157e+308, 0.004961954789184062},
	})
	checkTable(t, "cos(a)", [][]any{
		{1.5707963267948966, 6.123233995736766e-17}, {5.319372648326541e+255, -4.687165924254628e-19}, {1000000000000000.0, -0.5131937377869703},
	})
	checkTable(t, "tan(a)", [][]any{
		{1.5707963267948966, 1.633123935319537e+16}, {5.319372648326541e+255, -2.133485385753704e+18},
	})
	checkTable(t, "acos(a)", [][]any{
		{0.9999999999999999, 1.4901161193847656e-08}, {-0.99999, 3.1371205139080156},
	})
	checkTable(t, "asin(a)", [][]any{
		{0.9999999999999999, 1.5707963118937354}, {0.5, 0.5235987755982989},
	})
	checkTable(t, "exp(a)", [][]any{
		{1.0, 2.718281828459045}, {709.78, 1.7928227943945155e+308}, {-745.0, 5e-324},
	})
	checkTable(t, "log(a)", [][]any{
		{5e-324, -744.4400719213812}, {1.0000000000000002, 2.2204460492503128e-16}, {0.9999999999999999, -1.1102230246251565e-16},
	})
	checkTable(t, "a ^ b", [][]any{
		{1.0000000000000002, 3e+18, 1.98719262165461e+289}, {1.41, 2000.5, 3.257128308228427e+298}, {0.71, 2000.5, 2.769023315109744e-298},
	})
}

func TestExactPowersAreExact(t *testing.T) {
	check(t, "a ^ b", func(base, exponent int64) any {
		power, accuracy := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(base), big.NewInt(exponent), nil)).Float64()
		if accuracy == big.Exact {
			return power
		}
		return near{power, 1}
	}, domainOf(rapid.Int64Range(-100, 100), 2, -2, 3, 10), domainOf(rapid.Int64Range(0, 40), 3, 10, 22, 33, 1023, 1024))
	checkTable(t, "a ^ b", [][]any{{2.0, -1074.0, 0x1p-1074}, {81.0, 0.25, 3.0}, {0.25, -1.5, 8.0}})
	check(t, "log10(a)", func(x float64) float64 { return math.Round(math.Log10(x)) },
		domainOf(rapid.Map(rapid.IntRange(0, 22), math.Pow10), 1, 1000, 1e15, 0.001))
}

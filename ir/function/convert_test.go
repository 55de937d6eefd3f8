package function_test

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

func TestToStringFormatsAsResultsDo(t *testing.T) {
	check(t, "toString(a)", func(a int64) string { return strconv.FormatInt(a, 10) }, integers)
	all := floats
	all.edges = append([]any{1e21, 1e20, 1e-6, 9.9e-7, 1e23, 0.1, 0.3, 123456.789, -1.2345678901234567e-6, 2e-323}, all.edges...)
	// A power of two has closer neighbours below than above.
	for exponent := -1074; exponent < 1024; exponent++ {
		all.edges = append(all.edges, math.Ldexp(1, exponent))
	}
	check(t, "toString(a)", func(a float64) string { return runtime.FloatValue(a).String() }, all)
	checkTable(t, "toString(a)", [][]any{{true, "true"}, {false, "false"}})
}

var notNumerals = []string{"", "-", ".", "e5", "1e", "1e+", "1 ", " 1", "1.2.3", "0x10", "1_000", "--1", "1\x00", "١"}

func numerals(pattern string, edges ...string) domain {
	return domainOf(rapid.StringMatching(pattern), append(edges, "0", "-0", "+1", ".5", "5.", "00.0010e3", "0e999")...)
}

// halfway formats the exact middle between a float and the next, perhaps with a last digit that tips it.
var halfway = rapid.Custom(func(t *rapid.T) string {
	x := math.Abs(rapid.Float64Range(-1e308, 1e308).Draw(t, "x"))
	sum := new(big.Float).SetPrec(64).Add(big.NewFloat(x), big.NewFloat(math.Nextafter(x, infinity)))
	digits, exponent, _ := strings.Cut(sum.SetMantExp(sum, -1).Text('e', 780), "e")
	return strings.TrimRight(digits, "0") + rapid.SampledFrom([]string{"", "000001"}).Draw(t, "tip") + "e" + exponent
})

func TestToFloatRoundsCorrectly(t *testing.T) {
	parse := func(text string) float64 {
		x, _ := strconv.ParseFloat(text, 64) // out of range, it is an infinity
		return x
	}
	tie := "9007199254740993." + strings.Repeat("0", 900)
	check(t, "toFloat(a)", parse, numerals(`[-+]?[0-9]{1,20}(\.[0-9]{0,20})?([eE][-+]?[0-3]?[0-9]{1,2})?`,
		"1e23", "2.2250738585072011e-308", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308",
		"1.7976931348623159e308", "1e99999999999999999999", "-1e-99999999999999999999", tie, tie+"1",
		strings.Repeat("9", 1000)+"e-1400", strings.Repeat("9", 1000), "NaN", "Infinity", "-Infinity"))
	check(t, "toFloat(a)", parse, domainOf(halfway, "9007199254740995"))
}

func TestToIntegerTruncatesExactly(t *testing.T) {
	check(t, "toInteger(a)", func(text string) any {
		exact, _ := new(big.Rat).SetString(text)
		return fitted(new(big.Int).Quo(exact.Num(), exact.Denom()))
	}, numerals(`[-+]?[0-9]{1,20}\.[0-9]{0,20}([eE][-+]?1?[0-9])?`, "9223372036854775807.9", "9223372036854775808",
		"-9223372036854775808", "-9223372036854775809", "9007199254740993", "0.99999999999999999999", "18446744073709551617"))
	checkTable(t, "toInteger(a)", [][]any{
		{-2.9, -2}, {-0x1p63, math.MinInt64}, {0x1p63, runtime.ErrOverflow}, {math.NaN(), runtime.ErrOverflow},
	})
	checkTable(t, "toInteger(a)", [][]any{{true, 1}, {false, 0}})
}

func TestWhatIsNoNumberIsNull(t *testing.T) {
	var table [][]any
	for _, text := range notNumerals {
		table = append(table, []any{text, []any{nil, nil}})
	}
	checkTable(t, "[toInteger(a), toFloat(a)]", table)
}

func TestToBoolean(t *testing.T) {
	checkTable(t, "toBoolean(a)", [][]any{
		{"true", true}, {"tRuE", true}, {"False", false}, {"", nil}, {"true ", nil}, {"fals", nil}, {"falsehood", nil},
	})
	checkTable(t, "toBoolean(a)", [][]any{{0, false}, {1 << 40, true}})
}

package function_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

var (
	dec     = decimal.RequireFromString
	nines   = strings.Repeat("9", 38)
	amounts = domainOf(rapid.Custom(func(t *rapid.T) decimal.Decimal {
		digits := rapid.StringMatching(`-?[0-9]{1,4}|-?[0-9]{10,38}`).Draw(t, "digits")
		return decimal.NewFromBigInt(dec(digits).BigInt(), -rapid.SampledFrom([]int32{0, 1, 2, 2, 6, 18, 38}).Draw(t, "scale"))
	}), dec("0"), dec("1.50"), dec("-0.5"), dec("9223372036854775808"), dec(nines), dec("-0."+nines))
)

// exactly returns a result as a DECIMAL holds it, after giving up as few zeros at its end as it must.
func exactly(d decimal.Decimal) any {
	for d.Exponent() < -38 || d.NumDigits() > 38 {
		shorter := d.Truncate(-d.Exponent() - 1)
		if d.Exponent() == 0 || !shorter.Equal(d) {
			return runtime.ErrOverflow
		}
		d = shorter
	}
	return d
}

func spell(d decimal.Decimal) string { return d.StringFixed(-d.Exponent()) }

func TestDecimalArithmetic(t *testing.T) {
	check(t, "a - b", func(a, b decimal.Decimal) any {
		if a.Sub(b).NumDigits() > 38 {
			return runtime.ErrOverflow
		}
		return a.Sub(b)
	}, amounts, amounts)
	check(t, "a * b", func(a, b decimal.Decimal) any { return exactly(a.Mul(b)) }, amounts, amounts)
	check(t, "[a < b, a = b, [a] <= [b]]", func(a, b decimal.Decimal) []bool { return []bool{a.LessThan(b), a.Equal(b), !a.GreaterThan(b)} }, amounts, amounts)
	checkTable(t, "[toString(a / b), toString(a % b)]", [][]any{
		{dec("10.00"), dec("4"), []string{"2.50", "2.00"}},
		{dec("-2"), dec("3"), []string{"-0.6666666667", "-2"}},
		{dec("1"), dec("0.001"), []string{"1000", "0.000"}},
		{dec(nines), dec("-7" + nines[2:]), []string{"-12.5000000000", "4" + strings.Repeat("0", 34) + "11"}},
		{dec(nines), dec("7"), []string{"14285714285714285714285714285714285714", "1"}},
		{dec(nines), dec("0.1"), runtime.ErrOverflow},
		{dec("1"), dec("0.0"), runtime.ErrDivisionByZero},
	})
}

func TestDecimalConversions(t *testing.T) {
	check(t, "[toString(a), toDecimal(toString(a)), toFloat(a), sign(a), -abs(a)]", func(a decimal.Decimal) []any {
		nearest, _ := new(big.Rat).Set(a.Rat()).Float64()
		return []any{spell(a), a, nearest, a.Sign(), a.Abs().Neg()}
	}, amounts)
	check(t, "[round(a, 1, 'HALF_EVEN'), floor(a)]", func(a decimal.Decimal) []decimal.Decimal {
		places := min(1, -a.Exponent())
		return []decimal.Decimal{dec(a.RoundBank(places).StringFixed(places)), dec(a.Floor().String())}
	}, amounts)
	checkTable(t, "toString(round(a, b, c))", [][]any{
		{dec("2.665"), 2, "HALF_EVEN", "2.66"}, {dec("2.6651"), 2, "HALF_DOWN", "2.67"}, {dec("-2.600"), 1, "UP", "-2.6"},
		{dec("-2.601"), 1, "FLOOR", "-2.7"}, {dec("1250"), -2, "HALF_UP", "1300"}, {dec("1.5"), 9, "UP", "1.5"},
		{dec("1"), math.MinInt64, "DOWN", "0"}, {dec(nines), -1, "UP", runtime.ErrOverflow},
	})
	checkTable(t, "toString(toDecimal(a))", [][]any{{0.1, "0.1"}, {-1e20, "-100000000000000000000"}, {1e38, runtime.ErrOverflow}, {math.NaN(), runtime.ErrOverflow}})
	checkTable(t, "toString(toDecimal(a))", [][]any{{"-1.50e1", "-15.0"}, {"0.00", "0.00"}, {"1,5", nil}, {nines + "9", runtime.ErrOverflow}})
	checkTable(t, "toInteger(a)", [][]any{{dec("-9223372036854775808.9"), math.MinInt64}, {dec("9223372036854775808"), runtime.ErrOverflow}})
}

func TestUUIDsAndBlobs(t *testing.T) {
	const id = "0a1b2c3d-0000-4000-8000-00000000abcf"
	checkTable(t, "uuid(a)", parsing(map[any][]string{
		id:                  {id, strings.ToUpper(id), "{" + id + "}", strings.ReplaceAll(id, "-", "")},
		runtime.ErrArgument: {"", id + "0", id[1:], "{" + id, "g" + id[1:], strings.Replace(id, "-", "", 1)},
	}))
	blobs := domainOf(rapid.SliceOfN(rapid.Byte(), 0, 20), []byte{}, []byte{0}, []byte(`\x41`), make([]byte, 7), make([]byte, 8))
	check(t, "[a < b, size(a), toString(a), blob(toString(a))]", func(a, b []byte) []any {
		return []any{string(a) < string(b), len(a), runtime.BlobValue(a).String(), a}
	}, blobs, blobs)
}

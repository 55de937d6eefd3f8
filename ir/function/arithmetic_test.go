package function_test

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

var (
	infinity, minusZero = math.Inf(1), math.Copysign(0, -1)

	integers = domainOf(rapid.Int64(), 0, 1, -1, 2, -7, 1<<32, 3037000500, math.MaxInt64, math.MinInt64)
	// anyFloat mixes the round numbers that rapid favours with arbitrary bits.
	anyFloat = rapid.OneOf(rapid.Float64(), rapid.Float64Range(-10, 10), rapid.Map(rapid.Uint64(), func(n uint64) float64 {
		return math.Float64frombits(n * 0x9e3779b97f4a7c15)
	}))
	floats = domainOf(anyFloat, 0, minusZero, 1, -1, 0.5, -2, 3, -2.5, infinity, -infinity, math.NaN(),
		math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022)
)

func fitted(n *big.Int) any {
	if !n.IsInt64() {
		return runtime.ErrOverflow
	}
	return n.Int64()
}

func TestIntegerArithmetic(t *testing.T) {
	for operator, apply := range map[string]func(z, x, y *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	} {
		check(t, "a "+operator+" b", func(a, b int64) any {
			if b == 0 && (operator == "/" || operator == "%") {
				return runtime.ErrDivisionByZero
			}
			return fitted(apply(new(big.Int), big.NewInt(a), big.NewInt(b)))
		}, integers, integers)
	}
	check(t, "-a", func(a int64) any { return fitted(new(big.Int).Neg(big.NewInt(a))) }, integers)
	check(t, "abs(a)", func(a int64) any { return fitted(new(big.Int).Abs(big.NewInt(a))) }, integers)
	check(t, "sign(a)", func(a int64) int { return big.NewInt(a).Sign() }, integers)
	checkTable(t, "a / 0 + a % 0", [][]any{{1, runtime.ErrDivisionByZero}})
	checkTable(t, "a + 4294967296 * 4294967296", [][]any{{1, runtime.ErrOverflow}})
}

func TestFloatArithmetic(t *testing.T) {
	check(t, "[a + b, a - b, a * b, a / b, a % b]", func(a, b float64) []float64 {
		return []float64{a + b, a - b, a * b, a / b, math.Mod(a, b)}
	}, floats, floats)
	check(t, "[-a, abs(a), ceil(a), floor(a), sqrt(a)]", func(a float64) []float64 {
		return []float64{-a, math.Abs(a), math.Ceil(a), math.Floor(a), math.Sqrt(a)}
	}, floats)
	checkTable(t, "sign(a)", [][]any{{-0.1, -1}, {minusZero, 0}, {infinity, 1}, {math.NaN(), 0}})
}

func TestRound(t *testing.T) {
	checkTable(t, "round(a)", [][]any{
		{2.5, 3.0}, {-2.5, -2.0}, {-0.3, 0.0}, {0.49999999999999994, 0.0}, {0x1p52 + 1, 0x1p52 + 1}, {infinity, infinity},
	})
	checkTable(t, "round(a, b)", [][]any{
		{2.675, 2, 2.68}, {-1.005, 2, -1.01}, {1250.0, -2, 1300.0}, {0.1, math.MaxInt64, 0.1}, {0.1, math.MinInt64, 0.0},
		{math.MaxFloat64, -308, infinity}, {math.NaN(), 1, math.NaN()},
		{-1.5, 0, -1.0}, {-0.5, 0, 0.0}, {-1.6, 0, -2.0}, {1.5, 0, 2.0}, {-1.55, 1, -1.6}, {minusZero, 1, 0.0},
	})
	check(t, "round(a, 0) = round(a) OR isNaN(a)", func(float64) bool { return true }, floats)
	var modes [][]any
	numbers := []float64{0.55, 0.25, 0.16, 0.11, 0.1, 1e-30, -0.1, -0.11, -0.16, -0.25, -0.55}
	for mode, tenths := range map[string][]float64{
		"UP":        {6, 3, 2, 2, 1, 1, -1, -2, -2, -3, -6},
		"DOWN":      {5, 2, 1, 1, 1, 0, -1, -1, -1, -2, -5},
		"CEILING":   {6, 3, 2, 2, 1, 1, -1, -1, -1, -2, -5},
		"FLOOR":     {5, 2, 1, 1, 1, 0, -1, -2, -2, -3, -6},
		"HALF_UP":   {6, 3, 2, 1, 1, 0, -1, -1, -2, -3, -6},
		"HALF_DOWN": {5, 2, 2, 1, 1, 0, -1, -1, -2, -2, -5},
		"HALF_EVEN": {6, 2, 2, 1, 1, 0, -1, -1, -2, -2, -6},
	} {
		for i, x := range numbers {
			modes = append(modes, []any{x, 1, mode, tenths[i] / 10})
		}
	}
	checkTable(t, "round(a, b, c)", append(modes,
		[]any{-1.5, 0, "HALF_UP", -2.0}, []any{0.1, math.MinInt64, "UP", infinity}, []any{1.5, 0, "half_up", runtime.ErrArgument}))
	finite := domainOf(rapid.Float64Range(-1e6, 1e6), 0.5, 999.9995, math.SmallestNonzeroFloat64, math.MaxFloat64)
	check(t, "round(a, b) + 0.0", func(a float64, places int) float64 {
		written, _ := new(big.Rat).SetString(strconv.FormatFloat(a, 'e', -1, 64))
		rounded, _ := strconv.ParseFloat(written.FloatString(places), 64)
		return rounded + 0
	}, finite, domainOf(rapid.IntRange(1, 20), 1, 3, 323))
}

func TestRandIsUniformAndNeverRepeats(t *testing.T) {
	const rows, bins = 2000, 8
	device := testdevice.Open(t, testdevice.Options{})
	c := querytest.Case{Query: "UNWIND range(1, $n) AS i RETURN rand() AS x, rand() AS y", Params: map[string]any{"n": rows}}
	seen, counts := map[float64]bool{}, make([]float64, bins)
	for _, row := range c.Must(t, device.Device).Rows {
		for _, v := range row {
			seen[v.Float()] = true
			counts[int(v.Float()*bins)]++
		}
	}
	if len(seen) != 2*rows {
		t.Errorf("%d of %d numbers are distinct", len(seen), 2*rows)
	}
	const mean = 2 * rows / bins
	for bin, count := range counts {
		if math.Abs(count-mean) > 7*math.Sqrt(mean) {
			t.Errorf("bin %d has %v numbers, want about %d", bin, count, mean)
		}
	}
}

// The checker gives long chains another tree than they were written with.
func TestLongChainsKeepTheirMeaning(t *testing.T) {
	const pairs = 100
	check(t, "0.0"+strings.Repeat(" + a - b", pairs), func(a, b float64) (sum float64) {
		for range pairs {
			sum = sum + a - b
		}
		return sum
	}, domainOf(anyFloat, 0.1, 1e16), domainOf(anyFloat, 0.3))
	var equal []string
	for i := range pairs {
		equal = append(equal, "a = "+strconv.Itoa(i))
	}
	checkTable(t, "["+strings.Join(equal, " OR ")+" OR null, "+strings.Join(equal, " XOR ")+"]", [][]any{
		{0, []any{true, true}}, {50, []any{true, true}}, {pairs - 1, []any{true, true}}, {pairs, []any{nil, false}},
	})
}

package simt_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Every thread of a probe has three operands of each kind, in registers such as %i32_0 and %f64_2.
// The first threads hold every pair of edge cases, and the rest random values.
var kinds = []string{"i64", "i32", "i16", "f64", "f32", "amount", "bit"}

const (
	probeThreads = 2560
	operandBytes = 8 * (3*7 + 1)
)

type operandRow [operandBytes / 8]uint64

func operand(kind string, n, thread int) uint64 {
	return operands()[thread][3*slices.Index(kinds, kind)+n]
}

func loadOperands() string {
	var code strings.Builder
	for k, kind := range kinds {
		width := "32"
		if kind[0] == 'i' || kind[0] == 'f' {
			width = kind[1:]
		}
		fmt.Fprintf(&code, ".reg .b%s %%%s_<3>;", width, kind)
		for n := range 3 {
			fmt.Fprintf(&code, " ld.global.b%s %%%s_%d, [%%operands+%d];", width, kind, n, 8*(3*k+n))
		}
		code.WriteString("\n")
	}
	code.WriteString(".reg .pred %pred_<3>;")
	for n := range 3 {
		fmt.Fprintf(&code, " setp.ne.b32 %%pred_%d, %%bit_%d, 0;", n, n)
	}
	return code.String()
}

func describeOperands(code string, thread int) string {
	var parts []string
	for _, match := range regexp.MustCompile(`%(\w+)_(\d)`).FindAllStringSubmatch(code, -1) {
		n, _ := strconv.Atoi(match[2])
		parts = append(parts, fmt.Sprintf("%s=%#x", match[0], operand(strings.Replace(match[1], "pred", "bit", 1), n, thread)))
	}
	return strings.Join(parts, " ")
}

var operands = sync.OnceValue(func() []operandRow {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]operandRow, probeThreads)
	for k, kind := range kinds {
		edges, draw := population(kind, random)
		for thread := range rows {
			values := rows[thread][3*k:][:3]
			if n := len(edges); thread < n*n {
				values[0], values[1], values[2] = edges[thread%n], edges[thread/n], edges[random.IntN(n)]
			} else {
				values[0], values[1], values[2] = draw(), draw(), draw()
			}
		}
	}
	// The exact a*b + c lies just off a tie between two floats, which a float64 sum would round to.
	copy(rows[probeThreads-1][3*slices.Index(kinds, "f32"):], []uint64{
		bitsOf(1+0x1p-12, 32), bitsOf(1+0x1p-12, 32), bitsOf(0x1p-80, 32),
	})
	return rows
})

func population(kind string, random *rand.Rand) (edges []uint64, draw func() uint64) {
	width, _ := strconv.Atoi(kind[1:])
	switch kind[0] {
	case 'a':
		return []uint64{0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1 << 31, math.MaxUint32},
			func() uint64 { return random.Uint64N(66) }
	case 'b':
		return nil, func() uint64 { return random.Uint64N(2) }
	case 'i':
		keep := uint64(1)<<width - 1
		// The last would round twice on its way to a float32 through a float64.
		for _, x := range []uint64{0, 2, 3, 10, 1<<24 + 1, 1<<53 + 1, 1<<62 + 1<<38 + 1} {
			edges = append(edges, x&keep, -x&keep)
		}
		for _, shift := range []int{7, 8, 15, 16, 31, 32, 63} {
			edges = append(edges, (1<<shift-1)&keep, 1<<shift&keep, -(1<<shift)&keep, ^(1<<shift)&keep)
		}
		slices.Sort(edges)
		return slices.Compact(append(edges, 1)), func() uint64 {
			return uint64(int64(random.Uint64())>>random.IntN(64)) & keep
		}
	}
	top := uint64(1) << (width - 1)
	infinity := bitsOf(math.Inf(1), width)
	edges = []uint64{1, infinity&-infinity - 1, infinity & -infinity, infinity - 1, bitsOf(1, width) + 1, bitsOf(0x1p63, width) - 1}
	for _, x := range []float64{0, 0.5, 1, 1.5, 2.5, 127.5, 255.5, 32768, 65535.5, 0x1p31, 0x1p32, 0x1p63, 0x1p64, math.Inf(1), math.NaN()} {
		edges = append(edges, bitsOf(x, width))
	}
	for _, bits := range edges {
		edges = append(edges, bits^top)
	}
	return edges, func() uint64 {
		if random.IntN(4) == 0 {
			return random.Uint64() & (2*top - 1)
		}
		return bitsOf(math.Ldexp(random.NormFloat64(), random.IntN(70)-4), width)
	}
}

func floatOf(bits uint64, width int) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func bitsOf(x float64, width int) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

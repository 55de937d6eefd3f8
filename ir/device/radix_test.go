package device_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// wideKeys gives record i two words: a key, and another key times a factor, less 1,000.
type wideKeys struct {
	major, minor keys
	factor       int
}

func (k wideKeys) of(record uint64) [2]uint64 {
	return [2]uint64{uint64(k.major.of(record)), uint64(k.minor.of(record))*uint64(k.factor) - 1000}
}

func (k wideKeys) sorted(n int) []uint64 {
	records := make([]uint64, n)
	for i := range records {
		records[i] = uint64(i)
	}
	slices.SortStableFunc(records, func(x, y uint64) int {
		return cmp.Or(cmp.Compare(k.of(x)[0], k.of(y)[0]), cmp.Compare(k.of(x)[1], k.of(y)[1]))
	})
	return records
}

func (k wideKeys) params(n int) []int {
	return []int{n, int(k.major.factor), int(k.major.modulus), int(k.minor.factor), int(k.minor.modulus), k.factor}
}

func wideKeysOnDevice(g *task.Graph) device.RadixSorting {
	return device.RadixSorting{
		Count: func() kernel.U64 { return kerneltest.Param(g, 0) },
		Keys: func(record kernel.U32) []kernel.U64 {
			return []kernel.U64{keyOnDevice(g, 1, record).U64(), keyOnDevice(g, 3, record).U64().Mul(kerneltest.Param(g, 5)).Minus(1000)}
		},
	}
}

var (
	constant = keys{1, 1}
	// The keys have no bits, few, exactly one slice, shared low bits, a field across two slices, and all 96.
	wideCases = []wideKeys{
		{constant, constant, 1}, {tied, constant, 1}, {scattered, constant, 1}, {constant, tied, 1 << 40},
		{keys{7, 1000}, keys{2654435761, 1 << 27}, 1 << 10}, {descending, scattered, math.MaxInt64 - 24}, {tied, ascending, -1},
	}
)

func TestRadixSortIsStableForKeysOfAnyWidth(t *testing.T) {
	program := kerneltest.Build(t, 6, func(g *task.Graph) {
		order := device.NewArena(g).RadixSort(wideKeysOnDevice(g))
		output(g, order.Count, func(rank kernel.U32) kernel.U64 { return order.At(rank).U64() })
	})
	check := func(t *testing.T, on *testdevice.Device, n int, k wideKeys) {
		t.Helper()
		if got := program.Must(t, on.Device, k.params(n)...); !slices.Equal(got, k.sorted(n)) {
			t.Fatalf("%d records by %+v are out of order: got %d, starting with %v", n, k, len(got), got[:min(len(got), 20)])
		}
	}
	kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, on *testdevice.Device) {
		for _, k := range wideCases {
			for _, n := range []int{0, 1, 2, 33, 255, 256, 257, 1025, 9000} {
				check(t, on, n, k)
			}
		}
		check(t, on, 70_000, wideCases[1])
	})
	sample := func(t *testing.T, on *testdevice.Device) { check(t, on, 1100, wideKeys{tied, keys{7, 100}, 4096}) }
	kerneltest.EveryShape(t, sample)
	kerneltest.Checked(t, testdevice.Options{}, sample)
}

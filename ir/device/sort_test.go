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

// The key of record i is i times a factor, modulo a range.
type keys struct{ factor, modulus uint32 }

var (
	scattered  = keys{2654435761, math.MaxUint32}
	tied       = keys{2654435761, 5}
	ascending  = keys{1, math.MaxUint32}
	descending = keys{math.MaxUint32 - 1, math.MaxUint32}
)

func (k keys) of(record uint64) uint32 { return uint32(record) * k.factor % k.modulus }

// keyOnDevice is keys.of with the factor and the modulus in two parameters.
func keyOnDevice(g *task.Graph, first int, record kernel.U32) kernel.U32 {
	return record.Mul(kerneltest.Param(g, first).U32()).Rem(kerneltest.Param(g, first+1).U32())
}

const noLimit = math.MaxInt64

// sorting returns a function that compares the device's sort with Go's stable one.
func sorting(t *testing.T, few bool) func(t *testing.T, on *testdevice.Device, n, limit int, k keys) {
	program := kerneltest.Build(t, 4, func(g *task.Graph) {
		order := device.NewArena(g).Sort(device.Sorting{
			Count: func() kernel.U64 { return kerneltest.Param(g, 0) },
			Limit: func() kernel.U64 { return kerneltest.Param(g, 1) },
			Few:   few,
			Before: func(*task.Warp) func(x, y kernel.U32) kernel.Bool {
				return func(x, y kernel.U32) kernel.Bool { return keyOnDevice(g, 2, x).Lt(keyOnDevice(g, 2, y)) }
			},
		})
		output(g, order.Count, func(rank kernel.U32) kernel.U64 { return order.At(rank).U64() })
	})
	return func(t *testing.T, on *testdevice.Device, n, limit int, k keys) {
		t.Helper()
		want := make([]uint64, n)
		for i := range want {
			want[i] = uint64(i)
		}
		slices.SortFunc(want, func(x, y uint64) int { return cmp.Or(cmp.Compare(k.of(x), k.of(y)), cmp.Compare(x, y)) })
		if got := program.Must(t, on.Device, n, limit, int(k.factor), int(k.modulus)); !slices.Equal(got, want[:min(n, limit)]) {
			t.Fatalf("the first %d of %d records by %+v are wrong: got %d, starting with %v", limit, n, k, len(got), got[:min(len(got), 20)])
		}
	}
}

// output appends the task that writes a word for each of so many items.
func output(g *task.Graph, count task.Var, word func(item kernel.U32) kernel.U64) {
	g.Add(task.Task{
		Name: "output",
		Body: func(w *task.Warp) { w.Each(func(item kernel.U32) { kerneltest.Output(g, item).Store(word(item)) }) },
		Prepare: func() kernel.U64 {
			kerneltest.OpenOutput(g, count.Get())
			return count.Get()
		},
	})
}

func TestSortAroundRunsAndWarps(t *testing.T) {
	check := sorting(t, false)
	kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, on *testdevice.Device) {
		for _, n := range []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 31, 32, 33, 63, 64, 65, 96, 255, 256, 257, 1023, 1025} {
			for _, k := range []keys{scattered, tied, ascending, descending} {
				for _, limit := range []int{noLimit, 0, 1, 3, 32, 33, max(n-1, 0), n} {
					check(t, on, n, limit, k)
				}
			}
		}
	})
	sample := func(t *testing.T, on *testdevice.Device) {
		check(t, on, 700, noLimit, tied)
		check(t, on, 1025, 37, scattered)
	}
	kerneltest.EveryShape(t, sample)
	kerneltest.Checked(t, testdevice.Options{}, sample)
}

// With more records than any device has threads, a lane merges 8 outputs.
func TestSortWithACoarseGrain(t *testing.T) {
	const fine = 1 << 18
	check := sorting(t, false)
	kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, on *testdevice.Device) {
		check(t, on, fine+13, noLimit, keys{scattered.factor, 1000})
		check(t, on, fine, 9, scattered)
		for _, limit := range []int{7, 8, 9, 1001} {
			check(t, on, fine+1, limit, descending)
		}
	})
}

func TestShortlistKeepsTheFirstRecords(t *testing.T) {
	check := sorting(t, true)
	test := func(t *testing.T, on *testdevice.Device) {
		for _, n := range []int{0, 32, 33, 65, 700, 9001} {
			for _, k := range []keys{scattered, tied, descending, {1, 32}} {
				for _, limit := range []int{0, 1, 5, 32, 33} {
					check(t, on, n, limit, k)
				}
			}
		}
	}
	kerneltest.EveryShape(t, test)
	kerneltest.Checked(t, testdevice.Options{}, func(t *testing.T, on *testdevice.Device) {
		check(t, on, 40, 32, tied)
		check(t, on, 2000, 7, scattered)
	})
}

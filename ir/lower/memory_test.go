package lower_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// cramped starts each region too small for almost any query.
var cramped = testdevice.Options{Arena: 256, Heap: 256, Output: 256}

// Each of these queries needs one region in proportion to its parameter.
var regions = []struct {
	name, query string
	small       testdevice.Options
	expect      func(n int) rows
}{
	{
		"arena", "UNWIND range(1, $n) AS i RETURN count(DISTINCT i / 2)", testdevice.Options{Arena: 256},
		func(n int) rows { return oneRow(n/2 + 1) },
	},
	{
		"heap", "UNWIND range(1, $n) AS i RETURN max(toString(i + 1000000) + '!')", testdevice.Options{Heap: 256},
		func(n int) rows { return oneRow(fmt.Sprint(n+1000000, "!")) },
	},
	{
		"output of columns", "UNWIND range(1, $n) AS i RETURN i", testdevice.Options{Output: 256},
		func(n int) (want rows) {
			for i := range n {
				want.add(i + 1)
			}
			return want
		},
	},
	{
		"output of objects", "UNWIND range(1, 3) AS i RETURN [j IN range(1, $n) | i]", testdevice.Options{Output: 256},
		func(n int) (want rows) {
			for i := range 3 {
				list := make([]runtime.Value, n)
				for j := range list {
					list[j] = runtime.IntValue(i + 1)
				}
				want.add(runtime.ListValue(list...))
			}
			return want
		},
	},
}

func TestRegionsGrowAndTheCallReruns(t *testing.T) {
	const n = 600
	for _, region := range regions {
		t.Run(region.name, func(t *testing.T) {
			q := graph{}.compile(t, region.query)
			kerneltest.EveryWay(t, region.small, func(t *testing.T, device *testdevice.Device) {
				loaded := q.on(t, device)
				if loaded.gives(t, region.expect(n), n); device.Last().Reruns == 0 {
					t.Error("the first call fit at once")
				}
				if loaded.gives(t, region.expect(n), n); device.Last().Reruns != 0 {
					t.Errorf("the second call needed %d reruns", device.Last().Reruns)
				}
			})
		})
	}
}

func TestTheMemoryLimit(t *testing.T) {
	const limit = 1 << 20
	for _, region := range regions {
		t.Run(region.name, func(t *testing.T) {
			q := graph{}.compile(t, region.query)
			kerneltest.BothWays(t, testdevice.Options{MemoryLimit: limit}, func(t *testing.T, device *testdevice.Device) {
				loaded := q.on(t, device)
				_, err := loaded.call(t.Context(), limit/2)
				short, ok := errors.AsType[*runtime.MemoryError](err)
				if !ok || !errors.Is(err, runtime.ErrOutOfMemory) || short.Limit != limit || short.Need <= limit {
					t.Errorf("got %v, want a need above the limit of %d bytes", err, limit)
				}
				loaded.gives(t, region.expect(100), 100)
			})
		})
	}
}

package faults

import (
	"errors"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func checkExhausted(t *testing.T, what string, err error, limit int64) {
	t.Helper()
	full, ok := errors.AsType[*runtime.MemoryError](err)
	if !ok || !errors.Is(err, runtime.ErrOutOfMemory) || full.Limit != limit || full.Need <= limit || !strings.Contains(err.Error(), "need") {
		t.Errorf("%s gave %v, want a need above the limit of %d", what, err, limit)
	}
}

func TestExhaustedMemoryIsTyped(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		const limit = 512 << 10
		g := mustLoad(t, m.open(t, limit))
		for _, w := range []workload{{"Arena", 3, 9, 300}, {"Heap", 3, 8, 22}, {"Output", 1, 1, 1000}} {
			_, err := g.call(t.Context(), w.query, w.huge)
			checkExhausted(t, w.query, err, limit)
			succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
		}
		const tiny = 1 << 10
		_, err := load(t.Context(), m.open(t, tiny).Device, 1)
		checkExhausted(t, "loading", err, tiny)
	})
}

// Here the limit is no obstacle, and it is the driver that refuses.
func TestMemoryThatOthersHoldIsMissedToo(t *testing.T) {
	if !testdevice.OnGPU() {
		t.Skip("CPU devices do not share a pool of memory")
	}
	inBothModes(t, func(t *testing.T, m mode) {
		g, w := mustLoad(t, m.open(t, 0)), workload{"Arena", 3, 9, 30_000}
		succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
		other := testdevice.Driver(t, simt.Options{})
		for {
			const piece = 1 << 30
			held, err := other.Alloc(piece)
			if errors.Is(err, runtime.ErrOutOfMemory) {
				break
			}
			succeed(t, err)
			defer func() { succeed(t, other.Free(held)) }()
		}
		_, err := g.call(t.Context(), w.query, w.huge)
		if full, ok := errors.AsType[*runtime.MemoryError](err); !ok || full.Need <= 0 || full.Limit != other.Info().Memory {
			t.Errorf("got %v", err)
		}
		succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
	})
}

// holdings is what a process could leak.
type holdings struct{ allocations, goroutines, heap int }

// measure adds the driver's calls since the last time to h.
func (h *holdings) measure(device *testdevice.Device) {
	calls := device.Driver.Take()
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	*h = holdings{h.allocations + calls.Allocs - calls.Frees, goruntime.NumGoroutine(), int(stats.HeapAlloc)}
}

// awaitReturn fails unless the process comes back to h. It waits, since
// goroutines take time to end, and a resident kernel puts off frees until it is idle.
func (h holdings) awaitReturn(t *testing.T, device *testdevice.Device) {
	t.Helper()
	before := h
	const slack = 512 << 10 // the CPU device holds back a fixed number of freed addresses
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if h.measure(device); h.allocations <= before.allocations && h.goroutines <= before.goroutines && h.heap <= before.heap+slack {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the process held %+v, and now holds %+v", before, h)
		}
	}
}

func TestCyclesOfAGraphLeakNothing(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		device := m.open(t, 0)
		cycle := func(version int64) {
			g, err := load(t.Context(), device.Device, version)
			succeed(t, err)
			succeed(t, errors.Join(g.isSound(t.Context()), g.Close()))
		}
		cycle(0)
		var before holdings
		before.measure(device)
		for version := range int64(1000) {
			cycle(version)
		}
		before.awaitReturn(t, device)
	})
}

func TestCyclesOfADeviceLeakNothing(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		var before holdings
		for cycle := range 5 {
			t.Run("cycle", func(t *testing.T) { // a test keeps its devices until it ends
				device := m.open(t, 0)
				succeed(t, errors.Join(mustLoad(t, device).isSound(t.Context()), device.Close()))
				if calls := device.Driver.Take(); calls.Allocs != calls.Frees || calls.Allocs == 0 {
					t.Fatalf("the driver saw %+v", calls)
				}
				if cycle == 0 {
					before.measure(device)
				}
				before.awaitReturn(t, device)
			})
		}
	})
}

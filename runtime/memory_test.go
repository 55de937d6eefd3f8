package runtime_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// hungry is a query whose parameters are the bytes that it needs of the arena, the heap and the output. It
// reports its demand, or if it is vague only that it needs more.
func hungry(vague bool) (abi.Descriptor, fake.Kernel) {
	d := abi.Descriptor{Params: slices.Repeat([]abi.Field{{Name: "bytes", Type: intType}}, 3)}
	return d, func(c *fake.Call) error {
		for i, region := range []struct{ addr, size, code int }{
			{abi.RequestArena, abi.RequestArenaBytes, abi.CodeNeedArena},
			{abi.RequestHeap, abi.RequestHeapBytes, abi.CodeNeedHeap},
			{abi.RequestOutput, abi.RequestOutputBytes, abi.CodeNeedOutput},
		} {
			c.At(c.Request(region.addr), int(c.Request(region.size)))
			if need := c.Param(0, i).Word; c.Request(region.size) < need {
				if c.Reply[abi.ReplyCode] = uint64(region.code); !vague {
					c.Reply[abi.ReplyDemand] = need
				}
				break
			}
		}
		return nil
	}
}

func needs(arena, heap, output int) []runtime.Value {
	return []runtime.Value{runtime.IntValue(arena), runtime.IntValue(heap), runtime.IntValue(output)}
}

func TestRegionsGrowAndStay(t *testing.T) {
	for vague, mostReruns := range map[bool]int{false: 3, true: 3 * 8} {
		d, kernel := hungry(vague)
		r := newRig(t, &fake.Device{}, small, d, kernel)
		r.mustCall(t, needs(1<<20, 1<<20, 1<<20)...)
		if reruns := r.device.Last().Reruns; reruns < 3 || reruns > mostReruns {
			t.Errorf("%d reruns, want 3 to %d", reruns, mostReruns)
		}
		r.device.Driver.Take()
		r.mustCall(t, needs(1<<20, 1<<20, 1<<20)...)
		if calls := r.device.Driver.Take(); calls != (testdevice.Calls{Launches: 1}) {
			t.Errorf("a second call made %+v", calls)
		}
	}
}

const limit = 1 << 20

// underEachBound runs a test where the memory limit is the bound, and where a device with less free memory is.
func underEachBound(t *testing.T, test func(t *testing.T, r *rig)) {
	d, kernel := hungry(false)
	t.Run("limit", func(t *testing.T) {
		test(t, newRig(t, &fake.Device{GPU: true}, testdevice.Options{MemoryLimit: limit}, d, kernel))
	})
	t.Run("device", func(t *testing.T) { test(t, newRig(t, &fake.Device{Capacity: limit}, small, d, kernel)) })
}

func TestExhaustionIsTypedAndPasses(t *testing.T) {
	underEachBound(t, func(t *testing.T, r *rig) {
		graphBytes := r.driver.Bytes()
		_, err := r.call(t, needs(2*limit, 0, 0)...)
		wantError(t, err, runtime.ErrOutOfMemory, "need at least 2.")
		if short, ok := errors.AsType[*runtime.MemoryError](err); !ok || short.Need < 2*limit || short.Limit < limit {
			t.Errorf("got %#v", err)
		}
		if held := r.driver.Bytes(); held != graphBytes {
			t.Errorf("the failed call left %d bytes", held-graphBytes)
		}
		r.mustCall(t, needs(limit*8/10, 0, 0)...)
	})
}

func TestEarlierCallsDoNotCrowdOutALaterOne(t *testing.T) {
	underEachBound(t, func(t *testing.T, r *rig) {
		r.mustCall(t, needs(limit*7/10, 0, 0)...)
		r.mustCall(t, needs(0, limit*7/10, 0)...)
		r.mustCall(t, needs(0, 0, limit*7/10)...)
	})
}

func TestCallsThatFitAloneFitTogether(t *testing.T) {
	underEachBound(t, func(t *testing.T, r *rig) {
		var callers sync.WaitGroup
		for range 6 {
			callers.Go(func() {
				for range 10 {
					if _, err := r.call(t, needs(limit/2, 0, 0)...); err != nil {
						t.Error(err)
					}
				}
			})
		}
		callers.Wait()
	})
}

func TestVagueDemandEndsAtTheLimit(t *testing.T) {
	d, kernel := hungry(true)
	for _, r := range []*rig{
		newRig(t, &fake.Device{}, testdevice.Options{MemoryLimit: limit}, d, kernel),
		newRig(t, &fake.Device{Capacity: limit}, small, d, kernel),
	} {
		_, err := r.call(t, needs(2*limit, 0, 0)...)
		wantError(t, err, runtime.ErrOutOfMemory, "")
		if reruns := r.device.Last().Reruns; reruns > 16 {
			t.Errorf("gave up only after %d reruns", reruns)
		}
	}
}

func TestBuildTakesMemoryFromIdleCalls(t *testing.T) {
	underEachBound(t, func(t *testing.T, r *rig) {
		r.mustCall(t, needs(limit*7/10, 0, 0)...)
		tags := func(count int) *runtime.Builder {
			b := newBuilder(t, socialSchema)
			b.Nodes("Tag").EndRows(count) // each costs four bytes of offsets
			return b
		}
		build(t, tags(limit/8), r.device)
		before := r.driver.Bytes()
		_, err := tags(limit/4).Build(t.Context(), r.device.Device)
		wantError(t, err, runtime.ErrOutOfMemory, "")
		if after := r.driver.Bytes(); after != before {
			t.Errorf("the failed build left %d bytes", after-before)
		}
	})
}

func TestBuildLeavesARunningCallItsMemory(t *testing.T) {
	started, resume := make(chan struct{}), make(chan struct{})
	r := newRig(t, &fake.Device{GPU: true, Capacity: limit}, testdevice.Options{Arena: limit * 7 / 10, Heap: 8, Output: 8}, abi.Descriptor{},
		func(*fake.Call) error {
			close(started)
			<-resume
			return nil
		})
	var both sync.WaitGroup
	both.Go(func() {
		if _, err := r.call(t); err != nil {
			t.Error(err)
		}
	})
	<-started
	tags := func() *runtime.Builder {
		b := newBuilder(t, socialSchema)
		b.Nodes("Tag").EndRows(limit / 8)
		return b
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := tags().Build(ctx, r.device.Device)
	wantError(t, err, context.DeadlineExceeded, "")
	if held := r.driver.Bytes(); held < limit*7/10 {
		t.Errorf("the device holds %d bytes while the call runs", held)
	}
	both.Go(func() {
		if _, err := tags().Build(t.Context(), r.device.Device); err != nil {
			t.Error(err)
		}
	})
	close(resume)
	both.Wait()
}

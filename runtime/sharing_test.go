package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// largeGPU passes a driver off as a GPU that is large enough to keep processors in reserve.
type largeGPU struct{ driver.Device }

func (g largeGPU) Info() driver.Info {
	info := g.Device.Info()
	info.GPU, info.Processors = true, 16
	return info
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func TestShortCallsPassMoreLongOnesThanSlots(t *testing.T) {
	for _, config := range []*runtime.Resident{nil, {Coordinators: 4}} {
		r := (&ring{Device: testdevice.Open(t, testdevice.Options{Resident: config, CPU: simt.Options{Processors: 5}})}).anotherPackage(t)
		r.checkAll(t, 1)
		ctx, cancel := context.WithCancel(t.Context())
		var long sync.WaitGroup
		for range 10 {
			long.Go(func() {
				if _, err := r.call(ctx, "Endless", runtime.IntValue(1<<30)); !errors.Is(err, context.Canceled) {
					t.Errorf("a long call gave %v", err)
				}
			})
		}
		eventually(t, "long calls wait", func() bool { return r.Stats().Queued >= 3 })
		for n := range 5 {
			if err := r.check(t.Context(), 0, n); err != nil {
				t.Error(err)
			}
		}
		cancel()
		long.Wait()
		if s := r.Stats(); s.Queued != 0 || s.Failed != 10 || s.Calls != 10+5+ringKinds {
			t.Errorf("at the end: %+v", s)
		}
		r.checkAll(t, 2)
	}
}

func TestResidentKernelIsLaunchedAgainAndLosesNoCall(t *testing.T) {
	lease := func(s *tuning.Settings) { s.Resident.Lease = 2 * time.Millisecond }
	r := openRing(t, runtime.Resident{Coordinators: 3, Idle: time.Hour}, testdevice.Options{More: []runtime.Option{lease}})
	r.checkAll(t, 0)
	r.Driver.Take()
	for n, launches := 0, 0; launches < 20; n++ {
		var callers sync.WaitGroup
		for kind := range ringKinds {
			callers.Go(func() {
				if err := r.check(t.Context(), kind, n%ringNodes); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		calls := r.Driver.Take()
		if launches += calls.Launches; calls.Loads > 0 || n > 10_000 {
			t.Fatalf("after %d rounds and %d launches: %+v", n, launches, calls)
		}
	}
	eventually(t, "an idle kernel is renewed", func() bool { return r.Driver.Take().Launches > 0 })
}

func TestOneCallStaysWithinItsLimit(t *testing.T) {
	var last runtime.CallInfo
	hook := runtime.WithCallHook(func(_ context.Context, info runtime.CallInfo) { last = info })
	r := (&ring{Device: testdevice.Open(t, testdevice.Options{More: []runtime.Option{runtime.WithCallMemoryLimit(256 << 10), hook}})}).anotherPackage(t)
	compiler, err := gfqlc.NewCompiler(r.graph.Schema(), gfqlc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	sorted := func(ctx context.Context, rows int) error {
		result, err := compiler.Query(ctx, r.graph, fmt.Sprintf("UNWIND range(1, 1 * %d) AS i RETURN i ORDER BY i DESC", rows), nil)
		if err == nil {
			defer result.Close()
			if result.Len() != rows || result.Cell(0, 0).Int() != int64(rows) || last.Rows != rows {
				t.Errorf("%d rows gave %d, and the hook was told %+v", rows, result.Len(), last)
			}
		}
		return err
	}
	base := r.Stats().Memory
	// The second round finds a workspace that an unlimited call has made large.
	for round := range 2 {
		if err := sorted(t.Context(), 3000); err != nil || last.Reruns == 0 || last.Duration <= 0 {
			t.Errorf("a call that fits gave %v, and the hook was told %+v", err, last)
		}
		err := sorted(t.Context(), 30_000)
		if short, ok := errors.AsType[*runtime.MemoryError](err); !ok || !short.OfCall || short.Limit != 256<<10 || short.Need <= short.Limit ||
			!strings.Contains(err.Error(), "limit for one call") || !errors.Is(last.Err, runtime.ErrOutOfMemory) {
			t.Errorf("a call that does not fit gave %v, and the hook was told %+v", err, last)
		}
		if s := r.Stats(); round == 0 && (s.PeakMemory-base > (256+16)<<10 || s.Reruns == 0 || s.Kernels != 1) {
			t.Errorf("beside a graph of %d bytes: %+v", base, s)
		}
		if err := sorted(runtime.LimitMemory(t.Context(), 0), 30_000); err != nil {
			t.Error(err)
		}
		if err := sorted(runtime.LimitMemory(t.Context(), 100), 1); !errors.Is(err, runtime.ErrOutOfMemory) {
			t.Errorf("a limit of 100 bytes gave %v", err)
		}
	}
}

// On a GPU, one kernel at a time has many blocks and leaves two processors free. The others have one block.
func TestLongLaunchesLeaveProcessorsFree(t *testing.T) {
	var mu sync.Mutex
	var wide, mostBlocks int
	d, _ := echo(abi.Of(abi.Bool))
	gpu := &fake.Device{GPU: true, Kernels: map[string]fake.Kernel{"q": func(c *fake.Call) error {
		count := func(n int) {
			mu.Lock()
			defer mu.Unlock()
			if mostBlocks = max(mostBlocks, c.Blocks); c.Blocks > 1 {
				if wide += n; wide > 1 {
					t.Error("two kernels have many blocks")
				}
			}
		}
		count(1)
		defer count(-1)
		for c.Param(0, 0).Word != 0 {
			if time.Sleep(100 * time.Microsecond); c.Cancelled() {
				c.Reply[abi.ReplyCode] = abi.CodeCancelled
				return nil
			}
		}
		return c.Return(d.Columns, []fake.Datum{c.Param(0, 0)})
	}}}
	r := &rig{device: testdevice.On(t, largeGPU{gpu}, small), query: newQuery(t, d, "")}
	r.graph = build(t, socialRows(t), r.device)
	other, report := build(t, socialRows(t), r.device), newQuery(t, d, "")
	ctx, cancel := context.WithCancel(t.Context())
	var long sync.WaitGroup
	for range 12 {
		long.Go(func() {
			_, err := r.graph.Call(ctx, report, runtime.BoolValue(true))
			wantError(t, err, context.Canceled, "")
		})
	}
	eventually(t, "all but one wait", func() bool { s := r.device.Stats(); return s.Queued == 11 && s.Running == 1 })
	for range 20 {
		r.mustCall(t, runtime.BoolValue(false))
	}
	// So does a call of the long ones' own query that turns out to be short.
	if result, err := r.graph.Call(t.Context(), report, runtime.BoolValue(false)); err != nil {
		t.Error(err)
	} else {
		result.Close()
	}

	r.device.Driver.Take()
	if err := other.Close(); err != nil || r.device.Driver.Take().Frees > 0 {
		t.Errorf("closing a graph gave %v, or made the driver wait for the long kernel", err)
	}
	cancel()
	long.Wait()
	eventually(t, "the graph is freed", func() bool { return r.device.Driver.Take().Frees > 0 })
	if mu.Lock(); mostBlocks != 14 {
		t.Errorf("the largest launch had %d blocks", mostBlocks)
	}
	mu.Unlock()
}

func TestChoosingAGPUThatIsMissingIsAnError(t *testing.T) {
	_, err := runtime.Open(runtime.WithGPU(1000))
	wantError(t, err, nil, "cannot open a GPU")
}

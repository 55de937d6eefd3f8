package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func TestLaunchFollowsTheProtocol(t *testing.T) {
	onBothKinds(t, func(t *testing.T, driver *fake.Device) {
		var numbers []uint64
		d := abi.Descriptor{ControlBytes: 64, Bindings: []abi.Binding{{Kind: abi.NodeTotal}, {Kind: abi.NodeFirst, Table: 1}}}
		r := newRig(t, driver, small, d, func(c *fake.Call) error {
			numbers = append(numbers, c.Number)
			got := []uint64{
				uint64(c.Blocks), uint64(c.Threads), c.Request(abi.RequestSolo),
				c.Request(abi.RequestWords), c.Request(abi.RequestWords + 1),
			}
			if want := []uint64{3, 96, tuning.DefaultSolo, 3, 2}; !slices.Equal(got, want) {
				t.Errorf("blocks, threads, solo and bindings are %v, want %v", got, want)
			}
			if !bytes.Equal(c.At(c.Control, 64), make([]byte, 64)) || c.Cancelled() {
				t.Error("the control block or the cancel flag is not clear")
			}
			c.Reply[abi.ReplySolo], c.Reply[abi.ReplyPosted] = 5, 7
			return nil
		})
		r.mustCall(t)
		r.device.Driver.Take()
		r.mustCall(t)
		if calls := r.device.Driver.Take(); calls != (testdevice.Calls{Launches: 1}) {
			t.Errorf("a second call made %+v", calls)
		}
		if numbers[0] == 0 || numbers[0] == numbers[1] {
			t.Errorf("the calls were numbered %v", numbers)
		}
		if stats := r.device.Last(); stats != (tuning.Stats{Solo: 5, Posted: 7}) {
			t.Errorf("the statistics are %+v", stats)
		}
	})
}

// steadyCall returns a call with a string and a number, on a device that itself allocates nothing.
func steadyCall(t testing.TB) func() {
	t.Helper()
	driver := &fake.Device{GPU: true, Inline: true, Kernels: map[string]fake.Kernel{"q": func(c *fake.Call) error {
		copy(c.At(c.Request(abi.RequestOutput), 8), []byte{7, 0, 0, 0, 0, 0, 0, 0})
		c.Reply[abi.ReplyRows] = 1
		return nil
	}}}
	device, err := runtime.Open(runtime.WithDriver(driver), runtime.WithMemoryLimit(1<<20))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = device.Close() })
	ctx := t.Context()
	g, err := socialRows(t).Build(ctx, device)
	if err != nil {
		t.Fatal(err)
	}
	fields := []abi.Field{{Name: "n", Type: intType}, {Name: "s", Type: stringType}}
	q := newQuery(t, abi.Descriptor{Params: fields, Columns: fields[:1]}, "")
	return func() {
		result, err := g.Call(ctx, q, runtime.IntValue(1), runtime.StringValue("text"))
		if err != nil || result.Cell(0, 0).Int() != 7 {
			t.Fatalf("the call failed or gave a wrong answer: %v", err)
		}
		result.Close()
	}
}

func TestSteadyCallAllocatesNothing(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters keep Call from being inlined")
	}
	if allocations := testing.AllocsPerRun(100, steadyCall(t)); allocations != 0 {
		t.Errorf("a call makes %v allocations", allocations)
	}
}

// BenchmarkCall times the host's share of a call, with the fake driver's included.
func BenchmarkCall(b *testing.B) {
	call := steadyCall(b)
	for b.Loop() {
		call()
	}
}

func TestMarksKeepTheirEpoch(t *testing.T) {
	var epochs []uint64
	var clean []bool
	r := newRig(t, &fake.Device{}, small, abi.Descriptor{Marks: 2}, func(c *fake.Call) error {
		marks := c.At(c.Request(abi.RequestMarks), 2*4*3)
		epochs, clean = append(epochs, c.Request(abi.RequestEpoch)), append(clean, bytes.Equal(marks, make([]byte, len(marks))))
		marks[len(marks)-1] = 1
		c.Reply[abi.ReplyEpoch] += abi.MaxEpoch / 2
		return nil
	})
	for range 4 {
		r.mustCall(t)
	}
	if !slices.Equal(epochs, []uint64{0, abi.MaxEpoch / 2, abi.MaxEpoch, 0}) || !slices.Equal(clean, []bool{true, false, false, true}) {
		t.Errorf("the epochs were %v, and the marks clean: %v", epochs, clean)
	}
}

func TestFaultsAreTyped(t *testing.T) {
	classes := map[abi.FaultKind]error{
		abi.FaultOverflow: runtime.ErrOverflow, abi.FaultDivisionByZero: runtime.ErrDivisionByZero,
		abi.FaultType: runtime.ErrType, abi.FaultArgument: runtime.ErrArgument,
		abi.FaultLimit: runtime.ErrLimit, abi.FaultUnsupported: runtime.ErrUnsupported,
	}
	d := abi.Descriptor{Params: []abi.Field{{Name: "code", Type: intType}}}
	for kind := range classes {
		d.Faults = append(d.Faults, abi.Fault{Kind: kind, Message: "it broke", File: "q.gfql", Line: 3, Column: 9})
	}
	r := newRig(t, &fake.Device{}, small, d, func(c *fake.Call) error {
		c.Reply[abi.ReplyCode] = c.Param(0, 0).Word
		return nil
	})
	for i, f := range d.Faults {
		_, err := r.call(t, runtime.IntValue(abi.FirstFault+i))
		wantError(t, err, classes[f.Kind], "q.gfql:3:9: it broke")
		if fault, ok := errors.AsType[*runtime.Fault](err); !ok || fault.Query != "Q" || fault.Position.Line != 3 {
			t.Errorf("got %#v", err)
		}
	}
	_, err := r.call(t, runtime.IntValue(abi.FirstFault+len(d.Faults)))
	wantError(t, err, nil, "unexpected code")
	r.device.Driver.Take()
	r.mustCall(t, runtime.IntValue(abi.CodeDone))
	if calls := r.device.Driver.Take(); calls != (testdevice.Calls{Launches: 1}) {
		t.Errorf("a call after a fault made %+v", calls)
	}
}

func TestFailedLaunchDropsItsWorkspace(t *testing.T) {
	errCrash := errors.New("illegal address")
	for failure, text := range map[error]string{errCrash: "illegal address", fake.ErrSilent: "without a reply"} {
		onBothKinds(t, func(t *testing.T, driver *fake.Device) {
			var controls []uint64
			r := newRig(t, driver, small, abi.Descriptor{}, func(c *fake.Call) error {
				if controls = append(controls, c.Control); len(controls) == 1 {
					return failure
				}
				return nil
			})
			_, err := r.call(t)
			wantError(t, err, nil, text)
			if r.mustCall(t); controls[0] == controls[1] {
				t.Error("the control block of a failed launch was used again")
			}
		})
	}
}

// endless is a query that, given true, announces itself and runs until it is cancelled.
func endless(started chan<- struct{}) (abi.Descriptor, fake.Kernel) {
	return abi.Descriptor{Params: []abi.Field{{Name: "long", Type: abi.Of(abi.Bool)}}}, func(c *fake.Call) error {
		if c.Param(0, 0).Word != 0 {
			for started <- (struct{}{}); !c.Cancelled(); {
				time.Sleep(100 * time.Microsecond)
			}
		}
		if c.Cancelled() {
			c.Reply[abi.ReplyCode] = abi.CodeCancelled
		}
		return nil
	}
}

func TestCancelStopsOneCall(t *testing.T) {
	onBothKinds(t, func(t *testing.T, driver *fake.Device) {
		started := make(chan struct{})
		d, kernel := endless(started)
		r := newRig(t, driver, small, d, kernel)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-started
			cancel()
		}()
		for range 2 { // while it runs, and before it starts
			_, err := r.graph.Call(ctx, r.query, runtime.BoolValue(true))
			wantError(t, err, context.Canceled, "")
		}
		r.mustCall(t, runtime.BoolValue(false))
	})
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	onBothKinds(t, func(t *testing.T, driver *fake.Device) {
		d, kernel := echo(stringType)
		r := newRig(t, driver, testdevice.Options{Arena: 8, Heap: 8, Output: 8}, d, kernel)
		var callers sync.WaitGroup
		for caller := range 12 {
			callers.Go(func() {
				for i := range 15 {
					want := runtime.StringValue(strings.Repeat(string(rune('a'+caller)), i*i*30))
					if got, err := r.call(t, want); err != nil || !got[0].Equal(want) {
						t.Errorf("caller %d got a wrong answer or %v", caller, err)
					}
				}
			})
		}
		callers.Wait()
		if streams := r.device.Driver.Take().Streams; streams > 8 {
			t.Errorf("%d calls ran at once", streams)
		}
	})
}

func TestOpenResultsHoldNoTurn(t *testing.T) {
	d, kernel := echo(intType)
	r := newRig(t, &fake.Device{}, small, d, kernel)
	var results []*runtime.Result
	for i := range 20 {
		result, err := r.graph.Call(t.Context(), r.query, runtime.IntValue(i))
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	for i, result := range results {
		if got := result.Cell(0, 0).Int(); got != int64(i) {
			t.Errorf("result %d holds %d", i, got)
		}
		result.Close()
		result.Close()
	}
}

func TestKernelsLiveAsLongAsTheirQueries(t *testing.T) {
	r := newRig(t, &fake.Device{}, small, abi.Descriptor{}, func(*fake.Call) error { return nil })
	if loads := r.device.Driver.Take().Loads; loads != 0 {
		t.Errorf("%d kernels were loaded before any call", loads)
	}
	r.mustCall(t)
	r.graph = build(t, socialRows(t), r.device)
	r.mustCall(t)
	if loads := r.device.Driver.Take().Loads; loads != 1 {
		t.Errorf("one query on two graphs was loaded %d times", loads)
	}
	for range 10 {
		r.query = newQuery(t, abi.Descriptor{}, "")
		goruntime.GC()
		r.mustCall(t)
	}
	if handles := r.driver.Handles(); handles > 4 {
		t.Errorf("%d kernels and streams are open", handles)
	}
}

func TestUnfitQueriesAreRefused(t *testing.T) {
	r := newRig(t, &fake.Device{}, small, abi.Descriptor{}, func(*fake.Call) error { return nil })
	current := fmt.Sprintf(`{"version": %q, "schema": %q, `, abi.Version, socialSchema.Digest())
	for _, c := range []struct {
		descriptor string
		class      error
		text       string
	}{
		{`{`, nil, "reading a query's descriptor"},
		{`{}`, runtime.ErrVersion, "go generate"},
		{`{"version": 1, "entry": "q"}`, runtime.ErrVersion, "go generate"},
		{`{"version": ["a later form"], "columns": "another"}`, runtime.ErrVersion, "go generate"},
		{current + `"entry": "other"}`, nil, "no such entry"},
		{current + `"entry": "q", "bindings": [{"kind": "nodeCount", "table": 2}]}`, runtime.ErrSchema, "no nodeCount"},
		{current + `"entry": "q", "bindings": [{"kind": "keySlots", "table": 1}]}`, runtime.ErrSchema, "no keySlots"},
		{current + `"entry": "q", "params": [{"name": "x", "type": {"kind": "INT64"}}]}`, runtime.ErrArgument, "has 1 parameters"},
	} {
		_, err := r.graph.Call(t.Context(), runtime.NewQuery(c.descriptor, ""))
		wantError(t, err, c.class, c.text)
	}
}

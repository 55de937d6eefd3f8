package runtime_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

var residentRequests = flag.Int("requests", 600, "the number of mixed requests to a resident kernel")

// staying is a kernel that does not leave during a test.
var staying = runtime.Resident{Coordinators: 3, Idle: time.Hour}

// unrenewed lets a test count launches on a GPU too, where each renewal of the lease would be one.
var unrenewed = testdevice.Options{More: []runtime.Option{func(s *tuning.Settings) { s.Resident.Lease = -1 }}}

func TestResidentCallsNeedNoDriver(t *testing.T) {
	r := openRing(t, staying, unrenewed)
	r.checkAll(t, 49)
	if calls := r.Driver.Take(); calls.Launches != 1 || calls.Loads != 1 {
		t.Errorf("four queries took %+v, want one load and one launch", calls)
	}
	for kind := range ringKinds {
		for n := range 5 { // calls of one query in a row send only what differs
			if err := r.check(t.Context(), kind, 131*n); err != nil {
				t.Fatal(err)
			}
		}
	}
	if calls := r.Driver.Take(); calls != (testdevice.Calls{}) {
		t.Errorf("later calls took %+v", calls)
	}
}

// A short string travels in the request, whose unchanged words a resident kernel keeps, and a long one does not.
func TestStringsArriveAtEveryLength(t *testing.T) {
	const most = 8*abi.ShortInputWords + 24
	launched := (&ring{Device: testdevice.Open(t, testdevice.Options{})}).anotherPackage(t)
	for _, r := range []*ring{launched, openRing(t, staying, testdevice.Options{})} {
		for n := range most {
			for _, text := range []string{strings.Repeat("a", n), strings.Repeat("a", n) + "b", strings.Repeat("c", most-n)} {
				if got, err := r.call(t.Context(), "Label", runtime.StringValue(text)); got != "'"+text+"!'" || err != nil {
					t.Fatalf("%d bytes came back as %s, %v", len(text), got, err)
				}
			}
		}
	}
}

func TestResidentKernelOutlivesFaults(t *testing.T) {
	r := openRing(t, staying, testdevice.Options{})
	if _, err := r.call(t.Context(), "Share", runtime.IntValue(0)); !errors.Is(err, runtime.ErrDivisionByZero) {
		t.Errorf("got %v", err)
	}
	if got, err := r.call(t.Context(), "Share", runtime.IntValue(4)); got != "150" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

// endless starts a call that runs until it is cancelled, and returns what cancels it and waits for its error.
func (r *ring) endless(t *testing.T) (cancel func() error) {
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := r.call(ctx, "Endless", runtime.IntValue(1<<20))
		ended <- err
	}()
	time.Sleep(50 * time.Millisecond)
	return func() error {
		stop()
		return <-ended
	}
}

func TestLongResidentCallHoldsUpNoOther(t *testing.T) {
	r := openRing(t, staying, testdevice.Options{Arena: 128 << 20})
	r.checkAll(t, 1)
	cancel := r.endless(t)
	r.checkAll(t, 2)
	graph, err := r.load(t.Context())
	if err != nil || graph.Close() != nil {
		t.Errorf("loading and freeing a graph meanwhile: %v", err)
	}
	if err := cancel(); !errors.Is(err, context.Canceled) {
		t.Errorf("the long call ended with %v", err)
	}
	r.checkAll(t, 3)
}

func TestClosingEndsAResidentCall(t *testing.T) {
	r := openRing(t, staying, testdevice.Options{Arena: 128 << 20})
	r.checkAll(t, 1)
	cancel := r.endless(t)
	if err := r.Close(); err != nil {
		t.Error(err)
	}
	if err := cancel(); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("the call ended with %v", err)
	}
}

func TestResidentKernelLeavesAndComesBack(t *testing.T) {
	const idle = 2 * time.Millisecond
	r := openRing(t, runtime.Resident{Coordinators: 2, Idle: idle}, testdevice.Options{})
	// Pauses around the idle time make calls arrive while the kernel is leaving.
	for n := range 60 {
		if err := r.check(t.Context(), n/3, n); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(n%12) * idle / 2)
	}
	if calls := r.Driver.Take(); calls.Launches < 3 || calls.Loads != 1 {
		t.Errorf("got %+v, want several launches of one kernel", calls)
	}
}

func TestOtherPackagesLaunch(t *testing.T) {
	withFull := 2 // the resident kernel makes way, and starts again
	if testdevice.OnGPU() {
		withFull = 1 // it leaves a processor to brief launches
	}
	for name, c := range map[string]struct{ processors, launches int }{
		"with a capped kernel": {processors: 4, launches: 1},
		"with a full one":      {processors: 0, launches: withFull},
	} {
		t.Run(name, func(t *testing.T) {
			config := staying
			config.Processors = c.processors
			r := openRing(t, config, unrenewed)
			other := r.anotherPackage(t)
			for _, user := range []*ring{r, other, r} {
				user.checkAll(t, 49)
			}
			r.Driver.Take()
			if err := errors.Join(other.check(t.Context(), 0, 5), r.check(t.Context(), 0, 6)); err != nil {
				t.Fatal(err)
			}
			if calls := r.Driver.Take(); calls.Launches != c.launches {
				t.Errorf("got %+v, want %d launches", calls, c.launches)
			}
		})
	}
}

// mix makes requests from more goroutines than there are coordinators, and cancels some at random times.
func (r *ring) mix(t *testing.T, goroutines, requests int) {
	var answered, cancelled atomic.Int64
	group, ctx := errgroup.WithContext(t.Context())
	for g := range goroutines {
		group.Go(func() error {
			random := rand.New(rand.NewPCG(uint64(g), 1))
			for range requests / goroutines {
				callCtx, stop := ctx, func() {}
				if random.IntN(8) == 0 {
					callCtx, stop = context.WithTimeout(ctx, time.Duration(random.Int64N(1<<random.IntN(22))))
				}
				err := r.check(callCtx, random.IntN(ringKinds), random.IntN(ringNodes))
				stop()
				switch {
				case err == nil:
					answered.Add(1)
				case callCtx != ctx && errors.Is(err, context.DeadlineExceeded):
					cancelled.Add(1)
				default:
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d answered, %d cancelled", answered.Load(), cancelled.Load())
}

func TestMixedResidentRequests(t *testing.T) {
	config := runtime.Resident{Coordinators: 3}
	if testdevice.OnGPU() {
		config = runtime.Resident{}
	}
	openRing(t, config, testdevice.Options{Solo: new(1)}).mix(t, 12, *residentRequests)
}

func TestResidentProtocolUnderSeededSchedules(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			options := testdevice.Options{CPU: simt.Options{Check: true, Seed: seed}, Solo: new(int(seed % 2)), Arena: 256, Heap: 64, Output: 64}
			openRing(t, runtime.Resident{Coordinators: 2}, options).mix(t, 4, 40)
		})
	}
}

func TestResidentSettingsAreChecked(t *testing.T) {
	for _, config := range []runtime.Resident{{Coordinators: 33}, {Coordinators: -1}, {Processors: -1}, {Idle: -1}} {
		if _, err := runtime.Open(runtime.WithMode(runtime.CPU), runtime.WithResident(config)); !errors.Is(err, runtime.ErrArgument) {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

package faults

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/runtime"
)

const callers = 4

func checkClosed(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("%s gave %v, want ErrClosed", what, err)
	}
}

func TestUseAfterClose(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		device := m.open(t, 0)
		closed, left := mustLoad(t, device), mustLoad(t, device)
		succeed(t, errors.Join(closed.isSound(t.Context()), closed.Close(), closed.Close(), left.isSound(t.Context())))
		checkClosed(t, "a closed graph", closed.isSound(t.Context()))

		succeed(t, errors.Join(device.Close(), device.Close()))
		checkClosed(t, "a graph of a closed device", left.isSound(t.Context()))
		_, err := left.CallOnDevice(t.Context(), query("Versions"), runtime.IntValue(0))
		checkClosed(t, "a call on a closed device", err)
		_, err = load(t.Context(), device.Device, 1)
		checkClosed(t, "loading on a closed device", err)
		succeed(t, left.Close())
	})
}

// The accessors of a result return no error, so they panic. Reading the freed memory would end the process.
func TestReadingAClosedResultCanBeRecovered(t *testing.T) {
	device := launched.open(t, 0)
	result, err := mustLoad(t, device).Call(t.Context(), query("Text"), runtime.IntValue(7))
	succeed(t, err)
	succeed(t, device.Close())
	cell := result.Cell(0, 0)
	if cell.Text() != "n7" {
		t.Errorf("after the device was closed, the result is %q", cell.Text())
	}
	result.Close()
	panicOf := func(read func()) (err error) {
		defer func() { err, _ = recover().(error) }()
		read()
		return nil
	}
	checkClosed(t, "Len", panicOf(func() { result.Len() }))
	checkClosed(t, "Columns", panicOf(func() { result.Columns() }))
	checkClosed(t, "ColumnTypes", panicOf(func() { result.ColumnTypes() }))
	checkClosed(t, "Ints", panicOf(func() { result.Ints(0) }))
	checkClosed(t, "Subgraph", panicOf(func() { result.Subgraph() }))
	checkClosed(t, "Cell", panicOf(func() { result.Cell(0, 0) }))
	if panicOf(func() { cell.Text() }) == nil {
		t.Error("a cell was read after its memory had gone")
	}
}

func TestClosingADeviceStopsAnEndlessCall(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		device := m.open(t, 0)
		g, w := mustLoad(t, device), endless[0]
		succeed(t, g.answers(t.Context(), w))
		wait := g.start(t.Context(), w)
		time.Sleep(headStart)
		closing, closed := time.Now(), make(chan error)
		go func() { closed <- device.Close() }()
		checkClosed(t, "the call", wait())
		checkStopTime(t, "the call", time.Since(closing))
		succeed(t, <-closed)
	})
}

// busy has several goroutines repeat a call until it fails. It returns once they are under way.
func busy(call func() error) (calls *atomic.Int64, wait func() []error) {
	calls, errs := new(atomic.Int64), make([]error, callers)
	var started, ended sync.WaitGroup
	for i := range errs {
		started.Add(1)
		ended.Go(func() {
			errs[i] = call()
			for started.Done(); errs[i] == nil; errs[i] = call() {
				calls.Add(1)
			}
		})
	}
	started.Wait()
	return calls, func() []error {
		ended.Wait()
		return errs
	}
}

func TestCloseDuringCalls(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		device := m.open(t, 0)
		const rounds = 10
		for round := 1; round <= rounds; round++ {
			g := mustLoad(t, device)
			_, wait := busy(func() error { return g.isSound(t.Context()) })
			if round < rounds {
				succeed(t, g.Close())
			} else {
				succeed(t, device.Close())
			}
			for _, err := range wait() {
				checkClosed(t, "a caller", err)
			}
		}
	})
}

func TestSwapUnderLoad(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		device := m.open(t, 0)
		var mu sync.RWMutex
		current, errOver := mustLoad(t, device), errors.New("the test is over")
		var over atomic.Bool
		var served atomic.Int64 // the version of the latest answer
		calls, wait := busy(func() error {
			mu.RLock()
			defer mu.RUnlock()
			err := current.isSound(t.Context())
			if served.Store(current.version); err != nil {
				over.Store(true)
			} else if over.Load() {
				return errOver
			}
			return err
		})
		for version := int64(2); version <= 20; version++ {
			next, err := load(t.Context(), device.Device, version)
			succeed(t, err)
			mu.Lock()
			old := current
			current = next
			mu.Unlock()
			succeed(t, old.Close())
			for served.Load() != version && !over.Load() {
				time.Sleep(time.Millisecond)
			}
		}
		over.Store(true)
		for _, err := range wait() {
			if !errors.Is(err, errOver) {
				t.Errorf("one of %d calls failed: %v", calls.Load(), err)
			}
		}
	})
}

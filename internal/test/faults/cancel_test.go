package faults

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// headStart is how long a call runs before it is stopped. By then the host has gone from polling to sleeping.
const headStart = 60 * time.Millisecond

// checkStopTime holds a GPU to the promise. The CPU device may share its cores with anything, and only has to stop.
func checkStopTime(t *testing.T, what string, took time.Duration) {
	t.Helper()
	bound := 10 * time.Second
	if testdevice.OnGPU() {
		bound = 100 * time.Millisecond
	}
	if t.Logf("%s: stopped in %v", what, took); took > bound {
		t.Errorf("%s: that is more than %v", what, bound)
	}
}

// start makes an endless call, and returns a function that waits for its error.
func (g graph) start(ctx context.Context, w workload) (wait func() error) {
	done := make(chan error, 1)
	go func() {
		_, err := g.call(ctx, w.query, w.huge)
		done <- err
	}()
	return func() error {
		select {
		case err := <-done:
			return err
		case <-time.After(30 * time.Second):
			panic(w.query + " does not stop") // closing its device would hang as well
		}
	}
}

func TestCancelStopsEveryKindOfLoop(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		g := mustLoad(t, m.open(t, 0))
		for _, w := range endless {
			succeed(t, g.answers(t.Context(), w)) // loads the kernel, which nothing can interrupt
			ctx, cancel := context.WithCancel(t.Context())
			wait := g.start(ctx, w)
			time.Sleep(headStart)
			cancelled := time.Now()
			cancel()
			if err := wait(); !errors.Is(err, context.Canceled) {
				t.Errorf("%s gave %v", w.query, err)
			}
			checkStopTime(t, w.query, time.Since(cancelled))
			succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
		}
	})
}

// Some of these calls wait for a turn, and on a GPU some launches wait for the processors.
func TestDeadlineStopsManyCalls(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		g, w := mustLoad(t, m.open(t, 0)), endless[0]
		succeed(t, g.answers(t.Context(), w))
		deadline := time.Now().Add(5 * headStart)
		ctx, cancel := context.WithDeadline(t.Context(), deadline)
		defer cancel()
		var waits []func() error
		for range 10 {
			waits = append(waits, g.start(ctx, w))
		}
		for _, wait := range waits {
			if err := wait(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a call gave %v", err)
			}
		}
		checkStopTime(t, "ten calls", time.Since(deadline))
		succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
	})
}

// A call that needs a workspace and processors must not be held beyond its deadline by another that has them.
func TestDeadlineHoldsBesideAnEndlessCall(t *testing.T) {
	inBothModes(t, func(t *testing.T, m mode) {
		g, w := mustLoad(t, m.open(t, 0)), endless[0]
		succeed(t, g.answers(t.Context(), w))
		long, stop := context.WithTimeout(t.Context(), 2*time.Second)
		waitLong := g.start(long, w)
		time.Sleep(headStart)

		deadline := time.Now().Add(headStart)
		short, cancel := context.WithDeadline(t.Context(), deadline)
		defer cancel()
		if err := g.start(short, w)(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the second call gave %v", err)
		}
		checkStopTime(t, "the second call", time.Since(deadline))
		if stop(); waitLong() == nil {
			t.Error("the first call gave an answer")
		}
		succeed(t, errors.Join(g.answers(t.Context(), w), g.isSound(t.Context())))
	})
}

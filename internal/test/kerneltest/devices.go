package kerneltest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// Test is a test on a device that is its own.
type Test func(t *testing.T, device *testdevice.Device)

func on(t *testing.T, name string, options testdevice.Options, test Test) {
	t.Run(name, func(t *testing.T) { test(t, testdevice.Open(t, options)) })
}

// BothWays runs a test as scheduled for users, and with every task on the workers: small tasks would otherwise
// never leave the coordinator.
func BothWays(t *testing.T, options testdevice.Options, test Test) {
	t.Helper()
	on(t, "default", options, test)
	options.Solo = new(0)
	on(t, "workers", options, test)
}

// Checked runs a test in the CPU device's checking mode, on several schedules. That mode is slow, so the test
// should be small. A GPU has no such mode, and just runs the test.
func Checked(t *testing.T, options testdevice.Options, test Test) {
	t.Helper()
	// One item for each thread sends all but the smallest tasks to the queue, where the coordinator takes part.
	for seed, solo := range []int{0, 1, 0} {
		options.CPU = simt.Options{Check: true, Seed: uint64(seed + 1), Processors: 2 + seed}
		options.Solo = &solo
		on(t, fmt.Sprintf("checked%d", seed+1), options, test)
	}
}

// Windowed runs a test with windows of so many rows, as scheduled for users and in the checking mode.
func Windowed(t *testing.T, rows int, test Test) {
	t.Helper()
	on(t, "windows", testdevice.Options{Window: rows}, test)
	on(t, "checked windows", testdevice.Options{Window: rows, Solo: new(0), CPU: simt.Options{Check: true, Seed: 1, Processors: 2}}, test)
}

// EveryWay is BothWays and Checked.
func EveryWay(t *testing.T, options testdevice.Options, test Test) {
	t.Helper()
	BothWays(t, options, test)
	Checked(t, options, test)
}

// EveryShape runs a test BothWays in blocks of each size, and in grids from one block to more than run at once.
func EveryShape(t *testing.T, test Test) {
	t.Helper()
	many := 40
	if testdevice.OnGPU() {
		many = 5000
	}
	shapes := []struct{ blocks, threads int }{
		{1, 32}, {2, 32}, {many, 32}, {1, 64}, {3, 96}, {7, 128}, {2, 256}, {many, 256}, {3, 512}, {1, 1024}, {2, 1024},
	}
	for _, shape := range shapes {
		t.Run(fmt.Sprintf("%dx%d", shape.blocks, shape.threads), func(t *testing.T) {
			BothWays(t, testdevice.Options{Blocks: shape.blocks, Threads: shape.threads}, test)
		})
	}
}

// Cancels requires a call that would take minutes or more to end soon after its context does. The call's kernel
// must be loaded already, so that the context ends while it runs.
func Cancels(t *testing.T, device *testdevice.Device, call func(ctx context.Context) error) {
	t.Helper()
	// The bound is loose, for a busy machine.
	const patience, bound = 100 * time.Millisecond, 5 * time.Second
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	device.Driver.Take()
	done := make(chan error, 1)
	go func() { done <- call(ctx) }()
	for launched := false; !launched; launched = device.Driver.Take().Launches > 0 {
		select {
		case err := <-done:
			t.Fatalf("the call ended before it was cancelled, with the error %v", err)
		case <-time.After(patience):
		}
	}
	cancel()
	// A test's clean-up would wait for the kernel, also after a panic. So another goroutine must end the process.
	defer time.AfterFunc(bound, func() {
		panic(fmt.Sprintf("%s: the kernel still runs %v after it was cancelled", t.Name(), bound))
	}).Stop()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want %v", err, context.Canceled)
	}
	if reruns := device.Last().Reruns; reruns > 0 {
		t.Errorf("the call had %d reruns, so the host may have ended it", reruns)
	}
}

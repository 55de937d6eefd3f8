// Package simt is the CPU device. It executes PTX a warp at a time, with blocks on goroutines.
//
// A module is parsed, lowered to a small set of instructions over 32 lanes, and given registers by liveness.
// In checking mode the same code runs under a seeded scheduler that watches every access to memory.
package simt

import (
	"errors"
	"runtime"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Options configure a device. The zero value suits production.
type Options struct {
	// Check turns on the checking mode: exact bounds, poisoned memory and registers, seeded scheduling,
	// and reports of deadlocks and data races.
	Check bool
	// Seed chooses the schedule in checking mode.
	Seed uint64
	// Processors is the number of blocks of a launch that run at once. The default is GOMAXPROCS, and at least 2.
	Processors int
	// Threads is what Kernel.Threads returns, rounded up to whole warps. The default is 64.
	Threads int
}

const (
	warpSize   = 32
	maxThreads = 1024
	maxBlocks  = 1<<31 - 1
)

var errClosed = errors.New("simt: the device is closed")

type device struct {
	options Options
	memory
}

// Open returns a device that runs kernels on the host's processors.
func Open(options Options) driver.Device {
	if options.Processors <= 0 {
		options.Processors = max(2, runtime.GOMAXPROCS(0))
	}
	if options.Threads <= 0 {
		options.Threads = 64
	}
	options.Threads = roundUp(min(options.Threads, maxThreads), warpSize)
	d := &device{options: options}
	d.init(hostMemory(), options.Check)
	return d
}

func (d *device) Info() driver.Info {
	name := "CPU"
	if d.options.Check {
		name = "CPU (checking)"
	}
	return driver.Info{Name: name, Processors: d.options.Processors, Memory: d.capacity}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

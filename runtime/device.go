package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	goruntime "runtime"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/cuda"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// defaultCalls is the most calls that run at once. Each needs a workspace, and one alone can fill the processors.
const defaultCalls = 8

// Device is a GPU, or the CPU running the same kernels.
type Device struct {
	driver   driver.Device
	info     driver.Info
	settings tuning.Settings
	fallback error
	memory   memory
	kernels  kernels
	// residence is nil unless the device is in resident mode.
	residence *residence
	turns     turns
	// work counts the operations that Close must wait for. Once closed is set, each that leaves signals left.
	work   tally
	closed atomic.Bool
	left   chan struct{}
	// holds counts the open results. Once Close has set ended, the last to go releases the driver.
	holds           tally
	ended, released atomic.Bool

	// mu guards the outputs that no turn has room for.
	mu      sync.Mutex
	outputs [homes][]*output
}

// Open opens a device: by default a GPU if there is one, else the CPU.
func Open(options ...Option) (*Device, error) {
	d, calls := &Device{left: make(chan struct{}, 1)}, defaultCalls
	d.settings.Solo, d.settings.OpenGPU = tuning.DefaultSolo, cuda.Open
	for _, option := range options {
		option(&d.settings)
	}
	if d.settings.MemoryLimit < 0 {
		return nil, classed(ErrArgument, "the memory limit is negative")
	}
	if err := d.openDriver(); err != nil {
		return nil, err
	}
	d.info = d.driver.Info()
	d.settings.Blocks = cmp.Or(d.settings.Blocks, d.info.Processors)
	if d.settings.Resident != nil {
		if err := d.openResidence(); err != nil {
			return nil, errors.Join(err, d.driver.Close())
		}
		calls = d.residence.settings.Coordinators
	}
	d.turns.open(calls)
	d.memory.driver, d.memory.limit = d.driver, cmp.Or(d.settings.MemoryLimit, d.info.Memory, math.MaxInt64)
	return d, nil
}

func (d *Device) openDriver() error {
	if d.driver = d.settings.Driver; d.driver != nil {
		return nil
	}
	switch mode := Mode(cmp.Or(d.settings.Mode, os.Getenv("GFQLC_DEVICE"), string(Auto))); mode {
	case Auto, GPU:
		gpu, err := d.settings.OpenGPU()
		if err == nil && mode == Auto {
			err = closeIfUseless(gpu)
		}
		if err == nil {
			d.driver = gpu
			return nil
		}
		if mode == GPU {
			return fmt.Errorf("cannot open a GPU: %w", err)
		}
		d.fallback = err
	case CPU:
	default:
		return classed(ErrArgument, "unknown device %q: the choices are auto, gpu and cpu", mode)
	}
	var options simt.Options
	if resident := d.settings.Resident; resident != nil {
		// A coordinator that waits for a call naps, so it need not have a core of its own.
		options.Processors = min(max(resident.Coordinators, 0), abi.MaxCoordinators) + goruntime.GOMAXPROCS(0)
	}
	d.driver = simt.Open(options)
	return nil
}

// closeIfUseless refuses a GPU that has no way to load a kernel. A program with machine code for it needs no compiler.
func closeIfUseless(gpu driver.Device) error {
	if loader, ok := gpu.(driver.CubinLoader); ok && len(cubinsFor(loader)) > 0 {
		return nil
	}
	if err := cuda.Probe(gpu); err != nil {
		return errors.Join(err, gpu.Close())
	}
	return nil
}

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

// Fallback returns why [Auto] took the CPU, or nil if it did not.
func (d *Device) Fallback() error { return d.fallback }

// Close releases the device with its graphs. Calls and builds that are running, and later ones, fail with
// [ErrClosed]. An open [Result] or [DeviceResult] stays readable, and delays the release until it is closed.
func (d *Device) Close() error {
	if d.closed.Swap(true) {
		return nil
	}
	for i := range d.turns.all {
		if w := d.turns.all[i].workspace.Load(); w != nil {
			w.cancel(anyCall)
		}
	}
	for !d.work.empty() {
		<-d.left
	}
	err := d.residence.close()
	d.trim()
	d.ended.Store(true)
	return errors.Join(err, d.releaseIfUnheld())
}

func (d *Device) releaseIfUnheld() error {
	if !d.ended.Load() || !d.holds.empty() || d.released.Swap(true) {
		return nil
	}
	d.trim() // a Cell that is kept beyond its result must find no memory, rather than memory that is unmapped
	return errors.Join(d.kernels.unloadAll(), d.memory.freeAll(), d.driver.Close())
}

// enter starts an operation, which ends with leave. The turn, which may be nil, is for the tally.
func (d *Device) enter(by *turn) error {
	if d.work.add(by, 1); d.closed.Load() {
		d.leave(by)
		return errDeviceClosed
	}
	return nil
}

func (d *Device) leave(by *turn) {
	if d.work.add(by, -1); d.closed.Load() {
		signal(d.left)
	}
}

// signal wakes whoever waits, or is about to, on a channel with room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// interrupted returns why an operation should stop, if it should.
func (d *Device) interrupted(ctx context.Context) error {
	if d.closed.Load() {
		return errDeviceClosed
	}
	return ctx.Err()
}

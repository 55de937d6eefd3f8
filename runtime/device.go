package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	goruntime "runtime"
	"slices"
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
	// work counts the operations that Close must wait for. It is added to only under mu, while not closed.
	work sync.WaitGroup
	// closed is set under mu.
	closed atomic.Bool

	// mu guards the fields below, and the mutable ones of the device's graphs.
	mu         sync.Mutex
	workspaces map[*workspace]bool
	idle       []*workspace
	outputs    [homes][]*output
	// holds counts the open results, and 1 until Close is done. The last to go releases the driver.
	holds int
}

// Open opens a device: by default a GPU if there is one, else the CPU.
func Open(options ...Option) (*Device, error) {
	d := &Device{turns: turns{all: defaultCalls}, workspaces: map[*workspace]bool{}, holds: 1}
	d.settings.Solo = tuning.DefaultSolo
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
	}
	d.turns.free = d.turns.all
	d.memory.driver, d.memory.limit = d.driver, cmp.Or(d.settings.MemoryLimit, d.info.Memory, math.MaxInt64)
	return d, nil
}

func (d *Device) openDriver() error {
	if d.driver = d.settings.Driver; d.driver != nil {
		return nil
	}
	switch mode := Mode(cmp.Or(d.settings.Mode, os.Getenv("GFQLC_DEVICE"), string(Auto))); mode {
	case Auto, GPU:
		gpu, err := cuda.Open()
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

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

// Fallback returns why [Auto] took the CPU, or nil if it did not.
func (d *Device) Fallback() error { return d.fallback }

// Close releases the device with its graphs. Calls and builds that are running, and later ones, fail with
// [ErrClosed]. An open [Result] or [DeviceResult] stays readable, and delays the release until it is closed.
func (d *Device) Close() error {
	d.mu.Lock()
	if d.closed.Swap(true) {
		d.mu.Unlock()
		return nil
	}
	for w := range d.workspaces {
		w.cancel(anyCall)
	}
	d.mu.Unlock()
	d.work.Wait()
	err := d.residence.close()
	for _, w := range d.takeIdle() {
		d.discard(w)
	}
	return errors.Join(err, d.unhold(nil))
}

// unhold ends one hold on the device, and keeps a result's output for the next call.
func (d *Device) unhold(out *output) error {
	d.mu.Lock()
	if out != nil {
		d.outputs[out.home] = append(d.outputs[out.home], out)
	}
	d.holds--
	last := d.holds == 0
	d.mu.Unlock()
	if !last {
		return nil
	}
	// A Cell that is kept beyond its result must find no memory, rather than memory that is unmapped.
	for _, out := range slices.Concat(d.outputs[:]...) {
		out.region = region{}
	}
	return errors.Join(d.kernels.unloadAll(), d.memory.freeAll(), d.driver.Close())
}

// enter starts an operation, which ends with d.work.Done.
func (d *Device) enter() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed.Load() {
		return errDeviceClosed
	}
	d.work.Add(1)
	return nil
}

// interrupted returns why an operation should stop, if it should.
func (d *Device) interrupted(ctx context.Context) error {
	if d.closed.Load() {
		return errDeviceClosed
	}
	return ctx.Err()
}

package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/cuda"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// Device is a GPU, or the CPU running the same kernels.
type Device struct {
	calls    *call.Device
	fallback error
}

// Open opens a device: by default a GPU if there is one, else the CPU.
func Open(options ...Option) (_ *Device, err error) {
	settings := tuning.Settings{Solo: tuning.DefaultSolo}
	settings.OpenGPU = func() (driver.Device, error) { return cuda.OpenNumber(*cmp.Or(settings.GPU, new(0))) }
	for _, option := range options {
		option(&settings)
	}
	if settings.MemoryLimit < 0 || settings.CallMemoryLimit < 0 {
		return nil, failure.New(ErrArgument, "the memory limit is negative")
	}
	d := new(Device)
	if settings.Driver == nil {
		if settings.Driver, err = d.openDriver(&settings); err != nil {
			return nil, err
		}
	}
	if d.calls, err = call.Open(settings); err != nil {
		return nil, errors.Join(err, settings.Driver.Close())
	}
	return d, nil
}

func (d *Device) openDriver(settings *tuning.Settings) (driver.Device, error) {
	if settings.GPU != nil {
		settings.Mode = cmp.Or(settings.Mode, string(GPU))
	}
	switch mode := Mode(cmp.Or(settings.Mode, os.Getenv("GFQLC_DEVICE"), string(Auto))); mode {
	case GPU:
		gpu, err := settings.OpenGPU()
		if err != nil {
			return nil, fmt.Errorf("cannot open a GPU: %w", err)
		}
		return gpu, nil
	case Auto:
		var gpu driver.Device
		if gpu, d.fallback = openUsableGPU(settings); d.fallback == nil {
			return gpu, nil
		}
	case CPU:
	default:
		return nil, failure.New(ErrArgument, "unknown device %q: the choices are auto, gpu and cpu", mode)
	}
	var options simt.Options
	if config := settings.Resident; config != nil {
		// A coordinator that waits for a call naps, so it need not have a core of its own.
		options.Processors = min(max(config.Coordinators, 0), abi.MaxCoordinators) + goruntime.GOMAXPROCS(0)
	}
	return simt.Open(options), nil
}

// openUsableGPU refuses a GPU that has no way to load a kernel. A program with machine code for it needs no compiler.
func openUsableGPU(settings *tuning.Settings) (driver.Device, error) {
	gpu, err := settings.OpenGPU()
	if err != nil || module.HasCubins(gpu) {
		return gpu, err
	}
	if err := cuda.Probe(gpu); err != nil {
		return nil, errors.Join(err, gpu.Close())
	}
	return gpu, nil
}

// Info describes the device.
func (d *Device) Info() driver.Info { return d.calls.Info() }

// Fallback returns why [Auto] took the CPU, or nil if it did not.
func (d *Device) Fallback() error { return d.fallback }

// Close releases the device with its graphs. Calls and builds that are running, and later ones, fail with
// [ErrClosed]. An open [Result] or [DeviceResult] stays readable, and delays the release until it is closed.
func (d *Device) Close() error { return d.calls.Close() }

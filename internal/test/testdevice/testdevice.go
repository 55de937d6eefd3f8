// Package testdevice opens devices for tests: the GPU when GFQLC_DEVICE is "gpu", with no falling back, and
// otherwise the CPU device. With the build tag gorgonia, the GPU is reached through a context of that library.
package testdevice

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// Options configure a device. The zero Options give the one that users get.
type Options struct {
	// CPU configures the CPU device, and is where its checking mode is turned on. A GPU ignores it.
	CPU simt.Options
	// Arena, Heap and Output are the sizes in bytes that those regions start with.
	Arena, Heap, Output int
	// Window, unless 0, is the most rows that a step takes at a time.
	Window int
	// Solo is abi.RequestSolo, if set. new(0) sends every task to the workers.
	Solo *int
	// Blocks and Threads give the shape of each launch.
	Blocks, Threads int
	MemoryLimit     int64
	// AlwaysMerge has every graph built by kernels.
	AlwaysMerge bool
	// Resident, if set, opens the device in resident mode.
	Resident *runtime.Resident
	// More are applied last.
	More []runtime.Option
}

// OnGPU reports whether tests run on the GPU.
func OnGPU() bool { return os.Getenv("GFQLC_DEVICE") == string(runtime.GPU) }

// Driver opens a driver, which is closed when the test ends.
func Driver(t testing.TB, cpu simt.Options) driver.Device {
	t.Helper()
	device := openDriver(t, cpu)
	closeAtEnd(t, device.Close)
	return device
}

func openDriver(t testing.TB, cpu simt.Options) driver.Device {
	t.Helper()
	if !OnGPU() {
		return simt.Open(cpu)
	}
	device, err := openGPU()
	if err != nil {
		t.Fatalf("GFQLC_DEVICE is gpu: %v", err)
	}
	return device
}

func closeAtEnd(t testing.TB, closeDevice func() error) {
	t.Cleanup(func() {
		if err := closeDevice(); err != nil {
			t.Errorf("closing the device: %v", err)
		}
	})
}

// Device is a runtime device that a test can watch.
type Device struct {
	*runtime.Device
	// Driver is what the device runs on.
	Driver *Counter
	last   atomic.Pointer[tuning.Stats]
}

// Open opens a device, which is closed when the test ends if not before.
func Open(t testing.TB, options Options) *Device {
	t.Helper()
	return On(t, openDriver(t, options.CPU), options)
}

// On is Open for a given driver, which the device then owns.
func On(t testing.TB, device driver.Device, options Options) *Device {
	t.Helper()
	d := &Device{Driver: Count(device)}
	d.last.Store(new(tuning.Stats))
	var err error
	d.Device, err = runtime.Open(func(s *tuning.Settings) {
		s.Driver, s.MemoryLimit = d.Driver, options.MemoryLimit
		s.Arena, s.Heap, s.Output = options.Arena, options.Heap, options.Output
		s.Blocks, s.Threads = options.Blocks, options.Threads
		s.Window, s.AlwaysMerge = options.Window, options.AlwaysMerge
		if options.Solo != nil {
			s.Solo = *options.Solo
		}
		if options.Resident != nil {
			runtime.WithResident(*options.Resident)(s)
		}
		s.Observe = func(stats tuning.Stats) { d.last.Store(&stats) }
		for _, option := range options.More {
			option(s)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	closeAtEnd(t, d.Close)
	return d
}

// Last returns the statistics of the latest call that reached the device.
func (d *Device) Last() tuning.Stats { return *d.last.Load() }

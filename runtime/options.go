package runtime

import (
	"cmp"
	"context"
	"time"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
)

// Option configures [Open].
type Option func(*tuning.Settings)

// Mode says what kind of device to open.
type Mode string

// The modes, as in the environment variable GFQLC_DEVICE.
const (
	Auto Mode = "auto" // a GPU if one can run kernels, else the CPU
	GPU  Mode = "gpu"  // a GPU, or an error
	CPU  Mode = "cpu"
)

// WithMode chooses the kind of device. Without it GFQLC_DEVICE decides, and without that the mode is [Auto].
func WithMode(mode Mode) Option {
	return func(s *tuning.Settings) { s.Mode = string(mode) }
}

// WithMemoryLimit bounds the bytes that a device holds for graphs, running calls and open results together.
// The default, also for 0, is all of the device's memory.
func WithMemoryLimit(bytes int64) Option {
	return func(s *tuning.Settings) { s.MemoryLimit = bytes }
}

// WithCallMemoryLimit bounds the bytes that one call may use for its work and its result. The default, also for 0, is
// what the device's limit leaves.
func WithCallMemoryLimit(bytes int64) Option {
	return func(s *tuning.Settings) { s.CallMemoryLimit = bytes }
}

// LimitMemory returns a context whose calls each have this limit, in place of that of [WithCallMemoryLimit].
func LimitMemory(ctx context.Context, bytes int64) context.Context { return call.WithLimit(ctx, bytes) }

// WithGPU chooses among the GPUs that the process can see, which package cuda's List numbers from 0. Unless [WithMode] is given
// too, the mode is then [GPU].
func WithGPU(number int) Option {
	return func(s *tuning.Settings) { s.GPU = &number }
}

// WithDriver runs on a device that is already open, whatever the mode. Closing the [Device] closes it.
func WithDriver(device driver.Device) Option {
	return func(s *tuning.Settings) { s.Driver = device }
}

// Resident configures resident mode. A zero takes the default.
type Resident struct {
	// Coordinators is the number of calls that run at once, from 1 to 32. Further calls wait. The default is 8.
	Coordinators int
	// Processors caps the multiprocessors that the kernel takes, coordinators included. The default is all but two.
	Processors int
	// Idle is how long the kernel stays without a call. The default is 100 ms.
	Idle time.Duration
}

const defaultIdle = 100 * time.Millisecond

// WithResident keeps a package's kernel running on the device, so that its calls need no launch.
func WithResident(config Resident) Option {
	return func(s *tuning.Settings) {
		s.Resident = &tuning.Resident{
			Coordinators: cmp.Or(config.Coordinators, call.DefaultSlots), Processors: config.Processors, Idle: cmp.Or(config.Idle, defaultIdle),
		}
	}
}

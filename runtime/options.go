package runtime

import (
	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Option configures [Open].
type Option func(*tuning.Settings)

// Mode says what kind of device to open.
type Mode string

// The modes, spelled as in the environment variable GFQLC_DEVICE.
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

// WithDriver runs on a device that is already open, whatever the mode. Closing the [Device] closes it.
func WithDriver(device driver.Device) Option {
	return func(s *tuning.Settings) { s.Driver = device }
}

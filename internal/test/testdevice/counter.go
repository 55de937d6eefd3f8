package testdevice

import (
	"sync"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Calls counts driver calls by kind. Idle and Wait are left out: they ask nothing of the device, and how often
// they run depends on timing.
type Calls struct {
	Launches, Loads, Streams int
	// Allocs and Frees count both device and mapped memory.
	Allocs, Frees      int
	Uploads, Downloads int
}

// Counter is a driver that counts the calls which pass through it.
type Counter struct {
	driver.Device

	mu    sync.Mutex
	calls Calls
}

// Count wraps a driver.
func Count(device driver.Device) *Counter { return &Counter{Device: device} }

// Take returns the counts since the last Take.
func (c *Counter) Take() Calls {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls := c.calls
	c.calls = Calls{}
	return calls
}

func (c *Counter) add(count *int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*count++
}

// Load implements driver.Device.
func (c *Counter) Load(ptx, entry string) (driver.Kernel, error) {
	c.add(&c.calls.Loads)
	return c.Device.Load(ptx, entry)
}

// NewStream implements driver.Device.
func (c *Counter) NewStream() (driver.Stream, error) {
	c.add(&c.calls.Streams)
	stream, err := c.Device.NewStream()
	if err != nil {
		return nil, err
	}
	return countedStream{stream, c}, nil
}

// Alloc implements driver.Device.
func (c *Counter) Alloc(bytes int) (driver.Addr, error) {
	c.add(&c.calls.Allocs)
	return c.Device.Alloc(bytes)
}

// Free implements driver.Device.
func (c *Counter) Free(addr driver.Addr) error {
	c.add(&c.calls.Frees)
	return c.Device.Free(addr)
}

// AllocMapped implements driver.Device.
func (c *Counter) AllocMapped(bytes int) (driver.Mapped, error) {
	c.add(&c.calls.Allocs)
	return c.Device.AllocMapped(bytes)
}

// FreeMapped implements driver.Device.
func (c *Counter) FreeMapped(mapped driver.Mapped) error {
	c.add(&c.calls.Frees)
	return c.Device.FreeMapped(mapped)
}

// Upload implements driver.Device.
func (c *Counter) Upload(to driver.Addr, data []byte) error {
	c.add(&c.calls.Uploads)
	return c.Device.Upload(to, data)
}

// Download implements driver.Device.
func (c *Counter) Download(data []byte, from driver.Addr) error {
	c.add(&c.calls.Downloads)
	return c.Device.Download(data, from)
}

type countedStream struct {
	driver.Stream
	counter *Counter
}

func (s countedStream) Launch(kernel driver.Kernel, blocks, threads int, args ...uint64) error {
	s.counter.add(&s.counter.calls.Launches)
	return s.Stream.Launch(kernel, blocks, threads, args...)
}

// Package fake is a driver whose kernels are Go functions, for testing the host's side of package abi.
// It shares no code with the runtime, and panics at an access outside an allocation.
package fake

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Device implements driver.Device. Set its fields before using it.
type Device struct {
	// Kernels are found by entry name. The PTX is ignored.
	Kernels map[string]Kernel
	GPU     bool
	// Capacity is the bytes that can be allocated, if not 0. Info claims more, as that of a shared GPU does.
	Capacity int
	// Inline runs each kernel inside Launch, which then allocates nothing.
	Inline bool

	mu      sync.Mutex
	memory  map[driver.Addr][]byte
	next    driver.Addr
	used    int
	handles int
	closed  bool
}

// Kernel plays a kernel. Unless it fails, the reply that it leaves in the call is then sent.
type Kernel func(*Call) error

// Bytes returns how much is allocated.
func (d *Device) Bytes() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.used
}

// Handles returns the number of kernels and streams that are open.
func (d *Device) Handles() int { return d.addHandles(0) }

func (d *Device) addHandles(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.handles += n
	return d.handles
}

// Closed reports whether Close was called.
func (d *Device) Closed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.closed
}

// At returns the memory at an address.
func (d *Device) At(addr uint64, size int) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	base := driver.Addr(addr) &^ (spacing - 1)
	memory, ok := d.memory[base]
	if offset := int(driver.Addr(addr) - base); ok && offset+size <= len(memory) {
		return memory[offset : offset+size : offset+size]
	}
	panic(fmt.Sprintf("fake: %d bytes at %#x are not allocated", size, addr))
}

// spacing is the distance between allocations. An address is never used twice.
const spacing = 1 << 36

// Info implements driver.Device.
func (d *Device) Info() driver.Info {
	return driver.Info{Name: "fake", GPU: d.GPU, Processors: 3, Memory: 8 << 30}
}

// Alloc implements driver.Device.
func (d *Device) Alloc(size int) (driver.Addr, error) {
	mapped, err := d.AllocMapped(size)
	return mapped.Addr, err
}

// AllocMapped implements driver.Device. The memory starts as garbage.
func (d *Device) AllocMapped(size int) (driver.Mapped, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.Capacity > 0 && d.used+size > d.Capacity {
		return driver.Mapped{}, driver.ErrOutOfMemory
	}
	if d.memory == nil {
		d.memory = map[driver.Addr][]byte{}
	}
	d.next += spacing
	d.used += size
	d.memory[d.next] = bytes.Repeat([]byte{0xA5}, size+16)[:size] // the surplus keeps small ones aligned
	return driver.Mapped{Host: d.memory[d.next], Addr: d.next}, nil
}

// Free implements driver.Device.
func (d *Device) Free(addr driver.Addr) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	memory, ok := d.memory[addr]
	if !ok {
		panic(fmt.Sprintf("fake: freeing %#x, which is not allocated", addr))
	}
	d.used -= len(memory)
	delete(d.memory, addr)
	return nil
}

// FreeMapped implements driver.Device.
func (d *Device) FreeMapped(mapped driver.Mapped) error { return d.Free(mapped.Addr) }

// Upload implements driver.Device.
func (d *Device) Upload(to driver.Addr, data []byte) error {
	copy(d.At(uint64(to), len(data)), data)
	return nil
}

// Download implements driver.Device.
func (d *Device) Download(data []byte, from driver.Addr) error {
	copy(data, d.At(uint64(from), len(data)))
	return nil
}

// Close implements driver.Device. It fails if anything is still open or allocated.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.used > 0 || d.handles > 0 {
		return fmt.Errorf("fake: closed with %d bytes and %d handles", d.used, d.handles)
	}
	return nil
}

type loaded struct {
	device *Device
	run    Kernel
}

// Load implements driver.Device.
func (d *Device) Load(_, entry string) (driver.Kernel, error) {
	run, ok := d.Kernels[entry]
	if !ok {
		return nil, errors.New("fake: no such entry")
	}
	d.addHandles(1)
	return &loaded{d, run}, nil
}

func (*loaded) Threads() int { return 96 }

func (k *loaded) Unload() error {
	k.device.addHandles(-1)
	return nil
}

type stream struct {
	device *Device
	call   Call
	// done is closed once err is set. It is nil if the last launch ran inline.
	done chan struct{}
	err  error
}

// NewStream implements driver.Device.
func (d *Device) NewStream() (driver.Stream, error) {
	d.addHandles(1)
	return &stream{device: d}, nil
}

func (s *stream) Launch(k driver.Kernel, blocks, threads int, args ...uint64) error {
	kernel, ok := k.(*loaded)
	if !ok {
		return errors.New("fake: a kernel of another driver")
	}
	if err := s.Wait(); err != nil {
		return err
	}
	s.call = Call{Device: s.device, Blocks: blocks, Threads: threads, mailbox: args[0], Control: args[1], Number: args[2]}
	if s.device.Inline {
		s.err = s.call.run(kernel.run)
		return nil
	}
	done := make(chan struct{})
	s.done = done
	go func() {
		defer close(done)
		s.err = s.call.run(kernel.run)
	}()
	return nil
}

func (s *stream) Idle() (bool, error) {
	if s.done != nil {
		select {
		case <-s.done:
		default:
			return false, nil
		}
	}
	return true, s.err
}

func (s *stream) Wait() error {
	if s.done != nil {
		<-s.done
	}
	return s.err
}

func (s *stream) Close() error {
	s.device.addHandles(-1)
	return nil
}

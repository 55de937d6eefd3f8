// Package memory allocates a device's memory, and keeps the total within a limit.
package memory

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Region is one allocation. The zero Region is none.
type Region struct {
	Addr driver.Addr
	Size int
	// Host is set if the host can read the region.
	Host []byte
}

// At returns the device address of a byte.
func (r Region) At(offset int) driver.Addr { return r.Addr + driver.Addr(offset) }

// Words returns mapped memory as the 64-bit words that kernels exchange.
func (r Region) Words() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(r.Host))), r.Size/8)
}

// A Deferrer puts frees off while a resident kernel or a long one runs, since the driver would wait for that kernel to end.
type Deferrer interface {
	// Defer calls free now, or when the kernel next stops.
	Defer(free func() error) error
	// Flush stops the kernel for the frees that are waiting.
	Flush(ctx context.Context) error
}

// Allocator holds the allocations of one device. It is safe for concurrent use.
type Allocator struct {
	driver driver.Device
	limit  int64
	// deferrer may be nil. deferred counts the bytes that wait in it, which are not in used.
	deferrer Deferrer
	deferred atomic.Int64

	// used and peak change only under mu, which may be held for as long as the driver waits.
	used, peak atomic.Int64

	mu   sync.Mutex
	live map[driver.Addr]Region
}

// NewAllocator takes a nil deferrer for a device whose frees never wait.
func NewAllocator(device driver.Device, limit int64, deferrer Deferrer) *Allocator {
	return &Allocator{driver: device, limit: limit, deferrer: deferrer, live: map[driver.Addr]Region{}}
}

// Room returns the bytes that the limit still allows.
func (a *Allocator) Room() int64 { return a.limit - a.used.Load() }

// Use returns the bytes that are held, also by frees that wait, the most that have been, and the limit.
func (a *Allocator) Use() (held, peak, limit int64) {
	return a.used.Load() + a.deferred.Load(), a.peak.Load(), a.limit
}

// Deferred frees are flushed early once they pass both leastFlushed and what is in use. A flush holds up new calls
// until the running ones end, so an early one gives up after flushPatience.
const (
	leastFlushed  = 64 << 20
	flushPatience = 10 * time.Millisecond
)

// Alloc returns device memory or, if mapped is set, host memory that kernels can reach. Lack of room is an [*Error].
func (a *Allocator) Alloc(ctx context.Context, size int, mapped bool) (Region, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if int64(size) > a.limit-a.used.Load() {
		return Region{}, &Error{Need: a.used.Load() + int64(size), Limit: a.limit}
	}
	if a.deferred.Load() > max(a.used.Load(), leastFlushed) {
		patience, cancel := context.WithTimeout(ctx, flushPatience)
		_ = a.deferrer.Flush(patience) // if the kernel has failed, the next call says so
		cancel()
	}
	deferred := a.deferred.Load()
	r, err := Region{}, driver.ErrOutOfMemory
	if int64(size) <= a.limit-a.used.Load()-deferred {
		r, err = a.take(size, mapped)
	}
	if errors.Is(err, driver.ErrOutOfMemory) && deferred > 0 {
		if err = a.deferrer.Flush(ctx); err == nil {
			r, err = a.take(size, mapped)
		}
	}
	if errors.Is(err, driver.ErrOutOfMemory) {
		err = &Error{Need: a.used.Load() + int64(size), Limit: a.limit}
	}
	if err != nil {
		return Region{}, err
	}
	a.live[r.Addr] = r
	a.peak.Store(max(a.peak.Load(), a.used.Add(int64(size))+a.deferred.Load()))
	return r, nil
}

func (a *Allocator) take(size int, mapped bool) (Region, error) {
	if mapped {
		both, err := a.driver.AllocMapped(size)
		return Region{Addr: both.Addr, Size: size, Host: both.Host}, err
	}
	addr, err := a.driver.Alloc(size)
	return Region{Addr: addr, Size: size}, err
}

// Free releases a region, if there is one, and leaves the zero Region in its place. No kernel may be using it.
func (a *Allocator) Free(r *Region) error {
	freed := *r
	if *r = (Region{}); freed.Size == 0 {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.live, freed.Addr)
	a.used.Add(-int64(freed.Size))
	if a.deferrer == nil {
		return a.giveBack(freed)
	}
	a.deferred.Add(int64(freed.Size))
	return a.deferrer.Defer(func() error {
		defer a.deferred.Add(-int64(freed.Size))
		return a.giveBack(freed)
	})
}

func (a *Allocator) giveBack(r Region) error {
	if r.Host != nil {
		return a.driver.FreeMapped(driver.Mapped{Host: r.Host, Addr: r.Addr})
	}
	return a.driver.Free(r.Addr)
}

// FreeAll releases what is left when nothing else uses the device. It returns the first error.
func (a *Allocator) FreeAll() (first error) {
	for _, r := range a.live {
		first = cmp.Or(first, a.Free(&r))
	}
	return first
}

// Zero clears device memory by a copy. A driver would clear it with a kernel, which must wait for a free processor.
func Zero(device driver.Device, at driver.Addr, bytes int) error {
	const piece = 1 << 20
	zeros := make([]byte, min(bytes, piece))
	for done := 0; done < bytes; done += piece {
		if err := device.Upload(at+driver.Addr(done), zeros[:min(piece, bytes-done)]); err != nil {
			return err
		}
	}
	return nil
}

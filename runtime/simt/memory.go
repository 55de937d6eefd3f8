package simt

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// An address is a region's number above an offset into it, so an access that strays from its allocation
// cannot land in another. Region 0 holds null. Two more stand for shared and local memory in generic addresses.
const (
	offsetBits   = 36
	offsetMask   = 1<<offsetBits - 1
	sharedRegion = 1
	localRegion  = 2
	firstRegion  = 3

	// quarantine is how many freed numbers wait before one is reused, so that a stale address faults.
	quarantine = 1024
	// assumedMemory stands in where the host does not say how much it has.
	assumedMemory = 16 << 30
)

// memory is a device's address space.
type memory struct {
	capacity int64
	check    bool
	closed   atomic.Bool
	// regions is indexed by region number. Running kernels read it without the lock.
	regions atomic.Pointer[[]atomic.Pointer[region]]

	mu    sync.Mutex
	used  int64
	next  uint64
	freed []uint64
}

func (m *memory) init(capacity int64, check bool) {
	m.capacity, m.check, m.next = capacity, check, firstRegion
	m.regions.Store(new(make([]atomic.Pointer[region], 64)))
}

// find returns the live region that an address points into or past, or nil.
func (m *memory) find(addr uint64) *region {
	if regions := *m.regions.Load(); addr>>offsetBits < uint64(len(regions)) {
		return regions[addr>>offsetBits].Load()
	}
	return nil
}

func (m *memory) allocate(bytes int, mapped bool) (*region, error) {
	if bytes < 0 {
		return nil, fmt.Errorf("simt: cannot allocate %d bytes", bytes)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed.Load() {
		return nil, errClosed
	}
	if room := min(m.capacity-m.used, offsetMask); int64(bytes) > room {
		return nil, fmt.Errorf("simt: allocating %d bytes with room for %d: %w", bytes, room, driver.ErrOutOfMemory)
	}
	r, err := newRegion(bytes, mapped, m.check)
	if err != nil {
		return nil, fmt.Errorf("simt: allocating %d bytes: %w: %w", bytes, driver.ErrOutOfMemory, err)
	}
	m.used += int64(bytes)
	number := m.takeNumber()
	r.addr = number << offsetBits
	(*m.regions.Load())[number].Store(r)
	return r, nil
}

func (m *memory) takeNumber() uint64 {
	if len(m.freed) > quarantine {
		number := m.freed[0]
		m.freed = m.freed[1:]
		return number
	}
	if old := *m.regions.Load(); m.next == uint64(len(old)) {
		grown := make([]atomic.Pointer[region], 2*len(old))
		for i := range old {
			grown[i].Store(old[i].Load())
		}
		m.regions.Store(&grown)
	}
	m.next++
	return m.next - 1
}

// release unlists a region and frees it. No kernel may be amid an access to it; a later one faults.
func (m *memory) release(addr driver.Addr, mapped bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed.Load() {
		return errClosed
	}
	r := m.find(uint64(addr))
	if r == nil || r.addr != uint64(addr) || r.mapped != mapped {
		return fmt.Errorf("simt: cannot free %#x: no such allocation", addr)
	}
	(*m.regions.Load())[r.addr>>offsetBits].Store(nil)
	m.freed = append(m.freed, r.addr>>offsetBits)
	m.used -= int64(r.size)
	return r.free()
}

func (m *memory) Alloc(bytes int) (driver.Addr, error) {
	r, err := m.allocate(bytes, false)
	if err != nil {
		return 0, err
	}
	return driver.Addr(r.addr), nil
}

func (m *memory) AllocMapped(bytes int) (driver.Mapped, error) {
	r, err := m.allocate(bytes, true)
	if err != nil {
		return driver.Mapped{}, err
	}
	return driver.Mapped{Host: r.bytes[:bytes:bytes], Addr: driver.Addr(r.addr)}, nil
}

func (m *memory) Free(addr driver.Addr) error { return m.release(addr, false) }

func (m *memory) FreeMapped(mapped driver.Mapped) error { return m.release(mapped.Addr, true) }

func (m *memory) Upload(to driver.Addr, data []byte) error {
	return m.transfer(to, len(data), func(r *region, offset uint64) { r.write(offset, data) })
}

func (m *memory) Download(data []byte, from driver.Addr) error {
	return m.transfer(from, len(data), func(r *region, offset uint64) { r.read(offset, data) })
}

// transfer calls do if the range lies within one allocation.
func (m *memory) transfer(at driver.Addr, bytes int, do func(r *region, offset uint64)) error {
	if m.closed.Load() {
		return errClosed
	}
	if bytes == 0 {
		return nil
	}
	r, offset := m.find(uint64(at)), uint64(at)&offsetMask
	if r == nil || offset+uint64(bytes) > r.size {
		return fmt.Errorf("simt: the %d bytes at %#x are not within one allocation", bytes, at)
	}
	do(r, offset)
	return nil
}

func (m *memory) Close() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed.Store(true)
	regions := *m.regions.Swap(new([]atomic.Pointer[region]))
	for i := range regions {
		if r := regions[i].Load(); r != nil {
			err = errors.Join(err, r.free())
		}
	}
	return err
}

package runtime

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// region is one allocation. The zero region is none.
type region struct {
	addr driver.Addr
	size int
	// host is set if the host can read the region.
	host []byte
}

func (r region) at(offset int) driver.Addr { return r.addr + driver.Addr(offset) }

// words returns mapped memory as the 64-bit words that kernels exchange.
func (r region) words() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(r.host))), r.size/8)
}

// memory keeps the allocations of a device within its limit.
type memory struct {
	driver driver.Device
	limit  int64
	// residence is nil unless the device is in resident mode. retired counts the bytes whose free it has put off.
	residence *residence
	retired   atomic.Int64

	mu   sync.Mutex
	used int64
	live map[driver.Addr]region
}

func (m *memory) room() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.limit - m.used
}

// Retired memory is reclaimed early once it passes both leastRetired and what is in use. That holds up new calls until
// the running ones end, so it is given up after a while.
const (
	leastRetired    = 64 << 20
	reclaimPatience = 10 * time.Millisecond
)

func (m *memory) alloc(ctx context.Context, size int, mapped bool) (region, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if int64(size) > m.limit-m.used {
		return region{}, &MemoryError{Need: m.used + int64(size), Limit: m.limit}
	}
	if m.retired.Load() > max(m.used, leastRetired) {
		patience, cancel := context.WithTimeout(ctx, reclaimPatience)
		_ = m.residence.reclaim(patience) // a failure of the kernel meets the next call again
		cancel()
	}
	retired := m.retired.Load()
	r, err := region{}, driver.ErrOutOfMemory
	if int64(size) <= m.limit-m.used-retired {
		r, err = m.take(size, mapped)
	}
	if errors.Is(err, driver.ErrOutOfMemory) && retired > 0 {
		if err = m.residence.reclaim(ctx); err == nil {
			r, err = m.take(size, mapped)
		}
	}
	if errors.Is(err, driver.ErrOutOfMemory) {
		err = &MemoryError{Need: m.used + int64(size), Limit: m.limit}
	}
	if err != nil {
		return region{}, err
	}
	if m.live == nil {
		m.live = map[driver.Addr]region{}
	}
	m.live[r.addr] = r
	m.used += int64(size)
	return r, nil
}

func (m *memory) take(size int, mapped bool) (region, error) {
	if mapped {
		both, err := m.driver.AllocMapped(size)
		return region{addr: both.Addr, size: size, host: both.Host}, err
	}
	addr, err := m.driver.Alloc(size)
	return region{addr: addr, size: size}, err
}

// replace frees a region and allocates another: of want bytes if it can, and of at least need.
func (m *memory) replace(ctx context.Context, r *region, need, want int, mapped bool) error {
	old := r.size
	if err := m.free(r); err != nil {
		return err
	}
	need = abi.Align(max(need, 1))
	// Near the limit an eighth stays free for the other regions, unless this one can grow in no other way.
	if room := m.room(); int64(want) > room {
		if want = int(room - room/8); want <= old+old/16 {
			want = int(room)
		}
	}
	for size := max(need, want&^(abi.ObjectAlign-1)); ; size = abi.Align(need + (size-need)/2) {
		var err error
		*r, err = m.alloc(ctx, size, mapped)
		// The device has less than the limit promised. Settle for less, but not for too little to repay a rerun.
		if !errors.Is(err, ErrOutOfMemory) || size-need <= max(need/8, abi.ObjectAlign) {
			return err
		}
	}
}

// free releases a region, if there is one, and zeroes it. No kernel may be using it.
func (m *memory) free(r *region) error {
	freed := *r
	if *r = (region{}); freed.size == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.live, freed.addr)
	m.used -= int64(freed.size)
	if m.residence == nil {
		return m.giveBack(freed)
	}
	m.retired.Add(int64(freed.size))
	return m.residence.retire(func() error {
		defer m.retired.Add(-int64(freed.size))
		return m.giveBack(freed)
	})
}

func (m *memory) giveBack(freed region) error {
	if freed.host != nil {
		return m.driver.FreeMapped(driver.Mapped{Host: freed.host, Addr: freed.addr})
	}
	return m.driver.Free(freed.addr)
}

// freeAll releases what is left when nothing else uses the device. It returns the first error.
func (m *memory) freeAll() (first error) {
	for _, r := range m.live {
		if err := m.free(&r); first == nil {
			first = err
		}
	}
	return first
}

package runtime

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// openResidence puts the device in resident mode.
func (d *Device) openResidence() error {
	s := *d.settings.Resident
	if s.Coordinators < 1 || s.Coordinators > abi.MaxCoordinators || s.Processors < 0 || s.Idle < 0 {
		return classed(ErrArgument, "resident mode takes 1 to %d coordinators, and no negative setting", abi.MaxCoordinators)
	}
	s.Processors = min(cmp.Or(s.Processors, d.settings.Blocks), d.info.Processors)
	s.Coordinators = min(s.Coordinators, s.Processors)
	r := &residence{
		driver: d.driver, settings: s, threads: d.settings.Threads, crowds: s.Processors == d.info.Processors,
		baton: make(chan struct{}, 1), left: make(chan struct{}, 1),
	}
	r.timer = time.AfterFunc(time.Hour, r.checkIdle)
	r.timer.Stop()
	d.residence, d.driver = r, beside{d.driver, r}
	return nil
}

// beside is a driver whose memory operations suit a kernel that does not end. None waits for a running call, unless
// memory has run out.
type beside struct {
	driver.Device
	*residence
}

func (b beside) Free(at driver.Addr) error {
	return b.retire(func() error { return b.Device.Free(at) })
}

func (b beside) FreeMapped(m driver.Mapped) error {
	return b.retire(func() error { return b.Device.FreeMapped(m) })
}

// retire frees at once unless the kernel is running, and else when it is next parked. Until then the address is not
// reused, so no cache of the kernel's can hold stale contents for it.
func (b beside) retire(free func() error) error {
	b.mu.Lock()
	if b.running || b.changing.Load() {
		b.retired = append(b.retired, free)
		b.mu.Unlock()
		return nil
	}
	b.users.add(nil, 1)
	b.mu.Unlock()
	defer b.leave(nil)
	return free()
}

func (b beside) Alloc(bytes int) (driver.Addr, error) { return reclaiming(b, bytes, b.Device.Alloc) }

func (b beside) AllocMapped(bytes int) (driver.Mapped, error) {
	return reclaiming(b, bytes, b.Device.AllocMapped)
}

// reclaiming tries an allocation that has failed once more, after the frees that were put off.
func reclaiming[T any](b beside, bytes int, alloc func(int) (T, error)) (T, error) {
	result, err := alloc(bytes)
	if !errors.Is(err, driver.ErrOutOfMemory) {
		return result, err
	}
	b.baton <- struct{}{}
	defer func() { <-b.baton }()
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.retired) == 0 {
		return result, err
	}
	if err := b.change(context.Background(), nil); err != nil {
		return result, err
	}
	return alloc(bytes)
}

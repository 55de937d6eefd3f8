package call

import (
	"context"
	"errors"

	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Downloader returns a function that copies from the device, for as long as that is open.
func (d *Device) Downloader(ctx context.Context) func(data []byte, from driver.Addr) error {
	return func(data []byte, from driver.Addr) error {
		if err := d.enter(refcount.AnyStripe); err != nil {
			return err
		}
		defer d.leave(refcount.AnyStripe)
		if err := ctx.Err(); err != nil {
			return err
		}
		return d.driver.Download(data, from)
	}
}

// Device returns the graph's device.
func (g *Graph) Device() *Device { return g.device }

// Derive keeps the graph open while derive makes another from it.
func (g *Graph) Derive(ctx context.Context, derive func(*storage.Graph, storage.Device) (*storage.Graph, error)) (next *Graph, err error) {
	err = g.Read(ctx, func(stored *storage.Graph, _ storage.Device) (err error) {
		next, err = g.device.NewGraph(ctx, func(device storage.Device) (*storage.Graph, error) { return derive(stored, device) })
		return err
	})
	return next, err
}

// storageDevice is the device as one operation of package storage sees it.
type storageDevice struct {
	ctx context.Context
	d   *Device
}

func (s storageDevice) Err() error { return s.d.interrupted(s.ctx) }

// Alloc takes the memory that is kept for later calls, if it must. Running calls are using theirs, so it waits for them.
func (s storageDevice) Alloc(bytes int) (memory.Region, error) {
	r, err := s.d.memory.Alloc(s.ctx, bytes, false)
	if !errors.Is(err, driver.ErrOutOfMemory) {
		return r, err
	}
	first, err := s.d.slots.take(s.ctx, nil, true)
	if err != nil {
		return r, err
	}
	defer s.d.slots.give(first, true)
	s.d.trim()
	return s.d.memory.Alloc(s.ctx, bytes, false)
}

func (s storageDevice) TryAlloc(bytes int, mapped bool) (memory.Region, error) {
	return s.d.memory.Alloc(s.ctx, bytes, mapped)
}

func (s storageDevice) Workshop() *storage.Workshop { return s.d.workshop }

// Pause stops a resident kernel for a change even if that leaves processors free. The change writes to arrays from the
// pool, whose earlier contents a kernel that has kept running may have in its read-only cache.
func (s storageDevice) Pause(loading bool) (resume func(), err error) {
	if s.d.resident == nil || loading && s.d.resident.Renews() {
		return func() {}, nil
	}
	if err := s.d.resident.Pause(s.ctx, refcount.AnyStripe); err != nil {
		return nil, err
	}
	return func() { s.d.resident.Resume(refcount.AnyStripe) }, nil
}

func (s storageDevice) Upload(to driver.Addr, data []byte) error { return s.d.driver.Upload(to, data) }

func (s storageDevice) Download(data []byte, from driver.Addr) error {
	return s.d.driver.Download(data, from)
}

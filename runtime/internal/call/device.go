// Package call runs queries on a device, and keeps the device and its graphs open for as long as that takes.
//
// A call goes through these steps:
//
//  1. It takes a slot. A device has a few, so only that many calls run at once.
//  2. It writes a request to the slot's workspace, which is the scratch memory that its calls share in turn.
//  3. It enters a lane, which keeps long calls from shutting short ones out. If it must wait for one, or for its kernel
//     to be loaded, it gives back the slot meanwhile.
//  4. It launches the query's kernel, or passes the request to a resident one, and waits for the reply.
//  5. If the reply asks for more memory, it grows a region of the workspace and goes back to step 2.
//  6. It gives back the slot, and returns a Result, which keeps the kernel's output until it is closed.
package call

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/gate"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
	"github.com/gfqlc/gfqlc/runtime/internal/resident"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// DefaultSlots is the most calls that run at once. Each needs a workspace, and one alone can fill the processors.
const DefaultSlots = 8

// Device is an open device with all that calls on it share.
type Device struct {
	driver   driver.Device
	info     driver.Info
	settings tuning.Settings
	memory   *memory.Allocator
	kernels  module.Cache
	workshop *storage.Workshop
	// resident is nil unless the device is in resident mode. residentTakesAll is set if its kernel leaves too few
	// processors for a launch in the main lane.
	resident         *resident.Manager
	residentTakesAll bool
	slots            slots
	// reserve is the number of processors that launches in the main lane, and a resident kernel, leave free.
	reserve             int
	launches, residents lanes
	// queued counts the calls that wait for a lane.
	queued atomic.Int64
	frees  lateFrees

	// operations counts what Close must wait for. Once closed is set, each that ends notifies ended.
	operations refcount.Counter
	closed     atomic.Bool
	ended      chan struct{}
	// results counts those that are open. Once Close has set drained, the last to be closed releases the driver.
	results           refcount.Counter
	drained, released atomic.Bool

	// mu guards the spare results that no slot has room for.
	mu     sync.Mutex
	spares [placements][]*Result
}

var (
	errDeviceClosed = failure.New(failure.ErrClosed, "the device is closed")
	errGraphClosed  = failure.New(failure.ErrClosed, "the graph is closed")
)

// Open takes over the settings' Driver, unless it fails.
func Open(settings tuning.Settings) (*Device, error) {
	d := &Device{driver: settings.Driver, info: settings.Driver.Info(), settings: settings, ended: make(chan struct{}, 1)}
	d.reserve, d.frees.device = reserveOf(d.info.GPU, d.info.Processors), d
	d.settings.Blocks = cmp.Or(settings.Blocks, d.info.Processors-d.reserve)
	slots := DefaultSlots
	if settings.Resident != nil {
		var err error
		if slots, err = d.openResident(*settings.Resident); err != nil {
			return nil, err
		}
	}
	d.slots.open(slots)
	if d.launches = newLanes(gate.New(mainSlots(slots)), d.info.GPU); d.reserve > 0 {
		d.launches.main = gate.New(1) // the blocks of a second kernel would take the reserve
	}
	var deferrer memory.Deferrer
	if d.resident != nil || d.reserve > 0 {
		deferrer = &d.frees
	}
	d.memory = memory.NewAllocator(d.driver, cmp.Or(settings.MemoryLimit, d.info.Memory, math.MaxInt64), deferrer)
	d.workshop = storage.NewWorkshop(d.driver, d.memory, settings.AlwaysMerge)
	return d, nil
}

// gpuLease keeps other libraries waiting for less than 5 ms, even if a timer is late. A renewal slows the two or
// three calls after it, which at this rate stay outside the 99th percentile.
const gpuLease = 3 * time.Millisecond

// openResident returns the number of coordinators.
func (d *Device) openResident(s tuning.Resident) (int, error) {
	if s.Coordinators < 1 || s.Coordinators > abi.MaxCoordinators || s.Processors < 0 || s.Idle < 0 {
		return 0, failure.New(failure.ErrArgument, "resident mode takes 1 to %d coordinators, and no negative setting", abi.MaxCoordinators)
	}
	usable := d.info.Processors - d.reserve
	s.Processors = min(cmp.Or(s.Processors, d.settings.Blocks), usable)
	s.Coordinators = min(s.Coordinators, s.Processors)
	if d.info.GPU {
		s.Lease = cmp.Or(s.Lease, gpuLease)
	}
	if d.residentTakesAll = s.Processors == usable; d.reserve > 0 {
		if d.residentTakesAll = usable-s.Processors < usable/4; !d.residentTakesAll {
			d.settings.Blocks = min(d.settings.Blocks, usable-s.Processors)
		}
	}
	d.residents = newLanes(gate.New(mainSlots(s.Coordinators)), d.info.GPU)
	d.resident = resident.NewManager(d.driver, s, d.settings.Threads, d.residents.main)
	return s.Coordinators, nil
}

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

// Close is runtime.Device.Close.
func (d *Device) Close() (err error) {
	if d.closed.Swap(true) {
		return nil
	}
	for i := range d.slots.all {
		if w := d.slots.all[i].workspace.Load(); w != nil {
			w.cancel(anyRequest)
		}
	}
	for !d.operations.IsZero() {
		<-d.ended
	}
	if d.resident != nil {
		err = d.resident.Close()
	}
	d.trim()
	d.drained.Store(true)
	return errors.Join(err, d.releaseIfUnused())
}

func (d *Device) releaseIfUnused() error {
	if !d.drained.Load() || !d.results.IsZero() || d.released.Swap(true) {
		return nil
	}
	d.trim() // a cell that is kept beyond its result must find no memory, rather than memory that is unmapped
	return errors.Join(d.kernels.UnloadAll(), d.workshop.Close(), d.memory.FreeAll(), d.driver.Close())
}

// enter starts an operation, which ends with leave.
func (d *Device) enter(stripe refcount.Stripe) error {
	if d.operations.Add(stripe, 1); d.closed.Load() {
		d.leave(stripe)
		return errDeviceClosed
	}
	return nil
}

func (d *Device) leave(stripe refcount.Stripe) {
	if d.operations.Add(stripe, -1); d.closed.Load() {
		refcount.Notify(d.ended)
	}
}

// interrupted returns why an operation should stop, if it should.
func (d *Device) interrupted(ctx context.Context) error {
	if d.closed.Load() {
		return errDeviceClosed
	}
	return ctx.Err()
}

package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// This file decides how large a workspace's regions start, and how they grow. A kernel cannot allocate: it stops and
// replies with the region that was too small, and the query runs again: with a larger region or, where memory is scarce
// and the kernel can make do, with smaller windows.

// smallRegion is the first size of the mailbox and the input, and what a region may start with at the least.
const smallRegion = 4 << 10

// allocateScratch gives each region that has no memory its first size.
func (w *workspace) allocateScratch(out *Result) error {
	d := w.device
	for _, first := range []struct {
		region *memory.Region
		size   int
		mapped bool
	}{
		{&w.input, smallRegion, true},
		{&out.Region, w.firstSize(d.settings.Output, 4<<20, 256<<10, 64), out.placement == OnHost},
		{&w.heap, w.firstSize(d.settings.Heap, 32<<20, 1<<20, 32), false},
		{&w.arena, w.firstSize(d.settings.Arena, 256<<20, 8<<20, 8), false},
	} {
		if first.region.Size == 0 {
			if err := w.resize(first.region, min(first.size, smallRegion), first.size, first.mapped); err != nil {
				return err
			}
		}
	}
	return nil
}

// firstSize returns the setting if there is one, else the default for the kind of device, cut down to a share of the
// free memory.
func (w *workspace) firstSize(setting, gpu, cpu int, share int64) int {
	size := cpu
	if w.device.info.GPU {
		size = gpu
	}
	return cmp.Or(setting, int(max(smallRegion, min(int64(size), w.room()/share))))
}

const (
	// The first abi.RequestWindow keeps a GPU busy for tens of microseconds a task, and a CPU's rows in its cache.
	gpuWindow, cpuWindow = 1 << 22, 1 << 17
	windowShrink         = 16
	// abi.RequestFreeWindow is so many of those. It does not shrink, since that would save nothing.
	freeWindows = 16
	// A region grows beyond these only if it must, and not for the sake of larger windows.
	gpuPlenty, cpuPlenty = 2 << 30, 64 << 20
	// mostGrowth bounds the factor by which a region grows on an estimate, which may be far too high.
	mostGrowth      = 8
	beyondAnyDevice = 1 << 50
)

func (d *Device) firstWindow() uint64 {
	if d.info.GPU {
		return uint64(cmp.Or(d.settings.Window, gpuWindow))
	}
	return uint64(cmp.Or(d.settings.Window, cpuWindow))
}

// startCall gives a call its quota and its first window. If the last one had to take smaller windows, it enlarges the arena too.
func (w *workspace) startCall(p *prepared) error {
	if err := w.startQuota(p); err != nil {
		return err
	}
	cramped := w.cramped
	w.window, w.cramped = p.windows.recall(w.device.firstWindow()), false
	if !cramped || w.size(&w.arena) == 0 || w.isPlenty(&w.arena) {
		return nil
	}
	return w.resize(&w.arena, w.size(&w.arena), 2*w.size(&w.arena), false)
}

// windowMemory spares the calls of a query from each failing their way down to the window that fits. It forgets after a
// few, since other parameters may allow larger ones.
type windowMemory struct {
	window atomic.Uint64
	uses   atomic.Int64
}

func (m *windowMemory) remember(window uint64) {
	m.window.Store(window)
	m.uses.Store(16)
}

func (m *windowMemory) recall(otherwise uint64) uint64 {
	if m.uses.Load() > 0 && m.uses.Add(-1) >= 0 {
		return m.window.Load()
	}
	return otherwise
}

// isPlenty reports whether a region is as large as windows are worth.
func (w *workspace) isPlenty(r *memory.Region) bool {
	plenty := int64(cpuPlenty)
	if w.device.info.GPU {
		plenty = gpuPlenty
	}
	return int64(2*w.size(r)) > min(plenty, (w.room()+int64(w.size(r)))/4)
}

func asksForMemory(code uint64) bool {
	return code >= abi.CodeNeedArena && code <= abi.CodeTooManyRecords
}

// satisfy answers a reply that asksForMemory, so that the query can run again.
func (w *workspace) satisfy(p *prepared, reply []uint64, out *Result) error {
	code, demand, estimate := reply[abi.ReplyCode], reply[abi.ReplyDemand], min(reply[abi.ReplyEstimate], beyondAnyDevice)
	var step abi.Step
	if at := reply[abi.ReplyStep]; at < uint64(len(p.Steps)) {
		step = p.Steps[at]
	}
	r, mapped := &w.arena, false
	switch code {
	case abi.CodeNeedHeap, abi.CodeOutgrewHeap:
		r = &w.heap
	case abi.CodeNeedOutput:
		r, mapped = &out.Region, out.placement == OnHost
	}
	need, available := int64(min(max(demand, uint64(w.size(r))+abi.ObjectAlign), beyondAnyDevice)), w.room()+int64(w.size(r))
	mayGrow := code != abi.CodeNeedWindow && need <= available
	mayShrink := w.window > 1 && (code == abi.CodeNeedWindow || step.InWindow && (code == abi.CodeNeedArena || code == abi.CodeNeedHeap))
	switch {
	case mayShrink && (!mayGrow || w.window > windowShrink*windowShrink && w.isPlenty(r)):
		if w.window = max(w.window/windowShrink, 1); w.quota.limit == w.device.settings.CallMemoryLimit {
			p.windows.remember(w.window)
		}
		return nil
	case code == abi.CodeNeedWindow, code == abi.CodeTooManyRecords && mayGrow:
		step.Kind, step.Message = abi.FaultLimit, fmt.Sprintf("%s would hold more than %d rows at once", step.Message, abi.MaxRecords)
		return &Fault{p.Name, step.Fault}
	case !mayGrow && r != &w.arena && need <= available+int64(w.size(&w.arena)/2):
		// The arena grows on guesses, and may do with less. It never takes memory back, so this ends.
		spare := w.size(&w.arena) - int(max(need-available, int64(w.size(&w.arena)/8)))
		if err := w.resize(&w.arena, spare/2, spare, false); err != nil {
			return err
		}
	}
	err := w.grow(r, demand, estimate, mapped)
	if short, ok := errors.AsType[*memory.Error](err); ok && step.Message != "" {
		short.Step = fmt.Sprintf("%s at %s:%d:%d", step.Message, step.File, step.Line, step.Column)
		if likely := short.Limit - available + int64(estimate); likely > short.Need {
			short.Estimate = likely
		}
	}
	return err
}

// grow enlarges a region that proved too small. A demand is only a lower bound, hence the margin and the doubling.
func (w *workspace) grow(r *memory.Region, demand, estimate uint64, mapped bool) error {
	need := max(int(min(demand, beyondAnyDevice)), w.size(r)+1)
	likely := int(min(estimate+estimate/8, mostGrowth*uint64(w.size(r))))
	return w.resize(r, need, max(need+need/4, 2*w.size(r), likely), mapped)
}

// resize gives a region want bytes if it can, and at least need. It keeps none of the contents.
func (w *workspace) resize(r *memory.Region, need, want int, mapped bool) error {
	if part := w.part(r); part != nil {
		return w.resizeWithin(part, r, need, want, mapped)
	}
	return w.reallocate(r, need, want, mapped)
}

func (w *workspace) reallocate(r *memory.Region, need, want int, mapped bool) error {
	return w.detach(func(ctx context.Context) error {
		if err := w.awaitLaunch(); err != nil {
			return err
		}
		return replace(ctx, w.device.memory, r, need, want, mapped)
	})
}

func replace(ctx context.Context, allocator *memory.Allocator, r *memory.Region, need, want int, mapped bool) error {
	old := r.Size
	if err := allocator.Free(r); err != nil {
		return err
	}
	need = abi.Align(max(need, 1))
	want = fit(want, old, allocator.Room())
	for size := max(need, want&^(abi.ObjectAlign-1)); ; size = abi.Align(need + (size-need)/2) {
		var err error
		*r, err = allocator.Alloc(ctx, size, mapped)
		// The device has less than the limit promised. Settle for less, but not for too little to repay a rerun.
		if !errors.Is(err, driver.ErrOutOfMemory) || size-need <= max(need/8, abi.ObjectAlign) {
			return err
		}
	}
}

// fit cuts the wanted size of a region down to the room. An eighth then stays free for the other regions, unless this
// one can grow in no other way.
func fit(want, old int, room int64) int {
	if int64(want) <= room {
		return want
	}
	if most := int(room - room/8); most > old+old/16 {
		return most
	}
	return int(room)
}

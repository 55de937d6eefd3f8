package call

import (
	"cmp"
	"context"
	"errors"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// This file decides how large a workspace's regions start, and how they grow. A kernel cannot allocate: it stops and
// replies with the region that was too small, and the query runs again.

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
		{&out.Region, d.firstSize(d.settings.Output, 4<<20, 256<<10, 64), out.placement == OnHost},
		{&w.heap, d.firstSize(d.settings.Heap, 32<<20, 1<<20, 32), false},
		{&w.arena, d.firstSize(d.settings.Arena, 256<<20, 8<<20, 8), false},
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
func (d *Device) firstSize(setting, gpu, cpu int, share int64) int {
	size := cpu
	if d.info.GPU {
		size = gpu
	}
	return cmp.Or(setting, int(max(smallRegion, min(int64(size), d.memory.Room()/share))))
}

func asksForMemory(code uint64) bool {
	return code == abi.CodeNeedArena || code == abi.CodeNeedHeap || code == abi.CodeNeedOutput
}

// satisfy answers a reply that asksForMemory, so that the query can run again.
func (w *workspace) satisfy(reply []uint64, out *Result) error {
	switch demand := reply[abi.ReplyDemand]; reply[abi.ReplyCode] {
	case abi.CodeNeedArena:
		return w.grow(&w.arena, demand, false)
	case abi.CodeNeedHeap:
		return w.grow(&w.heap, demand, false)
	default:
		return w.grow(&out.Region, demand, out.placement == OnHost)
	}
}

// grow enlarges a region that proved too small. A demand is only a lower bound, hence the margin and the doubling.
func (w *workspace) grow(r *memory.Region, demand uint64, mapped bool) error {
	const beyondAnyDevice = 1 << 50
	need := max(int(min(demand, beyondAnyDevice)), r.Size+1)
	return w.resize(r, need, max(need+need/4, 2*r.Size), mapped)
}

// resize frees a region and allocates another: of want bytes if it can, and of at least need.
func (w *workspace) resize(r *memory.Region, need, want int, mapped bool) error {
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
	// Near the limit an eighth stays free for the other regions, unless this one can grow in no other way.
	if room := allocator.Room(); int64(want) > room {
		if want = int(room - room/8); want <= old+old/16 {
			want = int(room)
		}
	}
	for size := max(need, want&^(abi.ObjectAlign-1)); ; size = abi.Align(need + (size-need)/2) {
		var err error
		*r, err = allocator.Alloc(ctx, size, mapped)
		// The device has less than the limit promised. Settle for less, but not for too little to repay a rerun.
		if !errors.Is(err, driver.ErrOutOfMemory) || size-need <= max(need/8, abi.ObjectAlign) {
			return err
		}
	}
}

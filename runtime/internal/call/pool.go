package call

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// Placement says what memory a kernel writes its result to.
type Placement int

// The placements.
const (
	OnHost Placement = iota // mapped memory
	OnDevice
	placements
)

// Result is the output of a call. Results are pooled apart from workspaces, so that a slow reader holds neither a
// workspace nor a slot.
type Result struct {
	output.Table
	// Faults is abi.ReplyFaults, and Events is the log of a profiled kernel.
	Faults uint64
	Events []abi.Event

	device    *Device
	placement Placement
	// slot is the one that it was borrowed in.
	slot *slot
}

// Driver can read the result while it is open, even if the device is closed.
func (r *Result) Driver() driver.Device { return r.device.driver }

// Close hands the result to later calls. It must be called exactly once.
func (r *Result) Close() {
	r.Reset()
	r.Events = nil
	d, own := r.device, r.slot
	if other := own.spare[r.placement].Swap(r); other != nil {
		d.mu.Lock()
		d.spares[other.placement] = append(d.spares[other.placement], other)
		d.mu.Unlock()
	}
	d.results.Add(own.stripe(), -1)
	_ = d.releaseIfUnused() // an error here belongs to a Device.Close that has returned
}

// borrow returns a slot's workspace and a result to fill, which have no memory yet if they are new.
func (d *Device) borrow(own *slot, placement Placement) (*workspace, *Result) {
	w, out := own.workspace.Load(), own.spare[placement].Swap(nil)
	if w == nil {
		w = &workspace{device: d, slot: own}
		own.workspace.Store(w)
	}
	if out == nil {
		out = d.spareResult(placement)
	}
	out.slot = own
	d.results.Add(own.stripe(), 1)
	return w, out
}

func (d *Device) spareResult(placement Placement) *Result {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := len(d.spares[placement]) - 1
	if last < 0 {
		return &Result{device: d, placement: placement}
	}
	out := d.spares[placement][last]
	d.spares[placement] = slices.Delete(d.spares[placement], last, last+1)
	return out
}

// discard frees a workspace whose slot the caller holds. Errors are dropped: they would only repeat that of the
// failed launch, if any, which made it unfit.
func (d *Device) discard(w *workspace) {
	w.slot.workspace.Store(nil)
	if w.stream != nil {
		_ = w.stream.Wait()
		_ = w.stream.Close()
	}
	for _, r := range []*memory.Region{&w.mailbox, &w.control, &w.arena, &w.heap, &w.input, &w.marks} {
		_ = d.memory.Free(r)
	}
}

// trim frees the memory that is being kept for later calls. The caller holds every slot, or the device is closed.
func (d *Device) trim() {
	_ = d.workshop.Trim()
	d.mu.Lock()
	spares := slices.Concat(d.spares[:]...)
	clear(d.spares[:])
	d.mu.Unlock()
	for i := range d.slots.all {
		s := &d.slots.all[i]
		if w := s.workspace.Load(); w != nil {
			d.discard(w)
		}
		for placement := range placements {
			spares = append(spares, s.spare[placement].Swap(nil))
		}
	}
	for _, out := range spares {
		if out != nil {
			_ = d.memory.Free(&out.Region)
		}
	}
}

// holdsMemoryBeside reports whether trim would free anything but what the call in one slot has borrowed.
func (d *Device) holdsMemoryBeside(own *slot) bool {
	for i := range d.slots.all {
		s := &d.slots.all[i]
		if s != own && s.workspace.Load() != nil || s.spare[OnHost].Load() != nil || s.spare[OnDevice].Load() != nil {
			return true
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.spares[OnHost])+len(d.spares[OnDevice]) > 0 || d.workshop.HoldsMemory()
}

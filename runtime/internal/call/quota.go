package call

import (
	"context"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// A quota keeps one call within its memory limit. The workspace may be larger, from earlier calls, so the kernel is
// told of only a part of each region. The zero quota sets no limit.
type quota struct {
	limit int64
	// marks is what the query needs of that region. The others are the parts of theirs that the call may use.
	marks, arena, heap, output int
}

type limitKey struct{}

// WithLimit is runtime.LimitMemory.
func WithLimit(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, limitKey{}, bytes)
}

// startQuota gives a call its limit, if it has one. Most goes to the arena, since only that can give memory up later.
func (w *workspace) startQuota(p *prepared) error {
	limit, own := w.ctx.Value(limitKey{}).(int64)
	if !own {
		limit = w.device.settings.CallMemoryLimit
	}
	if w.quota = (quota{}); limit == 0 {
		return nil
	}
	left := int(min(limit, beyondAnyDevice)) - p.markBytes
	if least := 4 * smallRegion; left < least {
		return &memory.Error{Need: int64(p.markBytes + least), Limit: limit, OfCall: true}
	}
	part := max(left/16, smallRegion) &^ (abi.ObjectAlign - 1)
	w.quota = quota{limit, p.markBytes, min(w.arena.Size, (left-2*part)&^(abi.ObjectAlign-1)), min(w.heap.Size, part), min(w.output.Size, part)}
	return nil
}

// part returns where the quota has the size of a region, or nil if it does not bound that.
func (w *workspace) part(r *memory.Region) *int {
	switch {
	case w.quota.limit == 0:
		return nil
	case r == &w.arena:
		return &w.quota.arena
	case r == &w.heap:
		return &w.quota.heap
	case r == w.output:
		return &w.quota.output
	default:
		return nil
	}
}

// size returns how much of a region the call may use.
func (w *workspace) size(r *memory.Region) int {
	if part := w.part(r); part != nil {
		return min(*part, r.Size)
	}
	return r.Size
}

func (q *quota) room() int64 { return q.limit - int64(q.marks+q.arena+q.heap+q.output) }

// room returns how much more memory the call may have.
func (w *workspace) room() int64 {
	if w.quota.limit == 0 {
		return w.device.memory.Room()
	}
	return min(w.device.memory.Room(), w.quota.room())
}

// resizeWithin is resize for a region that the quota bounds. It allocates only if the region has too little to spare.
func (w *workspace) resizeWithin(part *int, r *memory.Region, need, want int, mapped bool) error {
	most := int(min(w.quota.room(), beyondAnyDevice)+int64(*part)) &^ (abi.ObjectAlign - 1)
	if need = abi.Align(need); need > most {
		return &memory.Error{Need: w.quota.limit + int64(need-most), Limit: w.quota.limit, OfCall: true}
	}
	want = max(need, fit(want, *part, int64(most))&^(abi.ObjectAlign-1))
	// A region that shrinks for lack of the device's memory must really give it up.
	if want > r.Size || want < *part && w.device.memory.Room() < w.quota.room() {
		if err := w.reallocate(r, need, want, mapped); err != nil {
			return err
		}
	}
	*part = min(want, r.Size)
	return nil
}

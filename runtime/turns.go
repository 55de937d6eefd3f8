package runtime

import (
	"context"
	"slices"
	"sync"
	"time"
)

// turns limits the calls that run at once. A call takes one turn, or all of them when it needs all the memory.
//
// Waking a goroutine takes longer than a short call. So while others wait, a turn that is given back may be taken
// again by whoever is running, as with a sync.Mutex. The waiters still move up in order: one at least every
// turnSlice, at once if half the turns lie idle, and by a timer if the callers have not come back.
type turns struct {
	all int

	mu      sync.Mutex
	free    int
	waiters []*waiter
	// served is when a waiter last got its turn.
	served time.Time
	// timer is set while it runs.
	timer *time.Timer
}

type waiter struct {
	count  int
	served chan struct{}
}

const turnSlice = 100 * time.Microsecond

func (t *turns) take(ctx context.Context, count int) error {
	t.mu.Lock()
	if t.free >= count && (len(t.waiters) == 0 || t.waiters[0].count == 1) {
		t.free -= count
		t.mu.Unlock()
		return nil
	}
	w := &waiter{count, make(chan struct{})}
	t.waiters = append(t.waiters, w)
	t.mu.Unlock()
	select {
	case <-w.served:
		return nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.waiters, w); i >= 0 {
		t.waiters = slices.Delete(t.waiters, i, i+1)
	} else {
		t.free += count
	}
	t.serve(0)
	return ctx.Err()
}

func (t *turns) give(count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.free += count; len(t.waiters) == 0 {
		return
	}
	if time.Since(t.served) >= turnSlice {
		t.serve(0)
	} else {
		t.serve(t.all / 2)
	}
	if t.timer == nil && t.free > 0 && len(t.waiters) > 0 {
		t.timer = time.AfterFunc(turnSlice, t.serveLate)
	}
}

func (t *turns) serveLate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = nil
	t.serve(0)
}

// serve gives waiters their turns, in order, until no more than spare are free.
func (t *turns) serve(spare int) {
	for len(t.waiters) > 0 && t.free > spare && t.free >= t.waiters[0].count {
		w := t.waiters[0]
		t.waiters, t.free, t.served = slices.Delete(t.waiters, 0, 1), t.free-w.count, time.Now()
		close(w.served)
	}
}

package runtime

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A turn is the right to run a call, with what one call leaves for the next.
type turn struct {
	// number is also that of its coordinator, in resident mode.
	number int
	held   atomic.Bool
	// awaited is set if its holder came through the queue.
	awaited bool
	// Only the holder changes workspace. spare has an output whose result is closed.
	workspace atomic.Pointer[workspace]
	spare     [homes]atomic.Pointer[output]
	_         [cacheLines]byte
}

// turns limits the calls that run at once. A call takes one turn, or all of them when it needs all the memory.
//
// Waking a goroutine takes longer than a short call. So while others wait, a turn that is given back may be taken
// again by whoever is running, as with a sync.Mutex. The waiters still move up in order: at least one every
// turnSlice, at once if half the turns lie idle, and by a timer if the callers have not come back.
type turns struct {
	all []turn
	// recent has, for each core, the turn that it had last.
	recent sync.Pool
	opened time.Time

	// These change only under mu. reserved is set while the first waiter wants all turns, and servedAt is when one
	// last got its turn, from opened.
	waiting, reserved, timing atomic.Bool
	servedAt                  atomic.Int64
	_                         [cacheLines]byte

	mu      sync.Mutex
	waiters []*waiter
}

type waiter struct {
	wants  int
	has    []*turn
	served chan struct{}
}

const turnSlice = 500 * time.Microsecond

func (t *turns) open(count int) {
	t.all, t.opened = make([]turn, count), time.Now().Add(-turnSlice)
	for i := range t.all {
		t.all[i].number = i
	}
}

// favourite returns the turn whose memory this core is likeliest to have cached.
func (t *turns) favourite() *turn {
	if recent, ok := t.recent.Get().(*turn); ok {
		return recent
	}
	return &t.all[0]
}

func (one *turn) seize() bool { return !one.held.Load() && one.held.CompareAndSwap(false, true) }

func (t *turns) seizeAny() *turn {
	for i := range t.all {
		if t.all[i].seize() {
			return &t.all[i]
		}
	}
	return nil
}

// take returns one turn. If all is set, the caller holds the others too.
func (t *turns) take(ctx context.Context, favourite *turn, all bool) (*turn, error) {
	if all {
		return t.await(ctx, len(t.all))
	}
	if !t.reserved.Load() {
		if favourite.seize() {
			return favourite, nil
		}
		if one := t.seizeAny(); one != nil {
			return one, nil
		}
	}
	return t.await(ctx, 1)
}

func (t *turns) await(ctx context.Context, count int) (*turn, error) {
	w := &waiter{wants: count, served: make(chan struct{})}
	t.mu.Lock()
	t.setWaiters(append(t.waiters, w))
	t.serve(0) // a turn may have come back before waiting was set
	t.mu.Unlock()
	select {
	case <-w.served:
		w.has[0].awaited = true
		return w.has[0], nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setWaiters(slices.DeleteFunc(t.waiters, func(other *waiter) bool { return other == w }))
	for _, one := range w.has {
		one.held.Store(false)
	}
	t.serve(0)
	return nil, ctx.Err()
}

// give undoes take.
func (t *turns) give(one *turn, all bool) {
	awaited := one.awaited
	one.awaited = false
	t.recent.Put(one)
	if all {
		for i := range t.all {
			t.all[i].held.Store(false)
		}
	} else {
		one.held.Store(false)
	}
	if !t.waiting.Load() {
		return
	}
	due := t.reserved.Load() || time.Since(t.opened)-time.Duration(t.servedAt.Load()) >= turnSlice
	if !due && !awaited && t.timing.Load() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if due {
		t.serve(0)
	} else {
		t.serve(len(t.all) / 2)
	}
	if len(t.waiters) > 0 && !t.timing.Swap(true) {
		time.AfterFunc(turnSlice, t.serveLate)
	}
}

func (t *turns) serveLate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timing.Store(false)
	t.serve(0)
}

func (t *turns) setWaiters(waiters []*waiter) {
	t.waiters = waiters
	t.waiting.Store(len(waiters) > 0)
	t.reserved.Store(len(waiters) > 0 && waiters[0].wants > 1)
}

// serve gives waiters their turns, in order, until no more than spare are free.
func (t *turns) serve(spare int) {
	for len(t.waiters) > 0 && (spare == 0 || t.reserved.Load() || t.free() > spare) {
		w, one := t.waiters[0], t.seizeAny()
		if one == nil {
			return
		}
		if w.has = append(w.has, one); len(w.has) == w.wants {
			t.setWaiters(slices.Delete(t.waiters, 0, 1))
			t.servedAt.Store(int64(time.Since(t.opened)))
			close(w.served)
		}
	}
}

func (t *turns) free() (count int) {
	for i := range t.all {
		if !t.all[i].held.Load() {
			count++
		}
	}
	return count
}

package call

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
)

// A slot is the right to run a call, with what one call leaves for the next.
type slot struct {
	// number is also that of its coordinator, in resident mode.
	number int
	held   atomic.Bool
	// awaited is set if its holder came through the queue.
	awaited bool
	// Only the holder changes workspace. spare has a result that is closed.
	workspace atomic.Pointer[workspace]
	spare     [placements]atomic.Pointer[Result]
	counts    counts
	_         [refcount.CacheLines]byte
}

func (one *slot) stripe() refcount.Stripe { return refcount.Stripe(one.number) }

// slots limits the calls that run at once. A call takes one slot, or all of them when it needs all the memory.
//
// Waking a goroutine takes longer than a short call. So while others wait, a slot that is given back may be taken
// again by whoever is running, as with a sync.Mutex. The waiters still move up in order: at least one every
// timeSlice, at once if half the slots lie idle, and by a timer if the callers have not come back.
type slots struct {
	all []slot
	// recent has, for each core, the slot that it had last.
	recent sync.Pool
	opened time.Time

	// These change only under mu. waiting is set while there are waiters, reserved while the first wants all slots, and
	// timing while the timer runs. servedAt is when a waiter last got its slot, from opened.
	waiting, reserved, timing atomic.Bool
	servedAt                  atomic.Int64
	_                         [refcount.CacheLines]byte

	mu      sync.Mutex
	waiters []*waiter
}

type waiter struct {
	wants  int
	has    []*slot
	served chan struct{}
}

const timeSlice = 500 * time.Microsecond

func (s *slots) open(count int) {
	s.all, s.opened = make([]slot, count), time.Now().Add(-timeSlice)
	for i := range s.all {
		s.all[i].number = i
	}
}

// preferred returns the slot whose memory this core is likeliest to have cached.
func (s *slots) preferred() *slot {
	if recent, ok := s.recent.Get().(*slot); ok {
		return recent
	}
	return &s.all[0]
}

// last returns the slot that is the last to be taken, and that no core prefers.
func (s *slots) last() *slot { return &s.all[len(s.all)-1] }

func (one *slot) try() bool { return !one.held.Load() && one.held.CompareAndSwap(false, true) }

func (s *slots) tryAny() *slot {
	for i := range s.all {
		if s.all[i].try() {
			return &s.all[i]
		}
	}
	return nil
}

// tryTake is take if that need not wait, and else returns nil.
func (s *slots) tryTake(preferred *slot, all bool) *slot {
	switch {
	case all || s.reserved.Load():
		return nil
	case preferred.try():
		return preferred
	default:
		return s.tryAny()
	}
}

// take returns one slot. If all is set, the caller holds the others too.
func (s *slots) take(ctx context.Context, preferred *slot, all bool) (*slot, error) {
	if all {
		return s.await(ctx, len(s.all))
	}
	if one := s.tryTake(preferred, false); one != nil {
		return one, nil
	}
	return s.await(ctx, 1)
}

func (s *slots) await(ctx context.Context, count int) (*slot, error) {
	w := &waiter{wants: count, served: make(chan struct{})}
	s.mu.Lock()
	s.setWaiters(append(s.waiters, w))
	s.serve(0) // a slot may have come back before waiting was set
	s.mu.Unlock()
	select {
	case <-w.served:
		w.has[0].awaited = true
		return w.has[0], nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setWaiters(slices.DeleteFunc(s.waiters, func(other *waiter) bool { return other == w }))
	for _, one := range w.has {
		one.held.Store(false)
	}
	s.serve(0)
	return nil, ctx.Err()
}

// give undoes take.
func (s *slots) give(one *slot, all bool) {
	awaited := one.awaited
	one.awaited = false
	if one != s.last() {
		s.recent.Put(one)
	}
	if all {
		for i := range s.all {
			s.all[i].held.Store(false)
		}
	} else {
		one.held.Store(false)
	}
	if !s.waiting.Load() {
		return
	}
	due := s.reserved.Load() || time.Since(s.opened)-time.Duration(s.servedAt.Load()) >= timeSlice
	if !due && !awaited && s.timing.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if due {
		s.serve(0)
	} else {
		s.serve(len(s.all) / 2)
	}
	if len(s.waiters) > 0 && !s.timing.Swap(true) {
		time.AfterFunc(timeSlice, s.serveLate)
	}
}

func (s *slots) serveLate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timing.Store(false)
	s.serve(0)
}

func (s *slots) setWaiters(waiters []*waiter) {
	s.waiters = waiters
	s.waiting.Store(len(waiters) > 0)
	s.reserved.Store(len(waiters) > 0 && waiters[0].wants > 1)
}

// serve gives waiters their slots, in order, until no more than spare are free.
func (s *slots) serve(spare int) {
	for len(s.waiters) > 0 && (spare == 0 || s.reserved.Load() || s.free() > spare) {
		w, one := s.waiters[0], s.tryAny()
		if one == nil {
			return
		}
		if w.has = append(w.has, one); len(w.has) == w.wants {
			s.setWaiters(slices.Delete(s.waiters, 0, 1))
			s.servedAt.Store(int64(time.Since(s.opened)))
			close(w.served)
		}
	}
}

func (s *slots) free() (count int) {
	for i := range s.all {
		if !s.all[i].held.Load() {
			count++
		}
	}
	return count
}

func (s *slots) queued() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiters)
}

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
//
// A slot that goes to a sleeper is idle until that wakes. So a waiter is roused ahead of its turn, and claims the next
// free slot once it runs.
type slots struct {
	all []slot
	// recent has, for each core, the slot that it had last.
	recent sync.Pool
	opened time.Time
	// lastSetAside keeps the last slot out of recent.
	lastSetAside atomic.Bool

	// These change only under mu. waiting is set while there are waiters, and timing while the timer runs. The first
	// waiter decides the others: whether it is roused, has claimed the next slot, or has reserved them all.
	waiting, timing, roused, claimed, reserved atomic.Bool
	// servedAt is when a waiter last got its slot, from opened.
	servedAt atomic.Int64
	_        [refcount.CacheLines]byte

	mu      sync.Mutex
	waiters []*waiter
}

type waiter struct {
	wants          int
	has            []*slot
	roused, claims bool
	wake, served   chan struct{}
}

const (
	timeSlice = 500 * time.Microsecond
	// rouseAfter leaves a waiter the rest of the slice to wake.
	rouseAfter = timeSlice * 4 / 5
	// claimPolls last about as long as a few short calls. A waiter that has no slot by then sleeps again.
	claimPolls = 4096
)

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

func (s *slots) last() *slot { return &s.all[len(s.all)-1] }

// setAside returns the slot that is the last to be taken, and that no core prefers from now on. Until there is a use for
// that, it is like the others: when all are busy, a core that cannot come back to its slot takes those of other cores.
func (s *slots) setAside() *slot {
	s.lastSetAside.Store(true)
	return s.last()
}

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
	w := &waiter{wants: count, claims: count > 1, wake: make(chan struct{}, 1), served: make(chan struct{})}
	s.mu.Lock()
	if s.setWaiters(append(s.waiters, w)); len(s.waiters) == 1 {
		s.serve(0) // a slot may have come back before waiting was set
	}
	s.startTimer()
	s.mu.Unlock()
	for {
		select {
		case <-w.wake:
			s.claim(w)
		case <-w.served:
			w.has[0].awaited = true
			return w.has[0], nil
		case <-ctx.Done():
			s.withdraw(w)
			return nil, ctx.Err()
		}
	}
}

// claim runs on a waiter that has woken.
func (s *slots) claim(w *waiter) {
	s.mu.Lock()
	w.claims = true
	s.setWaiters(s.waiters)
	s.serve(len(s.all))
	s.mu.Unlock()
	for range claimPolls {
		select {
		case <-w.served:
			return
		default:
		}
	}
}

func (s *slots) withdraw(w *waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setWaiters(slices.DeleteFunc(s.waiters, func(other *waiter) bool { return other == w }))
	for _, one := range w.has {
		one.held.Store(false)
	}
	s.serve(0)
}

// give undoes take.
func (s *slots) give(one *slot, all bool) {
	awaited := one.awaited
	one.awaited = false
	if one != s.last() || !s.lastSetAside.Load() {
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
	stood := s.stood()
	due := s.claimed.Load() || stood >= timeSlice || stood >= rouseAfter && !s.roused.Load()
	if !due && !awaited && s.timing.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stood() >= timeSlice {
		s.serve(0)
	} else {
		s.serve(len(s.all) / 2)
	}
	if s.stood() >= rouseAfter {
		s.rouse(1)
	}
	s.startTimer()
}

func (s *slots) startTimer() {
	if len(s.waiters) > 0 && !s.timing.Swap(true) {
		time.AfterFunc(timeSlice, s.rouseLate)
	}
}

// stood returns the time since the queue last moved.
func (s *slots) stood() time.Duration { return time.Since(s.opened) - time.Duration(s.servedAt.Load()) }

func (s *slots) rouseLate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timing.Store(false)
	s.rouse(s.free())
}

// rouse wakes the first so many waiters.
func (s *slots) rouse(count int) {
	for _, w := range s.waiters[:min(count, len(s.waiters))] {
		if !w.roused {
			w.roused = true
			s.setWaiters(s.waiters) // first, or every call that ends during the slow wake would wait for mu
			refcount.Notify(w.wake)
		}
	}
}

func (s *slots) setWaiters(waiters []*waiter) {
	s.waiters = waiters
	var first waiter
	if len(waiters) > 0 {
		first = *waiters[0]
	}
	s.waiting.Store(first.wants > 0)
	s.roused.Store(first.roused)
	s.claimed.Store(first.claims)
	s.reserved.Store(first.wants > 1)
}

// serve gives waiters their slots, in order. It keeps spare slots back from those that have no claim.
func (s *slots) serve(spare int) {
	for len(s.waiters) > 0 && (spare == 0 || s.claimed.Load() || s.free() > spare) {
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

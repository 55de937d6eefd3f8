package call

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestSlotsAreNeitherExceededNorLost(t *testing.T) {
	const all = 4
	limit := new(slots)
	limit.open(all)
	var held atomic.Int64
	var callers sync.WaitGroup
	for caller := range 32 {
		callers.Go(func() {
			for round := range 200 {
				count, patience := 1, time.Minute
				if (caller+round)%50 == 0 {
					count = all
				}
				if round%3 == 0 {
					patience = time.Duration(round) * time.Microsecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				if one, err := limit.take(ctx, limit.preferred(), count == all); err == nil {
					if now := held.Add(int64(count)); now > all {
						t.Errorf("%d slots are held", now)
					}
					time.Sleep(time.Duration(round % 2))
					held.Add(-int64(count))
					limit.give(one, count == all)
				} else if patience == time.Minute || !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("after waiting up to %v: %v", patience, err)
				}
				cancel()
			}
		})
	}
	callers.Wait()
	limit.mu.Lock()
	defer limit.mu.Unlock()
	if limit.free() != all || len(limit.waiters) > 0 {
		t.Errorf("%d slots are free, with %d waiters", limit.free(), len(limit.waiters))
	}
}

func TestTheLastSlotIsPreferredUntilItIsSetAside(t *testing.T) {
	limit := new(slots)
	limit.open(4)
	comesBack := func() bool {
		for range 100 { // a sync.Pool may drop what it is given
			limit.give(limit.tryTake(limit.last(), false), false)
			if limit.preferred() == limit.last() {
				return true
			}
		}
		return false
	}
	if !comesBack() {
		t.Error("no call has set the slot aside, but its last holder does not prefer it")
	}
	limit = new(slots)
	limit.open(4)
	if limit.setAside(); comesBack() {
		t.Error("the slot is set aside, but preferred")
	}
}

// Long calls hold all slots but one, and no caller of a short one comes back.
func TestAnIdleSlotReachesAWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const all, short = 8, 5
		limit, start := new(slots), time.Now()
		limit.open(all)
		for range all - 1 {
			limit.tryAny()
		}
		var callers sync.WaitGroup
		for range short {
			callers.Go(func() {
				one, err := limit.take(t.Context(), limit.preferred(), false)
				if err != nil {
					t.Error(err)
					return
				}
				time.Sleep(time.Microsecond)
				limit.give(one, false)
			})
		}
		callers.Wait()
		if took := time.Since(start); took > short*timeSlice {
			t.Errorf("the short calls took %v", took)
		}
	})
}

// Callers that always come back would keep their slots. Waiters claim them before the end of a slice hands them to sleepers.
func TestWaitersClaimTheSlotsOfBusyCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const all, busy, call = 2, 8, 10 * time.Microsecond
		limit, end := new(slots), time.Now().Add(100*timeSlice)
		limit.open(all)
		var calls atomic.Int64
		var callers sync.WaitGroup
		for range busy {
			callers.Go(func() {
				for asked := time.Now(); asked.Before(end); asked = time.Now() {
					one, err := limit.take(t.Context(), limit.preferred(), false)
					if err != nil {
						t.Error(err)
						return
					}
					if waited := time.Since(asked); waited > (busy-all)*(rouseAfter+2*call) && time.Now().Before(end) {
						t.Errorf("a caller waited %v", waited)
					}
					time.Sleep(call)
					calls.Add(1)
					limit.give(one, false)
				}
			})
		}
		callers.Wait()
		if want := int64(all * 100 * timeSlice / call); calls.Load() < want*99/100 {
			t.Errorf("the slots served %d calls, and had time for %d", calls.Load(), want)
		}
	})
}

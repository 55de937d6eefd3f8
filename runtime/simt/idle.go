package simt

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// pollingFuel is the most that a warp uses between two sleeps while it is only polling.
	pollingFuel = 32
	// spinTime is how long a polling block keeps its goroutine runnable, to answer quickly.
	spinTime = 100 * time.Microsecond
	// maxNap bounds the time to notice a write by the host or by another launch, which rings no alarm.
	maxNap = time.Millisecond
)

// alarm wakes the napping blocks of a launch.
type alarm struct {
	// doorbell is nil while nobody listens. Ringing closes it.
	doorbell atomic.Pointer[chan struct{}]
}

func (a *alarm) ring() {
	if a.doorbell.Load() != nil {
		if doorbell := a.doorbell.Swap(nil); doorbell != nil {
			close(*doorbell)
		}
	}
}

func (a *alarm) listen() <-chan struct{} {
	for {
		if doorbell := a.doorbell.Load(); doorbell != nil {
			return *doorbell
		}
		a.doorbell.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

// idler paces threads that poll: they yield at first, and then nap, so that they leave the processor to others.
type idler struct {
	since time.Time
	// doorbell was taken before the last poll, so a write that the poll missed rings it.
	doorbell <-chan struct{}
	timer    *time.Timer
}

func (i *idler) reset() { i.since, i.doorbell = time.Time{}, nil }

func (i *idler) pause(a *alarm) {
	if i.since.IsZero() {
		i.since = time.Now()
	}
	idle := time.Since(i.since)
	if idle < spinTime {
		runtime.Gosched()
		return
	}
	if i.doorbell != nil {
		if nap := min(idle/2, maxNap); i.timer == nil {
			i.timer = time.NewTimer(nap)
		} else {
			i.timer.Reset(nap)
		}
		select {
		case <-i.doorbell:
		case <-i.timer.C:
		}
	}
	i.doorbell = a.listen()
}

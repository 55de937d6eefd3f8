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
	// bell is nil while nobody listens. Ringing closes it.
	bell atomic.Pointer[chan struct{}]
}

func (a *alarm) ring() {
	if a.bell.Load() != nil {
		if bell := a.bell.Swap(nil); bell != nil {
			close(*bell)
		}
	}
}

func (a *alarm) listen() <-chan struct{} {
	for {
		if bell := a.bell.Load(); bell != nil {
			return *bell
		}
		a.bell.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

// idler paces threads that poll: they yield at first, and then nap, so that they leave the processor to others.
type idler struct {
	since time.Time
	// bell was taken before the last poll, so a write that the poll missed rings it.
	bell  <-chan struct{}
	timer *time.Timer
}

func (i *idler) reset() { i.since, i.bell = time.Time{}, nil }

func (i *idler) pause(a *alarm) {
	if i.since.IsZero() {
		i.since = time.Now()
	}
	idle := time.Since(i.since)
	if idle < spinTime {
		runtime.Gosched()
		return
	}
	if i.bell != nil {
		if nap := min(idle/2, maxNap); i.timer == nil {
			i.timer = time.NewTimer(nap)
		} else {
			i.timer.Reset(nap)
		}
		select {
		case <-i.bell:
		case <-i.timer.C:
		}
	}
	i.bell = a.listen()
}

package resident

import "time"

// While a kernel runs, another library's synchronization, frees and loads wait for it. So the resident kernel has a
// lease: when that is up, it is told to leave and is launched again at once. Calls go on meanwhile, since a request
// that one launch has not seen is served by the next.
//
// The next launch starts only when all of the last have left. A long call would therefore shut the others out, so a lease
// is renewed only while none runs.

const (
	// A renewal that long calls are in the way of keeps new ones back for drainFor. If that was not enough, it does not
	// do so again for drainEvery.
	drainFor   = 20 * time.Millisecond
	drainEvery = 200 * time.Millisecond
)

// RenewIfOverdue stands in for the timer, which may be late if callers keep all cores busy.
func (k *Kernel) RenewIfOverdue(now time.Time) {
	if k.lease > 0 && now.Sub(k.loadedAt)-time.Duration(k.launchedAt.Load()) > k.lease+k.lease/3 {
		k.long.Alone(0, k.renew)
	}
}

// renewInTime runs on the timer, which each launch sets.
func (k *Kernel) renewInTime() {
	patience := drainFor
	if time.Since(k.loadedAt) < time.Duration(k.drainAt.Load()) {
		patience = 0
	}
	if !k.long.Alone(patience, k.renew) && patience > 0 {
		k.drainAt.Store(int64(time.Since(k.loadedAt) + drainEvery))
	}
	if k.running.Load() {
		k.timer.Reset(k.lease)
	}
}

// renew does nothing until the last launch has started, so that launches do not pile up behind another library's kernel.
func (k *Kernel) renew() {
	if !k.mu.TryLock() {
		return
	}
	defer k.mu.Unlock()
	if k.running.Load() && k.Settled() && !k.broken.Load() {
		// In this order, because the driver may hold the launch back until the kernel has left.
		k.dismiss()
		_ = k.launch() // a failure marks the kernel as broken, and the calls that wait for it find its stream idle
	}
}

// Settled reports whether all coordinators of the latest launch have started, so that none of an earlier one is left.
func (k *Kernel) Settled() bool {
	return k.channels[len(k.channels)-1].started() == uint64(k.launches.Load())+1
}

// dismiss tells the latest launch to leave.
func (k *Kernel) dismiss() {
	next := k.launches.Add(1)
	for _, c := range k.channels {
		c.grantLease(next)
	}
}

func (k *Kernel) launch() error {
	if k.launchedAt.Store(int64(time.Since(k.loadedAt))); k.lease > 0 {
		k.timer.Reset(k.lease)
	}
	return k.Check(k.stream.Launch(k.kernel, k.blocks, k.threads,
		uint64(k.mapped.Addr), uint64(k.control), uint64(k.launches.Load())<<32|uint64(len(k.channels))))
}

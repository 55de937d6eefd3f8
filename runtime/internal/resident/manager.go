// Package resident runs the kernel that stays on a device between calls, and takes their requests through mapped memory.
//
// While that kernel runs, the driver cannot load or free anything, and a launch may find no processor. So the kernel is
// stopped for such operations and when it is idle, and the next call starts it again. For the sake of other libraries it
// also leaves every few milliseconds, and comes straight back.
package resident

import (
	"context"
	"errors"
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/gate"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
)

// Manager decides when a device's resident kernel runs. Its users are of two sorts, which exclude each other: calls
// that the kernel serves, and operations that need it stopped. The kernel is started and stopped only while there are
// no users.
type Manager struct {
	driver   driver.Device
	settings tuning.Resident
	// threads is the size of a block, or 0 for the kernel's own choice.
	threads int
	// long admits the calls that may take any time.
	long *gate.Gate
	// transition is a lock, held to start or stop the kernel. New users queue for it, so neither sort starves the other.
	transition chan struct{}

	// serving is the kernel while calls may enter without a lock.
	serving atomic.Pointer[Kernel]
	// Once draining is set, each user that leaves notifies left.
	draining atomic.Bool
	left     chan struct{}
	// called is set by each call, and cleared by the timer, which stops the kernel if it finds it clear.
	called atomic.Bool
	// pausing counts the users that need the kernel stopped, from when they ask. pausedAt is when the first of them did.
	pausing  atomic.Int64
	pausedAt atomic.Pointer[time.Time]
	_        [refcount.CacheLines]byte
	users    refcount.Counter

	mu sync.Mutex
	// loaded may be nil. It gives way to another package's kernel only once it has been idle.
	loaded        *Kernel
	running, idle bool
	timer         *time.Timer
	// frees wait for the kernel to stop.
	frees []func() error
}

// NewManager takes settings in which nothing is left to a default.
func NewManager(device driver.Device, settings tuning.Resident, threads int, long *gate.Gate) *Manager {
	m := &Manager{driver: device, settings: settings, threads: threads, long: long, transition: make(chan struct{}, 1), left: make(chan struct{}, 1)}
	m.timer = time.AfterFunc(time.Hour, m.stopIfIdle)
	m.timer.Stop()
	return m
}

// Renews reports whether the kernel leaves often enough that loading another need not stop it.
func (m *Manager) Renews() bool { return m.settings.Lease > 0 }

// Serving reports whether a kernel runs, and takes calls.
func (m *Manager) Serving() bool { return m.serving.Load() != nil }

// TryEnter is Enter if the kernel of the module is serving, and else returns nil.
func (m *Manager) TryEnter(wanted *module.Resident, stripe refcount.Stripe) *Kernel {
	m.users.Add(stripe, 1)
	if k := m.serving.Load(); k != nil && k.module == wanted && !k.broken.Load() {
		if !m.called.Load() {
			m.called.Store(true)
		}
		return k
	}
	m.Leave(stripe)
	return nil
}

// Enter admits a call, which ends with Leave, and returns the running kernel of its module. It admits nothing and returns
// nil if another package's kernel is resident or, for an impatient call, if the kernel is paused.
func (m *Manager) Enter(ctx context.Context, wanted *module.Resident, stripe refcount.Stripe, impatient bool) (*Kernel, error) {
	return m.enterSlowly(ctx, user{wanted, stripe, impatient})
}

// Pause keeps the kernel stopped until Resume.
func (m *Manager) Pause(ctx context.Context, stripe refcount.Stripe) error {
	if m.pausing.Add(1) == 1 {
		m.pausedAt.Store(new(time.Now()))
	}
	_, err := m.enterSlowly(ctx, user{stripe: stripe})
	if err != nil {
		m.pausing.Add(-1)
	}
	return err
}

// StaysPaused waits until the kernel is not paused, or has been for some time, and reports whether it is.
func (m *Manager) StaysPaused(d time.Duration) bool {
	for ; m.pausing.Load() > 0; goruntime.Gosched() {
		if at := m.pausedAt.Load(); at != nil && time.Since(*at) > d {
			return true
		}
	}
	return false
}

// Resume ends what Pause began.
func (m *Manager) Resume(stripe refcount.Stripe) {
	m.pausing.Add(-1)
	m.Leave(stripe)
}

// Leave ends what Enter began.
func (m *Manager) Leave(stripe refcount.Stripe) {
	if m.users.Add(stripe, -1); m.draining.Load() {
		refcount.Notify(m.left)
	}
}

// A user is of either sort. Here and below, a nil module stands for no kernel running.
type user struct {
	wanted    *module.Resident
	stripe    refcount.Stripe
	impatient bool
}

func (m *Manager) enterSlowly(ctx context.Context, u user) (*Kernel, error) {
	m.mu.Lock()
	k, decided := m.admit(u, m.draining.Load())
	m.mu.Unlock()
	if decided {
		return k, nil
	}
	if err := m.lockTransition(ctx); err != nil {
		return nil, err
	}
	// Loading and stopping a kernel wait for whatever has the processors, so the caller must be free to give up.
	type outcome struct {
		kernel *Kernel
		err    error
	}
	entered := make(chan outcome)
	go func() {
		k, err := m.switchAndAdmit(ctx, u)
		m.unlockTransition()
		select {
		case entered <- outcome{k, err}:
		case <-ctx.Done():
			if err == nil && (u.wanted == nil || k != nil) {
				m.Leave(u.stripe)
			}
		}
	}()
	select {
	case o := <-entered:
		return o.kernel, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (m *Manager) switchAndAdmit(ctx context.Context, u user) (*Kernel, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if k, decided := m.admit(u, false); decided {
		return k, nil
	}
	if err := m.switchTo(ctx, u.wanted); err != nil {
		return nil, err
	}
	k, _ := m.admit(u, false)
	return k, nil
}

// admit lets a user in if the kernel's state suits it and no transition is ahead of it. It reports whether the user is
// in or refused, as against having to wait.
func (m *Manager) admit(u user, behind bool) (_ *Kernel, decided bool) {
	own := m.loaded != nil && m.loaded.module == u.wanted
	switch {
	case u.wanted != nil && m.loaded != nil && !own && !m.idle, u.impatient && m.pausing.Load() > 0:
		return nil, true
	case behind, u.wanted == nil && m.running, u.wanted != nil && (!own || !m.running || m.loaded.broken.Load()):
		return nil, false
	}
	m.users.Add(u.stripe, 1)
	if u.wanted == nil {
		return nil, true
	}
	m.called.Store(true)
	m.idle = false
	return m.loaded, true
}

// Defer frees at once unless the kernel is running, and else when it next stops. Until then the address is not
// reused, so no cache of the kernel's can hold stale contents for it.
func (m *Manager) Defer(free func() error) error {
	m.mu.Lock()
	if m.running || m.draining.Load() {
		m.frees = append(m.frees, free)
		m.mu.Unlock()
		return nil
	}
	m.users.Add(refcount.AnyStripe, 1)
	m.mu.Unlock()
	defer m.Leave(refcount.AnyStripe)
	return free()
}

// Flush stops the kernel if frees are waiting for that.
func (m *Manager) Flush(ctx context.Context) error {
	return m.inTransition(ctx, func() error {
		if len(m.frees) == 0 {
			return nil
		}
		return m.switchTo(ctx, nil)
	})
}

// stopIfIdle runs on the timer. It stops a kernel that has had no call for a whole period.
func (m *Manager) stopIfIdle() {
	ctx := context.Background()
	_ = m.inTransition(ctx, func() error { // a failure marks the kernel as broken, and the next call meets it again
		switch {
		case m.loaded == nil:
		case m.called.Swap(false) || !m.users.IsZero():
			m.timer.Reset(m.settings.Idle)
		default:
			m.idle = true
			return m.switchTo(ctx, nil)
		}
		return nil
	})
}

// Close runs when no call does.
func (m *Manager) Close() error {
	ctx := context.Background()
	return m.inTransition(ctx, func() error {
		err := m.switchTo(ctx, nil)
		m.timer.Stop()
		if k := m.loaded; k != nil {
			m.loaded, err = nil, errors.Join(err, k.close())
		}
		return err
	})
}

// Package gate limits how many long calls run at once, and decides which goes next.
package gate

import (
	"slices"
	"sync"
	"time"
)

// Gate is a semaphore whose waiters are served by the times at which they are due.
type Gate struct {
	size int

	mu   sync.Mutex
	held int
	// admittedAt is when the last holder came in.
	admittedAt time.Time
	waiters    []*Ticket
}

// New returns a gate that admits so many at once.
func New(size int) *Gate { return &Gate{size: size} }

// TryEnter admits the caller if there is room and nobody waits.
func (g *Gate) TryEnter() bool { return g.try(1) }

// Leave undoes TryEnter, or the admission of a ticket from Join.
func (g *Gate) Leave() { g.release(1) }

func (g *Gate) try(places int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.waiters) > 0 || g.held+places > g.size {
		return false
	}
	g.held, g.admittedAt = g.held+places, time.Now()
	return true
}

func (g *Gate) release(places int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held -= places
	g.serve()
}

func (g *Gate) serve() {
	for len(g.waiters) > 0 && g.held+g.waiters[0].places <= g.size {
		t := g.waiters[0]
		g.waiters, g.held, g.admittedAt = slices.Delete(g.waiters, 0, 1), g.held+t.places, time.Now()
		close(t.admitted)
	}
}

// HeldFor returns the time since the last holder came in, or 0 if there is none.
func (g *Gate) HeldFor() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.held == 0 {
		return 0
	}
	return max(1, time.Since(g.admittedAt))
}

// Ticket is a place in a gate's queue.
type Ticket struct {
	gate     *Gate
	due      time.Time
	places   int
	admitted chan struct{}
	// Ahead is the number of those that were before it when it joined.
	Ahead int
}

// Join queues behind all that are due no later.
func (g *Gate) Join(due time.Time) *Ticket { return g.join(due, 1) }

func (g *Gate) join(due time.Time, places int) *Ticket {
	t := &Ticket{gate: g, due: due, places: places, admitted: make(chan struct{})}
	g.mu.Lock()
	defer g.mu.Unlock()
	for t.Ahead = len(g.waiters); t.Ahead > 0 && g.waiters[t.Ahead-1].due.After(due); {
		t.Ahead--
	}
	g.waiters = slices.Insert(g.waiters, t.Ahead, t)
	g.serve()
	return t
}

// Admitted is closed once the ticket's owner is in. That of a nil ticket never is.
func (t *Ticket) Admitted() <-chan struct{} {
	if t == nil {
		return nil
	}
	return t.admitted
}

// Withdraw leaves the queue or, if the ticket has been admitted, the gate. The ticket may be nil.
func (t *Ticket) Withdraw() {
	if t == nil {
		return
	}
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.waiters, t); i >= 0 {
		g.waiters = slices.Delete(g.waiters, i, i+1)
	} else {
		g.held -= t.places
	}
	g.serve()
}

// Alone runs an operation while nobody is inside, and reports whether it did. It keeps newcomers out for as long as
// its patience, to let those inside leave.
func (g *Gate) Alone(patience time.Duration, operation func()) bool {
	if g.try(g.size) {
		defer g.release(g.size)
		operation()
		return true
	}
	if patience == 0 {
		return false
	}
	t, timeout := g.join(time.Now(), g.size), time.NewTimer(patience)
	defer timeout.Stop()
	defer t.Withdraw()
	select {
	case <-t.admitted:
		operation()
		return true
	case <-timeout.C:
		return false
	}
}

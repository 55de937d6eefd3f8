package gate

import (
	"testing"
	"time"
)

func isIn(t *Ticket) bool {
	select {
	case <-t.Admitted():
		return true
	default:
		return false
	}
}

func TestWaitersGoInByWhenTheyAreDue(t *testing.T) {
	g, now := New(1), time.Now()
	if !g.TryEnter() || g.TryEnter() || g.HeldFor() == 0 {
		t.Fatal("a gate of one did not admit exactly one")
	}
	late, gone, soon := g.Join(now.Add(time.Hour)), g.Join(now), g.Join(now.Add(time.Second))
	gone.Withdraw()
	if g.Leave(); !isIn(soon) || isIn(late) || isIn(gone) {
		t.Error("the one that was due first did not go first")
	}
	if soon.Withdraw(); !isIn(late) {
		t.Error("a ticket that was withdrawn kept its place")
	}
	if g.Leave(); g.HeldFor() != 0 {
		t.Error("the gate is still held")
	}
}

func TestAloneWaitsOnlyForAWhile(t *testing.T) {
	g := New(2)
	g.TryEnter()
	never := func() { t.Error("it ran beside another") }
	if g.Alone(0, never) || g.Alone(time.Millisecond, never) || !g.TryEnter() {
		t.Error("it ran, or has kept the gate shut")
	}
	go g.Leave()
	go g.Leave()
	if !g.Alone(time.Minute, func() {}) || g.HeldFor() != 0 {
		t.Error("it did not run, or has not left")
	}
}

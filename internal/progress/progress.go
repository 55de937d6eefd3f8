// Package progress carries how far a load has got from the loaders to the command, which draws it.
package progress

import (
	"context"
	"sync"
)

// Meter is safe for concurrent use. A nil Meter takes reports and drops them.
type Meter struct {
	mu    sync.Mutex
	state State
}

// State is a stage, and how many of its bytes are read. Total is 0 for a stage that cannot be measured.
type State struct {
	Stage       string
	Done, Total int64
}

type key struct{}

// With returns a context whose loads report to a meter.
func With(ctx context.Context, m *Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// From returns the meter of a context, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(key{}).(*Meter)
	return m
}

// Begin starts a stage.
func (m *Meter) Begin(stage string, total int64) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.state = State{Stage: stage, Total: total}
	}
}

// Advance counts bytes as read.
func (m *Meter) Advance(bytes int64) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.state.Done += bytes
	}
}

// State returns the state now.
func (m *Meter) State() State {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state
}

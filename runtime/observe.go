package runtime

import (
	"context"
	"time"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
)

// Stats is the state of a device, and what it has done since it was opened.
//
// Memory is the bytes that it holds for graphs, workspaces and results, PeakMemory the most that it has held, and
// MemoryLimit the most that it may. Running and Queued count the calls that run, and those that wait for their turn. Calls
// counts those that have ended, Failed those of them that gave an error, and Reruns the times that one started again.
// Kernels counts the queries whose kernels are loaded.
type Stats = call.Stats

// Stats may be called at any time, from any goroutine, and does not wait for calls.
func (d *Device) Stats() Stats { return d.calls.Stats() }

// CallInfo describes a call that has ended. A batch with a kernel of its own is one call.
type CallInfo struct {
	// Query is the query's name or, if it has none, where its text starts.
	Query string
	// Duration is the whole call. Queued is the part of that in which it waited for its turn, and Loading the part in
	// which its kernel was loaded.
	Duration, Queued, Loading time.Duration
	// Rows is 0 if the call has failed.
	Rows int
	// Reruns counts the times that the query started again: with more memory, or to make way for short calls.
	Reruns int
	// Resident says that the resident kernel served it.
	Resident bool
	// Err is nil, or of the type and class that the caller gets.
	Err error
}

// WithCallHook has hook told of each call, on the caller's goroutine and with its context, just before the call returns.
func WithCallHook(hook func(context.Context, CallInfo)) Option {
	return func(s *tuning.Settings) {
		s.Hook = func(ctx context.Context, c tuning.Call) {
			c.Err = callError(c.Err)
			hook(ctx, CallInfo(c))
		}
	}
}

//go:build cgo && unix

package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
)

// An outcome is what a call gives its caller.
type outcome struct {
	// object gets a handle, unless it is nil.
	object any
	text   string
	// inline is set for a result that is only integer, in the column name.
	inline  bool
	name    string
	integer int64
}

type work func(context.Context) (outcome, error)

// A job is work that goes on after its call has returned, so that the caller can see to its signals and its clock.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	// borrows is set if the work reads memory that the caller frees once the job is released.
	borrows bool
	outcome outcome
	err     error
}

func start(w work, borrows bool) *job {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{cancel: cancel, done: make(chan struct{}), borrows: borrows}
	go func() {
		defer close(j.done)
		defer cancel()
		j.err = crash.Catch(func() (err error) {
			j.outcome, err = w(ctx)
			return err
		})
	}()
	return j
}

// Close stops the job, and drops what it has made.
func (j *job) Close() error { //nolint:unparam // it is closed as any object with a handle is
	if j.cancel(); j.borrows {
		<-j.done
	}
	go func() {
		<-j.done
		_ = crash.Catch(func() error { return closeObject(j.outcome.object) }) // nobody is left to tell
	}()
	return nil
}

// patience is the least time for which a call that may yield keeps its caller's thread.
const patience = 100 * time.Millisecond

type deadline struct {
	context.Context
	cancel  context.CancelFunc
	renewAt time.Time
}

var sharedDeadline atomic.Pointer[deadline]

// soon returns a context that ends in one to two times patience. Calls share it, since a timer costs a tenth of a short query.
func soon() context.Context {
	d := sharedDeadline.Load()
	if d == nil || time.Until(d.renewAt) < 0 {
		d = &deadline{renewAt: time.Now().Add(patience)}
		d.Context, d.cancel = context.WithTimeout(context.Background(), 2*patience)
		sharedDeadline.Store(d)
	}
	return d.Context
}

package call

import (
	"context"
	"errors"
	goruntime "runtime"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/resident"
)

// How the host waits for a GPU. Waking from a sleep can take a millisecond, so it sleeps only once that is small
// beside the call.
const (
	pollsPerCheck = 512
	yieldEvery    = 100 * time.Microsecond
	probeEvery    = 2 * time.Millisecond
	sleepAfter    = 30 * time.Millisecond
	sleepFor      = 200 * time.Microsecond
	// abandonAfter is how long a kernel may take to answer its cancellation before its caller goes on without it.
	abandonAfter = 20 * time.Millisecond
)

var (
	errNoReply = errors.New("the kernel ended without a reply")
	// errAbandoned says that a call's context has ended, and its work has not. That probably waits for the processors,
	// which another kernel has. The workspace may not be touched until its awaitAbandoned has returned.
	errAbandoned = errors.New("the call was abandoned")
)

// An idler can tell whether its kernel has ended.
type idler interface{ Idle() (bool, error) }

// poll waits by reading mapped memory, which shows the reply microseconds before the driver would report a launch's end.
func (w *workspace) poll(ctx context.Context, start time.Time, kernel idler, request uint64, pending *pendingReply) error {
	yieldAt, probeAt, sleepAt := yieldEvery, probeEvery, sleepAfter
	w.took = 1
	if !w.device.info.GPU {
		sleepAt = 0 // the kernel needs the processor
	}
	var abandonAt time.Duration
	for cancelled := false; ; {
		for range pollsPerCheck {
			if pending.arrived() {
				return nil
			}
		}
		waited := time.Since(start)
		if w.took = waited; !w.pass.isMain() && waited > w.pass.budget && !w.outstayed.Load() && !w.moveUp(kernel) {
			w.outstayed.Store(true)
			w.cancel(request)
		}
		if !cancelled && ctx.Err() != nil {
			w.cancel(request)
			cancelled, abandonAt = true, waited+abandonAfter
		} else if cancelled && waited > abandonAt {
			return errAbandoned
		}
		if waited >= probeAt {
			probeAt = waited + probeEvery
			if idle, err := kernel.Idle(); err != nil {
				return err
			} else if idle && !pending.arrived() {
				return errNoReply
			}
		}
		if waited >= sleepAt {
			time.Sleep(sleepFor)
		} else if waited >= yieldAt {
			yieldAt = waited + yieldEvery
			goruntime.Gosched()
		}
	}
}

// moveUp takes a resident call into the main lane, if there is room. Unlike a launch of one block, it need not start again.
func (w *workspace) moveUp(kernel idler) bool {
	serving, isResident := kernel.(*resident.Kernel)
	l := w.pass.lanes
	if !isResident || !l.main.TryEnter() {
		return false
	}
	if !serving.Settled() { // it would keep the kernel's next launch from starting
		l.main.Leave()
		return false
	}
	w.pass.release()
	w.pass = pass{lanes: l, gate: l.main}
	return true
}

// block waits without polling, for a device whose kernel needs the very processors that polling would take.
func (w *workspace) block(ctx context.Context, request uint64, pending *pendingReply) error {
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() { w.cancel(request) })()
	}
	if !w.pass.isMain() {
		defer time.AfterFunc(w.pass.budget, func() {
			w.outstayed.Store(true)
			w.cancel(request)
		}).Stop()
	}
	start := time.Now()
	err := w.stream.Wait()
	if w.took = time.Since(start); err != nil {
		return err
	}
	if !pending.arrived() {
		return errNoReply
	}
	return nil
}

// detach runs an operation in which the driver may wait for other kernels, and abandons it if the context ends first.
func (w *workspace) detach(operation func(context.Context) error) error {
	ctx, done := w.ctx, make(chan error, 1)
	go func() { done <- crash.Catch(func() error { return operation(ctx) }) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		w.awaitAbandoned = func() {
			<-done
			w.failed = true // the steps that were to follow have not run
		}
		return errAbandoned
	}
}

// awaitLaunch waits for the last launch to end. Its blocks may go on after its reply, and may read any region.
func (w *workspace) awaitLaunch() error {
	if w.launches == 0 {
		return nil
	}
	err := w.stream.Wait()
	w.failed = w.failed || err != nil
	return err
}

// finishLaunch is awaitLaunch for a call that has its answer. That takes microseconds, unless some blocks are still
// waiting for a processor.
func (w *workspace) finishLaunch() error {
	for start := time.Now(); time.Since(start) < yieldEvery; {
		if idle, err := w.stream.Idle(); idle || err != nil {
			w.failed = w.failed || err != nil
			return err
		}
	}
	return w.detach(func(context.Context) error { return w.awaitLaunch() })
}

// anyRequest makes cancel apply to whatever is running.
const anyRequest = 0

// cancel asks a request to stop, unless it has its reply. Any goroutine may call it.
func (w *workspace) cancel(request uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancelFlag != nil && (request == anyRequest || request == w.requests) {
		atomic.StoreUint64(w.cancelFlag, 1)
	}
}

// allowCancel clears a mailbox's cancel flag, lets cancel reach it, and returns the number of the new request.
func (w *workspace) allowCancel(mailbox []uint64) uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancelFlag = &mailbox[abi.MailboxCancel/8]; atomic.LoadUint64(w.cancelFlag) != 0 {
		atomic.StoreUint64(w.cancelFlag, 0)
	}
	w.requests++
	return w.requests
}

func (w *workspace) forbidCancel() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancelFlag = nil
}

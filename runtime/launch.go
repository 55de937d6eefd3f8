package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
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
	// which another kernel has. The workspace may not be touched until its outlast has returned.
	errAbandoned = errors.New("the call was abandoned")
)

// detach runs an operation in which the driver may wait for other kernels, and abandons it if the context ends first.
func (w *workspace) detach(operation func(context.Context) error) error {
	ctx, done := w.ctx, make(chan error, 1)
	go func() { done <- crash.Catch(func() error { return operation(ctx) }) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		w.outlast = func() {
			<-done
			w.failed = true // the steps that were to follow have not run
		}
		return errAbandoned
	}
}

// finishLaunch is settle for a call that is done. The launch ends within microseconds, unless some of its blocks are
// still waiting for a processor.
func (w *workspace) finishLaunch() error {
	for start := time.Now(); time.Since(start) < yieldEvery; {
		if idle, err := w.stream.Idle(); idle || err != nil {
			w.failed = w.failed || err != nil
			return err
		}
	}
	return w.detach(func(context.Context) error { return w.settle() })
}

// execute has the device serve the request in the mailbox, and returns the words of its reply.
func (w *workspace) execute(ctx context.Context, q *Query, p *plan, out *output) ([]uint64, error) {
	served, err := w.ask(ctx, q, p, out)
	if err == nil && !served {
		err = w.launch(ctx, q, p, out)
	}
	if err != nil {
		return nil, err
	}
	w.keepEpoch(p)
	return w.reply(), nil
}

func (w *workspace) reply() []uint64 { return w.mailbox.words()[abi.MailboxReply/8:][:abi.ReplyWords] }

func (w *workspace) keepEpoch(p *plan) {
	if p.Marks > 0 {
		w.epoch = w.reply()[abi.ReplyEpoch]
	}
}

// outlastLaunch waits for an abandoned launch.
func (w *workspace) outlastLaunch(p *plan) {
	w.failed = w.stream.Wait() != nil || w.reply()[abi.ReplyCall] != w.launches
	w.keepEpoch(p)
}

// abandonRequest stays a user of the resident kernel until that has answered, so the post is not used again before.
func (w *workspace) abandonRequest(t *tenant, p *plan, coming arrival) {
	w.outlast = func() {
		w.failed = t.note(w.spin(context.Background(), t, anyCall, &coming)) != nil
		copy(w.reply()[1:], coming.reply[1:])
		w.keepEpoch(p)
		w.device.residence.leave(w.turn)
	}
}

// ask sends the request to the resident kernel, if that can serve it. A result that stays on the device needs a
// launch, whose end orders it for other streams.
func (w *workspace) ask(ctx context.Context, q *Query, p *plan, out *output) (served bool, err error) {
	r, seat := w.device.residence, q.seat.Load()
	if r == nil || seat == nil || out.home != onHost {
		return false, nil
	}
	t, err := r.enter(ctx, seat.kernel, w.turn)
	if t == nil {
		return false, err
	}
	defer func() {
		if w.outlast == nil {
			r.leave(w.turn)
		}
	}()
	post := t.posts[w.turn.number]
	request := w.expect(post.mailbox)
	defer w.expect(nil)
	if err := w.device.interrupted(ctx); err != nil {
		return false, err
	}
	coming := awaitArrival(post.mailbox, p, out)
	coming.call = post.send(seat.number, w.mailbox.words()[abi.MailboxRequest/8:p.requestBytes/8], abi.RequestWords+len(p.bindings))
	if err := w.spin(ctx, t, request, &coming); errors.Is(err, errAbandoned) {
		w.abandonRequest(t, p, coming)
		return false, err
	} else if err = t.note(err); err != nil {
		w.failed = true
		return false, fmt.Errorf("running query `%s`: %w", p.Name, err)
	}
	copy(w.reply()[1:], coming.reply[1:])
	return true, nil
}

// launch runs the query's own kernel.
func (w *workspace) launch(ctx context.Context, q *Query, p *plan, out *output) error {
	d := w.device
	kernel, err := w.kernelOf(q, p)
	if err != nil {
		return err
	}
	if r := d.residence; r != nil && r.crowds {
		if _, err := r.enter(ctx, nil, w.turn); err != nil {
			return err
		}
		defer r.leave(w.turn)
	}
	request := w.expect(w.mailbox.words())
	defer w.expect(nil)
	// From here on Close reaches the launch through cancel. This catches a Close that came earlier.
	if err := d.interrupted(ctx); err != nil {
		return err
	}
	w.launches++
	coming := awaitArrival(w.mailbox.words(), p, out)
	coming.call = w.launches
	w.args = [...]uint64{uint64(w.mailbox.addr), uint64(w.control.addr), w.launches}
	err = w.stream.Launch(kernel, d.settings.Blocks, cmp.Or(d.settings.Threads, kernel.Threads()), w.args[:]...)
	if err == nil && d.info.GPU {
		err = w.spin(ctx, w.stream, request, &coming)
	} else if err == nil {
		err = w.block(ctx, request, &coming)
	}
	if w.last = q; errors.Is(err, errAbandoned) {
		w.outlast = func() { w.outlastLaunch(p) }
		return err
	}
	if err != nil {
		w.failed = true
		return fmt.Errorf("running query `%s`: %w", p.Name, err)
	}
	return nil
}

func (w *workspace) kernelOf(q *Query, p *plan) (driver.Kernel, error) {
	if d := w.device; p.kernel.Load() == nil {
		err := w.detach(func(ctx context.Context) error {
			return d.residence.parked(ctx, func() error {
				kernel, err := d.kernels.load(d.driver, q, p.Descriptor)
				if err == nil {
					p.kernel.Store(&kernel)
				}
				return err
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return *p.kernel.Load(), nil
}

// An idler can tell whether its kernel has ended.
type idler interface{ Idle() (bool, error) }

// spin polls mapped memory, which shows the reply microseconds before the driver would report a launch's end.
func (w *workspace) spin(ctx context.Context, kernel idler, request uint64, coming *arrival) error {
	start, yieldAt, probeAt, sleepAt := time.Now(), yieldEvery, probeEvery, sleepAfter
	if !w.device.info.GPU {
		sleepAt = 0 // the kernel needs the processor
	}
	var abandonAt time.Duration
	for cancelled := false; ; {
		for range pollsPerCheck {
			if coming.complete() {
				return nil
			}
		}
		waited := time.Since(start)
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
			} else if idle && !coming.complete() {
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

// block waits without polling, for a device whose kernel needs the very processors that polling would take.
func (w *workspace) block(ctx context.Context, request uint64, coming *arrival) error {
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() { w.cancel(request) })()
	}
	if err := w.stream.Wait(); err != nil {
		return err
	}
	if !coming.complete() {
		return errNoReply
	}
	return nil
}

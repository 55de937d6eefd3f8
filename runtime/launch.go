package runtime

import (
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// How the host waits for a GPU. Waking from a sleep can take a millisecond, so it sleeps only once that is small
// beside the call.
const (
	pollsPerCheck = 512
	yieldEvery    = 100 * time.Microsecond
	probeEvery    = 2 * time.Millisecond
	sleepAfter    = 30 * time.Millisecond
	sleepFor      = 200 * time.Microsecond
)

var errNoReply = errors.New("the kernel ended without a reply")

// launch runs a kernel on the request in the mailbox, and returns the words of its reply.
func (w *workspace) launch(ctx context.Context, q *Query, p *plan) ([]uint64, error) {
	d := w.device
	w.launches++
	w.expect(w.launches)
	defer w.expect(0)
	// From here on Close reaches the launch through cancel. This catches a Close that came earlier.
	if err := d.interrupted(ctx); err != nil {
		return nil, err
	}
	reply := w.mailbox.words()[abi.MailboxReply/8:][:abi.ReplyWords]
	w.args = [...]uint64{uint64(w.mailbox.addr), uint64(w.control.addr), w.launches}
	err := w.stream.Launch(p.kernel, d.settings.Blocks, p.threads, w.args[:]...)
	if err == nil && d.info.GPU {
		err = w.spin(ctx, &reply[abi.ReplyCall])
	} else if err == nil {
		err = w.block(ctx, &reply[abi.ReplyCall])
	}
	w.last = q
	if err != nil {
		w.failed = true
		return nil, fmt.Errorf("running query `%s`: %w", p.Name, err)
	}
	if p.Marks > 0 {
		w.epoch = reply[abi.ReplyEpoch]
	}
	return reply, nil
}

// spin polls mapped memory, which shows the reply microseconds before the driver would report the launch's end.
// The atomic load that sees the call's number orders the reads of the reply and the result after it.
func (w *workspace) spin(ctx context.Context, replied *uint64) error {
	launch, start := w.launches, time.Now()
	yieldAt, probeAt := yieldEvery, probeEvery
	for cancelled := false; ; {
		for range pollsPerCheck {
			if atomic.LoadUint64(replied) == launch {
				return nil
			}
		}
		if !cancelled && ctx.Err() != nil {
			w.cancel(launch)
			cancelled = true
		}
		waited := time.Since(start)
		if waited >= probeAt {
			probeAt = waited + probeEvery
			if idle, err := w.stream.Idle(); err != nil {
				return err
			} else if idle && atomic.LoadUint64(replied) != launch {
				return errNoReply
			}
		}
		if waited >= sleepAfter {
			time.Sleep(sleepFor)
		} else if waited >= yieldAt {
			yieldAt = waited + yieldEvery
			goruntime.Gosched()
		}
	}
}

// block waits without polling, for a device whose kernel needs the very processors that polling would take.
func (w *workspace) block(ctx context.Context, replied *uint64) error {
	launch := w.launches
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() { w.cancel(launch) })()
	}
	if err := w.stream.Wait(); err != nil {
		return err
	}
	if atomic.LoadUint64(replied) != launch {
		return errNoReply
	}
	return nil
}

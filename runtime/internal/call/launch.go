package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/internal/resident"
)

// execute has the device serve the request in the mailbox, and returns the words of its reply.
func (w *workspace) execute(ctx context.Context, q *module.Query, p *prepared, out *Result) (_ []uint64, err error) {
	w.outstayed.Store(false)
	if w.served, err = w.askResident(ctx, q, p, out); err == nil && !w.served {
		err = w.launch(ctx, q, p, out)
	}
	if err != nil {
		return nil, err
	}
	w.keepEpoch(p)
	return w.reply(), nil
}

func (w *workspace) reply() []uint64 { return w.mailbox.Words()[abi.MailboxReply/8:][:abi.ReplyWords] }

func (w *workspace) keepEpoch(p *prepared) {
	if p.Marks > 0 {
		w.epoch = w.reply()[abi.ReplyEpoch]
	}
}

// askResident sends the request to the resident kernel, if that can serve it. A result that stays on the device needs
// a launch, whose end orders it for other streams.
func (w *workspace) askResident(ctx context.Context, q *module.Query, p *prepared, out *Result) (served bool, err error) {
	d := w.device
	manager, entry := d.resident, q.ResidentEntry()
	if manager == nil || entry == nil || out.placement != OnHost || w.pass.lanes == &d.launches {
		return false, nil
	}
	kernel := manager.TryEnter(entry.Kernel, w.slot.stripe())
	if kernel == nil {
		// Rather than wait for whatever has the kernel parked, a call is launched too, if that is likely to be quicker.
		impatient := d.kernelOf(q, p) != nil || manager.StaysPaused(d.launches.brief)
		if kernel, err = manager.Enter(ctx, entry.Kernel, w.slot.stripe(), impatient); kernel == nil {
			return false, err
		}
	}
	defer func() {
		if w.awaitAbandoned == nil {
			manager.Leave(w.slot.stripe())
		}
	}()
	if err := w.admit(&d.residents, q.Expected() < d.residents.brief, true); err != nil {
		return false, err
	}
	channel := kernel.Channel(w.slot.number)
	request := w.allowCancel(channel.Mailbox())
	defer w.forbidCancel()
	if err := d.interrupted(ctx); err != nil {
		return false, err
	}
	pending := expectReply(channel.Mailbox(), p, out)
	pending.call = channel.Send(entry.Number, w.mailbox.Words()[abi.MailboxRequest/8:p.requestBytes/8], abi.RequestWords+len(p.bindings))
	start := time.Now()
	kernel.RenewIfOverdue(start)
	if err := w.poll(ctx, start, kernel, request, &pending); err != nil {
		return false, w.failResident(err, kernel, p, pending)
	}
	copy(w.reply()[1:], pending.reply[1:])
	return true, nil
}

// failResident deals with a request that has no reply. An abandoned one stays a user of the kernel until it has, so
// that its channel is not used again before.
func (w *workspace) failResident(err error, kernel *resident.Kernel, p *prepared, pending pendingReply) error {
	if !errors.Is(err, errAbandoned) {
		w.failed = true
		return fmt.Errorf("running query `%s`: %w", p.Name, kernel.Check(err))
	}
	w.awaitAbandoned = func() {
		w.failed = kernel.Check(w.poll(context.Background(), time.Now(), kernel, anyRequest, &pending)) != nil
		copy(w.reply()[1:], pending.reply[1:])
		w.keepEpoch(p)
		w.device.resident.Leave(w.slot.stripe())
	}
	return err
}

// errMustLoad says that a call must give up its slot while its kernel is loaded.
var errMustLoad = errors.New("the kernel is not loaded")

// launch runs the query's own kernel: with all the blocks that it may have in the main lane, and with one in another.
func (w *workspace) launch(ctx context.Context, q *module.Query, p *prepared, out *Result) error {
	d := w.device
	kernel := d.kernelOf(q, p)
	if kernel == nil {
		return errMustLoad
	}
	// On a GPU one block is all that the express lane has, so it is only for queries that have needed no workers.
	brief := q.Expected() == 0 || d.reserve == 0 && q.Expected() < d.launches.brief
	if err := w.admit(&d.launches, brief, d.residentTakesAll && d.reserve > 0 && d.resident.Serving()); err != nil {
		return err
	}
	if d.residentTakesAll && (w.pass.isMain() || d.reserve == 0) {
		if err := d.resident.Pause(ctx, w.slot.stripe()); err != nil {
			return err
		}
		defer d.resident.Resume(w.slot.stripe())
	}
	switch {
	case !w.pass.isMain():
		return w.runKernel(ctx, q, p, out, kernel, 1)
	case d.reserve == 0:
		return w.runKernel(ctx, q, p, out, kernel, d.settings.Blocks)
	}
	d.frees.running.Store(true)
	err := w.runKernel(ctx, q, p, out, kernel, d.settings.Blocks)
	return w.freeLate(d.frees.end(), err)
}

// freeLate does the frees that have waited for a launch, and passes its error on. Theirs would be of no use to the caller.
func (w *workspace) freeLate(frees []func() error, err error) error {
	if len(frees) == 0 {
		return err
	}
	release := func(context.Context) error { return w.device.frees.release(frees...) }
	if await := w.awaitAbandoned; await != nil {
		w.awaitAbandoned = func() {
			await()
			_ = release(context.Background())
		}
	} else if failed := w.detach(release); errors.Is(failed, errAbandoned) {
		return failed
	}
	return err
}

func (w *workspace) runKernel(ctx context.Context, q *module.Query, p *prepared, out *Result, kernel driver.Kernel, blocks int) error {
	d := w.device
	request := w.allowCancel(w.mailbox.Words())
	defer w.forbidCancel()
	// From here on Close reaches the launch through cancel. This catches a Close that came earlier.
	if err := d.interrupted(ctx); err != nil {
		return err
	}
	w.launches++
	pending := expectReply(w.mailbox.Words(), p, out)
	pending.call = w.launches
	w.launchArgs = [...]uint64{uint64(w.mailbox.Addr), uint64(w.control.Addr), w.launches}
	err := w.stream.Launch(kernel, blocks, cmp.Or(d.settings.Threads, kernel.Threads()), w.launchArgs[:]...)
	if err == nil && d.info.GPU {
		err = w.poll(ctx, time.Now(), w.stream, request, &pending)
	} else if err == nil {
		err = w.block(ctx, request, &pending)
	}
	if w.last = q; err != nil {
		return w.failLaunch(err, p)
	}
	return nil
}

func (w *workspace) failLaunch(err error, p *prepared) error {
	if !errors.Is(err, errAbandoned) {
		w.failed = true
		return fmt.Errorf("running query `%s`: %w", p.Name, err)
	}
	w.awaitAbandoned = func() {
		w.failed = w.stream.Wait() != nil || w.reply()[abi.ReplyCall] != w.launches
		w.keepEpoch(p)
	}
	return err
}

// kernelOf returns a query's kernel, or nil if that is not loaded.
func (d *Device) kernelOf(q *module.Query, p *prepared) driver.Kernel {
	if kernel := p.kernel.Load(); kernel != nil {
		return *kernel
	}
	kernel := d.kernels.Loaded(q)
	if kernel != nil {
		p.kernel.Store(new(kernel))
	}
	return kernel
}

// load loads the call's kernel. That may wait for other kernels, so it goes on alone if the context ends first.
func (c *call) load(ctx context.Context) error {
	g, q, descriptor, stripe, done := c.graph, c.query, c.prepared.Descriptor, c.preferred.stripe(), make(chan error, 1)
	defer func(start time.Time) { c.loading += time.Since(start) }(time.Now())
	g.retain(stripe)
	go func() {
		defer g.leave(stripe)
		done <- crash.Catch(func() error {
			d := g.device
			if d.resident != nil && !d.resident.Renews() {
				if err := d.resident.Pause(ctx, stripe); err != nil {
					return err
				}
				defer d.resident.Resume(stripe)
			}
			return d.kernels.Load(d.driver, q, descriptor)
		})
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
	"github.com/gfqlc/gfqlc/runtime/internal/resident"
)

// execute has the device serve the request in the mailbox, and returns the words of its reply.
func (w *workspace) execute(ctx context.Context, q *module.Query, p *prepared, out *Result) ([]uint64, error) {
	served, err := w.askResident(ctx, q, p, out)
	if err == nil && !served {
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
	manager, entry := w.device.resident, q.ResidentEntry()
	if manager == nil || entry == nil || out.placement != OnHost {
		return false, nil
	}
	kernel, err := manager.Enter(ctx, entry.Kernel, w.slot.stripe())
	if kernel == nil {
		return false, err
	}
	defer func() {
		if w.awaitAbandoned == nil {
			manager.Leave(w.slot.stripe())
		}
	}()
	channel := kernel.Channel(w.slot.number)
	request := w.allowCancel(channel.Mailbox())
	defer w.forbidCancel()
	if err := w.device.interrupted(ctx); err != nil {
		return false, err
	}
	pending := expectReply(channel.Mailbox(), p, out)
	pending.call = channel.Send(entry.Number, w.mailbox.Words()[abi.MailboxRequest/8:p.requestBytes/8], abi.RequestWords+len(p.bindings))
	if err := w.poll(ctx, kernel, request, &pending); err != nil {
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
		w.failed = kernel.Check(w.poll(context.Background(), kernel, anyRequest, &pending)) != nil
		copy(w.reply()[1:], pending.reply[1:])
		w.keepEpoch(p)
		w.device.resident.Leave(w.slot.stripe())
	}
	return err
}

// launch runs the query's own kernel.
func (w *workspace) launch(ctx context.Context, q *module.Query, p *prepared, out *Result) error {
	d := w.device
	if p.kernel.Load() == nil {
		if err := w.detach(func(ctx context.Context) error { return d.loadKernel(ctx, q, p) }); err != nil {
			return err
		}
	}
	if d.residentTakesAll {
		if err := d.resident.Pause(ctx, w.slot.stripe()); err != nil {
			return err
		}
		defer d.resident.Leave(w.slot.stripe())
	}
	request := w.allowCancel(w.mailbox.Words())
	defer w.forbidCancel()
	// From here on Close reaches the launch through cancel. This catches a Close that came earlier.
	if err := d.interrupted(ctx); err != nil {
		return err
	}
	w.launches++
	kernel, pending := *p.kernel.Load(), expectReply(w.mailbox.Words(), p, out)
	pending.call = w.launches
	w.launchArgs = [...]uint64{uint64(w.mailbox.Addr), uint64(w.control.Addr), w.launches}
	err := w.stream.Launch(kernel, d.settings.Blocks, cmp.Or(d.settings.Threads, kernel.Threads()), w.launchArgs[:]...)
	if err == nil && d.info.GPU {
		err = w.poll(ctx, w.stream, request, &pending)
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

func (d *Device) loadKernel(ctx context.Context, q *module.Query, p *prepared) error {
	if d.resident != nil {
		if err := d.resident.Pause(ctx, refcount.AnyStripe); err != nil {
			return err
		}
		defer d.resident.Leave(refcount.AnyStripe)
	}
	kernel, err := d.kernels.Load(d.driver, q, p.Descriptor)
	if err == nil {
		p.kernel.Store(&kernel)
	}
	return err
}

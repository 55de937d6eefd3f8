package runtime

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// residence decides when a device's resident kernel runs. Its users are of two sorts that exclude each other: calls
// that the kernel serves, and operations that need it parked, because the driver would wait for it or it would
// leave them no processor. The kernel starts and stops only while there are none, so no request is ever lost.
type residence struct {
	driver   driver.Device
	settings tuning.Resident
	threads  int
	// crowds is set if the kernel leaves no processor to launches.
	crowds bool
	// baton is held to change the kernel's state. Newcomers queue for it, so neither sort starves the other.
	baton chan struct{}

	// serving is the tenant while calls may enter without a lock. Once changing is set, each user that leaves
	// signals left.
	serving  atomic.Pointer[tenant]
	changing atomic.Bool
	// called is set by each call, and cleared by the timer, which lets the tenant go if it finds it clear.
	called atomic.Bool
	left   chan struct{}
	_      [cacheLines]byte
	users  tally

	mu sync.Mutex
	// tenant is the kernel that is loaded, if any. It gives way to another package's only once it is vacant.
	tenant          *tenant
	running, vacant bool
	timer           *time.Timer
	// retired holds the frees that wait for the kernel to be parked.
	retired []func() error
}

// enter admits a user: a call for a kernel or, with nil, an operation that needs none running. It returns the
// tenant to a call, or nil without admitting it if another package's kernel is resident.
func (r *residence) enter(ctx context.Context, kernel *residentKernel, by *turn) (*tenant, error) {
	r.users.add(by, 1)
	if t := r.serving.Load(); t != nil && t.source == kernel && !t.broken.Load() {
		if !r.called.Load() {
			r.called.Store(true)
		}
		return t, nil
	}
	r.leave(by)

	r.mu.Lock()
	t, settled := r.admit(kernel, r.changing.Load(), by)
	r.mu.Unlock()
	if settled {
		return t, nil
	}
	select {
	case r.baton <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Loading and stopping a kernel wait for whatever has the processors, so the caller must be able to go on alone.
	type entry struct {
		tenant *tenant
		err    error
	}
	entered := make(chan entry)
	go func() {
		var e entry
		e.tenant, e.err = r.changeAndAdmit(ctx, kernel, by)
		select {
		case entered <- e:
		case <-ctx.Done():
			if e.err == nil && (kernel == nil || e.tenant != nil) {
				r.leave(by)
			}
		}
	}()
	select {
	case e := <-entered:
		return e.tenant, e.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// changeAndAdmit takes over the baton from its caller.
func (r *residence) changeAndAdmit(ctx context.Context, kernel *residentKernel, by *turn) (*tenant, error) {
	defer func() { <-r.baton }()
	r.mu.Lock()
	defer r.mu.Unlock()
	if t, settled := r.admit(kernel, false, by); settled {
		return t, nil
	}
	if err := r.change(ctx, kernel); err != nil {
		return nil, err
	}
	t, _ := r.admit(kernel, false, by)
	return t, nil
}

// admit lets a user in if the kernel's state suits it, and reports whether that, or a refusal, settles the matter.
func (r *residence) admit(kernel *residentKernel, queued bool, by *turn) (_ *tenant, settled bool) {
	own := r.tenant != nil && r.tenant.source == kernel
	switch {
	case kernel != nil && r.tenant != nil && !own && !r.vacant:
		return nil, true
	case queued, kernel == nil && r.running, kernel != nil && (!own || !r.running || r.tenant.broken.Load()):
		return nil, false
	}
	r.users.add(by, 1)
	if kernel == nil {
		return nil, true
	}
	r.called.Store(true)
	r.vacant = false
	return r.tenant, true
}

func (r *residence) leave(by *turn) {
	if r.users.add(by, -1); r.changing.Load() {
		signal(r.left)
	}
}

// change waits for the users to leave, parks the kernel, and starts the given one, if any. The caller holds the
// baton and mu. It lets go of mu meanwhile, since nobody else gets in.
func (r *residence) change(ctx context.Context, kernel *residentKernel) error {
	r.serving.Store(nil)
	r.changing.Store(true)
	defer func() {
		if r.changing.Store(false); r.running {
			r.serving.Store(r.tenant)
		}
	}()
	r.mu.Unlock()
	err := r.drain(ctx)
	r.mu.Lock()
	if err != nil {
		return err
	}
	t, running, retired := r.tenant, r.running, r.retired
	r.running, r.retired = false, nil
	r.mu.Unlock()
	err = crash.Catch(func() (err error) { // it may compile, and on no caller's goroutine
		t, err = r.replace(t, running, retired, kernel)
		return err
	})
	r.mu.Lock()
	r.tenant, r.running = t, err == nil && kernel != nil
	if r.running {
		r.timer.Reset(r.settings.Idle)
	}
	return err
}

func (r *residence) drain(ctx context.Context) error {
	for !r.users.empty() {
		select {
		case <-r.left:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (r *residence) replace(t *tenant, running bool, retired []func() error, kernel *residentKernel) (*tenant, error) {
	var err error
	if running {
		err = t.stop()
	}
	for _, free := range retired {
		err = errors.Join(err, free())
	}
	if t != nil && (kernel != nil && t.source != kernel || t.broken.Load()) {
		t, err = nil, errors.Join(err, t.close())
	}
	if err != nil || kernel == nil {
		return t, err
	}
	if t == nil {
		if t, err = r.load(kernel); err != nil {
			return nil, err
		}
	}
	return t, t.start()
}

// checkIdle runs on the timer. It parks a kernel that has had no call for a whole period.
func (r *residence) checkIdle() {
	r.baton <- struct{}{}
	defer func() { <-r.baton }()
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.tenant == nil:
	case r.called.Swap(false) || !r.users.empty():
		r.timer.Reset(r.settings.Idle)
	default:
		r.vacant = true
		_ = r.change(context.Background(), nil) // a failure marks the tenant, and the next call meets it again
	}
}

// parked runs an operation while no resident kernel does. A nil residence never has one.
func (r *residence) parked(ctx context.Context, operation func() error) error {
	if r == nil {
		return operation()
	}
	if _, err := r.enter(ctx, nil, nil); err != nil {
		return err
	}
	defer r.leave(nil)
	return operation()
}

// close runs when no call does.
func (r *residence) close() error {
	if r == nil {
		return nil
	}
	r.baton <- struct{}{}
	defer func() { <-r.baton }()
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.change(context.Background(), nil)
	r.timer.Stop()
	if t := r.tenant; t != nil {
		r.tenant, err = nil, errors.Join(err, t.close())
	}
	return err
}

// openResidence puts the device in resident mode.
func (d *Device) openResidence() error {
	s := *d.settings.Resident
	if s.Coordinators < 1 || s.Coordinators > abi.MaxCoordinators || s.Processors < 0 || s.Idle < 0 {
		return classed(ErrArgument, "resident mode takes 1 to %d coordinators, and no negative setting", abi.MaxCoordinators)
	}
	s.Processors = min(cmp.Or(s.Processors, d.settings.Blocks), d.info.Processors)
	s.Coordinators = min(s.Coordinators, s.Processors)
	r := &residence{
		driver: d.driver, settings: s, threads: d.settings.Threads, crowds: s.Processors == d.info.Processors,
		baton: make(chan struct{}, 1), left: make(chan struct{}, 1),
	}
	r.timer = time.AfterFunc(time.Hour, r.checkIdle)
	r.timer.Stop()
	d.residence, d.memory.residence = r, r
	return nil
}

// retire frees at once unless the kernel is running, and else when it is next parked. Until then the address is not
// reused, so no cache of the kernel's can hold stale contents for it.
func (r *residence) retire(free func() error) error {
	r.mu.Lock()
	if r.running || r.changing.Load() {
		r.retired = append(r.retired, free)
		r.mu.Unlock()
		return nil
	}
	r.users.add(nil, 1)
	r.mu.Unlock()
	defer r.leave(nil)
	return free()
}

// reclaim parks the kernel for the frees that were put off. The next call starts it again.
func (r *residence) reclaim(ctx context.Context) error {
	select {
	case r.baton <- struct{}{}:
		defer func() { <-r.baton }()
	case <-ctx.Done():
		return ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.retired) == 0 {
		return nil
	}
	return r.change(ctx, nil)
}

package call

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// lateFrees is the memory.Deferrer of a device. A driver frees memory only once the running kernels have ended, which
// would hold a short call up for as long as a long one takes. So such frees are left for the long call's end.
type lateFrees struct {
	device *Device
	// running is set while a kernel has the main lane of launches to itself.
	running atomic.Bool

	mu      sync.Mutex
	waiting []func() error
}

func (f *lateFrees) Defer(free func() error) error {
	l := &f.device.launches
	f.mu.Lock()
	if f.running.Load() && l.main.HeldFor() > l.brief {
		f.waiting = append(f.waiting, free)
		f.mu.Unlock()
		return nil
	}
	f.mu.Unlock()
	return f.release(free)
}

func (f *lateFrees) Flush(ctx context.Context) error {
	err := f.release(f.take()...)
	if m := f.device.resident; m != nil {
		return errors.Join(err, m.Flush(ctx))
	}
	return err
}

// end notes that the kernel has ended, and returns the frees that have waited for that.
func (f *lateFrees) end() []func() error {
	f.running.Store(false)
	return f.take()
}

func (f *lateFrees) take() (frees []func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	frees, f.waiting = f.waiting, nil
	return frees
}

// release frees at once, unless a resident kernel is in the way.
func (f *lateFrees) release(frees ...func() error) (err error) {
	for _, free := range frees {
		if m := f.device.resident; m != nil {
			err = errors.Join(err, m.Defer(free))
		} else {
			err = errors.Join(err, free())
		}
	}
	return err
}

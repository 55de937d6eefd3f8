package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// tenant is a resident kernel that is loaded on a device.
type tenant struct {
	source *residentKernel
	abi.Resident
	device          driver.Device
	kernel          driver.Kernel
	blocks, threads int
	control         driver.Addr
	mapped          driver.Mapped
	posts           []*post
	// broken is set once the kernel has failed or has ended unasked.
	broken atomic.Bool

	// mu guards the stream.
	mu     sync.Mutex
	stream driver.Stream
}

func (r *residence) load(source *residentKernel) (_ *tenant, err error) {
	code, err := source.read()
	if err != nil {
		return nil, err
	}
	t := &tenant{source: source, Resident: code.Resident, device: r.driver, blocks: r.settings.Processors}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("loading the resident kernel: %w", err), t.close())
		}
	}()
	t.posts = make([]*post, r.settings.Coordinators)
	if t.kernel, err = loadKernel(t.device, code.ptx, t.Entry, code.origins...); err != nil {
		return nil, err
	}
	t.threads = cmp.Or(r.threads, t.kernel.Threads())
	if t.stream, err = t.device.NewStream(); err != nil {
		return nil, err
	}
	if t.control, err = t.device.Alloc(t.controlBytes()); err != nil {
		return nil, err
	}
	if t.mapped, err = t.device.AllocMapped(len(t.posts) * t.PostBytes); err != nil {
		return nil, err
	}
	clear(t.mapped.Host)
	for i := range t.posts {
		t.posts[i] = newPost(region{size: t.PostBytes, host: t.mapped.Host[i*t.PostBytes:]}.words())
	}
	return t, nil
}

func (t *tenant) controlBytes() int { return abi.ResidentHeader + len(t.posts)*t.ControlBytes }

func (t *tenant) start() error {
	err := copyZeros(t.device, t.control, t.controlBytes())
	if err == nil {
		err = t.stream.Launch(t.kernel, t.blocks, t.threads, uint64(t.mapped.Addr), uint64(t.control), uint64(len(t.posts)))
	}
	return t.note(err)
}

// stop runs while no call does.
func (t *tenant) stop() error {
	for _, p := range t.posts {
		p.ring(0, abi.BellLeave)
	}
	return t.note(t.stream.Wait())
}

func (t *tenant) note(err error) error {
	if err == nil {
		return nil
	}
	t.broken.Store(true)
	return fmt.Errorf("the resident kernel: %w", err)
}

// Idle is that of the kernel's stream, for any goroutine.
func (t *tenant) Idle() (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.stream.Idle()
}

// close releases what load has acquired. The kernel is not running.
func (t *tenant) close() (err error) {
	if t.mapped.Host != nil {
		err = t.device.FreeMapped(t.mapped)
	}
	if t.control != 0 {
		err = errors.Join(err, t.device.Free(t.control))
	}
	if t.stream != nil {
		err = errors.Join(err, t.stream.Close())
	}
	if t.kernel != nil {
		err = errors.Join(err, t.kernel.Unload())
	}
	return err
}

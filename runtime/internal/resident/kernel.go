package resident

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/gate"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
)

// Kernel is a resident kernel that is loaded on a device.
type Kernel struct {
	module          *module.Resident
	descriptor      abi.Resident
	device          driver.Device
	kernel          driver.Kernel
	blocks, threads int
	control         driver.Addr
	mapped          driver.Mapped
	channels        []*Channel
	// broken is set once the kernel has failed or has ended unasked.
	broken atomic.Bool

	// lease is 0 if a launch stays until it is stopped. long admits the calls that are in the way of its renewal.
	lease time.Duration
	long  *gate.Gate
	timer *time.Timer
	// launchedAt and drainAt count from loadedAt.
	loadedAt            time.Time
	launchedAt, drainAt atomic.Int64

	// mu guards the stream. running and launches, which counts those that have been told to leave, change only under it.
	mu       sync.Mutex
	stream   driver.Stream
	running  atomic.Bool
	launches atomic.Uint32
}

func (m *Manager) load(source *module.Resident) (_ *Kernel, err error) {
	k := &Kernel{module: source, device: m.driver, blocks: m.settings.Processors, channels: make([]*Channel, m.settings.Coordinators)}
	k.lease, k.long, k.loadedAt, k.timer = m.settings.Lease, m.long, time.Now(), time.AfterFunc(time.Hour, k.renewInTime)
	k.timer.Stop()
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("loading the resident kernel: %w", err), k.close())
		}
	}()
	if k.kernel, k.descriptor, err = source.Load(k.device); err != nil {
		return nil, err
	}
	k.threads = cmp.Or(m.threads, k.kernel.Threads())
	if k.stream, err = k.device.NewStream(); err != nil {
		return nil, err
	}
	if k.control, err = k.device.Alloc(k.controlBytes()); err != nil {
		return nil, err
	}
	if err = memory.Zero(k.device, k.control, k.controlBytes()); err != nil {
		return nil, err
	}
	if k.mapped, err = k.device.AllocMapped(len(k.channels) * k.descriptor.ChannelBytes); err != nil {
		return nil, err
	}
	clear(k.mapped.Host)
	for i := range k.channels {
		k.channels[i] = newChannel(memory.Region{Size: k.descriptor.ChannelBytes, Host: k.mapped.Host[i*k.descriptor.ChannelBytes:]}.Words())
	}
	return k, nil
}

// Channel returns that of a coordinator.
func (k *Kernel) Channel(coordinator int) *Channel { return k.channels[coordinator] }

func (k *Kernel) controlBytes() int {
	return abi.ResidentHeader + len(k.channels)*k.descriptor.ControlBytes
}

func (k *Kernel) start() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.launch()
	k.running.Store(err == nil)
	return err
}

// stop runs while no call does.
func (k *Kernel) stop() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running.Store(false)
	k.dismiss()
	return k.Check(k.stream.Wait())
}

// Check marks the kernel as broken by an error, unless that is nil, so that the next call loads it anew.
func (k *Kernel) Check(err error) error {
	if err == nil {
		return nil
	}
	k.broken.Store(true)
	return fmt.Errorf("the resident kernel: %w", err)
}

// Idle is that of the kernel's stream, for any goroutine. During a renewal, which the driver may hold up, it is not idle.
func (k *Kernel) Idle() (bool, error) {
	if !k.mu.TryLock() {
		return false, nil
	}
	defer k.mu.Unlock()
	return k.stream.Idle()
}

// close releases what load has acquired. The kernel is not running.
func (k *Kernel) close() (err error) {
	k.timer.Stop()
	if k.mapped.Host != nil {
		err = k.device.FreeMapped(k.mapped)
	}
	if k.control != 0 {
		err = errors.Join(err, k.device.Free(k.control))
	}
	if k.stream != nil {
		err = errors.Join(err, k.stream.Close())
	}
	if k.kernel != nil {
		err = errors.Join(err, k.kernel.Unload())
	}
	return err
}

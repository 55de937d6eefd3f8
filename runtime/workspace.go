package runtime

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// workspace is all that a launch needs except its output. It serves one call at a time, of any query on any
// graph, and its regions only grow, so in the steady state a call asks nothing of the driver but the launch.
type workspace struct {
	device                                      *Device
	turn                                        *turn
	stream                                      driver.Stream
	mailbox, control, arena, heap, input, marks region
	epoch                                       uint64
	// launches is the number of the latest launch.
	launches uint64
	args     [3]uint64
	encoder  encoder
	// last keeps the latest query's kernel loaded. Its blocks may outlast its reply, but not the next reply.
	last *Query
	// failed is set once a launch has failed, which leaves the control block and the marks in doubt.
	failed bool
	// ctx is that of the call that has the workspace. After errAbandoned, outlast waits for what that call has left running.
	ctx     context.Context
	outlast func()

	// mu keeps cancel away from a mailbox except while a request awaits its reply there. flag is then its cancel flag.
	mu   sync.Mutex
	flag *uint64
	// requests counts the requests, so that a late cancel cannot reach the next.
	requests uint64
}

// smallRegion is the first size of the mailbox and the input, and what a region may start with at the least.
const smallRegion = 4 << 10

// firstSize returns what a region starts with: the setting if there is one, else the default for the kind of
// device, cut down to a share of the free memory.
func (d *Device) firstSize(setting, gpu, cpu int, share int64) int {
	size := cpu
	if d.info.GPU {
		size = gpu
	}
	return cmp.Or(setting, int(max(smallRegion, min(int64(size), d.memory.room()/share))))
}

// prepare gives the workspace and the output what a plan needs before its first launch.
func (w *workspace) prepare(p *plan, out *output) (err error) {
	d := w.device
	if w.stream == nil {
		if w.stream, err = d.driver.NewStream(); err != nil {
			return err
		}
	}
	if w.mailbox.size < p.requestBytes {
		if err := w.resize(&w.mailbox, p.requestBytes, smallRegion, true); err != nil {
			return err
		}
		clear(w.mailbox.host)
	}
	if w.control.size < max(1, p.ControlBytes) {
		if err := w.resizeZeroed(&w.control, p.ControlBytes); err != nil {
			return err
		}
	}
	if w.marks.size < p.markBytes {
		if err := w.resizeZeroed(&w.marks, p.markBytes); err != nil {
			return err
		}
		w.epoch = 0
	} else if w.epoch > abi.MaxEpoch {
		if err := w.zero(w.marks); err != nil {
			return err
		}
		w.epoch = 0
	}
	if w.arena.size == 0 || w.heap.size == 0 || w.input.size == 0 || out.size == 0 {
		return w.allocateScratch(out)
	}
	return nil
}

func (w *workspace) allocateScratch(out *output) error {
	d := w.device
	for _, first := range []struct {
		region *region
		size   int
		mapped bool
	}{
		{&w.input, smallRegion, true},
		{&out.region, d.firstSize(d.settings.Output, 4<<20, 256<<10, 64), out.home == onHost},
		{&w.heap, d.firstSize(d.settings.Heap, 32<<20, 1<<20, 32), false},
		{&w.arena, d.firstSize(d.settings.Arena, 256<<20, 8<<20, 8), false},
	} {
		if first.region.size == 0 {
			if err := w.resize(first.region, min(first.size, smallRegion), first.size, first.mapped); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle waits for the blocks that are still leaving the last launch, which may read any region.
func (w *workspace) settle() error {
	if w.launches == 0 {
		return nil
	}
	err := w.stream.Wait()
	w.failed = w.failed || err != nil
	return err
}

func (w *workspace) resize(r *region, need, want int, mapped bool) error {
	return w.detach(func(ctx context.Context) error {
		if err := w.settle(); err != nil {
			return err
		}
		return w.device.memory.replace(ctx, r, need, want, mapped)
	})
}

func (w *workspace) resizeZeroed(r *region, size int) error {
	if err := w.resize(r, size, size, false); err != nil {
		return err
	}
	return w.zero(*r)
}

func (w *workspace) zero(r region) error {
	return w.detach(func(context.Context) error {
		err := w.settle()
		if err == nil {
			err = copyZeros(w.device.driver, r.addr, r.size)
		}
		w.failed = w.failed || err != nil
		return err
	})
}

// copyZeros does not wait for a free processor, as the kernel with which a driver clears memory would.
func copyZeros(device driver.Device, at driver.Addr, bytes int) error {
	const piece = 1 << 20
	zeros := make([]byte, min(bytes, piece))
	for done := 0; done < bytes; done += piece {
		if err := device.Upload(at+driver.Addr(done), zeros[:min(piece, bytes-done)]); err != nil {
			return err
		}
	}
	return nil
}

// grow enlarges a region that proved too small. A demand is only a lower bound, hence the margin and the doubling.
func (w *workspace) grow(r *region, demand uint64, mapped bool) error {
	const beyondAnyDevice = 1 << 50
	need := max(int(min(demand, beyondAnyDevice)), r.size+1)
	return w.resize(r, need, max(need+need/4, 2*r.size), mapped)
}

// writeRequest fills in the mailbox and the input.
func (w *workspace) writeRequest(g *Graph, p *plan, args arguments, out *output) error {
	request := w.mailbox.words()[abi.MailboxRequest/8:]
	copy(request[abi.RequestWords:], p.bindings)
	if err := w.writeParams(request[abi.RequestWords+len(p.bindings):], g, p, args); err != nil {
		return err
	}
	request[abi.RequestArena], request[abi.RequestArenaBytes] = uint64(w.arena.addr), uint64(w.arena.size)
	request[abi.RequestHeap], request[abi.RequestHeapBytes] = uint64(w.heap.addr), uint64(w.heap.size)
	request[abi.RequestInput], request[abi.RequestInputBytes] = uint64(w.input.addr), uint64(len(w.encoder.objects))
	request[abi.RequestOutput], request[abi.RequestOutputBytes] = uint64(out.addr), uint64(out.size)
	request[abi.RequestMarks], request[abi.RequestEpoch] = uint64(w.marks.addr), w.epoch
	request[abi.RequestSolo] = uint64(w.device.settings.Solo)
	return nil
}

func (w *workspace) writeParams(words []uint64, g *Graph, p *plan, args arguments) error {
	e := &w.encoder
	// The objects are made in place while they fit.
	*e = encoder{objects: w.input.host[:0:w.input.size], base: uint64(w.heap.addr), graph: g}
	defer func() { e.graph = nil }()
	if args.write != nil {
		if err := args.write(e, words); err != nil {
			return err
		}
	}
	for i, arg := range args.values {
		payload, tag, err := e.encode(arg, &p.Params[i].Type, 0)
		if err != nil {
			return fmt.Errorf("parameter `$%s`: %w", p.Params[i].Name, err)
		}
		words[2*i], words[2*i+1] = payload, uint64(tag)
	}
	size := len(e.objects)
	if size > w.heap.size {
		if err := w.grow(&w.heap, uint64(size), false); err != nil {
			return err
		}
		return w.writeParams(words, g, p, args) // the objects have moved
	}
	if size > w.input.size {
		if err := w.grow(&w.input, uint64(size), true); err != nil {
			return err
		}
		e.objects = append(w.input.host[:0], e.objects...)
	}
	return nil
}

// anyCall makes cancel apply to whatever is running.
const anyCall = 0

// cancel asks a request to stop, unless it has its reply. Any goroutine may call it.
func (w *workspace) cancel(request uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.flag != nil && (request == anyCall || request == w.requests) {
		atomic.StoreUint64(w.flag, 1)
	}
}

// expect clears a mailbox's cancel flag, lets cancel reach it, and returns the request's number. With nil it ends that.
func (w *workspace) expect(mailbox []uint64) uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.flag = nil; mailbox == nil {
		return 0
	}
	if w.flag = &mailbox[abi.MailboxCancel/8]; atomic.LoadUint64(w.flag) != 0 {
		atomic.StoreUint64(w.flag, 0)
	}
	w.requests++
	return w.requests
}

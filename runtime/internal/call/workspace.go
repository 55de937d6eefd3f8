package call

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
)

// workspace is all that a launch needs except its output. It serves one call at a time, of any query on any graph,
// and its regions only grow, so in the steady state a call asks nothing of the driver but the launch.
type workspace struct {
	device *Device
	slot   *slot
	stream driver.Stream
	// Package abi says what each region is for. The mailbox and the input are mapped.
	mailbox, control, arena, heap, input, marks memory.Region
	// epoch is abi.RequestEpoch.
	epoch uint64
	// window is abi.RequestWindow. cramped is set if the last call would have liked a larger arena.
	window  uint64
	cramped bool
	// launches is the number of the latest launch.
	launches uint64
	// These two are kept here so that a call need not allocate them.
	launchArgs [3]uint64
	arguments  Input
	// last keeps the latest query's kernel loaded. Its blocks may outlast its reply, but not the next reply.
	last *module.Query
	// failed is set once the control block and the marks are in doubt, as after a launch that has failed.
	failed bool
	// ctx is that of the call that has the workspace.
	ctx context.Context
	// So are its pass, its quota and the region of its result.
	pass   pass
	quota  quota
	output *memory.Region
	// These describe the latest request: whether the resident kernel served it, its time, and whether it was cancelled
	// for outstaying its lane.
	served    bool
	took      time.Duration
	outstayed atomic.Bool
	// awaitAbandoned is set with errAbandoned. It waits for what the call has left running.
	awaitAbandoned func()

	// cancelFlag is in the mailbox of the request that awaits its reply, and is nil while none does. mu guards it.
	mu         sync.Mutex
	cancelFlag *uint64
	// requests counts the requests, so that a late cancel cannot reach the next.
	requests uint64
}

// provision gives the workspace and the result what a query needs for a launch.
func (w *workspace) provision(p *prepared, out *Result) (err error) {
	if w.stream == nil {
		if w.stream, err = w.device.driver.NewStream(); err != nil {
			return err
		}
	}
	if w.mailbox.Size < p.requestBytes {
		if err := w.resize(&w.mailbox, p.requestBytes, smallRegion, true); err != nil {
			return err
		}
		clear(w.mailbox.Host)
	}
	if w.control.Size < max(1, p.ControlBytes) {
		if err := w.resizeZeroed(&w.control, p.ControlBytes); err != nil {
			return err
		}
	}
	if w.marks.Size < p.markBytes {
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
	if w.arena.Size == 0 || w.heap.Size == 0 || w.input.Size == 0 || out.Size == 0 {
		return w.allocateScratch(out)
	}
	return nil
}

func (w *workspace) resizeZeroed(r *memory.Region, size int) error {
	if err := w.resize(r, size, size, false); err != nil {
		return err
	}
	return w.zero(*r)
}

func (w *workspace) zero(r memory.Region) error {
	return w.detach(func(context.Context) error {
		err := w.awaitLaunch()
		if err == nil {
			err = memory.Zero(w.device.driver, r.Addr, r.Size)
		}
		w.failed = w.failed || err != nil
		return err
	})
}

// writeRequest fills in the mailbox and the input.
func (w *workspace) writeRequest(p *prepared, encode Encoder, out *Result) error {
	request := w.mailbox.Words()[abi.MailboxRequest/8:]
	copy(request[abi.RequestWords:], p.bindings)
	if p.clock >= 0 {
		request[abi.RequestWords+p.clock] = uint64(time.Now().UnixMicro())
	}
	w.arguments.Query, w.arguments.Words = p.Descriptor, request[abi.RequestWords+len(p.bindings):]
	if err := w.writeArguments(encode); err != nil {
		return err
	}
	if input := w.arguments.Objects.Bytes; p.takesInput && len(input) <= 8*abi.ShortInputWords {
		copy(w.mailbox.Host[p.requestBytes-8*abi.ShortInputWords:], input)
	}
	request[abi.RequestArena], request[abi.RequestArenaBytes] = uint64(w.arena.Addr), uint64(w.size(&w.arena))
	request[abi.RequestHeap], request[abi.RequestHeapBytes] = uint64(w.heap.Addr), uint64(w.size(&w.heap))
	request[abi.RequestInput], request[abi.RequestInputBytes] = uint64(w.input.Addr), uint64(len(w.arguments.Objects.Bytes))
	request[abi.RequestOutput], request[abi.RequestOutputBytes] = uint64(out.Addr), uint64(w.size(&out.Region))
	request[abi.RequestMarks], request[abi.RequestEpoch] = uint64(w.marks.Addr), w.epoch
	request[abi.RequestSolo], request[abi.RequestWindow] = uint64(w.device.settings.Solo), w.window
	request[abi.RequestFreeWindow] = freeWindows * w.device.firstWindow()
	return nil
}

// writeArguments makes their objects in the input while they fit, with the addresses that they will have in the heap.
func (w *workspace) writeArguments(encode Encoder) error {
	objects := &w.arguments.Objects
	objects.Bytes, objects.Base = w.input.Host[:0:w.input.Size], uint64(w.heap.Addr)
	if err := encode(&w.arguments); err != nil {
		return err
	}
	size := len(objects.Bytes)
	if size > w.size(&w.heap) {
		if err := w.grow(&w.heap, uint64(size), 0, false); err != nil {
			return err
		}
		return w.writeArguments(encode) // the heap has moved
	}
	if size > w.input.Size {
		if err := w.grow(&w.input, uint64(size), 0, true); err != nil {
			return err
		}
		objects.Bytes = append(w.input.Host[:0], objects.Bytes...)
	}
	return nil
}

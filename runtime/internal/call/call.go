package call

import (
	"context"
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
)

// Input is where a call's arguments go.
type Input struct {
	Query *abi.Descriptor
	// Words has two for each of the query's parameters: the payload and the tag.
	Words []uint64
	// Objects takes the strings and sequences that the payloads refer to.
	Objects layout.Objects
}

// An Encoder writes a call's arguments. It runs once or more for each launch, on the caller's goroutine.
type Encoder func(*Input) error

// Fault is the error of a query that has failed at one of its descriptor's Faults.
type Fault struct {
	Query string
	abi.Fault
}

func (f *Fault) Error() string { return f.Message }

// Call runs a query. Once the workspace is large enough, it allocates nothing.
func (g *Graph) Call(ctx context.Context, q *module.Query, placement Placement, encode Encoder) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	preferred := g.device.slots.preferred()
	if err := g.enter(preferred.stripe()); err != nil {
		return nil, err
	}
	defer g.leave(preferred.stripe())
	p, err := g.prepare(q)
	if err != nil {
		return nil, err
	}
	c := call{graph: g, query: q, prepared: p, placement: placement, preferred: preferred}
	out, err := c.attempt(ctx, encode, false)
	if c.mayFitAlone {
		out, err = c.attempt(ctx, encode, true)
	}
	if observe := g.device.settings.Observe; observe != nil && c.launches > 0 {
		observe(tuning.Stats{Solo: c.solo, Posted: c.posted, Reruns: c.launches - 1})
	}
	return out, err
}

// call is one call in progress. It lives on the caller's stack, and so does the Encoder as long as no field holds that.
type call struct {
	graph     *Graph
	query     *module.Query
	prepared  *prepared
	placement Placement
	// preferred is the slot that it tries first, and whose stripe it has entered the graph by.
	preferred *slot
	// mayFitAlone is set if memory ran out while some of it was held by, or sized for, other calls.
	mayFitAlone            bool
	launches, solo, posted int
	// events is the room that the log of a profiled kernel needs, and zero for any other.
	events uint64
}

// attempt runs the call in a slot's workspace. If it is to be alone, it takes every slot and frees all workspaces
// first, so whether a query fits does not depend on what runs beside it or ran before.
func (c *call) attempt(ctx context.Context, encode Encoder, alone bool) (*Result, error) {
	d := c.graph.device
	own, err := d.slots.take(ctx, c.preferred, alone)
	if err != nil {
		return nil, err
	}
	handedOver := false
	defer func() {
		if !handedOver {
			d.slots.give(own, alone)
		}
	}()
	if alone {
		d.trim()
	}
	w, out := d.borrow(own, c.placement)
	used := w.arena.Size > 0 || out.Size > 0
	if w.ctx = ctx; c.prepared.Profiled {
		err = c.runProfiled(ctx, encode, w, out)
	} else {
		err = c.run(ctx, encode, w, out)
	}
	if w.ctx = nil; err == nil {
		return out, nil
	}
	exhausted := errors.Is(err, driver.ErrOutOfMemory)
	c.mayFitAlone = exhausted && (used || d.holdsMemoryBeside(own))
	if handedOver = w.awaitAbandoned != nil || exhausted || w.failed; !handedOver {
		out.Close()
		return nil, err
	}
	select {
	case <-c.cleanUp(w, out, exhausted, alone):
	case <-ctx.Done():
	}
	if errors.Is(err, errAbandoned) {
		return nil, ctx.Err()
	}
	return nil, err
}

// cleanUp gives back what a failed call had borrowed, its slot included, once the device has finished with it. That
// and freeing may both wait for other kernels, so it runs beside the caller, and closes the channel at its end.
func (c *call) cleanUp(w *workspace, out *Result, exhausted, alone bool) <-chan struct{} {
	g, stripe, done := c.graph, c.preferred.stripe(), make(chan struct{})
	g.retain(stripe)
	go func() {
		defer close(done)
		defer g.leave(stripe)
		if w.awaitAbandoned != nil {
			w.awaitAbandoned()
			w.awaitAbandoned = nil
		}
		if exhausted || w.failed {
			g.device.discard(w)
			_ = g.device.memory.Free(&out.Region) // the call's error says more
		}
		out.Close()
		g.device.slots.give(w.slot, alone)
	}()
	return done
}

// run launches until the kernel has had enough memory.
func (c *call) run(ctx context.Context, encode Encoder, w *workspace, out *Result) error {
	if err := w.startCall(); err != nil {
		return err
	}
	for {
		if err := w.provision(c.prepared, out); err != nil {
			return err
		}
		if err := w.writeRequest(c.prepared, encode, out); err != nil {
			return err
		}
		if c.events > 0 {
			if err := w.openLog(c.prepared, c.events); err != nil {
				return err
			}
		}
		reply, err := w.execute(ctx, c.query, c.prepared, out)
		if err != nil {
			return err
		}
		c.launches++
		c.solo, c.posted = int(reply[abi.ReplySolo]), int(reply[abi.ReplyPosted])
		switch code := reply[abi.ReplyCode]; {
		case code == abi.CodeDone || code == abi.CodeArriving:
			return c.finish(w, out, reply)
		case !asksForMemory(code):
			return c.failure(ctx, code)
		}
		if err := w.satisfy(c.prepared, reply, out); err != nil {
			return err
		}
	}
}

func (c *call) finish(w *workspace, out *Result, reply []uint64) error {
	// The reply orders the result before the host's reads. Only the launch's end does so for other streams.
	if out.placement == OnDevice {
		if err := w.finishLaunch(); err != nil {
			return fmt.Errorf("running query `%s`: %w", c.prepared.Name, err)
		}
	}
	out.Faults, w.cramped = reply[abi.ReplyFaults], reply[abi.ReplyDemand] != 0
	return out.Open(c.graph.stored.Catalog, c.prepared.Descriptor, reply[abi.ReplyRows])
}

func (c *call) failure(ctx context.Context, code uint64) error {
	if err := c.graph.device.interrupted(ctx); code == abi.CodeCancelled && err != nil {
		return err
	}
	if fault := code - abi.FirstFault; fault < uint64(len(c.prepared.Faults)) {
		return &Fault{c.prepared.Name, c.prepared.Faults[fault]}
	}
	return fmt.Errorf("running query `%s`: the kernel replied with the unexpected code %d", c.prepared.Name, code)
}

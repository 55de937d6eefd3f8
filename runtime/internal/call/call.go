package call

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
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
	d := g.device
	c := call{graph: g, query: q, placement: placement, preferred: d.slots.preferred()}
	if d.settings.Hook != nil {
		c.arrived = time.Now()
	}
	out, err := c.perform(ctx, encode)
	c.preferred.counts.add(c.launches-1, err)
	if observe := d.settings.Observe; observe != nil && c.launches > 0 {
		observe(tuning.Stats{Solo: c.solo, Posted: c.posted, Reruns: c.launches - 1})
	}
	if d.settings.Hook != nil {
		c.report(ctx, out, err)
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
	// pass is the one that it has waited for or, after an attempt, the one that it has given up.
	pass pass
	// mayFitAlone is set if memory ran out while some of it was held by, or sized for, other calls.
	mayFitAlone bool
	// resident says who served the last launch, and triedSide that the side lane has not been enough.
	resident, triedSide    bool
	launches, solo, posted int
	// events is the room that the log of a profiled kernel needs, and zero for any other.
	events uint64
	// arrived is set only once it is needed.
	arrived         time.Time
	queued, loading time.Duration
}

// perform makes attempts, and between them waits for what the last one lacked.
func (c *call) perform(ctx context.Context, encode Encoder) (out *Result, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := c.graph.enter(c.preferred.stripe()); err != nil {
		return nil, err
	}
	defer c.graph.leave(c.preferred.stripe())
	if c.prepared, err = c.graph.prepare(c.query); err != nil {
		return nil, err
	}
	if d := c.graph.device; (d.resident == nil || c.query.ResidentEntry() == nil) && d.kernelOf(c.query, c.prepared) == nil {
		err = c.load(ctx)
	}
	for alone := false; err == nil; {
		if out, err = c.attempt(ctx, encode, alone); err == nil {
			return out, nil
		}
		switch {
		case errors.Is(err, errMustQueue):
			err = c.queue(ctx)
		case errors.Is(err, errMustLoad):
			c.pass, err = pass{}, c.load(ctx)
		case c.mayFitAlone && !alone:
			c.pass, alone, err = pass{}, true, nil
		}
	}
	return nil, err
}

func (c *call) queue(ctx context.Context) (err error) {
	d, l, start := c.graph.device, c.pass.lanes, time.Now()
	if c.arrived.IsZero() {
		c.arrived = start
	}
	d.queued.Add(1)
	defer d.queued.Add(-1)
	c.pass, err = l.await(ctx, c.arrived, c.query.Expected(), !c.triedSide)
	c.triedSide, c.queued = c.triedSide || c.pass.gate == l.side, c.queued+time.Since(start)
	return err
}

func (c *call) report(ctx context.Context, out *Result, err error) {
	info := tuning.Call{
		Duration: time.Since(c.arrived), Queued: c.queued, Loading: c.loading, Reruns: max(0, c.launches-1), Resident: c.resident, Err: err,
	}
	if descriptor, unreadable := c.query.Descriptor(); unreadable == nil {
		info.Query = descriptor.Name
	}
	if out != nil {
		info.Rows = out.Rows
	}
	c.graph.device.settings.Hook(ctx, info)
}

// attempt runs the call in a slot's workspace, and gives its pass up. If it is to be alone, it takes every slot and frees
// all workspaces first, so whether a query fits does not depend on what runs beside it or ran before.
func (c *call) attempt(ctx context.Context, encode Encoder, alone bool) (*Result, error) {
	d := c.graph.device
	wanted := c.preferred
	if d.reserve > 0 && c.pass.gate == d.launches.main {
		wanted = d.slots.setAside() // so that long calls, which run one at a time, make only one workspace large
	}
	own := d.slots.tryTake(wanted, alone)
	if own == nil {
		start := time.Now()
		var err error
		own, err = d.slots.take(ctx, wanted, alone)
		if c.queued += time.Since(start); err != nil {
			c.pass.release()
			return nil, err
		}
	}
	if alone {
		d.trim()
	}
	w, out := d.borrow(own, c.placement)
	handedOver := false
	defer func() {
		if !handedOver {
			w.pass.release()
			d.slots.give(own, alone)
		}
	}()
	used := w.arena.Size > 0 || out.Size > 0
	var err error
	if w.ctx, w.pass, w.output = ctx, c.pass, &out.Region; c.prepared.Profiled {
		err = c.runProfiled(ctx, encode, w, out)
	} else {
		err = c.run(ctx, encode, w, out)
	}
	if w.ctx = nil; err == nil {
		return out, nil
	}
	short, _ := errors.AsType[*memory.Error](err)
	exhausted := errors.Is(err, driver.ErrOutOfMemory) && (short == nil || !short.OfCall)
	c.pass, c.mayFitAlone = pass{lanes: w.pass.lanes}, exhausted && (used || d.holdsMemoryBeside(own))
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
		w.pass.release()
		g.device.slots.give(w.slot, alone)
	}()
	return done
}

// run launches until the kernel has had enough memory.
func (c *call) run(ctx context.Context, encode Encoder, w *workspace, out *Result) error {
	if err := w.startCall(c.prepared); err != nil {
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
		c.solo, c.posted, c.resident = int(reply[abi.ReplySolo]), int(reply[abi.ReplyPosted]), w.served
		switch code := reply[abi.ReplyCode]; {
		case code == abi.CodeDone || code == abi.CodeArriving:
			w.pass.learn(c.query, w.took, c.posted > 0 && !w.served)
			return c.finish(w, out, reply)
		case code == abi.CodeCancelled && w.outstayed.Load() && c.graph.device.interrupted(ctx) == nil:
			c.query.Expect(max(c.query.Expected(), w.pass.lanes.brief/2))
			return errMustQueue
		case code == abi.CodeCancelled && w.pass.isMain() && w.took > c.query.Expected():
			c.query.Expect(w.took) // it may never have ended, and must not pass for a short one
			return c.failure(ctx, code)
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

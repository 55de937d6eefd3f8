package runtime

import (
	"context"
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Call runs a query with one argument for each of its parameters, in the descriptor's order. The caller must
// close the result.
//
// A failure of the query itself is a [*Fault], and a lack of memory a [*MemoryError]. When ctx ends, the kernel
// stops and Call returns the context's error.
func (g *Graph) Call(ctx context.Context, q *Query, args ...Value) (*Result, error) {
	return g.call(ctx, q, arguments{values: args}, onHost, new(Result)) // inlined, which lets the Result live on the caller's stack
}

// arguments are a call's values, or else a function that encodes them: two words for each parameter.
type arguments struct {
	values []Value
	write  func(e *encoder, words []uint64) error
}

func (g *Graph) call(ctx context.Context, q *Query, args arguments, home home, result *Result) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	favourite := g.device.turns.favourite()
	if err := g.enter(favourite); err != nil {
		return nil, err
	}
	defer g.leave(favourite)
	p, err := g.planOf(q)
	if err != nil {
		return nil, err
	}
	if args.write == nil && len(args.values) != len(p.Params) {
		return nil, classed(ErrArgument, "query `%s` has %d parameters, and got %d arguments", p.Name, len(p.Params), len(args.values))
	}
	c := call{graph: g, query: q, plan: p, home: home, favourite: favourite}
	out, err := c.attempt(ctx, args, false)
	if c.cramped {
		out, err = c.attempt(ctx, args, true)
	}
	if observe := g.device.settings.Observe; observe != nil && c.launches > 0 {
		observe(tuning.Stats{Solo: c.solo, Posted: c.posted, Reruns: c.launches - 1})
	}
	if err != nil {
		return nil, err
	}
	result.out = out
	return result, nil
}

// call is one call in progress.
type call struct {
	graph *Graph
	query *Query
	plan  *plan
	home  home
	// favourite is the turn that it tries first, and by which it has entered the graph.
	favourite *turn
	// cramped is set if memory ran out while some of it was held by, or sized for, other calls.
	cramped                bool
	launches, solo, posted int
	// events is the room that the log of a profiled kernel needs, and zero for any other.
	events uint64
}

// attempt runs the call in a turn's workspace. If it is to be alone, it also starts from a clean slate, so whether
// a query fits does not depend on what runs beside it or ran before.
func (c *call) attempt(ctx context.Context, args arguments, alone bool) (*output, error) {
	d := c.graph.device
	own, err := d.turns.take(ctx, c.favourite, alone)
	if err != nil {
		return nil, err
	}
	handedOver := false
	defer func() {
		if !handedOver {
			d.turns.give(own, alone)
		}
	}()
	if alone {
		d.trim()
	}
	w, out := d.borrow(own, c.home)
	used := w.arena.size > 0 || out.size > 0
	if w.ctx = ctx; c.plan.Profiled {
		err = c.runLogged(ctx, args, w, out)
	} else {
		err = c.run(ctx, args, w, out)
	}
	if w.ctx = nil; err == nil {
		return out, nil
	}
	exhausted := errors.Is(err, ErrOutOfMemory)
	c.cramped = exhausted && (used || d.crowded(own))
	if handedOver = w.outlast != nil || exhausted || w.failed; !handedOver {
		_ = d.giveBack(out) // never the last hold: Close waits for this call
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

// cleanUp gives back what a failed call had borrowed, its turn included, once the device has finished with it. That
// and freeing may both wait for other kernels, so it runs beside the caller, and closes the channel at its end.
func (c *call) cleanUp(w *workspace, out *output, exhausted, alone bool) <-chan struct{} {
	g, by, done := c.graph, c.favourite, make(chan struct{})
	g.retain(by)
	go func() {
		defer close(done)
		defer g.leave(by)
		if w.outlast != nil {
			w.outlast()
			w.outlast = nil
		}
		if exhausted || w.failed {
			g.device.discard(w)
			_ = g.device.memory.free(&out.region) // the call's error says more
		}
		_ = g.device.giveBack(out)
		g.device.turns.give(w.turn, alone)
	}()
	return done
}

// run launches until the kernel has had enough memory.
func (c *call) run(ctx context.Context, args arguments, w *workspace, out *output) error {
	if err := w.prepare(c.plan, out); err != nil {
		return err
	}
	for {
		if err := w.writeRequest(c.graph, c.plan, args, out); err != nil {
			return err
		}
		if c.events > 0 {
			if err := w.openLog(c.plan, c.events); err != nil {
				return err
			}
		}
		reply, err := w.execute(ctx, c.query, c.plan, out)
		if err != nil {
			return err
		}
		c.launches++
		c.solo, c.posted = int(reply[abi.ReplySolo]), int(reply[abi.ReplyPosted])
		switch code, demand := reply[abi.ReplyCode], reply[abi.ReplyDemand]; code {
		case abi.CodeDone, abi.CodeArriving:
			out.faults = reply[abi.ReplyFaults]
			return c.finish(w, out, reply[abi.ReplyRows])
		case abi.CodeNeedArena:
			err = w.grow(&w.arena, demand, false)
		case abi.CodeNeedHeap:
			err = w.grow(&w.heap, demand, false)
		case abi.CodeNeedOutput:
			err = w.grow(&out.region, demand, out.home == onHost)
		default:
			err = c.failure(ctx, code)
		}
		if err == nil {
			err = w.prepare(c.plan, out) // the epoch may have passed its maximum
		}
		if err != nil {
			return err
		}
	}
}

func (c *call) finish(w *workspace, out *output, rows uint64) error {
	// The reply orders the result before the host's reads. Only the launch's end does so for other streams.
	if out.home == onDevice {
		if err := w.finishLaunch(); err != nil {
			return fmt.Errorf("running query `%s`: %w", c.plan.Name, err)
		}
	}
	return out.open(c.graph, c.plan, rows)
}

func (c *call) failure(ctx context.Context, code uint64) error {
	if err := c.graph.device.interrupted(ctx); code == abi.CodeCancelled && err != nil {
		return err
	}
	if fault := code - abi.FirstFault; fault < uint64(len(c.plan.Faults)) {
		return newFault(c.plan.Name, c.plan.Faults[fault])
	}
	return fmt.Errorf("running query `%s`: the kernel replied with the unexpected code %d", c.plan.Name, code)
}

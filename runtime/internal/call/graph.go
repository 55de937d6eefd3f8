package call

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/module"
	"github.com/gfqlc/gfqlc/runtime/internal/refcount"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Graph is a stored graph that calls can run on.
type Graph struct {
	device *Device
	stored *storage.Graph
	// prepared is replaced, never changed, under device.mu.
	prepared atomic.Pointer[map[module.Key]*prepared]
	// Once closed is set, the last of the users frees the graph.
	users         refcount.Counter
	closed, freed atomic.Bool
}

// NewGraph has build put a graph on the device.
func (d *Device) NewGraph(ctx context.Context, build func(storage.Device) (*storage.Graph, error)) (*Graph, error) {
	if err := d.enter(refcount.AnyStripe); err != nil {
		return nil, err
	}
	defer d.leave(refcount.AnyStripe)
	stored, err := build(storageDevice{ctx, d})
	if err != nil {
		return nil, err
	}
	return &Graph{device: d, stored: stored}, nil
}

// Read keeps the graph open while read looks at its arrays.
func (g *Graph) Read(ctx context.Context, read func(*storage.Graph, storage.Device) error) error {
	if err := g.enter(refcount.AnyStripe); err != nil {
		return err
	}
	defer g.leave(refcount.AnyStripe)
	return read(g.stored, storageDevice{ctx, g.device})
}

// Catalog stays valid after Close.
func (g *Graph) Catalog() *storage.Catalog { return g.stored.Catalog }

// Close is runtime.Graph.Close.
func (g *Graph) Close() error {
	if g.closed.Swap(true) || g.device.enter(refcount.AnyStripe) != nil {
		return nil //nolint:nilerr // a closed device has released its graphs
	}
	defer g.device.leave(refcount.AnyStripe)
	return g.freeIfUnused()
}

func (g *Graph) freeIfUnused() error {
	if !g.closed.Load() || !g.users.IsZero() || g.freed.Swap(true) {
		return nil
	}
	return g.stored.Free()
}

// enter starts a use of the graph and its device, which ends with leave.
func (g *Graph) enter(stripe refcount.Stripe) error {
	if err := g.device.enter(stripe); err != nil {
		return err
	}
	if g.users.Add(stripe, 1); g.closed.Load() {
		g.leave(stripe)
		return errGraphClosed
	}
	return nil
}

// retain is enter for a caller that has entered already, and so cannot be refused.
func (g *Graph) retain(stripe refcount.Stripe) {
	g.device.operations.Add(stripe, 1)
	g.users.Add(stripe, 1)
}

func (g *Graph) leave(stripe refcount.Stripe) {
	g.users.Add(stripe, -1)
	_ = g.freeIfUnused() // Close has returned, and the call itself is sound
	g.device.leave(stripe)
}

// prepared is what the calls of one query on one graph have in common.
type prepared struct {
	*abi.Descriptor
	// kernel is loaded for the first launch.
	kernel   atomic.Pointer[driver.Kernel]
	bindings []uint64
	// clock is the position of abi.Clock among them, or -1.
	clock int
	// takesInput is abi.TakeInput of the parameters.
	takesInput bool
	// requestBytes and markBytes are the least sizes of the mailbox and the marks.
	requestBytes, markBytes int
	windows                 windowMemory
}

func (g *Graph) prepare(q *module.Query) (*prepared, error) {
	if all := g.prepared.Load(); all != nil {
		if p := (*all)[q.Key()]; p != nil {
			return p, nil
		}
	}
	return g.prepareAnew(q)
}

func (g *Graph) prepareAnew(q *module.Query) (*prepared, error) {
	descriptor, err := q.Descriptor()
	if err != nil {
		return nil, err
	}
	p := &prepared{
		Descriptor:   descriptor,
		clock:        slices.Index(descriptor.Bindings, abi.Binding{Kind: abi.Clock}),
		requestBytes: abi.MailboxRequest + 8*(abi.RequestWords+len(descriptor.Bindings)+2*len(descriptor.Params)),
		markBytes:    4 * descriptor.Marks * max(1, g.stored.Nodes.End()),
	}
	if p.takesInput = abi.TakeInput(descriptor.Params); p.takesInput {
		p.requestBytes += 8 * abi.ShortInputWords
	}
	if p.bindings, err = g.stored.Bind(descriptor); err != nil {
		return nil, err
	}
	g.device.mu.Lock()
	defer g.device.mu.Unlock()
	all := map[module.Key]*prepared{q.Key(): p}
	if old := g.prepared.Load(); old != nil {
		maps.Copy(all, *old)
	}
	maps.DeleteFunc(all, func(key module.Key, _ *prepared) bool { return key.Value() == nil })
	g.prepared.Store(&all)
	return p, nil
}

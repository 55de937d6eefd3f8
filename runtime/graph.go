package runtime

import (
	"maps"
	"sync/atomic"
	"weak"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Graph is a graph on a device. It never changes, and any number of goroutines may call queries on it.
type Graph struct {
	device *Device
	*catalog
	// digest is that of the schema.
	digest string
	scope  *scope
	facts  map[abi.Binding]uint64
	arrays []region
	// nodeFirst and relFirst have the first number of each table, and then the total.
	nodeFirst, relFirst []int

	// plans is replaced, never changed, under device.mu.
	plans atomic.Pointer[map[weak.Pointer[Query]]*plan]
	// Once closed is set, the last of the calls frees the graph.
	calls         tally
	closed, freed atomic.Bool
}

// catalog is what it takes to read a graph's results. It is all in Go's heap, so they may outlive the graph.
type catalog struct {
	schema *abi.Schema
	// identity is random, and not 0.
	identity uint64
	// dictionary is one of the graph's arrays. Its host bytes are a copy, which strings share.
	dictionary region
	// pairFirst has, for each relationship table, the first number of each pair and then the table's end.
	pairFirst [][]int
}

// plan is what the calls of one query on one graph have in common.
type plan struct {
	*abi.Descriptor
	// kernel is loaded for the first launch.
	kernel   atomic.Pointer[driver.Kernel]
	bindings []uint64
	// requestBytes and markBytes are the least sizes of the mailbox and the marks.
	requestBytes, markBytes int
}

func (g *Graph) nodeTotal() int { return g.nodeFirst[len(g.nodeFirst)-1] }

// Close releases the graph once its running calls have ended; it does not wait for them. Later calls fail with
// [ErrClosed]. Results, and all that was read from them, stay valid.
func (g *Graph) Close() error {
	if g.closed.Swap(true) || g.device.enter(nil) != nil {
		return nil //nolint:nilerr // a closed device has released its graphs
	}
	defer g.device.leave(nil)
	return g.freeIfUnused()
}

func (g *Graph) freeIfUnused() error {
	if !g.closed.Load() || !g.calls.empty() || g.freed.Swap(true) {
		return nil
	}
	return g.free()
}

// free returns the first error.
func (g *Graph) free() (first error) {
	for i := range g.arrays {
		if err := g.device.memory.free(&g.arrays[i]); first == nil {
			first = err
		}
	}
	return first
}

// enter starts a call, which ends with leave.
func (g *Graph) enter(by *turn) error {
	if err := g.device.enter(by); err != nil {
		return err
	}
	if g.calls.add(by, 1); g.closed.Load() {
		g.leave(by)
		return errGraphClosed
	}
	return nil
}

// retain is enter for a call that is in progress already.
func (g *Graph) retain(by *turn) {
	g.device.work.add(by, 1)
	g.calls.add(by, 1)
}

func (g *Graph) leave(by *turn) {
	g.calls.add(by, -1)
	_ = g.freeIfUnused() // Close has returned, and the call itself is sound
	g.device.leave(by)
}

func (g *Graph) planOf(q *Query) (*plan, error) {
	if plans := g.plans.Load(); plans != nil {
		if p := (*plans)[q.key]; p != nil {
			return p, nil
		}
	}
	return g.newPlan(q)
}

func (g *Graph) newPlan(q *Query) (*plan, error) {
	descriptor, err := q.descriptor()
	if err != nil {
		return nil, err
	}
	if err := checkSchema(g.schema, g.digest, descriptor); err != nil {
		return nil, err
	}
	if err := g.checkLoaded(descriptor); err != nil {
		return nil, err
	}
	p := &plan{
		Descriptor:   descriptor,
		requestBytes: abi.MailboxRequest + 8*(abi.RequestWords+len(descriptor.Bindings)+2*len(descriptor.Params)),
		markBytes:    4 * descriptor.Marks * max(1, g.nodeTotal()),
	}
	for _, binding := range descriptor.Bindings {
		fact, ok := g.facts[abi.Binding{Kind: binding.Kind, Table: binding.Table, Index: binding.Index}]
		if !ok {
			return nil, errUnbound(descriptor, binding)
		}
		p.bindings = append(p.bindings, fact)
	}
	d := g.device
	d.mu.Lock()
	defer d.mu.Unlock()
	plans := map[weak.Pointer[Query]]*plan{q.key: p}
	if old := g.plans.Load(); old != nil {
		maps.Copy(plans, *old)
	}
	maps.DeleteFunc(plans, func(key weak.Pointer[Query], _ *plan) bool { return key.Value() == nil })
	g.plans.Store(&plans)
	return p, nil
}

// checkLoaded refuses a query that would take a table that was left out for an empty one.
func (g *Graph) checkLoaded(query *abi.Descriptor) error {
	touched := newScope()
	if err := touched.add(g.schema, query); err != nil {
		return err
	}
	for _, p := range touched.places {
		if !g.scope.has(p) {
			return classed(ErrNotLoaded, "query `%s` needs %s, which ForQueries left out", query.Name, p.describe(g.schema))
		}
	}
	return nil
}

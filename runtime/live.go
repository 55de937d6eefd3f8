package runtime

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// Live holds the current version of a graph that changes. It is safe for concurrent use.
type Live struct {
	mu      sync.Mutex
	current *version
	closed  bool
	// waiting has the changes that no merge has taken. merging is set while a goroutine takes them.
	waiting []*request
	merging bool
}

// A version's graph is closed by the last of its users, of which being current is one.
type version struct {
	graph *Graph
	users atomic.Int64
}

func newVersion(g *Graph) *version {
	v := &version{graph: g}
	v.users.Store(1)
	return v
}

func (v *version) release() error {
	if v.users.Add(-1) > 0 {
		return nil
	}
	return v.graph.Close()
}

type request struct {
	readyChange
	ctx  context.Context
	done chan error
}

var errLiveClosed = failure.New(ErrClosed, "the live graph is closed")

// NewLive takes over a graph as the first version.
func NewLive(g *Graph) *Live { return &Live{current: newVersion(g)} }

// View calls read with the current version, and returns its error. That graph stays open and the same until read returns,
// so several queries can agree. Do not close it or keep it.
func (l *Live) View(read func(*Graph) error) error {
	l.mu.Lock()
	v := l.current
	if l.closed {
		l.mu.Unlock()
		return errLiveClosed
	}
	v.users.Add(1)
	l.mu.Unlock()
	defer v.release() //nolint:errcheck // what was read is sound, and the next call reports a lost device
	return read(v.graph)
}

// NewChange is [Graph.NewChange].
func (l *Live) NewChange(options ...BuildOption) *Change {
	l.mu.Lock()
	g := l.current.graph
	l.mu.Unlock()
	return g.NewChange(options...)
}

// Apply makes a change, and returns once every later View sees it. After an error the change has not been made.
//
// Changes that arrive during a merge go into the next together, as if one after the other, and a bad one fails alone. If ctx
// ends while the change is being merged with others, Apply waits for the outcome.
func (l *Live) Apply(ctx context.Context, c *Change) error {
	r := &request{ctx: ctx, done: make(chan error, 1)}
	if err := l.View(func(g *Graph) (err error) {
		r.readyChange, err = c.finish(ctx, g)
		return err
	}); err != nil {
		return err
	}
	l.mu.Lock()
	if l.waiting = append(l.waiting, r); !l.merging {
		l.merging = true
		go l.mergeAll()
	}
	l.mu.Unlock()
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
	}
	l.mu.Lock()
	if i := slices.Index(l.waiting, r); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
		r.done <- ctx.Err()
	}
	l.mu.Unlock()
	return <-r.done
}

func (l *Live) mergeAll() {
	for group := l.take(); len(group) > 0; group = l.take() {
		l.merge(group)
	}
}

// take returns the first waiting changes that one merge can make. A merge deletes before it puts, so a change that deletes
// cannot follow one that puts. One that relies on the graph before it can follow none, and if that is for rows' numbers,
// none can follow it.
func (l *Live) take() []*request {
	l.mu.Lock()
	defer l.mu.Unlock()
	count, put := 0, false
	for _, r := range l.waiting {
		if count > 0 && (put && hasRows(r.deletes) || len(r.elements)+len(r.selections) > 0 || r.numbersRows() || l.waiting[0].numbersRows()) {
			break
		}
		count, put = count+1, put || hasRows(r.put)
	}
	group := slices.Clone(l.waiting[:count])
	l.waiting, l.merging = slices.Delete(l.waiting, 0, count), count > 0
	return group
}

func hasRows(parts []*Part) bool {
	return slices.ContainsFunc(parts, func(p *Part) bool { return p.stored.Len > 0 })
}

// numbersRows reports whether the change refers to nodes of a table without a key.
func (c readyChange) numbersRows() bool {
	schema := c.Put.rows.Schema
	return slices.ContainsFunc(slices.Concat(c.put, c.deletes), func(p *Part) bool {
		if p.stored.Len == 0 || p.source == nil {
			return false
		}
		if p.target == nil {
			return schema.Nodes[p.table.Index].Key == abi.NoKey
		}
		pair := schema.Rels[p.table.Index].Pairs[p.table.Pair]
		return schema.Nodes[pair.From].Key == abi.NoKey || schema.Nodes[pair.To].Key == abi.NoKey
	})
}

// merge halves a group that fails. So a bad change ends up alone, and two that put the same node go one after the other.
func (l *Live) merge(group []*request) {
	ctx, changes := context.Background(), make([]readyChange, len(group))
	for i, r := range group {
		changes[i] = r.readyChange
	}
	if len(group) == 1 {
		ctx = group[0].ctx
	}
	err := crash.Catch(func() error {
		return l.View(func(g *Graph) error {
			next, err := g.apply(ctx, changes...)
			if err != nil {
				return err
			}
			return l.publish(next)
		})
	})
	if err != nil && len(group) > 1 {
		l.merge(group[:len(group)/2])
		l.merge(group[len(group)/2:])
		return
	}
	for _, r := range group {
		r.done <- err
	}
}

func (l *Live) publish(next *Graph) error {
	l.mu.Lock()
	if l.closed {
		l.mu.Unlock()
		return errors.Join(errLiveClosed, next.Close())
	}
	old := l.current
	l.current = newVersion(next)
	l.mu.Unlock()
	return old.release() // not its last user, since the merge is viewing it
}

// Close closes the current version once its views have ended; it does not wait for them. Changes that have not been made, and
// later calls, fail with [ErrClosed]. It saves nothing.
func (l *Live) Close() error {
	l.mu.Lock()
	v, closed := l.current, l.closed
	l.closed = true
	l.mu.Unlock()
	if closed {
		return nil
	}
	return v.release()
}

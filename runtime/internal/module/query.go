// Package module holds compiled code, which belongs to no device, and loads it onto one. A module is a text of PTX
// with a descriptor, which says how to call its kernel.
package module

import (
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// Query is the module of one query. It is runtime.Query, so it exports no field.
type Query struct {
	descriptor func() (*abi.Descriptor, error)
	ptx        string
	origin     origin
	key        Key
	resident   atomic.Pointer[ResidentEntry]
	expected   atomic.Int64
}

// Key stands for a query in a cache, without keeping it alive. Its Value is nil once the query is gone.
type Key = weak.Pointer[Query]

// NewQuery is runtime.NewQueryAt.
func NewQuery(descriptor, ptx, file string, line int) *Query {
	at := origin{file, line}
	q := &Query{ptx: ptx, origin: at, descriptor: sync.OnceValues(func() (*abi.Descriptor, error) {
		d := new(abi.Descriptor)
		if err := parseDescriptor(descriptor, d); err != nil {
			return nil, fmt.Errorf("reading a query's descriptor: %w", err)
		}
		at.placeFaults(d)
		return d, nil
	})}
	q.key = weak.Make(q)
	return q
}

// Descriptor is parsed on first use. The caller must not change it.
func (q *Query) Descriptor() (*abi.Descriptor, error) { return q.descriptor() }

// Key returns the query's key.
func (q *Query) Key() Key { return q.key }

// ResidentEntry returns nil unless a resident kernel serves the query.
func (q *Query) ResidentEntry() *ResidentEntry { return q.resident.Load() }

// Expected is about how long the query's last call took. It is 0 if that was brief and needed no workers, or if there
// has been none.
func (q *Query) Expected() time.Duration { return time.Duration(q.expected.Load()) }

// Expect sets that. It passes over small changes, so that calls on many cores do not all write one word.
func (q *Query) Expect(d time.Duration) {
	if old := q.Expected(); d > old+old/4 || d < old-old/4 {
		q.expected.Store(int64(d))
	}
}

// parseDescriptor reads the version first, since nothing else need parse if that is another.
func parseDescriptor(text string, descriptor any) error {
	var head struct{ Version any }
	if err := json.Unmarshal([]byte(text), &head); err != nil {
		return err
	}
	if head.Version != abi.Version {
		return failure.ErrStale
	}
	return json.Unmarshal([]byte(text), descriptor)
}

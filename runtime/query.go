package runtime

import (
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Query is a compiled query. It belongs to no device, and runs on any graph of the schema that it was compiled for.
// On any other it fails with [ErrSchema].
//
// A device loads the kernel at the first call, and keeps it for as long as the Query is reachable.
type Query struct {
	descriptor func() (*abi.Descriptor, error)
	ptx        string
	origin     origin
	// key stands for the query in caches without keeping it alive.
	key weak.Pointer[Query]
	// seat is set if a resident kernel serves the query.
	seat atomic.Pointer[seat]
}

// NewQuery returns the query for a descriptor, which is the JSON text that the compiler writes, and its PTX.
// It reads neither, so it suits a package-level variable; what is wrong with them is an error of each use.
//
// Its faults are placed by the query's name and a line within the query, as in <Circle>:2:7.
func NewQuery(descriptor, ptx string) *Query { return NewQueryAt(descriptor, ptx, "", 0) }

// NewQueryAt is [NewQuery] for a query that starts on a line of a file, where its faults and its code are then placed.
func NewQueryAt(descriptor, ptx, file string, line int) *Query {
	q := &Query{ptx: ptx, origin: origin{file, line}}
	q.descriptor = sync.OnceValues(func() (*abi.Descriptor, error) { return parseDescriptor(descriptor, origin{file, line}) })
	q.key = weak.Make(q)
	return q
}

func parseDescriptor(text string, at origin) (*abi.Descriptor, error) {
	descriptor := new(abi.Descriptor)
	if err := parseVersioned(text, descriptor); err != nil {
		return nil, fmt.Errorf("reading a query's descriptor: %w", err)
	}
	at.placeFaults(descriptor)
	return descriptor, nil
}

var errVersion = classed(ErrVersion, "it comes from another version of gfqlc than this program's runtime; "+
	"run `go generate` with the version that go.mod names, as `go tool gfqlc` does")

// parseVersioned reads a descriptor. The version comes first, since nothing else need parse if that is another.
func parseVersioned(text string, descriptor any) error {
	var head struct{ Version any }
	if err := json.Unmarshal([]byte(text), &head); err != nil {
		return err
	}
	if head.Version != abi.Version {
		return errVersion
	}
	return json.Unmarshal([]byte(text), descriptor)
}

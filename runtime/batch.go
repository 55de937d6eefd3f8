package runtime

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// CallBatch runs a query once for each of a number of sets of parameters. If q is the query's batch kernel, that
// takes one launch; any other query is called once a set. The caller must close the result.
//
// fill gets a [BatchArg] for each parameter, in the descriptor's order, and must not keep them. It runs again for
// each launch, so it must give the same values each time.
//
// A value that does not suit its parameter, or a [*Fault], fails its set alone. The error of CallBatch itself is
// one that no set is to blame for, such as the context's or a [*MemoryError].
func (g *Graph) CallBatch(ctx context.Context, q *Query, sets int, fill func(args []BatchArg)) (*BatchResult, error) {
	descriptor, err := q.descriptor()
	if err != nil {
		return nil, err
	}
	if sets < 0 || sets > math.MaxInt32 {
		return nil, classed(ErrLimit, "a batch cannot have %d sets", sets)
	}
	b := &BatchResult{sets: sets, scratch: takeScratch()}
	if descriptor.Batch {
		err = b.launch(ctx, g, q, descriptor, fill)
	} else {
		err = b.callEach(ctx, g, q, descriptor, fill)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// batchScratch is the Go memory that a batch needs only until it is closed.
type batchScratch struct {
	args []BatchArg
	// order has a row of the output for each row of a view, and payloads and tags the cells in that order.
	order    []uint32
	payloads []uint64
	tags     []byte
}

var scratches sync.Pool

func takeScratch() *batchScratch {
	if s, ok := scratches.Get().(*batchScratch); ok {
		return s
	}
	return new(batchScratch)
}

// resized returns a slice of n items with any contents.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

func (b *BatchResult) launch(ctx context.Context, g *Graph, q *Query, d *abi.Descriptor, fill func([]BatchArg)) error {
	write := func(e *encoder, words []uint64) error {
		b.encode(e, words, d.Params, fill)
		return nil
	}
	if _, err := g.call(ctx, q, arguments{write: write}, onHost, &b.owner); err != nil {
		return err
	}
	out := b.owner.out
	last := len(out.columns)
	if !d.RowEach {
		last--
	}
	b.whole = output{
		region: out.region, catalog: out.catalog, subgraph: out.subgraph,
		fields: out.fields[:last], columns: out.columns[:last], rows: out.rows,
	}
	sent := b.sent()
	if d.RowEach {
		b.setOf = sent
	} else if b.setOf = out.columns[last].payloads; sent != nil {
		for row, position := range b.setOf {
			b.setOf[row] = sent[position]
		}
	}
	if out.faults != 0 {
		return b.readFaults(out.host[out.faults:], d, sent)
	}
	return nil
}

// sent returns the sets that the kernel was given, or nil if that was all of them.
func (b *BatchResult) sent() []uint64 {
	if b.errs == nil {
		return nil
	}
	sent := make([]uint64, 0, b.sets)
	for set, err := range b.errs {
		if err == nil {
			sent = append(sent, uint64(set))
		}
	}
	return sent
}

// readFaults turns the sets' reply codes into errors. Sets that fail alike share one.
func (b *BatchResult) readFaults(codes []byte, d *abi.Descriptor, sent []uint64) error {
	faults, count := make([]*Fault, len(d.Faults)), b.sets
	if sent != nil {
		count = len(sent)
	}
	for position := range count {
		code := binary.LittleEndian.Uint32(codes[4*position:])
		if code == abi.CodeDone {
			continue
		}
		i := uint64(code) - abi.FirstFault
		if i >= uint64(len(faults)) {
			return fmt.Errorf("running query `%s`: the kernel gave a set the unexpected code %d", d.Name, code)
		}
		if faults[i] == nil {
			faults[i] = newFault(d.Name, d.Faults[i])
		}
		set := position
		if sent != nil {
			set = int(sent[position])
		}
		b.fail(set, faults[i])
	}
	return nil
}

// fail keeps the first error of a set.
func (b *BatchResult) fail(set int, err error) {
	if b.errs == nil {
		b.errs = make([]error, b.sets)
	}
	if b.errs[set] == nil {
		b.errs[set] = err
	}
}

// BatchError says that some sets of a batch have failed. The results of the others come with it, and are sound.
// [errors.Is] and [errors.As] look at the error of every set.
type BatchError struct {
	// Sets has the error of each set, which is nil if it succeeded.
	Sets []error
}

func (e *BatchError) Error() string {
	for set, err := range e.Sets {
		if err != nil {
			return fmt.Sprintf("%d of %d sets failed; set %d: %v", len(e.Unwrap()), len(e.Sets), set, err)
		}
	}
	return "no set failed"
}

func (e *BatchError) Unwrap() []error {
	var errs []error
	for _, err := range e.Sets {
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

package runtime

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// BatchResult is the rows and the errors of every set of a batch. It is for one goroutine at a time.
//
// Each Result that it returns is a view, which needs no Close, and must not be read once the batch is closed.
type BatchResult struct {
	batch output.Batch
	// owned is what a batch kernel wrote, or nil if the query has none.
	owned   *call.Result
	scratch *batchScratch
}

// Rows returns the rows of all sets, set after set: those of set i go from offsets[i] up to offsets[i+1]. A set
// that has failed has none. The error is nil or a [*BatchError].
func (b *BatchResult) Rows() (rows *Result, offsets []int, err error) {
	table, offsets := b.open().Rows()
	return &Result{table: table}, offsets, batchError(b.batch.Errs)
}

// Set returns the rows of one set, or its error. It panics if there is no such set.
func (b *BatchResult) Set(set int) (*Result, error) {
	if errs := b.batch.Errs; errs != nil && errs[set] != nil {
		return nil, errs[set]
	}
	return &Result{table: b.open().Set(set)}, nil
}

// FirstRows returns the first row of each set that has one, in the order of the sets. The error is nil if all
// have, and else a [*BatchError] with the error of each other set: its own, or [ErrNoRows].
func (b *BatchResult) FirstRows() (*Result, error) {
	table, errs := b.open().FirstRows()
	return &Result{table: table}, batchError(errs)
}

func (b *BatchResult) open() *output.Batch {
	if b.scratch == nil {
		panic(errResultClosed)
	}
	return &b.batch
}

// Close is [Result.Close] for the batch.
func (b *BatchResult) Close() {
	if b.owned != nil {
		b.owned.Close()
	}
	if b.scratch != nil {
		batchScratches.Put(b.scratch)
	}
	b.owned, b.scratch = nil, nil
}

func batchError(errs []error) error {
	if errs == nil {
		return nil
	}
	return &BatchError{Sets: errs}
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

// Events is [Result.Events] for a batch.
func (b *BatchResult) Events() []abi.Event {
	if b.owned == nil {
		return nil
	}
	return b.owned.Events
}

package runtime

import (
	"context"
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// DeviceResult is a table that stays in device memory, for libraries that only the host can start. It is for one
// goroutine at a time.
type DeviceResult struct {
	out *call.Result // nil once closed
}

// CallOnDevice is [Graph.Call] for a result that is not copied to the host. Every column must hold numbers,
// booleans or temporal values; any other gives [ErrUnsupported]. The caller must close the result.
//
// The kernel has ended when it returns, so work on any stream of the device's context can read the columns.
func (g *Graph) CallOnDevice(ctx context.Context, q *Query, args ...Value) (*DeviceResult, error) {
	descriptor, err := q.module().Descriptor()
	if err != nil {
		return nil, err
	}
	for _, column := range descriptor.Columns {
		if !column.Type.Kind.CanStayOnDevice() {
			return nil, failure.New(ErrUnsupported, "the result of query `%s` cannot stay on the device: `%s` is of type %v",
				descriptor.Name, column.Name, column.Type.NotNull())
		}
	}
	result, err := g.callInto(ctx, q, args, call.OnDevice, new(Result))
	if err != nil {
		return nil, err
	}
	return &DeviceResult{result.owned}, nil
}

// Close hands the result's memory to later calls, which overwrite it. Work that reads the columns must have
// ended by then. Closing twice does nothing.
func (r *DeviceResult) Close() {
	if out := r.out; out != nil {
		r.out = nil
		out.Close()
	}
}

// DeviceColumn is a column of a [DeviceResult], whose values are of type T once downloaded. Its addresses are
// valid until that is closed.
type DeviceColumn[T any] struct {
	// Data is an array of Len 64-bit words, aligned to 8 bytes, whatever the column's declared width:
	//
	//   - a float64 for FLOAT and DOUBLE;
	//   - an int64 for an integer, a BOOL (0 or 1), a DATE (days from 1970) or a TIMESTAMP (microseconds from 1970);
	//   - for an INTERVAL, the address of four words, of which the last three are its months, days and microseconds.
	//
	// The word of a null is 0.
	Data driver.Addr
	// Tags is an array of Len bytes, each 0 for a null and the value's [Kind] otherwise. It is 0 if the column
	// cannot be null.
	Tags driver.Addr
	Len  int

	result *DeviceResult
	typ    *abi.Type
	read   func(Cell) T
}

// NewDeviceColumn returns a column of an open result. Downloading passes each cell through read, such as
// [Cell.Value]. It panics if the result is closed or the index is out of range.
func NewDeviceColumn[T any](r *DeviceResult, column int, read func(Cell) T) DeviceColumn[T] {
	out := r.out
	if out == nil {
		panic(errResultClosed)
	}
	c := DeviceColumn[T]{Data: out.Addr, Len: out.Rows, result: r, typ: &out.Fields[column].Type, read: read}
	for _, before := range out.Fields[:column] {
		c.Data += driver.Addr(abi.ColumnBytes(before.Type, c.Len))
	}
	if abi.HasTags(*c.typ) {
		c.Tags = c.Data + driver.Addr(8*c.Len)
	}
	return c
}

// HasNull reports whether any cell is null, for which it copies only the tags to the host.
func (c DeviceColumn[T]) HasNull() (bool, error) {
	if c.result == nil || c.result.out == nil {
		return false, errResultClosed
	}
	if c.Tags == 0 || c.Len == 0 {
		return false, nil
	}
	tags := make([]byte, c.Len)
	err := c.result.out.Driver().Download(tags, c.Tags)
	return slices.Contains(tags, byte(abi.Null)), err
}

// Download copies the column to the host. It fails with [ErrClosed] once the result is closed.
func (c DeviceColumn[T]) Download() ([]T, error) {
	if c.result == nil || c.result.out == nil {
		return nil, errResultClosed
	}
	values := make([]T, c.Len)
	if c.Len == 0 {
		return values, nil
	}
	copied, err := output.Download(c.result.out.Driver(), c.Data, c.typ, c.Len)
	if err != nil {
		return nil, fmt.Errorf("downloading a column: %w", err)
	}
	for row := range values {
		values[row] = c.read(cellAt(copied, row, 0))
	}
	return values, nil
}

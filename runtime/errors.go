package runtime

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/call"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
)

// Errors of devices, graphs and calls. Match these and the ones below with [errors.Is].
var (
	ErrClosed      = failure.ErrClosed
	ErrNoRows      = failure.ErrNoRows
	ErrSchema      = failure.ErrSchema     // a query or a saved graph is of another schema
	ErrVersion     = failure.ErrVersion    // a generated package or a saved graph is of another version of gfqlc
	ErrDamaged     = failure.ErrDamaged    // a saved graph is cut short or altered
	ErrNotLoaded   = failure.ErrNotLoaded  // see ForQueries
	ErrOutOfMemory = driver.ErrOutOfMemory // see MemoryError
	// ErrDeviceLost says that every later call will fail too: CUDA serves this process no more, so start a new one.
	ErrDeviceLost = driver.ErrDeviceLost
)

// The classes of a [Fault], and of a value that does not suit its parameter or its column.
var (
	ErrOverflow       = failure.ErrOverflow
	ErrDivisionByZero = failure.ErrDivisionByZero
	ErrType           = failure.ErrType
	ErrArgument       = failure.ErrArgument
	ErrLimit          = failure.ErrLimit
	ErrUnsupported    = failure.ErrUnsupported
)

// The ways in which rows can contradict each other; see [DataError].
var (
	ErrDuplicateKey = failure.ErrDuplicateKey
	ErrDangling     = failure.ErrDangling
	ErrMultiplicity = failure.ErrMultiplicity
)

// Position is a place in a source or data file. Lines and columns count from 1, and zero means unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", without the parts that are unknown.
func (p Position) String() string {
	text := p.File
	for _, n := range []int{p.Line, p.Column} {
		if n == 0 {
			break
		}
		if text != "" {
			text += ":"
		}
		text += strconv.Itoa(n)
	}
	return text
}

// Fault is a failure of a query while it ran, such as a division by zero. The device stays usable.
type Fault struct {
	Query string
	// Position is that of the failing expression in the query's source.
	Position Position
	// Err says what happened, and matches one of the classes from ErrOverflow to ErrUnsupported.
	Err error
}

func (f *Fault) Error() string {
	if at := f.Position.String(); at != "" {
		return at + ": " + f.Err.Error()
	}
	return f.Err.Error()
}

func (f *Fault) Unwrap() error { return f.Err }

var faultClasses = map[abi.FaultKind]error{
	abi.FaultOverflow:       ErrOverflow,
	abi.FaultDivisionByZero: ErrDivisionByZero,
	abi.FaultType:           ErrType,
	abi.FaultArgument:       ErrArgument,
	abi.FaultLimit:          ErrLimit,
	abi.FaultUnsupported:    ErrUnsupported,
}

func newFault(query string, f abi.Fault) error {
	return &Fault{
		Query:    query,
		Position: Position{File: f.File, Line: f.Line, Column: f.Column},
		Err:      failure.New(faultClasses[f.Kind], "%s", f.Message),
	}
}

// callError gives the error of a call the type that the API promises.
func callError(err error) error {
	if f, ok := errors.AsType[*call.Fault](err); ok {
		return newFault(f.Query, f.Fault)
	}
	return err
}

// DataError blames one cell of the rows given to a [Builder].
type DataError struct {
	Table string
	// Column is the property's name, or "source" or "target" for an endpoint.
	Column string
	// Row counts from 0 within its Part.
	Row int
	// Position is what the function given to Part.Locate made of the cell.
	Position Position
	Err      error
}

func (e *DataError) Error() string {
	if at := e.Position.String(); at != "" {
		return fmt.Sprintf("%s: `%s` of `%s`: %v", at, e.Column, e.Table, e.Err)
	}
	return fmt.Sprintf("row %d: `%s` of `%s`: %v", e.Row, e.Column, e.Table, e.Err)
}

func (e *DataError) Unwrap() error { return e.Err }

// MemoryError says that a graph or a call does not fit. It matches [ErrOutOfMemory].
//
// Its Need is a lower bound on the bytes that the device would have to hold in all, and its Limit is the device's memory
// limit. If Need is within that, other programs hold the difference. For a call, Step names the part of the query that
// ran out, with its position. Estimate, unless 0, is the limit that would probably do, going by how far the call has come.
// If OfCall is set, Limit is that for one call, and Need and Estimate are of the call alone.
type MemoryError = memory.Error

var errResultClosed = failure.New(ErrClosed, "the result is closed")

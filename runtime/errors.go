package runtime

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Errors of devices, graphs and calls. Match these and the ones below with [errors.Is].
var (
	ErrClosed      = errors.New("closed")
	ErrNoRows      = errors.New("no rows in result")
	ErrNotLoaded   = errors.New("table not loaded") // see ForQueries
	ErrOutOfMemory = driver.ErrOutOfMemory          // see MemoryError
)

// The classes of a [Fault], and of a value that does not suit its parameter or its column.
var (
	ErrOverflow       = errors.New("overflow")
	ErrDivisionByZero = errors.New("division by zero")
	ErrType           = errors.New("wrong type")
	ErrArgument       = errors.New("invalid argument")
	ErrLimit          = errors.New("limit exceeded")
	ErrUnsupported    = errors.New("unsupported")
)

// The ways in which rows can contradict each other; see [DataError].
var (
	ErrDuplicateKey = errors.New("duplicate key")
	ErrDangling     = errors.New("dangling relationship")
	ErrMultiplicity = errors.New("broken multiplicity")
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

func newFault(query string, f abi.Fault) *Fault {
	return &Fault{
		Query:    query,
		Position: Position{File: f.File, Line: f.Line, Column: f.Column},
		Err:      classed(faultClasses[f.Kind], "%s", f.Message),
	}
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
type MemoryError struct {
	// Need is a lower bound on the bytes that the device would have to hold in all.
	Need int64
	// Limit is the device's memory limit. If Need is within it, other programs hold the difference.
	Limit int64
}

func (e *MemoryError) Error() string {
	if e.Need > e.Limit {
		return fmt.Sprintf("%v: need at least %s, and the limit is %s", ErrOutOfMemory, byteSize(e.Need), byteSize(e.Limit))
	}
	return fmt.Sprintf("%v: need at least %s, and less of the device's %s is free",
		ErrOutOfMemory, byteSize(e.Need), byteSize(e.Limit))
}

func (e *MemoryError) Unwrap() error { return ErrOutOfMemory }

func byteSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// classedError matches a sentinel without repeating its text.
type classedError struct {
	class   error
	message string
}

func classed(class error, format string, args ...any) error {
	return &classedError{class: class, message: fmt.Sprintf(format, args...)}
}

func (e *classedError) Error() string { return e.message }
func (e *classedError) Unwrap() error { return e.class }

var (
	errDeviceClosed = classed(ErrClosed, "the device is closed")
	errGraphClosed  = classed(ErrClosed, "the graph is closed")
	errResultClosed = classed(ErrClosed, "the result is closed")
)

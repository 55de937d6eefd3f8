package frames

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
)

// Status sorts errors. The numbers are those of gfqlc.h.
type Status int32

// The statuses.
const (
	StatusArgument Status = -1 - iota
	StatusClosed
	StatusQuery
	StatusUnsupported
	StatusExecution
	StatusData
	StatusMemory
	StatusDevice
	StatusFile
	StatusInternal
)

// Failure is an error for a caller in another language.
type Failure struct {
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Code is that of a diagnostic, such as G0204, or else names the cause. It may be empty.
	Code string `json:"code"`
	// Line and Column are in the query's text, or 0.
	Line   int `json:"line"`
	Column int `json:"column"`
}

var causes = []struct {
	err    error
	status Status
	code   string
}{
	{runtime.ErrClosed, StatusClosed, ""},
	{runtime.ErrOutOfMemory, StatusMemory, ""},
	{runtime.ErrDeviceLost, StatusDevice, "lost"},
	{runtime.ErrUnsupported, StatusUnsupported, ""},
	{runtime.ErrLimit, StatusUnsupported, "limit"},
	{runtime.ErrDuplicateKey, StatusData, "duplicate key"},
	{runtime.ErrDangling, StatusData, "dangling"},
	{runtime.ErrDamaged, StatusFile, "damaged"},
	{runtime.ErrVersion, StatusFile, "version"},
	{fs.ErrNotExist, StatusFile, "not found"},
	{runtime.ErrOverflow, StatusArgument, "overflow"},
	{runtime.ErrDivisionByZero, StatusArgument, "division by zero"},
	{runtime.ErrType, StatusArgument, "type"},
	{runtime.ErrArgument, StatusArgument, "argument"},
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// Classify takes an error that has no class for the device's.
func Classify(err error) Failure {
	f := Failure{Status: StatusDevice, Message: err.Error()}
	for _, cause := range causes {
		if errors.Is(err, cause.err) {
			f.Status, f.Code = cause.status, cause.code
			break
		}
	}
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		if f.Code = string(d.Code); d.Span.File != nil {
			f.Line, f.Column = d.Span.Position()
		}
	} else if fault, ok := errors.AsType[*runtime.Fault](err); ok {
		f.Line, f.Column = fault.Position.Line, fault.Position.Column
	}
	switch {
	case f.Status == StatusUnsupported:
	case is[*crash.Panic](err):
		f.Status = StatusInternal
	case is[*diag.Diagnostic](err):
		f.Status = StatusQuery
	case is[*runtime.Fault](err):
		f.Status = StatusExecution
	case is[*runtime.DataError](err):
		f.Status = StatusData
	case is[*fs.PathError](err), is[*os.LinkError](err):
		f.Status = StatusFile
	}
	return f
}

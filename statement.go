package gfqlc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/internal/shape"
	"github.com/gfqlc/gfqlc/runtime"
)

// Statement is a query that a [Compiler] has prepared. It runs on any graph of the schema, and is safe for concurrent use.
type Statement struct {
	front  frontEnd
	text   *shape.Text
	kernel *shapedKernel

	compileWritten sync.Once
	written        *Query
	writtenErr     error
}

// Params returns the parameters that the text has, in order of first use.
func (s *Statement) Params() []Param {
	return slices.DeleteFunc(s.kernel.query.Params(), func(p Param) bool { return s.kernel.shape.IsLiteral(p.Name) })
}

// Call is [Query.Call].
func (s *Statement) Call(ctx context.Context, graph *runtime.Graph, args map[string]runtime.Value) (*runtime.Result, error) {
	values, err := s.positional(make([]runtime.Value, 0, 8), args)
	if err != nil {
		return nil, err
	}
	result, err := graph.Call(ctx, s.kernel.query.callable, values...)
	return result, s.place(err)
}

// CallOnDevice is [runtime.Graph.CallOnDevice] with the arguments by name.
func (s *Statement) CallOnDevice(ctx context.Context, graph *runtime.Graph, args map[string]runtime.Value) (*runtime.DeviceResult, error) {
	values, err := s.positional(nil, args)
	if err != nil {
		return nil, err
	}
	result, err := graph.CallOnDevice(ctx, s.kernel.query.callable, values...)
	return result, s.place(err)
}

// Select is [Query.Select].
func (s *Statement) Select(args map[string]runtime.Value) (runtime.Selection, error) {
	values, err := s.positional(nil, args)
	return runtime.Selection{Query: s.kernel.query.callable, Args: values}, err
}

// Runtime returns the kernel that the statement shares with others of its shape, such as for [runtime.ForQueries].
// It has further parameters, which stand for literals.
func (s *Statement) Runtime() *runtime.Query { return s.kernel.query.callable }

// Query returns the text compiled with its literals in place, for plans, warnings, profiles and batches. Where that is
// not the statement's own kernel, the first call compiles it.
func (s *Statement) Query() (*Query, error) {
	if len(s.kernel.shape.Types) == 0 {
		return s.kernel.query, nil
	}
	s.compileWritten.Do(func() { s.written, s.writtenErr = s.front.query(s.text.Source, nil) })
	return s.written, s.writtenErr
}

func (s *Statement) positional(values []runtime.Value, args map[string]runtime.Value) ([]runtime.Value, error) {
	params := s.kernel.query.kernel.descriptor.Params
	for i := range params {
		if shaped := s.kernel.shape; shaped.IsLiteral(params[i].Name) {
			values = append(values, shaped.Argument(s.text, params[i].Name))
		} else if value, given := args[params[i].Name]; given {
			values = append(values, value)
		} else {
			return nil, errNoValue(params[i].Name)
		}
	}
	return values, nil
}

// place moves the position in a call's error from the text of the shape to that of the statement.
func (s *Statement) place(err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*runtime.Fault](err); ok && fault.Position.File == s.front.name && fault.Position.Line > 0 {
		at := &fault.Position
		at.Line, at.Column = s.kernel.shape.Place(s.text, at.Line, at.Column)
	} else if short, ok := errors.AsType[*runtime.MemoryError](err); ok {
		step, position, _ := strings.Cut(short.Step, " at "+s.front.name+":")
		at := runtime.Position{File: s.front.name}
		if _, failed := fmt.Sscanf(position, "%d:%d", &at.Line, &at.Column); failed == nil {
			at.Line, at.Column = s.kernel.shape.Place(s.text, at.Line, at.Column)
			short.Step = step + " at " + at.String()
		}
	}
	return err
}

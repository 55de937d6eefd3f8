// Package reference interprets the syntax tree of a query, as the oracle for tests of the compiler. It shares nothing
// with the stages after the parser, and does everything in the plainest way: nested loops in the written order, with
// every row in memory. It takes the query to be valid.
//
// It also tracks what the language leaves open, such as the order of tied rows, so that a result describes every
// right answer or says that it cannot.
package reference

import (
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// The ways in which Run fails.
var (
	// ErrFault is a run-time error of the query, such as an overflow.
	ErrFault = errors.New("run-time error")
	// ErrUnsupported is a query that does not parse, or that uses something that the interpreter lacks.
	ErrUnsupported = errors.New("beyond the reference")
	// ErrTooLong is a query that takes more steps than it was given.
	ErrTooLong = errors.New("too many steps")
)

// Result describes the right answers to a query.
type Result struct {
	Columns []string
	// Ties holds the rows in runs. The runs are in order, and the rows of one run may come in any order.
	Ties [][][]Value
	// Arbitrary is set if something that the language leaves open had an effect that Ties cannot express. The
	// result is then one right answer, and there may be others.
	Arbitrary bool
}

// Run answers the one query in text. A step is about one candidate tried or one expression evaluated.
func Run(graph *Graph, text string, params Map, steps int) (*Result, error) {
	file, diags := dsl.Parse(&source.File{Text: text})
	if len(diags) > 0 || len(file.Queries) != 1 {
		return nil, fmt.Errorf("%w: not one query\n%s", ErrUnsupported, diags.Error())
	}
	in := &interpreter{graph: graph, file: file.Source, params: params, steps: steps, touching: map[*Node][]*Rel{}}
	for _, r := range graph.Rels {
		in.touching[r.From] = append(in.touching[r.From], r)
		if r.To != r.From {
			in.touching[r.To] = append(in.touching[r.To], r)
		}
	}
	var result *Result
	err := catch(func() { result = in.result(in.query(file.Queries[0].Clauses, nil)) })
	return result, err
}

func (in *interpreter) result(t table) *Result {
	result := &Result{Columns: t.names, Arbitrary: in.arbitrary}
	for _, tie := range t.ties {
		rows := make([][]Value, len(tie))
		for i, row := range tie {
			rows[i] = row.values(t.names)
		}
		result.Ties = append(result.Ties, rows)
	}
	return result
}

type interpreter struct {
	graph *Graph
	// touching lists the relationships at each node, a self-loop once.
	touching  map[*Node][]*Rel
	file      *source.File
	params    Map
	steps     int
	arbitrary bool
}

func (in *interpreter) step() {
	if in.steps--; in.steps < 0 {
		panic(bailout{ErrTooLong})
	}
}

func (in *interpreter) text(n ast.Node) string { return n.Span(in.file).Text() }

// A bailout is the panic that ends a Run with an error.
type bailout struct{ err error }

func catch(f func()) (err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case bailout:
			err = stop.err
		default:
			panic(stop)
		}
	}()
	f()
	return nil
}

func fault(format string, args ...any) bailout {
	return bailout{fmt.Errorf("%w: %s", ErrFault, fmt.Sprintf(format, args...))}
}

func unsupported(format string, args ...any) bailout {
	return bailout{fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))}
}

// as is a type assertion whose failure is the query's.
func as[T any](v Value) T {
	t, ok := v.(T)
	if !ok {
		panic(fault("a %T where a %T belongs", v, t))
	}
	return t
}

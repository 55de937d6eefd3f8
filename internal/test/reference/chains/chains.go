// Package chains interprets GFQL chains, as the oracle for tests of the compiler. It takes the query to be valid.
//
// It reads GFQL's own tree of JSON objects. The tree of dsl/chain would not do, since that has already settled the
// ranges, the time zones and the order of bindings.
package chains

import (
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/internal/test/reference"
)

// ErrOpen is a query whose answer depends on something that GFQL leaves open, such as the order of tied rows. Run
// also fails with the errors of package reference.
var ErrOpen = errors.New("the answer is open")

// Key is the property that identifies a node within its table, which is its first label.
const Key = "id"

// Row maps columns to values of package reference or to a time.Time. A column that it lacks is null.
type Row = reference.Map

// Result is a subgraph or, if Table is set, rows.
type Result struct {
	Nodes, Edges []Row
	Table        *Table
}

// Run answers a query on a graph whose elements are in table order. A step is about one move tried.
func Run(input *reference.Graph, query Object, params reference.Map, steps int) (result Result, err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case bailout:
			err = stop.err
		default:
			panic(stop)
		}
	}()
	in := &interpreter{input: newGraph(input), params: params, steps: steps}
	v := in.operation(query, nil)
	return Result{Nodes: rowsOf(v.nodes), Edges: rowsOf(v.edges), Table: v.table}, nil
}

type interpreter struct {
	input  graph
	params reference.Map
	steps  int
}

// A value is a graph or, if table is set, rows.
type value struct {
	graph
	table *Table
}

func (in *interpreter) step() {
	if in.steps--; in.steps < 0 {
		panic(bailout{reference.ErrTooLong})
	}
}

func (in *interpreter) operation(op Object, names *letScope) value {
	switch op.Tag() {
	case "Chain", "": // a chain may leave out its type
		return in.chain(in.input, op.objects("chain"), op.objects("where"))
	case "Ref":
		return in.chain(in.lookup(op.text("ref", ""), names).graph, op.objects("chain"), nil)
	case "Let":
		return in.let(op, names)
	}
	return in.chain(in.input, []Object{op}, nil)
}

func (in *interpreter) chain(g graph, steps, where []Object) value {
	var last *walk
	for len(steps) > 0 {
		length := 0
		for length < len(steps) && steps[length].Tag() != "Call" {
			length++
		}
		switch function := steps[0].text("function", ""); {
		case length > 0:
			last = in.newWalk(g, steps[:length], where)
			g, steps = last.subgraph(), steps[length:]
		case function == "rows" || function == "count_table":
			return value{table: in.pipeline(g, last, steps)}
		default:
			g, last, steps = in.call(g, function, steps[0].object("params")), nil, steps[1:]
		}
	}
	return value{graph: g}
}

// A bailout is the panic that ends a Run with an error.
type bailout struct{ err error }

func fail(class error, format string, args ...any) bailout {
	return bailout{fmt.Errorf("%w: %s", class, fmt.Sprintf(format, args...))}
}

// as is a type assertion whose failure is the query's.
func as[T any](v any) T {
	t, ok := v.(T)
	if !ok {
		panic(fail(reference.ErrUnsupported, "a %T where a %T belongs", v, t))
	}
	return t
}

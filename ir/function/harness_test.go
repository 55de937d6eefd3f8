package function_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// A domain is the values that a test gives to one argument: all the edges, and random ones.
type domain struct {
	edges  []any
	random *rapid.Generator[any]
}

func domainOf[T any](random *rapid.Generator[T], edges ...T) domain {
	d := domain{random: random.AsAny()}
	for _, edge := range edges {
		d.edges = append(d.edges, edge)
	}
	return d
}

// near is an expected float from an oracle that is itself off by a few units in the last place.
type near struct {
	value float64
	ulps  int64
}

// A probe is an expression over a, b, c and so on, compiled to take a list for each.
type probe struct {
	expr  string
	query *querytest.Compiled
	graph *runtime.Graph
}

func argumentName(i int) string { return string(rune('a' + i)) }

func newProbe(t *testing.T, expr string, sample ...any) *probe {
	t.Helper()
	c := querytest.Case{Params: map[string]any{}}
	var bindings strings.Builder
	for i, argument := range sample {
		name := argumentName(i)
		c.Params[name] = []any{argument}
		fmt.Fprintf(&bindings, ", $%s[i] AS %s", name, name)
	}
	c.Query = fmt.Sprintf("UNWIND range(0, size($a) - 1) AS i WITH i%s RETURN i, %s", &bindings, expr)
	query, err := c.Compile()
	if err != nil {
		t.Fatal(err)
	}
	graph, err := query.Load(t.Context(), testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}}).Device)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { graph.Close() })
	return &probe{expr, query, graph}
}

func (p *probe) evaluate(t rapid.TB, rows ...[]any) ([]runtime.Value, error) {
	columns := map[string][]any{}
	for _, row := range rows {
		for i, argument := range row {
			columns[argumentName(i)] = append(columns[argumentName(i)], argument)
		}
	}
	result, err := p.query.Call(context.Background(), p.graph, valueOf(t, columns).Map())
	if err != nil {
		return nil, err
	}
	defer result.Close()
	values := make([]runtime.Value, len(rows))
	if result.Len() != len(rows) {
		t.Fatalf("%s gave %d rows, want %d", p.expr, result.Len(), len(rows))
	}
	for i := range rows {
		values[result.Cell(i, 0).Value().Int()] = result.Cell(i, 1).Value()
	}
	return values, nil
}

func valueOf(t rapid.TB, v any) runtime.Value {
	value, err := runtime.ValueOf(v)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// verify runs the rows that should succeed in one call, and each that should fail in its own.
func (p *probe) verify(t rapid.TB, rows [][]any, oracle func(row []any) any) {
	t.Helper()
	var sound [][]any
	var wants []any
	for _, row := range rows {
		want := oracle(row)
		if class, fails := want.(error); !fails {
			sound, wants = append(sound, row), append(wants, want)
		} else if got, err := p.evaluate(t, row); !errors.Is(err, class) {
			t.Errorf("%s of %v = %v, %v; want %v", p.expr, valueOf(t, row), got, err, class)
		}
	}
	if len(sound) == 0 {
		return
	}
	values, err := p.evaluate(t, sound...)
	if err != nil {
		for _, row := range sound {
			if _, err := p.evaluate(t, row); err != nil {
				t.Fatalf("%s of %v: %v", p.expr, valueOf(t, row), err)
			}
		}
		t.Fatalf("%s: %v", p.expr, err)
	}
	for i, got := range values {
		if !agrees(t, got, wants[i]) {
			t.Errorf("%s of %v = %v, want %#v", p.expr, valueOf(t, sound[i]), got, wants[i])
		}
	}
}

// agrees compares formatted values, which tell -0.0 from 0.0 and 1 from 1.0, and make NaN equal to itself.
func agrees(t rapid.TB, got runtime.Value, want any) bool {
	if n, ok := want.(near); ok {
		distance := int64(math.Float64bits(got.Float()) - math.Float64bits(n.value))
		return -n.ulps <= distance && distance <= n.ulps || math.IsNaN(n.value) && math.IsNaN(got.Float())
	}
	wanted := valueOf(t, want)
	return got.Kind() == wanted.Kind() && got.String() == wanted.String()
}

// check compares an expression with a Go function of the same arguments, which returns a value, a near or the class
// of a fault. It tries every combination of edges, and then random rows.
func check(t *testing.T, expr string, oracle any, domains ...domain) {
	t.Helper()
	t.Run(expr, func(t *testing.T) {
		const rowsPerCall = 8
		call := func(row []any) any {
			arguments := make([]reflect.Value, len(row))
			for i, argument := range row {
				arguments[i] = reflect.ValueOf(argument)
			}
			return reflect.ValueOf(oracle).Call(arguments)[0].Interface()
		}
		rows := [][]any{nil}
		for _, d := range domains {
			var longer [][]any
			for _, row := range rows {
				for _, edge := range d.edges {
					longer = append(longer, append(slices.Clone(row), edge))
				}
			}
			rows = longer
		}
		p := newProbe(t, expr, rows[0]...)
		if p.verify(t, rows, call); t.Failed() {
			return
		}
		rapid.Check(t, func(t *rapid.T) {
			rows := make([][]any, rowsPerCall)
			for i := range rows {
				for j, d := range domains {
					rows[i] = append(rows[i], d.random.Draw(t, argumentName(j)))
				}
			}
			p.verify(t, rows, call)
		})
	})
}

// checkTable takes rows of arguments that end with what is expected of them.
func checkTable(t *testing.T, expr string, table [][]any) {
	t.Helper()
	t.Run(expr, func(t *testing.T) {
		arity := len(table[0]) - 1
		rows := make([][]any, len(table))
		for i, row := range table {
			rows[i] = row[:arity]
		}
		newProbe(t, expr, rows[0]...).verify(t, rows, func(row []any) any { return row[:arity+1][arity] })
	})
}

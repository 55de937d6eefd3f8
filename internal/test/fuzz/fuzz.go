// Package fuzz draws random schemas, graphs and well-typed queries. Its test runs each on the device and compares the
// answer with that of package reference; see TestRandomQueries for the flags.
//
// The generator need not keep a query's answer unique, because the reference says what is left open. It only has
// to make the cases rare where the reference cannot.
package fuzz

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/die"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A trial is a query with all that it needs to run.
type trial struct {
	dataset.Dataset
	query string
	// params may hold some that the query does not use.
	params  []parameter
	lenient bool
	// fallible is set if the query has an expression that fails on some values.
	fallible bool
}

// steps bounds the work of the reference, and with it the paths that a kernel has to walk.
const steps = 150_000

// drawTrial gives the same trial for the same arguments. AsWritten keeps it small enough for a plan without rewrites.
func drawTrial(seed int, themes []theme, asWritten bool) trial {
	return rapid.Custom(func(t *rapid.T) trial { return dice{die.Die{T: t}}.trial(themes, asWritten) }).Example(seed)
}

func (d dice) trial(themes []theme, asWritten bool) trial {
	s, size := d.schema(), d.Between(2, 9)
	if d.Chance(18) {
		size = graphSizes.Draw(d.T, "nodes")
	}
	s.Indexed = size%3 == 0
	graph := d.graph(s, size)
	theme := choose(d, lists.Map(themes, func(t theme) option[theme] {
		return option[theme]{t.weight, func() theme { return t }}
	}))
	// Most random queries match nothing, and some have an answer that cannot be checked. A few of the first kind
	// are wanted.
	samples, acceptBlank := columnSamples(graph), d.Chance(8)
	var t trial
	for range 8 {
		g := &generator{dice: d, schema: s, samples: samples, lenient: d.Chance(10), risky: d.Chance(6)}
		query := g.query(theme)
		t = trial{dataset.Dataset{Schema: s, Graph: graph}, query, g.params, g.lenient, g.fallible}
		if asWritten {
			// Such a plan tests property maps last, where the reference tests them at once.
			t.query = withoutPropertyMaps(query)
			_, _ = t.fit() // only the thinning matters
			t.query = query
		}
		want, err := t.fit()
		if !errors.Is(err, reference.ErrTooLong) && (err != nil || !want.Arbitrary && (acceptBlank || !isBlank(want))) {
			break
		}
	}
	return t
}

// fit thins the graph until the reference can answer within its steps, or nothing is left.
func (t *trial) fit() (*reference.Result, error) {
	for {
		want, err := t.answer()
		if !errors.Is(err, reference.ErrTooLong) || len(t.Graph.Nodes) == 0 {
			return want, err
		}
		t.Graph = thinned(t.Graph)
	}
}

func (t trial) answer() (*reference.Result, error) {
	params := reference.Map{}
	for _, p := range t.params {
		params[p.name] = p.value
	}
	return reference.Run(t.Graph, t.query, params, steps)
}

// isBlank reports whether a result holds nothing but what a query gives when it matches nothing.
func isBlank(result *reference.Result) bool {
	return !slices.ContainsFunc(slices.Concat(slices.Concat(result.Ties...)...), func(v reference.Value) bool {
		return !slices.Contains([]string{"<nil>", "0", "[]", "[0 0]"}, fmt.Sprint(v))
	})
}

// usedParams leaves out those of a part of the query that was dropped.
func (t trial) usedParams() []parameter {
	used := regexp.MustCompile(`\$\w+`).FindAllString(t.query, -1)
	return lists.Filter(t.params, func(p parameter) bool { return slices.Contains(used, "$"+p.name) })
}

// source is the query with the declarations of its parameters.
func (t trial) source() string {
	var text strings.Builder
	for _, p := range t.usedParams() {
		if p.declared != "" {
			fmt.Fprintf(&text, "// param: $%s %s\n", p.name, p.declared)
		}
	}
	return text.String() + t.query + ";\n"
}

// String spells the trial as the files and flags of `gfqlc run`.
func (t trial) String() string {
	command := "gfqlc run query.gfql --data data.cypher"
	if t.lenient {
		command += " --lenient"
	}
	for _, p := range t.usedParams() {
		command += fmt.Sprintf(` --param "%s=%s"`, p.name, dataset.Literal(p.value))
	}
	return fmt.Sprintf("-- query.gfql --\n%s%s-- data.cypher --\n%s-- command --\n%s\n", t.Schema, t.source(), t.Script(), command)
}

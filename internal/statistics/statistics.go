// Package statistics is the format in which the runtime describes a graph to the planner. No kernel depends on it, so it
// is no part of the ABI, and text from any version stays readable.
package statistics

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Graph is what the planner may know of a graph. It goes by names and any part may be missing, so that of an
// older schema, or of a graph that was loaded in part, still serves.
type Graph struct {
	Nodes map[string]Table `json:"nodes"`
	Rels  map[string]Table `json:"rels"`
}

// Table describes a node table or a relationship table.
type Table struct {
	Rows int64 `json:"rows"`
	// Pairs has the rows of a relationship table by the names of the From table and the To table.
	Pairs map[string]map[string]int64 `json:"pairs,omitempty"`
	// Degrees goes by the same names.
	Degrees map[string]map[string]Degrees `json:"degrees,omitempty"`
	// Equal has, for a column of scalars, the chance that two rows drawn at random have the same value, which is not
	// null. That is the share of rows that an equality passes, if frequent values are asked for as often as they occur.
	Equal map[string]float64 `json:"equal,omitempty"`
	// Histograms has one for each column of numbers, dates or timestamps that has values.
	Histograms map[string]Histogram `json:"histograms,omitempty"`
}

// Degrees holds the second moments of the degrees in one pair of a relationship table.
type Degrees struct {
	// Out is the mean of the squared out-degree in the From table, and In that of the squared in-degree in the To table.
	Out float64 `json:"out"`
	In  float64 `json:"in"`
	// Through is the mean of in-degree times out-degree, if the two tables are the same.
	Through float64 `json:"through,omitempty"`
}

// mostMoment is the square of a degree that no node can have.
const mostMoment = 1 << 64

// Parse reads the JSON form of a Graph.
func Parse(text string) (g Graph, err error) {
	if err := json.Unmarshal([]byte(text), &g); err != nil {
		return Graph{}, err
	}
	for _, tables := range []map[string]Table{g.Nodes, g.Rels} {
		for _, name := range sortedKeys(tables) {
			if err := tables[name].check(name); err != nil {
				return Graph{}, err
			}
		}
	}
	return g, nil
}

func (t Table) check(name string) error {
	for _, column := range sortedKeys(t.Histograms) {
		switch h := t.Histograms[column]; {
		case len(h.Bounds) < 2 || !slices.IsSorted(h.Bounds):
			return fmt.Errorf("the histogram of `%s.%s` needs two or more `bounds`, in ascending order", name, column)
		case h.Share <= 0 || h.Share > 1:
			return fmt.Errorf("the histogram of `%s.%s` needs a `share` above 0 and at most 1", name, column)
		}
	}
	for _, from := range sortedKeys(t.Degrees) {
		for _, to := range sortedKeys(t.Degrees[from]) {
			if d := t.Degrees[from][to]; min(d.Out, d.In, d.Through) < 0 || max(d.Out, d.In, d.Through) > mostMoment {
				return fmt.Errorf("the `degrees` of `%s` from `%s` to `%s` must be between 0 and 2^64", name, from, to)
			}
		}
	}
	return nil
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

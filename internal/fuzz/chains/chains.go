// Package chains draws random graphs and GFQL chains, valid and not. Its test runs each on the device and compares
// the answer with that of package reference/chains; see TestRandomChains for the flags.
package chains

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that a seed draws the same trial on any machine

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/fuzz/die"
	"github.com/gfqlc/gfqlc/internal/reference"
	oracle "github.com/gfqlc/gfqlc/internal/reference/chains"
)

// A trial is a query with all that it needs to run.
type trial struct {
	schema   schema
	graph    *reference.Graph
	query    object
	spelling spelling
	// params may hold some that the query does not use.
	params   []parameter
	lenient  bool
	expected expectation
}

// An expectation is how the compiler must meet a query.
type expectation int

const (
	expectAnswer expectation = iota
	expectError
	expectRefusal
	// expectNoCrash is for a query that may or may not be valid.
	expectNoCrash
)

// steps bounds the work of the reference, and with it the matches that a kernel has to list.
const steps = 300_000

// drawTrial gives the same trial for the same arguments.
func drawTrial(seed int, about theme) trial {
	return rapid.Custom(func(t *rapid.T) trial { return dice{die.Die{T: t}}.trial(about) }).Example(seed)
}

func (d dice) trial(about theme) trial {
	s, size := d.schema(), d.Between(3, 12)
	if d.Chance(18) {
		size = d.Between(30, 130)
	}
	t := trial{schema: s, graph: d.graph(s, size), spelling: d.spelling()}
	// Many random queries match nothing, and some have an answer that cannot be checked. A few of the first kind
	// are wanted.
	input, acceptEmpty := shapeOf(s, t.graph), d.Chance(8)
	for range 10 {
		g := &generator{dice: d, theme: about, schema: s, input: input}
		switch about {
		case themeMistakes:
			t.query, t.expected = g.mistake()
		case themeDamage:
			g.theme = pick(d, themes...)
			t.query, t.expected = g.damage(g.query()), expectNoCrash
		default:
			g.lenient = d.Chance(10)
			t.query = g.query()
		}
		if t.params, t.lenient = g.params, g.lenient; t.expected != expectAnswer {
			break
		}
		if want, err := t.answer(); !isUndecided(err) && (err != nil || acceptEmpty || !isEmpty(want)) {
			break
		}
	}
	return t
}

func isUndecided(err error) bool {
	return errors.Is(err, oracle.ErrOpen) || errors.Is(err, reference.ErrTooLong)
}

func isEmpty(r oracle.Result) bool {
	return len(r.Nodes)+len(r.Edges) == 0 && (r.Table == nil || len(r.Table.Ties) == 0)
}

func (t trial) answer() (oracle.Result, error) {
	params := reference.Map{}
	for _, p := range t.params {
		params[p.name] = p.value
	}
	return oracle.Run(t.stored(), t.query, params, steps)
}

// stored puts the edges in the order that `duplicated` sees: by table and pair, and then by their ends.
func (t trial) stored() *reference.Graph {
	numbers := map[*reference.Node]int{}
	for i, n := range t.graph.Nodes {
		numbers[n] = i
	}
	place := func(r *reference.Rel) []int {
		i := slices.IndexFunc(t.schema.edges, func(t table) bool { return t.name == r.Type })
		return []int{i, slices.Index(t.schema.edges[i].pairs, pairOf(r)), numbers[r.From], numbers[r.To]}
	}
	rels := slices.SortedStableFunc(slices.Values(t.graph.Rels), func(a, b *reference.Rel) int { return slices.Compare(place(a), place(b)) })
	return &reference.Graph{Nodes: t.graph.Nodes, Rels: rels}
}

var parameterName = regexp.MustCompile(`\bp\d+\b`)

func (t trial) usedParams() []parameter {
	used := parameterName.FindAllString(spellJSON(t.query), -1)
	return keep(t.params, func(p parameter) bool { return slices.Contains(used, p.name) })
}

// source gives the query's file.
func (t trial) source() (name, text string) {
	if !t.spelling.python {
		return "query.gfql.json", spellJSON(t.query) + "\n"
	}
	for _, p := range t.usedParams() {
		if p.declared != "" {
			text += fmt.Sprintf("// param: $%s %s\n", p.name, p.declared)
		}
	}
	return "query.gfql", text + t.spelling.statement(t.query) + "\n"
}

// String spells the trial as the files and flags of `gfqlc run`.
func (t trial) String() string {
	var text strings.Builder
	name, source := t.source()
	fmt.Fprintf(&text, "-- schema.gfql --\n%s-- %s --\n%s-- data.cypher --\n", t.schema, name, source)
	for i, n := range t.graph.Nodes {
		fmt.Fprintf(&text, "CREATE (n%d:%s %s)\n", i, strings.Join(n.Labels, ":"), cypher(n.Properties))
	}
	for _, r := range t.graph.Rels {
		fmt.Fprintf(&text, "CREATE (n%d)-[:%s %s]->(n%d)\n", slices.Index(t.graph.Nodes, r.From), r.Type, cypher(r.Properties), slices.Index(t.graph.Nodes, r.To))
	}
	fmt.Fprintf(&text, "-- command --\ngfqlc run schema.gfql %s --data data.cypher", name)
	if t.lenient {
		text.WriteString(" --lenient")
	}
	for _, p := range t.usedParams() {
		fmt.Fprintf(&text, ` --param "%s=%s"`, p.name, cypher(p.value))
	}
	return text.String() + "\n"
}

// cypher spells a property's value, or a map of them.
func cypher(v reference.Value) string {
	switch v := v.(type) {
	case string:
		return "'" + escapes.Replace(v) + "'"
	case float64:
		if math.IsNaN(v) {
			return "(0.0 / 0.0)"
		}
	case reference.Date:
		return "date('" + oracle.Spell(v) + "')"
	case time.Time:
		return "datetime('" + oracle.Spell(v) + "')"
	case reference.List:
		return "[" + commas(convert(v, cypher)) + "]"
	case reference.Map:
		return "{" + commas(convert(slices.Sorted(maps.Keys(v)), func(key string) string { return key + ": " + cypher(v[key]) })) + "}"
	}
	return spellJSON(v)
}

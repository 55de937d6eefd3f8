// Package chains draws random graphs and GFQL chains, valid and not. Its test runs each on the device and compares
// the answer with that of package reference/chains; see TestRandomChains for the flags.
package chains

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	_ "time/tzdata" // so that a seed draws the same trial on any machine

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/die"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	oracle "github.com/gfqlc/gfqlc/internal/test/reference/chains"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A trial is a query with all that it needs to run.
type trial struct {
	dataset.Dataset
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
	t := trial{Dataset: dataset.Dataset{Schema: s, Graph: d.graph(s, size)}, spelling: d.spelling()}
	// Many random queries match nothing, and some have an answer that cannot be checked. A few of the first kind
	// are wanted.
	input, acceptEmpty := shapeOf(s, t.Graph), d.Chance(8)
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
	return oracle.Run(t.Graph, t.query, params, steps)
}

var parameterName = regexp.MustCompile(`\bp\d+\b`)

func (t trial) usedParams() []parameter {
	used := parameterName.FindAllString(spellJSON(t.query), -1)
	return lists.Filter(t.params, func(p parameter) bool { return slices.Contains(used, p.name) })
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
	fmt.Fprintf(&text, "-- schema.gfql --\n%s-- %s --\n%s-- data.cypher --\n%s", t.Schema, name, source, t.Script())
	fmt.Fprintf(&text, "-- command --\ngfqlc run schema.gfql %s --data data.cypher", name)
	if t.lenient {
		text.WriteString(" --lenient")
	}
	for _, p := range t.usedParams() {
		fmt.Fprintf(&text, ` --param "%s=%s"`, p.name, dataset.Literal(p.value))
	}
	return text.String() + "\n"
}

package chain

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// Comparison is a clause of a same-path where.
type Comparison struct {
	Span        source.Span
	Op          Operator
	Left, Right StepColumn
}

// StepColumn is a column of the element at some position of a walk. An edge there is a single move.
type StepColumn struct {
	Position Position
	Column   Name
}

// Operator is a comparison, spelled as in Cypher.
type Operator string

var (
	jsonOperators   = map[string]Operator{"eq": "=", "neq": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
	pythonOperators = map[string]Operator{"==": "=", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
)

// where checks the names of a walk, which may be nil, and gives it its comparisons.
func (d *decoder) where(w *Walk, clauses []*Value) {
	if w == nil {
		w = &Walk{}
	}
	steps := map[string]namedStep{}
	for _, step := range w.names() {
		if first, taken := steps[step.Text]; taken {
			d.report(diag.New(diag.AlreadyBound, step.Span, "two steps are named `%s`", step.Text).WithLabel(first.Span, "the other one"))
		}
		steps[step.Text] = step
	}
	side := func(v *Value) StepColumn {
		name, column := d.stepColumn(v)
		if name == nil || column == nil {
			return StepColumn{}
		}
		step, known := steps[name.Text]
		if !known {
			d.report(diag.New(diag.UnknownVariable, name.Span, "no step is named `%s`", name.Text).Suggest(name.Text, slices.Collect(maps.Keys(steps))))
		} else if step.position%2 == 1 && !w.Edges[step.position/2].Single() {
			d.report(diag.Unsupported(name.Span, "`where` on an edge step with a range").WithHelp("filter its edges with `edge_match`, or write single steps"))
		}
		return StepColumn{step.position, *column}
	}
	for _, clause := range clauses {
		if op, f := d.comparison(clause); f != nil {
			w.Where = append(w.Where, Comparison{Span: clause.Span, Op: op, Left: side(f.need("left")), Right: side(f.need("right"))})
			f.close()
		}
	}
}

// comparison opens {"lt": {..}} or compare(..), or gives nil.
func (d *decoder) comparison(v *Value) (Operator, *fields) {
	choose := func(v *Value, operators map[string]Operator) Operator {
		return operators[d.choice(v, slices.Sorted(maps.Keys(operators))...)]
	}
	if entries, ok := v.Data.(object); ok && len(entries) == 1 {
		key := entries[0].key
		outer := &fields{decoder: d, span: v.Span, entries: entries}
		return choose(&Value{Span: key.Span, Data: key.Text}, jsonOperators), outer.nested(key.Text, key.Text)
	}
	if c, ok := v.Data.(*call); !ok || c.name.Text != "compare" {
		d.expected(v, "a comparison")
		return "", nil
	}
	f := d.tagged(v, "a comparison")
	return choose(f.need("op"), pythonOperators), f
}

// stepColumn reads "step.column" or col(..). After a mistake a name is nil.
func (d *decoder) stepColumn(v *Value) (step, column *Name) {
	if v == nil {
		return nil, nil
	}
	if c, ok := v.Data.(*call); ok && c.name.Text == "col" {
		f := d.tagged(v, "a column")
		defer f.close()
		return d.name(f.need("alias")), d.name(f.need("column"))
	}
	text, _ := v.Data.(string)
	before, after, found := strings.Cut(text, ".")
	if !found {
		d.report(diag.New(diag.BadChainOption, v.Span, "each side of a comparison is a step's name and a column, as in `\"a.age\"`"))
		return nil, nil
	}
	return &Name{v.Span, before}, &Name{v.Span, after}
}

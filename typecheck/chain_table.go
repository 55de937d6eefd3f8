package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// rowTable is a flow with named columns. A column is generated where it is used, so the others are never fetched.
type rowTable struct {
	*flow
	// shown are the columns of the result. Values also has those that can only be asked for.
	shown  []string
	values map[string]term
	// steps are the names that stand before a dot in the names of columns.
	steps []string
	// standIns holds the variables by which expressions name the columns and steps.
	standIns scope
}

func newRowTable(f *flow) *rowTable { return &rowTable{flow: f, values: map[string]term{}} }

func (r *rowTable) set(name string, value term) {
	if !slices.Contains(r.shown, name) {
		r.shown = append(r.shown, name)
	}
	r.values[name], r.standIns = value, nil
}

// include adds the columns of an element, under the name of a step unless that is empty.
func (r *rowTable) include(step string, s side, x *typed.Var, show bool) {
	if step != "" {
		r.steps = append(r.steps, step)
		step += "."
	}
	s.tables = x.Type.Tables
	shown, hidden := r.columnsOf(s)
	for i, name := range append(shown, hidden...) {
		r.values[step+name] = func() *typed.Expr { return r.withoutNaN(r.cell(s, x, chain.Name{Span: r.at, Text: name})) }
		if show && i < len(shown) {
			r.shown = append(r.shown, step+name)
		}
	}
}

func (t *chainer) elementRows(g view, rows *chain.Rows) *rowTable {
	s := g.nodes
	if rows.Edges {
		s = g.rels
	}
	var flag *addedColumn
	if rows.Flag != nil {
		if flag = s.column(rows.Flag.Text); flag != nil && flag.flagged != nil {
			s.set = flag.flagged
		}
	}
	r := newRowTable(t.each(rows.Span, s))
	r.include("", s, r.element, true)
	if rows.Flag != nil {
		r.include(rows.Flag.Text, s, r.element, false)
		if flag == nil || flag.flagged == nil {
			r.where(t.need(t.cell(s, r.element, *rows.Flag), abi.Bool))
		}
	}
	return r
}

func (r *rowTable) finish() ([]typed.Clause, []column) {
	if len(r.shown) == 0 {
		r.report(diag.New(diag.BadColumn, r.at, "these rows have no columns").WithHelp("add `select` or `count_table`"))
	}
	var columns []column
	for _, name := range r.shown {
		columns = append(columns, column{name: name, expr: r.values[name]()})
	}
	return r.clauses, columns
}

func (r *rowTable) column(name chain.Name) *typed.Expr {
	if value := r.values[name.Text]; value != nil {
		e := value()
		e.Span = name.Span
		return e
	}
	if r.lenient {
		return constant(name.Span, nil)
	}
	return r.fail(diag.New(diag.UnknownVariable, name.Span, "the rows have no column `%s`", name.Text).Suggest(name.Text, slices.Collect(maps.Keys(r.values))))
}

// expr checks the name of a column, a Cypher expression over the columns, or a constant.
func (r *rowTable) expr(v *chain.Value) *typed.Expr {
	text, ok := v.Data.(string)
	if !ok {
		return r.literal(v)
	}
	if r.values[text] != nil {
		return r.column(chain.Name{Span: v.Span, Text: text})
	}
	syntax, diags := chain.ParseExpr(v.Span, text)
	if r.diags = append(r.diags, diags...); syntax == nil {
		return invalidAt(v.Span)
	}
	outer := r.scope
	r.scope = r.names()
	e := r.checker.expr(syntax)
	r.scope = outer
	e.Walk(r.substitute)
	return e
}

func (r *rowTable) names() scope {
	if r.standIns != nil {
		return r.standIns
	}
	r.standIns = scope{}
	standIn := func(name string, e *typed.Expr) *typed.Var {
		v := &typed.Var{ID: -1, Name: name, Type: e.Type}
		r.facts[v] = fact{source: e}
		return v
	}
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		r.standIns[name] = standIn(name, r.values[name]())
	}
	for _, step := range r.steps {
		v := standIn(step, r.stepMap(step))
		if flag := r.standIns[step]; flag != nil {
			r.facts[flag] = fact{source: r.facts[flag].source, step: v}
		} else {
			r.standIns[step] = v
		}
	}
	return r.standIns
}

// stepMap gives the columns of a step as a map.
func (r *rowTable) stepMap(step string) *typed.Expr {
	e := operation(typed.OpMap, r.at, abi.Of(abi.Map))
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		if key, ok := strings.CutPrefix(name, step+"."); ok {
			value := r.values[name]()
			e.Names, e.Args, e.Type.Fields = append(e.Names, key), append(e.Args, value), append(e.Type.Fields, abi.Field{Name: key, Type: value.Type})
		}
	}
	return e
}

// substitute puts a column in the place of its stand-in.
func (r *rowTable) substitute(e *typed.Expr) (descend bool) {
	standsIn := func(e *typed.Expr) bool { return e.Op == typed.OpVar && r.standIns[e.Var.Name] == e.Var }
	isStep := func(e *typed.Expr) bool {
		return standsIn(e) && r.values[e.Var.Name] == nil || e.Op == typed.OpVar && r.facts[r.standIns[e.Var.Name]].step == e.Var
	}
	switch {
	case len(e.Clauses) > 0:
		*e = *r.fail(diag.Unsupported(e.Span, "patterns and subqueries in the expressions of a chain").WithHelp("bind the chain with `GRAPH g = ..`, and go on with `USE g MATCH`"))
	case e.Op == typed.OpProperty && isStep(e.Args[0]):
		*e = *r.column(chain.Name{Span: e.Span, Text: e.Args[0].Var.Name + "." + e.Text})
	case isStep(e):
		*e = *r.stepMap(e.Var.Name)
	case standsIn(e):
		*e = *r.column(chain.Name{Span: e.Span, Text: e.Var.Name})
	default:
		return true
	}
	return false
}

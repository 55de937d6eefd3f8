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

// Table is a flow with named columns. A column is generated where it is used, so the others are never fetched.
type Table struct {
	*ChainChecker
	*Flow
	// shown are the columns of the result. Values also has those that can only be asked for.
	shown  []string
	values map[string]typed.Term
	// steps are the names that stand before a dot in the names of columns.
	steps []string
	// standIns holds the variables by which expressions name the columns and steps.
	standIns varScope
}

// NewTable starts a table without columns over the rows of a flow.
func (t *ChainChecker) NewTable(f *Flow) *Table {
	return &Table{ChainChecker: t, Flow: f, values: map[string]typed.Term{}}
}

func (r *Table) set(name string, value typed.Term) {
	if !slices.Contains(r.shown, name) {
		r.shown = append(r.shown, name)
	}
	r.values[name], r.standIns = value, nil
}

// Include adds the columns of an element, under the name of a step unless that is empty.
func (r *Table) Include(step string, s Elements, x *typed.Var, show bool) {
	if step != "" {
		r.steps = append(r.steps, step)
		step += "."
	}
	s.Tables = x.Type.Tables
	shown, hidden := r.columnsOf(s)
	for i, name := range append(shown, hidden...) {
		r.values[step+name] = func() *typed.Expr { return r.WithoutNaN(r.Cell(s, x, chain.Name{Span: r.At, Text: name})) }
		if show && i < len(shown) {
			r.shown = append(r.shown, step+name)
		}
	}
}

func (r *Table) finish() ([]typed.Clause, []column) {
	if len(r.shown) == 0 {
		r.report(diag.New(diag.BadColumn, r.At, "these rows have no columns").WithHelp("add `select` or `count_table`"))
	}
	var columns []column
	for _, name := range r.shown {
		columns = append(columns, column{name: name, expr: r.values[name]()})
	}
	return r.Clauses, columns
}

func (r *Table) column(name chain.Name) *typed.Expr {
	if value := r.values[name.Text]; value != nil {
		e := value()
		e.Span = name.Span
		return e
	}
	if r.lenient {
		r.noteAbsent(name.Text)
		return typed.Constant(name.Span, nil)
	}
	return r.fail(diag.New(diag.UnknownVariable, name.Span, "the rows have no column `%s`", name.Text).Suggest(name.Text, slices.Collect(maps.Keys(r.values))))
}

// expr checks the name of a column, a Cypher expression over the columns, or a constant.
func (r *Table) expr(v *chain.Value) *typed.Expr {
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
	e := r.ChainChecker.expr(syntax)
	r.scope = outer
	e.Walk(r.substitute)
	return e
}

func (r *Table) names() varScope {
	if r.standIns != nil {
		return r.standIns
	}
	r.standIns = varScope{}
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
func (r *Table) stepMap(step string) *typed.Expr {
	e := typed.Operation(typed.OpMap, r.At, abi.Of(abi.Map))
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		if key, ok := strings.CutPrefix(name, step+"."); ok {
			value := r.values[name]()
			e.Names, e.Args, e.Type.Fields = append(e.Names, key), append(e.Args, value), append(e.Type.Fields, abi.Field{Name: key, Type: value.Type})
		}
	}
	return e
}

// substitute puts a column in the place of its stand-in.
func (r *Table) substitute(e *typed.Expr) (descend bool) {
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
		r.through(e, typed.ThroughStep)
	case standsIn(e):
		*e = *r.column(chain.Name{Span: e.Span, Text: e.Var.Name})
	default:
		return true
	}
	return false
}

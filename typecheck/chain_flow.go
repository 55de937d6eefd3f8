package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Flow is a list of clauses under construction, whose variables get their types as they are added.
type Flow struct {
	checker *checker
	// At is the place in the source of what is added next.
	At      source.Span
	Clauses []typed.Clause
}

// NewFlow starts from one empty row.
func (t *ChainChecker) NewFlow(at source.Span) *Flow { return &Flow{checker: t.checker, At: at} }

// Add appends a clause.
func (f *Flow) Add(clause typed.Clause) { f.Clauses = append(f.Clauses, clause) }

// Use is the value of a variable.
func (f *Flow) Use(v *typed.Var) *typed.Expr { return typed.Use(f.At, v) }

// Term is Use, for a value that may be needed more than once.
func (f *Flow) Term(v *typed.Var) typed.Term { return func() *typed.Expr { return f.Use(v) } }

// Int makes an INT64 literal.
func (f *Flow) Int(n int64) *typed.Expr { return typed.Integer(f.At, n) }

// Where keeps the rows that meet all the conditions.
func (f *Flow) Where(conds ...*typed.Expr) { f.Clauses = append(f.Clauses, typed.Filters(conds...)...) }

// Let adds a variable to each row.
func (f *Flow) Let(name string, e *typed.Expr) *typed.Var {
	let := &typed.Let{At: typed.At{Span: e.Span}, Binding: f.checker.bind(name, e)}
	f.Add(let)
	return let.Var
}

// Unwind repeats a row for each item of a list, and returns the variable of the item.
func (f *Flow) Unwind(name string, list *typed.Expr) *typed.Var {
	item := f.checker.itemVar(f.At, name, list)
	f.Add(&typed.Unwind{At: typed.At{Span: f.At}, List: list, Var: item})
	return item
}

// Group adds a Group with one aggregate for each function, all of one value, which is nil for a count of rows. It
// returns the variables that remain.
func (f *Flow) Group(keys []*typed.Expr, value typed.Term, funcs ...typed.AggregateFunc) (results []*typed.Expr) {
	group := &typed.Group{At: typed.At{Span: f.At}}
	for i, key := range keys {
		group.Keys = append(group.Keys, f.checker.bind("", key))
		results = append(results, f.Use(group.Keys[i].Var))
	}
	for _, fn := range funcs {
		a := &typed.Aggregate{Span: f.At, Func: fn}
		if value != nil {
			a.Arg = value()
		}
		a.Var = f.checker.newVar(f.At, string(fn), aggregateType(a, len(keys) > 0))
		group.Aggregates, results = append(group.Aggregates, a), append(results, f.Use(a.Var))
	}
	f.Add(group)
	return results
}

// Branch ends the flow with some values.
func (f *Flow) Branch(values ...*typed.Expr) typed.Branch {
	return typed.Branch{Clauses: f.Clauses, Values: values}
}

// Distinct makes a set of the values of a variable.
func (f *Flow) Distinct(name string, v *typed.Var) *typed.Set {
	return f.checker.newSet(f.At, name, []string{"key"}, 1, f.Branch(f.Use(v)))
}

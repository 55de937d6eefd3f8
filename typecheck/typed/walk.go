package typed

import (
	"cmp"
	"slices"
)

// Walk calls visit for e and, unless it returns false, for everything below e: first the expressions of its
// Clauses, then its Args. A nil e has nothing to visit.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	WalkClauses(e.Clauses, visit)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// WalkClauses walks every expression of the clauses.
func WalkClauses(clauses []Clause, visit func(*Expr) bool) {
	parts{expr: func(e *Expr) { e.Walk(visit) }, define: func(*Var) {}, use: func(*Var) {}}.of(clauses)
}

// FreeVars returns the variables that e uses and does not define, by ascending ID.
func (e *Expr) FreeVars() []*Var {
	u := newUsage()
	u.expr(e)
	return u.free()
}

// FreeVars returns the variables that the clauses use and do not define, by ascending ID.
func FreeVars(clauses []Clause) []*Var {
	u := newUsage()
	u.clauses(clauses)
	return u.free()
}

// usage needs no scopes, because exactly one place defines each variable.
type usage struct{ used, defined map[*Var]bool }

func newUsage() usage { return usage{used: map[*Var]bool{}, defined: map[*Var]bool{}} }

func (u usage) expr(e *Expr) {
	if e == nil {
		return
	}
	if e.Op == OpVar {
		u.used[e.Var] = true
	}
	for _, v := range e.Locals {
		u.defined[v] = true
	}
	u.clauses(e.Clauses)
	for _, arg := range e.Args {
		u.expr(arg)
	}
}

func (u usage) clauses(clauses []Clause) {
	parts{expr: u.expr, define: func(v *Var) { u.defined[v] = true }, use: func(v *Var) { u.used[v] = true }}.of(clauses)
}

func (u usage) free() []*Var {
	var vars []*Var
	for v := range u.used {
		if !u.defined[v] {
			vars = append(vars, v)
		}
	}
	slices.SortFunc(vars, func(a, b *Var) int { return cmp.Compare(a.ID, b.ID) })
	return vars
}

// parts receives what clauses are made of: their outermost expressions (nil ones too), the variables that they
// define, and the variables that they use outside any expression.
type parts struct {
	expr        func(*Expr)
	define, use func(*Var)
}

func (p parts) of(clauses []Clause) {
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *Match:
			p.match(c)
		case *Let:
			p.bindings(c.Binding)
		case *Filter:
			p.expr(c.Cond)
		case *Unwind:
			p.bindings(Binding{Var: c.Var, Expr: c.List})
		case *Group:
			p.bindings(c.Keys...)
			for _, a := range c.Aggregates {
				p.exprs(a.Arg, a.Percentile)
				p.define(a.Var)
			}
		case *Sort:
			for _, key := range c.Keys {
				p.expr(key.Expr)
			}
		case *Slice:
			p.exprs(c.Skip, c.Limit)
		case *Apply:
			p.of(c.Body)
			p.bindings(c.Outputs...)
		case *Read:
			p.exprs(c.On...)
			for _, v := range c.Vars {
				p.define(v)
			}
		case *Algorithm:
			for _, e := range append(c.Arguments(), c.ElementExprs()...) {
				p.expr(*e)
			}
			for _, v := range append([]*Var{c.EachNode, c.EachRel}, c.Vars...) {
				p.define(v)
			}
		case *Union:
			for _, branch := range c.Branches {
				p.of(branch.Clauses)
				p.exprs(branch.Values...)
			}
			for _, v := range c.Vars {
				p.define(v)
			}
		}
	}
}

func (p parts) match(m *Match) {
	for _, node := range m.Nodes {
		if node.Bound {
			p.use(node.Var)
		} else {
			p.define(node.Var)
		}
	}
	for _, rel := range m.Rels {
		p.define(rel.Var)
		if rel.Range != nil {
			p.define(rel.Range.Each)
			p.exprs(rel.Range.Where...)
			p.exprs(rel.Range.Longest, rel.Range.Count)
		}
	}
	p.bindings(m.Paths...)
	p.exprs(m.Where...)
}

func (p parts) bindings(bindings ...Binding) {
	for _, b := range bindings {
		p.expr(b.Expr)
		p.define(b.Var)
	}
}

func (p parts) exprs(exprs ...*Expr) {
	for _, e := range exprs {
		p.expr(e)
	}
}

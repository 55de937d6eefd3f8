package typecheck

import (
	"maps"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// regroup makes e fit to follow the group: where it repeats a key, it gets the key's variable. Beside an aggregate,
// openCypher recognizes only the keys that are a variable or a property of one.
func (c *checker) regroup(g *grouping, e *typed.Expr, aggregating bool) {
	var keys []typed.Binding
	renamed := map[*typed.Var]*typed.Var{}
	for _, key := range g.group.Keys {
		if key.Expr.Op == typed.OpVar {
			renamed[key.Expr.Var] = key.Var
		}
		if (!aggregating || isAccess(key.Expr)) && len(key.Expr.FreeVars()) > 0 {
			keys = append(keys, key)
		}
	}
	e.Walk(func(part *typed.Expr) bool {
		for _, key := range keys {
			if c.spend(part.Span) && same(part, key.Expr, nil) {
				*part = *typed.Use(part.Span, key.Var)
				return false
			}
		}
		renameNodes(part.Clauses, renamed)
		return true
	})
	if isInvalid(e) {
		return
	}
	for _, v := range e.FreeVars() {
		if c.outerVars <= v.ID && v.ID < g.firstVar && v.Type.Kind != typed.Invalid {
			at := e.Span
			e.Walk(func(part *typed.Expr) bool {
				if part.Var == v {
					at = part.Span
				}
				return at == e.Span
			})
			c.report(errUngrouped(at, v.Name, g.calls > 0))
		}
	}
}

// hideUngrouped takes out of scope the variables that a group has left behind. A subquery in its WHERE or its ORDER BY
// may use their names anew.
func (c *checker) hideUngrouped() (restore func()) {
	g, scope := c.grouping, c.scope
	if g == nil || g.group == nil {
		return func() {}
	}
	inKeys := map[*typed.Var]bool{}
	for _, key := range g.group.Keys {
		for _, v := range key.Expr.FreeVars() {
			inKeys[v] = true
		}
	}
	c.work += len(c.scope) + len(g.group.Keys)
	c.scope = maps.Clone(scope)
	maps.DeleteFunc(c.scope, func(_ string, v *typed.Var) bool { return c.outerVars <= v.ID && v.ID < g.firstVar && !inKeys[v] })
	return func() { c.scope = scope }
}

func isAccess(e *typed.Expr) bool {
	for e.Op == typed.OpProperty || e.Op == typed.OpSetValue {
		e = e.Args[0]
	}
	return e.Op == typed.OpVar
}

// renameNodes replaces the variables that patterns take from outside.
func renameNodes(clauses []typed.Clause, renamed map[*typed.Var]*typed.Var) {
	rename := func(v **typed.Var) {
		if other := renamed[*v]; other != nil {
			*v = other
		}
	}
	for _, clause := range clauses {
		switch clause := clause.(type) {
		case *typed.Match:
			for _, node := range clause.Nodes {
				rename(&node.Var)
			}
			for _, rel := range clause.Rels {
				rename(&rel.Left)
				rename(&rel.Right)
			}
		case *typed.Apply:
			renameNodes(clause.Body, renamed)
		case *typed.Union:
			for _, branch := range clause.Branches {
				renameNodes(branch.Clauses, renamed)
			}
		}
	}
}

// same reports whether two expressions, which may be nil, are the same but for the locals that they define. Those
// of a that are in scope map to those of b.
func same(a, b *typed.Expr, locals map[*typed.Var]*typed.Var) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Op != b.Op || a.Int != b.Int || math.Float64bits(a.Float) != math.Float64bits(b.Float) || a.Text != b.Text ||
		a.Set != b.Set || a.Function != b.Function || !slices.Equal(a.Names, b.Names) || a.Var != b.Var && locals[a.Var] != b.Var {
		return false
	}
	if a.Op == typed.OpExists || a.Op == typed.OpCountRows || a.Op == typed.OpCollectRows {
		return a.Span.Text() == b.Span.Text() &&
			slices.EqualFunc(a.FreeVars(), b.FreeVars(), func(v, w *typed.Var) bool { return v == w || locals[v] == w })
	}
	if len(a.Locals) > 0 {
		outer := locals
		locals = map[*typed.Var]*typed.Var{}
		maps.Copy(locals, outer)
		for i, v := range a.Locals {
			locals[v] = b.Locals[i]
		}
	}
	return slices.EqualFunc(a.Args, b.Args, func(x, y *typed.Expr) bool { return same(x, y, locals) })
}

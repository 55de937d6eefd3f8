package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Warnings reports the parts of a query that are valid, but can never match.
func Warnings(q *typed.Query) diag.List {
	w := &warner{schema: q.Schema, seen: map[source.Span]bool{}, aliases: map[*typed.Var]*typed.Var{}, keys: map[*typed.Var]*typed.Expr{}}
	for _, set := range q.Sets {
		for _, branch := range set.Branches {
			w.branch(branch)
		}
		if set.Again != nil {
			w.branch(set.Again.Branch)
		}
	}
	last := typed.Branch{Clauses: q.Clauses}
	for _, column := range q.Columns {
		last.Values = append(last.Values, column.Expr)
	}
	w.branch(last)
	return w.found.Sorted()
}

type warner struct {
	schema *abi.Schema
	found  diag.List
	// seen holds the places that have a warning, since a chain repeats its filters in several passes.
	seen map[source.Span]bool
	// aliases holds the variable that another only renames, and keys what the pattern that defines a node equates its key with.
	aliases map[*typed.Var]*typed.Var
	keys    map[*typed.Var]*typed.Expr
}

func (w *warner) warn(d *diag.Diagnostic) {
	if !w.seen[d.Span] && len(w.found) < maxReports {
		w.seen[d.Span], w.found = true, append(w.found, d)
	}
}

func (w *warner) branch(b typed.Branch) {
	visit := func(e *typed.Expr) bool {
		w.comparison(e)
		w.clauses(e.Clauses)
		return true
	}
	w.clauses(b.Clauses)
	typed.WalkClauses(b.Clauses, visit)
	for _, value := range b.Values {
		value.Walk(visit)
	}
}

// comparison passes over the nulls that the checker has put in, as for an unknown column.
func (w *warner) comparison(e *typed.Expr) {
	if e.Op < typed.OpEqual || e.Op > typed.OpGreaterEqual {
		return
	}
	for _, arg := range e.Args {
		if arg.Op == typed.OpNull && (strings.EqualFold(arg.Span.Text(), "null") || arg.Span.Text() == "None") {
			w.warn(diag.New(diag.ComparedWithNull, arg.Span, "a comparison with null is never true, even if the other side is null too").
				WithHelp("test with `IS NULL`, as in `CASE WHEN x IS NULL`, or in a chain with `isna()`"))
		}
	}
}

func (w *warner) clauses(clauses []typed.Clause) {
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *typed.Let:
			if c.Expr.Op == typed.OpVar {
				w.aliases[c.Var] = w.original(c.Expr.Var)
			}
		case *typed.Match:
			w.match(c)
		case *typed.Apply:
			w.clauses(c.Body)
		case *typed.Union:
			for _, branch := range c.Branches {
				w.clauses(branch.Clauses)
			}
		}
	}
}

func (w *warner) original(v *typed.Var) *typed.Var {
	if original := w.aliases[v]; original != nil {
		return original
	}
	return v
}

func (w *warner) match(m *typed.Match) {
	for _, cond := range m.Where {
		if cond.Op == typed.OpEqual {
			w.noteKey(m, cond.Args[0], cond.Args[1])
			w.noteKey(m, cond.Args[1], cond.Args[0])
		}
	}
	for _, rel := range m.Rels {
		r := rel.Range
		if r != nil && (r.Shortest == typed.OneShortest || r.Shortest == typed.AllShortest) && r.Min > 0 && w.sameNode(m, rel.Left, rel.Right) {
			w.warn(diag.New(diag.PathToItself, rel.Span, "this never matches: both ends are one node, which has no shortest path to itself").
				WithHelp("for a cycle, match its first relationship and a shortest path back, as in `(a)-->(b), shortestPath((b)-[*0..]->(a))`"))
		}
	}
}

// noteKey takes the two sides of an equality.
func (w *warner) noteKey(m *typed.Match, property, value *typed.Expr) {
	if property.Op != typed.OpProperty || property.Args[0].Op != typed.OpVar || !isCheap(value) {
		return
	}
	v := property.Args[0].Var
	if v.Type.Kind != abi.Node || len(v.Type.Tables) != 1 {
		return
	}
	table := w.schema.Nodes[v.Type.Tables[0]]
	if table.Key != abi.NoKey && table.Columns[table.Key].Name == property.Text &&
		slices.ContainsFunc(m.Nodes, func(n *typed.NodePattern) bool { return n.Var == v && !n.Bound }) {
		w.keys[v] = value
	}
}

func (w *warner) sameNode(m *typed.Match, a, b *typed.Var) bool {
	equated := slices.ContainsFunc(m.Where, func(cond *typed.Expr) bool {
		return cond.Op == typed.OpEqual && (cond.Args[0].Var == a && cond.Args[1].Var == b || cond.Args[0].Var == b && cond.Args[1].Var == a)
	})
	a, b = w.original(a), w.original(b)
	return equated || a == b || w.keys[a] != nil && same(w.keys[a], w.keys[b], nil) && slices.Equal(a.Type.Tables, b.Type.Tables)
}

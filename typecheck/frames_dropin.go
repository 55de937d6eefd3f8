package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// IsDropIn reports whether the query follows pygraphistry as [Frames.DropIn] says.
func (c *checker) IsDropIn() bool { return c.frames != nil && c.frames.DropIn }

// IsPygraphistryProperty reports whether pygraphistry counts a column among the properties. It goes by the name, whatever
// the bindings are, except that a numeric `id` counts.
func IsPygraphistryProperty(kind abi.Kind, column abi.Field) bool {
	switch name := column.Name; {
	case strings.HasPrefix(name, "__"), name == typeColumn, name == RowColumn:
		return false
	case kind == abi.Rel:
		return !slices.Contains([]string{"s", "d", "src", "dst", "edge_id", "undirected"}, name)
	default:
		return !strings.HasPrefix(name, labelPrefix) && name != "labels" && (name != "id" || column.Type.Kind.IsNumber())
	}
}

// asCell makes null of a NaN that the query has computed. pandas cannot tell the two apart where it looks for null.
func (c *checker) asCell(e *typed.Expr) *typed.Expr {
	if !c.IsDropIn() || e.Type.Kind != abi.Double || c.withNaN[e] != nil {
		return e
	}
	return c.withoutNaN(e)
}

// comparedCell does that to an operand only if it is a column, which a variable is to pygraphistry.
func (c *checker) comparedCell(e *typed.Expr) *typed.Expr {
	if e.Op != typed.OpVar {
		return e
	}
	return c.asCell(e)
}

// boolAsNumber makes 0 or 1 of a boolean that meets a number. In Cypher the two have no order; in a chain's filter they do.
func (c *checker) boolAsNumber(e, peer *typed.Expr, ordering bool) *typed.Expr {
	if c.IsDropIn() && e.Type.Kind == abi.Bool && isNumeric(peer.Type.Kind) && (!ordering || !c.lenient) {
		return c.call(e.Span, "toInteger", e)
	}
	return e
}

// caseMatches compares the subject of a CASE with one of its values. There a boolean is no number, even to pygraphistry.
func (c *checker) caseMatches(at source.Span, subject, value *typed.Expr) *typed.Expr {
	x, y := subject.Type.Kind, value.Type.Kind
	if c.IsDropIn() && (x == abi.Bool && isNumeric(y) || y == abi.Bool && isNumeric(x)) {
		return typed.Constant(at, false)
	}
	return c.compare(typed.OpEqual, at, subject, value)
}

// isAppended reports whether an operand of + becomes an item of the other even where it is null. A written null does not.
func (c *checker) isAppended(e, other *typed.Expr) bool {
	kind := e.Type.Kind
	return c.IsDropIn() && other.Type.Kind == abi.List && kind != abi.List && kind != abi.Any && e.Op != typed.OpNull && !isInvalid(e)
}

// shortestToItself gives a node the shortest path to itself that pygraphistry does: with a bare `*` the empty one, and else
// a cycle, which without a direction must be a self-loop.
func (m *matcher) shortestToItself(match *ast.Match) {
	for i, pattern := range match.Patterns {
		rels := m.paths[i].rels
		if pattern.Shortest == "" || len(rels) != 1 || rels[0].Range == nil || rels[0].Range.Min != 1 || len(pattern.Chain.Steps) != 1 {
			continue
		}
		rel, at, syntax := rels[0], rels[0].Span, pattern.Chain.Steps[0].Rel
		if syntax != nil && syntax.Range != nil && syntax.Range.Min == nil && syntax.Range.Max == nil {
			rel.Range.Min = 0
			continue
		} else if syntax == nil || len(m.result.Rels) > 1 { // a selector cannot share its MATCH
			continue
		}
		choice := typed.FewLengths
		if rel.Range.Shortest == typed.OneShortest {
			choice = typed.FewShortest
		}
		if rel.Range.Shortest, rel.Range.Count = choice, typed.Integer(at, 1); syntax.Leftward == syntax.Rightward {
			m.conditions = append(m.conditions, func() {
				apart := m.compare(typed.OpNotEqual, at, typed.Use(at, rel.Left), typed.Use(at, rel.Right))
				loop := m.compare(typed.OpEqual, at, m.call(at, "size", typed.Use(at, rel.Var)), typed.Integer(at, 1))
				m.selected = append([]typed.Clause{m.result}, typed.Filters(typed.Logic(typed.OpOr, at, apart, loop))...)
			})
		}
	}
}

// ArrangeMatches puts the columns of rows of matches in pygraphistry's order, which has those of the nodes last. Unless
// attached is nil, it shows them only for those steps.
func (r *Table) ArrangeMatches(attached []chain.Name) {
	var first, last []string
	for _, name := range r.shown {
		// Only a node has a column under the bare name of its step.
		at := slices.IndexFunc(r.steps, func(step string) bool { return r.values[step] != nil && strings.HasPrefix(name, step+".") })
		if at < 0 {
			first = append(first, name)
		} else if attached == nil || slices.ContainsFunc(attached, func(step chain.Name) bool { return step.Text == r.steps[at] }) {
			last = append(last, name)
		}
	}
	r.shown = slices.Concat(first, last)
}

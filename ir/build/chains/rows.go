package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// matchStep makes the pattern of an edge step, from the walker's node to another.
func (tr *traversal) matchStep(w *walker, step int, to *typed.Var) *typed.RelPattern {
	e, rel := tr.Edges[step], tr.Pattern(step)
	nodes, rels := tr.in.nodes, tr.in.rels
	if e.OutputMin != nil || e.OutputMax != nil {
		tr.Report(diag.Unsupported(e.Span, "a slice of hops in rows of matches").WithHelp("give `rows` a `source`"))
	}
	each := tr.NewVar(e.Span, "", abi.Type{Kind: abi.Rel, Tables: rel.Tables})
	conds := append(rels.holds(e.Span, each), tr.conditions(rels, e.Match, each, nil)...)
	rel.Left, rel.Right, rel.Var = w.element, to, each
	if rel.Range == nil {
		w.Where(slices.Concat(conds, tr.conditions(nodes, e.Source, w.element, nil), tr.conditions(nodes, e.Destination, to, nil))...)
		tr.visit(w, chain.Position(2*step+1), each)
		return rel
	}
	switch {
	case e.Max == nil:
	case e.Max.Data == int64(0):
		rel.Range.Max = 0
	case rel.Range.Max == typed.Unbounded:
		tr.Report(diag.Unsupported(e.Max.Span, "a parameter as a bound in rows of matches").WithHelp("write a number, or give `rows` a `source`"))
	}
	filters := [2]chain.Filter{e.Source, e.Destination}
	if e.Direction == chain.Reverse {
		filters = [2]chain.Filter{e.Destination, e.Source}
	} else if e.Direction == chain.Undirected && len(e.Source)+len(e.Destination) > 0 {
		tr.Report(diag.Unsupported(e.Span, "filters on the ends of an undirected range in rows of matches").WithHelp("give `rows` a `source`"))
	}
	for i, filter := range filters {
		conds = append(conds, tr.atEnd(each, i, func(node *typed.Var) []*typed.Expr {
			if tr.in.closed {
				return tr.conditions(nodes, filter, node, nil)
			}
			return append(nodes.holds(e.Span, node), tr.conditions(nodes, filter, node, nil)...)
		})...)
	}
	rel.Var, rel.Range.Each, rel.Range.Where = tr.NewVar(e.Span, "", abi.ListOf(each.Type)), each, conds
	return rel
}

// atEnd turns conditions on one end of a relationship into at most one on the relationship.
func (tr *traversal) atEnd(rel *typed.Var, end int, conditions func(node *typed.Var) []*typed.Expr) []*typed.Expr {
	node := tr.Bind("", tr.Ends(tr.Span, rel)[end])
	conds := conditions(node.Var)
	if len(conds) == 0 {
		return nil
	}
	var all *typed.Expr
	for _, cond := range conds {
		all = typed.Connect(typed.OpAnd, cond.Span, all, cond)
	}
	return []*typed.Expr{typed.LetIn(node, all)}
}

// elementRows gives a row for each node or relationship of a view, or for each that has a flag.
func (t *builder) elementRows(g view, rows *chain.Rows) *typecheck.Table {
	s := g.nodes
	if rows.Edges {
		s = g.rels
	}
	var flag *typecheck.AddedColumn
	if rows.Flag != nil {
		if flag = s.Column(rows.Flag.Text); flag != nil && flag.Flagged != nil {
			s.Set = flag.Flagged
		}
	}
	f := t.each(rows.Span, s)
	r := t.NewTable(f.Flow)
	r.Include("", s.Elements, f.element, true)
	if rows.Flag != nil {
		r.Include(rows.Flag.Text, s.Elements, f.element, false)
		if flag == nil || flag.Flagged == nil {
			r.Where(t.Flag(s.Elements, f.element, *rows.Flag))
		}
	}
	return r
}

package reference

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// query runs clauses from one row, whose variables stay visible throughout.
func (in *interpreter) query(clauses []ast.Clause, outer *row) table {
	for i, clause := range slices.Backward(clauses) {
		if union, ok := clause.(*ast.Union); ok {
			return in.union(in.query(clauses[:i], outer), in.query(clauses[i+1:], outer), union.All)
		}
	}
	t := table{ties: ties{{outer}}, ordered: true}
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *ast.Match:
			t = in.matchClause(c, t)
		case *ast.Unwind:
			t = in.unwind(c, t)
		case *ast.With:
			t = in.project(c.Projection, c.Where, t, outer)
		case *ast.Return:
			t = in.project(c.Projection, nil, t, outer)
		default:
			panic(unsupported("the clause `%s`", in.text(clause)))
		}
	}
	return t
}

func (in *interpreter) union(left, right table, all bool) table {
	rows := unordered(slices.Concat(left.ties.rows(), right.ties.rows()))
	if !all {
		rows = in.distinct(rows, left.names)
	}
	return table{names: left.names, ties: rows}
}

// distinct keeps one row for each combination of some variables, in the place of the first.
func (in *interpreter) distinct(t ties, names []string) ties {
	kept := map[*row][]*row{}
	for _, alike := range in.groups(t.rows(), names) {
		kept[alike[0]] = []*row{anyOf(alike, names)}
	}
	return t.each(func(r *row) []*row {
		defer delete(kept, r) // the same row may come again
		return kept[r]
	})
}

func (in *interpreter) groups(rows []*row, keys []string) [][]*row {
	if len(rows) == 1 {
		return [][]*row{rows}
	}
	return lists.Partition(rows, func(r *row) string { return in.classOf(r, keys) })
}

func (in *interpreter) classOf(r *row, keys []string) string {
	values := r.values(keys)
	for i, v := range values {
		values[i] = in.fixClass(v)
	}
	return class(List(values))
}

func (in *interpreter) matchClause(m *ast.Match, t table) table {
	names := slices.Clone(t.names)
	for _, name := range patternVariables(m.Patterns) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var rows []*row
	for _, r := range t.ties.rows() {
		found := in.match(m, r)
		if m.Optional && len(found) == 0 {
			for _, name := range names {
				if _, bound := r.lookup(name); !bound {
					r = r.with(name, nil)
				}
			}
			found = []*row{r}
		}
		rows = append(rows, found...)
	}
	return table{names: names, ties: unordered(rows)}
}

func (in *interpreter) unwind(u *ast.Unwind, t table) table {
	name := u.Name.String()
	out := table{names: append(slices.Clone(t.names), name), ordered: t.ordered}
	for _, tie := range t.ties {
		var rows []*row
		ordered := t.ordered && len(tie) == 1
		for _, r := range tie {
			v := in.open(u.List, r)
			if bag, ok := v.(Bag); ok {
				v, ordered = List(bag), false
			}
			v = in.fix(v)
			items, isList := v.(List)
			if !isList && v != nil {
				items = List{v}
			}
			for _, item := range items {
				in.step()
				rows = append(rows, r.with(name, item))
			}
		}
		if ordered {
			out.ties = slices.AppendSeq(out.ties, slices.Chunk(rows, 1))
		} else {
			out.ties = append(out.ties, unordered(rows)...)
		}
	}
	return out
}

func (in *interpreter) subquery(s *ast.Subquery, r *row) Value {
	t := in.query(s.Clauses, r)
	switch s.Word {
	case "exists":
		return len(t.ties) > 0
	case "count":
		return int64(len(t.ties.rows()))
	}
	return in.gather(t.ties, func(r *row) Value { return r.get(t.names[0]) })
}

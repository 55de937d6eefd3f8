package reference

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// query runs clauses from one row, whose variables stay visible throughout.
func (in *interpreter) query(clauses []ast.Clause, outer *row) table {
	return in.importing(clauses, outer, nil)
}

// importing is query where a WITH at the start also sees the variables of another row, unless that is nil.
func (in *interpreter) importing(clauses []ast.Clause, outer, importable *row) table {
	for i, clause := range slices.Backward(clauses) {
		if union, ok := clause.(*ast.Union); ok {
			return in.union(in.importing(clauses[:i], outer, importable), in.importing(clauses[i+1:], outer, importable), union.All)
		}
	}
	t := table{ties: ties{{outer}}, ordered: true}
	if _, imports := clauses[0].(*ast.With); imports && importable != nil {
		t.ties, t.names = ties{{importable}}, importable.names()
	}
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *ast.Match:
			t = in.matchClause(c, t)
		case *ast.Unwind:
			t = in.unwind(c, t)
		case *ast.With:
			t = in.project(c.Projection, c.Where, t, outer)
		case *ast.Order:
			order := &ast.Projection{Star: true, Order: c.Keys, Skip: c.Skip, Limit: c.Limit}
			t = in.project(order, nil, t, outer)
		case *ast.CallSubquery:
			t = in.callSubquery(c, t)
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
	out := table{names: append(slices.Clone(t.names), name), ordered: t.ordered, sorted: t.sorted}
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

// callSubquery keeps the order of the rows, and for a row that is alone in its place the order of the subquery.
func (in *interpreter) callSubquery(call *ast.CallSubquery, t table) table {
	run := func(r *row) table {
		var imported *row
		for _, name := range call.Imports {
			imported = imported.with(name.String(), r.get(name.String()))
		}
		switch {
		case call.Star:
			return in.query(call.Clauses, r)
		case call.Scoped:
			return in.query(call.Clauses, imported)
		}
		return in.importing(call.Clauses, nil, r)
	}
	names := in.returned(call.Clauses)
	out := table{names: slices.Concat(t.names, names)}
	if hasPattern(call) && !t.sorted {
		t.ties = unordered(t.ties.rows())
	}
	for _, tie := range t.ties {
		var made ties
		for _, r := range tie {
			inner := run(r).ties.each(func(result *row) []*row { return []*row{r.withAll(names, result.values(names))} })
			if call.Optional && len(inner) == 0 {
				inner = ties{{r.withAll(names, make([]Value, len(names)))}}
			}
			made = append(made, inner...)
		}
		if len(tie) > 1 || !t.ordered {
			made = unordered(made.rows())
		}
		out.ties = append(out.ties, made...)
	}
	return out
}

// returned names the columns of a subquery that ends in a RETURN without *.
func (in *interpreter) returned(clauses []ast.Clause) (names []string) {
	last := clauses[len(clauses)-1].(*ast.Return).Projection
	if last.Star {
		panic(unsupported("`RETURN *` in a subquery"))
	}
	for _, item := range last.Items {
		names = append(names, in.columnOf(item).name)
	}
	return names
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

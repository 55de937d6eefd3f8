package reference

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// A column is one value of a projection. It has no expression if * brought it in.
type column struct {
	name string
	expr ast.Expr
}

// project runs WITH or RETURN. Until its last step a row holds the columns on top of the earlier variables, since
// ORDER BY and WHERE see both.
func (in *interpreter) project(p *ast.Projection, where ast.Expr, t table, outer *row) table {
	var keys, totals []column
	var names []string
	if p.Star {
		for _, name := range slices.Sorted(slices.Values(t.names)) {
			keys, names = append(keys, column{name: name}), append(names, name)
		}
	}
	for _, item := range p.Items {
		c := in.columnOf(item)
		if names = append(names, c.name); hasAggregate(c.expr) {
			totals = append(totals, c)
		} else {
			keys = append(keys, c)
		}
	}

	var rows ties
	visible := names
	switch {
	case len(totals) > 0:
		rows = in.aggregateRows(t.ties, keys, totals, outer)
	case p.Distinct:
		rows = in.distinct(in.extend(t.ties, keys), names)
	default:
		rows, visible = in.extend(t.ties, keys), slices.Concat(t.names, names)
	}
	if len(p.Order) > 0 {
		rows = in.sort(rows.rows(), p.Order)
	}
	if where == nil {
		visible = names
	}
	skip := in.count(p.Skip, 0, outer)
	rows = rows.slice(skip, skip+min(in.count(p.Limit, math.MaxInt64, outer), math.MaxInt64-skip), visible)
	rows = rows.filter(func(r *row) bool { return in.holds(where, r) })
	rows = rows.each(func(r *row) []*row { return []*row{outer.withAll(names, r.values(names))} })
	return table{names, rows, t.ordered || len(p.Order) > 0 || len(keys) == 0 && len(totals) > 0, t.sorted || len(p.Order) > 0}
}

func (in *interpreter) columnOf(item *ast.Item) column {
	if item.Alias != nil {
		return column{item.Alias.String(), item.Expr}
	} else if variable, ok := item.Expr.(*ast.Variable); ok {
		return column{variable.String(), item.Expr}
	}
	return column{in.text(item.Expr), item.Expr}
}

func (in *interpreter) extend(t ties, columns []column) ties {
	return t.each(func(r *row) []*row { return []*row{in.define(r, columns, r)} })
}

// define adds to a row the values that the columns have in another.
func (in *interpreter) define(r *row, columns []column, from *row) *row {
	for _, c := range columns {
		if c.expr == nil {
			r = r.with(c.name, from.get(c.name))
		} else {
			r = r.with(c.name, in.open(c.expr, from))
		}
	}
	return r
}

// aggregateRows gives a row for each group, in the place of the group's first row and with its variables.
func (in *interpreter) aggregateRows(t ties, keys, totals []column, outer *row) ties {
	if len(keys) == 0 {
		r := outer.with(groupVariable, t)
		return ties{{in.define(r, totals, r)}}
	}
	var names []string
	for _, key := range keys {
		names = append(names, key.name)
	}
	keyed, input, run := in.extend(t, keys), map[*row]*row{}, map[*row]int{}
	for i, tie := range keyed {
		for j, r := range tie {
			input[r], run[r] = t[i][j], i
		}
	}
	results := map[*row][]*row{}
	for _, alike := range in.groups(keyed.rows(), names) {
		var group ties
		for i, r := range alike {
			if i == 0 || run[r] != run[alike[i-1]] {
				group = append(group, nil)
			}
			group[len(group)-1] = append(group[len(group)-1], input[r])
		}
		r := in.define(anyOf(alike, names), totals, group[0][0].with(groupVariable, group))
		results[alike[0]] = []*row{r.with(groupVariable, group)}
	}
	return keyed.each(func(r *row) []*row { return results[r] })
}

func (in *interpreter) sort(rows []*row, keys []*ast.SortKey) ties {
	if len(rows) < 2 {
		return unordered(rows)
	}
	values := map[*row][]Value{}
	for _, r := range rows {
		values[r] = make([]Value, len(keys))
		for i, key := range keys {
			values[r][i] = in.fixClass(in.open(key.Expr, r))
		}
	}
	order := func(a, b *row) int {
		for i, key := range keys {
			if sign := in.order(values[a][i], values[b][i]); sign != 0 && key.Descending {
				return -sign
			} else if sign != 0 {
				return sign
			}
		}
		return 0
	}
	slices.SortStableFunc(rows, order)
	var out ties
	for i, r := range rows {
		if i == 0 || order(rows[i-1], r) != 0 {
			out = append(out, nil)
		}
		out[len(out)-1] = append(out[len(out)-1], r)
	}
	return out
}

// count evaluates a SKIP or a LIMIT.
func (in *interpreter) count(e ast.Expr, absent int64, r *row) int64 {
	if e == nil {
		return absent
	}
	return natural(in.eval(e, r))
}

func natural(v Value) int64 {
	n := as[int64](v)
	if n < 0 {
		panic(fault("%d is negative", n))
	}
	return n
}

package chain

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// Rows turns a graph into a table.
type Rows struct {
	At
	Edges bool
	// Flag, if set, names a column that must be true.
	Flag *Name
	// Matches asks for a row for each match of the Walk before it.
	Matches bool
	// Pattern, if set, asks for a row for each of its matches, in the graph that the chain starts from.
	Pattern Pattern
	// Attached, unless nil, lists the node steps whose columns the caller wants in rows of matches.
	Attached []Name
	// Filters are calls that apply to the rows at once.
	Filters []Stage
}

// CountTable counts the rows so far or, if there are none yet, those of its Rows.
type CountTable struct {
	Rows
	Column Name
}

// WhereRows keeps the rows that pass both of its parts. Cond may be nil.
type WhereRows struct {
	At
	Cond   *Value
	Filter Filter
}

// Select replaces the columns or, with Extend, adds to them.
type Select struct {
	At
	Items  []Item
	Extend bool
}

// Item is a column. Here and in the other row calls, an expression is a Value: a string holds a column's name or
// text for ParseExpr, and anything else is a constant.
type Item struct {
	Name Name
	Expr *Value
}

// OrderBy sorts the rows.
type OrderBy struct {
	At
	Keys []SortKey
}

// SortKey is a key of OrderBy.
type SortKey struct {
	Expr       *Value
	Descending bool
}

// Page is skip or limit, so one of its counts is nil.
type Page struct {
	At
	Skip, Limit *Value
}

// Distinct removes repeated rows.
type Distinct struct{ At }

// Unwind repeats a row for each item of a list.
type Unwind struct {
	At
	Item
}

// GroupBy gives the keys and then the aggregates of each group.
type GroupBy struct {
	At
	Keys []Item
	// KeyPrefixes makes a key of each column whose name starts with one.
	KeyPrefixes []Name
	Aggregates  []Aggregate
}

// Aggregate is a column of GroupBy. Its Expr is nil for a count of rows.
type Aggregate struct {
	Item
	// Func is count, sum, min, max, avg or collect.
	Func     string
	Distinct bool
}

func givesRows(stage Stage) bool {
	switch stage.(type) {
	case *Rows, *CountTable, *WhereRows, *Select, *OrderBy, *Page, *Distinct, *Unwind, *GroupBy, *Join, *DropColumns, *SearchAny:
		return true
	default:
		return false
	}
}

func endsInRows(stages []Stage) bool { return len(stages) > 0 && givesRows(stages[len(stages)-1]) }

var rowFunctions = map[string]function{
	"rows": {"table source", (*fields).openRows},
	"count_table": {"table source alias", func(f *fields) Stage {
		return &CountTable{f.rows(), f.nameOr("alias", "count(*)")}
	}},
	"where_rows": {"filter_dict expr", func(f *fields) Stage {
		return &WhereRows{At{f.span}, f.operand(f.take("expr")), f.filter(f.take("filter_dict"))}
	}},
	"select":   {"items", func(f *fields) Stage { return f.project(false) }},
	"return_":  {"items", func(f *fields) Stage { return f.project(false) }},
	"with_":    {"items extend", func(f *fields) Stage { return f.project(f.flag("extend", false)) }},
	"order_by": {"keys", (*fields).orderBy},
	"skip":     {"value", func(f *fields) Stage { return &Page{At: At{f.span}, Skip: f.rowCount()} }},
	"limit":    {"value", func(f *fields) Stage { return &Page{At: At{f.span}, Limit: f.rowCount()} }},
	"distinct": {"", func(f *fields) Stage { return &Distinct{At{f.span}} }},
	"unwind": {"expr as_", func(f *fields) Stage {
		return &Unwind{At{f.span}, Item{f.nameOr("as_", "value"), f.operand(f.need("expr"))}}
	}},
	"group_by": {"keys aggregations key_prefixes", (*fields).groupBy},
}

func (f *fields) rows() Rows {
	return Rows{At: At{f.span}, Edges: f.choice(f.take("table"), "nodes", "edges") == "edges", Flag: f.name(f.take("source"))}
}

func (f *fields) rowCount() *Value {
	f.need("value")
	return f.count("value", 0)
}

// some reads a list that must not be empty.
func (f *fields) some(key string) []*Value {
	v := f.need(key)
	items := f.list(v)
	if items != nil && len(items) == 0 {
		f.report(diag.New(diag.BadChainOption, v.Span, "the `%s` of `%s` cannot be empty", key, f.owner))
	}
	return items
}

// tuple reads a list of two or more items, or gives nil.
func (d *decoder) tuple(v *Value, most int, want string) []*Value {
	items, _ := v.Data.([]*Value)
	if len(items) < 2 || len(items) > most {
		d.report(diag.New(diag.BadChainOption, v.Span, "expected %s", want))
		return nil
	}
	return items
}

func (d *decoder) item(name, expr *Value) Item {
	if name := d.name(name); name != nil {
		return Item{*name, d.operand(expr)}
	}
	return Item{}
}

func (f *fields) project(extend bool) Stage {
	s := &Select{At: At{f.span}, Extend: extend}
	for _, v := range f.some("items") {
		if is[string](v.Data) {
			s.Items = append(s.Items, f.item(v, v))
		} else if pair := f.tuple(v, 2, "a column, or a name and an expression"); pair != nil {
			s.Items = append(s.Items, f.item(pair[0], pair[1]))
		}
	}
	return s
}

func (f *fields) orderBy() Stage {
	o := &OrderBy{At: At{f.span}}
	for _, v := range f.some("keys") {
		if pair := f.tuple(v, 2, "an expression, and `asc` or `desc`"); pair != nil {
			o.Keys = append(o.Keys, SortKey{f.operand(pair[0]), f.choice(pair[1], "asc", "desc") == "desc"})
		}
	}
	return o
}

func (f *fields) groupBy() Stage {
	g := &GroupBy{At: At{f.span}, KeyPrefixes: f.names(f.list(f.take("key_prefixes")))}
	for _, key := range f.some("keys") {
		g.Keys = append(g.Keys, f.item(key, key))
	}
	for _, v := range f.list(f.need("aggregations")) {
		parts := f.tuple(v, 3, "a name, a function and an expression")
		if parts == nil {
			continue
		}
		a := Aggregate{Func: f.choice(parts[1], "count", "count_distinct", "sum", "min", "max", "avg", "mean", "collect", "collect_distinct")}
		var expr *Value
		if len(parts) == 3 && parts[2].Data != nil && parts[2].Data != "*" {
			expr = parts[2]
		} else if a.Func != "count" {
			f.report(diag.New(diag.BadChainOption, v.Span, "`%s` needs an expression", a.Func))
		}
		a.Item = f.item(parts[0], expr)
		if a.Func, a.Distinct = strings.CutSuffix(a.Func, "_distinct"); a.Func == "mean" {
			a.Func = "avg"
		}
		g.Aggregates = append(g.Aggregates, a)
	}
	return g
}

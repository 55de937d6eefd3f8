package chains

import (
	"maps"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// Table describes the right answers of a row pipeline.
type Table struct {
	// Columns is nil while the rows have those of the graph, which come in no set order.
	Columns []string
	Ties    []Tie
}

// Tie is a run of rows that may come in any order. The answer has Count of them, and it may be any that many.
type Tie struct {
	Rows  []Row
	Count int
}

func tied(rows []Row) []Tie {
	if len(rows) == 0 {
		return nil
	}
	return []Tie{{rows, len(rows)}}
}

// certain gives the rows of the run, for a call that must know which they are.
func (t Tie) certain() []Row {
	if t.Count < len(t.Rows) && len(lists.Partition(t.Rows, spellRow)) > 1 {
		panic(fail(ErrOpen, "a page ends among tied rows"))
	}
	return t.Rows[:t.Count]
}

func (t *Table) rows() []Row { return slices.Concat(lists.Map(t.Ties, Tie.certain)...) }

// replace puts what f makes of each row in its place.
func (t *Table) replace(f func(i int, row Row) []Row) {
	var ties []Tie
	i := 0
	for _, tie := range t.Ties {
		var rows []Row
		for _, row := range tie.certain() {
			rows, i = append(rows, f(i, row)...), i+1
		}
		ties = append(ties, tied(rows)...)
	}
	t.Ties = ties
}

func (t *Table) filter(wanted func(i int, row Row) bool) {
	t.replace(func(i int, row Row) []Row { return []Row{row}[:bit(wanted(i, row))] })
}

func (t *Table) addColumn(name string) {
	if t.Columns != nil && !slices.Contains(t.Columns, name) {
		t.Columns = append(t.Columns, name)
	}
}

// pipeline runs row calls on a graph. Last is the walk that gave the graph, or nil.
func (in *interpreter) pipeline(g graph, last *walk, calls []Object) *Table {
	first := calls[0].object("params")
	elements, source := g.nodes, first.text("source", "")
	if first.Get("table") == "edges" {
		elements = g.edges
	}
	rows := rowsOf(lists.Filter(elements, func(e element) bool { return source == "" || e.cells[source] == true }))
	if calls[0].Get("function") == "rows" && first.Get("table") != "edges" && source == "" && last != nil && last.hasNames() {
		rows = last.matches()
	}
	t := &Table{Ties: tied(rows)}
	for _, call := range calls {
		in.rowCall(t, call.text("function", ""), call.object("params"))
	}
	t.dropType()
	return t
}

// dropType removes the name of a row's table, which calls can read but which is a column only if it is selected.
func (t *Table) dropType() {
	for i, tie := range t.Ties {
		if t.Columns == nil {
			t.Ties[i].Rows = lists.Map(tie.Rows, func(row Row) Row {
				row = maps.Clone(row)
				delete(row, "type")
				return row
			})
		}
	}
}

func (w *walk) hasNames() bool {
	return slices.ContainsFunc(w.places, func(p *place) bool { return len(p.names) > 0 }) ||
		slices.ContainsFunc(w.legs, func(l *leg) bool { return l.name != "" })
}

func (in *interpreter) rowCall(t *Table, function string, params Object) {
	switch function {
	case "rows":
	case "count_table":
		name := params.text("alias", "count(*)")
		*t = Table{[]string{name}, tied([]Row{{name: int64(len(t.rows()))}})}
	case "where_rows":
		in.whereRows(t, params)
	case "select", "return_", "with_":
		in.project(t, params.list("items"), params.flag("extend", false))
	case "order_by":
		in.sort(t, params.list("keys"))
	case "skip":
		t.page(in.integer(params, "value", 0), math.MaxInt64)
	case "limit":
		t.page(0, in.integer(params, "value", 0))
	case "distinct":
		t.dropType()
		seen := map[string]bool{}
		t.filter(func(_ int, row Row) bool {
			repeated := seen[spellRow(row)]
			seen[spellRow(row)] = true
			return !repeated
		})
	case "unwind":
		name, values := params.text("as_", "value"), in.evaluate(params.Get("expr"), t.rows())
		t.addColumn(name)
		t.replace(func(i int, row Row) []Row {
			return lists.Map(itemsOf(values[i]), func(item reference.Value) Row { return element{cells: row}.with(name, item).cells })
		})
	case "group_by":
		in.group(t, params.list("keys"), params.list("aggregations"))
	default:
		panic(fail(reference.ErrUnsupported, "the call `%s` on rows", function))
	}
}

func itemsOf(list reference.Value) []reference.Value {
	if bag, ok := list.(reference.Bag); ok || list == nil {
		return bag
	}
	return as[reference.List](list)
}

func (in *interpreter) whereRows(t *Table, params Object) {
	rows := t.rows()
	truth := slices.Repeat([]reference.Value{true}, len(rows))
	if expr := params.Get("expr"); expr != nil {
		truth = in.evaluate(expr, rows)
	}
	for _, test := range params.object("filter_dict") {
		column := in.evaluate(test.Key, rows)
		for i := range rows {
			truth[i] = truth[i] == true && in.passes(column, i, test.Value)
		}
	}
	t.filter(func(i int, _ Row) bool { return truth[i] == true })
}

func (in *interpreter) project(t *Table, items []any, extend bool) {
	if !extend {
		t.Columns = []string{}
	}
	columns := map[string][]reference.Value{}
	for _, item := range items {
		pair, ok := item.([]any)
		if !ok {
			pair = []any{item, item}
		}
		columns[as[string](pair[0])] = in.evaluate(pair[1], t.rows())
		t.addColumn(as[string](pair[0]))
	}
	t.replace(func(i int, row Row) []Row {
		if row = maps.Clone(row); !extend {
			clear(row)
		}
		for name, values := range columns {
			row[name] = values[i]
		}
		return []Row{row}
	})
}

func (in *interpreter) sort(t *Table, keys []any) {
	rows := t.rows()
	columns := lists.Map(keys, func(key any) []reference.Value { return in.evaluate(as[[]any](key)[0], rows) })
	var runs []int // the sort is stable, so a row's earlier place breaks ties
	for i, tie := range t.Ties {
		runs = append(runs, slices.Repeat([]int{i}, tie.Count)...)
	}
	compare := func(a, b int) int {
		for i, column := range columns {
			if sign := order(column[a], column[b]); sign != 0 && as[[]any](keys[i])[1] == "desc" {
				return -sign
			} else if sign != 0 {
				return sign
			}
		}
		return runs[a] - runs[b]
	}
	sorted := indexes(rows)
	slices.SortFunc(sorted, compare)
	t.Ties = nil
	for i, row := range sorted {
		if i == 0 || compare(sorted[i-1], row) != 0 {
			t.Ties = append(t.Ties, Tie{})
		}
		tie := &t.Ties[len(t.Ties)-1]
		tie.Rows, tie.Count = append(tie.Rows, rows[row]), tie.Count+1
	}
}

func indexes(rows []Row) []int {
	all := make([]int, len(rows))
	for i := range all {
		all[i] = i
	}
	return all
}

func (t *Table) page(from, to int64) {
	var ties []Tie
	for _, tie := range t.Ties {
		size := int64(tie.Count)
		if kept := min(to, size) - max(from, 0); kept > 0 {
			ties = append(ties, Tie{tie.Rows, int(kept)})
		}
		from, to = from-size, to-size
	}
	t.Ties = ties
}

func (in *interpreter) group(t *Table, keys, aggregations []any) {
	rows := t.rows()
	columns := lists.Map(keys, func(key any) []reference.Value { return in.evaluate(key, rows) })
	keysOf := func(i int) Row {
		row := Row{}
		for k, key := range keys {
			row[as[string](key)] = columns[k][i]
		}
		return row
	}
	groups := lists.Partition(indexes(rows), func(i int) string { return spellRow(keysOf(i)) })
	results := lists.Map(groups, func(group []int) Row { return keysOf(group[0]) })
	t.Columns, t.Ties = lists.Map(keys, as[string]), tied(results)
	for _, aggregation := range aggregations {
		parts := append(slices.Clone(as[[]any](aggregation)), true) // a count of rows counts a constant
		name, column := as[string](parts[0]), in.evaluate(parts[2], rows)
		t.addColumn(name)
		for g, group := range groups {
			results[g][name] = aggregate(as[string](parts[1]), lists.Map(group, func(i int) reference.Value { return column[i] }))
		}
	}
}

package runtime_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// model is a random graph in the plainest form. It fills a builder as it is drawn.
type model struct {
	*rand.Rand
	schema abi.Schema
	// nodes has the rows of each table, and edges those of each pair of each table, without the dangling ones.
	nodes   [][][]fake.Datum
	edges   [][][]edge
	strings map[string]bool
	// numbers has what the key of each node stands for.
	numbers [][]int
}

// edge joins two rows of node tables.
type edge struct {
	source, target int
	cells          []fake.Datum
}

var columnTypes = []abi.Type{
	abi.Of(abi.Bool), abi.Of(abi.Int8), abi.Of(abi.Int16), abi.Of(abi.Int32), intType, abi.Of(abi.Float), abi.Of(abi.Double),
	stringType, abi.Of(abi.Date), abi.Of(abi.Timestamp), abi.Of(abi.Interval), abi.Of(abi.Null), abi.Of(abi.Any), abi.Of(abi.Map),
	abi.ListOf(stringType.OrNull()), abi.ListOf(abi.ListOf(intType)),
}

func (m *model) columns() (columns abi.Columns) {
	for i := range m.IntN(4) {
		t := columnTypes[m.IntN(len(columnTypes))]
		t.Nullable = t.Nullable || m.IntN(2) == 0
		columns = append(columns, abi.Field{Name: fmt.Sprint("c", i), Type: t, Indexed: !t.HoldsObjects() && m.IntN(2) == 0})
	}
	return columns
}

func (m *model) drawSchema() {
	for i := range 1 + m.IntN(3) {
		table := abi.NodeTable{Name: fmt.Sprint("N", i), Columns: m.columns(), Key: abi.NoKey}
		if kind := []abi.Kind{abi.Null, abi.Int64, abi.Int32, abi.String, abi.Double}[m.IntN(5)]; kind != abi.Null {
			table.Key, table.Columns = len(table.Columns), append(table.Columns, abi.Field{Name: "key", Type: abi.Of(kind)})
		}
		m.schema.Nodes = append(m.schema.Nodes, table)
	}
	for i := range 1 + m.IntN(2) {
		table, n := abi.RelTable{Name: fmt.Sprint("R", i), Columns: m.columns()}, len(m.schema.Nodes)
		for _, pair := range m.Perm(n * n)[:1+m.IntN(n)] {
			table.Pairs = append(table.Pairs, abi.Pair{From: pair / n, To: pair % n})
		}
		m.schema.Rels = append(m.schema.Rels, table)
	}
}

func (m *model) text(text string) (runtime.Value, fake.Datum) {
	m.strings[text] = true
	return runtime.StringValue(text), fake.String(text)
}

// cell draws a value, and how it must lie in memory.
func (m *model) cell(t abi.Type) (runtime.Value, fake.Datum) {
	if t.Kind == abi.Null || t.Nullable && m.IntN(3) == 0 {
		return runtime.Value{}, fake.Datum{}
	}
	n := m.Int64N(200) - 100
	switch t.Kind.Wide() {
	case abi.Bool:
		return runtime.BoolValue(n&1 == 1), fake.Datum{Tag: abi.Bool, Word: uint64(n & 1)}
	case abi.Int64:
		return runtime.IntValue(n), fake.Int(n)
	case abi.Double:
		return runtime.FloatValue(float64(n) / 4), fake.Datum{Tag: abi.Double, Word: math.Float64bits(float64(n) / 4)}
	case abi.Date:
		return runtime.DateValue(runtime.Date(n)), fake.Datum{Tag: abi.Date, Word: uint64(n)}
	case abi.Timestamp:
		return runtime.TimestampValue(time.UnixMicro(n)), fake.Datum{Tag: abi.Timestamp, Word: uint64(n)}
	case abi.String:
		if m.IntN(3) == 0 {
			return m.text(fmt.Sprint(m.IntN(1e6), strings.Repeat("x", m.IntN(200))))
		}
		return m.text([]string{"", "\x00", "é", "a shared prefix "}[m.IntN(4)] + "ab\x00"[:m.IntN(4)])
	case abi.Interval:
		return runtime.IntervalValue(runtime.Interval{Months: 1, Days: n}), fake.Sequence(abi.Interval, fake.Int(1), fake.Int(n), fake.Int(0))
	case abi.Map:
		_, key := m.text("k")
		v, d := m.cell(anyType)
		return runtime.MapValue(map[string]runtime.Value{"k": v}), fake.Sequence(abi.Map, key, d)
	case abi.List:
		items, list := []runtime.Value{}, fake.Datum{Tag: abi.List}
		for range m.IntN(3) {
			v, d := m.cell(*t.Elem)
			items, list.Items = append(items, v), append(list.Items, d)
		}
		return runtime.ListValue(items...), list
	default:
		return m.cell([]abi.Type{intType, stringType, abi.ListOf(anyType)}[m.IntN(3)])
	}
}

// key returns the key that a number stands for in a table. Without a key, that is a row.
func key(table abi.NodeTable, n int) (runtime.Value, fake.Datum) {
	switch {
	case table.Key == abi.NoKey || table.Columns[table.Key].Type.Kind.Wide() == abi.Int64:
		return runtime.IntValue(n), fake.Int(int64(n))
	case table.Columns[table.Key].Type.Kind == abi.String:
		return runtime.StringValue(fmt.Sprint("key", n)), fake.String(fmt.Sprint("key", n))
	default:
		return runtime.FloatValue(float64(n)), fake.Datum{Tag: abi.Double, Word: math.Float64bits(float64(n))}
	}
}

// keyNumbers draws distinct numbers: consecutive, shuffled within a range, or scattered.
func (m *model) keyNumbers(table abi.NodeTable, count int) []int {
	numbers, stride := m.Perm(count), []int{1, 3, 1000}[m.IntN(3)]
	if table.Key == abi.NoKey || m.IntN(3) == 0 {
		slices.Sort(numbers)
	}
	for i := range numbers {
		if table.Key != abi.NoKey {
			numbers[i] = (numbers[i] - 5) * stride
		}
	}
	return numbers
}

// row appends a cell to each column but the one at skip.
func (m *model) row(p *runtime.Part, columns abi.Columns, skip int) []fake.Datum {
	cells := make([]fake.Datum, len(columns))
	for i, column := range columns {
		if i != skip {
			var v runtime.Value
			if v, cells[i] = m.cell(column.Type); !v.IsNull() { // EndRows supplies the nulls
				p.Column(column.Name).Append(v)
			}
		}
	}
	p.EndRows(1)
	return cells
}

// node appends a node whose key stands for a number.
func (m *model) node(p *runtime.Part, table abi.NodeTable, n int) []fake.Datum {
	v, d := key(table, n)
	if table.Key != abi.NoKey {
		p.Column("key").Append(v)
	}
	cells := m.row(p, table.Columns, table.Key)
	if table.Key != abi.NoKey {
		cells[table.Key] = d
	}
	if d.Tag == abi.String {
		m.text(d.Text)
	}
	return cells
}

// drawRows gives each table fewer than size rows, in a few parts.
func (m *model) drawRows(b *runtime.Builder, size int) {
	var numbers [][]int
	for t, table := range m.schema.Nodes {
		numbers, m.nodes = append(numbers, m.keyNumbers(table, m.IntN(size))), append(m.nodes, nil)
		p := b.Nodes(table.Name)
		for _, n := range numbers[t] {
			if m.IntN(size/2) == 0 {
				p = b.Nodes(table.Name)
			}
			m.nodes[t] = append(m.nodes[t], m.node(p, table, n))
		}
	}
	m.numbers = numbers
	for t, table := range m.schema.Rels {
		m.edges = append(m.edges, nil)
		for _, pair := range table.Pairs {
			m.edges[t] = append(m.edges[t], m.drawEdges(b, table, pair, numbers, size))
		}
	}
}

func (m *model) drawEdges(b *runtime.Builder, table abi.RelTable, pair abi.Pair, numbers [][]int, size int) (edges []edge) {
	// end favours the first row, which makes a hub with parallel edges. It returns -1 for one that dangles.
	end := func(c *runtime.Column, nodes int) int {
		row := m.IntN(len(numbers[nodes]) + 1)
		if m.IntN(3) == 0 {
			row = 0
		}
		if row == len(numbers[nodes]) {
			unknown, _ := key(m.schema.Nodes[nodes], -1<<40)
			c.Append([]runtime.Value{{}, unknown}[m.IntN(2)])
			return -1
		}
		v, _ := key(m.schema.Nodes[nodes], numbers[nodes][row])
		c.Append(v)
		return row
	}
	var p *runtime.Part
	for range m.IntN(4 * size) {
		if p == nil || m.IntN(2*size) == 0 {
			p = b.Relationships(table.Name, m.schema.Nodes[pair.From].Name, m.schema.Nodes[pair.To].Name)
			p.SkipDangling(true)
		}
		if e := (edge{end(p.Source(), pair.From), end(p.Target(), pair.To), m.row(p, table.Columns, -1)}); min(e.source, e.target) >= 0 {
			edges = append(edges, e)
		}
	}
	return edges
}

func (m *model) sortedStrings() []string {
	m.strings[""] = true
	return slices.Sorted(maps.Keys(m.strings))
}

var indexKinds = map[abi.BindingKind][]abi.BindingKind{
	abi.NodeColumn: {abi.NodeIndexMask, abi.NodeIndexOffsets, abi.NodeIndexRows},
	abi.RelColumn:  {abi.RelIndexMask, abi.RelIndexOffsets, abi.RelIndexRows},
}

// bindings lists every fact about the graph.
func (m *model) bindings() (all []abi.Binding) {
	add := func(table, index int, kinds ...abi.BindingKind) {
		for _, kind := range kinds {
			all = append(all, abi.Binding{Kind: kind, Table: table, Index: index})
		}
	}
	columns := func(table int, columns abi.Columns, cells, valid abi.BindingKind) {
		for i, column := range columns {
			if add(table, i, cells); column.Type.Nullable {
				add(table, i, valid)
			}
			if column.Indexed {
				add(table, i, indexKinds[cells]...)
			}
		}
	}
	add(0, 0, abi.NodeTotal, abi.Targets, abi.Sources, abi.Incoming, abi.Dictionary, abi.DictionaryEnd)
	for t, table := range m.schema.Nodes {
		add(t, 0, abi.NodeFirst, abi.NodeCount)
		if columns(t, table.Columns, abi.NodeColumn, abi.NodeValid); table.Key != abi.NoKey {
			add(t, 0, abi.KeySlots, abi.KeyMask)
		}
	}
	for t, table := range m.schema.Rels {
		add(t, 0, abi.RelFirst, abi.RelCount)
		columns(t, table.Columns, abi.RelColumn, abi.RelValid)
		for i := range table.Pairs {
			add(t, i, abi.OutOffsets, abi.InOffsets)
		}
	}
	return all
}

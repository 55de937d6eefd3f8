package runtime

import (
	"fmt"
	"math"
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/output"
)

// Cell is a view of one value inside an open [Result]. Generated code, which knows each cell's type, reads it
// with the accessors; other code copies it out with [Cell.Value]. An accessor panics if the cell is of another kind.
type Cell struct {
	out  *output.Table
	word uint64
	tag  abi.Kind
}

func cellAt(t *output.Table, row, column int) Cell {
	word, tag := t.Cell(row, column)
	return Cell{t, word, tag}
}

// item returns an item of the sequence at an address in the cell's table.
func (c Cell) item(addr uint64, i int) Cell {
	c.word, c.tag = c.out.Item(addr, i)
	return c
}

// IsNull reports whether the cell is null.
func (c Cell) IsNull() bool { return c.tag == abi.Null }

// misread is the panic of an accessor. It formats late, which keeps the accessors small enough to inline.
type misread struct{ have, want abi.Kind }

func (m misread) Error() string { return fmt.Sprintf("runtime: a %v read as a %v", m.have, m.want) }

func (c Cell) as(kind abi.Kind) uint64 {
	if c.tag != kind {
		panic(misread{c.tag, kind})
	}
	return c.word
}

// Bool returns a BOOL.
func (c Cell) Bool() bool { return c.as(abi.Bool) != 0 }

// Int returns an integer.
func (c Cell) Int() int64 { return int64(c.as(abi.Int64)) }

// Float returns a floating-point number.
func (c Cell) Float() float64 { return math.Float64frombits(c.as(abi.Double)) }

// Text returns a STRING.
func (c Cell) Text() string { return c.out.Text(c.as(abi.String)) }

// Date returns a DATE.
func (c Cell) Date() Date { return Date(c.as(abi.Date)) }

// Timestamp returns a TIMESTAMP or a DATETIME, in UTC.
func (c Cell) Timestamp() time.Time {
	if c.tag == abi.DateTime {
		return time.Unix(c.part(KindDateTime, 0), c.part(KindDateTime, 1)).UTC()
	}
	return time.UnixMicro(int64(c.as(abi.Timestamp))).UTC()
}

// Interval returns an INTERVAL.
func (c Cell) Interval() Interval {
	i := Interval{Months: c.part(KindInterval, 0), Days: c.part(KindInterval, 1), Microseconds: c.part(KindInterval, 2)}
	if c.out.Len(c.word) > 3 {
		i.Nanoseconds = c.part(KindInterval, 3)
	}
	return i
}

// part returns a word of an interval or of a composite value.
func (c Cell) part(kind Kind, i int) int64 { return c.item(c.as(abi.Kind(kind)), i).Int() }

// Len returns the length of a list.
func (c Cell) Len() int { return c.out.Len(c.as(abi.List)) }

// Item returns an item of a list.
func (c Cell) Item(i int) Cell { return c.item(c.as(abi.List), i) }

// Field returns a property of a node or a relationship, by its position in the table, or a value of a map, by the
// position of its key in byte order.
func (c Cell) Field(i int) Cell {
	if c.tag == abi.Node || c.tag == abi.Rel {
		return c.item(c.word, abi.ElementColumns+i)
	}
	return c.item(c.as(abi.Map), 2*i+1)
}

// Entries yields the keys of a map in byte order, with their values.
func (c Cell) Entries(yield func(key string, value Cell) bool) {
	for i := range c.out.Len(c.as(abi.Map)) / 2 {
		if !yield(c.item(c.word, 2*i).Text(), c.Field(i)) {
			return
		}
	}
}

// Table returns the position of a node's table among the schema's node tables, or of a relationship's among its
// relationship tables.
func (c Cell) Table() int {
	if c.tag != abi.Rel {
		c.as(abi.Node)
	}
	return int(c.item(c.word, abi.ElementTable).word)
}

// Node returns a copy of a node.
func (c Cell) Node() Node {
	addr := c.as(abi.Node)
	table := &c.out.Schema.Nodes[c.Table()]
	properties := c.properties(table.Columns)
	return Node{
		ID:         int64(c.item(addr, abi.ElementNumber).word),
		Labels:     labelsOf(table, properties),
		Properties: properties,
		graph:      c.out.Identity,
	}
}

// Relationship returns a copy of a relationship.
func (c Cell) Relationship() Relationship {
	addr := c.as(abi.Rel)
	table := &c.out.Schema.Rels[c.Table()]
	properties := c.properties(table.Columns)
	return Relationship{
		ID:         int64(c.item(addr, abi.ElementNumber).word),
		Type:       typeOf(table, properties),
		Properties: properties,
		graph:      c.out.Identity,
	}
}

// SourceTable returns the name of the table of the node that a relationship leaves.
func (c Cell) SourceTable() string { return c.out.Schema.Nodes[c.pair().From].Name }

// TargetTable returns the name of the table of the node that a relationship enters.
func (c Cell) TargetTable() string { return c.out.Schema.Nodes[c.pair().To].Name }

func (c Cell) pair() abi.Pair {
	number := int64(c.item(c.as(abi.Rel), abi.ElementNumber).word)
	return c.out.Schema.Rels[c.Table()].Pairs[c.out.Pairs[c.Table()].Find(number)]
}

func (c Cell) properties(columns abi.Columns) map[string]Value {
	properties := map[string]Value{}
	for i := range columns {
		if field := c.Field(i); !field.IsNull() {
			properties[columns[i].Name] = field.Value()
		}
	}
	return properties
}

// Path returns a copy of a path.
func (c Cell) Path() Path {
	addr := c.as(abi.Path)
	path := Path{Start: c.item(addr, 0).Node(), Steps: make([]Step, c.out.Len(addr)/2)}
	for i := range path.Steps {
		rel, node := c.item(addr, 2*i+1), c.item(addr, 2*i+2).Node()
		forward := int64(c.item(rel.word, abi.ElementTarget).word) == node.ID
		path.Steps[i] = Step{Relationship: rel.Relationship(), Forward: forward, Node: node}
	}
	return path
}

// Value returns a copy of a cell of any kind.
func (c Cell) Value() Value {
	switch c.tag {
	case abi.Null:
		return Value{}
	case abi.Bool:
		return BoolValue(c.Bool())
	case abi.Int64:
		return IntValue(c.Int())
	case abi.Double:
		return FloatValue(c.Float())
	case abi.String:
		return StringValue(c.Text())
	case abi.Date:
		return DateValue(c.Date())
	case abi.Timestamp:
		return Value{word: c.word, box: timestampBox}
	case abi.Interval:
		return IntervalValue(c.Interval())
	case abi.LocalTime:
		return LocalTimeValue(c.LocalTime())
	case abi.Time:
		return TimeValue(c.Time())
	case abi.LocalDateTime:
		return LocalDateTimeValue(c.LocalDateTime())
	case abi.DateTime:
		return DateTimeValue(c.DateTime())
	case abi.Decimal:
		return fixedValue(c.fixed())
	case abi.Blob:
		return BlobValue(c.Blob())
	case abi.List:
		items := make([]Value, c.Len())
		for i := range items {
			items[i] = c.Item(i).Value()
		}
		return ListValue(items...)
	case abi.Map:
		entries := map[string]Value{}
		for key, value := range c.Entries {
			entries[key] = value.Value()
		}
		return MapValue(entries)
	case abi.Node:
		return NodeValue(c.Node())
	case abi.Rel:
		return RelationshipValue(c.Relationship())
	default:
		return PathValue(c.Path())
	}
}

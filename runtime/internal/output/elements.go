package output

import (
	"bytes"
	"slices"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// ByTable splits the rows by the table of the node or relationship in a column, and leaves out those where that is
// null. It returns a view for each table of the column's type, in that order. A view has the columns of t and then the
// table's properties. Those that hold only integers, or only floats, have that type.
func (t *Table) ByTable(column int) []*Table {
	typ := t.Fields[column].Type
	views := t.split(column)
	for i, v := range views {
		if typ.Kind == abi.Node {
			v.addProperties(column, t.Schema.Nodes[typ.Tables[i]].Columns)
		} else {
			v.addProperties(column, t.Schema.Rels[typ.Tables[i]].Columns)
		}
		v.dropUniformTags()
	}
	return views
}

func (t *Table) split(column int) []*Table {
	typ := t.Fields[column].Type
	if tags := t.Columns[column].Tags; len(typ.Tables) == 1 && tags != nil {
		// Kernels write the nodes and the relationships in turn, so one table's rows seldom need to be moved.
		from := max(bytes.IndexByte(tags, byte(typ.Kind)), 0)
		if to := from + count(tags, typ.Kind); count(tags[from:to], typ.Kind) == to-from {
			return []*Table{t.slice(from, to)}
		}
	}
	rows := make([][]uint32, max(len(t.Schema.Nodes), len(t.Schema.Rels)))
	for row := range t.Rows {
		if element, tag := t.Cell(row, column); tag != abi.Null {
			table, _ := t.Item(element, abi.ElementTable)
			rows[table] = append(rows[table], uint32(row))
		}
	}
	views := make([]*Table, len(typ.Tables))
	for i, table := range typ.Tables {
		views[i] = t.gather(rows[table], &Scratch{})
	}
	return views
}

// rowsAtOnce is enough rows to repay a goroutine.
const rowsAtOnce = 1 << 13

// addProperties appends a column for each property of the elements in a column.
func (t *Table) addProperties(column int, properties abi.Columns) {
	t.Fields = slices.Concat(t.Fields, properties)
	if len(properties) == 0 {
		return
	}
	elements, added := t.Columns[column].Payloads, make([]Column, len(properties))
	for i := range added {
		added[i] = Column{Payloads: make([]uint64, t.Rows), Tags: make([]byte, t.Rows)}
	}
	fill := func(piece int) {
		for row := piece * rowsAtOnce; row < min((piece+1)*rowsAtOnce, t.Rows); row++ {
			for i := range added {
				payload, tag := t.Item(elements[row], abi.ElementColumns+i)
				added[i].Payloads[row], added[i].Tags[row] = payload, byte(tag)
			}
		}
	}
	if t.Rows <= rowsAtOnce {
		fill(0)
	} else {
		crash.Each((t.Rows+rowsAtOnce-1)/rowsAtOnce, fill)
	}
	t.Columns = append(t.Columns, added...)
}

// dropUniformTags lets columns of numbers be copied whole. It changes Fields, which the table must own.
func (t *Table) dropUniformTags() {
	for i := range t.Columns {
		c := &t.Columns[i]
		if len(c.Tags) == 0 {
			continue
		}
		if kind := abi.Kind(c.Tags[0]); (kind == abi.Int64 || kind == abi.Double) && count(c.Tags, kind) == t.Rows {
			c.Tags, c.Tag, t.Fields[i].Type = nil, kind, abi.Of(kind)
		}
	}
}

func count(tags []byte, kind abi.Kind) int { return bytes.Count(tags, []byte{byte(kind)}) }

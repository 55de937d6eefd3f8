package runtime

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// Result is the table that a call returned, read in place where the kernel wrote it. It is for one goroutine at
// a time, and must not be copied.
//
// The rows of a `:graph` query are in a form that only generated code relies on; see [Result.Subgraph].
type Result struct {
	out *output // nil once closed
}

func (r *Result) open() *output {
	if r.out == nil {
		panic(errResultClosed)
	}
	return r.out
}

// Len returns the number of rows.
func (r *Result) Len() int { return r.open().rows }

// Columns returns the names of the columns.
func (r *Result) Columns() []string {
	names := make([]string, len(r.open().fields))
	for i, field := range r.out.fields {
		names[i] = field.Name
	}
	return names
}

// Cell returns one cell. It panics if either index is out of range.
func (r *Result) Cell(row, column int) Cell { return r.open().cell(row, column) }

// Close hands the result's memory to later calls. The result and its cells must not be read afterwards, and the
// result panics with [ErrClosed] if it is; the strings and values that came from them stay valid. Closing twice does
// nothing.
func (r *Result) Close() {
	if out := r.out; out != nil {
		r.out = nil
		out.release()
	}
}

// home says what memory a kernel writes its result to.
type home int

const (
	onHost home = iota // mapped memory
	onDevice
	homes
)

// output is the memory of one result. It is pooled apart from workspaces, so that a slow reader holds
// neither an arena nor a turn.
type output struct {
	region
	device *Device
	home   home
	// turn is the one that it was borrowed in.
	turn *turn

	*catalog
	fields   []abi.Field
	subgraph *abi.Subgraph
	columns  []resultColumn
	rows     int
	// faults is abi.ReplyFaults.
	faults uint64
	events []abi.Event
	// slab is Go memory that strings are copied to, so that many share one allocation.
	slab []byte
}

type resultColumn struct {
	payloads []uint64
	// tags is nil if every row has the same tag.
	tags []byte
	tag  abi.Kind
}

// open checks that the columns of a result fit, and finds those that the host can read.
func (o *output) open(g *Graph, p *plan, rows uint64) error {
	o.catalog, o.fields, o.subgraph, o.rows = g.catalog, p.Columns, p.Subgraph, int(rows)
	o.columns = o.columns[:0]
	at := 0
	for i := range p.Columns {
		t := &p.Columns[i].Type
		if rows > uint64(o.size) || at+abi.ColumnBytes(*t, o.rows) > o.size {
			return fmt.Errorf("running query `%s`: the kernel reported %d rows, which do not fit in its output", p.Name, rows)
		}
		if o.home == onHost {
			o.columns = append(o.columns, o.column(at, t, o.rows))
		}
		at += abi.ColumnBytes(*t, o.rows)
	}
	return nil
}

// column returns the result column that starts at a byte offset.
func (r region) column(at int, t *abi.Type, rows int) resultColumn {
	column := resultColumn{payloads: r.words()[at/8:][:rows], tag: t.Kind.Wide()}
	if abi.HasTags(*t) {
		column.tags = r.host[at+8*rows:][:rows]
	}
	return column
}

// release returns the output of a closed result to the pool. A view has no device, and owns nothing.
func (o *output) release() {
	if o.device == nil {
		return
	}
	o.catalog, o.slab, o.events, o.columns = nil, nil, nil, o.columns[:0]
	_ = o.device.giveBack(o) // an error here belongs to a Device.Close that has returned
}

func (o *output) cell(row, column int) Cell {
	c := &o.columns[column]
	cell := Cell{out: o, word: c.payloads[row], tag: c.tag}
	if c.tags != nil {
		cell.tag = abi.Kind(c.tags[row])
	}
	return cell
}

// object returns the memory from an address in the output to its end.
func (o *output) object(addr uint64) []byte { return o.host[addr-uint64(o.addr):] }

// item returns an item of the sequence at an address.
func (o *output) item(addr uint64, i int) Cell {
	object := o.object(addr)
	length, capacity := binary.LittleEndian.Uint32(object), capacityOf(object)
	items := object[abi.ObjectHeader:]
	tag := items[8*capacity:][:length][i]
	return Cell{out: o, word: binary.LittleEndian.Uint64(items[8*i:]), tag: abi.Kind(tag)}
}

func capacityOf(sequence []byte) int { return int(binary.LittleEndian.Uint32(sequence[4:])) }

func (o *output) length(addr uint64) int { return int(binary.LittleEndian.Uint32(o.object(addr))) }

// maxSlab bounds the memory that one retained string can pin.
const maxSlab = 64 << 10

// text returns the string at an address. One from the dictionary is shared with the host's copy of that.
func (o *output) text(addr uint64) string {
	if offset := addr - uint64(o.dictionary.addr); offset < uint64(o.dictionary.size) {
		return layout.Dictionary(o.dictionary.host).Text(uint32(offset / abi.ObjectAlign))
	}
	text := layout.StringAt(o.object(addr))
	if len(text) == 0 {
		return ""
	}
	if len(text) > cap(o.slab)-len(o.slab) {
		o.slab = make([]byte, 0, max(len(text), min(max(2*cap(o.slab), len(text)*o.rows), maxSlab)))
	}
	o.slab = append(o.slab, text...)
	return unsafe.String(&o.slab[len(o.slab)-len(text)], len(text))
}

package runtime

import (
	"context"
	"errors"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// copiesBase is the address of the objects that callEach copies. No dictionary lies that high.
const copiesBase driver.Addr = 1 << 62

// callEach runs a batch without a batch kernel. It copies each result to Go's heap, since an open one holds a
// whole output.
func (b *BatchResult) callEach(ctx context.Context, g *Graph, q *Query, d *abi.Descriptor, fill func([]BatchArg)) error {
	params := len(d.Params)
	values := b.values(d.Params, fill)
	b.whole = output{catalog: g.catalog, subgraph: d.Subgraph, fields: d.Columns, columns: make([]resultColumn, len(d.Columns))}
	for i, column := range d.Columns {
		b.whole.columns[i].tag = column.Type.Kind.Wide()
	}
	copies := encoder{base: uint64(copiesBase)}
	for set := range b.sets {
		result, err := g.Call(ctx, q, values[set*params:][:params]...)
		switch {
		case err == nil:
			b.appendRows(set, result.out, &copies)
			result.Close()
		case blamesSet(err):
			b.fail(set, err)
		default:
			return err
		}
	}
	b.whole.region = region{addr: copiesBase, size: len(copies.objects), host: copies.objects}
	return nil
}

// blamesSet reports whether a call's error is a fault or a bad parameter, which have the same classes.
func blamesSet(err error) bool {
	for _, class := range faultClasses {
		if errors.Is(err, class) {
			return true
		}
	}
	return false
}

func (b *BatchResult) appendRows(set int, from *output, copies *encoder) {
	b.whole.rows += from.rows
	for row := range from.rows {
		b.setOf = append(b.setOf, uint64(set))
		for i := range from.columns {
			to := &b.whole.columns[i]
			to.payloads = append(to.payloads, copies.copyCell(from.cell(row, i)))
		}
	}
	for i := range from.columns {
		b.whole.columns[i].tags = append(b.whole.columns[i].tags, from.columns[i].tags...)
	}
}

// copyCell copies the objects of a result's cell, and returns its new payload.
func (e *encoder) copyCell(c Cell) uint64 {
	switch dictionary := &c.out.dictionary; {
	case c.tag < abi.Node, c.tag == abi.String && c.word-uint64(dictionary.addr) < uint64(dictionary.size):
		return c.word
	case c.tag == abi.String:
		at := len(e.objects)
		e.objects = layout.AppendString(e.objects, c.Text())
		return e.base + uint64(at)
	}
	s := e.sequence(c.out.length(c.word))
	for i := range s.length {
		item := c.out.item(c.word, i)
		payload := e.copyCell(item)
		payloads, tags := e.items(s)
		payloads[i], tags[i] = payload, byte(item.tag)
	}
	return e.base + uint64(s.at)
}

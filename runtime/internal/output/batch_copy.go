package output

import (
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// copiesBase is the address that a Gatherer gives its objects. No dictionary lies that high.
const copiesBase = 1 << 62

// A Gatherer fills a batch from one result for each set. It copies them to Go's heap, since an open result holds a
// whole region.
type Gatherer struct {
	batch  *Batch
	copies layout.Objects
}

// Gather starts to fill the batch with results of a query that has no batch kernel.
func (b *Batch) Gather(graph *storage.Catalog, query *abi.Descriptor) *Gatherer {
	b.whole = Table{Catalog: graph, Subgraph: query.Subgraph, Fields: query.Columns, Columns: make([]Column, len(query.Columns))}
	for i, column := range query.Columns {
		b.whole.Columns[i].Tag = column.Type.Kind.Wide()
	}
	return &Gatherer{b, layout.Objects{Base: copiesBase}}
}

// Add copies the rows of a set.
func (g *Gatherer) Add(set int, from *Table) {
	b := g.batch
	b.whole.Rows += from.Rows
	for row := range from.Rows {
		b.setOf = append(b.setOf, uint64(set))
		for i := range from.Columns {
			to := &b.whole.Columns[i]
			payload, tag := from.Cell(row, i)
			to.Payloads = append(to.Payloads, g.copyValue(from, payload, tag))
		}
	}
	for i := range from.Columns {
		b.whole.Columns[i].Tags = append(b.whole.Columns[i].Tags, from.Columns[i].Tags...)
	}
	b.whole.Region = memory.Region{Addr: copiesBase, Size: len(g.copies.Bytes), Host: g.copies.Bytes}
}

// copyValue copies the objects of a value, and returns its new payload.
func (g *Gatherer) copyValue(from *Table, payload uint64, tag abi.Kind) uint64 {
	switch {
	case tag < abi.Node, tag == abi.String && payload-uint64(from.Dictionary.Addr) < uint64(from.Dictionary.Size):
		return payload
	case tag == abi.String:
		return g.copies.AddString(from.Text(payload))
	}
	s := g.copies.AddSequence(from.Len(payload))
	for i := range s.Len {
		item, itemTag := from.Item(payload, i)
		g.copies.Set(s, i, g.copyValue(from, item, itemTag), itemTag)
	}
	return g.copies.Addr(s)
}

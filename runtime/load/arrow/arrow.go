// Package arrow fills a graph from Arrow records in memory. Importing it also lets package load read Arrow IPC
// files and streams, which a generated package does if a COPY statement names one.
package arrow

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/batches"
	"github.com/gfqlc/gfqlc/runtime/load/internal/ingest"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// Table is rows for one table of a schema.
type Table struct {
	Name string
	// From and To are the node tables of the endpoints, as in COPY. They may be empty.
	From, To string
	// Records may be nil, for no rows. Its columns are matched as those of a file are.
	Records array.RecordReader
}

// Load fills a builder from records, in place of its schema's COPY statements. It keeps no reference to them, and
// leaves the readers for the caller to release. If no table has nodes, the nodes are the endpoints.
//
// An error starts with the table, the row and the column, which count from 1.
func Load(ctx context.Context, b *runtime.Builder, tables ...Table) error {
	var copies []abi.Copy
	inputs := map[string]*source.Table{}
	for i, t := range tables {
		if t.Records == nil {
			continue
		}
		c := abi.Copy{Table: t.Name, File: t.Name, From: t.From, To: t.To}
		if inputs[c.File] != nil {
			c.File = fmt.Sprintf("%s (tables[%d])", t.Name, i)
		}
		inputs[c.File] = batches.Table(batches.Reader{Schema: t.Records.Schema(), Next: batches.Records(t.Records)})
		copies = append(copies, c)
	}
	return ingest.Tables(ctx, b, copies, inputs)
}

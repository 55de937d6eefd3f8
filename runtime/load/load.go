// Package load fills a graph from files: CSV and other delimited text, edge lists, Matrix Market and JSON Lines, each
// plain or compressed with gzip or zstd. Importing its packages parquet and arrow adds those formats.
//
// [Files] runs the COPY statements of a schema. For files that no statement names, [Infer] makes a schema that
// has some, and [Assign] gives them to a declared one. An error starts with its file, line and column, where
// columns count cells.
package load

import (
	"context"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load/internal/ingest"
)

// Files fills a builder by the COPY statements of its schema, whose files are relative to dir. It opens only the
// files that the builder wants; see [runtime.ForQueries]. If no statement loads nodes, the nodes are the
// endpoints of the relationships.
//
// A bad cell is a [*runtime.DataError]. Mistakes that involve several rows, such as a duplicate key, are found
// by [runtime.Builder.Build]. After an error the builder holds part of the data, and must be dropped.
func Files(ctx context.Context, b *runtime.Builder, dir string) error {
	return ingest.Files(ctx, b, dir)
}

// File is a file of nodes or of relationships that no COPY statement names.
type File struct {
	// Path may be a folder or a pattern, for part files.
	Path string
	// Label, unless empty, is given to every node besides those in a ~label or :LABEL column, or is the type of
	// the relationships that have none in a ~label or :TYPE column.
	Label string
	// Options are those of COPY, with values as text: {"date_order": "dmy", "header": "false"}. The options
	// from and to take labels, and commas separate a list. For [Infer], types gives some columns their types:
	// {"types": "zip:STRING,price:DOUBLE"}.
	Options map[string]string
}

// Infer reads every row of the files, and returns a schema whose COPY statements load them, in the form that
// [runtime.NewBuilder] takes.
//
// There is a node table for each set of labels and a relationship table for each type. A column has the first
// of INT64, DOUBLE, BOOL, DATE, TIMESTAMP and STRING that holds all of its cells without loss, but stray text among
// numbers or dates is an error. Without node files the nodes are the endpoints, keyed id.
func Infer(ctx context.Context, nodes, edges []File) (schema string, err error) {
	return ingest.Infer(ctx, loose(nodes), loose(edges))
}

// Assign returns a schema with COPY statements that load the files, in place of those that their tables had. A file
// goes to the table of its label or type, to those in its label column, or to the only table that there is. Its
// path does not depend on the folder that [Files] is given.
func Assign(ctx context.Context, schema string, nodes, edges []File) (string, error) {
	return ingest.Assign(ctx, schema, loose(nodes), loose(edges))
}

func loose(files []File) (converted []ingest.Loose) {
	for _, file := range files {
		converted = append(converted, ingest.Loose(file))
	}
	return converted
}

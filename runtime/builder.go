package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Builder gathers the rows of a graph in host memory. Rows come in parts, such as one for each file, and in
// any order: relationships may precede their nodes.
//
// Its methods are safe for concurrent use, and different goroutines may fill different parts. Mistakes are kept
// for [Builder.Build] to report, so filling needs no error checks.
type Builder struct {
	// rows gets its Parts in Build. Its Selection is nil if every table is wanted.
	rows         storage.Rows
	skipDangling bool
	skipped      *int

	mu    sync.Mutex
	parts []*Part
	built bool
}

// BuildOption configures [NewBuilder], and so the Load and New of a generated package.
type BuildOption func(*Builder) error

// SkipDangling drops each relationship that has a null or unlisted endpoint, which is otherwise an error.
func SkipDangling() BuildOption {
	return func(b *Builder) error {
		b.skipDangling = true
		return nil
	}
}

// CountSkipped has building add to count the relationships that it drops, by [SkipDangling] or by the option of a
// COPY statement.
func CountSkipped(count *int) BuildOption {
	return func(b *Builder) error {
		b.skipped = count
		return nil
	}
}

// ForQueries limits a graph to the tables that some queries can touch. Calling a query that needs another
// table fails with [ErrNotLoaded].
func ForQueries(queries ...*Query) BuildOption {
	return func(b *Builder) error {
		if b.rows.Selection == nil {
			b.rows.Selection = new(storage.Selection)
		}
		for _, q := range queries {
			descriptor, err := q.module().Descriptor()
			if err != nil {
				return err
			}
			if err := b.rows.Selection.Add(b.rows.Schema, descriptor); err != nil {
				return err
			}
		}
		return nil
	}
}

// NewBuilder starts a graph. The schema is the JSON text that the compiler writes.
func NewBuilder(schema string, options ...BuildOption) (*Builder, error) {
	parsed, err := storage.ParseSchema(schema)
	if err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	b := newBuilder(parsed)
	if err := b.configure(options); err != nil {
		return nil, err
	}
	return b, nil
}

func newBuilder(schema *storage.Schema) *Builder {
	return &Builder{rows: storage.NewRows(schema, formatKey)}
}

func (b *Builder) configure(options []BuildOption) error {
	for _, option := range options {
		if err := option(b); err != nil {
			return err
		}
	}
	return nil
}

// Schema returns the text given to [NewBuilder].
func (b *Builder) Schema() string { return b.rows.Schema.Text() }

// WantsNodes reports whether the graph will keep the rows of a node table; see [ForQueries].
func (b *Builder) WantsNodes(table string) bool {
	return b.rows.Selection.Has(storage.NodeTable(b.nodeTable(table)))
}

// WantsRelationships reports whether the graph will keep a table's relationships between two node tables.
func (b *Builder) WantsRelationships(table, from, to string) bool {
	at, ok := b.pair(table, from, to)
	return b.rows.Selection == nil || ok && b.rows.Selection.Has(at)
}

// Nodes adds an empty part to a node table. The table's rows are those of its parts, in the order of these calls.
func (b *Builder) Nodes(table string) *Part {
	p := &Part{name: table, table: storage.NodeTable(b.nodeTable(table))}
	if p.table.Index < 0 {
		p.err = errNoNodeTable(table)
		return b.add(p)
	}
	nodes := &b.rows.Schema.Nodes[p.table.Index]
	for i, field := range nodes.Columns {
		if i == nodes.Key {
			p.columns = append(p.columns, newKey(p, field, b.rows.KeyStrings[p.table.Index]))
		} else {
			p.columns = append(p.columns, newColumn(p, field))
		}
	}
	return b.add(p)
}

func errNoNodeTable(name string) error { return fmt.Errorf("the schema has no node table `%s`", name) }

// Relationships adds an empty part to a relationship table, for rows that lead from one node table to another.
func (b *Builder) Relationships(table, from, to string) *Part {
	return b.relationships(table, from, to, true)
}

func (b *Builder) relationships(table, from, to string, properties bool) *Part {
	at, ok := b.pair(table, from, to)
	p := &Part{name: table, table: at, stored: storage.Part{SkipDangling: b.skipDangling}}
	if !ok {
		p.err = fmt.Errorf("the schema has no relationship table `%s` from `%s` to `%s`", table, from, to)
		return b.add(p)
	}
	rels := &b.rows.Schema.Rels[at.Index]
	for _, field := range rels.Columns {
		if properties {
			p.columns = append(p.columns, newColumn(p, field))
		}
	}
	pair := rels.Pairs[at.Pair]
	p.source = newEndpoint(p, "source", &b.rows.Schema.Nodes[pair.From], b.rows.KeyStrings[pair.From])
	p.target = newEndpoint(p, "target", &b.rows.Schema.Nodes[pair.To], b.rows.KeyStrings[pair.To])
	p.columns = append(p.columns, p.source, p.target)
	return b.add(p)
}

func (b *Builder) add(p *Part) *Part {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.parts = append(b.parts, p)
	return p
}

func (b *Builder) nodeTable(name string) int {
	return slices.IndexFunc(b.rows.Schema.Nodes, func(t abi.NodeTable) bool { return t.Name == name })
}

func (b *Builder) pair(name, from, to string) (storage.Table, bool) {
	table := slices.IndexFunc(b.rows.Schema.Rels, func(t abi.RelTable) bool { return t.Name == name })
	if table < 0 {
		return storage.Table{}, false
	}
	pair := slices.Index(b.rows.Schema.Rels[table].Pairs, abi.Pair{From: b.nodeTable(from), To: b.nodeTable(to)})
	return storage.Table{Index: table, Pair: pair}, pair >= 0
}

// Build checks the rows, and lays them out on a device. A bad row gives a [*DataError], and after any error nothing stays
// on the device. Build uses up the builder and its parts, whose memory it may sort in.
func (b *Builder) Build(ctx context.Context, device *Device) (*Graph, error) {
	parts, err := b.finish(device.calls.Downloader(ctx))
	if err != nil {
		return nil, err
	}
	rows := b.rows
	rows.Parts = map[storage.Table][]*storage.Part{}
	groupParts(rows.Parts, parts, rows.Selection)
	g, err := device.calls.NewGraph(ctx, rows.Build)
	if err != nil {
		return nil, err
	}
	b.countSkipped(parts)
	return newGraph(g), nil
}

var errBuilt = errors.New("a Builder builds one graph only")

// finish takes the parts out of the builder, and completes their cells.
func (b *Builder) finish(download downloader) ([]*Part, error) {
	b.mu.Lock()
	parts, built := b.parts, b.built
	b.parts, b.built = nil, true
	b.mu.Unlock()
	if built {
		return nil, errBuilt
	}
	for _, p := range parts {
		if err := p.finish(download); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// groupParts adds the parts of the selected tables to those of each table.
func groupParts(tables map[storage.Table][]*storage.Part, parts []*Part, selection *storage.Selection) {
	for _, p := range parts {
		if selection.Has(p.table) {
			tables[p.table] = append(tables[p.table], &p.stored)
		}
	}
}

func (b *Builder) countSkipped(parts []*Part) {
	for _, p := range parts {
		if b.skipped != nil {
			*b.skipped += p.stored.Skipped
		}
	}
}

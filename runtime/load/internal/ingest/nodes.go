package ingest

import "github.com/gfqlc/gfqlc/runtime/abi"

// A nodeCopy is a COPY into a node table.
type nodeCopy struct {
	loader    *loader
	statement *abi.Copy
	table     int
	// sink is set by bind, if the table is wanted.
	sink *sink
	// keys is not nil if relationships will look for their endpoints in the table.
	keys  *keySet
	space string
}

func (n *nodeCopy) copy() *abi.Copy { return n.statement }

func (n *nodeCopy) wanted() bool {
	return n.loader.searched[n.table] || n.loader.builder.WantsNodes(n.statement.Table)
}

func (n *nodeCopy) bind(sinks *sinks) statement {
	bound := *n
	if n.wanted() {
		bound.sink = sinks.add(n.statement.Table, n.loader.builder.Nodes(n.statement.Table))
	}
	if n.loader.searched[n.table] {
		bound.keys = new(keySet)
	}
	return &bound
}

func (n *nodeCopy) start(f *file) error {
	table := &n.loader.schema.Nodes[n.table]
	columns, err := f.propertyColumns(wanted{
		table: table.Name, fields: table.Columns, key: table.Key, keyName: n.statement.Key, sole: n.loader.sole(n.statement),
	})
	if err != nil {
		return err
	}
	n.sink.feedProperties(table.Columns, columns)
	n.sink.locateIn(f.path)
	for i := range n.sink.feeds {
		if feed := &n.sink.feeds[i]; table.Key != abi.NoKey && feed.name == table.Columns[table.Key].Name {
			feed.keys = n.keys
		}
	}
	if key := f.header.withRole(roleKey); key >= 0 {
		n.space = f.header[key].space
	}
	return nil
}

func (n *nodeCopy) route(*reader) (*sink, error) { return n.sink, nil }

func (n *nodeCopy) finish() {
	l := n.loader
	if n.keys != nil {
		l.keys[n.table] = l.keys[n.table].union(n.keys)
	}
	if n.space != "" {
		l.spaces[n.space] = append(l.spaces[n.space], n.table)
	}
}

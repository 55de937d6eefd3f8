package csv

import "github.com/gfqlc/gfqlc/runtime/abi"

// A nodeCopy is a COPY into a node table.
type nodeCopy struct {
	loader    *loader
	statement *abi.Copy
	table     int
	// sink is nil if the table is not wanted.
	sink *sink
	// keys is not nil if relationships will look for their endpoints in the table.
	keys  *keySet
	space string
}

func (l *loader) newNodeCopy(c *abi.Copy, table int, searched bool) *nodeCopy {
	n := &nodeCopy{loader: l, statement: c, table: table}
	if searched {
		n.keys = newKeySet()
	}
	if searched || l.builder.WantsNodes(c.Table) {
		n.sink = &sink{table: c.Table, part: l.builder.Nodes(c.Table)}
	}
	return n
}

func (n *nodeCopy) copy() *abi.Copy { return n.statement }
func (n *nodeCopy) wanted() bool    { return n.sink != nil }

func (n *nodeCopy) start(r *reader) (int, error) {
	table := &n.loader.schema.Nodes[n.table]
	columns, err := r.propertyColumns(table.Name, table.Columns, table.Key, 0, n.loader.sole(n.statement))
	if err != nil {
		return 0, err
	}
	n.sink.feedProperties(table.Columns, columns)
	n.sink.locateIn(r.path)
	for i := range n.sink.feeds {
		if f := &n.sink.feeds[i]; table.Key != abi.NoKey && f.name == table.Columns[table.Key].Name {
			f.keys = n.keys
		}
	}
	if key := r.header.withRole(roleKey); key >= 0 {
		n.space = r.header[key].space
	}
	return len(columns), nil
}

func (n *nodeCopy) add(r *reader) error { return n.sink.add(r) }

func (n *nodeCopy) finish() {
	l := n.loader
	if n.keys != nil {
		l.keys[n.table] = l.keys[n.table].union(n.keys)
	}
	if n.space != "" {
		l.spaces[n.space] = append(l.spaces[n.space], n.table)
	}
}

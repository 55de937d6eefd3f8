package chains

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A kind is what the generator knows of a column's type.
type kind string

const (
	kindInt   kind = "INT64"
	kindFloat kind = "DOUBLE"
	// kindNumber is an integer in some rows and a float in others.
	kindNumber kind = "number"
	// kindHuge is an integer that arithmetic would overflow.
	kindHuge      kind = "huge"
	kindString    kind = "STRING"
	kindBool      kind = "BOOL"
	kindDate      kind = "DATE"
	kindTimestamp kind = "TIMESTAMP"
	kindList      kind = "INT64[]"
	// kindOpaque is only ever passed on, such as a collected list or keys of two types.
	kindOpaque kind = "opaque"
)

func (k kind) isNumber() bool { return k == kindInt || k == kindFloat || k == kindNumber }
func (k kind) isScalar() bool { return k != kindList && k != kindOpaque }

type column struct {
	name string
	kind kind
	// samples are values that the column has somewhere in the graph.
	samples []reference.Value
}

type columns []column

// with adds a column, or replaces the one of that name.
func (cs columns) with(c column) columns {
	return append(lists.Filter(cs, func(other column) bool { return other.name != c.name }), c)
}

func (cs columns) of(wanted func(kind) bool) columns {
	return lists.Filter(cs, func(c column) bool { return wanted(c.kind) })
}

// A shape is the columns of a graph.
type shape struct{ nodes, edges columns }

func shapeOf(s dataset.Schema, g *reference.Graph) shape {
	nodes := merged(s.Nodes, lists.Map(g.Nodes, func(n *reference.Node) reference.Map { return n.Properties }))
	edges := merged(s.Rels, lists.Map(g.Rels, func(r *reference.Rel) reference.Map { return r.Properties }))
	for _, name := range []string{"src", "dst"} {
		edges = edges.with(column{name, nodes[0].kind, nodes[0].samples})
	}
	return shape{nodes, edges}
}

// merged gives the columns of tables that are seen as one. The key comes first.
func merged(tables []dataset.Table, rows []reference.Map) (all columns) {
	for _, t := range tables {
		for _, p := range t.Columns {
			switch i := slices.IndexFunc(all, func(c column) bool { return c.name == p.Name }); {
			case i < 0:
				samples := lists.Filter(lists.Map(rows, func(row reference.Map) reference.Value { return row[p.Name] }), func(v reference.Value) bool {
					f, _ := v.(float64)
					return v != nil && !math.IsNaN(f)
				})
				all = append(all, column{p.Name, kindOf(p), samples})
			case all[i].kind == kindOf(p):
			case all[i].kind.isNumber() && kindOf(p).isNumber():
				all[i].kind = kindNumber
			default:
				all[i].kind = kindOpaque
			}
		}
	}
	return append(all, column{"type", kindString, lists.Map(tables, func(t dataset.Table) reference.Value { return t.Name })})
}

func (d dice) sample(c column) reference.Value {
	if len(c.samples) > 0 && (c.name == "type" || d.Chance(85)) {
		return pick(d, c.samples...)
	}
	return d.datum(c.kind)
}

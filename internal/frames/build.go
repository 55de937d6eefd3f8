package frames

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
)

// build puts the frames on the device with some of their columns, or with all for nil.
func (g *Graph) build(ctx context.Context, columns map[columnID]bool) (*loaded, error) {
	next := &loaded{columns: columns}
	if columns != nil {
		columns[columnID{false, g.schema.Nodes[0].Key}], columns[columnID{true, 0}] = true, true
	}
	b, err := runtime.NewBuilder(schemaText(g.schema), g.buildOptions(&next.skipped)...)
	if err != nil {
		return nil, err
	}
	rows := make([]int32, g.edges.Len())
	inParts(len(rows), func(_, from, to int) {
		for row := from; row < to; row++ {
			rows[row] = int32(row)
		}
	})
	if err := g.put(b, g.edges, g.nodes, rows, next.has); err != nil {
		return nil, err
	}
	next.Graph, err = b.Build(ctx, g.device)
	return next, err
}

func (g *Graph) buildOptions(skipped *int) []runtime.BuildOption {
	options := []runtime.BuildOption{runtime.CountSkipped(skipped)}
	if g.options.SkipDangling {
		options = append(options, runtime.SkipDangling())
	}
	return options
}

// put fills a builder, all columns at once. Rows has a number for each edge.
func (g *Graph) put(b *runtime.Builder, edges, nodes Frame, rows []int32, wanted func(columnID) bool) error {
	var fills []func() error
	properties := func(part *runtime.Part, from Frame, fields abi.Columns, ofEdges bool) {
		for i, field := range fields {
			if to, c := part.Column(field.Name), from.column(field.Name); !wanted(columnID{ofEdges, i}) {
				to.Omit()
			} else if c != nil {
				fills = append(fills, func() error { return c.fill(to) })
			}
		}
	}
	nodePart, edgePart := b.Nodes(nodeTable), b.Relationships(edgeTable, nodeTable, nodeTable)
	properties(nodePart, nodes, g.schema.Nodes[0].Columns, false)
	properties(edgePart, edges, g.schema.Rels[0].Columns, true)
	edgePart.Column(typecheck.RowColumn).Fill(runtime.ArrayOf(rows))
	if edges != nil {
		fills = append(fills, g.endpoints(edgePart, edges)...)
	}
	errs := make([]error, len(fills))
	crash.Each(len(fills), func(i int) { errs[i] = fills[i]() })
	nodePart.EndRows(nodes.Len())
	edgePart.EndRows(edges.Len())
	return cmp.Or(errs...)
}

func (g *Graph) keyType() abi.Type { return g.schema.Nodes[0].Columns[g.schema.Nodes[0].Key].Type }

func (g *Graph) endpoints(part *runtime.Part, edges Frame) []func() error {
	return []func() error{
		func() error { return edges.column(g.options.Source).fillKeys(part.Source(), g.keyType()) },
		func() error { return edges.column(g.options.Destination).fillKeys(part.Target(), g.keyType()) },
	}
}

// Change is what [Graph.Apply] does. Any frame may be nil.
type Change struct {
	// Edges are added, and Nodes replace those with their keys. A column that they lack is null.
	Edges, Nodes Frame
	// DeleteEdges has endpoints, and DeleteNodes keys. They go before the others come.
	DeleteEdges, DeleteNodes Frame
}

// Apply returns a new graph, which shares with this one what the change does not touch.
func (g *Graph) Apply(ctx context.Context, c Change) (*Graph, error) {
	if err := g.checkChange(c); err != nil {
		return nil, err
	}
	whole, err := g.load(ctx, nil)
	if err != nil {
		return nil, err
	}
	var skipped int
	change := whole.NewChange(g.buildOptions(&skipped)...)
	// An edge that is added has no row in the first frame, and comes after those that do.
	rows := slices.Repeat([]int32{math.MaxInt32}, c.Edges.Len())
	if err := g.put(change.Put, c.Edges, c.Nodes, rows, whole.has); err != nil {
		return nil, err
	}
	if c.DeleteNodes != nil {
		part := change.DeleteNodes(nodeTable)
		if err := c.DeleteNodes.column(g.options.Node).fillKeys(part.Key(), g.keyType()); err != nil {
			return nil, err
		}
		part.EndRows(c.DeleteNodes.Len())
	}
	if c.DeleteEdges != nil {
		part := change.DeleteRelationships(edgeTable, nodeTable, nodeTable)
		for _, fill := range g.endpoints(part, c.DeleteEdges) {
			if err := fill(); err != nil {
				return nil, err
			}
		}
		part.EndRows(c.DeleteEdges.Len())
	}
	changed, err := whole.Apply(ctx, change)
	if err != nil {
		return nil, err
	}
	next, err := adopt(g.device, changed)
	if err == nil {
		next.options, next.style, next.current.Load().skipped = g.options, g.style, skipped
	}
	return next, err
}

func (g *Graph) checkChange(c Change) error {
	names, ok := namesOf(g.schema)
	if !ok {
		return fmt.Errorf("%w: only a graph that was made from frames can be changed by frames", runtime.ErrUnsupported)
	}
	ends, key := []string{names.Source, names.Destination}, []string{names.Node}
	for _, f := range []struct {
		Frame
		what   string
		needed []string
		known  abi.Columns
	}{
		{c.Edges, "edges", ends, g.schema.Rels[0].Columns[1:]}, {c.Nodes, "nodes", key, g.schema.Nodes[0].Columns},
		{c.DeleteEdges, "edges to delete", ends, nil}, {c.DeleteNodes, "nodes to delete", key, nil},
	} {
		if f.Frame == nil {
			continue
		}
		if err := f.check(f.what, f.needed...); err != nil {
			return err
		}
		for _, column := range f.Frame {
			if f.known != nil && f.known.Index(column.Field.Name) < 0 {
				return fmt.Errorf("%w: the graph's %s have no column `%s`, and a change cannot add one", runtime.ErrArgument, f.what, column.Field.Name)
			}
		}
	}
	return nil
}

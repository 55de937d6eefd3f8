package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	goruntime "runtime"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Change gathers what to delete from a graph and what to put into it, for [Graph.Apply] or [Live.Apply]. It is applied once.
// Mistakes are kept for that call to report.
type Change struct {
	// Put takes rows as for a new graph, also from package load; do not call its Build. A node replaces the one with its
	// key, and keeps that one's relationships. A relationship is added.
	Put *Builder

	// deleted has the parts with keys.
	deleted    *Builder
	elements   []Value
	selections []Selection
	err        error
}

// Selection is a call of a query that returns nodes or relationships.
type Selection struct {
	Query *Query
	Args  []Value
}

// NewChange starts a change of this graph, or of any other with its schema. The options are [SkipDangling] and [CountSkipped].
func (g *Graph) NewChange(options ...BuildOption) *Change {
	schema := g.calls.Catalog().Schema
	c := &Change{Put: newBuilder(schema), deleted: newBuilder(schema)}
	if c.err = c.Put.configure(options); c.Put.rows.Selection != nil {
		c.err = failure.New(ErrArgument, "ForQueries is no option of a change")
	}
	return c
}

// DeleteNodes adds an empty part of nodes to delete, with their relationships. Its only column is [Part.Key]. A key that no
// node has is ignored.
func (c *Change) DeleteNodes(table string) *Part {
	b := c.deleted
	p := &Part{name: table, table: storage.NodeTable(b.nodeTable(table))}
	if t := p.table.Index; t < 0 {
		p.err = errNoNodeTable(table)
	} else {
		p.source = newEndpoint(p, "key", &b.rows.Schema.Nodes[t], b.rows.KeyStrings[t])
		p.columns = []*Column{p.source}
	}
	return b.add(p)
}

// Key returns the column of a part from [Change.DeleteNodes]. It takes what [Part.Source] does.
func (p *Part) Key() *Column {
	if p.source == nil || p.target != nil {
		return p.missing("keys to delete")
	}
	return p.source
}

// DeleteRelationships adds an empty part with only [Part.Source] and [Part.Target]. Each row deletes all of the table's
// relationships from that source to that target.
func (c *Change) DeleteRelationships(table, from, to string) *Part {
	return c.deleted.relationships(table, from, to, false)
}

// Delete deletes the nodes and relationships in some values, also within lists, maps and paths. They must have come from
// the very graph that is changed.
func (c *Change) Delete(values ...Value) { c.elements = append(c.elements, values...) }

// DeleteSelected deletes every node and relationship that some calls return. They run on the graph that is changed.
func (c *Change) DeleteSelected(selections ...Selection) {
	c.selections = append(c.selections, selections...)
}

// Apply returns a new graph: this one after the change's deletions, and then with its rows. The two share what the change
// does not touch, and each stays valid until it is closed. The change lasts only once the new graph is saved.
//
// Rows are checked as by [Builder.Build]. After an error there is no new graph, and this one is as it was.
func (g *Graph) Apply(ctx context.Context, c *Change) (*Graph, error) {
	ready, err := c.finish(ctx, g)
	if err != nil {
		return nil, err
	}
	return g.apply(ctx, ready)
}

// A readyChange is one whose cells are complete and sound. It can be tried any number of times.
type readyChange struct {
	*Change
	put, deletes []*Part
}

func (c *Change) finish(ctx context.Context, g *Graph) (ready readyChange, err error) {
	defer goruntime.KeepAlive(g)
	if c.err != nil {
		return ready, c.err
	}
	if !g.calls.Catalog().Schema.Equal(c.Put.rows.Schema) {
		return ready, failure.New(ErrSchema, "the change was started on a graph of another schema")
	}
	ready.Change = c
	if ready.put, err = c.Put.finish(g.calls.Device().Downloader(ctx)); errors.Is(err, errBuilt) {
		return ready, errors.New("a Change is applied only once")
	} else if err == nil {
		ready.deletes, err = c.deleted.finish(g.calls.Device().Downloader(ctx))
	}
	return ready, err
}

// apply merges changes at once: first all their deletions, and then all their rows.
func (g *Graph) apply(ctx context.Context, changes ...readyChange) (*Graph, error) {
	defer goruntime.KeepAlive(g)
	all := &storage.Change{Rows: changes[0].Put.rows, Deleted: map[storage.Table][]*storage.Part{}}
	all.Parts = map[storage.Table][]*storage.Part{}
	for _, c := range changes {
		groupParts(all.Parts, c.put, nil)
		groupParts(all.Deleted, c.deletes, nil)
		for _, v := range c.elements {
			if err := deleteValue(all, g.calls.Catalog(), v, 0); err != nil {
				return nil, err
			}
		}
		for _, s := range c.selections {
			if err := g.deleteSelected(ctx, all, s); err != nil {
				return nil, err
			}
		}
	}
	next, err := g.calls.Derive(ctx, func(old *storage.Graph, device storage.Device) (*storage.Graph, error) { return old.Apply(device, all) })
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		c.Put.countSkipped(c.put)
	}
	return newGraph(next), nil
}

func deleteValue(c *storage.Change, graph *storage.Catalog, v Value, depth int) error {
	var inside []Value
	switch v.Kind() {
	case KindNode, KindRelationship:
		number, err := (&encoder{graph: graph}).element(v, &anyType, 0)
		if v.Kind() == KindNode {
			c.DeletedNodes = append(c.DeletedNodes, uint32(number))
		} else {
			c.DeletedRels = append(c.DeletedRels, uint32(number))
		}
		return err
	case KindPath:
		inside = []Value{NodeValue(v.Path().Start)}
		for _, step := range v.Path().Steps {
			inside = append(inside, RelationshipValue(step.Relationship), NodeValue(step.Node))
		}
	case KindList:
		inside = v.List()
	case KindMap:
		inside = slices.Collect(maps.Values(v.Map()))
	default:
		if depth == 0 && !v.IsNull() {
			return failure.New(ErrArgument, "only nodes and relationships can be deleted, and %v is neither", v)
		}
	}
	if depth > abi.MaxDepth {
		return errTooDeep
	}
	for _, item := range inside {
		if err := deleteValue(c, graph, item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (g *Graph) deleteSelected(ctx context.Context, c *storage.Change, s Selection) error {
	if s.Query == nil {
		return failure.New(ErrArgument, "a selection has no query")
	}
	descriptor, err := s.Query.module().Descriptor()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(descriptor.Columns, func(f abi.Field) bool { return mayHoldElements(f.Type) }) {
		return failure.New(ErrArgument, "query `%s` returns no node or relationship to delete", descriptor.Name)
	}
	result, err := g.Call(ctx, s.Query, s.Args...)
	if err != nil {
		return fmt.Errorf("selecting what to delete: %w", err)
	}
	defer result.Close()
	for column := range descriptor.Columns {
		for row := range result.Len() {
			deleteCell(c, result.Cell(row, column))
		}
	}
	return nil
}

func mayHoldElements(t abi.Type) bool {
	switch t.Kind {
	case abi.List, abi.Map:
		return t.Elem == nil && len(t.Fields) == 0 || t.Elem != nil && mayHoldElements(*t.Elem) ||
			slices.ContainsFunc(t.Fields, func(f abi.Field) bool { return mayHoldElements(f.Type) })
	default:
		return t.Kind == abi.Node || t.Kind == abi.Rel || t.Kind == abi.Path || t.Kind == abi.Any
	}
}

func deleteCell(c *storage.Change, cell Cell) {
	switch cell.tag {
	case abi.Node:
		c.DeletedNodes = append(c.DeletedNodes, uint32(cell.item(cell.word, abi.ElementNumber).word))
	case abi.Rel:
		c.DeletedRels = append(c.DeletedRels, uint32(cell.item(cell.word, abi.ElementNumber).word))
	case abi.List, abi.Map, abi.Path:
		for i := range cell.out.Len(cell.word) {
			deleteCell(c, cell.item(cell.word, i))
		}
	default:
	}
}

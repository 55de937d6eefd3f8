package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// subgraph is a part of the graph. The first column of each set is its only key, the element, and the others are
// the columns that the query has added. A nil set is every element, so the zero subgraph is the whole graph.
//
// Here a kind is abi.Node or abi.Rel.
type subgraph struct{ nodes, rels *typed.Set }

// elementNames holds the name of the first column of each set.
var elementNames = map[abi.Kind]string{abi.Node: "node", abi.Rel: "rel"}

func (g subgraph) set(kind abi.Kind) *typed.Set {
	if kind == abi.Node {
		return g.nodes
	}
	return g.rels
}

// added returns the columns that the elements of a kind have gained.
func (g subgraph) added(kind abi.Kind) abi.Columns {
	if set := g.set(kind); set != nil {
		return slices.Clip(set.Columns[1:])
	}
	return nil
}

// holds returns the conditions, one or none, for a node or a relationship to be in g.
func (g subgraph) holds(element *typed.Expr) []*typed.Expr {
	if set := g.set(element.Type.Kind); set != nil && !isInvalid(element) {
		return []*typed.Expr{typed.InSet(element.Span, set, element)}
	}
	return nil
}

// addedValue gives an added column of an element, which must be null or in g. It is nil if there is no such column.
func (g subgraph) addedValue(at source.Span, kind abi.Kind, element *typed.Expr, name string) *typed.Expr {
	added := g.added(kind)
	i := added.Index(name)
	if i < 0 {
		return nil
	}
	e := typed.SetValue(at, g.set(kind), 1+i, element)
	// A column of nodes is the one way to get from g to a node outside it.
	leadsOut := slices.ContainsFunc(added, func(f abi.Field) bool { return f.Type.Kind == abi.Node })
	e.Type.Nullable = added[i].Type.Nullable || element.Type.Nullable || leadsOut
	return e
}

// elementType returns the type of g's elements of a kind.
func (c *checker) elementType(g subgraph, kind abi.Kind) abi.Type {
	if set := g.set(kind); set != nil && set.Columns[0].Type.Kind == kind {
		return set.Columns[0].Type.NotNull()
	}
	return typed.Widest(c.schema, kind)
}

// within runs check with g as the graph whose added columns are properties, and in which patterns match.
func (c *checker) within(g subgraph, check func()) {
	outer := c.graph
	c.graph = g
	check()
	c.graph = outer
}

// confine keeps a match inside g. Its conditions go first, so that the others cannot fail on what is outside.
func (c *checker) confine(match *typed.Match, g subgraph) {
	var inside []*typed.Expr
	for _, node := range match.Nodes {
		inside = append(inside, g.holds(typed.Use(node.Span, node.Var))...)
	}
	for _, rel := range match.Rels {
		r := rel.Range
		if r == nil {
			inside = append(inside, g.holds(typed.Use(rel.Span, rel.Var))...)
			continue
		}
		each := g.holds(typed.Use(rel.Span, r.Each))
		if g.nodes != nil && !c.closedGraphs[g] {
			for _, end := range c.ends(rel.Span, r.Each) {
				each = append(each, typed.InSet(rel.Span, g.nodes, end))
			}
		}
		r.Where = append(each, r.Where...)
	}
	match.Where = append(inside, match.Where...)
}

// ends gives the nodes that a relationship leaves and enters.
func (c *checker) ends(at source.Span, rel *typed.Var) [2]*typed.Expr {
	return [2]*typed.Expr{c.call(at, "startNode", typed.Use(at, rel)), c.call(at, "endNode", typed.Use(at, rel))}
}

// elements gives a row for each of g's elements of a kind. The variables are the element and its added columns.
func (c *checker) elements(at source.Span, g subgraph, kind abi.Kind) (typed.Clause, []*typed.Var) {
	if set := g.set(kind); set != nil {
		read := c.readSet(at, set)
		return read, read.Vars
	}
	match := &typed.Match{At: typed.At{Span: at}}
	node := func() *typed.Var {
		v := c.newVar(at, "", typed.Widest(c.schema, abi.Node))
		match.Nodes = append(match.Nodes, &typed.NodePattern{Span: at, Var: v, Tables: v.Type.Tables})
		return v
	}
	if kind == abi.Node {
		return match, []*typed.Var{node()}
	}
	v := c.newVar(at, "", typed.Widest(c.schema, abi.Rel))
	match.Rels = []*typed.RelPattern{{Span: at, Var: v, Left: node(), Right: node(), Tables: v.Type.Tables}}
	return match, []*typed.Var{v}
}

// returnSubgraph ends a query with the rows that abi.Subgraph describes, and notes g in c.returned.
func (c *checker) returnSubgraph(at source.Span, g subgraph) ([]typed.Clause, []column) {
	if c.returned = &g; c.frames != nil {
		return c.frameSubgraph(at, g)
	}
	names := slices.Concat([]string{"node", "rel", "src", "dst"}, fieldNames(g.added(abi.Node)), fieldNames(g.added(abi.Rel)))
	union := &typed.Union{At: typed.At{Span: at}}
	next := abi.SubgraphAdded
	for _, kind := range []abi.Kind{abi.Node, abi.Rel} {
		clause, vars := c.elements(at, g, kind)
		values := make([]*typed.Expr, len(names))
		for i := range values {
			values[i] = typed.Constant(at, nil)
		}
		if kind == abi.Node {
			values[abi.SubgraphNode] = typed.Use(at, vars[0])
		} else {
			ends := c.ends(at, vars[0])
			values[abi.SubgraphRel] = typed.Use(at, vars[0])
			values[abi.SubgraphSource], values[abi.SubgraphTarget] = c.nodeKey(ends[0]), c.nodeKey(ends[1])
		}
		for _, v := range vars[1:] {
			values[next], next = typed.Use(at, v), next+1
		}
		union.Branches = append(union.Branches, typed.Branch{Clauses: []typed.Clause{clause}, Values: values})
	}
	columns := make([]column, len(names))
	for i, name := range names {
		v := c.newVar(at, name, c.uniteColumn(union.Branches, i))
		union.Vars, columns[i] = append(union.Vars, v), column{name: name, expr: typed.Use(at, v)}
	}
	return []typed.Clause{union}, columns
}

// nodeKey gives the key of a node. In a table without one, that is its property id, or else null.
func (c *checker) nodeKey(node *typed.Expr) *typed.Expr {
	at := node.Span
	if node.Type.Kind != abi.Node || len(node.Type.Tables) == 0 {
		return typed.Constant(at, nil)
	}
	keyName := func(table int) string {
		if t := c.schema.Nodes[table]; t.Key != abi.NoKey {
			return t.Columns[t.Key].Name
		}
		return "id"
	}
	key := func(node *typed.Expr, table int) *typed.Expr {
		t, _ := c.declaredProperty(node.Type, keyName(table))
		return propertyOf(at, typed.Wide(t), node, keyName(table))
	}
	tables := node.Type.Tables
	if !slices.ContainsFunc(tables, func(table int) bool { return keyName(table) != keyName(tables[0]) }) {
		return key(node, tables[0])
	}
	return c.once(node, func(node typed.Term) *typed.Expr {
		return c.byTable(at, tables, node, func(table int) *typed.Expr { return key(node(), table) })
	})
}

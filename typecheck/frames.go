package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Frames gives queries the meaning that GFQL gives them on data frames, and results that are flat tables. It goes with
// lenient checking.
//
//   - NaN is null, and values are converted for a comparison as pandas converts them; see likeFrames.
//   - A chain's test of the wrong type is an error, although checking is lenient.
//   - The key, the endpoints, the labels and the type are not among the properties, and booleans can be summed.
//   - GRAPH { MATCH .. } has a flag for each variable.
//   - A node or a relationship in a result becomes columns, under the marks below.
type Frames struct {
	// RowNumbers has a result give an element's row in its frame, in place of its properties.
	RowNumbers bool
	// DropIn follows pygraphistry further; see frames_dropin.go. Rows have the order of the frames where the query leaves
	// theirs open. A slice of hops keeps seeds that are labelled, and outside `hop` has no labels below its lower bound.
	DropIn bool
	// Partitioned says that the frames are a part of a graph, whose rows have other numbers in the whole.
	Partitioned bool
}

// RowColumn is the first property of the relationships that a frame has given, and holds their rows in it. The endpoints
// come next. Queries do not see it.
const RowColumn = "$row"

// The marks of a result's columns.
const (
	// SubgraphMark names the first column of a subgraph. It has the row of an edge, or the complement of that of a node.
	SubgraphMark = "$subgraph"
	// NodeMark and EdgeMark start the names of a subgraph's other columns. Among rows, they start that of a row number.
	NodeMark = "$node:"
	EdgeMark = "$edge:"
)

var marks = map[abi.Kind]string{abi.Node: NodeMark, abi.Rel: EdgeMark}

// IsOfFrames reports whether a schema is that of a frame of nodes and a frame of edges.
func IsOfFrames(schema *abi.Schema) bool {
	return len(schema.Nodes) == 1 && schema.Nodes[0].Key != abi.NoKey && len(schema.Rels) == 1 &&
		len(schema.Rels[0].Columns) > 2 && schema.Rels[0].Columns[0].Name == RowColumn
}

func (c *checker) onFrames() bool { return c.frames != nil && IsOfFrames(c.schema) }

// noteAbsent records a name that reads as null.
func (c *checker) noteAbsent(name string) {
	if c.frames != nil && !slices.Contains(c.absent, name) {
		c.absent = append(c.absent, name)
	}
}

// frameCell makes NaN null in a property. A key has none, and must stay as it is to be looked up.
func (c *checker) frameCell(e *typed.Expr) *typed.Expr {
	if kind := e.Args[0].Type.Kind; !c.onFrames() || e.Type.Kind != abi.Double || kind != abi.Node && kind != abi.Rel {
		return e
	} else if nodes := &c.schema.Nodes[0]; kind == abi.Node && nodes.Columns[nodes.Key].Name == e.Text {
		return e
	}
	return c.withoutNaN(e)
}

// frameType is type(r). A frame's edge that has no text in that column has no type.
func (c *checker) frameType(at source.Span, rel *typed.Expr) *typed.Expr {
	return c.storedProperty(at, rel, typeColumn, at)
}

// strictOnFrames checks a chain's test strictly. Its column is still found leniently.
func (t *ChainChecker) strictOnFrames(cell typed.Term, test func(cell typed.Term) *typed.Expr) *typed.Expr {
	if t.frames == nil {
		return test(cell)
	}
	was := t.lenient
	defer func() { t.lenient = was }()
	t.lenient = false
	return test(func() *typed.Expr {
		t.lenient = was
		defer func() { t.lenient = false }()
		return cell()
	})
}

// isFrameProperty reports whether a column of a frame's nodes or relationships counts among their properties.
func (c *checker) isFrameProperty(kind abi.Kind, column abi.Field) bool {
	switch name, nodes := column.Name, &c.schema.Nodes[0]; {
	case c.frames.DropIn:
		return IsPygraphistryProperty(kind, column)
	case kind == abi.Rel:
		return name != typeColumn && c.schema.Rels[0].Columns[:3].Index(name) < 0
	default:
		return name != nodes.Columns[nodes.Key].Name && !strings.HasPrefix(name, labelPrefix) && !slices.Contains(nodes.LabelColumns, name)
	}
}

func (c *checker) isOfFrame(x *typed.Expr) bool {
	return (x.Type.Kind == abi.Node || x.Type.Kind == abi.Rel) && c.onFrames()
}

// frameProperties is properties(x) for an element of a frame.
func (c *checker) frameProperties(at source.Span, x typed.Term) *typed.Expr {
	empty := func() *typed.Expr { return typed.Operation(typed.OpMap, at, abi.Of(abi.Map)) }
	kind, parts := x().Type.Kind, []*typed.Expr{empty()}
	for _, column := range c.layouts(typed.Widest(c.schema, kind))[0] {
		if name := column.Name; c.isFrameProperty(kind, column) {
			entry := typed.Operation(typed.OpMap, at, abi.Of(abi.Map), c.storedProperty(at, x(), name, at))
			entry.Names = []string{name}
			parts = append(parts, c.cases(at, typed.IsNull(at, c.storedProperty(at, x(), name, at)), empty(), entry))
		}
	}
	for len(parts) > 1 { // in pairs, which keeps the tree shallow
		parts = append(parts[2:], c.internal(at, builtin.Merge, parts[0], parts[1]))
	}
	return c.cases(at, typed.IsNull(at, x()), typed.Constant(at, nil), parts[0])
}

// rowOf gives an element's row in its frame. Nodes are numbered in that order.
func (c *checker) rowOf(at source.Span, x *typed.Var) *typed.Expr {
	if x.Type.Kind == abi.Rel && c.onFrames() {
		return propertyOf(at, abi.Type{Kind: abi.Int64, Nullable: x.Type.Nullable}, typed.Use(at, x), RowColumn)
	}
	return c.call(at, "id", typed.Use(at, x))
}

// storedColumns gives the columns of an element that a result holds, other than those which some others hide.
func (c *checker) storedColumns(at source.Span, x *typed.Var, hidden abi.Columns) (columns []column) {
	if c.frames.RowNumbers {
		return nil
	}
	seen := map[string]bool{RowColumn: true}
	add := func(name string, value func() *typed.Expr) {
		if !seen[name] && hidden.Index(name) < 0 {
			seen[name], columns = true, append(columns, column{name: name, expr: value()})
		}
	}
	if x.Type.Kind == abi.Rel && !c.onFrames() {
		add(sourceColumn, func() *typed.Expr { return c.nodeKey(c.ends(at, x)[0]) })
		add(targetColumn, func() *typed.Expr { return c.nodeKey(c.ends(at, x)[1]) })
	}
	for _, layout := range c.layouts(typed.Widest(c.schema, x.Type.Kind)) {
		for _, name := range fieldNames(layout) {
			add(name, func() *typed.Expr {
				t, _ := c.declaredProperty(x.Type, name)
				return propertyOf(at, typed.Wide(t), typed.Use(at, x), name)
			})
		}
	}
	return columns
}

// frameRows ends a query that gives rows. Each node and relationship among its columns becomes columns of its own.
func (c *checker) frameRows(whole source.Span, clauses []typed.Clause, columns []column) ([]typed.Clause, []column) {
	if c.frames.DropIn {
		clauses = c.inFrameOrder(whole, clauses)
	}
	var flat []column
	for _, whole := range columns {
		at, kind := whole.expr.Span, whole.expr.Type.Kind
		if kind != abi.Node && kind != abi.Rel {
			flat = append(flat, whole)
			continue
		}
		let := &typed.Let{At: typed.At{Span: at}, Binding: c.bind(whole.name, whole.expr)}
		if clauses = append(clauses, let); c.frames.RowNumbers {
			flat = append(flat, column{name: marks[kind] + whole.name, expr: c.rowOf(at, let.Var)})
		}
		own := c.storedColumns(at, let.Var, c.graph.added(kind))
		for _, name := range fieldNames(c.graph.added(kind)) {
			own = append(own, column{name: name, expr: c.graph.addedValue(at, kind, typed.Use(at, let.Var), name)})
		}
		for _, part := range own {
			flat = append(flat, column{name: whole.name + "." + part.name, expr: part.expr})
		}
	}
	return clauses, flat
}

// frameSubgraph ends a query with a row for each element of g, and reads no property that the result can do without.
func (c *checker) frameSubgraph(at source.Span, g subgraph) ([]typed.Clause, []column) {
	union, names := &typed.Union{At: typed.At{Span: at}}, []string{SubgraphMark}
	var declared []abi.Type
	for _, kind := range []abi.Kind{abi.Node, abi.Rel} {
		clause, vars := c.elements(at, g, kind)
		values := []*typed.Expr{c.rowOf(at, vars[0])}
		if kind == abi.Node {
			values[0] = c.operate(at, "-", typed.Integer(at, -1), values[0])
		}
		for range names[1:] {
			values = append(values, typed.Constant(at, nil))
		}
		own := c.storedColumns(at, vars[0], g.added(kind))
		for i, name := range fieldNames(g.added(kind)) {
			own = append(own, column{name: name, expr: typed.Use(at, vars[1+i])})
		}
		for _, part := range own {
			names, values, declared = append(names, marks[kind]+part.name), append(values, part.expr), append(declared, c.declaredType(part.expr))
		}
		union.Branches = append(union.Branches, typed.Branch{Clauses: []typed.Clause{clause}, Values: values})
	}
	for nodes := &union.Branches[0]; len(nodes.Values) < len(names); {
		nodes.Values = append(nodes.Values, typed.Constant(at, nil))
	}
	columns := make([]column, len(names))
	for i, name := range names {
		v := c.newVar(at, name, c.uniteColumn(union.Branches, i))
		if i > 0 {
			c.facts[v] = fact{declared: &declared[i-1]}
		}
		union.Vars, columns[i] = append(union.Vars, v), column{name: name, expr: typed.Use(at, v)}
	}
	return []typed.Clause{union}, columns
}

// flaggedGraph is matchedGraph, with a column for each variable in scope that is true for the elements which it has held.
func (c *checker) flaggedGraph(at source.Span, steps []typed.Clause, members map[abi.Kind][]*typed.Expr) *subgraph {
	values := slices.Concat(members[abi.Node], members[abi.Rel])
	firstNamed := len(values)
	var named []*typed.Var
	for _, v := range c.scope {
		if kind := elementKind(v.Type); kind == abi.Node || kind == abi.Rel {
			named = append(named, v)
		}
	}
	if len(named) == 0 {
		return c.matchedGraph(at, steps, members)
	}
	slices.SortFunc(named, func(a, b *typed.Var) int { return a.ID - b.ID })
	for _, v := range named {
		values = append(values, typed.Use(at, v))
	}
	rows := c.newSet(at, "matches", slices.Repeat([]string{"member"}, len(values)), len(values), typed.Branch{Clauses: steps, Values: values})
	read, again := c.readSet(at, rows), map[abi.Kind][]*typed.Expr{}
	for _, v := range read.Vars[:firstNamed] {
		again[elementKind(v.Type)] = append(again[elementKind(v.Type)], typed.Use(at, v))
	}
	g := *c.matchedGraph(at, []typed.Clause{read}, again)
	flagged := func(kind abi.Kind) *typed.Set {
		each := c.readSet(at, g.set(kind))
		var flags []column
		for i, v := range named {
			if elementKind(v.Type) == kind {
				read := c.readSet(at, rows)
				held := c.elementSet(at, kind, nil, c.member(at, kind, []typed.Clause{read}, typed.Use(at, read.Vars[firstNamed+i])))
				flags = append(flags, column{name: v.Name, expr: typed.InSet(at, held, typed.Use(at, each.Vars[0]))})
			}
		}
		if len(flags) == 0 {
			return g.set(kind)
		}
		return c.elementSet(at, kind, columnNames(flags), c.member(at, kind, []typed.Clause{each}, typed.Use(at, each.Vars[0]), flags...))
	}
	g = subgraph{nodes: flagged(abi.Node), rels: flagged(abi.Rel)}
	c.closedGraphs[g] = true
	return &g
}

func elementKind(t abi.Type) abi.Kind {
	if t.Kind == abi.List {
		return t.Elem.Kind
	}
	return t.Kind
}

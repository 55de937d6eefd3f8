package typecheck

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// matcher checks the patterns of one MATCH. It declares all their variables, narrows their tables, and only then
// checks the expressions, which may use any of them.
type matcher struct {
	*checker
	result *typed.Match
	// closed is set where the patterns may not name new variables.
	closed bool
	// before precedes the match. It gives the nodes that were inside ANY, and checks the parameters that are bounds.
	before []typed.Clause
	// selected stands for the match if it has a selector.
	selected []typed.Clause
	// named lists the variables that the patterns add to the scope.
	named []*typed.Var
	nodes map[*typed.Var]*typed.NodePattern
	// usedRels holds where each name of a relationship stands.
	usedRels map[string]*ast.Name
	// spoiled holds the variables whose tables are wrong because of a mistake.
	spoiled map[*typed.Var]bool
	paths   []path
	// conditions add to Where, once the variables have their types.
	conditions []func()
}

func (c *checker) match(match *ast.Match) []typed.Clause {
	before := c.scope
	c.scope = maps.Clone(before)
	m := c.patterns(match, false)
	if !match.Optional {
		return m.clauses()
	}
	return []typed.Clause{c.optional(m.result.At, m.clauses(), before, m.named)}
}

// optional makes clauses optional. The scope becomes the one before them, with the named variables that they define.
func (c *checker) optional(at typed.At, body []typed.Clause, before varScope, named []*typed.Var) *typed.Apply {
	apply := &typed.Apply{At: at, Optional: true, Body: body}
	c.scope = maps.Clone(before)
	for _, v := range named {
		output := c.bind(v.Name, typed.Use(at.Span, v))
		output.Var.Type.Nullable = true
		apply.Outputs, c.scope[v.Name] = append(apply.Outputs, output), output.Var
	}
	return apply
}

func (c *checker) lonePattern(pattern *ast.Pattern) *matcher {
	return c.patterns(&ast.Match{At: pattern.At, Patterns: []*ast.Pattern{pattern}}, true)
}

func (m *matcher) clauses() []typed.Clause {
	if m.selected != nil {
		return append(m.before, m.selected...)
	}
	return append(m.before, m.result)
}

func (c *checker) newMatcher(at source.Span, closed bool) *matcher {
	return &matcher{
		checker: c, result: &typed.Match{At: typed.At{Span: at}}, closed: closed,
		nodes: map[*typed.Var]*typed.NodePattern{}, usedRels: map[string]*ast.Name{}, spoiled: map[*typed.Var]bool{},
	}
}

func (c *checker) patterns(match *ast.Match, closed bool) *matcher {
	m := c.newMatcher(c.span(match), closed)
	for _, pattern := range match.Patterns {
		m.pattern(pattern)
	}
	if c.IsDropIn() {
		m.shortestToItself(match)
	}
	m.settle()
	for _, p := range m.paths {
		for _, name := range p.names {
			m.namePath(p, name)
		}
	}
	for _, add := range m.conditions {
		add()
	}
	if selector := m.selector(match); selector != nil {
		m.choosePaths(selector, match.Where)
		return m
	}
	if match.Where != nil {
		m.result.Where = conjuncts(m.result.Where, c.condition(match.Where))
	}
	c.confine(m.result, c.graph)
	return m
}

// settle gives the declared variables their types.
func (m *matcher) settle() {
	if len(m.result.Rels) > maxRels {
		m.exceed(errTooMany(m.result.Rels[maxRels].Span, "one `MATCH` has", maxRels, "relationships"))
	}
	if m.limit == nil {
		m.narrow()
	}
	m.assignTypes()
}

func (m *matcher) pattern(pattern *ast.Pattern) {
	p, chain := path{span: m.span(pattern)}, pattern.Chain
	p.addName(pattern.Name)
	var wheres []ast.Expr
	for part := wholePart(chain); part != nil; part = wholePart(chain) {
		p.addName(part.Name)
		chain, wheres = part.Chain, append(wheres, part.Where)
	}
	m.chain(&p, chain)
	for _, where := range slices.Backward(wheres) {
		m.require(where)
	}
	if m.paths = append(m.paths, p); pattern.Shortest == "" {
		return
	}
	switch {
	case len(p.rels) != 1 || p.rels[0].Range != nil && p.rels[0].Range.Part != nil || pattern.Selector != nil:
		m.report(errShortestShape(p.span, pattern.Shortest))
	case p.rels[0].Range == nil:
		m.report(diag.Unsupported(p.rels[0].Span, "a shortest path without a range").WithHelp("write `*1..1`"))
	default:
		p.rels[0].Range.Shortest = shortestOf(pattern)
	}
}

// wholePart returns the part that is all of a chain and does not repeat, or nil.
func wholePart(chain *ast.Chain) *ast.Part {
	if chain.Start == nil && len(chain.Steps) == 1 {
		if part := chain.Steps[0].Part; part.Repeats == nil && part.Next == nil {
			return part
		}
	}
	return nil
}

// chain adds the nodes and relationships of a chain to a path. Beside a part, a node that is left out is anonymous.
func (m *matcher) chain(p *path, chain *ast.Chain) {
	left := m.node(cmp.Or(chain.Start, &ast.NodePattern{At: chain.First()}))
	p.nodes = append(p.nodes, left)
	for _, step := range chain.Steps {
		var rel *typed.RelPattern
		next := step.Node
		switch part := step.Part; {
		case part != nil:
			rel, next = m.quantified(part), cmp.Or(part.Next, &ast.NodePattern{At: part.At})
		case step.Repeats != nil:
			rel = m.quantified(partOf(step))
		default:
			rel = m.rel(step.Rel)
		}
		right := m.node(next)
		rel.Left, rel.Right, left = left.Var, right.Var, right
		p.rels, p.nodes = append(p.rels, rel), append(p.nodes, right)
	}
}

// require adds a condition that stands inside a pattern, which may be nil.
func (m *matcher) require(cond ast.Expr) {
	if cond != nil {
		m.conditions = append(m.conditions, func() { m.result.Where = conjuncts(m.result.Where, m.condition(cond)) })
	}
}

// requireLabels adds the test of a label expression that the tables alone do not settle.
func (m *matcher) requireLabels(labels ast.LabelExpr, v *typed.Var, where *[]*typed.Expr) {
	m.conditions = append(m.conditions, func() {
		at := m.span(labels)
		*where = append(*where, m.labelCondition(at, typed.Use(at, v), labels))
	})
}

func shortestOf(pattern *ast.Pattern) typed.Shortest {
	if strings.EqualFold(pattern.Shortest, "shortestPath") {
		return typed.OneShortest
	}
	return typed.AllShortest
}

// declare makes the variable of a pattern's element, whose name may be nil.
func (m *matcher) declare(element ast.Node, name *ast.Name, kind abi.Kind) *typed.Var {
	t := typed.Widest(m.schema, kind)
	if kind == abi.Node {
		t = m.elementType(m.graph, kind)
	}
	v := m.newVar(m.span(element), "", t)
	if name == nil {
		return v
	}
	if v.Name = name.String(); m.closed {
		m.report(errNewInPattern(m.span(name), v.Name, m.scope.names()))
	}
	m.scope[v.Name], m.named = v, append(m.named, v)
	return v
}

func (m *matcher) lookup(name *ast.Name) *typed.Var {
	if name == nil {
		return nil
	}
	return m.scope[name.String()]
}

func (m *matcher) node(syntax *ast.NodePattern) *typed.NodePattern {
	at := m.span(syntax)
	v, bound := m.lookup(syntax.Name), true
	switch {
	case v == nil:
		v, bound = m.declare(syntax, syntax.Name, abi.Node), false
	case v.Type.Kind == abi.Any || v.Type.Kind == abi.Null:
		cast := m.bind(v.Name, m.need(typed.Use(m.span(syntax.Name), v), abi.Node))
		cast.Var.Type.Kind = abi.Node
		m.before = append(m.before, &typed.Let{At: typed.At{Span: at}, Binding: cast})
		v, m.scope[v.Name] = cast.Var, cast.Var
	case v.Type.Kind != abi.Node:
		if v.Type.Kind != typed.Invalid {
			m.report(errKindConflict(m.span(syntax.Name), v, "a node"))
		}
		v, bound = m.declare(syntax, nil, abi.Node), false
		m.spoiled[v] = true
	}
	node := m.nodes[v]
	if node == nil {
		node = &typed.NodePattern{Span: at, Var: v, Bound: bound, Tables: v.Type.Tables}
		m.nodes[v], m.result.Nodes = node, append(m.result.Nodes, node)
	}
	for _, choice := range requiredLabels(syntax.Labels) {
		tables, exact, known := m.tablesOf(choice, abi.Node)
		if !exact {
			m.requireLabels(choice, v, &m.result.Where)
		}
		tables = intersect(node.Tables, tables)
		if known && !m.lenient && len(tables) == 0 && len(node.Tables) > 0 {
			m.report(errImpossibleLabel(m.span(choice), m.tableNames(abi.Node, node.Tables)))
			known = false
		}
		if known {
			node.Tables = tables
		} else {
			m.spoiled[v] = true
		}
	}
	m.properties(syntax.Properties, v, &m.result.Where)
	m.require(syntax.Where)
	return node
}

func (m *matcher) rel(syntax *ast.RelPattern) *typed.RelPattern {
	rel := &typed.RelPattern{Span: m.span(syntax), Direction: typed.Either, Tables: m.elementType(m.graph, abi.Rel).Tables}
	m.result.Rels = append(m.result.Rels, rel)
	if syntax.Leftward && !syntax.Rightward {
		rel.Direction = typed.Leftward
	} else if syntax.Rightward && !syntax.Leftward {
		rel.Direction = typed.Rightward
	}
	kind := abi.Rel
	if syntax.Range != nil {
		kind = abi.List
		m.lengths(rel, syntax.Range)
	}
	if earlier := m.lookup(syntax.Name); earlier != nil {
		rel.Var = m.declare(syntax, nil, kind)
		m.reuse(rel, syntax.Name, earlier)
	} else {
		rel.Var = m.declare(syntax, syntax.Name, kind)
	}
	if syntax.Name != nil {
		m.usedRels[syntax.Name.String()] = syntax.Name
	}
	each, where := rel.Var, &m.result.Where
	if rel.Range != nil {
		each, where = rel.Range.Each, &rel.Range.Where
	}
	if syntax.Types != nil {
		tables, exact, known := m.tablesOf(syntax.Types, abi.Rel)
		if m.spoiled[rel.Var] = !known; known {
			rel.Tables = intersect(rel.Tables, tables)
		}
		if !exact {
			m.requireLabels(syntax.Types, each, where)
		}
	}
	m.properties(syntax.Properties, each, where)
	if rel.Range != nil && syntax.Where != nil {
		m.report(errWhereInRange(m.span(syntax.Where)))
	} else {
		m.require(syntax.Where)
	}
	return rel
}

// reuse ties a relationship pattern to the variable that its name has already.
func (m *matcher) reuse(rel *typed.RelPattern, name *ast.Name, earlier *typed.Var) {
	at, t, want := m.span(name), earlier.Type, "a relationship"
	if rel.Range != nil {
		want = "a list of relationships"
		if t.Kind == abi.List {
			t = *t.Elem
		}
	}
	switch first := m.usedRels[name.String()]; {
	case first != nil:
		m.report(errRelReused(at, name.String(), m.span(first)))
	case t.Kind == abi.Rel && (rel.Range == nil || earlier.Type.Kind == abi.List):
		rel.Tables = t.Tables
	case t.Kind != abi.Any && t.Kind != abi.Null && t.Kind != typed.Invalid:
		m.report(errKindConflict(at, earlier, want))
	}
	m.conditions = append(m.conditions, func() {
		left, right := typed.Use(at, rel.Var), typed.Use(at, earlier)
		m.result.Where = append(m.result.Where, typed.Operation(typed.OpEqual, at, typed.Truth(!isTotal(left.Type, right.Type, false)), left, right))
	})
}

// properties turns a property map, which may be nil, into conditions on v.
func (m *matcher) properties(syntax ast.Expr, v *typed.Var, where *[]*typed.Expr) {
	if syntax == nil {
		return
	}
	entries, ok := syntax.(*ast.Map)
	if !ok {
		m.report(errPropertyMap(m.span(syntax)))
		return
	}
	m.conditions = append(m.conditions, func() {
		for _, entry := range entries.Entries {
			key := m.span(entry.Key)
			at := key
			at.End = m.span(entry.Value).End
			property := m.property(key, typed.Use(key, v), entry.Key.String(), key)
			*where = append(*where, m.compare(typed.OpEqual, at, property, m.expr(entry.Value)))
		}
	})
}

func (m *matcher) assignTypes() {
	for _, node := range m.result.Nodes {
		switch {
		case node.Bound:
		case m.spoiled[node.Var]:
			node.Var.Type = abi.Of(typed.Invalid)
		default:
			node.Var.Type.Tables = node.Tables
		}
	}
	for _, rel := range m.result.Rels {
		t := abi.Type{Kind: abi.Rel, Tables: rel.Tables}
		if m.spoiled[rel.Var] {
			t = abi.Of(typed.Invalid)
		}
		if rel.Var.Type = t; rel.Range != nil {
			if rel.Range.Each.Type = t; t.Kind != typed.Invalid {
				rel.Var.Type = abi.ListOf(t)
			}
		}
	}
}

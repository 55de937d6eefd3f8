package reference

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A partial is a match in the making, with the relationships that it may not use again, and the conditions inside its
// patterns. Those are tested once it is complete, since they may use any of its variables.
type partial struct {
	row   *row
	used  []*Rel
	tests []test
}

// A test is a condition, with the variables that are single elements where it stands.
type test struct {
	cond    ast.Expr
	names   []string
	singles []Value
}

func (p partial) testing(cond ast.Expr) partial {
	if cond != nil {
		p.tests = append(slices.Clip(p.tests), test{cond: cond})
	}
	return p
}

func (in *interpreter) passes(p partial) bool {
	return !slices.ContainsFunc(p.tests, func(t test) bool {
		return slices.ContainsFunc(conjuncts(t.cond), func(e ast.Expr) bool { return !in.holds(e, p.row.withAll(t.names, t.singles)) })
	})
}

// match returns every way to extend a row by the patterns of m. It ignores OPTIONAL.
func (in *interpreter) match(m *ast.Match, start *row) (rows []*row) {
	partials := []partial{{row: start}}
	var paths []Path
	for _, pattern := range m.Patterns {
		var next []partial
		for _, p := range partials {
			if pattern.Shortest == "" {
				in.matchPath(pattern.Name, pattern.Chain, p, func(p partial, path Path) { next, paths = append(next, p), append(paths, path) })
			} else {
				in.matchEnds(pattern, p, func(p partial) { next = append(next, p) })
			}
		}
		partials = next
	}
	var found []choice
	for i, p := range partials {
		if !in.passes(p) {
			continue
		}
		if rows = append(rows, p.row); m.Patterns[0].Selector != nil && len(m.Patterns) == 1 {
			found = append(found, choice{p.row, paths[i]})
		}
	}
	if found != nil {
		rows = in.selectPaths(m.Patterns[0], found)
	}

	// Searches come last, because what restricts them may use any other variable of the clause.
	conditions := conjuncts(m.Where)
	for _, pattern := range m.Patterns {
		if pattern.Shortest != "" {
			rows, conditions = in.matchShortest(pattern, rows, conditions)
		}
	}
	return slices.DeleteFunc(rows, func(r *row) bool {
		return slices.ContainsFunc(conditions, func(e ast.Expr) bool { return !in.holds(e, r) })
	})
}

// matchPath yields each match of a chain, whose path may have a name.
func (in *interpreter) matchPath(name *ast.Name, chain *ast.Chain, start partial, yield func(partial, Path)) {
	named := func(p partial, path Path) {
		if r, ok := in.bind(p.row, name, path); ok {
			p.row = r
			yield(p, path)
		}
	}
	if chain.Start == nil && chain.Steps[0].Part.Repeats == nil {
		part := chain.Steps[0].Part
		in.matchPath(part.Name, part.Chain, start, func(p partial, path Path) { named(p.testing(part.Where), path) })
		return
	}
	in.matchNodes(chain.Start, start, func(n *Node, p partial) { in.follow(chain.Steps, p, pathAt(n), named) })
}

// follow yields each way to go on from a path by some steps.
func (in *interpreter) follow(steps []*ast.Step, p partial, path Path, yield func(partial, Path)) {
	if len(steps) == 0 {
		yield(p, path)
		return
	}
	step, node := steps[0], steps[0].Node
	arrive := func(p partial, path Path) {
		if p, ok := in.matchNode(node, path.end(), p); ok {
			in.follow(steps[1:], p, path, yield)
		}
	}
	switch {
	case step.Part != nil:
		node = step.Part.Next
		in.repeat(step.Part, nil, p, path, arrive)
	case step.Repeats != nil:
		in.repeat(&ast.Part{Chain: &ast.Chain{Steps: []*ast.Step{{Rel: step.Rel}}}, Repeats: step.Repeats}, nil, p, path, arrive)
	default:
		in.trails(step.Rel, p.row, pathAt(path.end()), func(trail Path) {
			if slices.ContainsFunc(trail.Rels, func(rel *Rel) bool { return slices.Contains(p.used, rel) }) {
				return
			}
			if r, ok := in.bind(p.row, step.Rel.Name, relValue(step.Rel, trail)); ok {
				arrive(partial{r, slices.Concat(p.used, trail.Rels), p.tests}.testing(step.Rel.Where), path.join(trail))
			}
		})
	}
}

// repeat yields each way to go on by more repetitions of a part. Done holds the values of its variables in the earlier ones.
func (in *interpreter) repeat(part *ast.Part, done [][]Value, p partial, path Path, yield func(partial, Path)) {
	names := variablesOf(nil, part.Chain)
	least, most := in.repetitions(part.Repeats)
	if least <= len(done) && len(done) <= most {
		grouped := p
		for i, name := range names {
			grouped.row = grouped.row.with(name, List(lists.Map(done, func(singles []Value) Value { return singles[i] })))
		}
		yield(grouped, path)
	}
	inner, ok := in.matchNode(part.Chain.Start, path.end(), partial{row: p.row, used: p.used})
	if !ok || len(done) >= most {
		return
	}
	in.follow(part.Chain.Steps, inner, path, func(inner partial, longer Path) {
		singles, next := inner.row.values(names), partial{p.row, inner.used, slices.Clip(p.tests)}
		for _, t := range inner.testing(part.Where).tests {
			next.tests = append(next.tests, test{t.cond, names, singles})
		}
		in.repeat(part, append(slices.Clip(done), singles), next, longer, yield)
	})
}

// trails yields each continuation of a trail that fits a relationship pattern and repeats no relationship.
func (in *interpreter) trails(pattern *ast.RelPattern, r *row, trail Path, yield func(Path)) {
	least, most := in.bounds(pattern)
	if least <= len(trail.Rels) && len(trail.Rels) <= most {
		yield(trail)
	}
	if len(trail.Rels) < most {
		in.hops(pattern, trail.end(), r, func(rel *Rel, next *Node) {
			if !slices.Contains(trail.Rels, rel) {
				in.trails(pattern, r, trail.step(rel, next), yield)
			}
		})
	}
}

// hops yields the relationships at a node that fit a pattern, each with its other end.
func (in *interpreter) hops(pattern *ast.RelPattern, at *Node, r *row, yield func(*Rel, *Node)) {
	either := pattern.Leftward == pattern.Rightward
	for _, rel := range in.touching[at] {
		in.step()
		if !fitsLabels([]string{rel.ShownType()}, pattern.Types) || !in.hasProperties(rel.Properties, pattern.Properties, r) {
			continue
		}
		switch {
		case rel.From == at && (either || pattern.Rightward):
			yield(rel, rel.To)
		case rel.To == at && (either || pattern.Leftward):
			yield(rel, rel.From)
		}
	}
}

func relValue(pattern *ast.RelPattern, trail Path) Value {
	if pattern.Range == nil {
		return trail.Rels[0]
	}
	return listOf(trail.Rels)
}

// matchNodes and matchNode take nil for a node that is left out beside a part.
func (in *interpreter) matchNodes(pattern *ast.NodePattern, p partial, yield func(*Node, partial)) {
	candidates := in.graph.Nodes
	if pattern != nil && pattern.Name != nil {
		if v, bound := p.row.lookup(pattern.Name.String()); bound && v == nil {
			return
		} else if bound {
			candidates = []*Node{as[*Node](in.fix(v))}
		}
	}
	for _, n := range candidates {
		if p, ok := in.matchNode(pattern, n, p); ok {
			yield(n, p)
		}
	}
}

func (in *interpreter) matchNode(pattern *ast.NodePattern, n *Node, p partial) (_ partial, ok bool) {
	if in.step(); pattern == nil {
		return p, true
	}
	p.row, ok = in.bind(p.row, pattern.Name, n)
	return p.testing(pattern.Where), ok && fitsLabels(n.AllLabels(), pattern.Labels) && in.hasProperties(n.Properties, pattern.Properties, p.row)
}

// bind defines a variable, or tests that it has the value already. The name may be nil.
func (in *interpreter) bind(r *row, name *ast.Name, v Value) (*row, bool) {
	if name == nil {
		return r, true
	}
	if old, bound := r.lookup(name.String()); bound {
		return r, equal(in.fix(old), in.fix(v)) == true
	}
	return r.with(name.String(), v), true
}

func (in *interpreter) hasProperties(properties Map, wanted ast.Expr, r *row) bool {
	if wanted == nil {
		return true
	}
	for key, v := range as[Map](in.eval(wanted, r)) {
		if equal(properties[key], v) != true {
			return false
		}
	}
	return true
}

// fitsLabels evaluates a label expression, which may be nil.
func fitsLabels(labels []string, e ast.LabelExpr) bool {
	switch e := e.(type) {
	case *ast.Choice:
		return slices.ContainsFunc(e.Names, func(n *ast.Name) bool { return slices.Contains(labels, n.String()) })
	case *ast.AnyLabel:
		return len(labels) > 0
	case *ast.NotLabels:
		return !fitsLabels(labels, e.X)
	case *ast.LabelList:
		return slices.ContainsFunc(e.Terms, func(term ast.LabelExpr) bool { return fitsLabels(labels, term) != e.All }) != e.All
	}
	return true
}

package reference

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// A partial is a match in the making, with the relationships that it may not use again.
type partial struct {
	row  *row
	used []*Rel
}

// match returns every way to extend a row by the patterns of m. It ignores OPTIONAL.
func (in *interpreter) match(m *ast.Match, start *row) []*row {
	partials := []partial{{row: start}}
	for _, pattern := range m.Patterns {
		var next []partial
		for _, p := range partials {
			if pattern.Shortest == "" {
				in.matchChain(pattern, p, func(p partial) { next = append(next, p) })
			} else {
				in.matchEnds(pattern, p.row, func(r *row) { next = append(next, partial{r, p.used}) })
			}
		}
		partials = next
	}
	rows := make([]*row, len(partials))
	for i, p := range partials {
		rows[i] = p.row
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

func (in *interpreter) matchChain(pattern *ast.Pattern, start partial, yield func(partial)) {
	var follow func(steps []*ast.Step, p partial, path Path)
	follow = func(steps []*ast.Step, p partial, path Path) {
		if len(steps) == 0 {
			if r, ok := in.bind(p.row, pattern.Name, path); ok {
				yield(partial{r, p.used})
			}
			return
		}
		in.trails(steps[0].Rel, p.row, pathAt(path.end()), func(trail Path) {
			if slices.ContainsFunc(trail.Rels, func(rel *Rel) bool { return slices.Contains(p.used, rel) }) {
				return
			}
			r, ok := in.bind(p.row, steps[0].Rel.Name, relValue(steps[0].Rel, trail))
			if ok {
				r, ok = in.matchNode(steps[0].Node, trail.end(), r)
			}
			if ok {
				follow(steps[1:], partial{r, slices.Concat(p.used, trail.Rels)}, path.join(trail))
			}
		})
	}
	in.matchNodes(pattern.Chain.Start, start.row, func(n *Node, r *row) {
		follow(pattern.Chain.Steps, partial{r, start.used}, pathAt(n))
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
		fitsType := pattern.Types == nil || hasAny([]string{rel.Type}, pattern.Types)
		if !fitsType || !in.hasProperties(rel.Properties, pattern.Properties, r) {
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

func (in *interpreter) matchNodes(pattern *ast.NodePattern, r *row, yield func(*Node, *row)) {
	candidates := in.graph.Nodes
	if pattern.Name != nil {
		if v, bound := r.lookup(pattern.Name.String()); bound && v == nil {
			return
		} else if bound {
			candidates = []*Node{as[*Node](in.fix(v))}
		}
	}
	for _, n := range candidates {
		if r, ok := in.matchNode(pattern, n, r); ok {
			yield(n, r)
		}
	}
}

func (in *interpreter) matchNode(pattern *ast.NodePattern, n *Node, r *row) (*row, bool) {
	in.step()
	r, ok := in.bind(r, pattern.Name, n)
	return r, ok && hasAll(n.Labels, pattern.Labels) && in.hasProperties(n.Properties, pattern.Properties, r)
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

func hasAll(labels []string, choices []*ast.Choice) bool {
	return !slices.ContainsFunc(choices, func(c *ast.Choice) bool { return !hasAny(labels, c) })
}

func hasAny(labels []string, choice *ast.Choice) bool {
	return slices.ContainsFunc(choice.Names, func(n *ast.Name) bool { return slices.Contains(labels, n.String()) })
}

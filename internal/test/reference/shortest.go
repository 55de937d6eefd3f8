package reference

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// endsVariable names the ends of a shortest path between matchEnds and matchShortest. No query can spell it.
func (in *interpreter) endsVariable(pattern *ast.Pattern) string {
	return "\x00ends " + strconv.Itoa(pattern.Span(in.file).Start)
}

func (in *interpreter) matchEnds(pattern *ast.Pattern, p partial, yield func(partial)) {
	if len(pattern.Chain.Steps) != 1 {
		panic(unsupported("a shortest path with other than one relationship pattern"))
	}
	in.matchNodes(pattern.Chain.Start, p, func(from *Node, p partial) {
		in.matchNodes(pattern.Chain.Steps[0].Node, p, func(to *Node, p partial) {
			p.row = p.row.with(in.endsVariable(pattern), [2]*Node{from, to})
			yield(p)
		})
	})
}

// A choice is a match that a selector may keep.
type choice struct {
	row  *row
	path Path
}

// selectPaths keeps, of the matches between each two nodes, those that the pattern's selector takes.
func (in *interpreter) selectPaths(pattern *ast.Pattern, found []choice) (rows []*row) {
	s, names := pattern.Selector, variablesOf(pattern.Name, pattern.Chain)
	count := in.number(s.Count, 1)
	if s.All && !s.Shortest {
		count = len(found)
	}
	for _, alike := range lists.Partition(found, func(c choice) string { return identity(List{c.path.Nodes[0], c.path.end()}) }) {
		length := func(c choice) int { return len(c.path.Rels) * int(bit(s.Shortest)) }
		slices.SortStableFunc(alike, func(a, b choice) int { return length(a) - length(b) })
		var byLength ties
		for _, group := range lists.Partition(alike, func(c choice) string { return strconv.Itoa(length(c)) }) {
			byLength = append(byLength, lists.Map(group, func(c choice) *row { return c.row }))
		}
		if s.All || s.Groups {
			rows = append(rows, byLength[:min(count, len(byLength))].rows()...)
		} else {
			rows = append(rows, byLength.slice(0, int64(count), names).rows()...)
		}
	}
	return rows
}

// matchShortest searches between the ends in each row. It returns the conditions that the search did not apply.
func (in *interpreter) matchShortest(pattern *ast.Pattern, rows []*row, conditions []ast.Expr) ([]*row, []ast.Expr) {
	rel := pattern.Chain.Steps[0].Rel
	least, _ := in.bounds(rel)
	searches := least <= 1
	var restrictions, rest []ast.Expr
	for _, e := range conditions {
		if capsLength(e, pattern) || !mentions(e, pattern.Name) && !mentions(e, rel.Name) {
			rest = append(rest, e)
		} else {
			restrictions, searches = append(restrictions, e), searches && testsEachPart(e, pattern)
		}
	}

	var out []*row
	add := func(r *row, paths []Path) {
		if r, ok := in.bindPaths(pattern, r, paths); ok {
			out = append(out, r)
		}
	}
	for _, r := range rows {
		ends := r.get(in.endsVariable(pattern)).([2]*Node)
		find := in.shortestTrails
		if searches {
			find = in.shortestPaths
		}
		paths := find(rel, ends[0], ends[1], r, func(piece Path) bool {
			r, _ := in.bindPaths(pattern, r, []Path{piece})
			return !slices.ContainsFunc(restrictions, func(e ast.Expr) bool { return !in.holds(e, r) })
		})
		if strings.EqualFold(pattern.Shortest, "allShortestPaths") {
			for one := range slices.Chunk(paths, 1) {
				add(r, one)
			}
		} else if len(paths) > 0 {
			add(r, paths)
		}
	}
	return out, rest
}

// bindPaths binds the variables of a pattern to any one of paths.
func (in *interpreter) bindPaths(pattern *ast.Pattern, r *row, paths []Path) (*row, bool) {
	rel := pattern.Chain.Steps[0].Rel
	path := oneOf(listOf(paths))
	r, ok := in.bind(r, pattern.Name, path)
	if !ok || rel.Name == nil {
		return r, ok
	}
	return in.bind(r, rel.Name, in.lift(path, func(p Value) Value { return relValue(rel, p.(Path)) }))
}

// shortestTrails lists every trail, and keeps the shortest of those that are allowed as a whole.
func (in *interpreter) shortestTrails(pattern *ast.RelPattern, from, to *Node, r *row, allowed func(Path) bool) (paths []Path) {
	if least, _ := in.bounds(pattern); from == to && least > 0 {
		return nil
	}
	in.trails(pattern, r, pathAt(from), func(trail Path) {
		if trail.end() == to && allowed(trail) {
			paths = append(paths, trail)
		}
	})
	slices.SortStableFunc(paths, func(a, b Path) int { return len(a.Rels) - len(b.Rels) })
	return lists.Filter(paths, func(p Path) bool { return len(p.Rels) == len(paths[0].Rels) })
}

// shortestPaths grows all paths by a relationship at a time, but never to a node that a shorter path has reached.
func (in *interpreter) shortestPaths(pattern *ast.RelPattern, from, to *Node, r *row, allowed func(Path) bool) []Path {
	least, most := in.bounds(pattern)
	if from == to && least == 1 || !allowed(pathAt(from)) {
		return nil
	}
	distance := map[*Node]int{from: 0}
	paths := []Path{pathAt(from)}
	for length := 1; length <= most && len(paths) > 0; length++ {
		if _, reached := distance[to]; reached {
			break
		}
		var longer []Path
		for _, p := range paths {
			in.hops(pattern, p.end(), r, func(rel *Rel, next *Node) {
				if d, reached := distance[next]; (!reached || d == length) && allowed(pathAt(p.end()).step(rel, next)) {
					distance[next] = length
					longer = append(longer, p.step(rel, next))
				}
			})
		}
		paths = longer
	}
	return slices.DeleteFunc(paths, func(p Path) bool { return p.end() != to })
}

// testsEachPart recognizes all() or none() over the relationships or the nodes of the path, with a test that does not
// itself look at the path. A path passes such a condition exactly if each piece of it does.
func testsEachPart(e ast.Expr, pattern *ast.Pattern) bool {
	rels := pattern.Chain.Steps[0].Rel.Name
	q, ok := e.(*ast.Quantifier)
	if !ok || q.Word != "all" && q.Word != "none" || mentions(q.Where, pattern.Name) || mentions(q.Where, rels) {
		return false
	}
	return isVariable(q.List, rels) || isCallOn(q.List, "relationships", pattern.Name) || isCallOn(q.List, "nodes", pattern.Name)
}

// capsLength recognizes an upper bound on length(p), which means the same during the search as after it.
func capsLength(e ast.Expr, pattern *ast.Pattern) bool {
	c, ok := e.(*ast.Comparison)
	if !ok || len(c.Ops) != 1 {
		return false
	}
	length, bound := c.Operands[0], c.Operands[1]
	switch c.Ops[0].Text {
	case "<", "<=":
	case ">", ">=":
		length, bound = bound, length
	default:
		return false
	}
	return isCallOn(length, "length", pattern.Name) && !mentions(bound, pattern.Name)
}

func isCallOn(e ast.Expr, function string, variable *ast.Name) bool {
	call, ok := ast.Unparen(e).(*ast.Call)
	return ok && strings.EqualFold(call.Name, function) && len(call.Args) == 1 && isVariable(call.Args[0], variable)
}

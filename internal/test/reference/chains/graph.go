package chains

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A graph is two tables. An edge may outlive its endpoints, and then never matches.
type graph struct{ nodes, edges []element }

// An element is a row of either table, with the node or the relationship that it came from.
type element struct {
	cells Row
	node  *reference.Node
	rel   *reference.Rel
}

func newGraph(input *reference.Graph) (g graph) {
	cells := func(row, properties Row) Row {
		for name, v := range properties {
			if f, ok := v.(float64); !ok || !math.IsNaN(f) {
				row[name] = v
			}
		}
		return row
	}
	for _, n := range input.Nodes {
		g.nodes = append(g.nodes, element{cells: cells(Row{"type": n.Labels[0]}, n.Properties), node: n})
	}
	for _, r := range input.Rels {
		implied := Row{"type": r.Type, "src": r.From.Properties[Key], "dst": r.To.Properties[Key]}
		g.edges = append(g.edges, element{cells: cells(implied, r.Properties), rel: r})
	}
	return g
}

func (e element) cell(column string) reference.Value {
	if label, ok := strings.CutPrefix(column, "label__"); ok && e.node != nil {
		return slices.Contains(e.node.Labels, label)
	}
	return e.cells[column]
}

// with sets a column, unless its name is empty.
func (e element) with(column string, v reference.Value) element {
	if column != "" {
		e.cells = maps.Clone(e.cells)
		e.cells[column] = v
	}
	return e
}

func rowsOf(elements []element) []Row {
	return lists.Map(elements, func(e element) Row { return e.cells })
}

func (in *interpreter) call(g graph, function string, params Object) graph {
	switch function {
	case "get_degrees":
		return g.degrees(params.text("degree_in", "degree_in"), params.text("degree_out", "degree_out"), params.text("col", "degree"))
	case "get_indegrees":
		return g.degrees(params.text("col", "degree_in"), "", "")
	case "get_outdegrees":
		return g.degrees("", params.text("col", "degree_out"), "")
	case "filter_nodes_by_dict":
		return graph{in.filter(g.nodes, params.object("filter_dict")), g.edges}
	case "filter_edges_by_dict":
		return graph{g.nodes, in.filter(g.edges, params.object("filter_dict"))}
	case "keep_nodes":
		keys := in.constant(params.Get("nodes"))
		g.nodes = lists.Filter(g.nodes, func(n element) bool { return isIn(n.cells[Key], keys) })
		return g.induced()
	case "drop_nodes": // an edge whose end was only filtered out stays
		keys := in.constant(params.Get("nodes"))
		return graph{
			lists.Filter(g.nodes, func(n element) bool { return !isIn(n.cells[Key], keys) }),
			lists.Filter(g.edges, func(e element) bool {
				return !isIn(e.rel.From.Properties[Key], keys) && !isIn(e.rel.To.Properties[Key], keys)
			}),
		}
	case "prune_self_edges":
		return graph{g.nodes, lists.Filter(g.edges, func(e element) bool { return e.rel.From != e.rel.To })}
	case "get_topological_levels":
		return g.levels(params)
	case "materialize_nodes":
		return g
	case "hop": // with nothing asked of the far end, a backward pass removes nothing
		seeds := Object{{"type", "Node"}}
		if keys := params.Get("nodes"); keys != nil {
			seeds = append(seeds, Field{"filter_dict", Object{{Key, Object{{"type", "IsIn"}, {"options", keys}}}}})
		}
		return in.newWalk(g, []Object{seeds, append(Object{{"type", "Edge"}}, params...)}, nil).subgraph()
	}
	panic(fail(reference.ErrUnsupported, "the call `%s`", function))
}

// induced drops the edges that lack an endpoint.
func (g graph) induced() graph {
	present := nodeSet(g.nodes)
	return graph{g.nodes, lists.Filter(g.edges, func(e element) bool { return present[e.rel.From] && present[e.rel.To] })}
}

func nodeSet(nodes []element) map[*reference.Node]bool {
	set := map[*reference.Node]bool{}
	for _, n := range nodes {
		set[n.node] = true
	}
	return set
}

func (g graph) degrees(inColumn, outColumn, totalColumn string) graph {
	in, out := map[*reference.Node]int64{}, map[*reference.Node]int64{}
	for _, e := range g.edges {
		in[e.rel.To]++
		out[e.rel.From]++
	}
	return graph{lists.Map(g.nodes, func(n element) element {
		return n.with(inColumn, in[n.node]).with(outColumn, out[n.node]).with(totalColumn, in[n.node]+out[n.node])
	}), g.edges}
}

func (g graph) levels(params Object) graph {
	level := map[*reference.Node]int64{}
	edges := lists.Filter(g.induced().edges, func(e element) bool { return e.rel.From != e.rel.To || !params.flag("remove_self_loops", true) })
	for round, settled := 0, false; !settled; round++ {
		if round > len(g.nodes) && params.flag("allow_cycles", true) {
			panic(fail(ErrOpen, "levels on a cycle"))
		} else if round > len(g.nodes) {
			panic(fail(reference.ErrFault, "levels on a cycle"))
		}
		settled = true
		for _, e := range edges {
			if level[e.rel.To] <= level[e.rel.From] {
				level[e.rel.To], settled = level[e.rel.From]+1, false
			}
		}
	}
	return graph{lists.Map(g.nodes, func(n element) element { return n.with(params.text("level_col", "level"), level[n.node]) }), g.edges}
}

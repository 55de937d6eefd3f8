package chains

import (
	"math"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A walk is a run of Node and Edge steps on a graph. legs[i] leads from places[i] to places[i+1].
type walk struct {
	*interpreter
	graph
	places []*place
	legs   []*leg
	where  []clause
}

// A place is the Node steps that constrain one node. There may be none.
type place struct {
	names []string
	// allowed holds the nodes that the steps so far lead to, which are the seeds of the next leg.
	allowed map[*reference.Node]element
}

// A leg is an Edge step.
type leg struct {
	Object
	name string
	// moves lists, for each node, the moves from it that pass the step's three filters.
	moves       map[*reference.Node][]move
	least, most int64
}

type move struct {
	edge element
	to   *reference.Node
}

type clause struct{ left, op, right string }

func (in *interpreter) newWalk(g graph, steps, where []Object) *walk {
	w := &walk{interpreter: in, graph: g, places: []*place{{}}}
	entering := g.nodes
	admit := func() {
		last := w.places[len(w.legs)]
		last.allowed = map[*reference.Node]element{}
		for _, n := range entering {
			last.allowed[n.node] = n
		}
	}
	for _, step := range steps {
		if last := w.places[len(w.legs)]; step.Tag() == "Node" {
			entering = in.filter(entering, step.object("filter_dict"))
			if name := step.text("name", ""); name != "" {
				last.names = append(last.names, name)
			}
			continue
		}
		admit()
		l := in.newLeg(g, step)
		reached := l.ends(nodeSet(entering))
		entering = lists.Filter(g.nodes, func(n element) bool { return reached[n.node] })
		w.legs, w.places = append(w.legs, l), append(w.places, &place{})
	}
	admit()
	for _, c := range where {
		sides := as[Object](c[0].Value)
		w.where = append(w.where, clause{sides.text("left", ""), c[0].Key, sides.text("right", "")})
	}
	return w
}

func (in *interpreter) newLeg(g graph, step Object) *leg {
	l := &leg{Object: step, name: step.text("name", ""), moves: map[*reference.Node][]move{}}
	sources := nodeSet(in.filter(g.nodes, step.object("source_node_match")))
	destinations := nodeSet(in.filter(g.nodes, step.object("destination_node_match")))
	direction := step.text("direction", "forward")
	for _, e := range in.filter(g.edges, step.object("edge_match")) {
		add := func(from, to *reference.Node) {
			if sources[from] && destinations[to] {
				l.moves[from] = append(l.moves[from], move{e, to})
			}
		}
		if direction != "reverse" {
			add(e.rel.From, e.rel.To)
		}
		if direction == "reverse" || direction == "undirected" && e.rel.From != e.rel.To {
			add(e.rel.To, e.rel.From)
		}
	}

	l.least, l.most = in.integer(step, "min_hops", 1), 1
	if l.least == 0 && !step.flag("include_zero_hop_seed", false) {
		l.least = 1
	}
	if step.Get("min_hops") != nil {
		l.most = math.MaxInt64
	}
	if l.most = in.integer(step, "max_hops", in.integer(step, "hops", l.most)); step.flag("to_fixed_point", false) {
		l.most = math.MaxInt64
	}
	return l
}

// horizon bounds the moves that matter. A longer walk has a cycle to spare before or after any one of its moves.
func (l *leg) horizon() int64 { return min(l.most, l.least+2*int64(len(l.moves))+2) }

func (l *leg) ends(layer map[*reference.Node]bool) map[*reference.Node]bool {
	ends := map[*reference.Node]bool{}
	for made := range l.horizon() + 1 {
		next := map[*reference.Node]bool{}
		for n := range layer {
			ends[n] = ends[n] || made >= l.least
			for _, m := range l.moves[n] {
				next[m.to] = true
			}
		}
		layer = next
	}
	return ends
}

// compared adds to a row those cells of a named element that `where` looks at.
func (w *walk) compared(row Row, e element, names ...string) Row {
	for _, c := range w.where {
		for _, side := range []string{c.left, c.right} {
			for _, name := range names {
				if column, ok := strings.CutPrefix(side, name+"."); ok {
					row = element{cells: row}.with(side, e.cell(column)).cells
				}
			}
		}
	}
	return row
}

func (w *walk) satisfies(row Row) bool {
	for _, c := range w.where {
		if !related(row[c.left], c.op, row[c.right]) {
			return false
		}
	}
	return true
}

// matches gives a row for each match that reuses no edge.
func (w *walk) matches() (rows []Row) {
	bind := func(row Row, e element, names ...string) Row {
		for _, name := range names {
			row = element{cells: w.compared(row, e, name)}.with(name, e.cells).cells
		}
		return row
	}
	used := map[*reference.Rel]bool{}
	var travel func(i int, made int64, at *reference.Node, row Row)
	arrive := func(i int, at *reference.Node, row Row) {
		if n, ok := w.places[i].allowed[at]; ok {
			if row = bind(row, n, w.places[i].names...); i < len(w.legs) {
				travel(i, 0, at, row)
			} else if w.satisfies(row) {
				rows = append(rows, row)
			}
		}
	}
	travel = func(i int, made int64, at *reference.Node, row Row) {
		l := w.legs[i]
		if made >= l.least {
			arrive(i+1, at, row)
		}
		for _, m := range l.moves[at] {
			if made < l.most && !used[m.edge.rel] {
				w.steps -= rowCost
				w.step()
				used[m.edge.rel] = true
				travel(i, made+1, m.to, bind(row, m.edge, l.name))
				used[m.edge.rel] = false
			}
		}
	}
	for _, n := range w.nodes {
		arrive(0, n.node, Row{})
	}
	return rows
}

// rowCost is the steps that a listed match is charged, for the work of the calls after it.
const rowCost = 50

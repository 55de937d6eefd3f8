package chains

import (
	"fmt"
	"math"

	"github.com/gfqlc/gfqlc/internal/test/reference"
)

// A survey tries every walk, and records what the complete ones use.
type survey struct {
	*walk
	// completes remembers the outcome of a state, which does not depend on how a walk came to it.
	completes map[state]bool
	// filled holds the nodes of each place, and stayed those at which a leg made no move.
	filled, stayed []map[*reference.Node]bool
	// usedAt and reachedAt hold the smallest move numbers of each leg.
	usedAt    []map[*reference.Rel]int64
	reachedAt []map[*reference.Node]int64
}

type state struct {
	leg      int
	made     int64
	at       *reference.Node
	compared string
}

// arrive reports whether a walk that has come to a place can be completed.
func (s *survey) arrive(i int, at *reference.Node, compared Row) (ok bool) {
	n, allowed := s.places[i].allowed[at]
	if !allowed {
		return false
	}
	if compared = s.compared(compared, n, s.places[i].names...); i == len(s.legs) {
		ok = s.satisfies(compared)
	} else {
		ok = s.travel(i, 0, at, compared)
	}
	s.filled[i][at] = s.filled[i][at] || ok
	return ok
}

// travel is arrive for a walk that has made some moves of a leg.
func (s *survey) travel(i int, made int64, at *reference.Node, compared Row) bool {
	l, here := s.legs[i], state{leg: i, made: made, at: at}
	if len(compared) > 0 {
		here.compared = spellRow(compared)
	}
	s.step()
	if ok, known := s.completes[here]; known {
		return ok
	}
	ok := made >= l.least && s.arrive(i+1, at, compared)
	if ok && made == 0 {
		s.stayed[i][at] = true
	}
	for _, m := range l.moves[at] {
		if made < l.horizon() && s.travel(i, made+1, m.to, s.compared(compared, m.edge, l.name)) {
			lower(s.usedAt[i], m.edge.rel, made+1)
			lower(s.reachedAt[i], m.to, made+1)
			ok = true
		}
	}
	s.completes[here] = ok
	return ok
}

func spellRow(row Row) string {
	texts := map[string]string{}
	for column, v := range row {
		texts[column] = Spell(v)
	}
	return fmt.Sprint(texts) // in the order of the keys
}

func lower[K comparable](numbers map[K]int64, key K, n int64) {
	if old, ok := numbers[key]; !ok || n < old {
		numbers[key] = n
	}
}

func numberOrNull[K comparable](numbers map[K]int64, key K) reference.Value {
	if n, ok := numbers[key]; ok {
		return n
	}
	return nil
}

// subgraph gives the elements of all complete walks, with their flags and labels.
func (w *walk) subgraph() (g graph) {
	s := &survey{walk: w, completes: map[state]bool{}}
	for range w.places {
		s.filled = append(s.filled, map[*reference.Node]bool{})
		s.stayed = append(s.stayed, map[*reference.Node]bool{})
		s.usedAt = append(s.usedAt, map[*reference.Rel]int64{})
		s.reachedAt = append(s.reachedAt, map[*reference.Node]int64{})
	}
	for _, n := range w.nodes {
		s.arrive(0, n.node, Row{})
	}
	endpoints := map[*reference.Node]bool{}
	for _, e := range w.edges {
		if e, kept := s.edge(e); kept {
			g.edges, endpoints[e.rel.From], endpoints[e.rel.To] = append(g.edges, e), true, true
		}
	}
	for _, n := range w.nodes {
		if n, kept := s.node(n); kept || endpoints[n.node] {
			g.nodes = append(g.nodes, n)
		}
	}
	return g
}

func (s *survey) edge(e element) (_ element, kept bool) {
	for i, l := range s.legs {
		number, used := s.usedAt[i][e.rel]
		e = e.with(l.name, used).with(l.text("label_edge_hops", ""), numberOrNull(s.usedAt[i], e.rel))
		kept = kept || used && number >= s.integer(l.Object, "output_min_hops", 0) && number <= s.integer(l.Object, "output_max_hops", math.MaxInt64)
	}
	return e, kept
}

// node also reports whether the node stays even if no edge ends there. A slice keeps only edges and their ends.
func (s *survey) node(n element) (_ element, kept bool) {
	kept = len(s.legs) == 0 && s.filled[0][n.node]
	for i, p := range s.places {
		for _, name := range p.names {
			n = n.with(name, s.filled[i][n.node])
		}
	}
	for i, l := range s.legs {
		kept = kept || s.stayed[i][n.node] && l.Get("output_min_hops") == nil && l.Get("output_max_hops") == nil
		label := numberOrNull(s.reachedAt[i], n.node)
		switch _, seed := s.places[i].allowed[n.node]; {
		case seed && l.flag("label_seeds", false):
			label = int64(0)
		case seed && l.Get("direction") == "undirected":
			label = nil
		}
		n = n.with(l.text("label_node_hops", ""), label)
	}
	return n, kept
}

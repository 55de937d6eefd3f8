package lower_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/runtime"
)

// The property n is a node's place in the world, which is also its id().
const worldSchema = `
CREATE NODE TABLE A(id INT64 PRIMARY KEY, n INT64 NOT NULL);
CREATE NODE TABLE B(id STRING PRIMARY KEY, n INT64 NOT NULL);
CREATE NODE TABLE C(id INT64 PRIMARY KEY, n INT64 NOT NULL);
CREATE REL TABLE R(FROM A TO A, FROM A TO B, FROM B TO B, FROM C TO A, w DOUBLE NOT NULL);
CREATE REL TABLE S(FROM A TO A, FROM B TO C, FROM C TO C, w INT64 NOT NULL);`

var worldPairs = []string{"RAA", "RAB", "RBB", "RCA", "SAA", "SBC", "SCC"}

// world is a graph of several tables. Table A has its first half, and B and C a quarter each.
type world struct {
	nodes int
	rels  []worldRel
}

type worldRel struct {
	arc
	table string
}

func (w world) table(node int) string { return string("AABC"[node*4/w.nodes]) }

// key is in no order.
func (w world) key(node int) runtime.Value {
	if w.table(node) == "B" {
		return runtime.StringValue(fmt.Sprint("k", node*7919%10007))
	}
	return runtime.IntValue(node*7919%10007 - 5000)
}

// randomWorld has two hubs, a dense cluster, self-loops, parallel relationships and weights of zero.
func randomWorld(nodes, rels, cluster int) world {
	w, random := world{nodes: nodes}, rand.New(rand.NewPCG(uint64(nodes), uint64(rels)))
	for len(w.rels) < rels {
		from, to := random.IntN(nodes), random.IntN(nodes)
		switch kind := random.IntN(20); {
		case kind < 2:
			from = 1
		case kind < 4:
			to = 2
		case kind < 5:
			to = from
		case kind < 7 && len(w.rels) > 0:
			earlier := w.rels[random.IntN(len(w.rels))]
			from, to = earlier.from, earlier.to
		case kind < 15:
			from, to = nodes/2-1-from%cluster, nodes/2-1-to%cluster
		}
		r := worldRel{arc{from, to, float64(random.IntN(4))}, string("RS"[random.IntN(2)])}
		if r.table == "R" {
			r.weight *= 0.3
		}
		if slices.Contains(worldPairs, r.table+w.table(from)+w.table(to)) {
			w.rels = append(w.rels, r)
		}
	}
	return w
}

func (w world) fill(b *runtime.Builder) error {
	parts := map[string]*runtime.Part{}
	for _, table := range []string{"A", "B", "C"} {
		parts[table] = b.Nodes(table)
	}
	for _, pair := range worldPairs {
		parts[pair] = b.Relationships(pair[:1], pair[1:2], pair[2:])
	}
	for node := range w.nodes {
		part := parts[w.table(node)]
		part.Column("id").Append(w.key(node))
		part.Column("n").Append(runtime.IntValue(node))
		part.EndRows(1)
	}
	for _, r := range w.rels {
		part, weight := parts[r.table+w.table(r.from)+w.table(r.to)], runtime.FloatValue(r.weight)
		if r.table == "S" {
			weight = runtime.IntValue(int(r.weight))
		}
		part.Source().Append(w.key(r.from))
		part.Target().Append(w.key(r.to))
		part.Column("w").Append(weight)
		part.EndRows(1)
	}
	return nil
}

func (w world) compile(t *testing.T, text string) query {
	t.Helper()
	compiled, err := querytest.Case{Schema: worldSchema, Fill: w.fill, Query: text}.Compile()
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return query{compiled, text}
}

// lens is a way to choose what an algorithm sees.
type lens struct {
	name string
	// labels and types have a letter for each table.
	labels, types        string
	undirected, subgraph bool
}

var lenses = []lens{
	{name: "everything", labels: "ABC", types: "RS"},
	{name: "undirected", labels: "ABC", types: "RS", undirected: true},
	{name: "one table", labels: "A", types: "R"},
	{name: "strings", labels: "B", types: "R", undirected: true},
	{name: "tables with a gap", labels: "AC", types: "RS"},
	{name: "no relationships", labels: "B", types: "S"},
	{name: "subgraph", labels: "ABC", types: "RS", subgraph: true},
	{name: "undirected subgraph", labels: "AB", types: "R", undirected: true, subgraph: true},
}

// prelude and options go into a query.
func (l lens) prelude() string {
	if l.subgraph {
		return "GRAPH g = GRAPH { MATCH (a)-[r]->(b) WHERE a.n % 5 <> 0 AND b.n % 5 <> 0 AND r.w < 2 AND r.w <> 0.3 } USE g "
	}
	return ""
}

func (l lens) options() string {
	list := func(letters string) runtime.Value {
		var names []runtime.Value
		for _, letter := range letters {
			names = append(names, runtime.StringValue(string(letter)))
		}
		return runtime.ListValue(names...)
	}
	return fmt.Sprintf("labels: %v, types: %v, undirected: %t", list(l.labels), list(l.types), l.undirected)
}

func (w world) through(l lens) (s seen) {
	has := func(letters, letter string) bool { return slices.Contains([]byte(letters), letter[0]) }
	touched := map[int]bool{}
	s.undirected = l.undirected
	for _, r := range w.rels {
		if l.subgraph && (r.from%5 == 0 || r.to%5 == 0 || r.weight >= 2 || r.weight == 0.3) {
			continue
		}
		touched[r.from], touched[r.to] = true, true
		if has(l.types, r.table) && has(l.labels, w.table(r.from)) && has(l.labels, w.table(r.to)) {
			s.arcs, s.rels = append(s.arcs, r.arc), append(s.rels, r.arc)
			if l.undirected && r.from != r.to {
				s.arcs = append(s.arcs, arc{r.to, r.from, r.weight})
			}
		}
	}
	for node := range w.nodes {
		if has(l.labels, w.table(node)) && (touched[node] || !l.subgraph) {
			s.nodes = append(s.nodes, node)
		}
	}
	return s
}

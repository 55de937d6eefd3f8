package gfqlc_test

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// A ring 1 → 2 → 3 → 4 → 1 with a chord 1 → 3, a way from 2 to 4 through the city x, a loop at 5, and 6 alone.
const (
	ringSchema = `
		CREATE NODE TABLE P(id INT64 PRIMARY KEY, depth STRING);
		CREATE NODE TABLE C(name STRING PRIMARY KEY, id INT64);
		CREATE REL TABLE K(FROM P TO P, FROM P TO C, FROM C TO P, w INT64);
		CREATE REL TABLE L(FROM P TO P);`
	ringData = `
		CREATE (a:P {id: 1, depth: 'stored'})-[:K {w: 1}]->(b:P {id: 2})-[:K {w: 2}]->(c:P {id: 3})-[:K {w: 3}]->(d:P {id: 4})-[:K {w: 4}]->(a),
			(a)-[:L]->(c), (b)-[:K {w: 5}]->(:C {name: 'x', id: 9})-[:K {w: 6}]->(d), (e:P {id: 5})-[:L]->(e), (:P {id: 6})`
)

// onRing requires each query to give its result, with rewrites and without. Rows are sorted and joined by commas;
// a subgraph is its nodes' ids, a slash, and its relationships' ends.
func onRing(t *testing.T, results map[string]string) {
	t.Helper()
	device := testdevice.Open(t, testdevice.Options{})
	spell := func(table *querytest.Table, between string) string {
		return strings.ReplaceAll(strings.Join(table.SortedLines(), ", "), " | ", between)
	}
	for query, want := range results {
		for _, plain := range []bool{false, true} {
			table, err := querytest.Case{Schema: ringSchema, Data: ringData, Query: query, NoRewrites: plain}.Run(t.Context(), device.Device)
			if err != nil {
				t.Errorf("%s\n%v", query, err)
				break
			}
			got := spell(table, " ")
			if table.Nodes != nil {
				got = spell(table.Nodes.Select("id"), "") + " / " + spell(table.Edges.Select("src", "dst"), ">")
			}
			if got != want {
				t.Errorf("%s (no rewrites: %v)\n got %s\nwant %s", query, plain, got, want)
			}
		}
	}
}

func TestBreadthFirstSearch(t *testing.T) {
	from := func(id, options string) string {
		return "MATCH (s {id: " + id + "}) CALL algo.bfs(s, {" + options + "}) YIELD node, depth RETURN node.id, depth"
	}
	onRing(t, map[string]string{
		from("1", ""):                               "1 0, 2 1, 3 1, 4 2, 9 2",
		from("1", "types: 'K'"):                     "1 0, 2 1, 3 2, 4 3, 9 2",
		from("3", "types: ['L'], undirected: true"): "1 1, 3 0",
		from("9", "labels: 'P'"):                    "",
		from("9", "labels: 'C'"):                    "9 0",
		from("2", "labels: ['P']"):                  "1 3, 2 0, 3 1, 4 2",
		from("5", ""):                               "5 0",
		"CALL algo.bfs(null)":                       "",
		"GRAPH g = GRAPH { MATCH ()-[k:K]->() WHERE k.w <> 2 } USE g " + from("2", "labels: 'P'"):                 "2 0",
		"MATCH (a:P) WHERE a.id > 4 OPTIONAL MATCH (a)-->(s) CALL algo.bfs(s) YIELD node RETURN a.id, node.id":    "5 5",
		"MATCH (s:P) CALL algo.bfs(s) YIELD depth AS d WHERE d > 0 RETURN s.id, sum(d)":                           "1 6, 2 7, 3 10, 4 8",
		"MATCH (s:P {id: 3}) UNWIND [s, 1][..1] AS any CALL algo.bfs(any) YIELD * WHERE depth = 1 RETURN node.id": "4",
		"MATCH (s:P) WHERE COUNT { CALL algo.bfs(s) YIELD node } = 1 RETURN s.id":                                 "5, 6",
	})
}

func TestGraphBlocks(t *testing.T) {
	onRing(t, map[string]string{
		"GRAPH { MATCH (n:P) WHERE n.id > 3 }":                              "4, 5, 6 / ",
		"GRAPH { MATCH (n {id: 0})-->() }":                                  " / ",
		"GRAPH { MATCH ()-[:L]-() }":                                        "1, 3, 5 / 1>3, 5>5",
		"GRAPH { MATCH ({id: 2})-[*2]->({id: 4}) }":                         "2, 3, 4, 9 / 'x'>4, 2>'x', 2>3, 3>4",
		"GRAPH { MATCH (n)-[:L*0..]->() WHERE n.id IN [1, 6] }":             "1, 3, 6 / 1>3",
		"GRAPH { MATCH ({id: 6}), ({id: 3})-->()-[*1]->() }":                "1, 3, 4, 6 / 3>4, 4>1",
		"GRAPH { MATCH shortestPath(({id: 1})-[*]->({id: 4})) }":            "1, 3, 4 / 1>3, 3>4",
		"GRAPH { MATCH (n:P) WHERE n.id > 4 OPTIONAL MATCH (n)-[*]->() }":   "5, 6 / 5>5",
		"GRAPH { MATCH (n:P) WHERE n.id > 3 OPTIONAL MATCH (n)-[:K]->(m) }": "1, 4, 5, 6 / 4>1",
		"GRAPH { MATCH (n)-[:L]->() WITH n }":                               "1, 5 / ",
		"GRAPH { MATCH p = ({id: 1})-[:L]->()-->() WITH p }":                "1, 3, 4 / 1>3, 3>4",
		"GRAPH { MATCH ()-[r:L]->() WITH collect(r) AS all }":               "1, 3, 5 / 1>3, 5>5",
		"GRAPH { MATCH (n:P) WITH n ORDER BY n.id LIMIT 1 MATCH (n)<--() }": "1, 4 / 4>1",
		"GRAPH { MATCH (n:P) WHERE n.id < 3 AND (n)-->(:C) }":               "2 / ",

		"GRAPH { MATCH (s {id: 1}) CALL algo.bfs(s) YIELD depth WHERE depth < 2 }":                    "1, 2, 3 / 1>2, 1>3, 2>3",
		"GRAPH { MATCH (s {id: 1}) CALL algo.bfs(s) YIELD node WHERE node.id = 4 MATCH (node)-->() }": "1, 4 / 4>1",
		"GRAPH g = GRAPH { MATCH ()-[:L]->() } GRAPH { USE g }":                                       "1, 3, 5 / 1>3, 5>5",
		"GRAPH g = GRAPH { MATCH ()-[k]->() WHERE k.w < 3 } USE g GRAPH { MATCH ({id: 2})--() }":      "1, 2, 3 / 1>2, 2>3",
	})
}

func TestUse(t *testing.T) {
	const (
		light = "GRAPH g = GRAPH { MATCH ()-[k:K]->() WHERE k.w < 4 } "
		near  = "GRAPH g = GRAPH { MATCH (s {id: 1}) CALL algo.bfs(s) YIELD depth WHERE depth < 2 } "
	)
	onRing(t, map[string]string{
		light + "USE g MATCH (n) RETURN n.id":                                               "1, 2, 3, 4",
		light + "USE g MATCH ({id: 3})-[*]->(n) RETURN n.id":                                "4",
		light + "USE g MATCH (n) WHERE NOT (n)-->() RETURN n.id":                            "4",
		light + "USE g MATCH (n) OPTIONAL MATCH (n)<--(m) RETURN n.id, m.id":                "1 null, 2 1, 3 2, 4 3",
		light + "USE g MATCH (s {id: 1}) CALL algo.bfs(s) YIELD * RETURN node.id, depth":    "1 0, 2 1, 3 2, 4 3",
		light + "MATCH (n) RETURN count(n)":                                                 "7",
		light + "USE g MATCH (n) RETURN count(n) AS n UNION MATCH (n) RETURN count(n) AS n": "4, 7",

		light + "USE g MATCH (a)-[k]->(b) WHERE 9 / (k.w - 4) + 9 / (b.id - 9) < 0 RETURN a.id":           "1, 2, 3",
		light + "USE g MATCH (a:P {id: 6}) WHERE 1 / (a.id - 6) = 0 RETURN a.id":                          "",
		light + "USE g MATCH ({id: 3})-[ks*]->(b) WHERE all(k IN ks WHERE 9 / (k.w - 4) < 0) RETURN b.id": "4",

		near + "USE g MATCH (n) RETURN n.id, n.depth":                                                            "1 0, 2 1, 3 1",
		near + "USE g MATCH (n {depth: 0}) RETURN n['depth'], n {.depth}, properties(n).depth":                   "0 {depth: 0} 0",
		near + "USE g MATCH (n {id: 2}) RETURN n['dep' + 'th'], n {.*}.depth, 'depth' IN keys(n)":                "1 1 true",
		near + "USE g MATCH (n {id: 2}) UNWIND [n, {depth: 7}] AS x RETURN x['dep' + 'th'], properties(x).depth": "1 1, 7 7",
		"GRAPH g = GRAPH { MATCH (s {id: 1}) CALL algo.sssp(s) YIELD parent } " +
			"USE g MATCH (n) WHERE n.id < 3 RETURN n.id, 'parent' IN keys(n)": "1 false, 2 true",
		"GRAPH g = GRAPH { MATCH (s) WHERE s.id IN [1, 3] CALL algo.bfs(s) YIELD depth } USE g MATCH (n) RETURN n.id, n.depth": "1 0, 2 1, 3 0, 4 1, 9 2",
		"GRAPH g = GRAPH { MATCH (s) WHERE s.id IN [2, 4] CALL algo.sssp(s, {types: 'K'}) YIELD distance, parent } " +
			"USE g MATCH (n) RETURN n.id, n.distance, n.parent.id": "1 1.0 4, 2 0.0 null, 3 1.0 2, 4 0.0 null, 9 1.0 2",
		near + "USE g MATCH (n) RETURN n.depth, n.depth + count(*) ORDER BY n.depth":              "0 1, 1 3",
		near + "USE g MATCH (n {id: 2}) UNWIND [n, {depth: 7}, null] AS x RETURN x.depth":         "1, 7, null",
		near + "GRAPH h = GRAPH { USE g MATCH ()-[:L]->() } USE h MATCH (n) RETURN n.id, n.depth": "1 0, 3 1",
		near + "GRAPH h = GRAPH { USE g MATCH (s {id: 2}) CALL algo.bfs(s) YIELD depth AS next } " +
			"USE h MATCH (n) RETURN n.id, n.depth, n.next": "2 1 0, 3 1 1",
		near + "GRAPH h = GRAPH { USE g MATCH (s {id: 2}) CALL algo.bfs(s) } USE h MATCH (n) RETURN n.id, n.depth": "2 0, 3 1",
	})
}

// In the light graph the ranks are 1 → 0.12, 2 → 0.21, 3 → 0.30 and 4 → 0.37.
func TestFilterRankFilterTraverse(t *testing.T) {
	onRing(t, map[string]string{
		`GRAPH light = GRAPH { MATCH ()-[k:K]->() WHERE k.w < 4 }
		GRAPH top = GRAPH { USE light CALL algo.pagerank() YIELD score WHERE score > 0.15 }
		GRAPH { USE top MATCH ({id: 3})-[*..2]-() }`: "2, 3, 4 / 2>3, 3>4",

		`GRAPH far = GRAPH { MATCH (s {id: 1}) CALL algo.sssp(s, {weight: 'w', types: 'K'}) YIELD distance, parent WHERE distance > 2 }
		USE far MATCH (n) RETURN n.id, n.parent.id, n.parent.distance`: "3 2 null, 4 3 3.0, 9 2 null",
	})
}

func TestChainsAsSubgraphs(t *testing.T) {
	const flagged = "GRAPH g = CHAIN n({id: 2}), e_forward(), n(name='reached') "
	onRing(t, map[string]string{
		flagged + "USE g MATCH (n)-->(m) RETURN n.reached, m.id, m.reached":                        "false 3 true, false 9 true",
		flagged + "GRAPH { USE g MATCH (n {reached: true}) }":                                      "3, 9 / ",
		"GRAPH g = GRAPH { MATCH ()-[:L]->() } USE g CHAIN n({id: 1}), e_forward(hops=2), n()":     "1, 3 / 1>3",
		"GRAPH g = GRAPH { MATCH ()-[:L]->() } GRAPH { USE g CHAIN n({id: 5}), e_forward(), n() }": "5 / 5>5",
	})
}

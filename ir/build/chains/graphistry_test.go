package chains_test

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// The graph has a parallel pair from 1 to 2, and a pair each way between 2 and 3. The scores are those that NetworkX
// 3.7 and igraph 1.0 give.
func TestProceduresOfGraphistry(t *testing.T) {
	const data = "CREATE (a {id: 1}), (b {id: 2}), (c {id: 3}), (d {id: 4}), (e {id: 5}), " +
		"(a)-[:E]->(b), (a)-[:E]->(b), (b)-[:E]->(c), (c)-[:E]->(b), (c)-[:E]->(a), (a)-[:E]->(d), (d)-[:E]->(c), (c)-[:E]->(e)"
	scores := func(call, column string) string {
		return "CALL graphistry." + call + " YIELD nodeId, " + column + " AS x WITH x ORDER BY nodeId RETURN collect(round(x, 5))"
	}
	cases := []struct{ query, want string }{
		{"CALL graphistry.degree YIELD * WHERE nodeId = 2 RETURN *", "4 | 3 | 1 | 2"},
		{"GRAPH g = GRAPH { CALL graphistry.degree.write() MATCH (n) WHERE n.degree > 2 CALL graphistry.nx.connected_components.write() } " +
			"USE g MATCH (n) RETURN sum(n.degree), count(DISTINCT n.labels)", "13 | 3"},
		{"CALL graphistry.degree.write() MATCH (n)-->({degree: 1}) RETURN n.id, n.degree", "3 | 5"},
		{"CALL graphistry.cugraph.strongly_connected_components({out_col: 'c'}) YIELD c RETURN count(DISTINCT c)", "2"},
		{"CALL graphistry.cugraph.bfs({params: {start: 2}}) YIELD nodeId, bfs, predecessor WHERE nodeId = 4 RETURN bfs, predecessor", "3 | 1"},
		{scores("nx.pagerank({alpha: 0.7})", "pagerank"), "[0.15907, 0.21475, 0.32916, 0.13795, 0.15907]"},
		{scores("nx.pagerank({directed: false})", "pagerank"), "[0.24132, 0.1674, 0.32484, 0.1674, 0.09903]"},
		{scores("nx.katz_centrality({normalized: false})", "katz_centrality"), "[1.12348, 1.23583, 1.23482, 1.11235, 1.12348]"},
		{scores("nx.eigenvector_centrality()", "eigenvector_centrality"), "[0.36531, 0.60543, 0.55578, 0.24012, 0.36531]"},
		{scores("nx.hits()", "authorities"), "[0.23607, 0.38197, 0.0, 0.1459, 0.23607]"},
		{scores("nx.betweenness_centrality()", "betweenness_centrality"), "[0.16667, 0.08333, 0.58333, 0.08333, 0.0]"},
		{scores("nx.betweenness_centrality({directed: false, normalized: false})", "betweenness_centrality"), "[0.5, 0.0, 3.5, 0.0, 0.0]"},
		{scores("nx.core_number()", "core_number"), "[2.0, 2.0, 2.0, 2.0, 1.0]"},
		{scores("igraph.betweenness()", "betweenness"), "[2.0, 1.33333, 7.0, 0.66667, 0.0]"},
		{scores("igraph.eigenvector_centrality()", "eigenvector_centrality"), "[0.45529, 1.0, 0.76111, 0.27235, 0.45529]"},
		{scores("igraph.hub_score()", "hub_score"), "[1.0, 0.0, 0.61803, 0.0, 0.0]"},
	}
	device := testdevice.Open(t, testdevice.Options{}).Device
	for _, c := range cases {
		if got := (querytest.Case{Data: data, Query: c.query}).Must(t, device).Lines(); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s\ngot %q, want %q", c.query, got, c.want)
		}
	}
	written := querytest.Case{Data: data, Query: "CALL graphistry.cugraph.louvain.write()"}.Must(t, device)
	if !slices.Contains(written.Nodes.Columns, "louvain") || len(written.Edges.Rows) != 8 {
		t.Errorf("got the columns %q and %d edges", written.Nodes.Columns, len(written.Edges.Rows))
	}
}

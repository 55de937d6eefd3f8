package gfqlc_test

import (
	"errors"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl/diag"
)

// fuzzCompile holds that any text gives diagnostics or kernels. The stages have targets of their own, which are quicker.
func fuzzCompile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, lenient bool) {
		program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: limitsSchema}, {Name: name, Text: text}}, gfqlc.Options{
			Lenient: lenient, ReadFile: func(string) ([]byte, error) { return nil, errors.ErrUnsupported },
		})
		check := func(err error) {
			if list, _ := errors.AsType[diag.List](err); err != nil && list.Error() == "" {
				t.Fatalf("the error is no diagnostic: %v", err)
			}
		}
		if check(err); err != nil {
			return
		}
		for _, q := range program.Queries() {
			_, err := q.BatchPTX()
			check(err)
		}
	})
}

func FuzzCompile(f *testing.F) {
	fuzzCompile(f, "query.gfql",
		"MATCH p = (a {id: $i})-[r*0..2]-(b) WHERE all(x IN r WHERE x.w > 1) RETURN p, b {.*} ORDER BY b.v DESC SKIP 1 LIMIT $n",
		"MATCH (a) OPTIONAL MATCH (a)<-[r:K]-(b) WITH a, collect(DISTINCT b.v) AS c, avg(r.w) AS m UNWIND c AS x RETURN x + m",
		"MATCH p = shortestPath((a)-[*]->(b:P)) RETURN [n IN nodes(p) | n.ns[1..][0]], COUNT { (a)-[*..2]->() }",
		"MATCH (a) RETURN CASE a.v WHEN 1 THEN a.at.year ELSE reduce(s = 0, x IN a.ns | s * x) END AS x UNION RETURN null AS x",
		"CALL algo.bfs(1, {undirected: true}) YIELD node, depth WHERE node.name =~ 'a+' RETURN [(node)--(b) | b.id], max(depth)",
		"GRAPH g = GRAPH { MATCH (a)-->() WHERE a.age IN [1, 2.5] } USE g CALL algo.pagerank() YIELD score RETURN sum(score)",
		"CHAIN n({id: 1}, name='a'), e(min_hops=2, label_node_hops='h'), n(name='b'), where=[compare(col('a', 'v'), '<', col('b', 'age'))]",
		"CREATE NODE TABLE T(k STRING PRIMARY KEY, i INTERVAL[]) LABELS (P); CREATE REL TABLE R(FROM T TO P, ONE_ONE); MATCH (a)--(b) RETURN *",
	)
}

func FuzzCompileJSON(f *testing.F) {
	fuzzCompile(f, "query.gfql.json",
		`{"type":"Chain","chain":[{"type":"Node","name":"a","filter_dict":{"id":[1,2],"name":{"type":"Match","pat":"a+","flags":2}}},`+
			`{"type":"Edge","direction":"undirected","min_hops":2,"max_hops":3,"output_min_hops":1,"label_edge_hops":"h"},`+
			`{"type":"Node","name":"b"}],"where":[{"lt":{"left":"a.v","right":"b.age"}}]}`,
		`{"type":"Let","bindings":{"a":{"type":"Call","function":"get_degrees"},"b":{"type":"Ref","ref":"a","chain":[`+
			`{"type":"Node","filter_dict":{"degree":{"type":"Param","name":"d"},"at":{"type":"GT","val":{"type":"time","value":"09:00:00"}}}}]}}}`,
		`{"type":"Chain","chain":[{"type":"Call","function":"unwind","params":{"expr":"ns"}},`+
			`{"type":"Call","function":"group_by","params":{"keys":["v"],"aggregations":[["s","sum","value*2"]]}}]}`,
	)
}

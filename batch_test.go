package gfqlc_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const (
	crowdSize   = 24
	crowdSchema = `
		CREATE NODE TABLE P(id INT64 PRIMARY KEY, name STRING NOT NULL, age INT64);
		CREATE REL TABLE K(FROM P TO P, w INT64 NOT NULL, toll INT64 NOT NULL);`
)

var crowdNames = []string{"Ann", "Bob", "Cy", "Dagny", "Anders"}

// crowd is a sparse random graph, whose last nodes have no relationships. Two tolls are negative.
func crowd() string {
	random := rand.New(rand.NewPCG(1, 2))
	var parts []string
	for i := range crowdSize {
		age := fmt.Sprint(20 + random.IntN(6))
		if i%7 == 3 {
			age = "null"
		}
		parts = append(parts, fmt.Sprintf("(n%d:P {id: %[1]d, name: '%s', age: %s})", i, crowdNames[i%len(crowdNames)], age))
	}
	for w := range 2 * crowdSize {
		parts = append(parts, fmt.Sprintf("(n%d)-[:K {w: %d, toll: %d}]->(n%d)", random.IntN(crowdSize-3), w, w-2, random.IntN(crowdSize-3)))
	}
	return "CREATE " + strings.Join(parts, ", ")
}

// crowdSets returns sets for every query below. Some repeat, some name no node, and some do not suit their types.
func crowdSets(count int) []map[string]runtime.Value {
	random := rand.New(rand.NewPCG(3, 4))
	id := func() runtime.Value { return runtime.IntValue(random.IntN(crowdSize + 2)) }
	sets := make([]map[string]runtime.Value, count)
	for i := range sets {
		ids := make([]runtime.Value, i%4)
		for j := range ids {
			ids[j] = id()
		}
		sets[i] = map[string]runtime.Value{
			"id": id(), "to": id(), "ids": runtime.ListValue(ids...), "n": runtime.IntValue(i%5 - 1), "skip": runtime.IntValue(i % 3),
			"name":  runtime.StringValue([]string{"Ann", "An", "Cy", "", "\xff", "Dagny", "nobody at all"}[i%7]),
			"age":   []runtime.Value{runtime.IntValue(22), {}, runtime.IntValue(24)}[i%3],
			"large": runtime.IntValue([]int64{1, math.MaxInt64 / 2, 3}[i%3]),
			"any":   []runtime.Value{runtime.IntValue(2), runtime.StringValue("x"), {}, runtime.FloatValue(0.5), runtime.ListValue(ids...)}[i%5],
		}
	}
	sets[5]["id"], sets[9]["id"] = runtime.StringValue("five"), runtime.Value{}
	return sets
}

// batchQueries have a batch kernel. One whose last clause has ORDER BY must keep its order.
var batchQueries = []string{
	"MATCH (:P {id: $id})-[:K]->{1,$n}(b) RETURN b.id",
	"MATCH p = SHORTEST $n (:P {id: $id})-[:K]->{1,5}(:P {id: $to}) RETURN length(p)",
	"MATCH (:P {id: $id})-->(b) CALL (b) { MATCH (b)-[k]->() RETURN k.w AS w ORDER BY w LIMIT $n } RETURN b.id, w",
	"RETURN $id + 1 AS next",
	"MATCH (a:P {id: $id}) RETURN a, a.age",
	"MATCH (:P {id: $id})-[:K]->()-[:K]->(c) RETURN count(*)",
	"MATCH (:P {id: $id})-[k:K]-(b) RETURN count(DISTINCT b.name), sum(k.w), min(b.name), avg(b.age)",
	"MATCH (:P {id: $id})-[:K]-()-[k:K]-(c) RETURN c.name, count(*), max(k.w), $n + 0",
	"MATCH (:P {id: $id})-[:K]-()-[:K]-(c) RETURN DISTINCT c.age",
	"MATCH (:P {id: $id})-[:K]-()-[k:K]-(c) RETURN k.w AS w, c.id AS id ORDER BY w DESC, id SKIP $skip LIMIT $n",
	"MATCH (a:P) WHERE a.id < $id RETURN a.name AS name, count(*) AS n ORDER BY n DESC, name LIMIT 2",
	"MATCH (a:P) RETURN a.id AS id ORDER BY id SKIP $skip",
	"MATCH (a:P) WITH a LIMIT $n RETURN count(*)",
	"MATCH (a:P) WHERE a.id >= $id WITH a ORDER BY a.id LIMIT 3 MATCH (a)-[:K]->(b) RETURN a.id, b.id",
	"MATCH (:P {id: $id})-[:K]-(b) RETURN b.name AS name UNION MATCH (b:P {id: $to}) RETURN b.name AS name",
	"MATCH (:P {id: $id})-[:K]->(b) RETURN count(*) AS n UNION ALL RETURN 12 / $n AS n UNION ALL RETURN 7 AS n",
	"OPTIONAL MATCH (a:P {id: $id}) OPTIONAL MATCH (a)-[k:K]->(b) WHERE b.id < $to RETURN a.id, k, b.name",
	"MATCH p = (:P {id: $id})-[:K*1..3]->() RETURN p",
	"MATCH (:P {id: $id})-[:K*]->(b) RETURN count(DISTINCT b)",
	"MATCH (a:P {id: $id})-[:K*1..2]-(b) WHERE b <> a RETURN DISTINCT b.id AS id ORDER BY id LIMIT 5",
	"MATCH (a:P {id: $id}), (b:P {id: $to}), p = shortestPath((a)-[:K*0..]-(b)) RETURN length(p)",
	"MATCH (a:P {id: $id}), (b:P {id: $to}), p = allShortestPaths((a)-[:K*0..]->(b)) RETURN [r IN relationships(p) | r.w]",
	"MATCH (a:P {id: $id})-[:K]-(b)-[:K]-(c)-[:K]-(a) RETURN b.id, c.id",
	"MATCH (a:P {id: $id}), (b:P) WHERE a.age = b.age AND b.id > $to RETURN b.id",
	"MATCH (a:P), (b:P) WHERE a.name = b.name AND a.id < $id AND b.id < $to RETURN count(*)",
	"MATCH (:P {id: $id})-[k:K]-(b) WITH k, b ORDER BY k.w RETURN collect(k.w), collect(b.name + '!')",
	"MATCH (a:P) WHERE a.id < $id WITH a ORDER BY a.id DESC RETURN a.name, collect(a.id)",
	"MATCH (a:P) WHERE EXISTS { (a)-[:K]->(:P {id: $id}) } RETURN a.id, COUNT { (a)-[:K]-(c) WHERE c.id < $to }",
	"MATCH (a:P {id: $id}) RETURN COLLECT { MATCH (a)-[k:K]-() RETURN k.w ORDER BY k.w LIMIT $skip }",
	"MATCH (a:P) WHERE a.name STARTS WITH $name RETURN a.id, a.name + $name",
	"MATCH (a:P {name: $name}) RETURN count(*), $name",
	"// param: $ids INT64[]\nUNWIND $ids AS id MATCH (a:P {id: id}) RETURN a.name, size($ids)",
	"MATCH (a:P)-[:K]->(b) WHERE a.id IN $ids RETURN count(b), $ids",
	"UNWIND range(0, $id * 4) AS i RETURN sum(i), size(collect(i))",
	"// param: $age INT64 NULL\nMATCH (a:P) WHERE $age IS NULL OR a.age = $age RETURN count(*), $age",
	"// param: $any ANY\nRETURN $any AS same, $any * 2 AS twice",
	"MATCH (:P {id: $id})-[k:K]-() RETURN k.w / $n AS q ORDER BY q",
	"MATCH (a:P) WHERE a.id < $id RETURN sum($large + 0)",
	"MATCH (a:P) WHERE a.id < $id RETURN a.name, sum(a.id) % $n",
	"MATCH (a:P) WHERE a.id < $id RETURN percentileDisc(a.id, $n * 0.5)",
	"UNWIND range(1, 6, $n) AS i RETURN i ORDER BY i",
	"// param: $any ANY\nMATCH (a:P {id: $id}) WITH toUpper($any) AS s, a ORDER BY s RETURN s + a.name, count(*)",
	"// param: $any ANY\nMATCH (a:P) WITH a.name AS name, collect(reverse($any)) AS xs UNWIND xs AS x RETURN DISTINCT name, x",
	"MATCH (a:P) WHERE a.id < $id WITH DISTINCT substring(a.name, $n) AS s RETURN s ORDER BY s",
	"MATCH (a:P {id: 6 / $n}), (b:P {id: $to}), p = shortestPath((a)-[*0..]-(b)) RETURN length(p)",
	"MATCH (a:P {id: $id})-[ks:K*1..3]-(b) WHERE all(k IN ks WHERE k.w % $n = 0) RETURN DISTINCT b.id",
	"CALL algo.pagerank({iterations: 2}) YIELD node, score WHERE node.id < $id RETURN node.id, round(score * 1000)",
	"MATCH (a:P {id: $id}) CALL algo.sssp(a, {weight: 'toll'}) YIELD node, distance, parent RETURN node.id, distance, parent.id",
	"CALL algo.pagerank({iterations: $n, damping: $skip * 0.75}) YIELD node, score RETURN node.id, round(score * 1000)",
	"CALL algo.cdlp({iterations: $n}) YIELD label RETURN count(DISTINCT label)",
	"CALL algo.katz({alpha: $n * 1e30}) YIELD score RETURN round(sum(score), 6)",
	"MATCH (a:P {id: $id}), (b:P {id: $to}) CALL algo.cheapest(a, b, {weight: 'w'}) YIELD cost RETURN cost",
	"MATCH (a:P {id: $id}) CALL algo.sample(a, {fanout: [2, $n], seed: $to}) YIELD hop, target RETURN hop, target.id",
	"OPTIONAL MATCH (a:P {id: $id}) RETURN COUNT { CALL algo.sssp(a, {weight: 'toll'}) YIELD node RETURN node }",
}

// unbatchedQueries take one call a set.
var unbatchedQueries = []string{
	"RETURN [1, 2] AS list",
	"CALL graphistry.nx.pagerank({max_iter: $n}) YIELD nodeId, pagerank RETURN nodeId, round(pagerank * 1000)",
	"GRAPH g = GRAPH { MATCH ()-[k:K]->() WHERE k.w < 40 / $n } USE g MATCH p = (a {id: $id})-->(b) RETURN p, b.name, [a.name + $name], b.age",
	"CHAIN n({id: $id}), e_forward(hops=2), n(name='reached')",
}

// outcome spells the result of one set, or its error.
func outcome(query string, result *runtime.Result, err error) []string {
	if err != nil {
		return []string{"error: " + err.Error()}
	}
	defer result.Close()
	table := querytest.Copy(result)
	switch {
	case table.Nodes != nil:
		return slices.Concat(table.Nodes.SortedLines(), table.Edges.SortedLines())
	case strings.Contains(query[strings.LastIndex(query, "RETURN"):], "ORDER BY"):
		return append(table.Lines(), table.Columns...)
	default:
		return append(table.SortedLines(), table.Columns...)
	}
}

func TestBatchesEqualOneCallASet(t *testing.T) {
	sets, data := crowdSets(70), crowd()
	configs := []struct {
		name    string
		options testdevice.Options
		sets    int
	}{
		{"plain", testdevice.Options{}, len(sets)},
		{"no sets", testdevice.Options{}, 0},
		{"tiny regions", testdevice.Options{Arena: 256, Heap: 64, Output: 64}, 12},
		{"on the workers", testdevice.Options{Solo: new(0)}, len(sets)},
		{"checked", testdevice.Options{CPU: simt.Options{Check: true, Seed: 1}, Solo: new(0), Arena: 1 << 16, Heap: 1 << 14, Output: 1 << 14}, 12},
	}
	for i, query := range slices.Concat(batchQueries, unbatchedQueries) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			t.Log(query)
			compiled, err := querytest.Case{Schema: crowdSchema, Data: data, Query: query}.Compile()
			if err != nil {
				t.Fatal(err)
			}
			batched := i < len(batchQueries)
			if _, err := compiled.BatchPTX(); batched && err != nil || !batched && !errors.Is(err, runtime.ErrUnsupported) {
				t.Fatalf("compiling the batch kernel gave %v", err)
			}
			var want [][]string
			for _, config := range configs {
				device := testdevice.Open(t, config.options)
				graph, err := compiled.Load(t.Context(), device.Device)
				if err != nil {
					t.Fatal(err)
				}
				for _, set := range sets[len(want):] {
					result, err := compiled.Call(t.Context(), graph, set)
					want = append(want, outcome(query, result, err))
				}
				device.Driver.Take()
				batch, err := compiled.CallBatch(t.Context(), graph, sets[:config.sets])
				if err != nil {
					t.Fatalf("%s: %v", config.name, err)
				}
				if launches := device.Driver.Take().Launches - device.Last().Reruns; batched && launches != 1 {
					t.Errorf("%s: %d launches", config.name, launches)
				}
				for set := range config.sets {
					result, err := batch.Set(set)
					if diff := cmp.Diff(want[set], outcome(query, result, err)); diff != "" {
						t.Errorf("%s: set %d, %v (-call +batch):\n%s", config.name, set, sets[set], diff)
						break
					}
				}
				batch.Close()
			}
		})
	}
}

func TestBatchNeedsEveryParameter(t *testing.T) {
	compiled, err := querytest.Case{Query: "RETURN $id + 1"}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	graph, err := compiled.Load(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
	if err != nil {
		t.Fatal(err)
	}
	_, err = compiled.CallBatch(t.Context(), graph, []map[string]runtime.Value{{"id": runtime.IntValue(1)}, {}})
	if !errors.Is(err, runtime.ErrArgument) || !strings.Contains(err.Error(), "set 1") {
		t.Errorf("got %v, want set 1 to lack a parameter", err)
	}
}

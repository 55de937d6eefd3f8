package chains_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const townSchema = `
CREATE NODE TABLE Person(id INT64 PRIMARY KEY, name STRING, age INT64, score DOUBLE, born DATE, seen TIMESTAMP);
CREATE NODE TABLE City(code STRING PRIMARY KEY, name STRING) LABELS (Place);
CREATE REL TABLE KNOWS(FROM Person TO Person, eid INT64, w DOUBLE);
CREATE REL TABLE LIVES_IN(FROM Person TO City, eid INT64);
COPY Person FROM 'people.csv'; COPY City FROM 'cities.csv'; COPY KNOWS FROM 'knows.csv'; COPY LIVES_IN FROM 'lives.csv';`

// Ada, Bob and Cy form a triangle. Cy knows Di, who knows herself.
var townFiles = map[string]string{
	"people.csv": `id,name,age,score,born,seen
1,Ada,30,1.5,2000-02-29,2024-03-31T23:30:00
2,Bob,25,NaN,1999-12-31,2024-04-01T09:00:00
3,Cy,30,2.0,,
4,Di,,,,
`,
	"cities.csv": "code,name\nP,Paris\nR,Rome\n",
	"knows.csv":  "src,dst,eid,w\n1,2,12,1\n2,3,23,2\n3,1,31,3\n3,4,34,0.5\n4,4,44,1\n",
	"lives.csv":  "src,dst,eid\n1,P,101\n2,P,102\n",
}

type town struct {
	*testing.T
	dir     string
	device  *runtime.Device
	params  map[string]any
	lenient bool
}

func newTown(t *testing.T) town {
	dir := t.TempDir()
	for name, text := range townFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return town{T: t, dir: dir, device: testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}}).Device}
}

func (t town) with(params map[string]any) town {
	t.params = params
	return t
}

func (t town) run(query string) (*querytest.Table, error) {
	if !strings.Contains(query, "CHAIN") {
		query = "CHAIN " + query
	}
	return querytest.Case{Schema: townSchema, Dir: t.dir, Query: query, Params: t.params, Lenient: t.lenient}.Run(t.Context(), t.device)
}

// expect compares a result, spelled as "nodes / edges" or as rows. An element is its name or eid, and its added columns.
func (t town) expect(query, want string) {
	t.Helper()
	table, err := t.run(query)
	if err != nil {
		t.Errorf("%s\n%v", query, err)
		return
	}
	side := func(table *querytest.Table, key string) []string {
		if len(table.Rows) == 0 {
			return nil
		}
		added := slices.DeleteFunc(slices.Clone(table.Columns), func(name string) bool {
			return slices.Contains(strings.Fields("id code name age score born seen type src dst eid w"), name) || strings.HasPrefix(name, "label__")
		})
		return table.Select(append([]string{key}, added...)...).SortedLines()
	}
	lines := table.SortedLines()
	if table.Nodes != nil {
		lines = slices.Concat(side(table.Nodes, "name"), []string{"/"}, side(table.Edges, "eid"))
	} else if strings.Contains(query, "order_by") {
		lines = table.Lines()
	}
	if got := strings.NewReplacer(" | ", ":", "'", "").Replace(strings.Join(lines, " ")); got != want {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func (t town) fails(query string, class error) {
	t.Helper()
	if _, err := t.run(query); !errors.Is(err, class) {
		t.Errorf("%s gives %v, want %v", query, err, class)
	}
}

func TestChainSeesAllTablesAsOne(test *testing.T) {
	t := newTown(test)
	t.expect("[]", "Ada Bob Cy Di Paris Rome / 101 102 12 23 31 34 44")
	t.expect("n({label__Place: True})", "Paris Rome /")
	t.expect("n({label__Place: False, age: isna()})", "Di /")
	t.expect("n({age: isna()})", "Di Paris Rome /")
	t.expect("n({type: startswith('C')})", "Paris Rome /")
	t.expect("n({id: 1}), e_forward({type: 'LIVES_IN'}), e_reverse()", "Ada Bob Paris / 101 102")
	t.expect("e_forward({dst: 'P', src: gt(1)})", "Bob Paris / 102")
	t.expect("n({id: 3}), e_forward(hops=2), n({type: 'City'})", "Ada Cy Paris / 101 31")
	t.expect("n({code: 'P'}), e(hops=2), n({age: 30})", "Ada Bob Cy Paris / 101 102 12 23 31")
	t.expect("keep_nodes([1, 2, 'P'])", "Ada Bob Paris / 101 102 12")
	t.expect("drop_nodes([3, 'P'])", "Ada Bob Di Rome / 12 44")
	t.expect("filter_nodes_by_dict({id: 1}), drop_nodes([3, 'P'])", "Ada / 12 44")
	t.expect("n({type: 'City'}), e_reverse(), e_forward({type: 'LIVES_IN'}), n({label__Place: True}, name='c'), rows(source='c'), distinct(), select(['name', 'age'])", "Paris:null")
	if _, err := t.run("n(name='a'), e_forward({type: 'LIVES_IN'}), n(name='b'), where=[compare(col('a', 'name'), '<', col('b', 'age'))]"); err == nil || !strings.Contains(err.Error(), "STRING") {
		t.Errorf("a string and a number that cities lack are compared, with the error %v", err)
	}
	t.lenient = true
	t.expect("n({nothing: isna(), id: 1})", "Ada /")
	t.expect("n({type: 'City'}), e_forward(hops=2)", "/")
	t.expect("n(name='a'), e(), n(name='b'), where=[compare(col('a', 'nothing'), '==', col('b', 'age'))]", "/")
}

func TestChainTakesLabelsFromATypeColumn(t *testing.T) {
	c := querytest.Case{Data: "CREATE ({id: 1, type: 'A'}), ({id: 2, type: 'B'})", Query: "CHAIN n({label__B: True}), select(['id', 'type'])"}
	if got := c.Must(t, testdevice.Open(t, testdevice.Options{}).Device).Lines(); !slices.Equal(got, []string{"2 | 'B'"}) {
		t.Errorf("got %q", got)
	}
}

func TestChainPredicates(test *testing.T) {
	t := newTown(test)
	t.expect("n({score: ne(2)})", "Ada /")
	t.expect("n({score: isna(), label__Person: True})", "Bob Di /")
	t.expect("n({age: None})", "/")
	t.expect("n({age: [25.0, None]})", "Bob /")
	t.expect("n({id: []})", "/")
	t.expect("n({age: all_of(gt(20), lt(30))})", "Bob /")
	t.expect("n({age: duplicated()})", "Cy /")
	t.expect("n({age: duplicated('last')})", "Ada /")
	t.expect("n({id: gt(1), age: duplicated(False)})", "Cy /")
	t.expect("n({id: gt(1)}), n({age: duplicated(False)})", "/")
	t.expect("n({id: [2, 3]}), e_forward(), n({age: duplicated(False)})", "Ada Bob Cy / 23 31")
	t.expect("n({id: [1, 2]}), e_forward(), n({age: duplicated(False)})", "/")
	t.expect("e_forward({w: duplicated(False)})", "Ada Bob Di / 12 44")
	t.expect(`n({name: contains('^[a-c].\Z', flags=re.I)})`, "Cy /")
	t.expect("n({name: match('B|o')})", "Bob /")
	t.expect("n({name: fullmatch(r'\\w{,2}')})", "Cy Di /")
	t.expect("n({name: contains('.', regex=False)})", "/")
	t.expect("n({name: endswith(('A', 'E'), case=False)})", "Ada Rome /")
	t.expect("n({code: startswith('P', na=True), id: isna()})", "Paris /")
	t.expect("n({code: startswith('P', na=True), id: 1})", "Ada /")
}

func TestChainTimes(test *testing.T) {
	t := newTown(test)
	t.expect("n({seen: DateTimeValue('2024-04-01T01:30:00', 'Europe/Paris')})", "Ada /")
	t.expect("n({seen: ge(pd.Timestamp('2024-04-01 05:00', tz='America/New_York'))})", "Bob /")
	t.expect("n({seen: datetime('2024-04-01T18:00+09:00')})", "Bob /")
	t.expect("n({seen: is_in([date(2024, 3, 31), time(9)])})", "Ada Bob /")
	t.expect("n({born: gt(datetime(1999, 12, 31, 12))})", "Ada /")
	t.expect("n({born: is_year_end()})", "Bob /")
}

func TestChainParameters(test *testing.T) {
	t := newTown(test)
	t.with(map[string]any{"id": 1, "k": 2}).expect("n({id: $id}), e_forward({type: 'KNOWS'}, hops=$k)", "Ada Bob Cy / 12 23")
	t.with(map[string]any{"ids": []int{4, 4, 9}}).expect("n({id: is_in($ids)}), e_reverse()", "Cy Di / 34 44")
	t.with(map[string]any{"ages": []int{25, 26}}).expect("n({age: is_in($ages)})", "Bob /")
	t.with(map[string]any{"ages": []int{25, 26}}).expect("// param: $ages INT64[]\nCHAIN n({age: $ages})", "Bob /")
	t.with(map[string]any{"p": "^r|y$"}).expect("n({name: contains($p, case=False)})", "Cy Rome /")
	t.with(map[string]any{"at": time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC)}).expect("n({seen: lt($at)})", "Ada /")
	t.with(map[string]any{"least": 25, "most": 1}).expect(
		"where_rows(expr='age > $least'), order_by([('name', 'desc')]), limit($most), select(['name'])", "Cy")
}

func TestChainLabelsAndSlices(test *testing.T) {
	t := newTown(test)
	const knows = "n({id: 1}), e_forward({type: 'KNOWS'}, "
	t.expect(knows+"hops=3, label_node_hops='n', label_edge_hops='e')", "Ada:3 Bob:1 Cy:2 Di:3 / 12:1 23:2 31:3 34:3")
	t.expect(knows+"hops=3, label_node_hops='n', label_seeds=True), n({id: 1})", "Ada:0 Bob:1 Cy:2 / 12 23 31")
	t.expect(knows+"min_hops=5, max_hops=5, label_edge_hops='e'), n({id: 4})", "Ada Bob Cy Di / 12:1 23:2 34:3 44:4")
	t.expect(knows+"label_edge_hops='e'), e_forward({type: 'KNOWS'})", "Ada Bob Cy / 12:1 23:null")
	t.expect("n({code: 'R'}), e(min_hops=0, include_zero_hop_seed=True)", "Rome /")
	t.expect("n({code: 'R'}), e(min_hops=0, include_zero_hop_seed=True, output_max_hops=1)", "/")
	t.expect(knows+"hops=3, output_min_hops=3), n(name='end')", "Ada:true Cy:true Di:true / 31 34")
	t.expect(knows+"hops=3, output_max_hops=1), n(name='end'), rows(source='end'), select(['name'])", "Ada Bob")
	t.expect("n({id: 4}), e({eid: 34}, hops=2, label_node_hops='n')", "Cy:1 Di:null / 34")
}

func TestChainStartsFromItsKeyedEnd(test *testing.T) {
	newTown(test).expect("n(name='a'), e_forward(name='x', source_node_match={age: 25}), n(name='b'), e_forward(name='y'), n({id: 4}, name='c'),"+
		"where=[compare(col('a', 'age'), '<', col('b', 'age'))]",
		"Bob:true:false:false Cy:false:true:false Di:false:false:true / 23:true:false 34:false:true")
}

func TestChainBindings(test *testing.T) {
	t := newTown(test)
	const older = "Chain([n(name='a'), e_forward(), n(name='b')], where=[compare(col('a', 'age'), '<', col('b', 'age'))])"
	t.expect("let({x: "+older+"})", "Bob:true:false Cy:false:true / 23")
	t.expect("let({y: ref('x', [n({b: True})]), x: "+older+"})", "Cy:false:true /")
	t.expect("let({x: n({id: 1}), y: ref('x', []), z: n({id: 2})})", "Ada /")
	t.expect("let({x: n({id: 1}), y: ref('x', []), z: n({id: 2})}), output='z'", "Bob /")
	t.expect("let({x: n({age: 30}), y: ref('x', [e()])})", "/")
	t.expect("let({x: n({id: 1}), y: let({x: n({id: 2}), z: ref('x', [n()])})})", "Bob /")
	t.expect("let({y: let({z: ref('x', [n({id: gt(1)})])}), x: n({age: 30}), w: n()})", "Cy /")
	t.expect("GRAPH g = CHAIN n({id: 3}), e_forward(), n(name='b') USE g MATCH (p {b: true}) RETURN p.name", "Ada Di")
	t.expect("GRAPH g = CHAIN n({id: 3}), e_forward(), n(name='b') USE g CHAIN n({b: True, id: 4}), e()", "Cy:false Di:true / 34")
}

func TestChainCalls(test *testing.T) {
	t := newTown(test)
	t.expect("call('filter_nodes_by_dict', {filter_dict: {age: gt(25)}}), e_forward()", "Ada Cy / 31")
	t.expect("filter_edges_by_dict({w: ge(1)}), get_degrees(), n({id: [3, 4]})", "Cy:1:1:2 Di:1:1:2 /")
	t.expect("get_indegrees('d'), n({d: 2})", "Di:2 Paris:2 /")
	t.expect("hop([3], 2, direction='reverse')", "Ada Bob Cy / 12 23")
	t.expect("filter_edges_by_dict({eid: ne(31)}), get_topological_levels(), n()", "Ada:0 Bob:1 Cy:2 Di:3 Paris:2 Rome:0 /")
	t.fails("get_topological_levels()", runtime.ErrUnsupported)
	t.fails("get_topological_levels(allow_cycles=False)", runtime.ErrArgument)
	t.fails("get_topological_levels(allow_cycles=False), count_table()", runtime.ErrArgument)
	t.fails("let({a: [get_topological_levels(allow_cycles=False)], b: ref('a', [n(), rows(table='edges')])})", runtime.ErrArgument)
	t.expect("let({unused: [get_topological_levels(allow_cycles=False)], b: n({id: 1})})", "Ada /")
	t.fails("get_topological_levels(allow_cycles=False), rows('edges')", runtime.ErrArgument)
	for _, rest := range []string{"n(), rows(table='edges')", "n({id: []})", "limit(0)"} {
		t.fails("get_topological_levels(allow_cycles=False), "+rest, runtime.ErrArgument)
	}
	t.fails("keep_nodes([3, 4]), get_topological_levels(allow_cycles=False, remove_self_loops=False)", runtime.ErrArgument)
}

func TestChainAlgorithms(test *testing.T) {
	t := newTown(test)
	t.expect("keep_nodes([1, 2, 3]), compute_igraph('pagerank', 'r'), select([('r', 'round(r, 6)')])", "0.333333 0.333333 0.333333")
	t.expect("compute_cugraph('pagerank'), order_by([('pagerank', 'desc')]), limit(1), select(['name'])", "Di")
	t.expect("compute_igraph('personalized_pagerank', 'r', params={reset_vertices: [4]}), where_rows(expr='r > 0.99'), select(['name'])", "Di")
	t.expect("drop_nodes([3]), compute_cugraph('connected_components', 'c'), group_by(['c'], [('n', 'count')]), select(['n'])", "1 1 3")
	t.expect("compute_cugraph('core_number', 'k'), n({k: 2})", "Ada:2 Bob:2 Cy:2 Paris:2 /")
	t.expect("compute_igraph('coreness', 'k'), n({k: 2})", "Ada:2 Bob:2 Cy:2 Di:2 Paris:2 /")
	t.expect("compute_igraph('clusters', 'c'), group_by(['c'], [('n', 'count')]), select(['n'])", "1 1 1 3")
	t.expect("compute_igraph('betweenness', 'b'), n({b: gt(0)})", "Ada:2.0 Bob:2.0 Cy:3.0 /")
	t.expect("compute_cugraph('betweenness_centrality', 'b'), n({b: gt(0.12)})", "Cy:0.15 /")
	t.expect("compute_cugraph('louvain', 'c'), group_by(['c'], [('n', 'count')]), select(['n'])", "1 2 3")
	t.expect("keep_nodes([3, 4]), compute_cugraph('hits'), n()", "Cy:0.5:0.0 Di:0.5:1.0 /")
	t.expect("keep_nodes([3, 4]), compute_igraph('authority_score', 'a'), compute_igraph('hub_score', 'h', params={weights: 'w'}), n()", "Cy:0.0:0.5 Di:1.0:1.0 /")
	t.fails("compute_cugraph('pagerank', params={max_iter: 2})", runtime.ErrArgument)
	t.expect("compute_cugraph('bfs', params={start: 2}), n({label__Person: True})", "Ada:2:3 Bob:0:null Cy:1:2 Di:2:3 /")
	t.expect("filter_edges_by_dict({type: 'KNOWS'}), compute_cugraph('sssp', 'd', {source: 1, edge_attr: 'w'}), n({id: 4})", "Di:3.5:3 /")
}

func TestChainRows(test *testing.T) {
	t := newTown(test)
	t.expect("n({label__Person: True}), group_by(['age'], [('all', 'collect_distinct', 'size(name) > 0'), ('s', 'sum', 'score'), ('m', 'mean', 'score')])",
		"25:[true]:0.0:null 30:[true]:3.5:1.75 null:[true]:0.0:null")
	t.expect("n({id: 2}), group_by(['id'], [('none', 'collect', 'score')])", "2:[]")
	t.expect("n({code: 'P'}), rows()", "P:Paris")
	t.expect("n({code: 'P'}), with_([('name', 'type'), ('one', 1)], extend=True)", "P:City:1")
	t.expect("rows('edges'), where_rows({w: lt(1)}, \"type != 'x'\")", "3:4:34:0.5")
	t.expect("n({id: 3}), e_forward(), n(name='b'), rows(source='b'), select([('x', 'b.name')])", "Ada Di")
	t.expect("n({id: 3}), e_forward(), n(name='b'), count_table(source='b')", "2")
	t.expect("n({id: 2}, name='b'), rows(source='b'), select([('x', 'CASE WHEN b THEN b.name END')])", "Bob")
	t.expect("n({id: 1}), unwind('[]'), count_table()", "0")
	t.expect("order_by([('name', 'asc')]), skip(1), limit(3), limit(2), select(['name'])", "Bob Cy")
	t.lenient = true
	t.expect("n({type: 'City'}), e_forward(), rows(), distinct()", "")
}

func TestChainRowsOfMatches(test *testing.T) {
	t := newTown(test)
	t.expect("n({id: 1}), e_forward(name='e'), n({type: 'City'}, name='c'), rows()", "1:P:101:P:Paris")
	t.expect("n({id: 1}), e_forward(), e_reverse(), n(name='b'), rows(), select(['b.name'])", "Bob")
	t.expect("n({id: 3}), e_forward(to_fixed_point=True), n({id: 4}, name='b'), rows(), count_table()", "4")
	t.expect("n({id: 1}), e_reverse(hops=3, source_node_match={age: 30}), n(name='b'), rows(), select([('x', 'b.name')])", "Bob Cy")
	t.expect("get_outdegrees('d'), n(name='a'), e_forward(), n(name='b'), rows(), where_rows(expr='a.d > b.d + 1'), select(['a.name', 'b.name']),"+
		"where=[compare(col('a', 'name'), '<', col('b', 'name'))]", "Ada:Paris Bob:Paris")
}

func TestChainComparesKeysWithTimesOfDay(t *testing.T) {
	table := querytest.Case{
		Schema: "CREATE NODE TABLE Tick(at TIMESTAMP PRIMARY KEY, n INT64);",
		Data: `CREATE (:Tick {at: datetime('2024-01-01T09:00'), n: 1}), (:Tick {at: datetime('2024-01-01T10:00'), n: 2}),
			(:Tick {at: datetime('2024-01-02T09:00'), n: 3})`,
		Query: "CHAIN n({at: is_in([time(9), time(17)])}), rows(), select(['n'])",
	}.Must(t, testdevice.Open(t, testdevice.Options{}).Device)
	if got := strings.Join(table.SortedLines(), " "); got != "1 3" {
		t.Errorf("the chain finds %q", got)
	}
}

func TestChainKeepsThePredicatesOfAColumnApart(test *testing.T) {
	t := newTown(test).with(map[string]any{"both": []int64{25, 30}, "one": []int64{25}})
	t.expect("n({age: all_of(is_in($both), is_in($one))})", "Bob /")
	t = t.with(map[string]any{"ages": []int64{25, 30}})
	t.expect("n({age: all_of(is_in($ages), duplicated(False))})", "Ada Cy /")
	t = t.with(map[string]any{"ages": []int64{25}})
	t.expect("n({age: all_of(duplicated(False), is_in($ages))})", "/")
}

func TestChainTellsApartTablesWithTheSameLabels(t *testing.T) {
	dir, device := t.TempDir(), testdevice.Open(t, testdevice.Options{}).Device
	for name, text := range map[string]string{"a.csv": "id\n1\n", "b.csv": "code\n2\n", "r.csv": "src,dst\n1,2\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, labels := range [][2]string{{"(B)", "(A)"}, {"ONLY ()", "ONLY ()"}} {
		c := querytest.Case{Dir: dir, Schema: "CREATE NODE TABLE A(id INT64 PRIMARY KEY) LABELS " + labels[0] +
			"; CREATE NODE TABLE B(code INT64 PRIMARY KEY) LABELS " + labels[1] +
			"; CREATE REL TABLE R(FROM A TO B, FROM B TO A); COPY A FROM 'a.csv'; COPY B FROM 'b.csv'; COPY R FROM 'r.csv' (from=A, to=B);"}
		for query, want := range map[string]string{
			"select(['type', 'code'])":                    "'A' | null, 'B' | 2",
			"keep_nodes([2]), select(['code'])":           "2",
			"rows(table='edges'), select(['src', 'dst'])": "1 | 2",
		} {
			c.Query = "CHAIN " + query
			if got := strings.Join(c.Must(t, device).SortedLines(), ", "); got != want {
				t.Errorf("with the labels %s, %s gives %s, want %s", labels, query, got, want)
			}
		}
	}
}

func TestExistsTakesAnAddedColumn(test *testing.T) {
	newTown(test).expect(`GRAPH g = CHAIN n({id: 3}), e_forward(label_node_hops='hop')
		USE g MATCH (p) RETURN p.name, exists(p.hop), exists(p['hop'])`, "Ada:true:true Cy:false:false Di:true:true")
}

func TestIsEmptyTakesMapsInsideAny(t *testing.T) {
	table := querytest.Case{Query: "RETURN [x IN [{}, {a: null}, '', 'a', [], [1], null] | isEmpty(x)], isEmpty({}), isEmpty({a: 1})"}.
		Must(t, testdevice.Open(t, testdevice.Options{}).Device)
	if got, want := table.Lines()[0], "[true, false, true, false, true, false, null] | true | false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// One node passes each of these comparisons, which have no say in what enters a step.
func TestChainComparesOnlyWholeWalks(test *testing.T) {
	t := newTown(test)
	t.expect("[n(name='a'), e_forward({type: 'KNOWS'}, label_node_hops='n', label_seeds=True)], "+
		"where=[compare(col('a', 'id'), '<', col('a', 'score'))]", "Ada:true:0 Bob:false:0 / 12")
	t.expect("[n(name='a'), e_forward(), n({age: duplicated(False)})], where=[compare(col('a', 'id'), '>', col('a', 'score'))]", "Ada:false Cy:true / 31")
}

// The numbers are igraph's.
func TestChainCorenessCountsEveryEdge(t *testing.T) {
	for _, options := range []string{"", ", directed=False"} {
		c := querytest.Case{
			Data:  "CREATE (a {id: 1})-[:E]->(b {id: 2})-[:E]->(a)-[:E]->(b)-[:E]->(c {id: 3})-[:E]->(c)-[:E]->({id: 4})",
			Query: "CHAIN compute_igraph('coreness'" + options + "), select(['id', 'coreness'])",
		}
		got := c.Must(t, testdevice.Open(t, testdevice.Options{}).Device).SortedLines()
		if !slices.Equal(got, []string{"1 | 3", "2 | 3", "3 | 3", "4 | 1"}) {
			t.Errorf("%s gives %q", c.Query, got)
		}
	}
}

func TestChainSortsAreStable(test *testing.T) {
	t := newTown(test)
	for direction, want := range map[string]string{"asc": "Bob Ada Cy Di", "desc": "Bob Cy Ada Di"} {
		for _, between := range []string{"", "select(['name', 'age']), distinct(), "} {
			t.expect("n({label__Person: True}), order_by([('id', '"+direction+"')]), "+between+"order_by([('age', 'asc')]), select(['name'])", want)
		}
	}
}

func TestChainOfZeroHopsNeedsNothingToPassItsFilters(test *testing.T) {
	t := newTown(test)
	for _, filter := range []string{"{type: 'LIVES_IN', w: 1}", "source_node_match={code: 'P', age: 1}", "destination_node_match={code: 'P', age: 1}"} {
		t.expect("n({id: 1}), e_forward("+filter+", min_hops=0, include_zero_hop_seed=True)", "Ada /")
	}
}

// With no table of relationships, the text of a type has a constant address.
func TestChainComparesTypeWithoutRelationshipTables(t *testing.T) {
	table := querytest.Case{
		Schema: "CREATE NODE TABLE C(id STRING PRIMARY KEY, s STRING NOT NULL);",
		Query:  "CHAIN [n(name='a'), e_reverse(label_node_hops='n', name='e')], where=[compare(col('e', 'type'), '<', col('a', 's'))]",
	}.Must(t, testdevice.Open(t, testdevice.Options{}).Device)
	if len(table.Nodes.Rows) != 0 {
		t.Errorf("got the nodes %q, want none", table.Nodes.Lines())
	}
}

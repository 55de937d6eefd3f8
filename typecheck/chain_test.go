package typecheck

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func TestChainErrors(t *testing.T) {
	file := &source.File{Name: "test", Text: `
CHAIN n({/* G0204 did you mean */ agee: 1});
CHAIN n({/* G0202 did you mean */ label__Persn: True});
CHAIN e({type: /* G0103 did you mean */ 'KNOW'});
CHAIN n({age: /* G0304 cannot be compared */ 'old'});
CHAIN n({age: [1, 2.5, /* G0304 cannot be compared */ 'old']});
CHAIN n({born: /* G0304 makes a date */ gt('2020-01-01')});
CHAIN n({/* G0301 expected a string */ age: contains('1')});
CHAIN n({/* G0301 a date or a timestamp */ id: is_in([time(9)])});
CHAIN compute_cugraph('bfs', params={start: /* G0901 several starts */ [1, 2]});
CHAIN select([('t', /* G0501 one expression */ "1; CREATE FUNCTION f() RETURNS INT64 FROM 'f.ptx'")]);
CHAIN n({/* G0301 a date or a timestamp */ name: is_leap_year()});
CHAIN n({label__City: True, /* G0401 fails for everything */ age: 1});
CHAIN n({label__City: True}), e_reverse(source_node_match={age: /* G0304 cannot be compared */ 'old'});
CHAIN n({label__City: True}), e_reverse(source_node_match={/* G0301 expected a string */ age: contains('1')});
CHAIN n({label__City: True}), where_rows({age: /* G0304 cannot be compared */ 'old'});
CHAIN n({label__City: True}), /* G0401 other direction */ e_forward({type: 'LIVES_IN'});
CHAIN n(name='a'), e(), n(name='b'), where=[/* G0304 cannot be compared */ compare(col('a', 'age'), '<', col('b', 'name'))];
CHAIN let({unused: filter_nodes_by_dict({/* G0204 no */ x: 1}), y: n()});
CHAIN let({unused: n({name: contains(/* G0305 not valid */ '(a')}), y: n()});
CHAIN n({name: match(/* G0305 runs backwards */ '[b-a]')});
CHAIN n({name: match(/* G0901 Klingon */ r'\p{Klingon}')});
CHAIN n({name: endswith(['a', /* G0301 expected a string */ 1])});
CHAIN where_rows(expr='age > /* G0201 did you mean */ scor');
CHAIN where_rows(expr=/* G0301 expected a boolean */ 'age');
CHAIN where_rows(expr='/* G0901 subqueries */ EXISTS { (x) }');
CHAIN select(['age']), where_rows({/* G0201 no column */ name: 'x'});
CHAIN select(['age', /* G0207 two columns */ 'age']);
CHAIN e({since: /* G0901 duplicated edges */ duplicated()});
CHAIN where_rows({age: /* G0901 among rows */ duplicated()});
CHAIN n(name='a'), e(hops=/* G0901 rows of matches */ $k), rows();
`}
	_, diags := compile(Options{}, diagtest.Read(t, "testdata/schema.gfql"), file)
	diagtest.Check(t, file, diags)
}

func TestChainErrorInJSONNamesItsPath(t *testing.T) {
	_, diags := compile(Options{}, diagtest.Read(t, "testdata/schema.gfql"), &source.File{Name: "q.json", Text: `{"type": "Chain", "chain": [
		{"type": "Node"}, {"type": "Edge", "direction": "forward", "edge_match": {"sinc": 1}}]}`})
	if text := diags.Error(); len(diags) != 1 || !strings.Contains(text, "at `$.chain[1].edge_match.sinc`") || !strings.Contains(text, "q.json:2:") {
		t.Error(text)
	}
}

func TestChainInfersParametersAndTables(t *testing.T) {
	q := mustCheck(t, Options{}, "CHAIN n({id: is_in($ids)}), e_forward({type: 'KNOWS', since: gt($after)}, hops=$k), n({name: match($pattern)})")
	var got []string
	for _, p := range q.Params {
		got = append(got, p.Name+" "+p.Type.String())
	}
	if got, want := strings.Join(got, ", "), "ids INT64[], after DATE, k INT64, pattern STRING"; got != want {
		t.Errorf("the parameters are %s, want %s", got, want)
	}
	if nodes, rels := q.Columns[abi.SubgraphNode].Expr.Type, q.Columns[abi.SubgraphRel].Expr.Type; len(nodes.Tables) != 1 || len(rels.Tables) != 1 {
		t.Errorf("the result can hold the tables %v and %v, want one of each", nodes.Tables, rels.Tables)
	}
}

// usedSets follows a query to the sets that it needs, and checks what the planner relies on.
func usedSets(t *testing.T, q *typed.Query) map[*typed.Set]bool {
	used := map[*typed.Set]bool{}
	var visit func(user int, clauses []typed.Clause, values []*typed.Expr, row []*typed.Var)
	need := func(user int, set *typed.Set) {
		if set.ID >= user {
			t.Errorf("%s is used before it is computed in\n%s", set, q)
		}
		if !used[set] {
			used[set] = true
			for _, branch := range set.Branches {
				visit(set.ID, branch.Clauses, branch.Values, nil)
			}
			if set.Again != nil {
				visit(set.ID, set.Again.Clauses, set.Again.Values, set.Again.Row)
			}
		}
	}
	visit = func(user int, clauses []typed.Clause, values []*typed.Expr, row []*typed.Var) {
		all := []typed.Clause{&typed.Read{Vars: row}}
		for _, clause := range clauses {
			switch all = append(all, clause); clause := clause.(type) {
			case *typed.Read:
				need(user, clause.Set)
			case *typed.Union:
				for _, branch := range clause.Branches {
					visit(user, branch.Clauses, branch.Values, nil)
				}
			}
		}
		for _, value := range values {
			all = append(all, &typed.Filter{Cond: value})
		}
		verify(t, &typed.Query{Schema: q.Schema, Clauses: all, Vars: q.Vars})
		typed.WalkClauses(all, func(e *typed.Expr) bool {
			if e.Set != nil {
				need(user, e.Set)
			}
			return true
		})
	}
	var columns []*typed.Expr
	for _, column := range q.Columns {
		columns = append(columns, column.Expr)
	}
	visit(len(q.Sets), q.Clauses, columns, nil)
	return used
}

// Every set is several tasks in the kernel.
var setsOfShapes = map[string]int{
	"n({id: 1}), e_forward()":                                              2,
	"n({id: 1}), e_forward(), e_forward()":                                 4,
	"n({id: 1}), e_forward(hops=3)":                                        3,
	"n({id: 1}), e(min_hops=2), n({age: 1})":                               4,
	"n({id: 1}), e(hops=3), n(name='b'), rows(source='b'), select(['id'])": 2,
	"get_degrees(), n({degree: gt(1)}), select(['id'])":                    0,
}

func TestChainsNeedFewSets(t *testing.T) {
	for text, want := range setsOfShapes {
		if got := len(usedSets(t, mustCheck(t, Options{}, "CHAIN "+text))); got != want {
			t.Errorf("%s needs %d sets, want %d", text, got, want)
		}
	}
}

func FuzzChain(f *testing.F) {
	for text := range setsOfShapes {
		f.Add(text, false)
	}
	f.Add("n(name='a'), e(min_hops=0, hops=2, include_zero_hop_seed=True, label_node_hops='h'), n({age: duplicated()}, name='b'), "+
		"where=[compare(col('a', 'score'), '!=', col('b', 'age'))]", true)
	f.Add("let({x: [get_topological_levels(), compute_cugraph('bfs', params={start: $s})], y: ref('x', [n({level: [1, 2]}), e(name='e')])})", false)
	f.Add("n({name: contains('a+', na=True)}, name='a'), e(hops=2, edge_match={src: 1}), rows(), unwind('a.emails'), "+
		"group_by(['value'], [('n', 'sum', 'a.age + $x')]), distinct(), order_by([('n', 'asc')]), limit(1)", true)
	f.Fuzz(func(t *testing.T, text string, lenient bool) {
		queries, diags := check(t, Options{Lenient: lenient}, "CHAIN "+text)
		if len(diags) > 0 && diags.Error() == "" {
			t.Error("the diagnostics have no text")
		}
		for _, q := range queries {
			usedSets(t, q)
		}
	})
}

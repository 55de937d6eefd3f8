package typecheck

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/literals"
	"github.com/gfqlc/gfqlc/internal/valuetype"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
)

func TestTypes(t *testing.T) {
	const rows = "MATCH (p:Person), (m:Message) OPTIONAL MATCH (p)-[r]->(c:City) RETURN "
	for expr, want := range map[string]string{
		"p.age": "INT16?", "p.age + 0": "INT64?", "p.id / 2.0": "DOUBLE", "[p.score]": "DOUBLE?[]", "r.since": "INT32?",
		"m.id": "INT64", "m.text": "STRING?", "m.rank": "ANY", "m.seen": "TIMESTAMP?", "c.name": "STRING?",
		"m.rank + 1": "ANY", "m.rank - 1.5": "DOUBLE", "null + 1": "NULL", "m.rank CONTAINS 'a'": "BOOL?",
		"[1, 2.5]": "ANY[]", "[]": "NULL[]", "[] + 1": "INT64[]", "[[], [1]]": "INT64[][]", "[1] + [null]": "INT64?[]",
		"[{a: 1}, {a: null}]": "{a: INT64?}[]", "[{a: 1}, {b: 1}]": "MAP[]", "{a: 1}['a']": "INT64", "{a: 1}[p.name]": "INT64?",
		"head([1])": "INT64?", "toInteger(p.name)": "INT64?", "toInteger(1.5)": "INT64", "toStringList([1])": "STRING[]",
		"coalesce(p.age, 0)": "INT64", "coalesce(p.age, p.score)": "ANY?", "coalesce(p.emails, [])": "STRING[]",
		"CASE WHEN true THEN 1 END": "INT64?", "CASE p.age WHEN 1 THEN 1 ELSE 2 END": "INT64", "nullIf(1, 2)": "INT64?",
		"p.id = 1": "BOOL", "p.age = 1": "BOOL?", "p = m": "BOOL", "[p.age] = [1]": "BOOL?", "m.rank = 1": "BOOL",
		"m.rank < 1": "BOOL?", "m.rank = m.rank": "BOOL?", "p.id IN [1]": "BOOL", "p.age IN []": "BOOL", "'a' IN p.emails": "BOOL?",
		"p.age IS NULL": "BOOL", "c:City": "BOOL?", "any(x IN [1] WHERE x > 0)": "BOOL", "[e IN p.emails | size(e)]": "INT64[]?",
		"reduce(t = 0, x IN [1] | t + x)": "INT64", "reduce(t = 0, x IN [1.5] | t + x)": "ANY",
		"reduce(t = [], x IN [1] | t + x)": "INT64[]", "reduce(t = [], x IN [1, null] | t + [x])": "INT64?[]",
		"reduce(t = 0, x IN [1] | [t])": "ANY", "reduce(t = [], x IN [1] | [t])": "ANY?",
		"c {.name}": "{name: STRING?}?", "endNode(r).name": "STRING?", "p.born + duration('P1D')": "DATE?",
		"min(p.id)": "INT64?", "p, min(p.id)": "INT64", "count(*), avg(p.id)": "DOUBLE?", "p, avg(p.age)": "DOUBLE?",
		"sum(p.age)": "INT64", "collect(p.age)": "INT64[]", "stDev(p.age)": "DOUBLE", "DISTINCT p.age": "INT16?",
	} {
		columns := mustCheck(t, Options{}, rows+expr).Columns
		if got := columns[len(columns)-1].Expr.Type.String(); got != want {
			t.Errorf("%s is %s, want %s", expr, got, want)
		}
	}
}

func TestParams(t *testing.T) {
	for _, test := range []struct {
		query, value string
		lenient      bool
		want         string
	}{
		{query: "MATCH (p:Person {age: $x}) RETURN p SKIP $y", want: "INT64 INT64"},
		{query: "MATCH (p:Person) RETURN $y, p.born < $x, p.name IN $y", want: "STRING[] DATE"},
		{query: "MATCH (p:Person) WHERE $x > 0 AND p.score > $x RETURN p", want: "DOUBLE"},
		{query: "MATCH (p:Person) WHERE p.score > $x * 2 RETURN p", want: "DOUBLE"},
		{query: "MATCH (p:Person) WHERE p.id < $x + $y * 1000 RETURN p", want: "INT64 INT64"},
		{query: "MATCH (p:Person) WHERE p.born < $x + duration({days: $y}) RETURN p", want: "DATE INT64"},
		{query: "MATCH (p:Person) WHERE $x IS NULL OR p.name = $x RETURN p", want: "STRING?"},
		{query: "MATCH (p:Person) WHERE p.name IN [$x, $y] AND $z RETURN p", want: "STRING STRING BOOL"},
		{query: "WITH $x AS ids UNWIND ids AS id MATCH (c:City {name: id}) RETURN c", want: "STRING[]"},
		{query: "MATCH (m:Message) WHERE m.rank = $x RETURN m", want: "ANY"},
		{query: "RETURN coalesce($x, 1.5), $y + 1, toUpper($z), date($d), $m.key", want: "DOUBLE? INT64 STRING STRING MAP"},
		{query: "// param: $x STRUCT(b INT8, a BOOL NOT NULL)[] NULL\nRETURN $x", value: "1", want: "{a: BOOL, b: INT8?}[]?"},
		{query: "RETURN $x", value: "[{a: 1}, null]", want: "{a: INT64}?[]"},
		{query: "RETURN $x + 1", value: "'a'", want: "STRING"},
		{query: "MATCH (p:Person {name: $x}) RETURN p", value: "7", want: "STRING"},
		{query: "MATCH (p:Person {name: $x}) RETURN p", value: "null", want: "STRING?"},
		{query: "MATCH (p:Person) RETURN p.age > $x", value: "2.5", want: "DOUBLE"},
		{query: "MATCH (p:Person) RETURN p.score > $x", value: "2", want: "INT64"},
		{query: "MATCH (p:Person {name: $x}) RETURN $y", value: "7", lenient: true, want: "INT64 ANY?"},
	} {
		options := Options{Lenient: test.lenient}
		if value, err := literals.Parse(test.value); err == nil {
			arg, err := runtime.ValueOf(value)
			if err != nil {
				t.Fatal(err)
			}
			options.ParamTypes = map[string]abi.Type{"x": valuetype.Of(arg)}
		}
		var types []string
		for _, p := range mustCheck(t, options, test.query).Params {
			types = append(types, p.Type.String())
		}
		if got := strings.Join(types, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.query, got, test.want)
		}
	}
}

func TestBuiltins(t *testing.T) {
	const schema = "CREATE NODE TABLE Person(name STRING); CREATE REL TABLE KNOWS(FROM Person TO Person, since INT64);"
	params := map[string][]abi.Kind{}
	for _, fn := range builtin.All() {
		if builtin.Lookup(fn.Form, strings.ToUpper(fn.Name)) != fn || fn.Help == "" {
			t.Errorf("%s is declared twice, or has no help", fn.Name)
		}
		if _, rewritten := rewriteOf(fn); len(fn.Overloads) == 0 && !rewritten && fn.Form != builtin.Aggregate {
			t.Errorf("%s has no meaning", fn.Name)
		}
		for _, o := range fn.Overloads {
			if earlier, ok := params[o.ID]; ok && o.ID != builtin.NullID && !reflect.DeepEqual(earlier, o.Params) {
				t.Errorf("%s names two overloads", o.ID)
			}
			params[o.ID] = o.Params
		}
		if fn.Form != builtin.Internal {
			queries, diags := compile(Options{}, &source.File{Text: schema + builtin.ExampleQuery + fn.Example})
			if len(diags) > 0 || queries[0].Columns[0].Expr.Type.Kind != abi.Bool {
				t.Fatalf("the example of %s is no condition\n%v", fn.Name, diags)
			}
			verify(t, queries[0])
		}
	}
	if listed := len(builtin.Overloads()); listed != len(params) {
		t.Errorf("%d overloads are listed, of %d", listed, len(params))
	}
}

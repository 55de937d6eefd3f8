package chain

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/diag/diagtest"
	"github.com/gfqlc/gfqlc/dsl/source"
)

func parseText(text string) (*Query, diag.List) {
	return ParseText(source.Span{File: &source.File{Name: "q.gfql", Text: text}, End: len(text)})
}

func parseJSON(text string) (*Query, diag.List) {
	return ParseJSON(&source.File{Name: "q.json", Text: text})
}

var spellings = map[string]string{
	"n({s: 'a\\\nb\\\r\nc'})":     `{"type": "Node", "filter_dict": {"s": "abc"}}`,
	`n({s: '\0\12x\1011\400\8'})`: `{"type": "Node", "filter_dict": {"s": "\u0000\nxA1\u0100\\8"}}`,
	`n({id: $id, 'a b': [1, -2.5, 'x\n\d', None]}, name="a"), e_reverse({w: between(1, 2, inclusive=False)}, 3,), // end`: `
		{"type": "Chain", "chain": [
			{"type": "Node", "filter_dict": {"id": {"type": "Param", "name": "id"}, "a b": [1, -2.5, "x\n\\d", NaN]}, "name": "a", "new": 1},
			{"type": "Edge", "direction": "reverse", "hops": 3, "min_hops": null, "edge_query": null,
				"edge_match": {"w": {"type": "Between", "lower": 1, "upper": 2, "inclusive": false}}}]}`,
	`[n(name='a'), e(name='e')], where=[compare(col('a', 'x'), '!=', col('e', 'y.z'))]`: `
		{"type": "Chain", "chain": [{"type": "Node", "name": "a"}, {"type": "Edge", "direction": "undirected", "name": "e"}],
			"where": [{"neq": {"left": "a.x", "right": "e.y.z"}}]}`,
	`n({t: gt(datetime(2024, 7, 1, 10)), d: date(2024, 1, 2), c: time(9, 30), s: match(r'\.', flags=re.I | re.S), k: isupper()})`: `
		{"type": "Node", "filter_dict": {
			"t": {"type": "GT", "val": {"type": "datetime", "value": "2024-07-01T12:00:00", "timezone": "Europe/Paris"}},
			"d": {"type": "date", "value": "2024-01-02"}, "c": {"type": "time", "value": "09:30:00"},
			"s": {"type": "Match", "pat": "\\.", "case": false, "flags": 16}, "k": {"type": "IsUpper"}}}`,
	`let({b: ref('a', [select(['x', ('y', 'x + 1')]), limit(2)]), a: get_degrees('d')})`: `
		{"type": "Let", "bindings": {
			"b": {"type": "Ref", "ref": "a", "chain": [
				{"type": "Call", "function": "select", "params": {"items": ["x", ["y", "x + 1"]]}},
				{"type": "Call", "function": "limit", "params": {"value": 2}}]},
			"a": {"type": "Call", "function": "get_degrees", "params": {"col": "d", "engine": "auto"}}}}`,
}

func TestSpellingsAgree(t *testing.T) {
	for text, json := range spellings {
		fromText, textDiags := parseText(text)
		fromJSON, jsonDiags := parseJSON(json)
		if len(textDiags)+len(jsonDiags) > 0 {
			t.Error(textDiags, jsonDiags)
		} else if diff := cmp.Diff(fromText, fromJSON, cmpopts.IgnoreTypes(source.Span{}), cmpopts.IgnoreUnexported(Query{})); diff != "" {
			t.Errorf("%s differs from its JSON:\n%s", text, diff)
		}
	}
}

const mistakes = `n(), /* G0501 expected a value */ , n()
n() /* G0501 expected */ e()
n(name='a', /* G0501 a keyword argument */ {})
n({a: 1, /* G0501 given twice */ a: 2})
n({a: /* G0004 64 bits */ 99999999999999999999})
n({a: /* G0005 escape */ '\xZ'})
n({a: /* G0005 escape */ '\N{EM DASH}'})
n({a: /* G0002 no end */ 'x})
/* G0502 did you mean */ e_forwar()
/* G0502 expected a step */ gt(1)
n({a: /* G0502 expected a predicate */ n()})
n(/* G0503 did you mean */ nam='a')
n(name=/* G0503 expected a string */ 1)
n(/* G0503 no option */ type='Person')
e_forward(/* G0503 no option */ direction='reverse')
n({}, filter_dict=/* G0503 given twice */ {})
Chain([n()], where=[]), where=/* G0503 given twice */ []
{type: 'Chain', chain: [], where: []}, where=/* G0503 given twice */ []
e({}, 1, /* G0503 without a keyword */ 2)
e(hops=/* G0503 at least 1 */ 0)
e(min_hops=/* G0503 above the upper bound */ 3, max_hops=2)
e(min_hops=/* G0901 a parameter */ $k)
n({a: /* G0503 needs */ gt(None)})
n({a: date(/* G0503 not a date */ '2023-02-29')})
n({a: time(9, 30, 0, /* G0503 a whole second */ 1000000)})
n({a: DateTimeValue('2023-01-01', /* G0503 no time zone */ 'Mars/Olympus')})
n({a: time(/* G0901 microsecond */ '10:00:00.0000001')})
n({a: match('x', flags=/* G0901 flags */ re.X)})
n(name='a'), e(name=/* G0206 two steps */ 'a')
n(name='a'), where=[compare(col(/* G0201 no step */ 'b', 'x'), '<', col('a', 'x'))]
e(hops=2, name='e'), where=[{lt: {left: /* G0901 with a range */ 'e.x', right: /* G0503 a column */ 'x'}}]
n(), /* G0501 between traversal steps */ get_degrees(), e()
rows(), /* G0501 takes a graph */ n()
call('get_degrees', {/* G0503 no option */ column: 'd'})
group_by(/* G0503 cannot be empty */ [], [/* G0503 needs an expression */ ('s', 'sum')])
let({a: ref('b', [n()]), b: ref(/* G0501 depends on itself */ 'a', [])})
let({a: let({b: n()}), c: ref(/* G0209 no binding */ 'b', [])})
let({a: rows(), b: /* G0501 is rows */ ref('a', [n()])})
n(query=/* G0901 use a filter */ 'age > 1')
/* G0901 export the dataset */ remote('abc')
call(/* G0901 Graphistry */ 'fa2_layout')
compute_cugraph(/* G0901 load it as a column */ 'leiden')
compute_igraph('pagerank', params={/* G0901 the option */ niter: 3})
compute_igraph('coreness', params={mode: /* G0901 only */ 'in'})
compute_cugraph('betweenness_centrality', params={endpoints: /* G0901 this value */ True})`

func TestMistakes(t *testing.T) {
	for line := range strings.SplitSeq(mistakes, "\n") {
		_, diags := parseText(line)
		t.Run(line, func(t *testing.T) { diagtest.Check(t, &source.File{Text: line}, diags) })
	}
}

func TestMistakesInJSON(t *testing.T) {
	for json, want := range map[string]string{
		`{"type": "Chain", "chain": [{"type": "Node"}, {"type": "Edge"}]}`: "`Edge` needs `direction`, at `$.chain[1]`",
		`{"type": "Node", "filter_dict": {"a b": {"type": "Gt"}}}`:         "at `$.filter_dict[\"a b\"].type`",
		`{"type": "Let", "bindings": {"x": {"type": "RemoteGraph"}}}`:      "does not support `RemoteGraph`, at `$.bindings.x`",
		"{\"type\": \"Chain\",\n\"chain\": [{\"type\": \"Node\"},]}":       "q.json:2:28",
		`{"type": "Node"} {}`:        "expected the end of the file",
		`{type: "Node"}`:             "expected a key",
		``:                           "found the end",
		strings.Repeat("[", 100_000): "nested more than",
	} {
		if _, diags := parseJSON(json); len(diags) != 1 || !strings.Contains(diags.Error(), want) {
			t.Errorf("%.80s gives\n%v\nwant %s", json, diags, want)
		}
	}
}

func TestExpressionsPointIntoTheirString(t *testing.T) {
	parse := func(quoted string) (string, diag.List) {
		file := &source.File{Text: "expr=" + quoted}
		e, diags := ParseExpr(source.Span{File: file, Start: len("expr="), End: len(file.Text)}, quoted[1:len(quoted)-1])
		if e == nil {
			return "", diags
		}
		return e.Span(file).Text(), diags
	}
	if got, diags := parse(`" a + [1] "`); got != "a + [1]" {
		t.Errorf("the expression is at %q; %v", got, diags)
	}
	for _, quoted := range []string{`"a, b"`, `"a AS b"`, `"a; RETURN b"`, `"*"`, `""`, `"a +"`, `"a UNION RETURN b"`} {
		if _, diags := parse(quoted); len(diags) == 0 {
			t.Errorf("%s is taken for an expression", quoted)
		}
	}
}

func fuzz(f *testing.F, parse func(string) (*Query, diag.List)) {
	for text, json := range spellings {
		f.Add(text)
		f.Add(json)
	}
	for line := range strings.SplitSeq(mistakes, "\n") {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if q, diags := parse(text); (q == nil) != (diags.Error() != "") {
			t.Errorf("the query is %v, with the diagnostics %v", q, diags)
		}
	})
}

func FuzzParseText(f *testing.F) { fuzz(f, parseText) }

func FuzzParseJSON(f *testing.F) { fuzz(f, parseJSON) }

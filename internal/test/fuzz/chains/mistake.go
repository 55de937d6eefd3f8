package chains

import (
	"slices"

	oracle "github.com/gfqlc/gfqlc/internal/test/reference/chains"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// Each list holds JSON that is wrong, or that gfqlc lacks, in one sort of place. The columns n and s always exist.
var (
	wrongTests = parseAll(
		`{"n": "a"}`, `{"s": 1}`, `{"s": {"type": "GT", "val": 1.5}}`, `{"n": {"type": "LE", "val": "1"}}`, `{"n": [1, "a"]}`,
		`{"s": {"type": "IsIn", "options": [1]}}`, `{"n": {"type": "Between", "lower": 1, "upper": "b"}}`,
		`{"n": {"type": "Contains", "pat": "1"}}`, `{"n": {"type": "Startswith", "pat": "1"}}`, `{"n": {"type": "IsDigit"}}`,
		`{"n": {"type": "GT", "val": null}}`, `{"n": {"type": "EQ"}}`, `{"n": {"type": "Between", "lower": 1}}`, `{"n": {"type": "IsIn", "options": 1}}`,
		`{"n": {"type": "IsLeapYear"}}`, `{"s": {"type": "IsMonthEnd"}}`, `{"n": {"type": "GT", "val": {"type": "date", "value": "2024-01-01"}}}`,
		`{"s": {"type": "time", "value": "12:00:00"}}`, `{"n": {"type": "GT", "val": [1]}}`, `{"n": {"type": "Or"}}`, `{"n": {"val": 1}}`,
		`{"s": {"type": "Contains", "pat": "(a"}}`, `{"s": {"type": "Match", "pat": "[b-a]"}}`, `{"s": {"type": "Fullmatch", "pat": 1}}`,
		`{"s": {"type": "Endswith", "pat": ["a", 1]}}`, `{"s": {"type": "Contains", "pat": ["a"]}}`, `{"n": {"type": "Duplicated", "keep": "middle"}}`,
		`{"n": {"type": "AllOf", "predicates": [{"type": "NotNA"}, {"type": "IsAlpha"}]}}`, `{"absent": 1}`, `{"label__Absent": true}`,
		`{"ts": {"type": "datetime", "value": "2024-01-01T00:00:00", "timezone": "Mars/Olympus"}}`, `{"day": {"type": "date", "value": "2023-02-29"}}`,
		`{"ts": {"type": "time", "value": "25:00:00"}}`,
	)
	wrongOptions = parseAll(
		`{"hops": 0}`, `{"hops": -1}`, `{"hops": 1.5}`, `{"hops": "2"}`, `{"min_hops": 3, "max_hops": 2}`, `{"min_hops": -1}`, `{"max_hops": -1}`,
		`{"min_hops": 1, "max_hops": 0}`, `{"to_fixed_point": "yes"}`, `{"output_min_hops": 3, "output_max_hops": 2}`, `{"label_edge_hops": 1}`,
		`{"name": 1}`, `{"edge_match": [1]}`,
	)
	wrongSteps = parseAll(
		`[{"type": "Edge"}]`, `[{"type": "Edge", "direction": "up"}]`, `[{"type": "Vertex"}]`, `[{}]`, `[1]`, `[{"type": "GT", "val": 1}]`,
		`[{"type": "Node", "name": "twice"}, {"type": "Edge", "direction": "forward", "name": "twice"}]`,
		`[{"type": "Node"}, {"type": "Call", "function": "get_degrees"}, {"type": "Node"}]`,
		`[{"type": "Call", "function": "get_degree"}]`, `[{"type": "Call", "function": "get_degrees", "params": {"column": "d"}}]`,
		`[{"type": "Call", "function": "keep_nodes"}]`, `[{"type": "Call", "function": "keep_nodes", "params": {"nodes": 1}}]`,
		`[{"type": "Call", "function": "rows", "params": {"table": "paths"}}]`, `[{"type": "Call", "function": "rows", "params": {"source": "absent"}}]`,
		`[{"type": "Call", "function": "rows"}, {"type": "Call", "function": "prune_self_edges"}]`,
	)
	wrongClauses = parseAll(
		`{"eq": {"left": "a.n", "right": "nobody.n"}}`, `{"eq": {"left": "a.absent", "right": "b.n"}}`, `{"lt": {"left": "a.n", "right": "b.s"}}`,
		`{"eq": {"left": "a.n", "right": 1}}`, `{"eq": {"left": "a", "right": "b"}}`, `{"eq": {"left": "a.n"}}`, `{"like": {"left": "a.s", "right": "b.s"}}`,
	)
	wrongRowCalls = parseAll(
		`["where_rows", {"expr": "absent > 1"}]`, `["where_rows", {"expr": "n >"}]`, `["where_rows", {"expr": "n + 1"}]`, `["where_rows", {"expr": "n > s"}]`,
		`["where_rows", {"expr": "count(n) > 1"}]`, `["select", {"items": ["absent"]}]`, `["select", {"items": [["c", "nothing(n)"]]}]`,
		`["select", {"items": [["c"]]}]`, `["select", {"items": [["c", "n LIMIT 1"]]}]`, `["select", {"items": [["c", "$"]]}]`,
		`["order_by", {"keys": [["n", "up"]]}]`, `["order_by", {"keys": [["absent", "asc"]]}]`, `["limit", {"value": -1}]`, `["skip", {"value": "1"}]`, `["limit", {}]`,
		`["unwind", {}]`, `["distinct", {"keys": ["n"]}]`, `["group_by", {"keys": [], "aggregations": [["c", "count"]]}]`,
		`["group_by", {"keys": ["n"], "aggregations": [["c", "median", "n"]]}]`, `["group_by", {"keys": ["n"], "aggregations": [["c", "sum"]]}]`,
		`["group_by", {"keys": ["n"], "aggregations": [["c", "avg", "s"]]}]`, `["group_by", {"keys": ["absent"], "aggregations": [["c", "count"]]}]`,
	)
	wrongLets = parseAll(
		`{}`, `{"u": {"type": "Ref", "ref": "nobody", "chain": []}}`, `{"u": {"type": "Ref", "ref": "u", "chain": []}}`, `{"u": 1}`,
		`{"u": {"type": "Ref", "ref": "v", "chain": []}, "v": {"type": "Ref", "ref": "u", "chain": [{"type": "Node"}]}}`,
		`{"u": {"type": "Let", "bindings": {"hidden": {"type": "Node"}}}, "v": {"type": "Ref", "ref": "hidden", "chain": []}}`,
		`{"u": {"type": "Call", "function": "rows"}, "v": {"type": "Ref", "ref": "u", "chain": [{"type": "Node"}]}}`,
		`{"u": {"type": "Node", "name": "flag"}, "v": {"type": "Node", "filter_dict": {"flag": true}}}`,
	)
	lacking = parseAll(
		`{"type": "RemoteGraph", "dataset_id": "d"}`, `{"type": "Node", "query": "n > 1"}`, `{"type": "Edge", "direction": "forward", "edge_query": "n > 1"}`,
		`{"type": "Edge", "direction": "reverse", "source_node_query": "n > 1"}`, `{"type": "Call", "function": "umap"}`,
		`{"type": "Call", "function": "layout_igraph"}`, `{"type": "Call", "function": "fa2_layout"}`, `{"type": "Call", "function": "encode_point_color"}`,
	)
)

func parseAll(texts ...string) []any {
	return lists.Map(texts, func(text string) any {
		v, err := oracle.Parse(text)
		if err != nil {
			panic(err)
		}
		return v
	})
}

// mistake draws a query with one flaw, and says how it must be met.
func (g *generator) mistake() (object, expectation) {
	forward := tagged("Edge", "direction", "forward")
	// within puts steps into a valid walk.
	within := func(steps ...any) object {
		valid := g.walk(g.input, false, false).steps
		return tagged("Chain", "chain", slices.Insert(valid, g.Below(len(valid)+1), steps...))
	}
	var op object
	expected := expectError
	switch roll, filter := g.Below(100), pick(g.dice, wrongTests...); {
	case roll < 12:
		op = within(tagged("Node", "filter_dict", filter))
	case roll < 24:
		op = within(append(forward, fields(pick(g.dice, "edge_match", "source_node_match", "destination_node_match"), filter)...))
	case roll < 30:
		op = call(pick(g.dice, "filter_nodes_by_dict", "filter_edges_by_dict"), "filter_dict", filter)
	case roll < 34:
		op = tagged("Chain", "chain", []any{call("rows"), call("where_rows", "filter_dict", filter)})
	case roll < 46:
		op = within(append(forward, pick(g.dice, wrongOptions...).(object)...))
	case roll < 58:
		op = within(pick(g.dice, wrongSteps...).([]any)...)
	case roll < 66:
		op = append(within(tagged("Node", "name", "a"), forward, tagged("Node", "name", "b")), fields("where", []any{pick(g.dice, wrongClauses...)})...)
	case roll < 84:
		wrong := pick(g.dice, wrongRowCalls...).([]any)
		op = tagged("Chain", "chain", []any{call("rows", "table", pick(g.dice, "nodes", "edges")), tagged("Call", "function", wrong[0], "params", wrong[1])})
	case roll < 93:
		op = tagged("Let", "bindings", pick(g.dice, wrongLets...))
	default:
		op, expected = pick(g.dice, lacking...).(object), expectRefusal
	}
	if g.Chance(25) { // a binding must be right even if it is not the value
		op = tagged("Let", "bindings", object(shuffled(g.dice, fields("flawed", op, "sound", tagged("Node")))))
	}
	return op, expected
}

// damage swaps a part of a valid query for another part, or for a value that has no business there.
func (g *generator) damage(query object) object {
	var parts []any
	rewrite(query, func(v any) (any, bool) { parts = append(parts, v); return v, true })
	junk := pick[any](g.dice, nil, true, int64(0), int64(-1), int64(1)<<62, 0.5, "", "n", "type", []any{}, object{}, tagged("Param", "name", "stray"))
	if g.Chance(50) {
		junk = pick(g.dice, parts...)
	}
	left := g.Below(len(parts))
	return rewrite(query, func(v any) (any, bool) {
		if left--; left == -1 {
			return junk, true
		}
		return v, true
	}).(object)
}

// rewrite copies a tree with f applied to each part below its root, innermost first. F may drop a part.
func rewrite(tree any, f func(any) (_ any, kept bool)) any {
	switch tree := tree.(type) {
	case object:
		out := object{}
		for _, entry := range tree {
			if v, kept := f(rewrite(entry.Value, f)); kept {
				out = append(out, field{Key: entry.Key, Value: v})
			}
		}
		return out
	case []any:
		out := []any{}
		for _, item := range tree {
			if v, kept := f(rewrite(item, f)); kept {
				out = append(out, v)
			}
		}
		return out
	}
	return tree
}

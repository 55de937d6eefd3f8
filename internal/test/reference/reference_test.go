package reference

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// diamond has the routes 1→2→4 and 1→3→4, a self-loop at 4, and a node 5 on its own.
func diamond() *Graph {
	g := &Graph{}
	for id := range int64(5) {
		g.Nodes = append(g.Nodes, &Node{Labels: []string{"N"}, Properties: Map{"id": id + 1}})
	}
	for i, ends := range [][2]int{{1, 2}, {2, 4}, {1, 3}, {3, 4}, {4, 4}} {
		g.Rels = append(g.Rels, &Rel{"R", g.Nodes[ends[0]-1], g.Nodes[ends[1]-1], Map{"w": int64(i)}})
	}
	return g
}

// summary has " < " between runs, and the rows of a run sorted.
func summary(result *Result) string {
	if result.Arbitrary {
		return "arbitrary"
	}
	var ties []string
	for _, tie := range result.Ties {
		var rows []string
		for _, row := range tie {
			rows = append(rows, cells(row))
		}
		ties = append(ties, strings.Join(slices.Sorted(slices.Values(rows)), ", "))
	}
	return strings.Join(ties, " < ")
}

func cells(values []Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		switch v := v.(type) {
		case List:
			texts[i] = "[" + cells(v) + "]"
		case Bag:
			texts[i] = "bag(" + cells(v) + ")"
		case OneOf:
			texts[i] = "oneOf(" + cells(v) + ")"
		case Rounded:
			texts[i] = fmt.Sprintf("~%.2f", v)
		case float64:
			texts[i] = fmt.Sprintf("%.1f", v)
		default:
			texts[i] = fmt.Sprint(v)
		}
	}
	return strings.Join(texts, " ")
}

func TestAnswers(t *testing.T) {
	const ends = "MATCH (a {id: 1}), (b {id: 4}) "
	for query, want := range map[string]string{
		"MATCH ({id: 4})--(b) RETURN b.id":                        "2, 3, 4",
		"MATCH ({id: 2})-->()--(c) RETURN c.id":                   "3, 4",
		"MATCH ({id: 2})-[rs*0..]->(b) RETURN b.id, size(rs)":     "2 0, 4 1, 4 2",
		"MATCH (a {id: 5}) OPTIONAL MATCH (a)--(b) RETURN b":      "<nil>",
		"MATCH (a) WHERE NOT (a)--() RETURN a.id":                 "5",
		"MATCH (a {id: 1}) RETURN COUNT { (a)-[*]->() }":          "6",
		"RETURN 1 AS x UNION RETURN 1.0 AS x UNION RETURN 2 AS x": "2, oneOf(1 1.0)",

		ends + "MATCH p = shortestPath((a)-[*]->(b)) RETURN length(p)":                                "2",
		ends + "MATCH p = shortestPath((a)-[*]->(b)) RETURN nodes(p)[1].id":                           "oneOf(2 3)",
		ends + "MATCH p = allShortestPaths((a)-[*]->(b)) RETURN nodes(p)[1].id":                       "2, 3",
		ends + "MATCH p = shortestPath((b)-[*]-(b)) RETURN length(p)":                                 "",
		ends + "MATCH p = shortestPath((b)-[*0..]-(b)) RETURN length(p)":                              "0",
		ends + "MATCH shortestPath((a)-[rs*]->(b)) WHERE all(r IN rs WHERE r.w > 0) RETURN rs[0].w":   "2",
		ends + "MATCH (a)-->(c {id: 2}), p = shortestPath((a)-[*]->(c)) RETURN length(p)":             "1",
		ends + "MATCH p = shortestPath((a)-[*]->(b)) WITH p WHERE nodes(p)[1].id = 2 RETURN count(*)": "arbitrary",

		"MATCH (a) RETURN a.id ORDER BY a.id / 2":                "1 < 2, 3 < 4, 5",
		"MATCH (a) RETURN a.id ORDER BY a.id / 2 LIMIT 2":        "1 < oneOf(2 3)",
		"MATCH (a) WITH a LIMIT 2 RETURN count(a)":               "2",
		"MATCH (a) WITH a LIMIT 2 RETURN sum(a.id)":              "arbitrary",
		"MATCH (a) RETURN collect(a.id), stDev(a.id), avg(a.id)": "bag(1 2 3 4 5) ~1.58 3.0",
		"MATCH (a) WITH CASE WHEN a.id > 1 THEN [1] END AS xs LIMIT 1 RETURN [x IN xs | x], 1 IN xs, any(x IN xs WHERE true)": "arbitrary",
		"MATCH (a) RETURN collect(a.id)[0]":                                   "arbitrary",
		"MATCH (a) WITH a ORDER BY a.id DESC RETURN a.id % 2, collect(a.id)":  "1 [5 3 1] < 0 [4 2]",
		"UNWIND [2, 1] AS x WITH x ORDER BY x UNWIND [x, 0] AS y RETURN y":    "1 < 0 < 2 < 0",
		"RETURN [1, null] = [1, 2], [1, null] = [2, 2], [1, null] < [2]":      "<nil> false true",
		"RETURN 9007199254740993 > 9007199254740992.0, 0.0 / 0 >= 1, 1 < 'a'": "true false <nil>",
	} {
		result, err := Run(diamond(), query, nil, 10_000)
		if err != nil {
			t.Errorf("%s: %v", query, err)
		} else if got := summary(result); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestFailures(t *testing.T) {
	for query, want := range map[string]error{
		"RETURN 9223372036854775807 + 1":  ErrFault,
		"MATCH (a) RETURN 1 % (a.id - 5)": ErrFault,
		"RETURN size(range(1, 20000))":    ErrTooLong,
	} {
		if _, err := Run(diamond(), query, nil, 10_000); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", query, err, want)
		}
	}
}

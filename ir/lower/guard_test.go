package lower_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// Only the nodes 1 and 2 have relationships, so 6 / a.id fails only for a node that the patterns drop.
var pair = graph{nodes: 4, edges: []edge{{1, 2, 1}, {2, 1, 0}}}

func TestOnlyRowsThatReachAnExpressionMakeItFail(t *testing.T) {
	const most = "9223372036854775807"
	device := testdevice.Open(t, testdevice.Options{})
	for text, want := range map[string]any{
		"MATCH (a)-->() WHERE a.id + (" + most + " - 2) > 0 RETURN count(*)":                                        2,
		"MATCH (a)-->() WHERE 6 / a.id = 3 RETURN count(*)":                                                         1,
		"MATCH (a) WHERE a.id > 0 AND 6 / a.id = 3 RETURN count(*)":                                                 1,
		"MATCH (a)-[r]->() WHERE r.w > 5 AND a.id = 6 / (size([]) * 1) RETURN count(*)":                             0,
		"MATCH (a)-->(), (b)-->() WHERE 6 / b.id = a.id * 3 RETURN count(*)":                                        2,
		"MATCH (a) WHERE a.id > 0 AND EXISTS { (b)-->() WHERE 2 / b.id = 2 / a.id } RETURN count(*)":                2,
		"MATCH (a) WHERE EXISTS { (a)-[*]->(b) WHERE 6 / b.id = 3 } RETURN count(*)":                                2,
		"MATCH ({id: 1})-[rs*1..2]->({id: 2}) WHERE all(r IN rs WHERE 6 / r.w > 0) RETURN count(*)":                 1,
		"MATCH (a) RETURN sum(CASE WHEN a.id > 0 THEN size([(a)-[*0..1]->() | 6 / a.id]) END)":                      5,
		"MATCH (a) RETURN sum(coalesce(nullIf(a.id, 2), head(COLLECT { UNWIND [1] AS x RETURN sum(x) / a.id })))":   4,
		"MATCH (a) WHERE a.id = 0 OR COUNT { MATCH (a)-[*0..]->() RETURN 1 LIMIT 1 } = a.id / a.id RETURN count(*)": 4,
		"MATCH (a) RETURN sum(size([x IN range(1, a.id) | COUNT { MATCH (a)-[*0..]->() WHERE 6 / a.id > x }]))":     6,
	} {
		pair.compile(t, text).on(t, device).gives(t, oneRow(want))
	}
	for _, text := range []string{
		"MATCH (a)-[r]->() WHERE 6 / r.w > 0 RETURN count(*)",
		"MATCH (a {id: 6 / size([])})-->() RETURN count(*)",
		"MATCH (a)-->(), (b) WHERE 6 / b.id = a.id RETURN count(*)",
		"MATCH (a) WHERE NOT EXISTS { (a)-[*]->(b) WHERE 6 / (b.id - 1) = 9 } RETURN count(*)",
		"MATCH (a) WHERE a.id IN [x IN range(0, 20) | 6 / x] RETURN count(*)",
	} {
		if _, err := pair.compile(t, text).on(t, device).call(t.Context()); !errors.Is(err, runtime.ErrDivisionByZero) {
			t.Errorf("%s\ngot %v, want a division by zero", text, err)
		}
	}
}

func TestHashedListsKeepThreeValuedLogic(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	const tests = "UNWIND range(1, 200) AS i WITH l, [1, 2.0, 'a', null, 0.0 / 0.0, [1], 7][i % 7] AS x, i " +
		"WITH i, x IN l AS found WITH i, collect([found]) AS all RETURN all[0][0] ORDER BY i SKIP 6 LIMIT 7"
	for list, want := range map[string]string{
		"[x IN [1, 2] | x]":               "true true false null false false false",
		"[x IN [2.0, null] | x]":          "null true null null null null null",
		"[x IN [0.0 / 0.0] | x]":          "false false false null false false false",
		"[x IN ['a'] WHERE false]":        "false false false false false false false",
		"[[2], null][1] + [x IN [1] | x]": "null null null null null null null",
	} {
		graph{}.compile(t, "WITH "+list+" AS l "+tests, "hash l").on(t, device).givesInOrder(t, strings.Fields(want))
	}
}

func TestALongChainOfAlternativesIsALookup(t *testing.T) {
	var byKey, byName []string
	for i := range 10_000 {
		byKey, byName = append(byKey, fmt.Sprint("a.id = ", 3*i)), append(byName, fmt.Sprintf("a.name = 'n%d'", 50+i))
	}
	g, device, named := graph{nodes: 97}, testdevice.Open(t, testdevice.Options{}), 97-50
	g.compile(t, "MATCH (a) WHERE "+strings.Join(byKey, " OR ")+" RETURN count(*)", "look up").on(t, device).gives(t, oneRow(33))
	g.compile(t, "MATCH (a) WHERE "+strings.Join(byName, " OR ")+" RETURN count(*)", "IN items").on(t, device).gives(t, oneRow(named))
}

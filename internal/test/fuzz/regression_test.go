package fuzz

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// ring has the nodes A{id: 0} and on, each with an R to the next.
func ring(size int) trial {
	t := trial{Dataset: dataset.Dataset{Graph: &reference.Graph{}, Schema: dataset.Schema{
		Nodes: []dataset.Table{{Name: "A", Columns: []dataset.Column{{Name: dataset.Key, Declared: "INT64"}}}},
		Rels:  []dataset.Table{{Name: "R", Pairs: []dataset.Pair{{From: "A", To: "A"}}}},
	}}}
	for id := range int64(size) {
		t.Graph.Nodes = append(t.Graph.Nodes, &reference.Node{Labels: []string{"A"}, Properties: reference.Map{dataset.Key: id}})
	}
	for i, n := range t.Graph.Nodes {
		t.Graph.Rels = append(t.Graph.Rels, &reference.Rel{Type: "R", From: n, To: t.Graph.Nodes[(i+1)%size]})
	}
	return t
}

// TestPastFaults keeps what random queries have found, in a form that does not depend on the generator.
func TestPastFaults(t *testing.T) {
	for name, c := range map[string]struct {
		nodes int
		query string
		testdevice.Variant
	}{
		"a full fan's count wraps": {64, "MATCH ()-->() RETURN 1 AS x", testdevice.Variant{Tiny: true, Schedule: 1}},
		"the last window's kept objects are freed": {
			3, "MATCH () MATCH p = SHORTEST 3 (a)-->*()<--(b) RETURN p", testdevice.Variant{NoRewrites: true, Tiny: true},
		},
		"IS starts no pattern": {3, "RETURN size([(a IS A WHERE a.id > 0)-->() | 1]) AS x, size([(IS A)-->() | 1]) AS y", testdevice.Variant{}},
		"a test on each node meets a null start": {
			3, "OPTIONAL MATCH (a {id: 9}) MATCH p = (a)-[*]->() WHERE all(n IN nodes(p) WHERE COUNT { (n)<--() } > 0) RETURN p", testdevice.Variant{},
		},
		"COLLECT ignores ORDER BY": {5, "MATCH (a) RETURN COLLECT { MATCH (a)--(b) RETURN b.id ORDER BY b.id DESC } AS x", testdevice.Variant{}},
	} {
		trial := ring(c.nodes)
		trial.query = c.query
		if v := judge(t, trial, c.Variant); v.Outcome != campaign.Agreed {
			t.Errorf("%s: %s\n%s", name, v.Outcome, v.Detail)
		}
	}
}

// Without the lookup, a search between two nodes lists the paths to every node.
func TestKeysOfDifferentTypesAreLookedUp(t *testing.T) {
	compiled, err := querytest.Case{
		Schema: "CREATE NODE TABLE A(id INT64 PRIMARY KEY); CREATE NODE TABLE B(id STRING PRIMARY KEY);",
		Query:  "MATCH (a {id: 1}), (b {id: 'x'}) RETURN a, b",
	}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	if plan := compiled.Explain(gfqlc.StagePlan); strings.Contains(plan, "scan") {
		t.Errorf("the plan scans:\n%s", plan)
	}
}

package fuzz

import (
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestDifferenceAllowsOnlyWhatIsOpen(t *testing.T) {
	const tied = "UNWIND [2, 3, 4] AS x RETURN x ORDER BY x / 2"
	const bag = "UNWIND [1, 1, 2] AS x WITH x ORDER BY 0 RETURN collect(x)"
	for _, c := range []struct {
		query, column string
		allowed       bool
	}{
		{tied, "[3, 2, 4]", true},
		{tied, "[2, 4, 3]", false},
		{tied, "[2, 2, 4]", false},
		{tied, "[2, 3]", false},
		{tied, "[2, 3, 4.0]", false},
		{tied + " LIMIT 1", "[3]", true},
		{tied + " LIMIT 1", "[4]", false},
		{bag, "[[1, 2, 1]]", true},
		{bag, "[[1, 2, 2]]", false},
		{"UNWIND [1, 2] AS x RETURN collect(x)", "[[2, 1]]", false},
		{"UNWIND [0.1, 0.2] AS x RETURN sum(x)", "[0.3]", true},
		{"UNWIND [0.1, 0.2] AS x RETURN sum(x)", "[0.3001]", false},
		// The first wanted row admits both, and must give up the one that the second needs.
		{"UNWIND [1, 1.0] AS x RETURN min(x) AS y UNION ALL RETURN 1 AS y", "[1, 1.0]", true},
		{"UNWIND [1, 1.0] AS x RETURN min(x) AS y UNION ALL RETURN 1 AS y", "[1.0, 1.0]", false},
	} {
		column := answerOf(t, "RETURN "+c.column).Ties[0][0][0]
		rows := lists.Map(dataset.ToRuntime(column).List(), func(v runtime.Value) []runtime.Value { return []runtime.Value{v} })
		if problem := difference(answerOf(t, c.query), rows); (problem == "") != c.allowed {
			t.Errorf("%s with the rows %s: got %q, want allowed to be %v", c.query, c.column, problem, c.allowed)
		}
	}
}

func answerOf(t *testing.T, query string) *reference.Result {
	t.Helper()
	result, err := trial{Dataset: dataset.Dataset{Graph: &reference.Graph{}}, query: query}.answer()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSeedFixesTrial(t *testing.T) {
	for seed := range 20 {
		if first, second := drawTrial(seed, themes, false).String(), drawTrial(seed, themes, false).String(); first != second {
			t.Fatalf("seed %d gave\n%s\nand then\n%s", seed, first, second)
		}
	}
}

func TestShrinkKeepsOnlyTheCause(t *testing.T) {
	big := drawTrial(1, themes, false)
	big.query = "MATCH (a)-[r]->(b), (c) WHERE c.id IS NOT NULL\nRETURN DISTINCT a.id AS x, size([type(r)]) AS y ORDER BY x LIMIT 9"
	small := fuzzer.Shrink(big, time.Now().Add(time.Minute), func(t trial) bool {
		result, err := t.answer()
		return err == nil && len(result.Ties) > 0 && strings.Contains(t.query, "type(r)") && strings.Contains(t.query, "RETURN")
	})
	if want := "MATCH ()-[r]->()\nRETURN type(r) AS y"; small.query != want || len(small.Graph.Rels) != 1 || len(small.Graph.Nodes) > 2 {
		t.Errorf("got\n%s\nwant %q on one relationship", small, want)
	}
}

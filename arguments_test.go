package gfqlc_test

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

func TestAnIntegerArgumentStaysOneBesideOtherNumbers(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	for _, c := range []struct {
		query string
		value any
		want  string
	}{
		{"RETURN $x / 2 = 0.0", -1, "true"},
		{"RETURN sqrt($x / 2), $x", 3, "1.0 | 3"},
		{"MATCH (n) WHERE n.f > $x RETURN $x", -(1<<53 + 1), "-9007199254740993"},
		{"MATCH (n) WHERE n.f = $x RETURN $x / 2", 3, "1"},
		{"MATCH (n) WHERE n.d = $x RETURN $x / 2", 3, "1"},
		{"MATCH (n {id: $x}) RETURN $x / 2", 3, "1"},
		{"MATCH (n) WHERE n.id > $x RETURN $x / 2", -3, "-1"},
		{"MATCH (n) WHERE n.f IN $x RETURN $x[0] / 2", []any{3, 4}, "1"},
		{"MATCH (n) WHERE n.f IN $x RETURN $x[0] / 2, $x[1] / 2", []any{3, 4.5}, "1 | 2.25"},
		{"MATCH (n) WHERE n.s = $x RETURN $x.f / 2", map[string]any{"f": 3}, "1"},
	} {
		got := querytest.Case{
			Schema: "CREATE NODE TABLE N(id UINT64 PRIMARY KEY, f DOUBLE, d DECIMAL(10, 2), s STRUCT(f DOUBLE));",
			Data:   "CREATE (:N {id: 3, f: 3.0, d: 3.00, s: {f: 3.0}})",
			Query:  c.query, Params: map[string]any{"x": c.value},
		}.Must(t, device.Device).SortedLines()
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s with %v: got %q, want %s", c.query, c.value, got, c.want)
		}
	}
}

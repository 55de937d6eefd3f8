package logical

import (
	"math"
	"testing"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func TestEstimates(t *testing.T) {
	known, err := statistics.Parse(`{
		"nodes": {"Person": {"rows": 1000, "histograms": {
			"age":  {"share": 0.8, "bounds": [0, 20, 20, 40, 100]},
			"born": {"share": 1, "bounds": [0, 100]},
			"seen": {"share": 1, "bounds": [0, 36e9]}}}},
		"rels": {
			"KNOWS":  {"pairs": {"Person": {"Person": 2000}}, "degrees": {"Person": {"Person": {"out": 10, "in": 500, "through": 30}}}},
			"MOTHER": {"pairs": {"Person": {"Person": 500}}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	age := property(nodeA, "age", abi.Int64)
	before := func(name string, kind abi.Kind, id, text string) Op {
		written := &typed.Expr{Op: typed.OpString, Type: abi.Of(abi.String), Text: text}
		return compare(property(nodeA, name, kind), typed.OpLess, call(typed.Overload{ID: id, Result: abi.Of(kind)}, written))
	}
	for name, c := range map[string]struct {
		afterScan []Op
		rows      float64
	}{
		"below a frequent value": {[]Op{compare(age, typed.OpLess, Int(20))}, 200},
		"up to it":               {[]Op{compare(age, typed.OpLessEqual, Int(20))}, 400},
		"from it":                {[]Op{compare(age, typed.OpGreaterEqual, Int(20))}, 600},
		"literal first":          {[]Op{compare(Int(70), typed.OpLess, age)}, 100},
		"past the end":           {[]Op{compare(age, typed.OpGreater, Int(200))}, 1},
		"between":                {[]Op{compare(age, typed.OpGreater, Int(30)), compare(age, typed.OpLess, Int(31))}, 10},
		"a date":                 {[]Op{before("born", abi.Date, "date_string", "1970-01-11")}, 100},
		"a timestamp":            {[]Op{before("seen", abi.Timestamp, "timestamp_literal", "1970-01-01T02:00Z")}, 200},
		"no literal":             {[]Op{compare(age, typed.OpLess, Ref(intX))}, 1000 * guessFilter},
		"no histogram":           {[]Op{compare(property(nodeA, "id", abi.Int64), typed.OpLess, Int(1))}, 1000 * guessFilter},

		"one hop":       {[]Op{aToB(knows)}, 2000},
		"on":            {[]Op{aToB(knows), bToC(knows)}, 1000 * 30},
		"back":          {[]Op{aToB(knows), bToC(knows.Reversed())}, 1000 * 500},
		"a fork":        {[]Op{aToB(knows), &Expand{From: nodeA, Rel: relS, To: nodeC, Arms: knows}}, 1000 * 10},
		"either way":    {[]Op{aToB(knowsEither), bToC(knowsEither)}, 1000 * (10 + 500 + 2*30)},
		"another type":  {[]Op{aToB(mother), bToC(knows)}, 500 * 2},
		"no moments":    {[]Op{aToB(mother), bToC(mother)}, 500 * 0.5},
		"after merging": {[]Op{aToB(knows), &Group{Keys: []typed.Binding{{Var: nodeB, Expr: Ref(nodeB)}}}, bToC(knows)}, 2000 * 2},
		"a range":       {[]Op{&Repeat{From: nodeA, To: nodeB, Arms: knows, Min: 1, Max: 2}}, 2 * 1000 * 30},
	} {
		if got := catalog(known).Start().Then(scanA).Then(c.afterScan...).Rows; !(math.Abs(got/c.rows-1) < 1e-9) {
			t.Errorf("%s: got %g rows, want %g", name, got, c.rows)
		}
	}
}

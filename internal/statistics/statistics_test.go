package statistics_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/statistics"
)

func TestTextWithoutHistogramsOrDegreesIsRead(t *testing.T) {
	g, err := statistics.Parse(`{"nodes":{"P":{"rows":4,"equal":{"id":0.25}}},"rels":{"R":{"rows":2,"pairs":{"P":{"P":2}}}}}`)
	if err != nil || g.Nodes["P"].Equal["id"] != 0.25 || g.Rels["R"].Pairs["P"]["P"] != 2 {
		t.Errorf("got %+v, %v", g, err)
	}
}

func TestMalformedTextIsRefused(t *testing.T) {
	for table, want := range map[string]string{
		`{"rows": `:                   "invalid character",
		`{"rows": "many"}`:            "rows",
		`{"histograms": {"x": null}}`: "`T.x` needs two or more `bounds`",
		`{"histograms": {"x": {"share": 1, "bounds": [1]}}}`:      "`T.x` needs two or more `bounds`",
		`{"histograms": {"x": {"share": 1, "bounds": [2, 1]}}}`:   "ascending",
		`{"histograms": {"x": {"bounds": [1, 2]}}}`:               "`T.x` needs a `share`",
		`{"histograms": {"x": {"share": 1.5, "bounds": [1, 2]}}}`: "`T.x` needs a `share`",
		`{"degrees": {"A": {"B": {"in": -1}}}}`:                   "`T` from `A` to `B`",
		`{"degrees": {"A": {"B": {"out": 1e300}}}}`:               "`T` from `A` to `B`",
	} {
		if _, err := statistics.Parse(`{"rels": {"T": ` + table + `}}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", table, err, want)
		}
	}
}

func TestTheWidestBucketDoesNotOverflow(t *testing.T) {
	h := statistics.NewHistogram([]float64{math.Inf(1), math.Inf(-1)}, 2)
	if got := h.Below(math.MaxFloat64, false); !(got > 0 && got <= 1) {
		t.Errorf("got %g", got)
	}
}

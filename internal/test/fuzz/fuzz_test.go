package fuzz

import (
	"flag"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

var (
	flags    = campaign.NewFlags(420)
	patience = flag.Duration("patience", time.Hour, "the most time for one call, so that a few slow queries do not hold up a long run")
)

// TestRandomQueries compares the device with the reference. A seed fixes the schema, the graph, the query and the
// configuration, so processes can share a long run by taking different ranges:
//
//	go test ./internal/test/fuzz -v -run RandomQueries -timeout 0 -seed 1 -queries 10000
//	go test ./internal/test/fuzz -v -run RandomQueries -timeout 0 -seed 10001 -queries 10000
func TestRandomQueries(t *testing.T) {
	wanted := lists.Filter(themes, func(t theme) bool { return flags.Theme == "" || t.name == flags.Theme })
	if len(wanted) == 0 {
		t.Fatalf("-theme must be one of %s", commas(lists.Map(themes, func(t theme) string { return t.name })))
	}
	draw := func(seed int, v *testdevice.Variant) trial {
		return drawTrial(seed, wanted, v.NoRewrites || v.Skip != 0)
	}
	counts := fuzzer.Run(t, flags, draw, func(int, trial, campaign.Verdict) {})
	// A generator that drifts into queries that check nothing would pass for ever.
	if !t.Failed() && counts.Ran >= 200 && counts.Telling < counts.Ran*3/4 {
		t.Errorf("only %d of %d queries agreed on a telling result", counts.Telling, counts.Ran)
	}
}

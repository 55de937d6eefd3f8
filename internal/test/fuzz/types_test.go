package fuzz

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/die"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// TestRandomTypes is TestRandomQueries for decimals, times and the other types that are several words. It runs a
// fifth as many trials.
func TestRandomTypes(t *testing.T) {
	draw := func(seed int, _ *testdevice.Variant) trial {
		return rapid.Custom(func(t *rapid.T) trial { return dice{die.Die{T: t}}.typeTrial() }).Example(seed)
	}
	fewer := *flags
	fewer.Queries = max(1, flags.Queries/5)
	counts := fuzzer.Run(t, &fewer, draw, func(int, trial, campaign.Verdict) {})
	if !t.Failed() && counts.Ran >= 50 && counts.Telling < counts.Ran*3/4 {
		t.Errorf("only %d of %d queries agreed on a telling result", counts.Telling, counts.Ran)
	}
}

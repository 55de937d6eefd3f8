package chains

import (
	"maps"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

const (
	usualQueries = 440
	// leastCases is how often such a run must reach invalid chains, and each of the features.
	leastCases = 3
)

var flags = campaign.NewFlags(usualQueries)

// TestRandomChains compares the device with the reference. A seed fixes the schema, the graph, the query and the
// configuration, so processes can share a long run by taking different ranges:
//
//	go test ./internal/test/fuzz/chains -v -run RandomChains -timeout 0 -seed 1 -queries 10000
//	go test ./internal/test/fuzz/chains -v -run RandomChains -timeout 0 -seed 10001 -queries 10000
func TestRandomChains(t *testing.T) {
	wanted := lists.Filter(themes, func(about theme) bool { return flags.Theme == "" || about == theme(flags.Theme) })
	if len(wanted) == 0 {
		t.Fatalf("-theme must be one of %q", themes)
	}
	draw := func(seed int, v *testdevice.Variant) trial {
		trial := drawTrial(seed, wanted[seed%len(wanted)])
		// Without rewrites every trail is listed before it is filtered, which the reference's steps do not bound.
		v.NoRewrites = v.NoRewrites && (!trial.has(listsMatches) || !trial.has(hasRange))
		return trial
	}
	valid, reached := 0, map[string]int{}
	counts := fuzzer.Run(t, flags, draw, func(_ int, trial trial, v campaign.Verdict) {
		if trial.expected == expectAnswer {
			valid++
		}
		for name, shows := range features {
			if v.Telling && trial.has(shows) {
				reached[name]++
			}
		}
	})
	for _, name := range slices.Sorted(maps.Keys(features)) {
		t.Logf("%6d telling results with %s", reached[name], name)
	}
	// A generator that drifts into queries that check nothing would pass for ever, as would a compiler that refuses them.
	if !t.Failed() && valid >= 200 && counts.Telling < valid*3/4 {
		t.Errorf("only %d of %d valid chains agreed on an answer that is not empty", counts.Telling, valid)
	}
	if t.Failed() || flags.Theme != "" || flags.Queries < usualQueries {
		return
	}
	if counts.Outcomes[caught] < leastCases {
		t.Errorf("only %d invalid chains were reported", counts.Outcomes[caught])
	}
	for name := range features {
		if reached[name] < leastCases {
			t.Errorf("only %d chains with %s agreed on an answer that is not empty", reached[name], name)
		}
	}
}

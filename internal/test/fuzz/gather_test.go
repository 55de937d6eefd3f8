package fuzz

import (
	"testing"

	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/gathered"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// TestRandomGathering takes the flags of TestRandomQueries, and runs a fifth as many queries.
func TestRandomGathering(t *testing.T) {
	gathering, fewer := fuzzer, *flags
	fewer.Queries = (fewer.Queries + 4) / 5
	gathering.Judge = func(t testing.TB, trial trial, variant testdevice.Variant) campaign.Verdict {
		args := frames.Args{}
		for _, p := range trial.usedParams() {
			args[p.name] = dataset.ToRuntime(p.value)
		}
		return gathered.Judge(t, trial.Graph, gathered.Query{Text: frames.Text{Source: trial.source()}, Args: args, Answer: func(g *reference.Graph) (any, error) {
			trial.Graph = g
			return trial.answer()
		}}, variant)
	}
	draw := func(seed int, _ *testdevice.Variant) trial { return drawTrial(seed, themes, false) }
	if counts := gathering.Run(t, &fewer, draw, func(int, trial, campaign.Verdict) {}); counts.Ran >= 80 && counts.Telling < counts.Ran/10 {
		t.Errorf("only %d of %d queries gathered a part of their graph", counts.Telling, counts.Ran)
	}
}

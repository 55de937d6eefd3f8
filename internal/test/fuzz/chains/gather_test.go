package chains

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/gathered"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// TestRandomGathering takes the flags of TestRandomChains, and runs a fifth as many chains.
func TestRandomGathering(t *testing.T) {
	gathering, fewer := fuzzer, *flags
	fewer.Queries = (fewer.Queries + 4) / 5
	gathering.Judge = func(t testing.TB, trial trial, variant testdevice.Variant) campaign.Verdict {
		args := frames.Args{}
		for _, p := range trial.usedParams() {
			args[p.name] = dataset.ToRuntime(p.value)
		}
		name, source := trial.source()
		text := frames.Text{Source: source, JSON: strings.HasSuffix(name, ".json")}
		return gathered.Judge(t, gathered.Keyed(trial.Graph), gathered.Query{Text: text, Args: args, Answer: func(g *reference.Graph) (any, error) {
			trial.Graph = g
			return trial.answer()
		}}, variant)
	}
	valid := themes[:slices.Index(themes, themeMistakes)]
	draw := func(seed int, _ *testdevice.Variant) trial { return drawTrial(seed, valid[seed%len(valid)]) }
	if counts := gathering.Run(t, &fewer, draw, func(int, trial, campaign.Verdict) {}); counts.Ran >= 80 && counts.Telling < counts.Ran/10 {
		t.Errorf("only %d of %d chains gathered a part of their graph", counts.Telling, counts.Ran)
	}
}

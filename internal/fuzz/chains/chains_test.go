package chains

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const (
	usualQueries = 440
	// leastCases is how often such a run must reach invalid chains, and each of the features.
	leastCases = 3
)

var (
	queries    = flag.Int("queries", usualQueries, "how many random chains to run")
	firstSeed  = flag.Int("seed", 1, "the seed of the first chain; each of the others takes the next")
	onlyTheme  = flag.String("theme", "", "draw all chains around one theme, such as ranges")
	maxFaults  = flag.Int("faults", 1, "stop after this many different faults")
	shrinkTime = flag.Duration("shrink", 20*time.Second, "how long to shrink each fault")
	show       = flag.Bool("show", false, "print each trial before it runs, to find one that kills the process")
)

// TestRandomChains compares the device with the reference. A seed fixes the schema, the graph, the query and the
// configuration, so processes can share a long run by taking different ranges:
//
//	go test ./internal/fuzz/chains -v -run RandomChains -timeout 0 -seed 1 -queries 10000
//	go test ./internal/fuzz/chains -v -run RandomChains -timeout 0 -seed 10001 -queries 10000
func TestRandomChains(t *testing.T) {
	wanted := keep(themes, func(about theme) bool { return *onlyTheme == "" || about == theme(*onlyTheme) })
	if len(wanted) == 0 {
		t.Fatalf("-theme must be one of %q", themes)
	}
	testdevice.Driver(t, simt.Options{}) // keeps a GPU's context alive between trials
	counts := tally{outcomes: map[outcome]int{}, refusals: map[string]int{}, features: map[string]int{}}
	defer func() { t.Log(counts) }()
	var faults []verdict
	for seed := *firstSeed; seed < *firstSeed+*queries && len(faults) < *maxFaults; seed++ {
		about, c := wanted[seed%len(wanted)], testdevice.VariantOf(seed)
		trial := drawTrial(seed, about)
		// Without rewrites every trail is listed before it is filtered, which the reference's steps do not bound.
		c.NoRewrites = c.NoRewrites && (!trial.has(listsMatches) || !trial.has(hasRange))
		flags := fmt.Sprintf("-seed=%d -queries=1 -theme=%s", seed, about)
		if *show {
			fmt.Printf("%s: %+v\n%s\n", flags, c, trial)
		}
		v := judge(t, trial, c)
		counts.add(trial, v)
		if v.isFault() && (v.outcome == wrong || v.outcome == missed || !slices.ContainsFunc(faults, v.sameFault)) {
			faults = append(faults, v)
			t.Errorf("%s: %s", flags, reproduction(t, trial, c, v))
		}
	}
	// A generator that drifts into queries that check nothing would pass for ever, as would a compiler that refuses them.
	if !t.Failed() && counts.valid >= 200 && counts.nonEmpty < counts.valid*3/4 {
		t.Errorf("only %d of %d valid chains agreed on an answer that is not empty", counts.nonEmpty, counts.valid)
	}
	if t.Failed() || *onlyTheme != "" || *queries < usualQueries {
		return
	}
	if counts.outcomes[caught] < leastCases {
		t.Errorf("only %d invalid chains were reported", counts.outcomes[caught])
	}
	for name := range features {
		if counts.features[name] < leastCases {
			t.Errorf("only %d chains with %s agreed on an answer that is not empty", counts.features[name], name)
		}
	}
}

// reproduction shrinks a fault, and describes it.
func reproduction(t *testing.T, failing trial, c testdevice.Variant, v verdict) string {
	fails := func(failing trial, c testdevice.Variant) bool {
		again := judge(t, failing, c)
		if !again.sameFault(v) {
			return false
		}
		v = again
		return true
	}
	if fails(failing, testdevice.Variant{}) {
		c = testdevice.Variant{}
	}
	failing = shrink(failing, time.Now().Add(*shrinkTime), func(smaller trial) bool { return fails(smaller, c) })
	return fmt.Sprintf("%s with %+v\n%s-- fault --\n%s", v.outcome, c, failing, v.detail)
}

type tally struct {
	ran, valid, nonEmpty int
	outcomes             map[outcome]int
	refusals, features   map[string]int
}

func (t *tally) add(trial trial, v verdict) {
	t.ran++
	t.outcomes[v.outcome]++
	if trial.expected == expectAnswer {
		t.valid++
	}
	if v.nonEmpty {
		t.nonEmpty++
		for name, shows := range features {
			if trial.has(shows) {
				t.features[name]++
			}
		}
	}
	if v.outcome == unsupported {
		t.refusals[v.headline()]++
	}
}

func (t tally) String() string {
	lines := []string{
		fmt.Sprintf("%d chains ran, %d of them valid", t.ran, t.valid),
		fmt.Sprintf("%6d agreed, %d on an answer that is not empty", t.outcomes[agreed], t.nonEmpty),
	}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		lines = append(lines, fmt.Sprintf("%12d with %s", t.features[name], name))
	}
	for _, o := range slices.Sorted(maps.Keys(t.outcomes)) {
		if o != agreed && o != unsupported {
			lines = append(lines, fmt.Sprintf("%6d %s", t.outcomes[o], o))
		}
	}
	lines = append(lines, fmt.Sprintf("%6d %s", t.outcomes[unsupported], unsupported))
	for _, reason := range slices.Sorted(maps.Keys(t.refusals)) {
		lines = append(lines, fmt.Sprintf("%12d %s", t.refusals[reason], reason))
	}
	return strings.Join(lines, "\n")
}

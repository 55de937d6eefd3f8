package fuzz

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

var (
	queries    = flag.Int("queries", 420, "how many random queries to run")
	firstSeed  = flag.Int("seed", 1, "the seed of the first query; each of the others takes the next")
	onlyTheme  = flag.String("theme", "", "draw all queries around one theme, such as reach")
	maxFaults  = flag.Int("faults", 1, "stop after this many different faults")
	shrinkTime = flag.Duration("shrink", 20*time.Second, "how long to shrink each fault")
	show       = flag.Bool("show", false, "print each trial before it runs, to find one that kills the process")
)

// TestRandomQueries compares the device with the reference. A seed fixes the schema, the graph, the query and the
// configuration, so processes can share a long run by taking different ranges:
//
//	go test ./internal/fuzz -v -run RandomQueries -timeout 0 -seed 1 -queries 10000
//	go test ./internal/fuzz -v -run RandomQueries -timeout 0 -seed 10001 -queries 10000
func TestRandomQueries(t *testing.T) {
	wanted := filter(themes, func(t theme) bool { return *onlyTheme == "" || t.name == *onlyTheme })
	if len(wanted) == 0 {
		t.Fatalf("-theme must be one of %s", commas(convert(themes, func(t theme) string { return t.name })))
	}
	testdevice.Driver(t, simt.Options{}) // keeps a GPU's context alive between trials
	counts := tally{outcomes: map[outcome]int{}, refusals: map[string]int{}}
	defer func() { t.Log(counts) }()
	var faults []verdict
	for seed := *firstSeed; seed < *firstSeed+*queries && len(faults) < *maxFaults; seed++ {
		c := testdevice.VariantOf(seed)
		trial := drawTrial(seed, wanted, c.NoRewrites)
		flags := fmt.Sprintf("-seed=%d -queries=1 -theme=%s", seed, *onlyTheme)
		if *show {
			fmt.Printf("%s: %+v\n%s\n", flags, c, trial)
		}
		v := judge(t, trial, c)
		counts.add(v)
		if v.outcome == exploded {
			t.Logf("%s: %s\n%s\n%s", flags, v.outcome, trial.query, v.detail)
		}
		if v.isFault() && (v.outcome == wrong || !slices.ContainsFunc(faults, v.sameFault)) {
			faults = append(faults, v)
			t.Errorf("%s: %s", flags, reproduction(t, trial, c, v))
		}
	}
	// A hang looks the same, and would be more common.
	if n := counts.outcomes[exploded]; n*1000 > counts.ran {
		t.Errorf("%d of %d queries %s", n, counts.ran, exploded)
	}
	// A generator that drifts into queries that check nothing would pass for ever.
	if !t.Failed() && counts.ran >= 200 && counts.telling < counts.ran*3/4 {
		t.Errorf("only %d of %d queries agreed on a telling result", counts.telling, counts.ran)
	}
}

// reproduction shrinks a fault, and describes it.
func reproduction(t *testing.T, failing trial, c testdevice.Variant, v verdict) string {
	fails := func(failing trial, c testdevice.Variant) bool {
		again := judge(t, failing, c)
		if again.sameFault(v) {
			v = again
		}
		return again.sameFault(v)
	}
	deadline := time.Now().Add(*shrinkTime)
	for _, simplify := range []func(*testdevice.Variant){
		func(c *testdevice.Variant) { c.Schedule = 0 },
		func(c *testdevice.Variant) { c.Tiny = false },
		func(c *testdevice.Variant) { c.Workers = false },
		func(c *testdevice.Variant) { c.Blocks, c.Threads = 0, 0 },
	} {
		plainer := c
		if simplify(&plainer); plainer != c && time.Now().Before(deadline) && fails(failing, plainer) {
			c = plainer
		}
	}
	failing = shrink(failing, deadline, func(smaller trial) bool { return fails(smaller, c) })
	return fmt.Sprintf("%s with %+v\n%s-- fault --\n%s", v.outcome, c, failing, v.detail)
}

type tally struct {
	ran      int
	outcomes map[outcome]int
	// nonEmpty counts the agreed results that have rows, and telling those of them that are not blank.
	nonEmpty, telling int
	refusals          map[string]int
}

func (t *tally) add(v verdict) {
	t.ran++
	t.outcomes[v.outcome]++
	t.nonEmpty += when(v.rows > 0, 1)
	t.telling += when(v.rows > 0 && !v.blank, 1)
	if v.outcome == unsupported {
		t.refusals[v.headline()]++
	}
}

func (t tally) String() string {
	lines := []string{
		fmt.Sprintf("%d queries ran", t.ran),
		fmt.Sprintf("%6d agreed: %d with rows, %d with more than nulls, zeros and empty lists", t.outcomes[agreed], t.nonEmpty, t.telling),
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

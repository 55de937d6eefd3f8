// Package campaign runs a fuzzer over a range of seeds: it judges each trial, counts the outcomes and shrinks the faults.
package campaign

import (
	"flag"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// Flags say what to run.
type Flags struct {
	Queries int
	// Theme is empty for all themes.
	Theme string

	seed, faults int
	shrink       time.Duration
	show         bool
}

// NewFlags declares the flags of a test that usually runs so many queries.
func NewFlags(queries int) *Flags {
	f := new(Flags)
	flag.IntVar(&f.Queries, "queries", queries, "how many random queries to run")
	flag.StringVar(&f.Theme, "theme", "", "draw all queries around one theme")
	flag.IntVar(&f.seed, "seed", 1, "the seed of the first query; each of the others takes the next")
	flag.IntVar(&f.faults, "faults", 1, "stop after this many different faults")
	flag.DurationVar(&f.shrink, "shrink", 20*time.Second, "how long to shrink each fault")
	flag.BoolVar(&f.show, "show", false, "print each trial before it runs, to find one that kills the process")
	return f
}

// Fuzzer works on trials of a type T, each a query with all that it needs to run.
type Fuzzer[T fmt.Stringer] struct {
	// Judge runs a trial on a new device.
	Judge func(testing.TB, T, testdevice.Variant) Verdict
	// Data points to a trial's dataset.
	Data func(*T) *dataset.Dataset
	// QueryEdits lists ways to make a trial's query smaller.
	QueryEdits func(T) []func(*T)
}

// Run judges the trial that draw gives for each seed, and shows the verdict to observe. Draw may change the variant.
func (f Fuzzer[T]) Run(t *testing.T, flags *Flags, draw func(seed int, v *testdevice.Variant) T, observe func(seed int, trial T, v Verdict)) Tally {
	testdevice.Driver(t, simt.Options{}) // keeps a GPU's context alive between trials
	counts := Tally{Outcomes: map[Outcome]int{}, refusals: map[string]int{}}
	defer func() { t.Log(counts) }()
	var faults []Verdict
	for seed := flags.seed; seed < flags.seed+flags.Queries && len(faults) < flags.faults; seed++ {
		variant := testdevice.VariantOf(seed)
		trial := draw(seed, &variant)
		again := fmt.Sprintf("-seed=%d -queries=1 -theme=%s", seed, flags.Theme)
		if flags.show {
			fmt.Printf("%s: %+v\n%s\n", again, variant, trial)
		}
		v := f.judge(t, trial, variant)
		counts.add(v)
		observe(seed, trial, v)
		if v.IsExhausted() {
			t.Logf("%s: %s with %+v: %s", again, v.Outcome, variant, v.Detail)
		}
		// Nothing tells one wrong answer or missed flaw from another, so each counts.
		if v.IsFault() && (v.Outcome == Wrong || v.Outcome == Missed || !slices.ContainsFunc(faults, v.sameFault)) {
			faults = append(faults, v)
			t.Errorf("%s: %s", again, f.reproduction(t, trial, variant, v, time.Now().Add(flags.shrink)))
		}
	}
	// A hang or a leak looks the same as a costly trial, but would be more common.
	if n := counts.Outcomes[TimedOut] + counts.Outcomes[OutOfMemory]; n > 1+counts.Ran/500 {
		t.Errorf("%d of %d trials ran out of time or memory, which is too many to be chance", n, counts.Ran)
	}
	return counts
}

func (f Fuzzer[T]) judge(t testing.TB, trial T, variant testdevice.Variant) (v Verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			v = Verdict{Outcome: Crashed, Detail: fmt.Sprintf("%v\n%s", cause, debug.Stack())}
		}
	}()
	return f.Judge(t, trial, variant)
}

// Tally counts verdicts.
type Tally struct {
	Ran, Telling int
	Outcomes     map[Outcome]int
	refusals     map[string]int
}

func (t *Tally) add(v Verdict) {
	t.Ran++
	t.Outcomes[v.Outcome]++
	if v.Telling {
		t.Telling++
	}
	if v.Outcome == Unsupported {
		t.refusals[v.headline()]++
	}
}

func (t Tally) String() string {
	lines := []string{
		fmt.Sprintf("%d queries ran", t.Ran),
		fmt.Sprintf("%6d agreed, %d on a telling result", t.Outcomes[Agreed], t.Telling),
	}
	for _, o := range slices.Sorted(maps.Keys(t.Outcomes)) {
		if o != Agreed && o != Unsupported {
			lines = append(lines, fmt.Sprintf("%6d %s", t.Outcomes[o], o))
		}
	}
	lines = append(lines, fmt.Sprintf("%6d %s", t.Outcomes[Unsupported], Unsupported))
	for _, reason := range slices.Sorted(maps.Keys(t.refusals)) {
		lines = append(lines, fmt.Sprintf("%12d %s", t.refusals[reason], reason))
	}
	return strings.Join(lines, "\n")
}

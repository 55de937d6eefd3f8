package campaign

import (
	"fmt"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// reproduction shrinks a fault, and describes it.
func (f Fuzzer[T]) reproduction(t testing.TB, failing T, variant testdevice.Variant, v Verdict, deadline time.Time) string {
	fails := func(trial T, variant testdevice.Variant) bool {
		again := f.judge(t, trial, variant)
		if !again.sameFault(v) {
			return false
		}
		v = again
		return true
	}
	for _, simplify := range []func(*testdevice.Variant){
		func(v *testdevice.Variant) { v.Schedule = 0 },
		func(v *testdevice.Variant) { v.Tiny = false },
		func(v *testdevice.Variant) { v.Workers = false },
		func(v *testdevice.Variant) { v.Blocks, v.Threads = 0, 0 },
		func(v *testdevice.Variant) { v.NoRewrites = false },
		func(v *testdevice.Variant) { v.Skip = 0 },
		func(v *testdevice.Variant) { v.Window = 0 },
	} {
		plainer := variant
		if simplify(&plainer); plainer != variant && time.Now().Before(deadline) && fails(failing, plainer) {
			variant = plainer
		}
	}
	failing = f.Shrink(failing, deadline, func(smaller T) bool { return fails(smaller, variant) })
	return fmt.Sprintf("%s with %+v\n%s-- fault --\n%s", v.Outcome, variant, failing, v.Detail)
}

// Shrink edits a trial for as long as it fails, or until a deadline. Editing the query and the data gets much
// further than shrinking the random draws, where most changes give another query altogether. An edit may make the
// query invalid, so fails must accept only the kind of failure that it began with.
func (f Fuzzer[T]) Shrink(trial T, deadline time.Time, fails func(T) bool) T {
	kinds := []func(T) []func(*T){f.QueryEdits, f.dataEdits(dataset.Dataset.GraphEdits), f.dataEdits(dataset.Dataset.SchemaEdits)}
	for progress := true; progress; {
		progress = false
		for _, list := range kinds {
			for edits, i := list(trial), 0; i < len(edits) && time.Now().Before(deadline); {
				smaller := trial
				if edits[i](&smaller); fails(smaller) {
					trial, edits, progress = smaller, list(smaller), true
				} else {
					i++
				}
			}
		}
	}
	return trial
}

// dataEdits turns the edits of a dataset into those of a trial.
func (f Fuzzer[T]) dataEdits(list func(dataset.Dataset) []func(*dataset.Dataset)) func(T) []func(*T) {
	return func(trial T) []func(*T) {
		return lists.Map(list(*f.Data(&trial)), func(edit func(*dataset.Dataset)) func(*T) {
			return func(trial *T) { edit(f.Data(trial)) }
		})
	}
}

package campaign

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestExhaustionIsCountedAndNoFault(t *testing.T) {
	for cause, want := range map[error]Outcome{context.DeadlineExceeded: TimedOut, runtime.ErrOutOfMemory: OutOfMemory} {
		f := Fuzzer[time.Month]{Judge: func(testing.TB, time.Month, testdevice.Variant) Verdict {
			return Failure(fmt.Errorf("call: %w", cause))
		}}
		draw := func(int, *testdevice.Variant) time.Month { return time.May }
		if counts := f.Run(t, &Flags{Queries: 1, faults: 1}, draw, func(int, time.Month, Verdict) {}); counts.Outcomes[want] != 1 {
			t.Errorf("%v is counted as %v", cause, counts)
		}
	}
	if v := Failure(errors.New("illegal address")); !v.IsFault() {
		t.Errorf("another error gives %+v", v)
	}
}

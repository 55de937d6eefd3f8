package campaign

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
)

// Outcome is how a trial ended.
type Outcome string

// The outcomes that are no fault. A fuzzer may have more.
const (
	Agreed      Outcome = "agreed"
	BothFailed  Outcome = "failed at run time on both sides"
	Undecided   Outcome = "had an answer that the reference cannot check"
	Unsupported Outcome = "were refused as unsupported"
	// The steps of the reference bound the work in the written order only. Another order can meet exponentially more.
	TimedOut    Outcome = "timed out"
	OutOfMemory Outcome = "ran out of memory"
)

// The faults.
const (
	Wrong     Outcome = "WRONG ANSWER"
	Rejected  Outcome = "CALLED INVALID"
	Missed    Outcome = "FLAW NOT REPORTED AS SUCH"
	Crashed   Outcome = "CRASHED"
	Failed    Outcome = "FAILED TO RUN"
	Malformed Outcome = "FAILED IN THE REFERENCE"
)

// Verdict is an outcome with its evidence.
type Verdict struct {
	Outcome Outcome
	// Detail opens with a line that tells faults of one outcome apart, unless the answer is wrong.
	Detail string
	// Telling is set if both sides agreed on more than a query gives when it matches nothing.
	Telling bool
}

// Failure is the verdict on an error that the query itself gives no reason for.
func Failure(err error) Verdict {
	v := Verdict{Outcome: Failed, Detail: err.Error()}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		v.Outcome = TimedOut
	case errors.Is(err, runtime.ErrOutOfMemory):
		v.Outcome = OutOfMemory
	}
	return v
}

// IsExhausted reports whether the trial ended for lack of time or memory.
func (v Verdict) IsExhausted() bool { return v.Outcome == TimedOut || v.Outcome == OutOfMemory }

// IsFault reports whether the verdict fails the test.
func (v Verdict) IsFault() bool {
	return slices.Contains([]Outcome{Wrong, Rejected, Missed, Crashed, Failed, Malformed}, v.Outcome)
}

func (v Verdict) sameFault(w Verdict) bool {
	return v.Outcome == w.Outcome && (v.Outcome == Wrong || v.headline() == w.headline())
}

// headline leaves out what changes as a trial shrinks: numbers and JSON paths.
func (v Verdict) headline() string {
	line, _, _ := strings.Cut(v.Detail, "\n")
	line, _, _ = strings.Cut(line, ", at `$")
	return numbers.ReplaceAllString(line, "#")
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+`)

// Mismatch words a wrong answer, with the first rows of each side.
func Mismatch(problem string, got, want []string) string {
	excerpt := func(lines []string) string {
		const most = 20
		if len(lines) > most {
			lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
		}
		return strings.Join(lines, "\n")
	}
	return fmt.Sprintf("%s\n-- got --\n%s\n-- want --\n%s", problem, excerpt(got), excerpt(want))
}

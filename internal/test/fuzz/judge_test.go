package fuzz

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

const oneFailed campaign.Outcome = "failed in the reference, in work that the kernel left out"

var fuzzer = campaign.Fuzzer[trial]{Judge: judge, QueryEdits: queryEdits, Data: func(t *trial) *dataset.Dataset { return &t.Dataset }}

// judge runs a trial on a new device, twice, so that the second call meets what the first left in memory.
func judge(t testing.TB, trial trial, c testdevice.Variant) (v campaign.Verdict) {
	want, wantErr := trial.answer()
	if wantErr != nil && (!trial.fallible || !errors.Is(wantErr, reference.ErrFault)) {
		return campaign.Verdict{Outcome: campaign.Malformed, Detail: wantErr.Error()}
	}
	compiled, err := trial.testCase(c).Compile()
	if errors.Is(err, runtime.ErrUnsupported) {
		return campaign.Verdict{Outcome: campaign.Unsupported, Detail: err.Error()}
	} else if err != nil {
		return campaign.Verdict{Outcome: campaign.Rejected, Detail: err.Error()}
	}
	device, closeDevice := c.Open(t)
	defer closeDevice()
	for range 2 {
		ctx, cancel := context.WithTimeout(t.Context(), min(c.Timeout(), *patience))
		got, err := compiled.Run(ctx, device.Device)
		cancel()
		if v = weigh(trial, want, got, err); v.IsFault() || v.IsExhausted() {
			v.Detail += "\n-- plan --\n" + compiled.Explain(gfqlc.StagePlan)
			break
		}
	}
	return v
}

// weigh compares two answers. Want is nil if the reference met a run-time error.
func weigh(trial trial, want *reference.Result, got *querytest.Table, err error) campaign.Verdict {
	excused := trial.fallible && slices.ContainsFunc(
		[]error{runtime.ErrOverflow, runtime.ErrDivisionByZero, runtime.ErrType, runtime.ErrArgument},
		func(class error) bool { return errors.Is(err, class) })
	switch _, isFault := errors.AsType[*runtime.Fault](err); {
	case err != nil && (!isFault || !excused):
		return campaign.Failure(err)
	case err != nil && want == nil:
		return campaign.Verdict{Outcome: campaign.BothFailed}
	case err != nil:
		return campaign.Verdict{Outcome: campaign.Failed, Detail: "only the kernel fails: " + err.Error()}
	case want == nil:
		return campaign.Verdict{Outcome: oneFailed}
	case !slices.Equal(got.Columns, want.Columns):
		return campaign.Verdict{Outcome: campaign.Wrong, Detail: fmt.Sprintf("got the columns %q, want %q", got.Columns, want.Columns)}
	case want.Arbitrary:
		return campaign.Verdict{Outcome: campaign.Undecided}
	}
	if problem := difference(want, got.Rows); problem != "" {
		wanted := lists.Map(slices.Concat(want.Ties...), describeRow)
		return campaign.Verdict{Outcome: campaign.Wrong, Detail: campaign.Mismatch(problem, got.Lines(), wanted)}
	}
	return campaign.Verdict{Outcome: campaign.Agreed, Telling: !isBlank(want)}
}

func (t trial) testCase(c testdevice.Variant) querytest.Case {
	params := map[string]any{}
	for _, p := range t.usedParams() {
		params[p.name] = dataset.ToRuntime(p.value)
	}
	return querytest.Case{
		Schema: t.Schema.String(), Fill: t.Fill, Query: t.source(), Params: params, Lenient: t.lenient, NoRewrites: c.NoRewrites,
		SkipPasses: c.SkipPasses(gfqlc.Passes()), Misled: c.Misled, Lifted: c.Lifted,
	}
}

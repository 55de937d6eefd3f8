package chains

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	oracle "github.com/gfqlc/gfqlc/internal/test/reference/chains"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

const (
	caught   campaign.Outcome = "had a flaw, which was reported"
	survived campaign.Outcome = "were damaged, and crashed nothing"
)

var fuzzer = campaign.Fuzzer[trial]{Judge: judge, QueryEdits: queryEdits, Data: func(t *trial) *dataset.Dataset { return &t.Dataset }}

func judge(t testing.TB, trial trial, c testdevice.Variant) (v campaign.Verdict) {
	args := map[string]runtime.Value{}
	for _, p := range trial.usedParams() {
		args[p.name] = dataset.ToRuntime(p.value)
	}
	name, text := trial.source()
	program, err := querytest.CompileMisled(
		[]gfqlc.Source{{Name: "schema.gfql", Text: trial.Schema.String()}, {Name: name, Text: text}},
		gfqlc.Options{Lenient: trial.lenient, NoRewrites: c.NoRewrites, SkipPasses: c.SkipPasses(gfqlc.Passes()), Args: args}, c.Misled)
	diags, diagnosed := errors.AsType[diag.List](err)
	mistakes := lists.Filter(diags, func(d *diag.Diagnostic) bool { return d.Code != diag.UnsupportedFeature })
	impossible := len(mistakes) > 0 && !trial.lenient &&
		!slices.ContainsFunc(mistakes, func(d *diag.Diagnostic) bool { return d.Code != diag.ImpossiblePattern })
	switch refused := errors.Is(err, runtime.ErrUnsupported); {
	case err != nil && !diagnosed:
		return campaign.Verdict{Outcome: campaign.Crashed, Detail: err.Error()}
	case trial.expected == expectNoCrash:
		return campaign.Verdict{Outcome: survived}
	case impossible:
		return judgeImpossible(t, trial, c, err)
	case trial.expected == expectError && err != nil && !refused, trial.expected == expectRefusal && refused:
		return campaign.Verdict{Outcome: caught}
	case trial.expected != expectAnswer:
		return campaign.Verdict{Outcome: campaign.Missed, Detail: fmt.Sprintf("the error is: %v", err)}
	case refused:
		return campaign.Verdict{Outcome: campaign.Unsupported, Detail: err.Error()}
	case err != nil:
		return campaign.Verdict{Outcome: campaign.Rejected, Detail: err.Error()}
	}

	want, wantErr := trial.answer()
	if isUndecided(wantErr) {
		return campaign.Verdict{Outcome: campaign.Undecided}
	} else if wantErr != nil && !errors.Is(wantErr, reference.ErrFault) {
		return campaign.Verdict{Outcome: campaign.Malformed, Detail: wantErr.Error()}
	}
	device, closeDevice := c.Open(t)
	defer closeDevice()
	ctx, cancel := context.WithTimeout(t.Context(), c.Timeout())
	defer cancel()
	graph, err := trial.load(ctx, program, device.Device)
	if err != nil {
		return campaign.Failure(err)
	}
	defer graph.Close()
	var query querytest.Callable = program.Queries()[0]
	if c.Lifted {
		if query, err = querytest.Lift(program, gfqlc.Source{Name: name, Text: text}, args); err != nil {
			return campaign.Verdict{Outcome: campaign.Rejected, Detail: err.Error()}
		}
	}
	for range 2 { // the second call meets what the first left in memory
		result, err := query.Call(ctx, graph, args)
		if v = weigh(want, wantErr, result, err); v.IsFault() || v.IsExhausted() {
			break
		}
	}
	return v
}

// judgeImpossible takes a trial in which strict checking found a step that no table can take. The generator does not
// avoid those, so the claim is tested where the answer can show it, and the query then runs leniently.
func judgeImpossible(t testing.TB, trial trial, c testdevice.Variant, claim error) campaign.Verdict {
	if trial.expected != expectAnswer {
		return campaign.Verdict{Outcome: campaign.Undecided}
	}
	steps, _ := trial.query.Get("chain").([]any)
	onlyWalks := len(steps) > 0 && !slices.ContainsFunc(steps, func(step any) bool { return step.(object).Tag() == "Call" })
	if want, _ := trial.answer(); onlyWalks && !isEmpty(want) {
		return campaign.Verdict{Outcome: campaign.Rejected, Detail: claim.Error()}
	}
	trial.lenient = true
	return judge(t, trial, c)
}

// weigh compares two answers, and closes the result.
func weigh(want oracle.Result, wantErr error, result *runtime.Result, err error) campaign.Verdict {
	if _, isFault := errors.AsType[*runtime.Fault](err); isFault && wantErr != nil {
		return campaign.Verdict{Outcome: campaign.BothFailed}
	} else if err != nil {
		return campaign.Failure(err)
	}
	defer result.Close()
	if wantErr != nil {
		return campaign.Verdict{Outcome: campaign.Wrong, Detail: "got an answer, want a " + wantErr.Error()}
	}
	if problem := difference(want, querytest.Copy(result)); problem != "" {
		return campaign.Verdict{Outcome: campaign.Wrong, Detail: problem}
	}
	return campaign.Verdict{Outcome: campaign.Agreed, Telling: !isEmpty(want)}
}

func (t trial) load(ctx context.Context, program *gfqlc.Program, device *runtime.Device) (*runtime.Graph, error) {
	b, err := runtime.NewBuilder(program.Schema(), runtime.ForQueries(program.Queries()[0].Runtime()))
	if err == nil {
		err = t.Fill(b)
	}
	if err != nil {
		return nil, err
	}
	return b.Build(ctx, device)
}

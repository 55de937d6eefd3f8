package gfqlc_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const profiledBlocks = 3

// profileOnCrowd also requires the result to be that of a plain call.
func profileOnCrowd(t *testing.T, options testdevice.Options, query string) *gfqlc.Profile {
	t.Helper()
	compiled, err := querytest.Case{Schema: crowdSchema, Data: crowd(), Query: query}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	options.Blocks, options.Threads = profiledBlocks, 64
	graph, err := compiled.Load(t.Context(), testdevice.Open(t, options).Device)
	if err != nil {
		t.Fatal(err)
	}
	profiled, profile, err := compiled.Profile(t.Context(), graph, nil)
	got := outcome(query, profiled, err)
	plain, plainErr := compiled.Call(t.Context(), graph, nil)
	if diff := cmp.Diff(outcome(query, plain, plainErr), got); diff != "" || err != nil {
		t.Fatalf("%s: %v\n%s", query, err, diff)
	}
	return profile
}

func taskWith(t *testing.T, profile *gfqlc.Profile, step string) gfqlc.TaskProfile {
	t.Helper()
	for _, task := range profile.Tasks {
		if slices.ContainsFunc(task.Steps, func(s string) bool { return strings.HasPrefix(s, step) }) {
			return task
		}
	}
	t.Fatalf("no task has the step %q:\n%s", step, profile)
	return gfqlc.TaskProfile{}
}

func TestProfileCountsRows(t *testing.T) {
	for name, options := range map[string]testdevice.Options{
		"solo":    {CPU: simt.Options{Check: true, Seed: 1}},
		"posted":  {CPU: simt.Options{Check: true, Seed: 2}, Solo: new(0)},
		"regrown": {Arena: 64, Heap: 64, Output: 64},
	} {
		t.Run(name, func(t *testing.T) {
			profile := profileOnCrowd(t, options, "MATCH (a:P)-[k:K]->(b) WHERE k.w < 40 RETURN k.w AS w, a ORDER BY w LIMIT 7")
			for step, want := range map[string][2]int64{"scan": {crowdSize, crowdSize}, "filter": {2 * crowdSize, 40}, "write": {7, 7}} {
				task := taskWith(t, profile, step)
				if task.RowsIn != runtime.Some(want[0]) || task.RowsOut != runtime.Some(want[1]) || task.Runs != 1 {
					t.Errorf("%s: want %v rows in one run:\n%s", step, want, profile)
				}
				if posted := task.Posted == 1; posted != (options.Solo != nil) {
					t.Errorf("%s was posted %d times", step, task.Posted)
				}
				if task.Time < 0 || task.Time > profile.Total || !strings.HasPrefix(task.Source, "query.gfql:1:") {
					t.Errorf("%s takes %v of %v, at %q", step, task.Time, profile.Total, task.Source)
				}
			}
			if profile.Total <= 0 || profile.Coordinator > profile.Total {
				t.Errorf("the coordinator takes %v of %v", profile.Coordinator, profile.Total)
			}
		})
	}
}

func TestProfileOfEveryKindOfTask(t *testing.T) {
	for _, query := range []string{
		"RETURN 1",
		"MATCH (a:P {id: 1}) RETURN a",
		"MATCH (a:P)-[:K]->(b) RETURN a.name AS name, collect(DISTINCT b.age) IS NULL, count(*) ORDER BY name",
		"MATCH (:P {id: 1})-[:K*]->(b) RETURN count(DISTINCT b)",
		"MATCH p = shortestPath((a:P)-[:K*]-(b:P)) WHERE a.id < b.id RETURN sum(length(p))",
		"MATCH (a:P), (b:P) WHERE a.age = b.age RETURN count(*)",
	} {
		profileOnCrowd(t, testdevice.Options{CPU: simt.Options{Check: true, Seed: 3}, Solo: new(0)}, query)
	}
}

// Each level of a walk along a line is a run of its own, so a long line overflows the first log.
func TestProfileOfALongLoop(t *testing.T) {
	const length = 3000
	compiled, err := querytest.Case{
		Schema: "CREATE NODE TABLE N(id INT64 PRIMARY KEY); CREATE REL TABLE E(FROM N TO N);",
		Query:  "MATCH p = (:N {id: 0})-[*]->() RETURN max(length(p))",
		Fill: func(b *runtime.Builder) error {
			nodes, edges := b.Nodes("N"), b.Relationships("E", "N", "N")
			for i := range length + 1 {
				nodes.Column("id").Append(runtime.IntValue(i))
				if i > 0 {
					edges.Source().Append(runtime.IntValue(i - 1))
					edges.Target().Append(runtime.IntValue(i))
				}
			}
			nodes.EndRows(length + 1)
			edges.EndRows(length)
			return nil
		},
	}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	device := testdevice.Open(t, testdevice.Options{})
	graph, err := compiled.Load(t.Context(), device.Device)
	if err != nil {
		t.Fatal(err)
	}
	result, profile, err := compiled.Profile(t.Context(), graph, nil)
	if got := outcome("RETURN", result, err); got[0] != fmt.Sprint(length) {
		t.Fatal(got)
	}
	runs := 0
	for _, task := range profile.Tasks {
		runs += task.Runs
	}
	if events := len(readTrace(t, profile)); runs < length || events <= 1<<13 {
		t.Errorf("%d runs and %d events:\n%s", runs, events, profile)
	}
}

func TestProfileNeedsEveryParameter(t *testing.T) {
	compiled, err := querytest.Case{Query: "RETURN $n + 1", Params: map[string]any{"n": 1}}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := compiled.Profile(t.Context(), nil, nil); !errors.Is(err, runtime.ErrArgument) {
		t.Error(err)
	}
}

type traceItem struct {
	Ph, Name string
	Tid      int
	TS, Dur  float64
	Args     struct{ Name string }
}

func readTrace(t *testing.T, profile *gfqlc.Profile) []traceItem {
	t.Helper()
	var text bytes.Buffer
	var trace struct{ TraceEvents []traceItem }
	if err := errors.Join(profile.WriteTrace(&text), json.Unmarshal(text.Bytes(), &trace)); err != nil {
		t.Fatal(err)
	}
	return trace.TraceEvents
}

func TestTraceHasATrackForEachBlock(t *testing.T) {
	profile := profileOnCrowd(t, testdevice.Options{Solo: new(0)}, "MATCH (a:P)-[:K*1..3]-(b) RETURN a.id AS id, count(*) ORDER BY id")
	var roles []string
	named, open := map[int]bool{}, map[int][]float64{}
	const rounding = 1e-4
	for _, item := range readTrace(t, profile) {
		if item.Name == "thread_name" {
			roles, named[item.Tid] = append(roles, strings.Fields(item.Args.Name)[0]), true
		}
		if item.Ph != "X" {
			continue
		}
		// Perfetto drops a slice that overlaps another of its track without lying inside it.
		ends := slices.DeleteFunc(open[item.Tid], func(end float64) bool { return end <= item.TS+rounding })
		if !named[item.Tid] || len(ends) > 0 && item.TS+item.Dur > ends[len(ends)-1]+rounding {
			t.Errorf("%+v has no track, or outlasts %v", item, ends)
		}
		open[item.Tid] = append(ends, item.TS+item.Dur)
	}
	if slices.Sort(roles); !slices.Equal(roles, []string{"coordinator", "worker", "worker"}) {
		t.Errorf("the tracks are %q", roles)
	}
}

func TestProfileOfABatchCountsTheRowsOfAllSets(t *testing.T) {
	graph := crowdGraph(t)
	compiler := must(gfqlc.NewCompiler(graph.Schema(), gfqlc.Options{}))
	query := must(must(compiler.Prepare(gfqlc.Source{Text: "UNWIND range(1, $n) AS i RETURN i"}, nil)).Query())
	result, profile, err := query.ProfileBatch(t.Context(), graph, []map[string]runtime.Value{{"n": runtime.IntValue(3)}, {"n": runtime.IntValue(4)}})
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	if must(result.Set(1)).Len() != 4 || !slices.ContainsFunc(profile.Tasks, func(task gfqlc.TaskProfile) bool { return task.RowsOut.V == 7 }) {
		t.Errorf("the profile is\n%v", profile)
	}
}

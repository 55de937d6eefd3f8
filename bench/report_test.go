package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The times are invented.
const floorsOutput = `launch + synchronize                           10.000 us
grid, to a fixed point: 40000 nodes, 1 edges, 1 reached, 1 levels
  host loop in C++                         90.0 us 
  one kernel                               30.0 us 
grid, to a fixed point, balanced: 40000 nodes, 1 edges, 1 reached, 1 levels
  host loop in C++                         95.0 us 
  one kernel                               10.0 us 
grid, to a fixed point: 1000000 nodes, 1 edges, 1 reached, 1 levels
  host loop in C++                         90.0 us 
  one kernel                               50.0 us 
uniform, 3 hops from one node: 4194304 nodes, 1 edges, 1 reached, 1 levels
  host loop in C++                          9.0 us 
  one kernel                                5.0 us 
uniform, to a fixed point: 4194304 nodes, 1 edges, 1 reached, 1 levels
  host loop in C++                          9.0 us 
  one kernel                                5.0 us 
resident, 1 callers: p50 4.0 us, p99 5.0 us, 250000 a second
resident, 8 callers: p50 6.0 us, p99 7.0 us, 2000000 a second
batch of 100000: 100 us, 1000M a second
`

// recorder returns a bench whose figures go to all.
func recorder(all *figures) *bench {
	return &bench{settings: settings{Scale: 1}, emit: func(f figure) error {
		*all = append(*all, f)
		return nil
	}}
}

func timed(subject string, who system, p50, p99 float64) figure {
	return figure{Subject: subject, contender: contender{System: who}, value: value{Value: p50, P99: p99, Unit: microseconds}, Scale: 1}
}

func TestTargetsOfTheFloors(t *testing.T) {
	parsed, err := parseFloors(floorsOutput)
	if err != nil {
		t.Fatal(err)
	}
	all := figures{timed(residentCount, onGPU, 8, 11), timed(residentRows, onGPU, 9, 10), timed(launchedCount, onGPU, 20, 0)}
	for subject, rate := range map[string]float64{concurrentCounts: 0.9, batchedCounts: 200} {
		all = append(all, figure{Subject: subject, contender: contender{System: onGPU}, value: value{Value: rate, Unit: millionsASecond}, Scale: 1})
	}
	for i, took := range []float64{13, 62, 6, 6} {
		all = append(all, timed(searchSubjects[i], onGPU, took, 0))
	}
	if err := parsed.record(recorder(&all), "nvcc"); err != nil {
		t.Fatal(err)
	}
	var got []verdict
	for _, o := range all.outcomes()[:12] {
		got = append(got, o.verdict)
	}
	if diff := cmp.Diff([]verdict{missed, met, met, missed, missed, missed, missed, met, met, missed, missed, notRun}, got); diff != "" {
		t.Error(diff)
	}
	if _, err := parseFloors(strings.Replace(floorsOutput, "30.0 us ", "30.0 us WRONG", 1)); err == nil {
		t.Error("a baseline with a wrong answer was accepted")
	}
}

func TestGeometricMeanNeedsEveryFigureAtFullScale(t *testing.T) {
	mean := target{subjects: []string{"a", "b"}, ours: onGPU, theirs: ladybug, lead: 10}
	all := figures{timed("a", onGPU, 1, 0), timed("b", onGPU, 1, 0), timed("a", ladybug, 400, 0), timed("b", ladybug, 1, 0)}
	if o := all.judge(mean); o.verdict != met || o.achieved != 20 {
		t.Errorf("leads of 400 and 1 gave %+v", o)
	}
	if o := all[:3].judge(mean); o.verdict != notRun {
		t.Errorf("with a figure missing, the verdict is %s", o.verdict)
	}
	all[1].Scale = 0.5
	if o := all.judge(mean); o.verdict != scaled {
		t.Errorf("with a smaller graph, the verdict is %s", o.verdict)
	}
}

func TestSavedRunsAreJoined(t *testing.T) {
	dir := t.TempDir()
	first, second, chart := filepath.Join(dir, "first.json"), filepath.Join(dir, "second.json"), filepath.Join(dir, "chart.svg")
	again := timed(chainSubjects[0], onGPU, 10, 0)
	again.Run = time.Unix(1, 0)
	for path, all := range map[string]figures{
		first:  {timed(chainSubjects[0], onGPU, 500, 0), timed(chainSubjects[0], graphistry, 2000, 0)},
		second: {again},
	} {
		if err := all.save(path); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := run(t.Context(), []string{"-from", first + "," + second, "-chart", chart}, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| chain, 2 hops | 10.0 µs | pygraphistry | 2000 µs | 200 | 100 | met † |\n", fmt.Sprintf("\n1 of %d targets met\n", len(targets()))} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
	data, err := os.ReadFile(chart)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"1000×", "chain, 2 hops (pygraphistry)", "200"}, svg.Texts[len(svg.Texts)-3:]); diff != "" {
		t.Error(diff)
	}
}

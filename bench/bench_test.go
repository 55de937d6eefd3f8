package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/bench/search"
)

// TestMain lets the test binary stand in for the command as a workload's process, and as a peer.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "-peer":
		answerSeven()
	case os.Getenv(workloadVariable) != "":
		main()
	default:
		m.Run()
	}
}

// answerSeven is a peer that gives the same answer to everything.
func answerSeven() {
	for in := json.NewDecoder(os.Stdin); in.Decode(&struct{}{}) == nil; {
		os.Stdout.WriteString(`{"engine": "seven 1.0", "microseconds": 12.5, "answer": [7]}` + "\n")
	}
}

func TestWorkloadsAgreeWithTheHost(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "figures.json")
	var out strings.Builder
	err := run(t.Context(), []string{"-baselines=false", "-devices=cpu", "-scale=0.0001", "-time=1ms", "-lsqb=", "-save", saved}, &out)
	if err != nil {
		t.Fatal(err)
	}
	all, err := readFigures([]string{saved})
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets() {
		for _, subject := range target.subjects {
			if !slices.Contains(lsqbSubjects, subject) && subject != synchronizing && all.index(subject, onCPU) < 0 {
				t.Errorf("no figure for %s", subject)
			}
		}
	}
	if !strings.HasSuffix(out.String(), fmt.Sprintf("\n0 of %d targets met\n", len(targets()))) {
		t.Errorf("without peers or a GPU, the report is\n%s", &out)
	}
}

func TestFailureSparesOtherWorkloads(t *testing.T) {
	var out strings.Builder
	args := []string{"-baselines=false", "-devices=cpu", "-scale=0.0001", "-time=1ms", "-only=lsqb,chains", "-lsqb", t.TempDir()}
	if err := run(t.Context(), args, &out); err == nil || !strings.Contains(err.Error(), "lsqb failed") {
		t.Errorf("an empty folder gave %v", err)
	}
	if !strings.Contains(out.String(), "| chain, fixed point | gfqlc on the CPU |") {
		t.Errorf("the chains' figures are missing from\n%s", &out)
	}
}

func TestWrongAnswersAreRefused(t *testing.T) {
	b := &bench{settings: settings{Peers: true, Time: 10 * time.Millisecond, Limit: time.Minute, Start: time.Now()}}
	p, err := b.startPeer(t.Context(), ladybug, os.Args[0], "-peer", "ladybug.js", struct{}{})
	if err != nil {
		t.Fatal(err)
	}
	echo := func(n int, _ context.Context) ([]int, error) { return []int{n}, nil }
	seven, eight := fixedQuestion("", "", echo, 7), fixedQuestion("", "", echo, 8)
	if v, err := b.sample(seven.theirs(p)); err != nil || v.Value != 12.5 || p.Engine != "seven 1.0" {
		t.Errorf("%s gave %v, %v", p.Engine, v, err)
	}
	if _, err := b.sample(eight.theirs(p)); err == nil {
		t.Error("a peer's wrong answer passed")
	}
	if _, err := b.sample(eight.ours(t.Context(), 7)); err == nil {
		t.Error("our wrong answer passed")
	}
	if err := b.close(); err != nil {
		t.Error(err)
	}
	p, err = b.ifInstalled(func() (*peer, error) {
		return b.startPeer(t.Context(), ladybug, "no-such-interpreter", "-e", "ladybug.js", nil)
	})
	if p != nil || err != nil {
		t.Errorf("a missing peer gave %v, %v", p, err)
	}
}

func TestLadybugGetsEveryStatement(t *testing.T) {
	statements, queries := splitSource(lsqbSource)
	if len(statements) != 16 || len(queries) != 3 || !strings.HasPrefix(queries["Q3"], "MATCH") {
		t.Errorf("got %q and %q", statements, queries)
	}
	statements, queries = splitSource(socialSource)
	if want := "CREATE NODE TABLE City(id INT64 PRIMARY KEY, name STRING)"; statements[1] != want || len(queries) != len(socialQueries) {
		t.Errorf("got %q and %q", statements, queries)
	}
}

// The C++ standard gives the 10,000th output for the default seed.
func TestTwisterIsThatOfCPlusPlus(t *testing.T) {
	random := newTwister(5489)
	for range 9999 {
		random.next()
	}
	if got := random.next(); got != 9981545732273789042 {
		t.Errorf("got %d", got)
	}
}

func TestGraphsHaveTheirShapes(t *testing.T) {
	g := grid(12)
	if got := newAdjacency(g.n, g.links, false).reachable(0, 2); got != 6 {
		t.Errorf("two steps from a corner reach %d cells, want 6 with the corner itself", got)
	}
	c := newCensus(newSociety(10_000))
	hubs := len(slices.DeleteFunc(c.followers, func(n int64) bool { return n < 40 }))
	if diff := cmp.Diff([]int{240_000, 25, 50}, []int{len(c.Follows), (len(c.Likes) + 500) / 1000, hubs}); diff != "" {
		t.Errorf("follows, thousands of likes, and hubs: %s", diff)
	}
	// The largest hub of an R-MAT graph has 0.76 to the power of the levels of all links: here 1,053.
	in, largest := newAdjacency(1<<10, powerLawEdges[search.LinkEdge](10, 1<<14), true), 0
	for v := range in.vertices() {
		largest = max(largest, len(in.of(v)))
	}
	if largest < 900 || largest > 1200 {
		t.Errorf("the largest hub has %d links", largest)
	}
}

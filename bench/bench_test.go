package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/testdevice"
)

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

func TestSearchesAgreeWithTheHost(t *testing.T) {
	times, err := timeSearches(t.Context(), testdevice.Open(t, testdevice.Options{}).Device, []workload{
		{func() graph { return grid(12) }, 0, []int{unbounded}},
		{func() graph { return uniform(1<<10, 4) }, 7, []int{3, unbounded}},
	})
	if err != nil || len(times) != 3 {
		t.Errorf("got %v, %v", times, err)
	}
	if got := grid(12).reachable(0, 2); got != 6 {
		t.Errorf("two steps from a corner reach %d cells, want 6 with the corner itself", got)
	}
}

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
`

func TestTargets(t *testing.T) {
	baselines, err := parseFloors(floorsOutput)
	if err != nil {
		t.Fatal(err)
	}
	ratios, met, targets := report{ours: []float64{40, 50, 10, 10}, baselines: baselines}.judge()
	if diff := cmp.Diff([]float64{4, 1, 2, 2}, ratios); diff != "" || met != 5 || targets != 7 {
		t.Errorf("%d of %d met, want 5 of 7\n%s", met, targets, diff)
	}
	if _, err := parseFloors(strings.Replace(floorsOutput, "30.0 us ", "30.0 us WRONG", 1)); err == nil {
		t.Error("a baseline with a wrong answer was accepted")
	}
}

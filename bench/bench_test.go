package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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

func TestAnswersAgreeWithTheHost(t *testing.T) {
	f, err := measure(t.Context(), sizes{grids: [2]int{5, 12}, vertices: 1 << 9, calls: 20, callers: 3, batch: 100})
	if err != nil || len(f.searches) != len(searchNames) {
		t.Errorf("got %+v, %v", f, err)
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
resident, 1 callers: p50 4.0 us, p99 5.0 us, 250000 a second
resident, 8 callers: p50 6.0 us, p99 7.0 us, 2000000 a second
batch of 100000: 100 us, 1000M a second
`

func TestTargets(t *testing.T) {
	parsed, err := parseFloors(floorsOutput)
	if err != nil {
		t.Fatal(err)
	}
	ours := figures{searches: []float64{13, 62, 6, 6}}
	ours.seeded = seeded{count: latency{8, 11}, rows: latency{9, 10}, launched: latency{p50: 20}, rate: 0.9, batchRate: 200}
	var met []bool
	for _, target := range (report{ours, parsed}).targets() {
		met = append(met, target.met())
	}
	if diff := cmp.Diff([]bool{false, true, true, false, true, false, false, true, true, false, true}, met); diff != "" {
		t.Error(diff)
	}
	if _, err := parseFloors(strings.Replace(floorsOutput, "30.0 us ", "30.0 us WRONG", 1)); err == nil {
		t.Error("a baseline with a wrong answer was accepted")
	}
}

package chains_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
)

// tangle reaches its nodes at many depths: it has cycles of two and three, a shortcut, a self-loop and a dead end.
var tangle = [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 1}, {0, 3}, {3, 4}, {4, 3}, {4, 5}, {2, 6}, {6, 6}, {0, 7}}

// listWalks gives the ends of the walks from node 0 that stop at one of some nodes, and each of their edges with its
// least move number.
func listWalks(direction string, least, most int, ends []int) (stops map[int]bool, numbers map[int]int) {
	stops, numbers = map[int]bool{}, map[int]int{}
	var extend func(node int, walk []int)
	extend = func(node int, walk []int) {
		if len(walk) >= least && slices.Contains(ends, node) {
			stops[node] = true
			for i, edge := range walk {
				if old, seen := numbers[edge]; !seen || i+1 < old {
					numbers[edge] = i + 1
				}
			}
		}
		for edge, pair := range tangle {
			for side, from := range pair {
				if len(walk) < most && from == node && (side == 0 || direction == "undirected") {
					extend(pair[1-side], append(slices.Clip(walk), edge))
				}
			}
		}
	}
	extend(0, nil)
	return stops, numbers
}

func TestRangesAgreeWithListedWalks(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{}).Device
	var parts []string
	for node := range 8 {
		parts = append(parts, fmt.Sprintf("(n%d {id: %[1]d})", node))
	}
	for edge, pair := range tangle {
		parts = append(parts, fmt.Sprintf("(n%d)-[:E {eid: %d}]->(n%d)", pair[0], edge, pair[1]))
	}
	const unbounded = 10 // no shortest match through an edge is longer, for these lower bounds
	for _, direction := range []string{"forward", "undirected"} {
		for _, bounds := range [][2]int{{0, 0}, {0, 1}, {0, 3}, {1, 4}, {2, 2}, {2, 4}, {3, 3}, {4, 6}, {0, unbounded}, {3, unbounded}} {
			least, most := bounds[0], bounds[1]
			limit := fmt.Sprint("max_hops=", most)
			if most == unbounded {
				limit = "to_fixed_point=True"
			}
			query := fmt.Sprintf("CHAIN n({id: 0}), e_%s(min_hops=%d, %s, include_zero_hop_seed=True, label_edge_hops='hop'), "+
				"n({id: is_in($ends)}, name='end')", direction, least, limit)
			for _, ends := range [][]int{{5}, {0, 1, 7}} {
				got := querytest.Case{Data: "CREATE " + strings.Join(parts, ", "), Query: query, Params: map[string]any{"ends": ends}}.Must(t, device)
				stops, numbers := listWalks(direction, least, most, ends)
				nodes, wantNodes, wantEdges := maps.Clone(stops), []string{}, []string{}
				for edge, number := range numbers {
					nodes[tangle[edge][0]], nodes[tangle[edge][1]] = true, true
					wantEdges = append(wantEdges, fmt.Sprint(edge, " | ", number))
				}
				for node := range nodes {
					wantNodes = append(wantNodes, fmt.Sprint(node, " | ", stops[node]))
				}
				slices.Sort(wantNodes)
				slices.Sort(wantEdges)
				gotNodes, gotEdges := got.Nodes.Select("id", "end").SortedLines(), got.Edges.Select("eid", "hop").SortedLines()
				if !slices.Equal(gotNodes, wantNodes) || !slices.Equal(gotEdges, wantEdges) {
					t.Errorf("%s to %v\n got %q %q\nwant %q %q", query, ends, gotNodes, gotEdges, wantNodes, wantEdges)
				}
			}
		}
	}
}

func TestZeroHops(test *testing.T) {
	t := newTown(test)
	const stay = "e_forward(min_hops=0, max_hops=1, include_zero_hop_seed=True)"
	t.expect("n({code: 'R'}, name='a'), "+stay, "Rome:true /")
	t.expect("n({id: 1}), "+stay+", n(name='b'), e_forward(), n({code: 'P'})", "Ada:true Bob:true Paris:false / 101 102 12")
	t.expect("n({id: 1}), e_forward(min_hops=0, max_hops=1), n({id: 1})", "/")
	t.expect("n({id: 1}), e_forward(max_hops=0)", "/")
}

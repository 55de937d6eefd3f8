package frames

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSidesComeInTheOrderOfTheirFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ nodes, edges, stride int }{
		{0, 0, 1}, {3, 5, 7}, {3000, 0, 1}, {0, 3000, 50}, {1, 3000, 100_000}, {70_000, 140_000, 1}, {40_000, 90_000, 31},
	} {
		var positions []int64
		var want [2][]int64
		for side, count := range [2]int{c.nodes, c.edges} {
			for i := range count {
				row := int64(i*c.stride + random.IntN(c.stride))
				want[side], positions = append(want[side], row), append(positions, row^int64(side-1))
			}
		}
		random.Shuffle(len(positions), func(i, j int) { positions[i], positions[j] = positions[j], positions[i] })
		for _, distinct := range []bool{false, true} {
			for i, got := range sortPositions(slices.Clone(positions), distinct, true) {
				fromOrigins := func(origin int32, row int64) bool { return positions[origin] == row^int64(i-1) }
				if !slices.Equal(got.rows, want[i]) || !slices.EqualFunc(got.origins, want[i], fromOrigins) {
					t.Errorf("%+v, distinct %t: side %d is wrong", c, distinct, i)
				}
			}
		}
	}
}

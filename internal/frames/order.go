package frames

import (
	"cmp"
	"math/bits"
	goruntime "runtime"
	"slices"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
)

// partsOf is the number of ranges that inParts makes.
func partsOf(items int) int {
	const itemsInPart = 1 << 15 // enough to repay a goroutine
	return max(min(items/itemsInPart, goruntime.GOMAXPROCS(0)), 1)
}

// inParts cuts items into ranges, and works on those side by side.
func inParts(items int, work func(part, from, to int)) {
	parts := partsOf(items)
	crash.Each(parts, func(i int) { work(i, i*items/parts, (i+1)*items/parts) })
}

// A side is the nodes or the edges of a subgraph, in the order of their frame.
type side struct {
	rows []int64
	// origins has the row of the result that each came from, if that was asked for.
	origins []int32
}

// sortPositions takes the first column of a subgraph, which has the row of an edge and the complement of that of a node.
// It returns the nodes and then the edges.
func sortPositions(positions []int64, distinct, withOrigins bool) [2]side {
	var all side
	if distinct && len(positions) > 1<<11 {
		all = sortByBits(positions, withOrigins)
	} else {
		all = side{rows: make([]int64, len(positions)), origins: make([]int32, len(positions))}
		for i := range all.origins {
			all.origins[i] = int32(i)
		}
		slices.SortStableFunc(all.origins, func(a, b int32) int { return cmp.Compare(positions[a], positions[b]) })
		for i, origin := range all.origins {
			all.rows[i] = positions[origin]
		}
	}
	nodes, _ := slices.BinarySearch(all.rows, 0)
	sides := [2]side{{rows: all.rows[:nodes]}, {rows: all.rows[nodes:]}}
	if withOrigins {
		sides[0].origins, sides[1].origins = all.origins[:nodes], all.origins[nodes:]
		slices.Reverse(sides[0].origins)
	}
	slices.Reverse(sides[0].rows)
	for i, position := range sides[0].rows {
		sides[0].rows[i] = ^position
	}
	return sides
}

// sortByBits sorts distinct numbers in place, by setting a bit for each and reading those off.
func sortByBits(numbers []int64, withOrigins bool) side {
	lows, highs := make([]int64, partsOf(len(numbers))), make([]int64, partsOf(len(numbers)))
	inParts(len(numbers), func(part, from, to int) {
		lows[part], highs[part] = slices.Min(numbers[from:to]), slices.Max(numbers[from:to])
	})
	low := slices.Min(lows)
	words := make([]uint64, (slices.Max(highs)-low)/64+1)
	inParts(len(numbers), func(_, from, to int) {
		for _, n := range numbers[from:to] {
			atomic.OrUint64(&words[(n-low)/64], 1<<((n-low)%64))
		}
	})
	before := make([]int32, len(words)+1)
	for i, word := range words {
		before[i+1] = before[i] + int32(bits.OnesCount64(word))
	}
	sorted := side{rows: numbers}
	if withOrigins {
		sorted.origins = make([]int32, len(numbers))
		inParts(len(numbers), func(_, from, to int) {
			for i := from; i < to; i++ {
				word, bit := (numbers[i]-low)/64, (numbers[i]-low)%64
				sorted.origins[int(before[word])+bits.OnesCount64(words[word]&(1<<bit-1))] = int32(i)
			}
		})
	}
	inParts(len(words), func(_, from, to int) {
		at := before[from]
		for i := from; i < to; i++ {
			for word := words[i]; word != 0; word &= word - 1 {
				numbers[at] = low + int64(64*i+bits.TrailingZeros64(word))
				at++
			}
		}
	})
	return sorted
}

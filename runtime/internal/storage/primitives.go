package storage

import (
	"math/bits"

	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// What a prefix sum adds for an item, as its kernels number it.
const (
	addValue = iota
	addBits
	addIfNone
)

// prefixSums returns the sum of the items before each of count, and then the total.
func (j *job) prefixSums(items *array, count, add int) *array {
	const groups = 32
	n := count + 1
	tiles := (n + groups*warpSize - 1) / (groups * warpSize)
	var sums, starts *array
	if tiles > 1 {
		sums = j.temporary(4 * tiles)
		j.launchWarps("sumTiles", n, tiles, sums, items, add, groups)
		starts = j.prefixSums(sums, tiles, addValue)
	}
	to := j.temporary(4 * n)
	j.launchWarps("scanTiles", n, tiles, to, items, add, groups, starts)
	j.drop(sums, starts)
	return to
}

// A half is one end of an edge; see package layout.
type half int

const (
	far  half = 0
	near half = 32
)

// sortedEdges is edges on the device, each with a value. Without values, that of an edge is its position.
type sortedEdges struct {
	edges, values *array
	count         int
}

// mostTiles keeps the places that a pass of the sort writes to within a GPU's cache.
const mostTiles = 2048

// sort sorts stably by the near ends and, if there is a bound for those, then by the far ones. An end is at most its bound,
// or else all ones. It uses up the arrays.
func (j *job) sort(s sortedEdges, nearBound, farBound int) sortedEdges {
	// Up to this many, to compare each with all is quicker than the launches of a radix sort.
	few := 256
	if j.shop.info.GPU {
		few = 4096
	}
	if s.count > few {
		if farBound > 0 {
			s = j.sortBy(s, far, farBound)
		}
		return j.sortBy(s, near, nearBound)
	}
	sorted, shift := sortedEdges{j.temporary(8 * s.count), j.temporary(4 * s.count), s.count}, near
	if farBound > 0 {
		shift = far
	}
	j.launchWarps("rank", s.count, s.count, s.edges, int(shift), s.values, sorted.edges, sorted.values)
	j.drop(s.edges, s.values)
	return sorted
}

// sortBy is a radix sort by one half of the edges.
func (j *job) sortBy(s sortedEdges, by half, bound int) sortedEdges {
	const digits = 256
	allGroups := (s.count + warpSize - 1) / warpSize
	groups := max(8, (allGroups+mostTiles-1)/mostTiles)
	tiles := (allGroups + groups - 1) / groups
	for shift := int(by); shift < int(by)+bits.Len(uint(bound+1)); shift += 8 {
		counts := j.temporary(4 * digits * tiles)
		j.launchWarps("countDigits", s.count, tiles, counts, s.edges, shift, groups)
		starts := j.prefixSums(counts, digits*tiles, addValue)
		next := sortedEdges{j.temporary(8 * s.count), j.temporary(4 * s.count), s.count}
		j.launchWarps("dealDigits", s.count, tiles, starts, s.edges, shift, groups, s.values, next.edges, next.values)
		j.drop(counts, starts, s.edges, s.values)
		s = next
	}
	return s
}

// A removal is a set of items that leave an array. The zero removal is empty.
type removal struct {
	// bits has a word for each group of a splice.
	bits *array
}

func bitWords(items int) int { return items/32 + 1 }

func (j *job) newRemoval(items int) removal { return removal{j.filled(bitWords(items)+1, 0)} }

// A splice says where the items of an array go, as package kernels describes. In the zero splice none moves.
type splice struct{ quick, removed, removedBefore, at, atBefore *array }

func (s splice) moves() bool { return s.quick != nil }

// splice plans to remove some of so many items, and to insert one before each that at lists.
func (j *job) splice(items int, removed removal, at *array, insertions int) splice {
	if items == 0 || removed.bits == nil && insertions == 0 {
		return splice{}
	}
	groups := bitWords(items) + 1 // a group's insertions end where those of the next begin
	s := splice{quick: j.temporary(4 * groups), at: at, atBefore: j.temporary(4 * groups)}
	if removed.bits == nil {
		s.removed = j.filled(groups, 0)
		s.removedBefore = s.removed
	} else {
		s.removed, s.removedBefore = removed.bits, j.prefixSums(removed.bits, groups-1, addBits)
	}
	j.launch("splice", groups, s.quick, s.removed, s.removedBefore, s.at, s.atBefore, insertions)
	return s
}

// keptBefore returns for some positions how many items before them stay.
func (j *job) keptBefore(positions []int, items int, removed removal) []int {
	if removed.bits == nil || items == 0 {
		return positions
	}
	asked := make([]uint32, len(positions))
	for i, position := range positions {
		asked[i] = uint32(position)
	}
	before, answers := j.prefixSums(removed.bits, bitWords(items), addBits), j.temporary(4*len(asked))
	// Of a splice, this reads only the removals.
	j.launch("landing", len(asked), answers, j.upload(layout.Bytes(asked)), 0, splice{quick: before, removed: removed.bits, removedBefore: before})
	kept := make([]int, len(positions))
	for i, answer := range read[uint32](j, answers.at(0), len(asked)) {
		kept[i] = int(answer - uint32(i))
	}
	j.drop(before)
	return kept
}

package frames

import (
	"cmp"
	"math"
	"math/bits"
	goruntime "runtime"
	"slices"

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
	var nodes int
	if distinct && len(positions) > 1<<11 {
		all, nodes = sortByBits(positions, withOrigins)
	} else {
		all, nodes = sortByComparing(positions)
	}
	sides := [2]side{{rows: all.rows[:nodes]}, {rows: all.rows[nodes:]}}
	if withOrigins {
		sides[0].origins, sides[1].origins = all.origins[:nodes], all.origins[nodes:]
	}
	return sides
}

func rowAt(position int64) int64 { return position ^ position>>63 }

func sortByComparing(positions []int64) (all side, nodes int) {
	all = side{rows: make([]int64, len(positions)), origins: make([]int32, len(positions))}
	for i := range all.origins {
		all.origins[i] = int32(i)
	}
	key := func(origin int32) int64 { return rowAt(positions[origin]) | positions[origin]&math.MinInt64 }
	slices.SortStableFunc(all.origins, func(a, b int32) int { return cmp.Compare(key(a), key(b)) })
	for i, origin := range all.origins {
		if all.rows[i] = rowAt(positions[origin]); positions[origin] < 0 {
			nodes++
		}
	}
	return all, nodes
}

// A bucket is so many rows of one side. Their bitmap stays in the cache of one core.
const bucketRows = 1 << 16

// buckets holds positions by bucket, those of nodes first.
type buckets struct {
	// ofNodes is the number of those, and starts has where each bucket begins, and the end.
	ofNodes int
	starts  []int
	places  []uint16
	origins []int32
}

func (b *buckets) of(position int64) int {
	return int(rowAt(position)/bucketRows) + b.ofNodes&^int(position>>63)
}

func fillBuckets(positions []int64, withOrigins bool) *buckets {
	parts := partsOf(len(positions))
	lows, highs := make([]int64, parts), make([]int64, parts)
	inParts(len(positions), func(part, from, to int) {
		lows[part], highs[part] = slices.Min(positions[from:to]), slices.Max(positions[from:to])
	})
	b := &buckets{ofNodes: int(max(^slices.Min(lows), 0)/bucketRows) + 1, places: make([]uint16, len(positions))}
	if withOrigins {
		b.origins = make([]int32, len(positions))
	}
	count, next := b.of(max(slices.Max(highs), 0))+1, make([][]int, parts)
	inParts(len(positions), func(part, from, to int) {
		sizes := make([]int, count)
		for _, position := range positions[from:to] {
			sizes[b.of(position)]++
		}
		next[part] = sizes
	})
	b.starts = make([]int, count+1)
	for bucket := range count {
		at := b.starts[bucket]
		for _, own := range next {
			own[bucket], at = at, at+own[bucket]
		}
		b.starts[bucket+1] = at
	}
	inParts(len(positions), func(part, from, to int) {
		for i, own := from, next[part]; i < to; i++ {
			at := &own[b.of(positions[i])]
			if b.places[*at] = uint16(rowAt(positions[i])); withOrigins {
				b.origins[*at] = int32(i)
			}
			*at++
		}
	})
	return b
}

// sortByBits sorts distinct positions in place, by setting a bit for each and reading those off.
func sortByBits(positions []int64, withOrigins bool) (all side, nodes int) {
	b, all := fillBuckets(positions, withOrigins), side{rows: positions}
	if withOrigins {
		all.origins = make([]int32, len(positions))
	}
	inParts(len(positions), func(_, from, to int) {
		first, _ := slices.BinarySearch(b.starts, from)
		for bucket := first; b.starts[bucket] < to; bucket++ {
			if b.starts[bucket] < b.starts[bucket+1] {
				b.sort(bucket, all)
			}
		}
	})
	return all, b.starts[b.ofNodes]
}

func (b *buckets) sort(bucket int, into side) {
	var words [bucketRows / 64]uint64
	var before [len(words)]int32
	from, to := b.starts[bucket], b.starts[bucket+1]
	for _, place := range b.places[from:to] {
		words[place/64] |= 1 << (place % 64)
	}
	if bucket >= b.ofNodes {
		bucket -= b.ofNodes
	}
	at := from
	for i, word := range &words {
		for before[i] = int32(at); word != 0; word &= word - 1 {
			into.rows[at] = int64(bucket)*bucketRows + int64(64*i+bits.TrailingZeros64(word))
			at++
		}
	}
	if into.origins == nil {
		return
	}
	for i, place := range b.places[from:to] {
		into.origins[int(before[place/64])+bits.OnesCount64(words[place/64]&(1<<(place%64)-1))] = b.origins[from+i]
	}
}

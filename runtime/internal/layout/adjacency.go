package layout

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gfqlc/gfqlc/internal/crash"
)

// An edge is a word with the node that it leaves in the upper half and the node that it enters in the lower.

// Dropped stands where a row gave no edge.
const Dropped = math.MaxUint64

// Ends returns the halves of an edge.
func Ends(edge uint64) (source, target uint32) { return uint32(edge >> 32), uint32(edge) }

func join(upper, lower uint32) uint64 { return uint64(upper)<<32 | uint64(lower) }

// maxBuckets keeps the write positions of the first pass within the cache and the TLB.
const maxBuckets = 1 << 9

// Adjacency sorts the edges between two node tables, first by one end and then by the other.
type Adjacency struct {
	// Neighbours has the far end of each edge, in the order of the last Turn. It lies in scratch.
	Neighbours []uint32
	// Origins has the position that each edge had before the last Turn.
	Origins []uint32
	// Unmoved is set if the last Turn found the edges in order, as those of a saved graph are.
	Unmoved bool

	edges, scratch []uint64
}

// NewAdjacency takes over the memory of some edges, and scratch space of that length or nil.
func NewAdjacency(edges, scratch []uint64) *Adjacency {
	if scratch == nil {
		scratch = large[uint64](len(edges), len(edges))
	}
	return &Adjacency{edges: edges, scratch: scratch, Origins: large[uint32](len(edges), len(edges))}
}

// Release ends the use of the adjacency, and of the memory that it took over.
func (a *Adjacency) Release() {
	Release(a.edges)
	Release(a.scratch)
	Release(a.Origins)
}

// Turn sorts the edges by source, target and present position, forgets the Dropped ones, and then reverses each,
// so that the next Turn gives the incoming order. Sources lie among count nodes from first.
//
// It returns the count+1 bounds of those nodes' edges, counted from base. Origins are counted from origin.
//
// One counting sort over all nodes would miss the cache on every edge. So a first pass deals the edges into
// buckets of adjacent nodes, and a second sorts each bucket within the cache.
func (a *Adjacency) Turn(first, count, base, origin int) []uint32 {
	if a.Unmoved = a.inOrder(); a.Unmoved {
		return a.turnInPlace(first, count, base, origin)
	}
	shift := bits.Len(uint(count / min(maxBuckets, len(a.edges)/1024+1)))
	buckets := a.deal(uint32(first), shift, count>>shift+1, uint32(origin))
	kept := buckets[len(buckets)-1]
	a.edges, a.Origins = a.edges[:kept], a.Origins[:kept]

	offsets := Zeros[uint32](count + 1)
	offsets[count] = uint32(base + kept)
	crash.Each(len(buckets)-1, func(b int) {
		nodes := offsets[b<<shift : min((b+1)<<shift, count)]
		a.sortBucket(buckets[b], buckets[b+1], uint32(first+b<<shift), nodes, uint32(base))
	})
	a.Neighbours = unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(a.scratch))), kept)
	eachRun(kept, shares(kept), func(_, from, to int) {
		neighbours := a.Neighbours[from:to]
		for i, edge := range a.edges[from:to] {
			neighbours[i], _ = Ends(edge)
		}
	})
	return offsets
}

// inOrder reports whether there are edges, all sorted and none Dropped.
func (a *Adjacency) inOrder() bool {
	var unsorted atomic.Bool
	eachRun(len(a.edges), shares(len(a.edges)), func(_, from, to int) {
		if !slices.IsSorted(a.edges[max(from, 1)-1 : to]) {
			unsorted.Store(true)
		}
	})
	return !unsorted.Load() && len(a.edges) > 0 && a.edges[len(a.edges)-1] != Dropped
}

// turnInPlace is Turn for edges that are in order.
func (a *Adjacency) turnInPlace(first, count, base, origin int) []uint32 {
	edges, offsets := a.edges, Zeros[uint32](count+1)
	eachRun(count+1, shares(len(edges)), func(_, from, to int) {
		at, _ := slices.BinarySearch(edges, join(uint32(first+from), 0))
		for node := from; node < to; node++ {
			for at < len(edges) && edges[at]>>32 < uint64(first+node) {
				at++
			}
			offsets[node] = uint32(base + at)
		}
	})
	a.Neighbours = unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(a.scratch))), len(edges))
	eachRun(len(edges), shares(len(edges)), func(_, from, to int) {
		for i := from; i < to; i++ {
			source, target := Ends(edges[i])
			edges[i], a.Neighbours[i], a.Origins[i] = join(target, source), target, uint32(origin+i)
		}
	})
	return offsets
}

// deal moves the edges to scratch and their positions to Origins, by bucket and stably. It returns the bounds of
// the buckets.
func (a *Adjacency) deal(first uint32, shift, buckets int, origin uint32) []int {
	edges, scratch, origins := a.edges, a.scratch, a.Origins
	shift &= 63
	cursors := make([][]int, shares(len(edges)))
	eachRun(len(edges), len(cursors), func(run, from, to int) {
		counts := make([]int, buckets)
		for _, edge := range edges[from:to] {
			if edge != Dropped {
				counts[(edge>>32-uint64(first))>>shift]++
			}
		}
		cursors[run] = counts
	})
	bounds := make([]int, buckets+1)
	for b := range buckets {
		at := bounds[b]
		for _, cursor := range cursors {
			at, cursor[b] = at+cursor[b], at
		}
		bounds[b+1] = at
	}
	eachRun(len(edges), len(cursors), func(run, from, to int) {
		cursor := cursors[run]
		for i, edge := range edges[from:to] {
			if edge != Dropped {
				at := &cursor[(edge>>32-uint64(first))>>shift]
				scratch[*at], origins[*at] = edge, origin+uint32(from+i)
				*at++
			}
		}
	})
	return bounds
}

// sortBucket finishes positions from to to, which hold the edges of len(offsets) nodes from first.
func (a *Adjacency) sortBucket(from, to int, first uint32, offsets []uint32, base uint32) {
	dealt, edges, origins := a.scratch[from:to], a.edges[from:to], a.Origins[from:to]
	for _, edge := range dealt {
		offsets[uint32(edge>>32)-first]++
	}
	var start uint32
	for n, degree := range offsets {
		offsets[n], start = start, start+degree
	}
	// For the moment edges holds target and origin, which is the order within a node's list.
	for i, edge := range dealt {
		at := &offsets[uint32(edge>>32)-first]
		edges[*at] = join(uint32(edge), origins[i])
		*at++
	}
	start = 0
	for n, end := range offsets {
		sortList(edges[start:end])
		for i := start; i < end; i++ {
			neighbour, origin := Ends(edges[i])
			edges[i], origins[i] = join(neighbour, first+uint32(n)), origin
		}
		offsets[n], start = base+uint32(from)+start, end
	}
}

// sortList sorts the edges of one node. Short lists dominate, and their cost is mispredicted branches, so they
// get an insertion sort that has none.
func sortList(list []uint64) {
	if slices.IsSorted(list) {
		return
	}
	if len(list) > 32 {
		slices.Sort(list)
		return
	}
	for i := 1; i < len(list); i++ {
		carried := list[i]
		for j, item := range list[:i] {
			list[j], carried = min(item, carried), max(item, carried)
		}
		list[i] = carried
	}
}

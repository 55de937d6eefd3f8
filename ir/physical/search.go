package physical

import (
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Search is a way to find the paths of a range.
type Search uint8

// The searches.
const (
	// DepthFirst lists trails, a window of each length at a time.
	DepthFirst Search = iota
	// Guided does so too, but first searches back from the known far end, and drops the trails that cannot get there.
	Guided
	// Marking is one breadth-first search for all rows, with a mark for each node of the graph.
	Marking
	// BreadthFirst is one for each row, in a hash table. TwoEnded runs that from both ends.
	BreadthFirst
	TwoEnded
	// Deepening ranks trails: it lists those of each length in turn, guided by a search for each row.
	Deepening
)

// SearchFor picks the search for a range.
func SearchFor(r *logical.Repeat) Search {
	switch {
	case r.Paths.Ranked():
		return Deepening
	case r.Paths == logical.Trails && r.Into && GuideRadius(r) != 0:
		return Guided
	case r.Paths == logical.Trails:
		return DepthFirst
	case r.Paths == logical.CommonEnds:
		return Marking
	case r.Into && (r.Paths == logical.OneShortest || r.Paths == logical.Ends && (r.Min == 0 || r.SkipStart)):
		return TwoEnded
	}
	return BreadthFirst
}

// GuideRadius is how far a Guided search looks back. With half of the way, the two sides cost alike.
func GuideRadius(r *logical.Repeat) int {
	if r.Max == typed.Unbounded {
		return typed.Unbounded
	}
	return r.Max / 2
}

// Package search generates the search for a pattern of variable length, such as (a)-[*1..3]->(b). It is the compiler's own
// and no API.
//
// physical.SearchFor picks the method, and each method has its file:
//   - bfs.go is one breadth-first search from all rows together, with a mark for each node of the graph.
//   - search.go is a breadth-first search for each row, which keeps the nodes that it has reached in a hash table.
//   - trail.go lists the paths that repeat no relationship, and all shortest paths.
//   - ranked.go lists them by rising length, until there are enough.
//
// The last three hold a path as a chain of links; see walk.go.
package search

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
)

type lowerer struct{ *expr.Evaluator }

// Lower appends the tasks that search from each row of a stream, and returns the stream of what they find.
func Lower(e *expr.Evaluator, s pipeline.Stream, step *physical.Step, w *logical.Repeat) pipeline.Stream {
	l := &lowerer{e}
	switch search := physical.SearchFor(w); {
	case search == physical.DepthFirst:
		return l.trails(s, step, w, nil)
	case search == physical.Deepening:
		return l.ranked(s, step, w)
	case search == physical.Guided:
		return l.guidedTrails(s, step, w)
	case search == physical.Marking && !slices.ContainsFunc(l.Loops[:l.Floor], func(each *pipeline.Loop) bool { return each.Marking }):
		return l.bfs(s, step, w)
	case w.Paths == logical.AllShortest:
		return l.allShortest(s, step, w)
	default: // this also serves the one row of a search that cannot have the marks
		return l.newSearch(s, step, w).results()
	}
}

// Package opt rewrites a logical plan, by one table of passes. It is the compiler's own and no API.
//
// Every pass keeps the rows of the answer, and one rule about errors: it may spare the query an error, by leaving out
// work, but never adds one. So an expression that may fail never moves to where it would see more rows, unless it is
// wrapped in an OpTry.
package opt

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
)

// Pass is one rewrite of a whole query.
type Pass struct {
	Name string
	// Required is set if lowering depends on the pass. The others change only what a query costs.
	Required bool
	run      func(*optimizer) *logical.Query
}

// Passes lists the passes in their order. The function of each opens with why it is valid.
var Passes = []Pass{
	{"steer-shortest", true, eachMatch((*optimizer).steerShortest)},
	{"unnest-calls", false, eachBranch((*optimizer).unnestCalls)},
	{"fold-conditions", false, eachBranch((*optimizer).foldConditions)},
	{"push-filters", false, eachBranch((*optimizer).pushFilters)},
	{"prune-ranges", false, eachMatch((*optimizer).pruneRanges)},
	{"merge-matches", false, eachBranch((*optimizer).mergeMatches)},
	{"prune-tables", false, eachMatch((*optimizer).pruneTables)},
	{"find-keys", false, eachMatch((*optimizer).findKeys)},
	{"defer-lets", false, eachBranch((*optimizer).deferLets)},
	{"semi-join", false, eachBranch((*optimizer).semiJoin)},
	{"order-cliques", false, byDemand((*backward).orderCliques)},
	{"count-twins", false, byDemand((*backward).countTwins)},
	{"count-leaves", false, byDemand((*backward).countLeaves)},
	{"order-joins", false, eachBranch((*optimizer).orderJoins)},
	{"expand-matches", true, eachBranch((*optimizer).expandMatches)},
	{"intersect", false, eachBranch((*optimizer).intersect)},
	{"place-algorithms", true, eachBranch((*optimizer).placeAlgorithms)},
	{"apply-subqueries", true, (*optimizer).applySubqueries},
	{"hash-lists", false, eachBranch((*optimizer).hashLists)},
	{"rank-rows", true, (*optimizer).rankRows},
	{"drop-unused", false, byDemand((*backward).dropUnused)},
	{"group-by-node", false, eachBranch((*optimizer).groupByNode)},
	{"search-shortest", false, func(o *optimizer) *logical.Query { return o.MapRoots(o.searchShortest) }},
	{"reach", false, byDemand((*backward).reach)},
	{"turn-around", false, byDemand((*backward).turnAround)},
	{"merge-rows", false, byDemand((*backward).mergeRows)},
	{"count-edges", false, byDemand((*backward).countEdges)},
	{"merge-parallel", false, byDemand((*backward).mergeParallel)},
	{"scan-rels", false, byDemand((*backward).scanRels)},
	{"ungroup", false, eachBranch((*optimizer).ungroup)},
	{"defer-keys", false, eachBranch((*optimizer).deferLets)},
	{"fuse-calls", false, eachBranch((*optimizer).fuseCalls)},
}

// Options steer the optimizer.
type Options struct {
	// Skip, if set, switches off those of the passes that are not required for which it holds.
	Skip func(pass string) bool
	// Observe, if set, gets the plan after each pass that runs.
	Observe func(pass string, plan *logical.Query)
}

// optimizer is the state of one pass. A pass may append to Sets.
type optimizer struct {
	*logical.Query
	work *budget
}

// Optimize runs the passes, and verifies the plan after each. It panics with a *diag.Diagnostic at what is unsupported.
func Optimize(q *logical.Query, options Options) (*logical.Query, error) {
	work := &budget{span: q.Checked.Span}
	for _, pass := range Passes {
		if !pass.Required && options.Skip != nil && options.Skip(pass.Name) {
			continue
		}
		own := *q
		own.Sets = slices.Clip(own.Sets)
		q = pass.run(&optimizer{&own, work})
		if err := q.Verify(); err != nil {
			return nil, fmt.Errorf("the plan is broken after the pass %s: %w", pass.Name, err)
		}
		if options.Observe != nil {
			options.Observe(pass.Name, q)
		}
	}
	return q, nil
}

func eachBranch(rewrite func(*optimizer, logical.Branch, logical.Context) logical.Branch) func(*optimizer) *logical.Query {
	return func(o *optimizer) *logical.Query {
		return o.MapBranches(func(b logical.Branch, c logical.Context) logical.Branch { return rewrite(o, b, c) })
	}
}

// eachMatch gives rewrite a copy of each Match to change.
func eachMatch(rewrite func(*optimizer, *logical.Match)) func(*optimizer) *logical.Query {
	return eachBranch(func(o *optimizer, b logical.Branch, _ logical.Context) logical.Branch {
		return b.With(logical.Each(b.Ops(), func(op logical.Op) logical.Op {
			if m, ok := op.(*logical.Match); ok {
				m = copyOf(m)
				rewrite(o, m)
				return m
			}
			return op
		}))
	})
}

// copyOf returns an operator that shares no list of expressions with op, and so may be changed.
func copyOf[T logical.Op](op T) T { return logical.Map(op, logical.Mapping{}).(T) }

func is[T logical.Op](op logical.Op) bool {
	_, ok := op.(T)
	return ok
}

// isVolatile reports whether an operator must see exactly the rows that the query gives it.
func isVolatile(op logical.Op) bool {
	parts := logical.PartsOf(op)
	return is[*logical.Transform](op) || slices.ContainsFunc(slices.Concat(parts.Exprs, parts.Inner), logical.IsVolatile) ||
		slices.ContainsFunc(parts.Bodies, func(b logical.Branch) bool { return b.Volatile || slices.ContainsFunc(b.Values, logical.IsVolatile) })
}

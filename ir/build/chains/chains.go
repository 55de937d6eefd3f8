// Package chains turns a GFQL chain into the sets and clauses that a Cypher query is made of too, so that package build
// gives both the same logical operators. It is the compiler's own and no API.
//
// This package decides how a chain is computed: its passes, their sets, and the end that a walk starts from. What a name
// means and what type it has, it asks the checker.
package chains

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// builder translates one chain. A set that nothing uses costs nothing, so it adds them freely.
type builder struct {
	*typecheck.ChainChecker
	input    view
	bindings map[*chain.Chain]chainValue
	// A test is generated once for each pass. This holds the sets that Duplicated looks into, by the place of the test,
	// which all predicates of a column share.
	occurrences map[source.Span]*typed.Set
	// needed is set while the chain being translated is the result, or one that the result starts from.
	needed bool
}

// Build is a [typecheck.ChainBuilder].
func Build(checker *typecheck.ChainChecker, q *chain.Query) typecheck.ChainResult {
	t := &builder{ChainChecker: checker, bindings: map[*chain.Chain]chainValue{}, occurrences: map[source.Span]*typed.Set{}}
	nodes, rels, closed := t.Input()
	t.input = view{nodes: side{Elements: nodes, stored: true}, rels: side{Elements: rels, stored: true}, closed: closed}
	needed := map[*chain.Chain]bool{}
	for ch := q.Result; ch != nil; ch = ch.From {
		needed[ch] = true
	}
	for _, binding := range q.Bindings {
		t.needed = needed[binding]
		t.bindings[binding] = t.evaluate(binding)
	}
	t.needed = true
	result, bound := t.bindings[q.Result]
	if !bound {
		result = t.evaluate(q.Result)
	}
	if result.table != nil {
		return typecheck.ChainResult{Table: result.table}
	}
	g := result.graph
	return typecheck.ChainResult{Nodes: t.storeSide(q.Span, g.nodes), Rels: t.storeSide(q.Span, g.rels), Closed: g.closed}
}

// chainValue is a graph or, if that is set, a table.
type chainValue struct {
	graph view
	table *typecheck.Table
}

func (t *builder) evaluate(ch *chain.Chain) chainValue {
	v := chainValue{graph: t.input}
	if ch.From != nil {
		v = t.bindings[ch.From]
	}
	start, before := v.graph, v.graph
	for i, stage := range ch.Stages {
		if !t.Spend(stage.Source()) {
			break
		}
		rows, opens := stage.(*chain.Rows)
		switch join, joins := stage.(*chain.Join); {
		case joins:
			v.table.Join(join, t.patternRows(join.Span, start, join.Pattern))
		case v.table != nil:
			v.table.Apply(stage)
		case opens && rows.Matches:
			v.table = t.patternRows(ch.Stages[i-1].Source(), before, chain.Pattern{ch.Stages[i-1].(*chain.Walk)})
		case opens && rows.Pattern != nil:
			v.table = t.patternRows(rows.Span, start, rows.Pattern)
		case opens:
			v.table = t.elementRows(v.graph, rows)
		default:
			if count, ok := stage.(*chain.CountTable); ok {
				v.table = t.elementRows(v.graph, &count.Rows)
				v.table.Apply(stage)
			} else {
				before, v.graph = v.graph, t.transform(v.graph, stage)
			}
		}
		if opens {
			if t.IsDropIn() && (rows.Matches || rows.Pattern != nil) {
				v.table.ArrangeMatches(rows.Attached)
			}
			for _, filter := range rows.Filters {
				v.table.Apply(filter)
			}
		}
	}
	return v
}

func (t *builder) transform(g view, stage chain.Stage) view {
	switch stage := stage.(type) {
	case *chain.Walk:
		return t.traverse(g, stage)
	case *chain.Degrees:
		return t.degrees(g, stage)
	case *chain.FilterTable:
		return t.filterTable(g, stage)
	case *chain.KeepNodes:
		return t.keepNodes(g, stage)
	case *chain.PruneSelfEdges:
		return t.pruneSelfEdges(g, stage.Span)
	case *chain.Levels:
		return t.levels(g, stage)
	case *chain.Algorithm:
		return t.algorithm(g, stage)
	default:
		panic(fmt.Sprintf("chains: no case for %T", stage))
	}
}

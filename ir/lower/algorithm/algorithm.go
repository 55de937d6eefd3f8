// Package algorithm generates the graph algorithms that a query calls, such as algo.pagerank. It is the compiler's own and
// no API.
//
// Each has its record in typed.Procedures, and its code in one of the two tables here. Those over the whole graph work on a
// view, the nodes and relationships that the call selects, and keep their state in arrays with an item for each node. Searches
// test what they meet, and so cost nothing where they do not go. The rounds of both are a loop of tasks within the query's kernel.
package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var overWholeGraph = map[string]func(*view) pipeline.Stream{
	"betweenness": (*view).betweenness,
	"cdlp":        (*view).propagateLabels,
	"eigenvector": (*view).eigenvector,
	"hits":        (*view).hits,
	"katz":        (*view).katz,
	"kcore":       (*view).cores,
	"lcc":         (*view).clustering,
	"louvain":     (*view).louvain,
	"pagerank":    (*view).pageRank,
	"scc":         (*view).strongComponents,
	"wcc":         (*view).components,
}

var searches = map[string]func(*lowerer) pipeline.Stream{
	"cheapest": (*lowerer).cheapestPaths,
	"sample":   (*lowerer).sample,
	"sssp":     (*lowerer).shortestDistances,
}

// lowerer generates one call.
type lowerer struct {
	*expr.Evaluator
	algo *logical.Algorithm
	// input is the arriving rows. They have the checked arguments in args, where one that is absent is nil.
	input pipeline.Stream
	args  [len(typed.Parameters)]*typed.Var
	// live lists the variables that later steps need.
	live logical.Vars
	// The algorithm's own rows have a node, and some also a relationship and the node at its other end.
	node, rel, other *typed.Var
}

// Lower appends the tasks of a graph algorithm, and returns the stream of what it yields.
func Lower(e *expr.Evaluator, s pipeline.Stream, step *logical.Algorithm, live logical.Vars) pipeline.Stream {
	l := &lowerer{Evaluator: e, algo: step, input: s, live: live, node: e.Hidden("node"), rel: e.Hidden("rel"), other: e.Hidden("other")}
	l.checkArguments()
	if step.Ends != nil {
		return searches[step.Name](l)
	}
	return overWholeGraph[step.Name](l.newView())
}

// called names the algorithm in a message.
func (l *lowerer) called() string { return "`algo." + l.algo.Name + "`" }

// nodeValue makes a value of a node that the algorithm sees.
func (l *lowerer) nodeValue(node kernel.U32) value.Value {
	return pipeline.NodeIn(l.algo.NodeTables, node)
}

// word adds a word to the state, and appends the step that sets it.
func (l *lowerer) word(name string, first uint64) task.Var {
	word := l.G.NewVar(name)
	l.G.Do("start the "+name, func() { word.Set(l.B.U64(first)) })
	return word
}

func floatIn(word task.Var) kernel.F64 { return kernel.FromBits(word.Get()) }

// repeat appends a loop whose rounds may each take long.
func (l *lowerer) repeat(name string, body func()) *task.Loop {
	loop := l.G.Loop(name, body)
	loop.Slow = true
	return loop
}

// repeatFreeing is repeat for rounds that allocate what no later step needs.
func (l *lowerer) repeatFreeing(name string, body func()) {
	loop, mark := l.repeat(name, body), l.Arena.NewMark()
	loop.OnEnter(mark.Take)
	loop.OnRepeat(mark.Release)
	loop.OnLeave(mark.Release)
}

// eachWarp appends a task in which a whole warp works on each item. Body is outside Lanes.Try.
func (l *lowerer) eachWarp(name, note string, items func() kernel.U64, body func(p *pipeline.Pipe, item kernel.U32)) {
	l.G.Add(task.Task{
		Name: name, Comment: note,
		Prepare: func() kernel.U64 { return items().Times(kernel.WarpSize) },
		Body: func(w *task.Warp) {
			p := l.NewPipe(w)
			w.Rounds(func(first kernel.U64, _ *kernel.Label) { body(p, first.Over(kernel.WarpSize).U32()) })
		},
	})
}

// tick is Tick for a loop of a whole warp, which it leaves if the call is cancelled.
func (l *lowerer) tick(p *pipeline.Pipe, loop *kernel.Label) {
	loop.BreakIf(p.Lanes.Try(l.B.Bool(true), func(*kernel.Label) { l.Tick() }).Not().InAnyLane())
}

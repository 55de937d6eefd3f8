// Package algorithm generates the graph algorithms that a query calls, such as algo.pagerank. It is the compiler's own and
// no API.
//
// Each has its file. Those over the whole graph work on a view, the nodes and relationships that the call selects, and keep
// their state in arrays with an item for each node. Their rounds are a loop of tasks within the query's kernel.
package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

type lowerer struct{ *expr.Evaluator }

// Lower appends the tasks of a graph algorithm, and returns the stream of what it yields.
func Lower(e *expr.Evaluator, s pipeline.Stream, step *logical.Algorithm, live logical.Vars) pipeline.Stream {
	l := &lowerer{e}
	if step.Name == typed.ShortestDistance {
		return l.shortestDistances(s, step, live)
	}
	v := l.newView(s, step, live)
	switch step.Name {
	case typed.PageRank:
		return v.pageRank()
	case typed.Components:
		return v.components()
	case typed.LabelPropagation:
		return v.propagateLabels()
	case typed.Clustering:
		return v.clustering()
	case typed.Core:
		return v.cores()
	default:
		panic("lower: unknown algorithm " + string(step.Name))
	}
}

// options holds the variables for an algorithm's checked arguments. One that is absent is nil.
type options struct{ sources, iterations, damping, tolerance *typed.Var }

// checkOptions appends the stage that evaluates the arguments.
func (l *lowerer) checkOptions(s pipeline.Stream, step *logical.Algorithm) (pipeline.Stream, options) {
	option := func(name string, e *typed.Expr, check func(value.Value) value.Value) *typed.Var {
		if e == nil {
			return nil
		}
		v := l.Hidden(name)
		s = s.Then("", true, func(r *pipeline.Row) { r.Set(v, check(l.Eval(r, e))) })
		return v
	}
	o := options{
		sources: option("sources", step.Sources, func(x value.Value) value.Value {
			l.FailIf(x.Null.Or(x.Is(abi.List)).Not(), abi.FaultType, "`sources` must be a list of nodes")
			return x
		}),
		iterations: option("iterations", step.Iterations, func(x value.Value) value.Value {
			l.FailIf(x.Null, abi.FaultArgument, "`iterations` must not be null")
			l.FailIf(x.Is(abi.Int64).Not(), abi.FaultType, "`iterations` must be an integer")
			l.FailIf(x.Int().Below(0), abi.FaultArgument, "`iterations` must not be negative")
			return value.Int(x.Int())
		}),
		damping: option("damping", step.Damping, func(x value.Value) value.Value {
			damping := l.magnitude(x, "`damping`")
			l.FailIf(damping.Gt(damping.Like(1)), abi.FaultArgument, "`damping` must not be above 1")
			return value.Float(damping)
		}),
		tolerance: option("tolerance", step.Tolerance, func(x value.Value) value.Value {
			return value.Float(l.magnitude(x, "`tolerance`"))
		}),
	}
	return s, o
}

// magnitude returns a number that is zero or more as a float, and fails for any other value.
func (l *lowerer) magnitude(x value.Value, what string) kernel.F64 {
	l.FailIf(x.Null, abi.FaultArgument, what+" must not be null")
	l.FailIf(x.Is(abi.Int64).Or(x.Is(abi.Double)).Not(), abi.FaultType, what+" must be a number")
	n := expr.AsFloat(x)
	l.FailIf(n.Ge(n.Like(0)).Not(), abi.FaultArgument, what+" must not be negative or NaN")
	return n
}

// array is dense state in the arena, which starts with any contents.
type array struct {
	// base is where item 0 would be, so that an array for some tables is indexed by the graph's own numbers.
	base task.Var
	size int
}

// extent gives the indexes of an array.
type extent func() (first, count kernel.U64)

func (l *lowerer) newArray(name string, size int) array { return array{l.G.NewVar(name), size} }

// allocate runs in the coordinator.
func (l *lowerer) allocate(a array, first, count kernel.U64) {
	a.base.Set(l.Arena.Alloc(count.Times(uint64(a.size))).Sub(first.Times(uint64(a.size))))
}

// arrayOf appends the step that allocates an array.
func (l *lowerer) arrayOf(what string, size int, indexes extent) array {
	a := l.newArray(what, size)
	l.G.Do("make room for the "+what, func() {
		first, count := indexes()
		l.allocate(a, first, count)
	})
	return a
}

func (a array) at(i kernel.U32) kernel.Ptr { return value.At(a.base.Get()).Index(i, a.size) }

// change points to an item that the task will write to.
func (a array) change(i kernel.U32) kernel.Ptr {
	a.base.Touch()
	return a.at(i)
}

// exchange swaps the contents of two arrays, in the coordinator.
func (a array) exchange(other array) {
	mine := a.base.Get()
	a.base.Set(other.base.Get())
	other.base.Set(mine)
}

// amongPeers returns the number of live lanes that have this lane's key, and whether it is the first of them, which
// can then act for all. All lanes must call it.
func amongPeers[T kernel.Integer](key kernel.Int[T], live kernel.Bool) (count kernel.U32, leads kernel.Bool) {
	peers := key.Peers().And(live.Ballot())
	return peers.PopCount(), live.And(peers.And(key.Builder().LanesBelow()).Is(0))
}

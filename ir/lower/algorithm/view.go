package algorithm

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// view is the part of the graph that a whole-graph algorithm sees. It is empty if no row arrives.
type view struct {
	*lowerer
	// only has the rows that have arrived. There is at most one, unless turn is there to count through them.
	only *pipeline.Stored
	turn *task.Var
	// fault, if the algorithm has one, is zero or the reply code of its failure.
	fault *task.Var
	// shown has a byte for each node, and passing one for each relationship between shown nodes. They hold the
	// outcome of the conditions, and are nil where there is none.
	shown, passing *array
}

// newView appends the tasks that evaluate the arguments and the conditions.
func (l *lowerer) newView() *view {
	v, step := &view{lowerer: l}, l.algo
	v.only = l.Store(l.input, l.live.With(l.args[:]...), pipeline.Storing{Why: "that call " + step.Name})
	if step.InTurn {
		v.takeTurns()
	}
	outcome := func(r *pipeline.Row, each *typed.Var, element value.Value, cond *typed.Expr, to *array) {
		r.Set(each, element)
		to.change(element.Number()).StoreU8(l.Eval(r, cond).IsTrue().U32())
	}
	if step.NodeCond != nil {
		shown := new(v.perNode("marks of nodes", 1))
		l.Visit(v.tableNodes(), "choose_nodes", "mark the nodes that pass", func(_ *pipeline.Pipe, r *pipeline.Row) {
			outcome(r, step.EachNode, r.Get(v.node), step.NodeCond, shown)
		})
		v.shown = shown
	}
	if step.RelCond != nil {
		passing := new(l.arrayOf("marks of relationships", 1, v.extentOf(abi.Rel, step.Arms.Tables())))
		l.Visit(v.follow(v.nodes(), v.forwardArms()), "choose_relationships", "mark the relationships that pass", func(_ *pipeline.Pipe, r *pipeline.Row) {
			outcome(r, step.EachRel, r.Get(v.rel), step.RelCond, passing)
		})
		v.passing = passing
	}
	return v
}

// extentOf has an index for each element of some tables, and a spare one after the last.
func (v *view) extentOf(kind abi.Kind, tables []int) extent {
	return func() (first, count kernel.U64) {
		from, n := v.Storage.Span(kind, tables)
		return from.U64(), n.U64().Mul(v.exists()).Plus(1)
	}
}

func (v *view) perNode(what string, size int) array {
	return v.arrayOf(what, size, v.extentOf(abi.Node, v.algo.NodeTables))
}

// spare is the number of no node in the view, yet an index of every array for nodes, unless the view is empty.
func (v *view) spare() kernel.U32 {
	first, count := v.Storage.Span(abi.Node, v.algo.NodeTables)
	return first.Add(count)
}

// setSpare appends the step that sets the spare node's item.
func (v *view) setSpare(a array, x kernel.Value) {
	v.G.Do("set the spare node", func() { v.B.If(v.exists().IsNot(0), func() { a.change(v.spare()).Store(x) }) })
}

// takeTurns opens the loop over the rows that have arrived. The later steps are inside it, as they are in one over windows.
func (v *view) takeTurns() {
	v.turn = new(v.G.NewVar("turn"))
	loop := v.OpenLoop("over the rows", func() kernel.Bool { return v.turn.Get().Plus(1).Ge(v.only.Count.Get()) })
	loop.OnEnter(func() { v.turn.Set(v.B.U64(0)) })
	loop.OnRepeat(func() { v.turn.Set(v.turn.Get().Plus(1)) })
	loop.Share = func() (from, width kernel.F64) {
		width = v.B.F64(1).Div(v.only.Count.Get().Max(v.B.U64(1)).F64())
		return v.turn.Get().F64().Mul(width), width
	}
}

// exists is 1 if a row has arrived, and 0 otherwise.
func (v *view) exists() kernel.U64 { return v.only.Count.Get().Min(v.B.U64(1)) }

// load gives a row the variables of the one that the algorithm runs for, and arrived is the stream of that.
func (v *view) load(r *pipeline.Row) {
	i := v.B.U32(0)
	if v.turn != nil {
		i = v.turn.U32()
	}
	v.only.Load(r, i)
}

func (v *view) arrived() pipeline.Stream {
	return pipeline.Stream{}.From("read the stored row", v.exists, func(r *pipeline.Row, _ kernel.U32) { v.load(r) })
}

// fail notes, in the coordinator, that the row has no result. The rows that it yields raise the fault, so that in a batch
// only their set fails.
func (v *view) fail(message string) {
	code := v.Code(abi.FaultArgument, message)
	v.B.If(v.fault.Get().Is(0), func() { v.fault.Set(code.U64()) })
}

// setting returns a word that holds an option, or fallback if the option is absent.
func (v *view) setting(option typed.Argument, fallback uint64) task.Var {
	name := typed.Parameters[option].Name
	word := v.G.NewVar(name)
	v.G.Do("set the "+name, func() {
		word.Set(v.B.U64(fallback))
		v.B.If(v.B.Bool(v.args[option] != nil).And(v.exists().IsNot(0)), func() {
			r := pipeline.NewRow(nil)
			v.load(r)
			word.Set(r.Get(v.args[option]).Bits)
		})
	})
	return word
}

func (v *view) floatSetting(option typed.Argument, fallback float64) task.Var {
	return v.setting(option, math.Float64bits(fallback))
}

// tableNodes returns the nodes of the view's tables, shown or not.
func (v *view) tableNodes() pipeline.Stream {
	scan := &logical.Scan{Node: v.node}
	scan.Tables.Indexes = v.algo.NodeTables
	all := v.ScanOnce(scan)
	return pipeline.Stream{}.From("read the nodes", func() kernel.U64 { return all.Size().Mul(v.exists()) }, all.At)
}

// nodeAt returns an item of tableNodes.
func (v *view) nodeAt(item kernel.U32) value.Value {
	r := pipeline.NewRow(nil)
	v.tableNodes().At(r, item)
	return r.Get(v.node)
}

func (v *view) isShown(node kernel.U32) kernel.Bool {
	if v.shown == nil {
		return v.B.Bool(true)
	}
	return v.shown.at(node).U8().IsNot(0)
}

func (v *view) passes(rel kernel.U32) kernel.Bool {
	if v.passing == nil {
		return v.B.Bool(true)
	}
	return v.passing.at(rel).U8().IsNot(0)
}

func (v *view) filtered() bool { return v.shown != nil || v.passing != nil }

func (v *view) nodes() pipeline.Stream {
	return v.tableNodes().Then("", v.shown == nil, func(r *pipeline.Row) { r.Drop.BreakUnless(v.isShown(r.Number(v.node))) })
}

// admit drops a row unless the view has its relationship, which leaves a shown node.
func (v *view) admit(r *pipeline.Row) {
	r.Drop.BreakUnless(v.isShown(r.Number(v.other)))
	r.Drop.BreakUnless(v.passes(r.Number(v.rel)))
}

// forwardArms has each relationship once.
func (v *view) forwardArms() logical.Arms {
	return slices.DeleteFunc(slices.Clone(v.algo.Arms), func(a logical.Arm) bool { return a.Backward })
}

// bothArms has each relationship from both its ends.
func (v *view) bothArms() logical.Arms {
	if v.algo.Undirected {
		return v.algo.Arms
	}
	return slices.Concat(v.algo.Arms, v.algo.Arms.Reversed())
}

// follow returns the view's relationships in some arms, from a stream of shown nodes.
func (v *view) follow(nodes pipeline.Stream, arms logical.Arms) pipeline.Stream {
	sp := expr.LoopsOnce(v.Adjacency(arms, v.node, v.rel, v.other), arms, v.node, v.other)
	return v.FanOut(nodes, "follow the relationships", sp, logical.VarsOf(v.node)).Then("", !v.filtered(), v.admit)
}

// startNodes appends the task that calls start for each shown node, and returns the word that has their number.
func (v *view) startNodes(note string, start func(node kernel.U32)) task.Var {
	count := v.newFold("nodes", integerSum)
	v.foldRows(v.nodes(), "clear", note, func(r *pipeline.Row) {
		start(r.Number(v.node))
		count.add(v.B.U64(1))
	}, count)
	return count.Var
}

// onlyIf makes a stream empty unless a condition holds in the coordinator.
func onlyIf(s pipeline.Stream, cond func() kernel.Bool) pipeline.Stream {
	all := s.Size
	s.Size = func() kernel.U64 { return all().Mul(cond().U64()) }
	return s
}

// countIn adds one to a node's count in each live lane, and returns the count before. All lanes must call it.
func countIn(counts array, node kernel.U32, live kernel.Bool) kernel.U32 {
	return device.TakeEach[uint32](node, func() kernel.Ptr { return counts.change(node) }, live)
}

// yield returns the algorithm's result: the row that arrived, for each of some nodes, with the outputs after the node.
func (v *view) yield(nodes pipeline.Stream, results ...func(node kernel.U32) value.Value) pipeline.Stream {
	s := v.input.From("read the result of "+v.algo.Name, nodes.Size, func(r *pipeline.Row, item kernel.U32) {
		nodes.At(r, item)
		v.Pass(r, nodes)
		v.load(r)
		r.Set(v.algo.Node(), r.Get(v.node))
		for i, result := range results {
			r.Set(v.algo.Vars[1+i], result(r.Number(v.node)))
		}
	})
	if s.Sparse = nodes.Sparse; v.fault == nil {
		return s
	}
	return s.Then("", true, func(*pipeline.Row) { v.B.If(v.fault.U32().IsNot(0), func() { v.Raise(v.fault.U32()) }) })
}

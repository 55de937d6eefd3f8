package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// isCountable reports whether no later operator tells an Expand's relationships apart.
func (w *backward) isCountable(e *logical.Expand) bool {
	return !w.need.exact() && !w.live.Has(e.Rel) && (e.Into || !w.live.Has(e.To))
}

// turnAround scans the far end of a relationship in place of the near one, if that leaves it only to be counted, or
// brings the rows of each group together. Both ways give the same rows, since nothing comes between the scan and the step.
func (w *backward) turnAround(op logical.Op) {
	e, expands := op.(*logical.Expand)
	scan, scanned := w.input.Op.(*logical.Scan)
	if expands && scanned && scan.Node == e.From && !e.Into && len(e.Except) == 0 && !e.Arms.ToOne() &&
		(!w.need.exact() && !w.live.HasAny(e.From, e.Rel) && w.live.Has(e.To) || w.groupsByFarEnd(e)) {
		e.From, e.To, e.Arms = e.To, e.From, e.Arms.Reversed().Between(e.Arms.Ends(), scan.Tables.Indexes)
		w.input = w.input.Input.Then(&logical.Scan{At: scan.At, Node: e.From, Tables: w.NodeTables(e.Arms.Starts())})
	}
	w.keep(op)
}

// groupsByFarEnd reports whether the next Group is by an Expand's new node alone, and needs the old one only to tell it from others.
func (w *backward) groupsByFarEnd(e *logical.Expand) bool {
	g := w.nextGroup()
	isDistinctStart := func(a logical.Aggregate) bool { return a.Distinct && logical.IsVar(a.Arg, e.From) }
	return g != nil && len(g.Keys) == 1 && logical.IsVar(g.Keys[0].Expr, e.To) && (!w.live.Has(e.From) || slices.ContainsFunc(g.Aggregates, isDistinctStart))
}

// mergeRows puts the rows at one node together before they fan out, if that node is all that later operators know of
// them, and weighs the merged row by their number. So a count over a chain costs the sum of its hops, not their product.
func (w *backward) mergeRows(op logical.Op) {
	e, ok := op.(*logical.Expand)
	fansOut := ok && !e.Arms.ToOne() && !w.isCountable(e)
	if w.keep(op); !fansOut || w.context.Nested || w.need.exact() || len(w.live) != 1 || !mayRepeat(e.From, w.input) {
		return
	}
	merge := distinct(e.At, e.From)
	if merge.Merging = true; !w.need.ignored {
		count := typed.Aggregate{Span: e.Span, Var: w.NewVar("rows", logical.AnInt), Func: typed.Count}
		merge.Aggregates = []logical.Aggregate{{Aggregate: count}}
		w.weigh(count.Var)
	}
	w.keep(merge)
}

// mayRepeat guesses whether many rows have the same node. The neighbours of one node repeat only by parallel edges.
func mayRepeat(node *typed.Var, rows *logical.Node) bool {
	for n := rows; !n.Unique(node); n = n.Input {
		switch op := n.Op.(type) {
		case *logical.Let, *logical.Filter, *logical.Restrict, *logical.Sort, *logical.Slice, *logical.Lookup:
		case *logical.Expand:
			switch {
			case op.To != node || op.Into:
				if !op.Into && !op.Arms.ToOne() {
					return true
				}
			case op.Arms.Reversed().ToOne():
				node = op.From
			default:
				return !n.Input.Single()
			}
		case *logical.Repeat:
			return op.To != node || !n.Input.Single()
		default:
			return true
		}
	}
	return false
}

// countEdges counts relationships instead of listing them, where no later operator tells them apart, and weighs the row
// by their number. An optional part whose rows are not read repeats a row as often as it has rows, and at least once.
func (w *backward) countEdges(op logical.Op) {
	switch op := op.(type) {
	case *logical.Expand:
		if pairs := w.closingPair(op); pairs != nil {
			w.input = w.input.Input
			w.weigh(pairs.Count)
			w.keep(pairs)
			return
		}
		if w.isCountable(op) {
			if op.Count = w.NewVar("degree", logical.AnInt); !op.Arms.ToOne() {
				w.weigh(op.Count)
			}
		}
	case *logical.Apply:
		scans := slices.ContainsFunc(op.Body.Ops(), is[*logical.Scan])
		if op.Kind == logical.Optional && len(op.Vars) == 0 && w.need.weights != nil && op.Body.InLane() && !scans {
			matches, count := w.NewVar("matches", logical.AnInt), w.NewVar("repeats", logical.AnInt)
			rows := logical.NewSubquery(&typed.Expr{Op: typed.OpCountRows, Type: logical.AnInt, Span: op.Span}, op.Body)
			isZero := logical.Condition(typed.OpEqual, op.Span, logical.Ref(matches), logical.Int(0))
			w.weigh(count)
			w.keep(&logical.Let{At: op.At, Binding: typed.Binding{
				Var: count, Expr: logical.Bind(matches, rows, logical.If(isZero, logical.Int(1), logical.Ref(matches))),
			}})
			return
		}
	}
	w.keep(op)
}

// closingPair returns what counts an Expand together with the one before, if both lead to one known node, and the first is
// listed only for the second to avoid it. Otherwise it returns nil.
func (w *backward) closingPair(second *logical.Expand) *logical.CountPairs {
	first, ok := w.input.Op.(*logical.Expand)
	if !ok || !first.Into || !second.Into || first.Count != nil || !w.isCountable(first) || !w.isCountable(second) ||
		!slices.Equal(logical.VarsOf(second.Except...), logical.VarsOf(first.Except...).With(first.Rel)) {
		return nil
	}
	towards := func(e *logical.Expand, end *typed.Var) logical.Side {
		if e.To == end {
			return logical.Side{From: e.From, Arms: e.Arms}
		}
		return logical.Side{From: e.To, Arms: e.Arms.Reversed()}
	}
	for _, end := range []*typed.Var{first.To, first.From} {
		if second.To == end || second.From == end {
			sides := [2]logical.Side{towards(first, end), towards(second, end)}
			return &logical.CountPairs{At: second.At, Sides: sides, To: end, Except: first.Except, Count: w.NewVar("pairs", logical.AnInt)}
		}
	}
	return nil
}

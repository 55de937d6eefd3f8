package lower

import (
	"cmp"
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/algorithm"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/lower/search"
	"github.com/gfqlc/gfqlc/ir/physical"
)

// maxTasks ends a runaway query before its code is complete.
const maxTasks = 400

// steps appends the steps of a branch to a stream.
func (l *lowerer) steps(s pipeline.Stream, branch *physical.Branch) pipeline.Stream {
	defer l.B.Serve(l.B.Source)()
	defer l.Blame(l.G.Site.Name, l.G.Site.Text)
	for _, step := range branch.Steps {
		if slice, ok := step.Op.(*logical.Slice); ok && s.Origin() == nil {
			l.EvaluateBounds(slice)
		}
	}
	for _, step := range branch.Steps {
		l.B.Source = step.Source()
		l.Blame(nameOf(step.Op), step.Source())
		s = l.step(s, step).Serving(step.Source())
		// A Group without keys makes a row for each of the origin's, even for those that its guard rules out.
		if o := s.Origin(); s.RowEach && !s.Sparse && o.Guard != nil && step != o.Total {
			s = s.Then("", false, o.Admit)
		}
		s.Vast, s.Until = step.Vast, cmp.Or(s.Until, step.Until)
		if l.G.Tasks() > maxTasks {
			panic(diag.Limit(step.Source(), fmt.Sprintf("a query needs more than %d tasks", maxTasks)))
		}
	}
	return s
}

func (l *lowerer) step(s pipeline.Stream, step *physical.Step) pipeline.Stream {
	if stage := l.InLane(step); stage != nil {
		_, keepsAll := step.Op.(*logical.Let)
		return s.Then(step.String(), keepsAll, stage).Weighing(step)
	}
	switch op := step.Op.(type) {
	case *logical.Scan:
		if s.IsUnit() {
			return l.ScanOnce(op)
		}
	case *logical.Read:
		if s.IsUnit() {
			return l.ReadOnce(op)
		}
	case *logical.Join:
		if step.Inlined {
			return l.steps(s, step.Bodies[0])
		}
	case *logical.Algorithm:
		return algorithm.Lower(l.Evaluator, s, op, step.Live)
	case *logical.Transform:
		return l.Transform(s, op, step.Live)
	case *logical.Hash:
		return l.HashLists(s, step, op)
	case *logical.Repeat:
		return search.Lower(l.Evaluator, l.Pruned(s, step), step, op)
	case *logical.Settle:
		return l.Settlers[op.Ticket](s)
	case *logical.Fold:
		return l.Fold(s, step, op)
	case *logical.Group:
		return l.Group(s, step, op)
	case *logical.Sort:
		return l.Sort(s, step, op)
	case *logical.Slice:
		return l.Slice(s, step, op)
	case *logical.Apply:
		return l.Apply(l.Pruned(s, step), step, op)
	case *logical.Union:
		return l.Union(s, step, op)
	}
	return l.RepeatRows(l.Pruned(s, step), step.String(), l.SpreadOf(step), step.Live)
}

func nameOf(op logical.Op) string {
	switch op := op.(type) {
	case *logical.Sort:
		return "the sort"
	case *logical.Group:
		return "the grouping"
	case *logical.Slice:
		return "the rows up to the limit"
	case *logical.Repeat, *logical.Settle:
		return "the search for paths"
	case *logical.Apply, *logical.Fold:
		return "the subquery"
	case *logical.Join:
		return "the join"
	case *logical.Union:
		return "the union"
	case *logical.Unwind, *logical.Hash:
		return "the list"
	case *logical.Algorithm:
		return "`algo." + op.Name + "`"
	case *logical.Transform:
		return "`" + op.Function.Name + "`"
	}
	return "the match"
}

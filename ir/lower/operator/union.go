package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
)

// Union stores each branch apart, so that they can run at once, and reads them one after another. A branch that has more
// than one window hands each but the last to the later steps at once, and goes on when they are done.
func (l *Lowerer) Union(start pipeline.Stream, step *physical.Step, op *logical.Union) pipeline.Stream {
	var parts []*pipeline.Stored
	floor := l.Floor
	branches := l.OpenLoop("over the union's windows", nil)
	branches.Finished, branches.Producing, l.Floor = branches.Drained, true, len(l.Loops)
	for _, branch := range step.Bodies {
		s := l.steps(start, branch).Then("", true, func(r *pipeline.Row) {
			for i, v := range l.EvalAll(r, branch.Values) {
				v = l.As(v, op.Vars[i].Type)
				v.Interned = false // all branches must store alike
				r.Set(op.Vars[i], v)
			}
		})
		parts = append(parts, l.StoreWindow(s, step.Live, pipeline.Storing{Why: "of a branch"}))
		if own := l.Loops[l.Floor:]; len(own) > 0 {
			branches.YieldIf("the branch has more windows", func() kernel.Bool { return l.IsLast(own).Not() })
			branches.Marking = branches.Marking || slices.ContainsFunc(own, func(each *pipeline.Loop) bool { return each.Marking })
			branches.Producers = append(branches.Producers, l.CloseLoops()...)
		}
	}
	if l.Floor, branches.Producing = floor, false; branches.Yields() {
		forget := func() {
			for _, part := range parts {
				part.Count.Set(l.B.U64(0))
			}
		}
		branches.Consume()
		branches.OnEnter(forget)
		branches.OnRepeat(forget)
	} else {
		branches.Dissolve()
		l.Loops = l.Loops[:len(l.Loops)-1]
	}

	size := func() kernel.U64 {
		total := l.B.U64(0)
		for _, part := range parts {
			total = total.Add(part.Count.Get())
		}
		l.Arena.CheckCount(total, parts[0].Stride)
		return total
	}
	return start.From(step.String(), size, func(r *pipeline.Row, item kernel.U32) {
		address, left := l.B.U64(0).Var(), item.Var()
		l.B.Block("branch_found", func(found *kernel.Label) {
			for _, part := range parts {
				address.Set(part.At(left).Addr())
				found.BreakIf(left.Lt(part.Count.U32()))
				left.Set(left.Sub(part.Count.U32()))
			}
		})
		parts[0].Read(r, value.At(address))
	})
}

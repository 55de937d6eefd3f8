package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/value"
)

// union stores each branch apart, so that they can run at once, and reads them one after another. A branch that has more
// than one window hands each but the last to the later steps at once, and goes on when they are done.
func (l *lowerer) union(start stream, step *physical.Step, op *logical.Union) stream {
	var parts []*stored
	floor := l.floor
	branches := l.openLoop("over the union's windows", nil)
	branches.finished, branches.producing, l.floor = branches.Drained, true, len(l.loops)
	for _, branch := range step.Bodies {
		s := l.steps(start, branch).then("", true, func(r *row) {
			for i, v := range l.evalAll(r, branch.Values) {
				v = l.As(v, op.Vars[i].Type)
				v.Interned = false // all branches must store alike
				r.set(op.Vars[i], v)
			}
		})
		parts = append(parts, l.storeWindow(s, step.Live, storing{why: "of a branch"}))
		if own := l.loops[l.floor:]; len(own) > 0 {
			branches.YieldIf("the branch has more windows", func() kernel.Bool { return l.isLast(own).Not() })
			branches.marking = branches.marking || slices.ContainsFunc(own, func(each *loop) bool { return each.marking })
			branches.producers = append(branches.producers, l.closeLoops()...)
		}
	}
	if l.floor, branches.producing = floor, false; branches.Yields() {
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
		l.loops = l.loops[:len(l.loops)-1]
	}

	size := func() kernel.U64 {
		total := l.B.U64(0)
		for _, part := range parts {
			total = total.Add(part.Count.Get())
		}
		l.arena.CheckCount(total, parts[0].Stride)
		return total
	}
	return start.from(step.String(), size, func(r *row, item kernel.U32) {
		address, left := l.B.U64(0).Var(), item.Var()
		l.B.Block("branch_found", func(found *kernel.Label) {
			for _, part := range parts {
				address.Set(part.At(left).Addr())
				found.BreakIf(left.Lt(part.Count.U32()))
				left.Set(left.Sub(part.Count.U32()))
			}
		})
		parts[0].read(r, value.At(address))
	})
}

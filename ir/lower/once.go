package lower

import (
	"math"
	"strings"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A stream of one row, such as a key lookup or a total, is no task. The coordinator's thread runs it, and what it
// passes on stays in the state, which takes so much of each.
const (
	fewArms   = 4
	fewValues = 8
)

// once ends a unit stream in the coordinator's thread. The end runs unless the row is dropped.
func (l *lowerer) once(s stream, note string, end func(*row)) {
	text := l.B.Source
	l.G.Do(strings.Join(s.notes(note), "; "), func() {
		l.Lanes(l.G.Abort).Try(l.B.Bool(true), func(drop *kernel.Label) {
			r := newRow(drop)
			r.item = l.B.U32(0)
			l.pass(r, s)
			l.begin(note, text)
			end(r)
		})
	})
}

// spreadOnce is repeatRows for a unit stream, which is never in a loop. Its items go through the arms in turn.
func (l *lowerer) spreadOnce(s stream, note string, sp spread, live logical.Vars) stream {
	b, items, held := l.B, l.G.NewVar("items"), record{l: l}
	// An arm has two halves of a word: its first item, and what to add to an item to get its position.
	arms := l.G.NewRecord("arms", 8*sp.arms)
	var values task.Var
	l.once(s, "measure "+note, func(r *row) {
		sp.start(r)
		shaped := held.shape(s, r, live.With(sp.bindNeeds...))
		values = l.G.NewRecord("the only row", held.layout.Bytes)
		held.write(values.Change(), shaped)
		total := b.U64(0)
		for arm := range sp.arms {
			first, count := sp.run(r, arm)
			arms.Change().Plus(8 * arm).Store(total.U32())
			arms.Change().Plus(8*arm + 4).Store(first.Sub(total.U32()))
			total = total.Add(count.U64())
		}
		if sp.arms > 1 {
			l.FailIf(total.Above(math.MaxUint32), abi.FaultLimit, "one node has 2^32 relationships or more")
		}
		items.Set(total)
	})

	item := l.hidden("item")
	positions := s.from(note, items.Get, func(r *row, i kernel.U32) {
		held.read(r, values.Read())
		r.setNumber(item, i)
		r.set(sp.slot, value.Int(i.I64()))
	})
	positions.held = sp.local
	return positions.then("", !sp.drops, func(r *row) {
		i, bias, backward := r.number(item), b.U32(0), b.Bool(sp.isBackward(0))
		for arm := range sp.arms {
			at, reached := arms.Read().Plus(8*arm), b.Bool(true)
			if arm > 0 {
				reached = i.Ge(at.U32())
			}
			bias = kernel.Select(reached, at.Plus(4).U32(), bias)
			if sp.isBackward(arm) {
				backward = backward.Or(reached)
			} else {
				backward = backward.And(reached.Not())
			}
		}
		sp.bind(r, i.Add(bias), backward)
	})
}

package pipeline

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
	FewValues = 8
)

// Once ends a unit stream in the coordinator's thread. The end runs unless the row is dropped.
func (l *Builder) Once(s Stream, note string, end func(*Row)) {
	text := l.B.Source
	l.G.Do(strings.Join(s.notes(note), "; "), func() {
		l.Lanes(l.G.Abort).Try(l.B.Bool(true), func(drop *kernel.Label) {
			r := NewRow(drop)
			r.Item = l.B.U32(0)
			l.Pass(r, s)
			l.Begin(note, text)
			end(r)
		})
	})
}

// spreadOnce is RepeatRows for a unit stream, which is never in a loop. Its items go through the arms in turn.
func (l *Builder) spreadOnce(s Stream, note string, sp Spread, live logical.Vars) Stream {
	b, items, held := l.B, l.G.NewVar("items"), l.NewRecord()
	// An arm has two halves of a word: its first item, and what to add to an item to get its position.
	arms := l.G.NewRecord("arms", 8*sp.Arms)
	var values task.Var
	l.Once(s, "measure "+note, func(r *Row) {
		sp.start(r)
		shaped := held.Shape(s, r, live.With(sp.BindNeeds...))
		values = l.G.NewRecord("the only row", held.Layout.Bytes)
		held.Write(values.Change(), shaped)
		total := b.U64(0)
		for arm := range sp.Arms {
			first, count := sp.Run(r, arm)
			arms.Change().Plus(8 * arm).Store(total.U32())
			arms.Change().Plus(8*arm + 4).Store(first.Sub(total.U32()))
			total = total.Add(count.U64())
		}
		if sp.Arms > 1 {
			l.FailIf(total.Above(math.MaxUint32), abi.FaultLimit, "one node has 2^32 relationships or more")
		}
		items.Set(total)
	})

	item := l.Hidden("item")
	positions := s.From(note, items.Get, func(r *Row, i kernel.U32) {
		held.Read(r, values.Read())
		r.SetNumber(item, i)
		r.Set(sp.Slot, value.Int(i.I64()))
	})
	positions.Held = sp.Local
	return positions.Then("", !sp.Drops, func(r *Row) {
		i, bias, backward := r.Number(item), b.U32(0), b.Bool(sp.IsBackward(0))
		for arm := range sp.Arms {
			at, reached := arms.Read().Plus(8*arm), b.Bool(true)
			if arm > 0 {
				reached = i.Ge(at.U32())
			}
			bias = kernel.Select(reached, at.Plus(4).U32(), bias)
			if sp.IsBackward(arm) {
				backward = backward.Or(reached)
			} else {
				backward = backward.And(reached.Not())
			}
		}
		sp.Bind(r, i.Add(bias), backward)
	})
}

package operator

import (
	"fmt"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ranking orders records by keys.
type ranking struct {
	note         string
	count, limit func() kernel.U64
	keys         func(record kernel.U32) []value.Value
	descending   func(key int) bool
	arena        *device.Arena
	// bulk is physical.Step.Bulk, and few device.Sorting.Few.
	bulk, few bool
	// like has values of the keys' types, from an earlier task.
	like []value.Value
}

// precedes holds where one row's keys sort strictly before another's.
func (l *Lowerer) precedes(keys, others []value.Value, descending func(key int) bool) kernel.Bool {
	before := l.B.Bool(false).Var()
	l.B.Block("compared", func(done *kernel.Label) {
		for i, key := range keys {
			order := l.Order(key, others[i])
			if descending(i) {
				before.Set(order.Above(0))
			} else {
				before.Set(order.Below(0))
			}
			done.BreakIf(order.IsNot(0))
		}
	})
	return before
}

// mostRadixWords bounds the keys of a radix sort, which measures them all in registers.
const mostRadixWords = 4

// byRadix reports whether the keys are a few words that need no comparing.
func (how ranking) byRadix() bool {
	words := 0
	for _, key := range how.like {
		if !key.IsWord() {
			return false
		}
		if words++; key.Type.Nullable {
			words++
		}
	}
	return words <= mostRadixWords
}

func (how ranking) orderWords(record kernel.U32) (words []kernel.U64) {
	for i, key := range how.keys(record) {
		for _, word := range key.OrderWords() {
			if how.descending(i) {
				word = word.Not()
			}
			words = append(words, word)
		}
	}
	return words
}

// rank adds the code of a radix sort only where there may be many records. A merge sort takes any keys, and stops at a limit.
func (l *Lowerer) rank(how ranking) device.Order {
	b := l.B
	name := fmt.Sprintf("sorts_before%d", l.NextSerial())
	compare := func(x, y kernel.U32) (before kernel.Bool) {
		l.Routine(name, kernel.Refs{&x, &y}, kernel.Refs{&before}, func(*kernel.Label) {
			others := how.keys(y)
			before.Set(l.precedes(how.keys(x), others, how.descending))
		})
		return before
	}
	merging := device.Sorting{
		Comment: how.note, Count: how.count, Limit: how.limit, Few: how.few,
		Before: func(w *task.Warp) func(x, y kernel.U32) kernel.Bool {
			lanes := l.Lanes(w.Fail)
			return func(x, y kernel.U32) kernel.Bool {
				before := b.Bool(false).Var()
				lanes.Try(b.Bool(true), func(*kernel.Label) { before.Set(compare(x, y)) })
				return before
			}
		},
	}
	if how.bulk && how.limit == nil && how.byRadix() {
		return how.arena.SortBySize(merging, how.orderWords)
	}
	return how.arena.Sort(merging)
}

// sorter lowers a Sort.
type sorter struct {
	*Lowerer
	step *physical.Step
	// keys are the variables that the rows are stored with, to be sorted by. The origin comes first, if there is one, so
	// that its rows stay together.
	keys       []*typed.Var
	descending []bool
	rows       *pipeline.Stored
	like       []value.Value
	// afterFirstKey, which may be nil, is where a row can be dropped before its other keys are evaluated.
	afterFirstKey *kernel.Block
}

// Sort gathers a stream's rows, and returns them in order.
func (l *Lowerer) Sort(s pipeline.Stream, step *physical.Step, op *logical.Sort) pipeline.Stream {
	k := &sorter{Lowerer: l, step: step}
	if o := s.Origin(); o != nil {
		k.keys, k.descending = append(k.keys, o.Variable), append(k.descending, false)
	}
	written := len(k.keys)
	for _, key := range op.Keys {
		k.keys, k.descending = append(k.keys, l.Hidden("key")), append(k.descending, key.Descending)
	}
	keyed := s.Then("", true, func(r *pipeline.Row) {
		for i, key := range op.Keys {
			v, _ := l.AsKey(l.Operand(r, key.Expr))
			if r.Set(k.keys[written+i], v); i == 0 && len(op.Keys) > 1 {
				k.afterFirstKey = l.B.Reserve()
			}
		}
		k.like = r.All(k.keys)
	})

	var order device.Order
	if live := step.Live.With(k.keys...); step.Limit != nil && (len(l.Loops) > l.Floor || s.Vast && !s.Held || step.Streamed && !s.Unit) {
		order = k.keepBest(keyed, live)
	} else {
		k.rows = l.Store(keyed, live, pipeline.Storing{Why: "with their sort keys"})
		order = k.order(l.Arena, k.rows.Count.Get)
	}
	return s.From("read the rows in order", order.Count.Get, func(r *pipeline.Row, rank kernel.U32) {
		k.rows.Load(r, order.At(rank))
		if written > 0 && step.Live.Has(op.Rank) {
			rank = l.placeInRun(rank, func(rank kernel.U32) kernel.U32 { return k.keysOf(order.At(rank))[0].Number() })
		}
		r.Set(op.Rank, value.Int(rank.I64()))
	})
}

func (k *sorter) keysOf(record kernel.U32) []value.Value {
	r := pipeline.NewRow(nil)
	k.rows.Load(r, record)
	return r.All(k.keys)
}

func (k *sorter) isDescending(key int) bool { return k.descending[key] }

func (k *sorter) order(arena *device.Arena, count func() kernel.U64) device.Order {
	how := ranking{note: k.step.String(), count: count, keys: k.keysOf, descending: k.isDescending, arena: arena, bulk: k.step.Bulk, like: k.like}
	if slice := k.step.Limit; slice != nil {
		how.limit, how.few = k.Bounds[slice].End.Get, slice.Limit.Op != typed.OpInt || slice.Limit.Int <= device.MostShortlisted
	}
	return k.rank(how)
}

const (
	// A top-k first takes this part of a window. It is stored whole, and its best rows then keep nearly all later ones out.
	sampleShare = 256
	// A surplus of rows that is less than this part of a window is not worth a sort.
	surplusShare = 4096
)

// keepBest is a top-k over windows. Whenever the rows have grown to twice the limit, and are not few, it keeps the best of them, in order,
// and from then on takes only rows that beat the last of those.
func (k *sorter) keepBest(s pipeline.Stream, live logical.Vars) device.Order {
	b, g := k.B, k.Gather(s)
	limit := func() kernel.U64 { return k.Bounds[k.step.Limit].End.Get().Min(b.U64(abi.MaxRecords)) }
	crowd := func() kernel.U64 { return limit().Add(limit().Max(k.G.Request(abi.RequestWindow).Over(surplusShare))) }
	full, afterRows := k.G.NewVar("rows kept"), g.Room.NewMark()
	k.rows = k.NewStored(g.Room)
	how := pipeline.Storing{Why: "that may be among the best"}
	end := k.rows.Sink(s, live, how)
	shape := end.Take
	end.Take = func(p *pipeline.Pipe, r *pipeline.Row) []value.Value {
		values := shape(p, r)
		last := func() []value.Value { return k.keysOf(full.U32().Minus(1)) }
		if k.afterFirstKey != nil {
			b.In(k.afterFirstKey, func() {
				b.If(full.U32().IsNot(0), func() { r.Drop.BreakIf(k.precedes(last()[:1], r.All(k.keys), k.isDescending)) })
			})
		}
		b.If(full.U32().IsNot(0), func() { r.Drop.BreakUnless(k.precedes(r.All(k.keys), last(), k.isDescending)) })
		return values
	}
	end.Put = func(p *pipeline.Pipe, values []value.Value, live kernel.Bool) {
		k.rows.Append(p.Warp, live, func(at kernel.Ptr) {
			k.rows.ClearPadding(at, 0, k.rows.Stride)
			k.rows.Write(at, g.Kept(p, values))
		})
	}
	end.Open = func(kernel.U64) {
		b.IfElse(g.IsFirst(), func() {
			k.rows.Open(g.Bound().Min(crowd().Add(k.G.Request(abi.RequestWindow))))
			full.Set(b.U64(0))
			afterRows.Take()
		}, afterRows.Release)
	}
	end.Close = k.rows.CheckOverflow
	g.BytesEach, g.Enough = func() int { return k.rows.Stride }, func() kernel.Bool { return limit().Is(0) }
	g.FirstWindow = func() kernel.U64 { return limit().Times(16).Max(k.G.Request(abi.RequestWindow).Over(sampleShare)) }
	if g.Run(end); k.step.InOrder {
		g.StopInOrder(func() kernel.Bool { return k.rows.Count.Get().Ge(limit()) })
	}

	order := k.order(g.Room, func() kernel.U64 {
		rows := k.rows.Count.Get()
		return kernel.Select(k.IsLast(g.Own()).Or(rows.Gt(crowd())), rows, b.U64(0))
	})
	k.rows.Retain(order, func() kernel.Bool { return k.IsLast(g.Own()).Not() }, full)
	g.Finish(nil)
	return order
}

// placeInRun returns how many of the ranks before this one have the same owner, given that owners never fall.
func (l *Lowerer) placeInRun(rank kernel.U32, ownerAt func(rank kernel.U32) kernel.U32) kernel.U32 {
	return rank.Sub(l.runStart(ownerAt(rank), rank, ownerAt))
}

// runStart returns the first rank before last whose owner is not below this one, or else last.
func (l *Lowerer) runStart(owner, last kernel.U32, ownerAt func(rank kernel.U32) kernel.U32) kernel.U32 {
	first, high := last.Like(0).Var(), last.Var()
	l.B.Loop("run_start", func(loop *kernel.Label) {
		loop.BreakIf(first.Ge(high))
		middle := first.Add(high).Shr(1)
		l.B.IfElse(ownerAt(middle).Ge(owner), func() { high.Set(middle) }, func() { first.Set(middle.Plus(1)) })
	})
	return first
}

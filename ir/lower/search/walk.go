package search

import (
	"cmp"
	"slices"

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

// The fields of a link: the last step of a path, and through its parent all the others.
const (
	// linkOwner is the number of the row that the path belongs to.
	linkOwner = iota * 4
	linkNode
	linkParent
	linkRel
	linkDepth
	linkBytes
)

// noRel is the relationship of a path's first link.
const noRel = 1<<32 - 1

// link holds the fields of one.
type link struct{ owner, node, parent, rel, depth kernel.U32 }

func (k link) store(at kernel.Ptr) {
	for i, field := range k.fields() {
		at.Plus(4 * i).Store(field.Number())
	}
}

func (k link) fields() []value.Value {
	return []value.Value{pipeline.Number(k.owner), pipeline.Number(k.node), pipeline.Number(k.parent), pipeline.Number(k.rel), pipeline.Number(k.depth)}
}

func linkOf(fields []value.Value) link {
	return link{fields[0].Number(), fields[1].Number(), fields[2].Number(), fields[3].Number(), fields[4].Number()}
}

func loadLink(at kernel.Ptr) link {
	return link{at.Plus(linkOwner).U32(), at.Plus(linkNode).U32(), at.Plus(linkParent).U32(), at.Plus(linkRel).U32(), at.Plus(linkDepth).U32()}
}

// walker holds what trails and searches share: they grow a buffer of links level by level, from stored rows.
type walker struct {
	*lowerer
	*logical.Repeat
	input pipeline.Stream
	rows  *pipeline.Stored
	// quota, if set, tells the rows whose origin has had enough.
	quota *pipeline.Quota
	links *device.Buffer
	// The frontier is the links from low up to high, which all have this depth.
	low, high, depth task.Var
	// tip is the link being extended, and at its node.
	tip, at *typed.Var
	// merges is set if one link stands for all the paths to its node, so that its parents are only those of one.
	merges bool
}

// newWalker stores a window of the rows, with the variables that a step needs and some more.
func (l *lowerer) newWalker(s pipeline.Stream, step *physical.Step, w *logical.Repeat, header int, more ...*typed.Var) *walker {
	s.Until = cmp.Or(s.Until, step.Until)
	how := pipeline.Storing{Why: "that the paths start from", Header: header}
	return &walker{
		lowerer: l, Repeat: w, input: s, rows: l.StoreWindow(s, step.Before.With(more...), how), quota: l.QuotaFor(s, step),
		low: l.G.NewVar("low"), high: l.G.NewVar("high"), depth: l.G.NewVar("depth"), tip: l.Hidden("tip"), at: l.Hidden("at"),
	}
}

// openOwner gives a row the variables of a stored one.
func (k *walker) openOwner(r *pipeline.Row, owner kernel.U32) {
	k.rows.Load(r, owner)
	k.Inherit(r, k.input.Origins)
}

// skipMet drops the row, which has its owner's variables, if its origin has had enough.
func (k *walker) skipMet(r *pipeline.Row) {
	if k.quota != nil {
		r.Drop.BreakIf(k.quota.IsMet(r.Number(k.quota.Origin.Variable)))
	}
}

// nextLevel, in the coordinator, makes the links of the last level the frontier.
func (k *walker) nextLevel() {
	k.low.Set(k.high.Get())
	k.high.Set(k.links.Count.Get())
}

func (k *walker) frontierSize() kernel.U64 { return k.high.Get().Sub(k.low.Get()) }

func (k *walker) frontier() pipeline.Stream {
	tables := k.NodeTables()
	if k.twoEnded() {
		tables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(tables, k.Tables))))
	}
	return pipeline.Stream{}.From("read the frontier", k.frontierSize, func(r *pipeline.Row, item kernel.U32) {
		tip := k.low.U32().Add(item)
		r.SetNumber(k.tip, tip)
		r.Set(k.at, pipeline.NodeIn(tables, k.links.At(tip).Plus(linkNode).U32()))
	})
}

func (k *walker) twoEnded() bool { return physical.SearchFor(k.Repeat) == physical.TwoEnded }

// reached holds where paths of this length are as long as they may be in any row.
func (l *lowerer) reached(w *logical.Repeat, length kernel.U64) kernel.Bool {
	reached := l.B.Bool(false)
	if w.Max != typed.Unbounded {
		reached = length.Ge(length.Like(uint64(w.Max)))
	}
	if w.Longest != nil && w.HasOneLimit() {
		reached = reached.Or(length.I64().Ge(l.longest(nil, w)))
	}
	return reached
}

// longest gives the bound of a range that is a parameter, in relationships. It needs the row only in a batch.
func (l *lowerer) longest(r *pipeline.Row, w *logical.Repeat) kernel.I64 {
	var repetitions func(e *typed.Expr) kernel.I64
	repetitions = func(e *typed.Expr) kernel.I64 {
		if logical.IsCall(e, "add_int") { // the coordinator could not fail, and these sums do not overflow
			return repetitions(e.Args[0]).Add(repetitions(e.Args[1]))
		}
		return l.Eval(r, e).Int()
	}
	return repetitions(w.Longest).Times(int64(w.Period()))
}

// extension returns the link that extends the tip by the step in the row, if the step passes the walk's tests.
func (k *walker) extension(r *pipeline.Row, ownerRow func(owner kernel.U32) kernel.U32) (next, tip link) {
	tip = loadLink(k.links.At(r.Number(k.tip)))
	k.openOwner(r, ownerRow(tip.owner))
	k.skipMet(r)
	for _, cond := range k.Where {
		k.Require(r, cond)
	}
	k.testPart(r, tip)
	return link{tip.owner, r.Number(k.Node), r.Number(k.tip), r.Number(k.Rel), tip.depth.Plus(1)}, tip
}

// arrive completes a row with the end of its path, or drops it.
func (k *walker) arrive(r *pipeline.Row, node kernel.U32) {
	if k.Into {
		r.Drop.BreakIf(node.Ne(r.Number(k.To)))
		return
	}
	r.Set(k.To, pipeline.NodeIn(k.NodeTables(), node))
	k.Restrict(r, k.To, k.Tables)
}

// traceBack calls put with each relationship on the way from a link to its start, and the number of those before it.
func (k *walker) traceBack(from kernel.U32, put func(before kernel.U32, rel value.Value)) {
	at := from.Var()
	k.B.Loop("trace", func(loop *kernel.Label) {
		step := loadLink(k.links.At(at))
		loop.BreakIf(step.depth.Is(0))
		put(step.depth.Minus(1), value.Element(abi.Type{Kind: abi.Rel, Tables: k.Arms.Tables()}, step.rel))
		at.Set(step.parent)
	})
}

// describe gives a row the length of its path and, if that is wanted, the relationships that trace puts in order
// of travel.
func (k *walker) describe(r *pipeline.Row, hops kernel.U32, trace func(put func(before kernel.U32, rel value.Value))) {
	r.Set(k.Hops, value.Int(hops.I64()))
	if k.Rels == nil {
		return
	}
	rels := k.NewSeq(hops.U64())
	trace(func(before kernel.U32, rel value.Value) {
		if k.Reversed {
			before = hops.Sub(before).Minus(1)
		}
		k.Put(rels, before, rel)
	})
	r.Set(k.Rels, value.Of(k.Rels.Type, rels.Addr))
}

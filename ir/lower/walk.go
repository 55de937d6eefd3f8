package lower

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (l *lowerer) repeat(s stream, step *physical.Step, w *logical.Repeat) stream {
	switch search := physical.SearchFor(w); {
	case search == physical.DepthFirst:
		return l.trails(s, step, w, nil)
	case search == physical.Guided:
		return l.guidedTrails(s, step, w)
	case search == physical.Marking && !slices.ContainsFunc(l.loops[:l.floor], func(each *loop) bool { return each.marking }):
		return l.bfs(s, step, w)
	case w.Paths == logical.AllShortest:
		return l.allShortest(s, step, w)
	default: // this also serves the one row of a search that cannot have the marks
		return l.newSearch(s, step, w).results()
	}
}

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
	return []value.Value{number(k.owner), number(k.node), number(k.parent), number(k.rel), number(k.depth)}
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
	input stream
	rows  *stored
	// quota, if set, tells the rows whose origin has had enough.
	quota *quota
	links *device.Buffer
	// The frontier is the links from low up to high, which all have this depth.
	low, high, depth task.Var
	// tip is the link being extended, and at its node.
	tip, at *typed.Var
}

// newWalker stores a window of the rows, with the variables that a step needs and some more.
func (l *lowerer) newWalker(s stream, step *physical.Step, w *logical.Repeat, header int, more ...*typed.Var) *walker {
	s.until = cmp.Or(s.until, step.Until)
	how := storing{why: "that the paths start from", header: header}
	return &walker{
		lowerer: l, Repeat: w, input: s, rows: l.storeWindow(s, step.Before.With(more...), how), quota: l.quotaFor(s, step),
		low: l.G.NewVar("low"), high: l.G.NewVar("high"), depth: l.G.NewVar("depth"), tip: l.hidden("tip"), at: l.hidden("at"),
	}
}

// openOwner gives a row the variables of a stored one.
func (k *walker) openOwner(r *row, owner kernel.U32) {
	k.rows.load(r, owner)
	k.inherit(r, k.input.origins)
}

// skipMet drops the row, which has its owner's variables, if its origin has had enough.
func (k *walker) skipMet(r *row) {
	if k.quota != nil {
		r.drop.BreakIf(k.quota.isMet(r.number(k.quota.origin.variable)))
	}
}

// nextLevel, in the coordinator, makes the links of the last level the frontier.
func (k *walker) nextLevel() {
	k.low.Set(k.high.Get())
	k.high.Set(k.links.Count.Get())
}

func (k *walker) frontierSize() kernel.U64 { return k.high.Get().Sub(k.low.Get()) }

func (k *walker) frontier() stream {
	tables := k.NodeTables()
	if k.twoEnded() {
		tables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(tables, k.Tables))))
	}
	return stream{}.from("read the frontier", k.frontierSize, func(r *row, item kernel.U32) {
		tip := k.low.U32().Add(item)
		r.setNumber(k.tip, tip)
		r.set(k.at, nodeIn(tables, k.links.At(tip).Plus(linkNode).U32()))
	})
}

func (k *walker) twoEnded() bool { return physical.SearchFor(k.Repeat) == physical.TwoEnded }

// reached holds, in the coordinator, where paths of this length are as long as they may be.
func reached(w *logical.Repeat, length kernel.U64) kernel.Bool {
	if w.Max == typed.Unbounded {
		return length.Builder().Bool(false)
	}
	return length.Ge(length.Like(uint64(w.Max)))
}

// extension returns the link that extends the tip by the step in the row, if the step passes the walk's tests.
func (k *walker) extension(r *row, ownerRow func(owner kernel.U32) kernel.U32) (next, tip link) {
	tip = loadLink(k.links.At(r.number(k.tip)))
	k.openOwner(r, ownerRow(tip.owner))
	k.skipMet(r)
	for _, cond := range k.Where {
		k.require(r, cond)
	}
	return link{tip.owner, r.number(k.Node), r.number(k.tip), r.number(k.Rel), tip.depth.Plus(1)}, tip
}

// arrive completes a row with the end of its path, or drops it.
func (k *walker) arrive(r *row, node kernel.U32) {
	if k.Into {
		r.drop.BreakIf(node.Ne(r.number(k.To)))
		return
	}
	r.set(k.To, nodeIn(k.NodeTables(), node))
	k.restrict(r, k.To, k.Tables)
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
func (k *walker) describe(r *row, hops kernel.U32, trace func(put func(before kernel.U32, rel value.Value))) {
	r.set(k.Hops, value.Int(hops.I64()))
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
	r.set(k.Rels, value.Of(k.Rels.Type, rels.Addr))
}

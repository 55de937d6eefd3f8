package operator

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
)

// A grouping of many rows passes their contributions through a device.Combiner. Where it can, it does so before it looks
// their groups up, which saves the lookups too.

// combining is the state of such a grouping.
type combining struct {
	*device.Combiner
	// resolve finds the entries for keys. All lanes call it.
	resolve func(key []kernel.U64, live kernel.Bool) (group kernel.U32, found kernel.Bool)
}

// fewKeys is the most that a combiner compares.
const fewKeys = 3

// combinesByKeys reports whether rows can be combined before their groups are known.
func (g *grouping) combinesByKeys(keys []value.Value) bool {
	needsEntry := func(a *aggregate) bool { return a.seen != nil || a.items != nil }
	return g.combines && len(keys) <= fewKeys && !slices.ContainsFunc(keys, func(key value.Value) bool { return !key.IsWord() }) &&
		!slices.ContainsFunc(g.aggregates, needsEntry) && !slices.ContainsFunc(g.cells, func(c cell) bool { return c.op == owned })
}

// combineByKeys takes a word for each key, and one with a bit for each null among them.
func (g *grouping) combineByKeys(p *pipeline.Pipe, keys []value.Value, live kernel.Bool) {
	var words []kernel.U64
	nulls := g.B.U64(0)
	for i, key := range keys {
		words, nulls = append(words, key.Payload()), nulls.Or(key.Null.U64().Shl(uint32(i)))
	}
	if _, never := nulls.Const(); !never {
		words = append(words, nulls)
	}
	g.combine(p, words, live, func(words []kernel.U64, live kernel.Bool) (kernel.U32, kernel.Bool) {
		combined := slices.Clone(keys)
		for i, key := range keys {
			if combined[i].Bits = words[i]; !key.Null.IsFalse() {
				combined[i].Null = words[len(words)-1].Mask(1 << i).IsNot(0)
			}
		}
		return g.findGroup(p, g.table.Settle(combined), live)
	})
}

func (g *grouping) combineByGroup(p *pipeline.Pipe, group kernel.U32, live kernel.Bool) {
	if len(g.totals) > 0 {
		g.combine(p, []kernel.U64{group.U64()}, live, func(key []kernel.U64, live kernel.Bool) (kernel.U32, kernel.Bool) { return key[0].U32(), live })
	}
}

func (g *grouping) combine(p *pipeline.Pipe, key []kernel.U64, live kernel.Bool, resolve func([]kernel.U64, kernel.Bool) (kernel.U32, kernel.Bool)) {
	words := g.totalWords()
	g.B.In(p.Prologue, func() { g.combining = &combining{device.NewCombiner(g.B, len(key), len(words), g.mergeWords), resolve} })
	g.combining.Ones = !slices.ContainsFunc(g.totalCells(), func(c cell) bool { return c.op != addOnes })
	g.applyCombined(g.combining.Offer(device.Contribution{Key: key, Words: words, Live: live}))
}

func (g *grouping) applyCombined(c device.Contribution) {
	group, found := g.combining.resolve(c.Key, c.Live)
	g.B.If(found, func() { g.applyWords(g.entries.Change(group), c.Words) })
}

// totalCells lists the cells that are added up in registers.
func (g *grouping) totalCells() []cell {
	return slices.DeleteFunc(slices.Clone(g.cells), func(c cell) bool { return g.totals[c] == nil })
}

// totalWords returns their variables, in the form that the next two take.
func (g *grouping) totalWords() (words []kernel.U64) {
	for _, c := range g.totalCells() {
		words = append(words, g.totals[c]...)
	}
	return words
}

func (g *grouping) mergeWords(total, other []kernel.U64) {
	for _, c := range g.totalCells() {
		c.op.merge(total, other)
		total, other = total[len(g.totals[c]):], other[len(g.totals[c]):]
	}
}

func (g *grouping) applyWords(entry kernel.Ptr, words []kernel.U64) {
	for _, c := range g.totalCells() {
		c.apply(entry, words)
		words = words[len(g.totals[c]):]
	}
}

// contribute adds to a cell of the member's group, where the member is live. All lanes must call it.
func (g *grouping) contribute(m member, c cell, words ...kernel.U64) {
	b := g.B
	switch {
	case g.totalsAt != nil:
		if g.totals[c] == nil {
			b.In(g.totalsAt, func() {
				for _, word := range c.op.identity() {
					g.totals[c] = append(g.totals[c], b.U64(word).Var())
				}
			})
		}
		b.If(m.live, func() { c.op.merge(g.totals[c], words) })
	case c.op == addOnes:
		device.TakeEach[uint64](m.group, func() kernel.Ptr { return c.word(g.entries.Change(m.group), 0) }, m.live.And(words[0].IsNot(0)))
	default:
		b.If(m.live, func() { c.apply(g.entries.Change(m.group), words) })
	}
}

// flush applies what a warp still has in its registers.
func (g *grouping) flush(p *pipeline.Pipe) {
	if g.combining != nil {
		g.applyCombined(g.combining.Held())
		return
	}
	words := g.totalWords()
	if len(words) == 0 {
		return
	}
	device.Butterfly(words, func(others []kernel.U64) { g.mergeWords(words, others) })
	g.B.If(g.B.Lane().Is(0), func() {
		if g.framed != nil {
			g.applyWords(p.Counter(*g.framed), words)
		} else {
			g.applyWords(g.entries.Change(g.B.U32(0)), words)
		}
	})
}

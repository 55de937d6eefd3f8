package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// traversal finds the matches of a walk without listing them. Place i is the node before edge step i.
//
// A state is a node with the values that a later comparison needs. The forward pass finds the states that each place
// can have, and the backward pass those of them from which the walk can be finished. Each set is made on first use.
type traversal struct {
	*builder
	typecheck.CheckedWalk
	in    view
	slots []slot
	sets  map[setKey]*typed.Set
	// plain is made by uncompared.
	plain *traversal
}

type setKey struct {
	role string
	step int
}

func (t *builder) newTraversal(g view, w *chain.Walk) *traversal {
	checked := t.CheckWalk(w, g.nodes.Elements, g.rels.Elements)
	return &traversal{builder: t, CheckedWalk: checked, in: g, slots: slotsOf(w), sets: map[setKey]*typed.Set{}}
}

func (tr *traversal) cached(role string, step int, build func() *typed.Set) *typed.Set {
	key := setKey{role, step}
	if tr.sets[key] == nil {
		tr.sets[key] = build()
	}
	return tr.sets[key]
}

// uncompared returns a traversal whose forward pass, through a position, ignores `where`. That clause judges whole
// walks, so it has no say in which nodes enter a step.
func (tr *traversal) uncompared(through chain.Position) *traversal {
	if !slices.ContainsFunc(tr.Where, func(c chain.Comparison) bool { return max(c.Left.Position, c.Right.Position) <= through }) {
		return tr
	}
	if tr.plain == nil {
		walk := *tr.Walk
		walk.Where = nil
		tr.plain = &traversal{builder: tr.builder, CheckedWalk: tr.CheckedWalk, in: tr.in, sets: map[setKey]*typed.Set{}}
		tr.plain.Walk = &walk
	}
	return tr.plain
}

func (tr *traversal) last() int { return len(tr.Edges) }

func (tr *traversal) seeded(place int) bool {
	return slices.ContainsFunc(tr.FilterAt(place), func(test chain.Test) bool { return tr.OnKey(tr.in.nodes.Elements, test, tr.Places[place]) })
}

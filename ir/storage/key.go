package storage

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Key is a primary key to look for. It has the kind of the table's key column.
type Key struct {
	Kind    abi.Kind
	Payload kernel.U64
	// Hash is as abi.KeySlots defines it.
	Hash kernel.U32
	// Matches holds where a node of the table has this key.
	Matches func(node kernel.U32) kernel.Bool
}

// FindKey looks a key up in a node table.
func (g *Graph) FindKey(table int, key Key) (node kernel.U32, found kernel.Bool) {
	b := g.b
	slots, mask := g.array(abi.KeySlots, table, 0), g.fact(abi.KeyMask, table)
	slot, node := key.Hash.Var(), b.U32(0).Var()
	b.IfElse(mask.Is(0).And(b.Bool(key.Kind == abi.Int64)), func() {
		// The keys count up by one, and slots is the first.
		row := key.Payload.Sub(slots.Addr())
		node.Set(kernel.Select(row.Lt(g.Count(abi.Node, table).U64()), g.First(abi.Node, table).Add(row.U32()), b.U32(abi.NoNode)))
	}, func() {
		b.Loop("probe_key", func(loop *kernel.Label) {
			node.Set(slots.Index(slot.And(mask), 4).U32())
			loop.BreakIf(node.Is(abi.NoNode))
			loop.BreakIf(key.Matches(node))
			slot.Set(slot.Plus(1))
		})
	})
	return node, node.IsNot(abi.NoNode)
}

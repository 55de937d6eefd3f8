package opt

import (
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
)

// placeAlgorithms runs an algorithm that takes nothing from the row only once, and joins its rows. A search runs for all
// rows at once, and any other algorithm for each in turn.
func (o *optimizer) placeAlgorithms(b logical.Branch, c logical.Context) logical.Branch {
	return b.With(logical.Each(b.Nodes(), func(n *logical.Node) logical.Op {
		algorithm, ok := n.Op.(*logical.Algorithm)
		switch {
		case !ok:
		case len(n.Needs) == 0 && (n.Input.Op != nil || c.Nested):
			return &logical.Join{At: algorithm.At, Build: logical.Branch{Node: o.Start().Then(algorithm)}}
		case !c.After(n.Input).Single && algorithm.Ends == nil:
			if algorithm.Once {
				panic(diag.Unsupported(algorithm.Span, "a graph's columns from `algo."+algorithm.Name+"` with options that differ from row to row").
					WithHelp("make one row first, as in `WITH collect(n) AS sources`"))
			}
			inTurn := *algorithm
			inTurn.InTurn = true
			return &inTurn
		}
		return n.Op
	}))
}

package task

import "github.com/gfqlc/gfqlc/ir/kernel"

// BlockTask is a task in parts, each run by all threads of one block together, so that its body may use barriers.
type BlockTask struct {
	Name, Comment string
	Body          func(w *Warp, part, parts kernel.U32)
	// Prepare returns the number of parts that would be of use. There are never more than the launch has blocks.
	Prepare func() kernel.U64
}

// neverSolo is a cost that sends even one item to the queue.
const neverSolo = 1 << 30

// AddBlocks appends such a task. The queue gives each warp one round of a task that has at most an item for each
// thread of the launch, so a chunk is then exactly one block's worth.
func (g *Graph) AddBlocks(t BlockTask) {
	b, parts := g.B, g.NewVar()
	g.Add(Task{
		Name: t.Name, Comment: t.Comment, Cost: neverSolo,
		Body: func(w *Warp) { t.Body(w, w.From.U32().Div(b.Threads()), parts.U32()) },
		Prepare: func() kernel.U64 {
			parts.Set(t.Prepare().Min(b.Blocks().U64()))
			return parts.Get().Mul(b.Threads().U64())
		},
	})
}

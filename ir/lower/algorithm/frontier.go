package algorithm

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// frontier is two fans that take turns, so that one task follows the relationships of a round's nodes and collects the
// nodes of the next round. A node may be pushed once in a round.
type frontier struct {
	*view
	next *pipeline.Fanned
	now  *device.Fan
}

// newFrontier takes a spread that needs only the node. Its rows have that too, if it is among live.
func (v *view) newFrontier(sp pipeline.Spread, live logical.Vars) frontier {
	next := v.NewFanned(sp)
	next.Settle(pipeline.Stream{}, v.rowOf(v.B.U32(0)), live)
	v.G.Do("make room for a frontier", func() { next.Open(pipeline.EntriesFor(v.tableNodes().Size(), sp.Arms)) })
	now := next.Twin()
	v.G.Do("make room for the next frontier", func() { now.Open(pipeline.EntriesFor(v.tableNodes().Size(), sp.Arms)) })
	return frontier{v, next, now}
}

func (l *lowerer) rowOf(node kernel.U32) *pipeline.Row {
	return pipeline.RowOf([]*typed.Var{l.node}, []value.Value{l.nodeValue(node)})
}

// push adds the nodes of the live lanes to the next round. All lanes must call it.
func (f frontier) push(p *pipeline.Pipe, node kernel.U32, live kernel.Bool) {
	f.next.PushRow(p, f.rowOf(node), live)
}

// advance starts that round, in the coordinator, and returns the number of its relationships.
func (f frontier) advance() kernel.U64 {
	f.next.Close()
	f.next.Exchange(f.now)
	f.next.Reset()
	return f.now.Slots.Get()
}

// edges returns them.
func (f frontier) edges(note string) pipeline.Stream {
	return f.next.Stream(f.now, pipeline.Stream{}, note)
}

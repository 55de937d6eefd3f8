package task

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
)

// Site is what a step is part of, for the error when memory runs out there; see abi.ReplyStep.
type Site struct {
	Name string
	Text source.Span
	// InWindow is set if the step runs for a window of some rows.
	InWindow bool
}

// site returns the number of the current one.
func (g *Graph) site() uint32 {
	at := slices.Index(g.sites, g.Site)
	if at < 0 {
		at, g.sites = len(g.sites), append(g.sites, g.Site)
	}
	return uint32(at)
}

// Abort ends the call with a reply code, in the coordinator's code.
func (g *Graph) Abort(code kernel.U32) {
	g.status.Set(code.U64())
	g.blamed.Set(g.B.U32(g.site()))
	g.abort.Break()
}

// Demand ends the call with a request for memory if a region is too small, in the coordinator's code.
func (g *Graph) Demand(code uint32, need, have kernel.U64) {
	g.B.If(need.Gt(have), func() { g.Lack(g.B.U32(code), need) })
}

// Lack is Demand for a region that is known to be too small.
func (g *Graph) Lack(code kernel.U32, need kernel.U64) {
	g.demand.Set(need)
	g.Abort(code)
}

// Estimate says how large a region would have to be, before an Abort that asks for more of it.
func (g *Graph) Estimate(bytes kernel.U64) { g.estimate.Set(bytes) }

// Cramped notes that a larger arena would have saved time; see abi.ReplyDemand.
func (g *Graph) Cramped() { g.demand.Set(g.B.U64(1)) }

package device

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// SmallWindow is the size that a window has even if the arena must grow for it, and the first where windows start small.
const SmallWindow = 1024

// Fit returns how many of some items to take, if each needs so many bytes of those that are free. All of it runs in the
// coordinator.
func (a *Arena) Fit(items, bytesEach, free kernel.U64) (taken kernel.U64) {
	b := a.b
	args := []kernel.Value{items, bytesEach, free}
	fit := b.Define("fit_window", kernel.Refs{&items, &bytesEach, &free}, func() {
		b.Describe("Lowers a number of items (arg0) to a window, whose items of a size (arg1) fit into so many bytes (arg2).")
		n := items.Min(a.g.Request(abi.RequestWindow)).Var()
		b.If(n.Mul(bytesEach).Gt(free), func() {
			n.Set(n.Min(free.Div(bytesEach).Max(b.U64(SmallWindow))))
			a.g.Cramped()
		})
		b.Return(n)
	})
	b.Call(fit, kernel.Refs{&taken}, args...)
	return taken
}

package plan

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// Ordering joins takes a high power of a pattern's size, so the planner counts what it looks at.
const (
	// enoughWork ends the search for cheaper orders.
	enoughWork = 2_000_000
	maxWork    = 50_000_000
)

func (p *planner) spend(work int) {
	if p.work += work; p.work > maxWork {
		panic(diag.Limit(p.Query.Span, fmt.Sprintf("planning the query takes more than %d steps", maxWork)))
	}
}

package opt

import (
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// budget counts what the optimizer looks at, since ordering joins takes a high power of a pattern's size.
type budget struct {
	span  source.Span
	spent int
}

const (
	// enoughWork ends the search for cheaper orders.
	enoughWork = 2_000_000
	maxWork    = 50_000_000
)

func (b *budget) spend(work int) {
	if b.spent += work; b.spent > maxWork {
		panic(diag.Limit(b.span, fmt.Sprintf("planning the query takes more than %d steps", maxWork)))
	}
}

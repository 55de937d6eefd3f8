package logical

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Probe repeats a row for the nodes or relationships that an index lists under a value. Those are all whose property equals
// it, and perhaps a few others, so the condition must still be tested. A value that fails causes no error, and gives all.
type Probe struct {
	typed.At
	Element *typed.Var
	// Tables are those of a node. A relationship has Arms, which lead from From to To, and it defines those too.
	Tables   NodeTables
	Arms     Arms
	From, To *typed.Var
	Property string
	Value    *typed.Expr
}

// Indexed returns the kind of the elements, and their tables.
func (o *Probe) Indexed() (abi.Kind, []int) {
	if o.From != nil {
		return abi.Rel, o.Arms.Tables()
	}
	return abi.Node, o.Tables.Indexes
}

func (o *Probe) String() string {
	what := fmt.Sprintf("%s in %s", o.Element, o.Tables)
	if o.From != nil {
		what = fmt.Sprintf("(%s)%s(%s)", o.From, o.Arms.arrow(o.Element, ""), o.To)
	}
	return fmt.Sprintf("look up %s by index on %s = %s", what, o.Property, o.Value)
}

func (o Probe) visit(v *visitor) Op {
	o.Value = v.expr(o.Value)
	if v.define(o.Element); o.From != nil {
		v.define(o.From)
		v.define(o.To)
	}
	return &o
}

// keys tell apart the rows that come of one.
func (o *Probe) keys() []*typed.Var {
	if o.Arms.Undirected() {
		return []*typed.Var{o.Element, o.From}
	}
	return []*typed.Var{o.Element}
}

// guessIndexed is the share of a table that has one value of an indexed property. Nobody would index a coarse one.
const guessIndexed = 0.0002

func (c *Catalog) probeRows(op *Probe) float64 {
	rows := c.NodeRows(op.Tables.Indexes)
	if op.From != nil {
		rows = c.EdgeRows(op.Arms)
	}
	property := &typed.Expr{Op: typed.OpProperty, Text: op.Property, Args: []*typed.Expr{Ref(op.Element)}}
	return max(rows*c.equalShare(guessIndexed, property), 1)
}

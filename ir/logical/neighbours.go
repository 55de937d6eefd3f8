package logical

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The operators of this file stand for several Expands, or for one with the Scan before it, and do less work.

// Side is the relationships at one node.
type Side struct {
	From *typed.Var
	Arms Arms
}

// MostSideArms bounds the arms of a Neighbours' side, unless it is Upward. That is enough for both ways of one pair.
const MostSideArms = 2

// Neighbours repeats a row once for each node that all sides lead to.
type Neighbours struct {
	typed.At
	Sides []Side
	To    *typed.Var
	// Count, if set, is the number of ways to choose a relationship to that node from each side.
	Count *typed.Var
	// Upward keeps only the nodes that come after those of all sides, in a fixed order by rising degree. The sides must be in
	// that order, and have the same arms, which lead both ways within one table.
	Upward bool
}

// CountPairs keeps a row with the number of ways to choose two different relationships, one from each side, if there is any.
type CountPairs struct {
	typed.At
	Sides [2]Side
	// To, if set, is a node that both relationships must lead to.
	To *typed.Var
	// Except lists relationships that do not count. They differ from one another.
	Except []*typed.Var
	Count  *typed.Var
}

// ScanRels repeats a row for each relationship of some arms, none of which is the reverse of another.
type ScanRels struct {
	typed.At
	Rel, To *typed.Var
	Arms    Arms
}

func (o Neighbours) visit(v *visitor) Op {
	for _, side := range o.Sides {
		v.use(side.From)
	}
	v.define(o.To, o.Count)
	return &o
}

func (o CountPairs) visit(v *visitor) Op {
	v.use(o.Sides[0].From, o.Sides[1].From, o.To)
	v.use(o.Except...)
	v.define(o.Count)
	return &o
}

func (o ScanRels) visit(v *visitor) Op {
	v.define(o.Rel, o.To)
	return &o
}

func (s Side) String() string { return fmt.Sprintf("(%s)%s", s.From, s.Arms.arrow(nil, "")) }

func (o *Neighbours) String() string {
	return fmt.Sprintf("%s (%s) of %s%s%s", [...]string{"neighbours", "common neighbours"}[min(len(o.Sides), 2)-1], o.To,
		strings.Join(Each(o.Sides, Side.String), " and "), when(o.Upward, ", by rising degree"), optional(", counted as ", list(o.Count)))
}

func (o *CountPairs) String() string {
	return fmt.Sprintf("count pairs of %s(%s) and %s(%[2]s)%[4]s as %s", o.Sides[0], optional("", list(o.To)), o.Sides[1], optional(" except ", o.Except), o.Count)
}

func (o *ScanRels) String() string {
	return fmt.Sprintf("scan ()%s(%s)", o.Arms.arrow(o.Rel, ""), o.To)
}

// Ends lists the tables that To can be in.
func (o *Neighbours) Ends() []int {
	tables := o.Sides[0].Arms.Ends()
	for _, side := range o.Sides[1:] {
		tables = Intersect(tables, side.Arms.Ends())
	}
	return tables
}

func (p *Props) neighbours(op *Neighbours, in *Props) {
	p.join(in, Linear, op.To)
	if from := op.Sides[0].From; len(op.Sides) == 1 && in.Unique(from) {
		p.Most, p.KeyPair = min(p.Most, Linear), VarsOf(from, op.To)
	}
}

// neighbourRows takes the sides after the first as relationships between two known nodes.
func (c *Catalog) neighbourRows(op *Neighbours, input *Node) float64 {
	rows := 1.0
	for i, side := range op.Sides {
		rows *= c.expandRows(&Expand{From: side.From, To: op.To, Arms: side.Arms, Into: i > 0}, input)
	}
	return rows
}

// IdentifiedBy reports whether no two rows are alike in all of some variables.
func (p *Props) IdentifiedBy(vars Vars) bool {
	return slices.ContainsFunc(vars, p.Keys.Has) || len(p.KeyPair) > 0 && vars.HasAll(p.KeyPair...)
}

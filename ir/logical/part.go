package logical

import (
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Leg is one relationship of a quantified path pattern. Its Arms lead from Left to Right.
type Leg struct {
	Left, Rel, Right *typed.Var
	Arms             Arms
}

// Period is the number of relationships in one repetition.
func (r *Repeat) Period() int { return max(len(r.Part), 1) }

// Legs returns the part in the order and the direction of travel, with only the arms that the range has.
func (r *Repeat) Legs() []Leg {
	legs := Each(r.Part, func(leg Leg) Leg {
		if r.Reversed {
			leg.Left, leg.Right, leg.Arms = leg.Right, leg.Left, leg.Arms.Reversed()
		}
		leg.Arms = leg.Arms.where(r.Arms.has)
		return leg
	})
	if r.Reversed {
		slices.Reverse(legs)
	}
	return legs
}

// ElementsOf lists the variables of some legs, from the first node to the last.
func ElementsOf(legs []Leg) (elements []*typed.Var) {
	for i, leg := range legs {
		if i == 0 {
			elements = append(elements, leg.Left)
		}
		elements = append(elements, leg.Rel, leg.Right)
	}
	return elements
}

// Tested returns the variables of the row that the tests on each step use.
func (r *Repeat) Tested() Vars {
	return Free(slices.Concat(r.Where, r.PartWhere)...).Without(r.Rel, r.Node).Without(ElementsOf(r.Part)...)
}

// IsLopsided reports whether some relationships can be followed both ways, while a step that may be taken one way need
// not be allowed the other.
func (r *Repeat) IsLopsided() bool {
	if r.Part == nil || !r.Arms.Undirected() {
		return false
	}
	return len(r.Part) > 1 || Free(r.PartWhere...).HasAny(r.Part[0].Left, r.Part[0].Right) ||
		slices.ContainsFunc(r.Arms, func(a Arm) bool { return !r.Arms.bothWays(a) })
}

// HasOneLimit reports whether the upper bound is the same for all rows.
func (r *Repeat) HasOneLimit() bool { return r.Longest == nil || IsConstant(r.Longest) }

// ArmsOfAll returns the arms that any of some legs has.
func ArmsOfAll(legs []Leg) (arms Arms) {
	for _, leg := range legs {
		arms = append(arms, leg.Arms.where(func(a Arm) bool { return !arms.has(a) })...)
	}
	return arms.Reversed().Reversed() // which marks the second way to a self-loop
}

func (arms Arms) has(a Arm) bool {
	return slices.ContainsFunc(arms, func(b Arm) bool { return b.Table == a.Table && b.Pair == a.Pair && b.Backward == a.Backward })
}

package logical

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Arm is one adjacency list to follow: a pair of a relationship table, in one direction.
type Arm struct {
	Table, Pair int
	Backward    bool
	// From and To are node tables, in the direction of travel.
	From, To int
	// SkipLoops is set on the second arm of a pair that is followed both ways, so that a self-loop counts once.
	SkipLoops bool
	// ToOne is set if a node has at most one relationship in the table this way, and FromOne the other way.
	ToOne, FromOne bool

	name string
}

// Arms is all the ways to leave a node.
type Arms []Arm

// ArmsOf returns the arms of some relationship tables.
func ArmsOf(schema *abi.Schema, tables []int, direction typed.Direction) Arms {
	var arms Arms
	for _, table := range tables {
		t := schema.Rels[table]
		for i, pair := range t.Pairs {
			forward := Arm{Table: table, Pair: i, From: pair.From, To: pair.To, ToOne: t.OneTarget, FromOne: t.OneSource, name: t.Name}
			if direction != typed.Leftward {
				arms = append(arms, forward)
			}
			if direction != typed.Rightward {
				backward := forward.reversed()
				backward.SkipLoops = direction == typed.Either && pair.From == pair.To
				arms = append(arms, backward)
			}
		}
	}
	return arms
}

func (a Arm) reversed() Arm {
	a.Backward, a.From, a.To, a.ToOne, a.FromOne = !a.Backward, a.To, a.From, a.FromOne, a.ToOne
	return a
}

// Reversed returns the arms that lead back.
func (arms Arms) Reversed() Arms {
	back := make(Arms, len(arms))
	for i, a := range arms {
		back[i] = a.reversed()
		back[i].SkipLoops = back[i].Backward && a.From == a.To && arms.bothWays(a)
	}
	return back
}

func (arms Arms) bothWays(a Arm) bool {
	return slices.ContainsFunc(arms, func(b Arm) bool { return b.Table == a.Table && b.Pair == a.Pair && b.Backward != a.Backward })
}

// Undirected reports whether some relationship can be followed both ways.
func (arms Arms) Undirected() bool { return slices.ContainsFunc(arms, arms.bothWays) }

// Symmetric reports whether there are relationships, and all can be followed both ways.
func (arms Arms) Symmetric() bool {
	return len(arms) > 0 && len(arms.where(arms.bothWays)) == len(arms)
}

// String is the same for the same arms in any order, and only for those.
func (arms Arms) String() string {
	return fmt.Sprint(slices.Sorted(slices.Values(Each(arms, func(a Arm) string { return fmt.Sprint(a.Table, a.Pair, a.Backward) }))))
}

func (arms Arms) where(keep func(Arm) bool) Arms {
	return slices.DeleteFunc(slices.Clone(arms), func(a Arm) bool { return !keep(a) })
}

// Between keeps the arms from some node tables to others.
func (arms Arms) Between(from, to []int) Arms {
	return arms.where(func(a Arm) bool { return slices.Contains(from, a.From) && slices.Contains(to, a.To) })
}

// Along keeps the arms that can be part of a path from some node tables to others.
func (arms Arms) Along(from, to []int) Arms {
	return arms.Between(arms.Closure(from), arms.Reversed().Closure(to))
}

// Closure lists the node tables that paths from some tables can reach, those included.
func (arms Arms) Closure(tables []int) []int {
	tables = slices.Clone(tables)
	for i := 0; i < len(tables); i++ {
		for _, a := range arms {
			if a.From == tables[i] && !slices.Contains(tables, a.To) {
				tables = append(tables, a.To)
			}
		}
	}
	return tables
}

func (arms Arms) collect(table func(Arm) int) []int {
	tables := make([]int, len(arms))
	for i, a := range arms {
		tables[i] = table(a)
	}
	return SortedSet(tables)
}

// Starts lists the node tables that the arms leave.
func (arms Arms) Starts() []int { return arms.collect(func(a Arm) int { return a.From }) }

// Ends lists the node tables that the arms reach.
func (arms Arms) Ends() []int { return arms.collect(func(a Arm) int { return a.To }) }

// Tables lists the relationship tables.
func (arms Arms) Tables() []int { return arms.collect(func(a Arm) int { return a.Table }) }

// ToOne reports whether no node has more than one relationship in all the arms together.
func (arms Arms) ToOne() bool {
	for _, a := range arms {
		rival := func(b Arm) bool { return b.From == a.From && (b.Table != a.Table || b.Backward != a.Backward) }
		if !a.ToOne || slices.ContainsFunc(arms, rival) {
			return false
		}
	}
	return true
}

// Overlaps reports whether both can give the same relationship.
func (arms Arms) Overlaps(others Arms) bool {
	return slices.ContainsFunc(arms, func(a Arm) bool {
		return slices.ContainsFunc(others, func(b Arm) bool { return a.Table == b.Table && a.Pair == b.Pair })
	})
}

// SortedSet sorts tables, and leaves out repeats.
func SortedSet(tables []int) []int { return slices.Compact(slices.Sorted(slices.Values(tables))) }

// Intersect returns the tables of a that are in b.
func Intersect(a, b []int) []int {
	return slices.DeleteFunc(slices.Clone(a), func(table int) bool { return !slices.Contains(b, table) })
}

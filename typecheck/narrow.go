package typecheck

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// narrow removes the tables that no match can use, until the ends of every relationship agree with it. A
// relationship that is reported as impossible takes no further part, so that the mistake does not spread.
func (m *matcher) narrow() {
	for changed := true; changed; {
		changed = false
		for _, rel := range m.result.Rels {
			if m.spoiled[rel.Var] {
				continue
			}
			left, right := m.nodes[rel.Left], m.nodes[rel.Right]
			lefts, rels, rights := m.fit(rel, left.Tables, right.Tables)
			if len(lefts) == 0 && !m.lenient && len(left.Tables) > 0 && len(right.Tables) > 0 && len(m.schema.Rels) > 0 {
				m.reportImpossible(rel, left.Tables, right.Tables, len(rel.Tables) < len(m.schema.Rels) || len(rel.Tables) == 1)
				m.spoiled[rel.Var], m.spoiled[rel.Left], m.spoiled[rel.Right] = true, true, true
				continue
			}
			changed = changed || len(lefts) < len(left.Tables) || len(rights) < len(right.Tables)
			left.Tables, rel.Tables, right.Tables = lefts, rels, rights
		}
	}
}

// reportImpossible reports a relationship that fit has found no tables for. Named says whether to list its types.
func (c *checker) reportImpossible(rel *typed.RelPattern, left, right []int, named bool) {
	var types []string
	if named {
		types = c.tableNames(abi.Rel, rel.Tables)
	}
	if rel.Direction == typed.Leftward {
		left, right = right, left
	}
	undirected := *rel
	undirected.Direction = typed.Either
	lefts, _, _ := c.fit(&undirected, left, right)
	c.report(errImpossibleRel(rel, types, c.tableNames(abi.Node, left), c.tableNames(abi.Node, right), len(lefts) > 0))
}

// hop is a way to get from the left of a pattern to its right, between two node tables.
type hop struct{ from, table, to int }

func hopsOf(schema *abi.Schema, rel *typed.RelPattern) []hop {
	var hops []hop
	if rel.Range != nil && rel.Range.Part != nil {
		for _, leg := range rel.Range.Part.Rels {
			hops = append(hops, slices.DeleteFunc(hopsOf(schema, leg), func(h hop) bool {
				return !has(rel.Tables, h.table) || !has(leg.Left.Type.Tables, h.from) || !has(leg.Right.Type.Tables, h.to)
			})...)
		}
		slices.SortStableFunc(hops, func(a, b hop) int { return a.table - b.table })
		return hops
	}
	for _, table := range rel.Tables {
		for _, pair := range schema.Rels[table].Pairs {
			if rel.Direction != typed.Leftward {
				hops = append(hops, hop{pair.From, table, pair.To})
			}
			if rel.Direction != typed.Rightward {
				hops = append(hops, hop{pair.To, table, pair.From})
			}
		}
	}
	return hops
}

// fit returns those tables of a relationship and of its ends that a match can use. Either both ends have some, or
// all three have none. Every list of tables here is ascending.
func (c *checker) fit(rel *typed.RelPattern, left, right []int) (lefts, rels, rights []int) {
	least, most := 1, 1
	if rel.Range != nil {
		least, most = rel.Range.Min, rel.Range.Max
	}
	if !c.spend(rel.Span) {
		return left, rel.Tables, right
	}
	forth := hopsOf(c.schema, rel)
	if rel.Left == rel.Right && most == 1 {
		forth = slices.DeleteFunc(forth, func(h hop) bool { return h.from != h.to })
	}
	back := make([]hop, len(forth))
	for i, h := range forth {
		back[i] = hop{h.to, h.table, h.from}
	}
	lefts, rights = intersect(left, c.reach(back, right, least, most)), intersect(right, c.reach(forth, left, least, most))
	if rel.Left == rel.Right {
		lefts = intersect(lefts, rights)
		rights = lefts
	}
	switch {
	case len(lefts) == 0 || len(rights) == 0 || most != typed.Unbounded && most < least:
		return nil, nil, nil
	case most == 0:
		return lefts, nil, rights
	case most != typed.Unbounded:
		most--
	}
	starts, ends := c.reach(forth, lefts, 0, most), c.reach(back, rights, 0, most)
	for _, h := range forth {
		if has(starts, h.from) && has(ends, h.to) {
			rels = append(rels, h.table)
		}
	}
	return lefts, slices.Compact(rels), rights
}

// reach returns the tables that least to most hops lead to from the given ones, and perhaps more.
func (c *checker) reach(hops []hop, tables []int, least, most int) []int {
	const exactHops = 16 // a higher least counts as this
	step := func(found []int) []int {
		c.work += len(hops) / 16
		for _, h := range hops {
			if has(tables, h.from) {
				found = append(found, h.to)
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	taken := 0
	for ; taken < min(least, exactHops); taken++ {
		tables = step(nil)
	}
	for ; most == typed.Unbounded || taken < most; taken++ {
		more := step(slices.Clone(tables))
		if len(more) == len(tables) {
			break
		}
		tables = more
	}
	return tables
}

func has(tables []int, table int) bool {
	_, found := slices.BinarySearch(tables, table)
	return found
}

func intersect(a, b []int) []int {
	var both []int
	for _, table := range a {
		if has(b, table) {
			both = append(both, table)
		}
	}
	return both
}

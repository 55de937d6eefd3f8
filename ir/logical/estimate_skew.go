package logical

import "github.com/gfqlc/gfqlc/typecheck/typed"

// skewAt is how many times the mean degree a node has in some arms, in the rows of a plan. An expansion makes a row for
// each relationship, so at either of its ends a hub is in more rows than other nodes are. Of several expansions at the
// node, the one with the greatest effect counts.
func (c *Catalog) skewAt(node *typed.Var, arms Arms, rows *Node) float64 {
	if len(c.statistics.Rels) == 0 {
		return 1
	}
	var most float64
	for _, earlier := range expandedAt(node, rows) {
		most = max(most, c.skew(earlier, arms))
	}
	if most == 0 {
		return 1
	}
	return most
}

// expandedAt lists the arms, as they leave a node, by whose relationships a plan has repeated that node's rows.
func expandedAt(node *typed.Var, rows *Node) (found []Arms) {
	ends := func(from, to *typed.Var, arms Arms) {
		switch node {
		case from:
			found = append(found, arms)
		case to:
			found = append(found, arms.Reversed())
		}
	}
	for op := range rows.recent {
		switch op := op.(type) {
		case *Expand:
			if op.Count == nil {
				ends(op.From, op.To, op.Arms)
			}
		case *Repeat:
			if op.Paths == Trails {
				ends(op.From, op.To, op.Arms)
			}
		case *Join:
			found = append(found, expandedAt(node, op.Build.Node)...)
		case *Group:
			return found
		}
	}
	return found
}

// skew compares the number of ways to leave one node both by some arms and by others with what the mean degrees would
// give. Only the degrees within one pair of a table are known to depend on each other, so it is 1 for the rest.
func (c *Catalog) skew(these, those Arms) float64 {
	// Sums by node table keep this linear in the number of arms.
	type list struct {
		table, pair int
		backward    bool
	}
	degrees, followed := map[int]float64{}, map[list]bool{}
	for _, b := range those {
		rows, ok := c.relRows(Arms{b})
		if !ok {
			return 1
		}
		degrees[b.From] += rows / c.NodeRows([]int{b.From})
		followed[list{b.Table, b.Pair, b.Backward}] = true
	}
	var even, excess float64
	for _, a := range these {
		rows, ok := c.relRows(Arms{a})
		if !ok {
			return 1
		}
		even += rows * degrees[a.From]
		table, from, to := c.pairOf(a)
		moments, known := table.Degrees[from][to]
		if !known {
			continue
		}
		nodes, squared := c.NodeRows([]int{a.From}), moments.Out
		if a.Backward {
			squared = moments.In
		}
		if followed[list{a.Table, a.Pair, a.Backward}] {
			excess += nodes*squared - rows*rows/nodes
		}
		if a.From == a.To && followed[list{a.Table, a.Pair, !a.Backward}] {
			excess += nodes*moments.Through - rows*rows/nodes
		}
	}
	if excess == 0 {
		return 1
	}
	return max(even+excess, 1) / even
}

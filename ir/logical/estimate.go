package logical

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// These guesses stand in wherever there are no statistics. Only their proportions matter.
const (
	guessTableRows = 10_000
	guessDegree    = 10
	// guessMembers is the degree at the one end of a many-to-one relationship, such as a city's people.
	guessMembers   = 25
	guessListItems = 10
	// guessRangeItems is the length of a call of range, and guessHops the most steps that a path is taken to have.
	guessRangeItems = 1000
	guessHops       = 4
	guessEquality   = 0.01
	guessSet        = 0.1
	guessFilter     = 0.3
	// guessClosure is the chance that two given nodes are neighbours.
	guessClosure = 0.05
)

// rows estimates what an operator makes of the rows of a plan. Every estimate is above zero, so that an empty table
// hides no later cost.
func (c *Catalog) rows(op Op, input *Node) float64 {
	in := input.Rows
	switch op := op.(type) {
	case *Filter:
		if op.Recheck {
			return in
		}
		if share, ok := c.rangeShare(op.Cond, input); ok {
			return in * share
		}
		return in * c.share(op.Cond)
	case *Unwind:
		return in * items(op.List)
	case *Scan:
		return in * c.NodeRows(op.Tables.Indexes)
	case *Probe:
		return in * c.probeRows(op)
	case *Read:
		return in * guessSet * c.setDomain(op.Set)
	case *Expand:
		return in * c.expandRows(op, input)
	case *Neighbours:
		return in * c.neighbourRows(op, input)
	case *ScanRels:
		return in * c.NodeRows(op.Arms.Starts()) * c.degree(op.Arms)
	case *Repeat:
		return in * c.repeatRows(op, input)
	case *Match:
		return in * guessTableRows
	case *Algorithm:
		if op.Rows == typed.AtMostOne {
			return in
		}
		return in * c.NodeRows(op.NodeTables)
	case *Join:
		return in * c.joinRows(op)
	case *Apply:
		if op.Kind == Inner {
			return in * op.Body.Rows
		}
		return in * max(op.Body.Rows, 1)
	case *Union:
		var rows float64
		for _, branch := range op.Branches {
			rows += branch.Rows
		}
		return rows
	case *Group:
		if len(op.Keys) == 0 {
			return 1
		}
	case *Slice:
		if op.Limit != nil && op.Limit.Op == typed.OpInt {
			return min(in, max(float64(op.Limit.Int), 1))
		}
	}
	return in
}

// lookBack is how many earlier operators an estimate considers, which keeps the time for a long plan linear.
const lookBack = 32

// recent yields those operators, the latest first.
func (n *Node) recent(yield func(Op) bool) {
	for i := 0; i < lookBack && n.Op != nil && yield(n.Op); i++ {
		n = n.Input
	}
}

// work is what it takes an operator to make some rows of others. One that stays within its row counts for nothing.
func work(op Op, parts Parts, in, out float64) float64 {
	switch op := op.(type) {
	case *Let, *Filter, *Restrict, *CountPairs, *Settle:
		return 0
	case *Join:
		return out + op.Build.Work
	case *Expand:
		if op.Into {
			return out + in
		}
	}
	for _, body := range parts.Bodies {
		out += in * body.Work
	}
	return out
}

func items(list *typed.Expr) float64 {
	switch {
	case list.Op == typed.OpList:
		return float64(max(len(list.Args), 1))
	case IsCall(list, "range_int"):
		if !slices.ContainsFunc(list.Args, func(arg *typed.Expr) bool { return arg.Op != typed.OpInt }) && list.Args[2].Int != 0 {
			return max((float64(list.Args[1].Int)-float64(list.Args[0].Int))/float64(list.Args[2].Int), 0) + 1
		}
		return guessRangeItems
	}
	return guessListItems
}

func (c *Catalog) setDomain(set *typed.Set) float64 {
	if t := set.Columns[0].Type; t.Kind == abi.Node {
		return c.NodeRows(t.Tables)
	}
	return guessTableRows
}

func (c *Catalog) expandRows(op *Expand, input *Node) float64 {
	rows := c.degree(op.Arms) * c.skewAt(op.From, op.Arms, input)
	if op.Into {
		rows = c.closing(rows, op.Arms, false) * c.skewAt(op.To, op.Arms.Reversed(), input)
	}
	if op.Count != nil {
		return min(rows, 1)
	}
	return rows
}

func (c *Catalog) repeatRows(op *Repeat, input *Node) float64 {
	hops := guessHops
	if op.Max != typed.Unbounded {
		hops = min(op.Max, hops)
	}
	degree := c.degree(op.Arms)
	first, later := max(degree*c.skewAt(op.From, op.Arms, input), 1), max(degree*c.skew(op.Arms.Reversed(), op.Arms), 1)
	rows := 2 * math.Pow(later, float64(hops))
	if hops > 0 {
		rows *= first / later
	}
	if op.Into {
		return c.closing(rows, op.Arms, true) * c.skewAt(op.To, op.Arms.Reversed(), input)
	}
	return rows
}

func (c *Catalog) joinRows(op *Join) float64 {
	if len(op.Keys) == 0 {
		return op.Build.Rows
	}
	matching := 1.0
	for i, key := range op.Keys {
		matching = min(matching, c.equalShare(1.0/guessTableRows, key, op.Build.Values[i]))
	}
	return max(op.Build.Rows*matching, 1)
}

// EdgeRows estimates the number of relationships in some arms.
func (c *Catalog) EdgeRows(arms Arms) float64 { return c.degree(arms) * c.NodeRows(arms.Starts()) }

// NodeRows is the number of nodes in some tables.
func (c *Catalog) NodeRows(tables []int) (rows float64) {
	for _, table := range tables {
		if known, ok := c.statistics.Nodes[c.Checked.Schema.Nodes[table].Name]; ok {
			rows += float64(max(known.Rows, 1))
		} else {
			rows += guessTableRows
		}
	}
	return max(rows, 1)
}

// relRows is the number of relationships in some arms, if that is known of them all.
func (c *Catalog) relRows(arms Arms) (rows float64, ok bool) {
	for _, a := range arms {
		table, from, to := c.pairOf(a)
		known, ok := table.Pairs[from][to]
		if !ok {
			return 0, false
		}
		rows += float64(max(known, 1))
	}
	return rows, len(arms) > 0
}

// pairOf returns what is known of an arm's table, and the names that its pair goes by.
func (c *Catalog) pairOf(a Arm) (known statistics.Table, from, to string) {
	schema := c.Checked.Schema
	pair := schema.Rels[a.Table].Pairs[a.Pair]
	return c.statistics.Rels[schema.Rels[a.Table].Name], schema.Nodes[pair.From].Name, schema.Nodes[pair.To].Name
}

// tablesOf returns what is known of each table that a node or a relationship can be in.
func (c *Catalog) tablesOf(t abi.Type) []statistics.Table {
	return Each(t.Tables, func(table int) statistics.Table {
		if t.Kind == abi.Node {
			return c.statistics.Nodes[c.Checked.Schema.Nodes[table].Name]
		}
		return c.statistics.Rels[c.Checked.Schema.Rels[table].Name]
	})
}

// degree is the mean number of relationships that a node has in some arms.
func (c *Catalog) degree(arms Arms) float64 {
	if rows, ok := c.relRows(arms); ok {
		return rows / c.NodeRows(arms.Starts())
	}
	if arms.ToOne() {
		return 1
	}
	degree := float64(guessDegree)
	if arms.Reversed().ToOne() {
		degree = guessMembers
	}
	return degree * (float64(len(arms)) / float64(len(arms.Starts())))
}

// closing is how many of the ways on from a node, each a single relationship or each a path, end at a given node.
func (c *Catalog) closing(ways float64, arms Arms, paths bool) float64 {
	if _, ok := c.relRows(arms); ok {
		return ways / c.NodeRows(arms.Ends())
	}
	if paths {
		return ways * guessClosure
	}
	return guessClosure
}

// share is the part of the rows that pass a condition.
func (c *Catalog) share(cond *typed.Expr) float64 {
	switch cond.Op {
	case typed.OpEqual:
		return c.equalShare(guessEquality, cond.Args...)
	case typed.OpIn:
		if share, ok := c.columnShare(cond.Args[0]); ok {
			return min(items(cond.Args[1])*share, 1)
		}
		return guessFilter
	case typed.OpTry:
		return c.share(cond.Args[0])
	case typed.OpInSet:
		return guessSet
	case typed.OpNotEqual, typed.OpNot:
		return 1
	default:
		return guessFilter
	}
}

// equalShare is the part of the rows in which two expressions are equal. Between two columns, the values of the
// coarser are taken to be among those of the finer.
func (c *Catalog) equalShare(guess float64, sides ...*typed.Expr) float64 {
	least, known := 1.0, false
	for _, side := range sides {
		if share, ok := c.columnShare(side); ok {
			least, known = min(least, share), true
		}
	}
	if !known {
		return guess
	}
	return least
}

// columnShare is the part of the rows in which a property of a node or relationship has a given value.
func (c *Catalog) columnShare(property *typed.Expr) (share float64, ok bool) {
	if property.Op != typed.OpProperty || !IsElement(property.Args[0].Type) {
		return 0, false
	}
	var rows, equal float64
	for _, known := range c.tablesOf(property.Args[0].Type) {
		chance, has := known.Equal[property.Text]
		size := float64(max(known.Rows, 1))
		rows, equal, ok = rows+size, equal+size*min(chance, 1), ok || has
	}
	if !ok {
		return 0, false
	}
	return max(equal, 1) / rows, true
}

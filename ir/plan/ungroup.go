package plan

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ungroup replaces a Group by Lets where each row is a group of its own: the steps start with a scan, none repeats a
// row, and a key tells the scanned nodes apart. A count(*) is then the row's weight.
func (p *planner) ungroup(steps []Step) []Step {
	if len(steps) == 0 {
		return steps
	}
	scan, ok := steps[0].(*Scan)
	if !ok {
		return steps
	}
	at := 1 + slices.IndexFunc(steps[1:], repeatsOrRegroups)
	g, ok := steps[at].(*Group)
	identifies := func(key typed.Binding) bool { return p.identifies(key.Expr, scan) }
	hasArg := func(a *Aggregate) bool { return a.Arg != nil }
	if !ok || len(g.Weights) > 1 || !slices.ContainsFunc(g.Keys, identifies) || slices.ContainsFunc(g.Aggregates, hasArg) {
		return steps
	}
	var lets []Step
	for _, key := range g.Keys {
		if !isVar(key.Expr, key.Var) {
			lets = append(lets, &Let{g.At, key})
		}
	}
	for _, a := range g.Aggregates {
		count := integer(1)
		if len(g.Weights) == 1 {
			count = ref(g.Weights[0])
		}
		lets = append(lets, &Let{g.At, typed.Binding{Var: a.Var, Expr: count}})
	}
	return slices.Concat(steps[:at], lets, steps[at+1:])
}

func repeatsOrRegroups(step Step) bool {
	switch step := step.(type) {
	case *Let, *Filter, *Restrict:
		return false
	case *Expand:
		return step.Count == nil && !step.Arms.ToOne()
	default:
		return true
	}
}

// identifies reports whether an expression is the scanned node, or its key. Two tables may share a key, and two
// floats may group together that are different keys.
func (p *planner) identifies(e *typed.Expr, scan *Scan) bool {
	if e.Op != typed.OpProperty || !isVar(e.Args[0], scan.Node) || len(scan.Tables.Indexes) != 1 {
		return isVar(e, scan.Node)
	}
	table := p.Query.Schema.Nodes[scan.Tables.Indexes[0]]
	column := table.Columns.Index(e.Text)
	return column >= 0 && column == table.Key && slices.Contains([]abi.Kind{abi.Int64, abi.String}, table.Columns[column].Type.Kind.Wide())
}

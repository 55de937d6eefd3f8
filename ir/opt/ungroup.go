package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ungroup leaves out the work of telling apart rows that differ already. An aggregate of a key of its rows needs no
// DISTINCT. If a key of the rows is among those of a Group, each row is a group of its own, whose count(*) is the row's weight.
func (o *optimizer) ungroup(b logical.Branch, _ logical.Context) logical.Branch {
	rows := o.Start()
	for _, op := range b.Ops() {
		if g, ok := op.(*logical.Group); ok {
			rows = rows.Then(o.simplerGroup(copyOf(g), rows)...)
		} else {
			rows = rows.Then(op)
		}
	}
	b.Node = rows
	return b
}

func (o *optimizer) simplerGroup(g *logical.Group, rows *logical.Node) (ops []logical.Op) {
	for i, a := range g.Aggregates {
		if a.Distinct && len(g.Weights) == 0 && o.identifies(a.Arg, rows) {
			if g.Aggregates[i].Distinct = false; a.Func == typed.Count && !a.Arg.Type.Nullable {
				g.Aggregates[i].Arg = nil
			}
		}
	}
	identifies := func(key typed.Binding) bool { return o.identifies(key.Expr, rows) }
	hasArg := func(a logical.Aggregate) bool { return a.Arg != nil }
	if len(g.Weights) > 1 || !slices.ContainsFunc(g.Keys, identifies) || slices.ContainsFunc(g.Aggregates, hasArg) {
		return []logical.Op{g}
	}
	for _, key := range g.Keys {
		if !logical.IsVar(key.Expr, key.Var) {
			ops = append(ops, &logical.Let{At: g.At, Binding: key})
		}
	}
	for _, a := range g.Aggregates {
		count := logical.Int(1)
		if len(g.Weights) == 1 {
			count = logical.Ref(g.Weights[0])
		}
		ops = append(ops, &logical.Let{At: g.At, Binding: typed.Binding{Var: a.Var, Expr: count}})
	}
	return ops
}

// identifies reports whether an expression is a key of the rows, or the primary key of a node that is one. Two tables
// may share a primary key, and two floats may group together that are different keys.
func (o *optimizer) identifies(e *typed.Expr, rows *logical.Node) bool {
	if e.Op != typed.OpProperty || e.Args[0].Type.Kind != abi.Node || len(e.Args[0].Type.Tables) != 1 {
		return e.Op == typed.OpVar && rows.Keys.Has(e.Var)
	}
	table := o.Checked.Schema.Nodes[e.Args[0].Type.Tables[0]]
	column := table.Columns.Index(e.Text)
	return o.identifies(e.Args[0], rows) && column >= 0 && column == table.Key && slices.Contains(exactKinds, table.Columns[column].Type.Kind.Wide())
}

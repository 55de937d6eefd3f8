package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// ungroup leaves out the work of telling apart rows that differ already. An aggregate whose argument makes a key of the rows
// with the Group's keys needs no DISTINCT. If a key of the rows is among those of a Group, each row is a group of its own, whose count(*) is the row's weight.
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
		if a.Distinct && len(g.Weights) == 0 && o.identify(append(keysOf(g), a.Arg), rows) {
			if g.Aggregates[i].Distinct = false; a.Func == typed.Count && !a.Arg.Type.Nullable {
				g.Aggregates[i].Arg = nil
			}
		}
	}
	hasArg := func(a logical.Aggregate) bool { return a.Arg != nil }
	if len(g.Weights) > 1 || !o.identify(keysOf(g), rows) || slices.ContainsFunc(g.Aggregates, hasArg) {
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

// identify reports whether no two rows are alike in all of some expressions.
func (o *optimizer) identify(exprs []*typed.Expr, rows *logical.Node) bool {
	return rows.IdentifiedBy(variablesAmong(logical.Each(exprs, o.nodeOfKey)...))
}

// nodeOfKey returns the node if e is its primary key, and else e.
func (o *optimizer) nodeOfKey(e *typed.Expr) *typed.Expr {
	if o.isPrimaryKey(e) {
		return e.Args[0]
	}
	return e
}

// isPrimaryKey reports whether e tells nodes apart as they are told apart themselves. Two tables may share a primary key,
// and two floats may group together that are different keys.
func (o *optimizer) isPrimaryKey(e *typed.Expr) bool {
	if e.Op != typed.OpProperty || e.Args[0].Type.Kind != abi.Node || len(e.Args[0].Type.Tables) != 1 {
		return false
	}
	table := o.Checked.Schema.Nodes[e.Args[0].Type.Tables[0]]
	column := table.Columns.Index(e.Text)
	return column >= 0 && column == table.Key && slices.Contains(exactKinds, table.Columns[column].Type.Kind.Wide())
}

// groupByNode groups by a node in place of its primary key, and reads the node's properties once for each group. They
// follow from the node, so the groups are the same.
func (o *optimizer) groupByNode(b logical.Branch, _ logical.Context) logical.Branch {
	var ops []logical.Op
	for _, op := range b.Ops() {
		g, ok := op.(*logical.Group)
		if !ok || slices.ContainsFunc(g.Aggregates, func(a logical.Aggregate) bool { return a.First }) {
			ops = append(ops, op)
			continue
		}
		nodes := variablesAmong(logical.Each(keysOf(g), o.nodeOfKey)...)
		byNode, later := *g, []logical.Op(nil)
		byNode.Keys = nil
		kept := map[*typed.Var]*typed.Var{}
		for _, key := range g.Keys {
			if key.Expr.Op == typed.OpVar {
				kept[key.Expr.Var] = key.Var
			}
		}
		for _, key := range g.Keys {
			e := key.Expr
			if e.Op != typed.OpProperty || e.Args[0].Type.Kind != abi.Node || e.Args[0].Op != typed.OpVar || !nodes.Has(e.Args[0].Var) {
				byNode.Keys = append(byNode.Keys, key)
				continue
			}
			node := e.Args[0].Var
			if kept[node] == nil {
				kept[node] = o.NewVar(node.Name, e.Args[0].Type)
				byNode.Keys = append(byNode.Keys, typed.Binding{Var: kept[node], Expr: e.Args[0]})
			}
			later = append(later, &logical.Let{At: g.At, Binding: typed.Binding{Var: key.Var, Expr: logical.WithArgs(e, logical.Ref(kept[node]))}})
		}
		ops = append(append(ops, &byNode), later...)
	}
	return b.With(ops)
}

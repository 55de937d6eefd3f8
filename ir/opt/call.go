package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// unnestCalls takes the body of a CALL out of its Apply where that gives the same rows:
//   - A body that treats each of its rows alone does so whichever outer row they come from. And if no operator precedes
//     the CALL, the rows that the body sees together are those of the branch.
//   - A body that ends in a grouping without keys makes exactly one row, so nothing need mark the rows that have none.
//   - A body that takes nothing from the row makes the same rows of each, so it runs once and is joined.
func (o *optimizer) unnestCalls(b logical.Branch, c logical.Context) logical.Branch {
	rows := o.Start()
	for _, op := range b.Ops() {
		call, ok := op.(*logical.Apply)
		if !ok || !call.Ordered {
			rows = rows.Then(op)
			continue
		}
		call = copyOf(call)
		call.Body = o.unnestCalls(call.Body, c.After(rows))
		ops, total := call.Body.Ops(), totalOf(call.Body)
		var outputs []logical.Op
		for i, v := range call.Vars {
			outputs = append(outputs, logical.NewLet(v, call.Body.Values[i]))
		}
		switch inner := call.Kind == logical.Inner || total != nil; {
		case inner && (rows.Op == nil || !slices.ContainsFunc(ops, takesRowsTogether)):
			rows = rows.Then(ops...).Then(outputs...)
		case inner && !rows.Order.Incidental && runsOnce(call.Body):
			rows = rows.Then(&logical.Join{At: call.At, Build: logical.Branch{Node: call.Body.Then(outputs...)}})
		case total != nil:
			body := logical.Branch{Node: total, Values: logical.Each(total.Defines, logical.Ref)}
			rows = rows.Then(&logical.Apply{At: call.At, Kind: logical.Scalar, Body: body, Vars: total.Defines}).Then(ops[len(total.Ops()):]...).Then(outputs...)
		default:
			rows = rows.Then(call)
		}
	}
	b.Node = rows
	return b
}

// totalOf returns the grouping without keys that only Lets follow in a body, or nil.
func totalOf(body logical.Branch) *logical.Node {
	n := body.Node
	for is[*logical.Let](n.Op) {
		n = n.Input
	}
	if g, ok := n.Op.(*logical.Group); ok && len(g.Keys) == 0 {
		return n
	}
	return nil
}

func takesRowsTogether(op logical.Op) bool {
	switch op.(type) {
	case *logical.Let, *logical.Filter, *logical.Match, *logical.Unwind, *logical.Apply, *logical.Join:
		return slices.ContainsFunc(logical.PartsOf(op).Exprs, func(e *typed.Expr) bool { return logical.Contains(e, logical.IsTransform) })
	}
	return true
}

// runsOnce reports whether a body can be computed ahead and joined, which keeps no order of its rows. It then runs even
// if no row arrives, so none of its expressions may fail. Its aggregates and its limits may.
func runsOnce(body logical.Branch) bool {
	safe := len(body.Free()) == 0
	body.Walk(func(b logical.Branch) {
		safe = safe && !slices.ContainsFunc(b.Exprs(), logical.MayFail) && !slices.ContainsFunc(b.Exprs(), logical.IsVolatile)
	})
	orders := func(op logical.Op) bool {
		return is[*logical.Sort](op) || is[*logical.Unwind](op) || is[*logical.Apply](op)
	}
	return safe && (body.Single() || !slices.ContainsFunc(body.Ops(), orders))
}

package gather

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A test is a condition that a node's partition can decide, and that cannot fail. Tests with one text mean the same.
type test struct {
	cond *typed.Expr
	text string
}

// tests must all pass. The list is never changed.
type tests []test

func (ts tests) has(t test) bool {
	return slices.ContainsFunc(ts, func(other test) bool { return other.text == t.text })
}

func (ts tests) with(more ...test) tests {
	for _, t := range more {
		if !ts.has(t) {
			ts = append(slices.Clip(ts), t)
		}
	}
	return ts
}

// implies reports whether all that passes these tests passes the others.
func (ts tests) implies(others tests) bool { return len(ts.with(others...)) == len(ts) }

func (ts tests) conds() []*typed.Expr {
	return logical.Each(ts, func(t test) *typed.Expr { return t.cond })
}

func (ts tests) texts() []string { return logical.Each(ts, func(t test) string { return t.text }) }

// key is the same for the same tests in any order.
func (ts tests) key() string { return strings.Join(slices.Sorted(slices.Values(ts.texts())), "\n") }

func (ts tests) String() string {
	if len(ts) == 0 {
		return ""
	}
	return " where " + strings.Join(ts.texts(), " and ")
}

// elsewhere lists the calls whose value a partition does not have, or has another of. The clock moves on between rounds.
var elsewhere = []string{"start_node_rel", "end_node_rel", "id_node", "id_rel", "now"}

// isLocal reports whether e has the same value in a partition that holds its variables as in the query.
func isLocal(e *typed.Expr) bool {
	return !logical.IsVolatile(e) && !logical.Contains(e, func(e *typed.Expr) bool {
		return e.Plan != nil || e.Clauses != nil || e.Set != nil || e.Function != nil ||
			e.Op == typed.OpProperty && e.Text == typecheck.RowColumn ||
			slices.ContainsFunc(e.Overloads, func(o typed.Overload) bool { return slices.Contains(elsewhere, o.ID) })
	})
}

// renamed copies an expression with other variables: those that names has, and a fresh one for each of its locals.
func renamed(e *typed.Expr, names map[*typed.Var]*typed.Var, fresh func(like *typed.Var) *typed.Var) *typed.Expr {
	copied := *e
	if name := names[e.Var]; name != nil {
		copied.Var = name
	}
	copied.Locals = logical.Each(e.Locals, func(local *typed.Var) *typed.Var {
		names[local] = fresh(local)
		return names[local]
	})
	copied.Args = logical.Each(e.Args, func(arg *typed.Expr) *typed.Expr { return renamed(arg, names, fresh) })
	return &copied
}

// conjuncts splits conditions at their ANDs, also below a local that is only another name for a variable.
func conjuncts(conds ...*typed.Expr) (split []*typed.Expr) {
	for _, cond := range conds {
		for _, operand := range logical.Operands(typed.OpAnd, cond) {
			if operand.Op != typed.OpLet || operand.Args[0].Op != typed.OpVar {
				split = append(split, operand)
				continue
			}
			split = append(split, conjuncts(logical.Rewrite(operand.Args[1], func(e *typed.Expr) *typed.Expr {
				if logical.IsVar(e, operand.Locals[0]) {
					return operand.Args[0]
				}
				return nil
			}))...)
		}
	}
	return split
}

// mostLets bounds the definitions that one expression takes in.
const mostLets = 64

// closed returns a local expression with the definitions of the variables that Lets have given it. It is nil if e is not local.
func (a *analysis) closed(e *typed.Expr) *typed.Expr {
	if !isLocal(e) {
		return nil
	}
	for range mostLets {
		free := slices.DeleteFunc(logical.Free(e), func(v *typed.Var) bool { return a.lets[v] == nil })
		if len(free) == 0 {
			break
		}
		latest := free[len(free)-1]
		e = logical.Bind(latest, a.lets[latest], e)
	}
	return e
}

// testsOn returns those conditions that are about a relationship and the node that it is reached from, or without rel
// about the node, and about nothing else. With lists they may also use the items of lists that need no graph.
func (a *analysis) testsOn(conds []*typed.Expr, node, rel *typed.Var, lists *lists) (found tests) {
	for _, cond := range conds {
		if cond = a.closed(cond); cond == nil {
			continue
		}
		free := logical.Free(cond)
		items := free.Without(node, rel)
		if !free.Has(cmp.Or(rel, node)) || len(items) > 0 && (lists == nil || slices.ContainsFunc(items, a.needsGraph)) {
			continue
		}
		names := map[*typed.Var]*typed.Var{node: a.node, rel: a.rel}
		for _, item := range items {
			names[item] = a.addList(lists, item)
		}
		if delete(names, nil); logical.MayFail(cond) { // it passes then, so that the query gets to report the error
			cond = logical.Try(cond, logical.Bool(true))
		}
		cond = canonical(cond, names)
		found = found.with(test{cond, cond.String()})
	}
	return found
}

// canonical renames variables so that the same expression has the same text wherever it was written. Their IDs count
// down from those of the plan's node and rel.
func canonical(e *typed.Expr, names map[*typed.Var]*typed.Var) *typed.Expr {
	id := -2
	return renamed(e, names, func(like *typed.Var) *typed.Var {
		id--
		return &typed.Var{ID: id, Name: fmt.Sprint("v", -2-id), Type: like.Type}
	})
}

func (a *analysis) needsGraph(v *typed.Var) bool { return a.items[v] == nil }

// lists is what the tests of one start take items from. Each list comes after those that it uses.
type lists struct {
	unwinds []*logical.Unwind
	// written has the query's variable for each item.
	written []*typed.Var
}

// addList returns the variable that stands for an item in tests.
func (a *analysis) addList(to *lists, item *typed.Var) *typed.Var {
	if i := slices.Index(to.written, item); i >= 0 {
		return to.unwinds[i].Item
	}
	list, names := a.items[item], map[*typed.Var]*typed.Var{}
	for _, earlier := range logical.Free(list) {
		names[earlier] = a.addList(to, earlier)
	}
	own := &typed.Var{ID: math.MinInt32 + len(to.written), Name: fmt.Sprint("item", len(to.written)+1), Type: item.Type}
	to.unwinds, to.written = append(to.unwinds, &logical.Unwind{List: canonical(list, names), Item: own}), append(to.written, item)
	return own
}

package gather

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// An origin is the nodes of a frontier that pass some tests.
type origin struct {
	*Frontier
	passing tests
}

// origins together have every node that a value can hold, and both ends of every relationship. The list is never changed.
type origins []origin

func (o origin) covers(other origin) bool {
	return o.Frontier == other.Frontier && other.passing.implies(o.passing)
}

func (os origins) with(more ...origin) origins {
	for _, o := range more {
		if !slices.ContainsFunc(os, func(old origin) bool { return old.covers(o) }) {
			os = append(slices.DeleteFunc(slices.Clone(os), o.covers), o)
		}
	}
	return os
}

// where narrows the origins of a node.
func (os origins) where(passing tests) (narrowed origins) {
	for _, o := range os {
		for _, t := range passing {
			if !o.tests.has(t) {
				o.passing = o.passing.with(t)
			}
		}
		narrowed = narrowed.with(o)
	}
	return narrowed
}

// A scope has the origins of the variables in the rows of one plan. What it learns of an outer variable holds only there.
type scope struct {
	outer *scope
	vars  map[*typed.Var]origins
	// empty is set while it is certain that there are no rows.
	empty bool
}

func (s *scope) nested() *scope { return &scope{outer: s, empty: s.empty} }

func (s *scope) of(v *typed.Var) origins {
	for ; s != nil; s = s.outer {
		if found, ok := s.vars[v]; ok {
			return found
		}
	}
	return nil
}

func (s *scope) define(os origins, vars ...*typed.Var) {
	if s.vars == nil {
		s.vars = map[*typed.Var]origins{}
	}
	for _, v := range vars {
		if v != nil && holdsElements(v.Type) {
			s.vars[v] = os
		}
	}
}

func holdsElements(t abi.Type) bool {
	if t.Kind == abi.List {
		return holdsElements(*t.Elem)
	}
	return slices.Contains([]abi.Kind{abi.Node, abi.Rel, abi.Path, abi.Map, abi.Any}, t.Kind)
}

// analysis follows a plan's operators in their order, and adds the frontiers and moves that each needs.
type analysis struct {
	*Plan
	query *logical.Query
	// sets has the origins of each column.
	sets map[*typed.Set][]origins
	// retraced has the relationships that an earlier recursion has gathered, with the origins of their ends.
	retraced map[*typed.Var]origins
	// known has the frontiers by their descriptions, since the passes of a chain make the same moves.
	known map[string]*Frontier
	// lets has the local expressions that variables stand for, and items the lists that need no graph.
	lets, items map[*typed.Var]*typed.Expr
}

func refuse(at source.Span, what, help string) {
	panic(diag.Unsupported(at, what+" on a partitioned graph").WithHelp("%s", help))
}

// columnsOf gathers for a set, once, and returns the origins of each column.
func (a *analysis) columnsOf(of *typed.Set) []origins {
	if a.sets[of] == nil {
		set := a.query.Sets[slices.IndexFunc(a.query.Sets, func(set *logical.Set) bool { return set.Set == of })]
		if a.sets[of] = a.unite(len(set.Columns), set.Branches, new(scope)); set.Again != nil {
			a.recursion(set, a.sets[of])
		}
	}
	return a.sets[of]
}

func (a *analysis) unite(width int, branches []logical.Branch, outer *scope) []origins {
	columns := make([]origins, width)
	for _, b := range branches {
		for i, os := range a.branch(b, outer.nested()) {
			columns[i] = columns[i].with(os...)
		}
	}
	return columns
}

// branch returns the origins of each value.
func (a *analysis) branch(b logical.Branch, s *scope) []origins {
	ops := b.Ops()
	for _, op := range ops {
		a.noteDefinitions(op)
	}
	for i, op := range ops {
		a.op(op, ops[i+1:], s)
	}
	return logical.Each(b.Values, func(e *typed.Expr) origins { return a.expr(e, s) })
}

// noteDefinitions lets tests see through variables.
func (a *analysis) noteDefinitions(op logical.Op) {
	listed := func(item *typed.Var, list *typed.Expr) {
		if list = a.closed(list); list != nil && !slices.ContainsFunc(logical.Free(list), a.needsGraph) {
			a.items[item] = list
		}
	}
	defined := func(b typed.Binding) {
		if !isLocal(b.Expr) {
			return
		}
		if listed(b.Var, typed.Operation(typed.OpList, op.Source(), abi.ListOf(b.Var.Type), b.Expr)); len(logical.Free(b.Expr)) == 0 || a.needsGraph(b.Var) {
			a.lets[b.Var] = b.Expr
		}
	}
	switch op := op.(type) {
	case *logical.Let:
		defined(op.Binding)
	case *logical.Unwind:
		listed(op.Item, op.List)
	case *logical.Group:
		for _, key := range op.Keys {
			listed(key.Var, typed.Operation(typed.OpList, op.Span, abi.ListOf(key.Var.Type), key.Expr))
		}
	}
}

func (a *analysis) op(op logical.Op, later []logical.Op, s *scope) {
	switch op := op.(type) {
	case *logical.Match:
		a.match(op, later, s)
	case *logical.Algorithm:
		a.algorithm(op, s)
	case *logical.Filter:
		a.expr(op.Cond, s)
		a.narrow(conjuncts(op.Cond), s)
	case *logical.Let:
		s.define(a.expr(op.Expr, s), op.Var)
	case *logical.Unwind:
		s.define(a.expr(op.List, s), op.Item)
	case *logical.Read:
		s.defineEach(op.Vars, a.columnsOf(op.Set))
	case *logical.Apply:
		s.defineEach(op.Vars, a.branch(op.Body, s.nested()))
	case *logical.Union:
		s.defineEach(op.Vars, a.unite(len(op.Vars), op.Branches, s))
	case *logical.Join:
		a.exprs(op.Keys, s)
		a.branch(op.Build, s)
	case *logical.Group:
		for _, key := range op.Keys {
			s.define(a.expr(key.Expr, s), key.Var)
		}
		for _, aggregate := range op.Aggregates {
			a.expr(aggregate.Percentile, s)
			s.define(a.expr(aggregate.Arg, s), aggregate.Var)
		}
		s.empty = s.empty && len(op.Keys) > 0
	case *logical.Sort, *logical.Slice:
		a.exprs(logical.PartsOf(op).Exprs, s)
	default:
		panic(fmt.Sprintf("gather: no case for %T", op))
	}
}

func (s *scope) defineEach(vars []*typed.Var, values []origins) {
	for i, v := range vars {
		s.define(values[i], v)
	}
}

// narrow notes that the rows which go on have passed some conditions.
func (a *analysis) narrow(conds []*typed.Expr, s *scope) {
	s.empty = s.empty || slices.ContainsFunc(conds, neverHolds)
	for _, v := range logical.Free(conds...) {
		if os := s.of(v); v.Type.Kind == abi.Node && os != nil {
			s.define(os.where(a.testsOn(conds, v, nil, nil)), v)
		}
	}
}

func neverHolds(cond *typed.Expr) bool {
	return cond.Type.Kind == abi.Null && !logical.MayFail(cond) || cond.Op == typed.OpBool && cond.Int == 0
}

func (a *analysis) exprs(list []*typed.Expr, s *scope) (all origins) {
	for _, e := range list {
		all = all.with(a.expr(e, s)...)
	}
	return all
}

// expr gathers for the subqueries of e, which may be nil, and returns the origins of its value. Only a variable, a set or
// a subquery brings elements into an expression, so those of its value and of its locals are among those of its arguments.
func (a *analysis) expr(e *typed.Expr, s *scope) (all origins) {
	switch {
	case e == nil:
		return nil
	case e.Op == typed.OpVar:
		return s.of(e.Var)
	case e.Plan != nil:
		for _, os := range a.branch(logical.SubqueryOf(e).Branch, s.nested()) {
			all = all.with(os...)
		}
	case e.Op == typed.OpReduce && holdsElements(e.Locals[1].Type) && len(logical.Subqueries(e.Args[2])) > 0:
		refuse(e.Span, "a `reduce` that could walk the graph", "write the walk as a range")
	default:
		for _, arg := range e.Args {
			s.define(all, e.Locals...)
			all = all.with(a.expr(arg, s)...)
		}
		if e.Op == typed.OpSetValue {
			all = a.columnsOf(e.Set)[e.Int]
		}
	}
	if !holdsElements(e.Type) {
		return nil
	}
	return all
}

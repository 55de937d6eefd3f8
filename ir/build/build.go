// Package build turns a checked query into logical operators, as it is written. It is the compiler's own and no API.
package build

import (
	"fmt"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

type builder struct {
	*logical.Query
	// inlined holds the expression that stands for a variable, where that is as cheap as the variable. So a property is
	// read where it is used, which is often after a sort or a limit.
	inlined map[*typed.Var]*typed.Expr
	// paths holds the OpPath of each named path, and hops the length of each range's list.
	paths map[*typed.Var]*typed.Expr
	hops  map[*typed.Var]*typed.Var
	used  map[*typed.Set]bool
}

// Query builds the plan of the catalog's query: for one set of parameters or, in a batch, for many at once. It panics
// with a *diag.Diagnostic at what is unsupported.
func Query(catalog *logical.Catalog, batch bool) *logical.Query {
	checked := catalog.Checked
	b := &builder{
		Query: &logical.Query{Catalog: catalog}, used: map[*typed.Set]bool{},
		inlined: map[*typed.Var]*typed.Expr{}, paths: map[*typed.Var]*typed.Expr{}, hops: map[*typed.Var]*typed.Var{},
	}
	if batch {
		for _, param := range checked.Params {
			b.Params = append(b.Params, b.NewVar("$"+param.Name, param.Type))
		}
	}
	b.Main = b.branch(checked.Clauses, logical.Each(checked.Columns, func(c typed.Column) *typed.Expr { return c.Expr })...)
	// A set uses only earlier ones.
	for _, set := range slices.Backward(checked.Sets) {
		if b.used[set] || set.Asserts {
			b.Sets = append(b.Sets, b.set(set))
		}
	}
	slices.Reverse(b.Sets)
	return b.Query
}

func (b *builder) set(set *typed.Set) *logical.Set {
	branch := func(branch typed.Branch) logical.Branch {
		built := b.branch(branch.Clauses, branch.Values...)
		if built.Free().HasAny(b.Params...) {
			panic(diag.Unsupported(b.Checked.Span, "a batch whose parameters choose a subgraph"))
		}
		return built
	}
	built := &logical.Set{Set: set, Branches: logical.Each(set.Branches, branch)}
	if len(set.Branches) == 0 {
		none := b.Start().Then(logical.NewFilter(logical.Null()))
		built.Branches = []logical.Branch{{Node: none, Values: slices.Repeat([]*typed.Expr{logical.Null()}, len(set.Columns))}}
	}
	if set.Again != nil {
		built.Again, built.Row = new(branch(set.Again.Branch)), set.Again.Row
	}
	return built
}

func (b *builder) branch(clauses []typed.Clause, values ...*typed.Expr) logical.Branch {
	rows := b.Start()
	for _, clause := range clauses {
		rows = rows.Then(b.clause(clause)...)
	}
	return logical.Branch{Node: rows, Values: b.exprs(values)}
}

func (b *builder) clause(clause typed.Clause) []logical.Op {
	var op logical.Op
	switch c := clause.(type) {
	case *typed.Match:
		return b.match(c)
	case *typed.Filter:
		return logical.Each(b.conjuncts(c.Cond), func(cond *typed.Expr) logical.Op { return logical.NewFilter(cond) })
	case *typed.Let:
		e := b.expr(c.Expr)
		if logical.IsCheap(e) {
			b.inlined[c.Var] = e
			return nil
		}
		op = &logical.Let{At: c.At, Binding: typed.Binding{Var: c.Var, Expr: e}}
	case *typed.Unwind:
		op = &logical.Unwind{At: c.At, List: b.expr(c.List), Item: c.Var, Index: b.NewVar("index", logical.AnInt)}
	case *typed.Group:
		op = b.group(c)
	case *typed.Sort:
		op = logical.MapExprs(&logical.Sort{At: c.At, Keys: c.Keys, Stable: c.Stable, Rank: b.NewVar("rank", logical.AnInt)}, b.expr)
	case *typed.Slice:
		op = b.slice(c)
	case *typed.Apply:
		values := logical.Each(c.Outputs, func(output typed.Binding) *typed.Expr { return output.Expr })
		vars := logical.Each(c.Outputs, func(output typed.Binding) *typed.Var { return output.Var })
		apply := &logical.Apply{At: c.At, Kind: logical.Inner, Ordered: c.Ordered, Body: b.branch(c.Body, values...), Vars: vars}
		if op = apply; c.Optional {
			apply.Kind = logical.Optional
		}
	case *typed.Union:
		branches := logical.Each(c.Branches, func(branch typed.Branch) logical.Branch { return b.branch(branch.Clauses, branch.Values...) })
		op = &logical.Union{At: c.At, Vars: c.Vars, Branches: branches}
	case *typed.Read:
		op = b.read(c)
	case *typed.Algorithm:
		op = b.algorithm(c)
	default:
		panic(fmt.Sprintf("build: unknown clause %T", clause))
	}
	return []logical.Op{op}
}

func (b *builder) group(c *typed.Group) logical.Op {
	aggregates := logical.Each(c.Aggregates, func(a *typed.Aggregate) logical.Aggregate { return logical.Aggregate{Aggregate: *a} })
	group := logical.MapExprs(&logical.Group{At: c.At, Keys: c.Keys, Aggregates: aggregates}, b.expr).(*logical.Group)
	for i, a := range group.Aggregates {
		if a.Func == typed.Count && !a.Distinct && a.Arg != nil && logical.IsCheap(a.Arg) && !a.Arg.Type.Nullable {
			group.Aggregates[i].Arg = nil
		}
	}
	return group
}

func (b *builder) slice(c *typed.Slice) logical.Op {
	slice := &logical.Slice{At: c.At, Skip: b.expr(c.Skip), Limit: b.expr(c.Limit)}
	if len(logical.Subqueries(slice.Skip, slice.Limit)) > 0 {
		panic(diag.Unsupported(c.Span, "a subquery in SKIP or LIMIT"))
	}
	return slice
}

func (b *builder) read(c *typed.Read) logical.Op {
	b.used[c.Set] = true
	read := &logical.Read{At: c.At, Set: c.Set, Vars: c.Vars}
	if len(c.On) == 0 {
		return read
	}
	rows := logical.Branch{Node: b.Start().Then(read), Values: logical.Each(c.Vars[:len(c.On)], logical.Ref)}
	return &logical.Join{At: c.At, Build: rows, Keys: b.exprs(c.On)}
}

func (b *builder) algorithm(c *typed.Algorithm) logical.Op {
	direction := typed.Rightward
	if c.Undirected {
		direction = typed.Either
	}
	arms := logical.ArmsOf(b.Checked.Schema, c.RelTables, direction).Between(c.NodeTables, c.NodeTables)
	op := logical.MapExprs(&logical.Algorithm{Algorithm: *c, Arms: arms}, b.expr)
	if logical.Free(logical.PartsOf(op).Inner...).HasAny(b.Params...) {
		panic(diag.Unsupported(c.Span, "a batch whose parameters choose the graph of an algorithm"))
	}
	return op
}

package typecheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Apply checks a row call.
func (r *Table) Apply(stage chain.Stage) {
	r.At = stage.Source()
	at := typed.At{Span: r.At}
	switch call := stage.(type) {
	case *chain.WhereRows:
		for _, test := range call.Filter {
			r.Where(r.predicate(test, func() *typed.Expr { return r.column(test.Column) }))
		}
		if call.Cond != nil {
			r.Where(conjuncts(nil, r.need(r.expr(call.Cond), abi.Bool))...)
		}
	case *chain.Select:
		var columns []namedVar
		for _, item := range call.Items {
			columns = append(columns, namedVar{item.Name, r.Let(item.Name.Text, r.expr(item.Expr))})
		}
		r.define(call.Extend, columns...)
	case *chain.OrderBy:
		sort := &typed.Sort{At: at, Stable: true}
		for _, key := range call.Keys {
			sort.Keys = append(sort.Keys, typed.SortKey{Expr: r.expr(key.Expr), Descending: key.Descending})
		}
		r.Add(sort)
	case *chain.Page:
		if call.Skip != nil {
			r.Add(&typed.Slice{At: at, Skip: r.Bound(call.Skip)})
		} else if before, ok := r.Clauses[len(r.Clauses)-1].(*typed.Slice); ok && before.Limit == nil {
			before.Limit = r.Bound(call.Limit) // one slice, so that a sort before it keeps only the top rows
		} else {
			r.Add(&typed.Slice{At: at, Limit: r.Bound(call.Limit)})
		}
	case *chain.Distinct:
		all := &chain.GroupBy{}
		for _, name := range r.shown {
			all.Keys = append(all.Keys, chain.Item{Name: chain.Name{Span: r.At, Text: name}, Expr: &chain.Value{Span: r.At, Data: name}})
		}
		before := r.values
		r.groupRows(all)
		// A column of tables that no row comes from is null in all rows, and stays one to ask for.
		for _, name := range slices.Sorted(maps.Keys(before)) {
			if r.values[name] == nil && before[name]().Type.Kind == abi.Null {
				r.values[name], r.standIns = func() *typed.Expr { return typed.Constant(r.At, nil) }, nil
			}
		}
	case *chain.Unwind:
		r.define(true, namedVar{call.Name, r.Unwind(call.Name.Text, r.need(r.expr(call.Expr), abi.List))})
	case *chain.GroupBy:
		r.groupRows(call)
	case *chain.DropColumns:
		r.drop(call.Names)
	case *chain.SearchAny:
		r.searchRows(call)
	case *chain.CountTable:
		r.define(false, namedVar{call.Column, r.Group(nil, nil, typed.Count)[0].Var})
	default:
		panic(fmt.Sprintf("typecheck: no case for %T", call))
	}
}

type namedVar struct {
	name chain.Name
	v    *typed.Var
}

// define sets columns, and drops the others unless keep is set.
func (r *Table) define(keep bool, columns ...namedVar) {
	if !keep {
		steps := slices.DeleteFunc(r.steps, func(step string) bool {
			return !slices.ContainsFunc(columns, func(column namedVar) bool { return strings.HasPrefix(column.name.Text, step+".") })
		})
		*r = *r.NewTable(r.Flow)
		r.steps = steps
	}
	places := map[string]source.Span{}
	for _, column := range columns {
		name := column.name
		if first, taken := places[name.Text]; taken {
			r.report(errDuplicateColumn(name.Span, name.Text, first).WithHelp("rename one"))
		}
		places[name.Text] = name.Span
		r.set(name.Text, r.Term(column.v))
	}
}

func (r *Table) groupRows(call *chain.GroupBy) {
	group := &typed.Group{At: typed.At{Span: r.At}}
	var columns []namedVar
	for i, key := range r.prefixedKeys(call) {
		group.Keys = append(group.Keys, r.bind(key.Name.Text, r.expr(key.Expr)))
		columns = append(columns, namedVar{key.Name, group.Keys[i].Var})
	}
	for _, item := range call.Aggregates {
		a := &typed.Aggregate{Span: item.Name.Span, Func: typed.AggregateFunc(item.Func), Distinct: item.Distinct}
		if item.Expr != nil {
			a.Arg = r.aggregated(a.Func, r.expr(item.Expr))
		}
		t := aggregateType(a, true)
		if a.Arg != nil && isInvalid(a.Arg) {
			t = a.Arg.Type
		}
		a.Var = r.newVar(a.Span, item.Name.Text, t)
		group.Aggregates, columns = append(group.Aggregates, a), append(columns, namedVar{item.Name, a.Var})
	}
	r.Add(group)
	r.define(false, columns...)
}

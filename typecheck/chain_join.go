package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// IncludeStep adds the columns of a step of a pattern. On data frames its bare name is the key of its node.
func (r *Table) IncludeStep(step string, s Elements, x *typed.Var) {
	if s.Kind == abi.Node && r.frames != nil {
		r.set(step, func() *typed.Expr { return r.nodeKey(r.Use(x)) })
	}
	if r.Include(step, s, x, true); s.Kind == abi.Rel && r.onFrames() { // its endpoints can only be asked for
		ends := r.schema.Rels[0].Columns[1:3]
		r.shown = slices.DeleteFunc(r.shown, func(name string) bool { return name == step+"."+ends[0].Name || name == step+"."+ends[1].Name })
	}
}

// keyOf gives the key of the node at a step, or is nil if the rows do not have it.
func (r *Table) keyOf(step string) typed.Term {
	for _, table := range r.schema.Nodes {
		if table.Key != abi.NoKey {
			if key := r.values[step+"."+table.Columns[table.Key].Name]; key != nil {
				return key
			}
		}
	}
	return r.values[step]
}

// Join checks a join, given the rows of its pattern. Those become part of these.
func (r *Table) Join(call *chain.Join, matches *Table) {
	r.At = call.Span
	if !matches.correlate(call, r) {
		return
	}
	switch call.Kind {
	case chain.MarkJoin, chain.AntiJoin:
		found := typed.Operation(typed.OpExists, r.At, typed.Truth(false))
		if found.Clauses = matches.Clauses; call.Kind == chain.AntiJoin {
			r.Where(typed.Logic(typed.OpNot, r.At, found))
		} else {
			r.define(true, namedVar{call.Column, r.Let(call.Column.Text, found)})
		}
		return
	case chain.InnerJoin:
		r.Clauses = append(r.Clauses, matches.Clauses...)
	case chain.LeftJoin:
		r.Add(&typed.Apply{At: typed.At{Span: r.At}, Optional: true, Body: matches.Clauses, Outputs: matches.asOutputs(r)})
	}
	for _, name := range matches.shown {
		if r.values[name] == nil {
			r.set(name, matches.values[name])
		}
	}
	maps.DeleteFunc(matches.values, func(name string, _ typed.Term) bool { return r.values[name] != nil })
	maps.Copy(r.values, matches.values)
	r.steps, r.standIns = slices.Compact(slices.Sorted(slices.Values(append(r.steps, matches.steps...)))), nil
}

// correlate keeps the matches that belong to a row of another table, and reports whether the call names steps for that.
func (r *Table) correlate(call *chain.Join, outer *Table) bool {
	shared := false
	for _, step := range call.On {
		if own, other := r.keyOf(step.Text), outer.keyOf(step.Text); own != nil && other != nil {
			r.Where(r.compare(typed.OpEqual, step.Span, own(), other()))
			shared = true
		}
	}
	if !shared {
		r.report(diag.New(diag.BadChainOption, call.Span, "the rows and the pattern have none of the `join_aliases` in common"))
	}
	if len(call.Unequal) == 2 {
		left, right := r.keyOf(call.Unequal[0].Text), r.keyOf(call.Unequal[1].Text)
		if left == nil || right == nil {
			r.report(diag.New(diag.BadChainOption, call.Unequal[0].Span, "`neq` must name two node steps of the pattern"))
			return false
		}
		r.Where(r.compare(typed.OpNotEqual, call.Unequal[0].Span, left(), right()))
	}
	return shared
}

// asOutputs turns the columns that another table lacks into the outputs of an optional Apply, and drops the rest.
func (r *Table) asOutputs(outer *Table) (outputs []typed.Binding) {
	values := map[string]typed.Term{}
	for _, name := range r.shown {
		if outer.values[name] == nil {
			output := r.bind(name, r.values[name]())
			output.Var.Type.Nullable = true
			outputs, values[name] = append(outputs, output), r.Term(output.Var)
		}
	}
	r.values = values
	return outputs
}

func (r *Table) drop(names []chain.Name) {
	for _, name := range names {
		delete(r.values, name.Text)
	}
	r.shown, r.standIns = slices.DeleteFunc(r.shown, func(name string) bool { return r.values[name] == nil }), nil
}

// prefixedKeys returns a call's keys, and then the other columns that start with one of its prefixes.
func (r *Table) prefixedKeys(call *chain.GroupBy) []chain.Item {
	keys := slices.Clone(call.Keys)
	for _, name := range r.shown {
		if slices.ContainsFunc(call.KeyPrefixes, func(prefix chain.Name) bool { return strings.HasPrefix(name, prefix.Text) }) &&
			!slices.ContainsFunc(keys, func(key chain.Item) bool { return key.Name.Text == name }) {
			keys = append(keys, chain.Item{Name: chain.Name{Span: r.At, Text: name}, Expr: &chain.Value{Span: r.At, Data: name}})
		}
	}
	return keys
}

// searchRows takes the columns of the call's step or, if the rows have no such step, all of them.
func (r *Table) searchRows(call *chain.SearchAny) {
	prefix, cells := call.Step.Text+".", []searchedCell(nil)
	if !slices.ContainsFunc(r.shown, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
		prefix = ""
	}
	for _, name := range r.shown {
		if own, ok := strings.CutPrefix(name, prefix); ok {
			cells = append(cells, searchedCell{own, r.values[name]})
		}
	}
	if found := r.searchCells(r.At, cells, call.Search, call.Columns); call.Column == nil {
		r.Where(found)
	} else {
		r.define(true, namedVar{*call.Column, r.Let(call.Column.Text, found)})
	}
}

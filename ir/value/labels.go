package value

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// HasLabels holds where a node has all of some labels, or a relationship all as its type. Without labels it holds where
// there is any. The element is not null.
func (e *Env) HasLabels(element Value, labels []string) kernel.Bool {
	kind := element.Kind()
	verdict := func(table int) (some, all bool) {
		if some, all = true, true; len(labels) == 0 {
			return e.Schema.HasAnyLabel(kind, table)
		}
		for _, label := range labels {
			may, must := e.Schema.HasLabel(kind, table, label)
			some, all = some && may, all && must
		}
		return some, all
	}
	has := e.InTables(element, slices.DeleteFunc(e.TablesOf(element.Type), func(table int) bool { _, all := verdict(table); return !all })...)
	inColumns := func(table int) bool { some, all := verdict(table); return some && !all }
	if !slices.ContainsFunc(e.TablesOf(element.Type), inColumns) {
		return has
	}
	has = has.Var()
	e.ByTable(element, inColumns, func(table int) {
		if len(labels) == 0 {
			e.EachStoredLabel(element, table, "", func(Str) { has.Set(e.B.Bool(true)) })
			return
		}
		every := e.B.Bool(true)
		for _, label := range labels {
			every = every.And(e.hasLabelIn(element, table, label))
		}
		has.Set(every)
	})
	return has
}

func (e *Env) hasLabelIn(element Value, table int, label string) kernel.Bool {
	if _, all := e.Schema.HasLabel(element.Kind(), table, label); all {
		return e.B.Bool(true)
	}
	if element.Kind() == abi.Rel {
		return e.SameText(e.TypeIn(element, table), e.Text(label))
	}
	found := e.B.Bool(false).Var()
	e.EachStoredLabel(element, table, label, func(stored Str) { found.Set(found.Or(e.SameText(stored, e.Text(label)))) })
	return found
}

// TypeIn returns the type of a relationship that is in this table.
func (e *Env) TypeIn(rel Value, table int) Str {
	t := &e.Schema.Rels[table]
	if t.TypeColumn == "" {
		return e.Text(t.Name)
	}
	name := Str{e.Text(t.Name).Addr.Var()}
	e.ifText(e.Cell(rel, table, t.Columns.Index(t.TypeColumn)), func(text Str) { name.Addr.Set(text.Addr) })
	return name
}

// EachStoredLabel runs body on the labels that the columns give a node in this table, which may repeat. If only one label
// is wanted, the flags of the others are not read.
func (e *Env) EachStoredLabel(node Value, table int, wanted string, body func(Str)) {
	t := &e.Schema.Nodes[table]
	for _, name := range t.LabelColumns {
		column := t.Columns.Index(name)
		switch kind := t.Columns[column].Type.Kind; {
		case kind == abi.String:
			e.ifText(e.Cell(node, table, column), body)
		case kind == abi.List:
			list := e.Cell(node, table, column)
			e.B.If(list.Null.Not(), func() {
				e.Each(list.Seq(), list.Elem(), func(_ kernel.U32, item Value, _ *kernel.Label) { e.ifText(item, body) })
			})
		case wanted == "" || wanted == abi.FlagLabel(name):
			e.B.If(e.Cell(node, table, column).IsTrue(), func() { body(e.Text(abi.FlagLabel(name))) })
		}
	}
}

// ifText runs body on a string that is neither null nor empty.
func (e *Env) ifText(v Value, body func(Str)) {
	e.B.If(v.Null.Not(), func() { e.B.If(v.Str().Len().IsNot(0), func() { body(v.Str()) }) })
}

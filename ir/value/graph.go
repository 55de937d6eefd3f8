package value

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/storage"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Element returns a node or a relationship by its number.
func Element(t abi.Type, number kernel.U32) Value { return Of(t, number.U64()) }

// TablesOf returns the tables that a node or a relationship of this type can come from in this query.
func (e *Env) TablesOf(t abi.Type) []int {
	reachable := e.reachable.Nodes
	if t.Kind == abi.Rel {
		reachable = e.reachable.Rels
	}
	return slices.DeleteFunc(slices.Clone(t.Tables), func(table int) bool {
		_, found := slices.BinarySearch(reachable, table)
		return !found
	})
}

// Columns returns the columns of a table of nodes or of relationships.
func (e *Env) Columns(kind abi.Kind, table int) abi.Columns {
	if kind == abi.Node {
		return e.Schema.Nodes[table].Columns
	}
	return e.Schema.Rels[table].Columns
}

func (e *Env) inTable(element Value, table int) kernel.Bool {
	return e.Storage.InTable(element.Kind(), table, element.Number())
}

// InTables holds where a node or a relationship, which is not null, belongs to one of these tables.
func (e *Env) InTables(element Value, tables ...int) kernel.Bool {
	possible := e.TablesOf(element.Type)
	wanted := slices.DeleteFunc(slices.Clone(possible), func(table int) bool { return !slices.Contains(tables, table) })
	if len(wanted) == len(possible) && len(wanted) > 0 {
		return e.B.Bool(true)
	}
	in := e.B.Bool(false)
	for _, table := range wanted {
		in = in.Or(e.inTable(element, table))
	}
	return in
}

// ByTable runs body with the table of a node or a relationship, which is not null, if keep wants that table.
// A nil keep wants all.
func (e *Env) ByTable(element Value, keep func(table int) bool, body func(table int)) {
	possible := e.TablesOf(element.Type)
	wanted := slices.DeleteFunc(slices.Clone(possible), func(table int) bool { return keep != nil && !keep(table) })
	e.B.Block("table_found", func(found *kernel.Label) {
		for i, table := range wanted {
			if i == len(possible)-1 {
				body(table)
				return
			}
			e.B.If(e.inTable(element, table), func() {
				body(table)
				found.Break()
			})
		}
	})
}

// Cell reads a column of a node or a relationship that is in this table.
func (e *Env) Cell(element Value, table, column int) Value {
	return e.Box(e.unboxedCell(element, table, column))
}

func (e *Env) unboxedCell(element Value, table, column int) Value {
	t, n := e.Columns(element.Kind(), table)[column].Type, element.Number()
	if t.Kind == abi.Null {
		return e.Null(t)
	}
	stored := storage.Column{Of: element.Kind(), Table: table, Index: column, Type: t}
	null, load := e.Storage.IsNull(stored, n), e.Storage.Cell(stored, n)
	if t.Kind == abi.Any {
		return e.Unless(null, t, func() Value { return Seq{load()}.Item(e.B.U32(0), t) })
	}
	if t.IsPacked() {
		return packedValue(t, load()).OrNullIf(null)
	}
	v := Of(t, load())
	v.Interned = t.Kind == abi.String
	return v.OrNullIf(null)
}

// PropertyType returns the type of a property over the tables that an element can come from.
func (e *Env) PropertyType(element abi.Type, name string) abi.Type {
	t := abi.Of(abi.Null)
	for i, table := range e.TablesOf(element) {
		own, columns := abi.Of(abi.Null), e.Columns(element.Kind, table)
		if column := columns.Index(name); column >= 0 {
			own = columns[column].Type
		}
		if t = typed.Unite(t, own); i == 0 {
			t = own
		}
	}
	return t
}

// Property reads a property of a node or a relationship that is not null.
func (e *Env) Property(element Value, name string) Value {
	return e.Box(e.UnboxedProperty(element, name))
}

// UnboxedProperty is Property for a caller that takes a value without an object.
func (e *Env) UnboxedProperty(element Value, name string) Value {
	column := func(table int) int { return e.Columns(element.Kind(), table).Index(name) }
	if tables := e.TablesOf(element.Type); len(tables) == 1 && column(tables[0]) >= 0 {
		return e.unboxedCell(element, tables[0], column(tables[0]))
	}
	t := e.PropertyType(element.Type, name)
	result := e.Var(t)
	e.ByTable(element, func(table int) bool { return column(table) >= 0 }, func(table int) {
		e.Set(result, e.Cell(element, table, column(table)))
	})
	result.Interned = t.Kind == abi.String
	return result
}

// Source returns the number of the node that a relationship leaves.
func (e *Env) Source(rel Value) kernel.U32 {
	var among []storage.Adjacency
	for _, table := range e.TablesOf(rel.Type) {
		for i, pair := range e.Schema.Rels[table].Pairs {
			if slices.Contains(e.reachable.Nodes, pair.From) && slices.Contains(e.reachable.Nodes, pair.To) {
				among = append(among, storage.Adjacency{Table: table, Pair: i})
			}
		}
	}
	return e.Storage.Source(rel.Number(), among)
}

// OtherEnd returns the number of the end of a relationship that is not this node, or the node itself for a loop.
func (e *Env) OtherEnd(rel Value, node kernel.U32) kernel.U32 {
	other := e.Storage.Target(rel.Number()).Var()
	e.B.If(other.Eq(node), func() { other.Set(e.Source(rel)) })
	return other
}

// Widest returns the type of a value inside ANY once its kind is known.
func (e *Env) Widest(kind abi.Kind) abi.Type { return typed.Widest(e.Schema, kind) }

// FindKey looks a key up in a node table. The key is not null, and has the kind of the key column. If that is
// packed, the key is its cell, as an INT64.
func (e *Env) FindKey(table int, key Value) (node kernel.U32, found kernel.Bool) {
	hash := HashWord(key.Bits)
	if key.Kind() == abi.String {
		hash = key.Str().Hash()
	}
	t := e.Schema.Nodes[table].Columns[e.Schema.Nodes[table].Key].Type
	return e.Storage.FindKey(table, storage.Key{Kind: t.Kind.Wide(), Payload: key.Bits, Hash: hash, Matches: func(node kernel.U32) kernel.Bool {
		stored := e.unboxedCell(Element(abi.Of(abi.Node), node), table, e.Schema.Nodes[table].Key)
		if cell, packed := stored.packedCell(); packed {
			return cell.Eq(key.Bits)
		}
		return e.Equal(stored.Present(), key).IsTrue()
	}})
}

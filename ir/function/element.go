package function

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var elements = family{
	"id_node":         elementID,
	"id_rel":          elementID,
	"keys_node":       propertyKeys,
	"keys_rel":        propertyKeys,
	"properties_node": propertyMap,
	"properties_rel":  propertyMap,
	"index_node":      propertyByKey,
	"index_rel":       propertyByKey,
	"labels_node":     labels,
	"type_node":       tableName(func(c Call, table int) value.Str { return c.Text(c.Schema.Nodes[table].Name) }),
	"type_rel":        tableName(func(c Call, table int) value.Str { return c.TypeIn(c.Args[0], table) }),
	"start_node_rel":  func(c Call) value.Value { return value.Element(c.Result, c.Source(c.Args[0])) },
	"end_node_rel":    func(c Call) value.Value { return value.Element(c.Result, c.Storage.Target(c.Args[0].Number())) },
}

func elementID(c Call) value.Value { return value.Int(c.Args[0].Number().I64()) }

// perTables names a routine whose code depends on the tables that an element can come from.
func perTables(e *value.Env, what string, element value.Value) string {
	name := what + "_" + strings.ToLower(element.Kind().String())
	for _, table := range e.TablesOf(element.Type) {
		name += fmt.Sprint("_", table)
	}
	return name
}

func propertyKeys(c Call) value.Value {
	return c.typedAs(listProperties(c.Env, "keys", c.Args[0], 1))
}

func propertyMap(c Call) value.Value {
	return c.typedAs(listProperties(c.Env, "properties", c.Args[0], 2))
}

// listProperties makes a sequence of the properties that are not null, by name. Each takes width items: its key,
// and then its value.
func listProperties(e *value.Env, what string, element value.Value, width int) (list value.Seq) {
	b := e.B
	e.Routine(perTables(e, what, element), kernel.Refs{&element.Bits}, kernel.Refs{&list.Addr}, func(*kernel.Label) {
		most := 0
		for _, table := range e.TablesOf(element.Type) {
			most = max(most, len(e.Columns(element.Kind(), table)))
		}
		list.Addr.Set(e.NewSeq(b.U64(uint64(most * width))).Addr)
		length := b.U32(0).Var()
		e.ByTable(element, nil, func(table int) {
			eachProperty(e, element, table, true, func(name func() value.Str, read func() value.Value) {
				cell := read()
				b.If(cell.Null.Not(), func() {
					for _, item := range []value.Value{name().Value(), cell.Present()}[:width] {
						put(e, list, length, item)
						length.Set(length.Plus(1))
					}
				})
			})
		})
		list.SetLen(length)
	})
	return list
}

// eachProperty runs body on the columns of an element that is in a table, in their order or by name.
func eachProperty(e *value.Env, element value.Value, table int, byName bool, body func(name func() value.Str, read func() value.Value)) {
	columns := e.Columns(element.Kind(), table)
	order := make([]int, len(columns))
	for i := range order {
		order[i] = i
	}
	if byName {
		slices.SortFunc(order, func(x, y int) int { return cmp.Compare(columns[x].Name, columns[y].Name) })
	}
	if e.IsWide(element.Kind(), table) {
		e.EachColumn(element, table, order, func(_ kernel.U32, name value.Str, read func() value.Value) {
			body(func() value.Str { return name }, read)
		})
		return
	}
	for _, i := range order {
		body(func() value.Str { return e.Text(columns[i].Name) }, func() value.Value { return e.Cell(element, table, i) })
	}
}

// put is Env.Put as a call, for code that would repeat it many times. The item holds no node or relationship.
func put(e *value.Env, list value.Seq, at kernel.U32, item value.Value) {
	tag, bits := item.Tag(), item.Payload()
	e.Routine("put_item", kernel.Refs{&list.Addr, &at, &tag, &bits}, nil, func(*kernel.Label) {
		e.Put(list, at, value.Tagged(abi.Of(abi.Any), tag, bits))
	})
}

func propertyByKey(c Call) value.Value {
	element, key := c.Args[0], c.Args[1].Str()
	var tag kernel.U32
	var bits kernel.U64
	name := perTables(c.Env, "property", element)
	c.Routine(name, kernel.Refs{&element.Bits, &key.Addr}, kernel.Refs{&tag, &bits}, func(done *kernel.Label) {
		c.ByTable(element, nil, func(table int) {
			eachProperty(c.Env, element, table, false, func(name func() value.Str, read func() value.Value) {
				c.B.If(c.SameText(key, name()), func() {
					cell := read()
					tag.Set(cell.Tag())
					bits.Set(cell.Payload())
					done.Break()
				})
			})
		})
	})
	return value.Tagged(typed.Anything, tag, bits)
}

func labels(c Call) value.Value {
	node := c.Args[0]
	var list value.Seq
	c.Routine(perTables(c.Env, "labels", node), kernel.Refs{&node.Bits}, kernel.Refs{&list.Addr}, func(*kernel.Label) {
		most, stored := 0, c.B.U64(0)
		for _, table := range c.TablesOf(node.Type) {
			most = max(most, len(c.Schema.Nodes[table].Labels))
		}
		inColumns := func(table int) bool { return len(c.Schema.Nodes[table].LabelColumns) > 0 }
		if slices.ContainsFunc(c.TablesOf(node.Type), inColumns) {
			stored = stored.Var()
			c.ByTable(node, inColumns, func(table int) {
				c.EachStoredLabel(node, table, "", func(value.Str) { stored.Set(stored.Plus(1)) })
			})
		}
		list.Addr.Set(c.NewSeq(c.B.U64(uint64(most)).Add(stored)).Addr)
		c.ByTable(node, nil, func(table int) {
			names := c.Schema.Nodes[table].Labels
			for i, name := range names {
				put(c.Env, list, c.B.U32(uint32(i)), c.Text(name).Value())
			}
			list.SetLen(c.B.U32(uint32(len(names))))
			c.EachStoredLabel(node, table, "", func(label value.Str) { addLabel(c.Env, list, label) })
		})
	})
	return c.typedAs(list)
}

// addLabel appends a label to a list that has room for it, unless it is there already.
func addLabel(e *value.Env, list value.Seq, label value.Str) {
	e.Routine("add_label", kernel.Refs{&list.Addr, &label.Addr}, nil, func(done *kernel.Label) {
		e.Each(list, abi.Of(abi.String), func(_ kernel.U32, item value.Value, _ *kernel.Label) { done.BreakIf(e.SameText(item.Str(), label)) })
		e.Put(list, list.Len(), label.Value())
		list.SetLen(list.Len().Plus(1))
	})
}

func tableName(nameOf func(c Call, table int) value.Str) implementation {
	return func(c Call) value.Value {
		name := value.Str{Addr: c.B.U64(0).Var()}
		c.ByTable(c.Args[0], nil, func(table int) { name.Addr.Set(nameOf(c, table).Addr) })
		return name.Value()
	}
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// findKeys notes the conditions that give a node's primary key, or a list of keys. It changes nothing else: the order
// of joins decides which of them become lookups.
func (o *optimizer) findKeys(m *logical.Match) {
	for i, cond := range m.Conds {
		if cond.Op != typed.OpEqual && cond.Op != typed.OpIn || logical.IsVolatile(cond) {
			continue
		}
		o.offerKey(m, cond.Args[0], logical.Key{Cond: i, Value: cond.Args[1], Many: cond.Op == typed.OpIn})
		if cond.Op == typed.OpEqual {
			o.offerKey(m, cond.Args[1], logical.Key{Cond: i, Value: cond.Args[0]})
		}
	}
}

func (o *optimizer) offerKey(m *logical.Match, property *typed.Expr, key logical.Key) {
	if property.Op != typed.OpProperty || property.Args[0].Op != typed.OpVar {
		return
	}
	i, t := nodeIndex(m, property.Args[0].Var), key.Value.Type
	if i < 0 || key.Many && t.Kind != abi.List || logical.MayFail(key.Value) && logical.NeedsOps(key.Value) {
		return
	}
	if key.Many {
		t = *t.Elem
	}
	var ok bool
	if key.Tables, ok = o.keyedBy(m.Nodes[i].Tables, property.Text, t); ok {
		m.Nodes[i].Keys = append(m.Nodes[i].Keys, key)
	}
}

func (o *optimizer) hasKey(m *logical.Match) bool {
	m = copyOf(m)
	o.findKeys(m)
	return slices.ContainsFunc(m.Nodes, func(n logical.PatternNode) bool { return len(n.Keys) > 0 })
}

// keyedBy returns the tables that have a property, if it is the key of them all and such a value can be looked up.
func (o *optimizer) keyedBy(tables []int, name string, t abi.Type) (keyed []int, ok bool) {
	for _, table := range tables {
		nodes := o.Checked.Schema.Nodes[table]
		column := nodes.Columns.Index(name)
		if column < 0 {
			continue
		}
		kind := nodes.Columns[column].Type.Kind.Wide()
		if kind == abi.String && t.Kind.IsNumber() || kind.IsNumber() && t.Kind == abi.String {
			continue // a string never equals a number
		}
		hashed := kind == abi.Int64 || kind == abi.String || kind == abi.Date || kind == abi.Timestamp
		fits := t.Kind.Wide() == kind || t.Kind == abi.Any || kind == abi.Int64 && t.Kind.IsNumber()
		switch repertoire := o.Checked.Repertoire; {
		case nodes.Columns[column].Type.IsPacked():
			hashed, fits = kind == abi.Decimal, t.Kind.Wide() == abi.Decimal || t.Kind.Wide() == abi.Int64
		case t.Kind == abi.Any: // it may equal the key as a composite value
			fits = (kind != abi.Int64 || !repertoire.Has(abi.Decimal)) && (kind != abi.Timestamp || !repertoire.Has(abi.DateTime))
		}
		if column != nodes.Key || !hashed || !fits {
			return nil, false
		}
		keyed = append(keyed, table)
	}
	return keyed, true
}

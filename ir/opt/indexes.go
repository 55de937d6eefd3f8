package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// indexMoves returns the plans that start a part of the pattern from an index. An index lists every element that can pass an
// equality, and the condition stays, so such a plan has the rows that a scan would.
func (p partial) indexMoves() (moves []partial) {
	for _, i := range p.waiting {
		cond := p.conds[i]
		if cond.Op != typed.OpEqual && cond.Op != typed.OpIn || cond.volatile {
			continue
		}
		for side := range 2 {
			property, value := cond.Args[side], cond.Args[1-side]
			if logical.IsCall(property, "instant") { // a cell holds only that
				property = property.Args[0]
			}
			if property.Op != typed.OpProperty || property.Args[0].Op != typed.OpVar || !p.missing.Has(property.Args[0].Var) ||
				!p.hasIndex(property) || p.missing.HasAny(logical.Free(value)...) || len(logical.Subqueries(value)) > 0 {
				continue
			}
			if cond.Op == typed.OpEqual {
				moves = p.appendProbe(moves, i, property, value, func(probe *logical.Probe) logical.Op { return probe })
			} else if side == 0 && value.Type.Kind == abi.List && logical.IsConstant(value) && !logical.MayFail(value) {
				item := p.NewVar("key", *value.Type.Elem)
				moves = p.appendProbe(moves, i, property, logical.Ref(item), func(probe *logical.Probe) logical.Op { return p.probeEach(probe, value, item) })
			}
		}
	}
	return moves
}

// hasIndex reports whether some table that an element can be in has an index on its property.
func (o *optimizer) hasIndex(property *typed.Expr) bool {
	t := property.Args[0].Type
	return slices.ContainsFunc(t.Tables, func(table int) bool {
		columns := o.columnsOf(t.Kind, table)
		i := columns.Index(property.Text)
		return i >= 0 && columns[i].Indexed
	})
}

func (o *optimizer) columnsOf(kind abi.Kind, table int) abi.Columns {
	if kind == abi.Rel {
		return o.Checked.Schema.Rels[table].Columns
	}
	return o.Checked.Schema.Nodes[table].Columns
}

// probeEach gives the distinct elements that are listed under the items of a list, which is the same for all rows.
func (p partial) probeEach(probe *logical.Probe, list *typed.Expr, item *typed.Var) logical.Op {
	each := &logical.Group{At: probe.At}
	for _, v := range logical.PartsOf(probe).Defines {
		each.Keys = append(each.Keys, typed.Binding{Var: v, Expr: logical.Ref(v)})
	}
	unwind := &logical.Unwind{At: probe.At, List: list, Item: item, Index: p.NewVar("index", logical.AnInt)}
	return &logical.Join{At: probe.At, Build: logical.Branch{Node: p.Start().Then(unwind, probe, each)}}
}

// appendProbe adds the plan in which use makes an operator of the probe for a condition, if the property has indexes.
func (p partial) appendProbe(moves []partial, cond int, property, value *typed.Expr, use func(*logical.Probe) logical.Op) []partial {
	v := property.Args[0].Var
	probe := &logical.Probe{At: typed.At{Span: p.conds[cond].Span}, Element: v, Property: property.Text, Value: value}
	var rivals []logical.Op
	if i := nodeIndex(p.Match, v); i >= 0 {
		tables := p.indexed(p.Nodes[i].Tables, probe)
		if probe.Tables = p.NodeTables(tables); len(tables) == 0 {
			return moves
		}
	} else {
		i := slices.IndexFunc(p.Edges, func(e logical.PatternEdge) bool { return e.Rel == v && e.Range == nil })
		if i < 0 {
			return moves
		}
		e := p.Edges[i]
		tables := p.indexed(e.Arms.Tables(), probe)
		if len(tables) == 0 || e.Left == e.Right || !p.missing.Has(e.Left) || !p.missing.Has(e.Right) {
			return moves
		}
		probe.From, probe.To = e.Left, e.Right
		probe.Arms = slices.DeleteFunc(slices.Clone(e.Arms), func(a logical.Arm) bool { return !slices.Contains(tables, a.Table) })
		for _, rival := range p.rivals(e) {
			rivals = append(rivals, logical.NewFilter(avoids(v, rival)))
		}
	}
	return append(moves, p.trying(cond).then(append([]logical.Op{use(probe)}, rivals...)...))
}

// indexed returns the tables that have a probe's property, if each has an index that its value can be looked up in. A value
// that fails must do so for the other tables' elements too, so then there can be no others.
func (p partial) indexed(tables []int, probe *logical.Probe) (indexed []int) {
	for _, table := range tables {
		columns := p.columnsOf(probe.Element.Type.Kind, table)
		if i := columns.Index(probe.Property); i >= 0 && columns[i].Indexed && canLookUp(columns[i].Type, probe.Value.Type) {
			indexed = append(indexed, table)
		} else if i >= 0 || logical.MayFail(probe.Value) {
			return nil
		}
	}
	return indexed
}

// canLookUp reports whether a value that equals a cell of a column can be turned into that cell.
func canLookUp(column, value abi.Type) bool {
	switch have, want := value.Kind.Wide(), column.Kind.Wide(); want {
	case have:
		return true
	case abi.Int64, abi.Double:
		return have == abi.Any || have.IsNumber()
	case abi.Decimal:
		return have == abi.Any || have == abi.Int64
	case abi.Timestamp, abi.DateTime:
		return have == abi.Any || have == abi.Timestamp || have == abi.DateTime
	default:
		return have == abi.Any
	}
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// pruneTables leaves out of a pattern the tables whose labels make a condition false. The schema says which labels
// its elements can have, so none of them could pass. A condition that all other tables pass is dropped.
func (o *optimizer) pruneTables(m *logical.Match) {
	schema := o.Checked.Schema
	m.Conds = slices.DeleteFunc(m.Conds, func(cond *typed.Expr) (settled bool) {
		if !logical.Contains(cond, func(e *typed.Expr) bool { return e.Op == typed.OpHasLabels }) {
			return false
		}
		for i, n := range m.Nodes {
			kept, always := tablesPassing(cond, n.Var, n.Tables, schema)
			m.Nodes[i].Tables, settled = kept, settled || always
		}
		for i, e := range m.Edges {
			if e.Range == nil {
				kept, always := tablesPassing(cond, e.Rel, e.Arms.Tables(), schema)
				m.Edges[i].Arms = slices.DeleteFunc(slices.Clone(e.Arms), func(a logical.Arm) bool { return !slices.Contains(kept, a.Table) })
				settled = settled || always
			}
		}
		return settled
	})
	for _, e := range m.Edges {
		if left, right := &m.Nodes[nodeIndex(m, e.Left)], &m.Nodes[nodeIndex(m, e.Right)]; e.Range == nil {
			arms := e.Arms.Between(left.Tables, right.Tables)
			left.Tables = logical.Intersect(left.Tables, arms.Starts())
			right.Tables = logical.Intersect(right.Tables, arms.Ends())
		}
	}
}

// tablesPassing returns the tables whose elements may pass a condition, and whether all of those do.
func tablesPassing(cond *typed.Expr, element *typed.Var, tables []int, schema *abi.Schema) (kept []int, always bool) {
	always = true
	for _, table := range tables {
		if verdict := byLabels(cond, element, schema, table); verdict != never {
			kept, always = append(kept, table), always && verdict == surely
		}
	}
	return kept, always
}

// A verdict is what labels alone say of a condition. AND takes the least of its operands', and OR the greatest.
type verdict int

const (
	never verdict = iota - 1
	perhaps
	surely
)

func byLabels(cond *typed.Expr, element *typed.Var, schema *abi.Schema, table int) verdict {
	operands := func() []verdict {
		return logical.Each(cond.Args, func(operand *typed.Expr) verdict { return byLabels(operand, element, schema, table) })
	}
	switch {
	case cond.Op == typed.OpNot:
		return -operands()[0]
	case cond.Op == typed.OpAnd:
		return slices.Min(operands())
	case cond.Op == typed.OpOr:
		return slices.Max(operands())
	case cond.Op != typed.OpHasLabels || !logical.IsVar(cond.Args[0], element):
		return perhaps
	case len(cond.Names) == 0:
		return verdictOf(schema.HasAnyLabel(element.Type.Kind, table))
	}
	return slices.Min(logical.Each(cond.Names, func(name string) verdict { return verdictOf(schema.HasLabel(element.Type.Kind, table, name)) }))
}

func verdictOf(some, all bool) verdict {
	switch {
	case all:
		return surely
	case some:
		return perhaps
	}
	return never
}

package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// pruneTables leaves out of a pattern the tables whose labels make a condition false. The labels of an element are
// those of its table, so no element of such a table could pass. A condition that all other tables pass is dropped.
func (o *optimizer) pruneTables(m *logical.Match) {
	schema := o.Checked.Schema
	m.Conds = slices.DeleteFunc(m.Conds, func(cond *typed.Expr) (settled bool) {
		if !logical.Contains(cond, func(e *typed.Expr) bool { return e.Op == typed.OpHasLabels }) {
			return false
		}
		for i, n := range m.Nodes {
			kept, always := tablesPassing(cond, n.Var, n.Tables, func(table int) []string { return schema.Nodes[table].Labels })
			m.Nodes[i].Tables, settled = kept, settled || always
		}
		for i, e := range m.Edges {
			if e.Range == nil {
				kept, always := tablesPassing(cond, e.Rel, e.Arms.Tables(), func(table int) []string { return []string{schema.Rels[table].Name} })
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
func tablesPassing(cond *typed.Expr, element *typed.Var, tables []int, labels func(table int) []string) (kept []int, always bool) {
	always = true
	for _, table := range tables {
		if verdict := byLabels(cond, element, labels(table)); verdict != never {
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

func byLabels(cond *typed.Expr, element *typed.Var, labels []string) verdict {
	operands := func() []verdict {
		return logical.Each(cond.Args, func(operand *typed.Expr) verdict { return byLabels(operand, element, labels) })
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
	case slices.ContainsFunc(cond.Names, func(name string) bool { return !slices.Contains(labels, name) }):
		return never
	}
	return surely
}

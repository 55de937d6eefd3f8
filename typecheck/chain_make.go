package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A ChainBuilder makes its own variables, sets and expressions with these, so that they are typed as written ones are.

// NewVar makes a variable.
func (t *ChainChecker) NewVar(at source.Span, name string, typ abi.Type) *typed.Var {
	return t.newVar(at, name, typ)
}

// Bind makes a variable for the value of e.
func (t *ChainChecker) Bind(name string, e *typed.Expr) typed.Binding { return t.bind(name, e) }

// NewSet adds a set of the rows of some branches, whose first columns are its keys.
func (t *ChainChecker) NewSet(at source.Span, name string, columns []string, keys int, branches ...typed.Branch) *typed.Set {
	return t.newSet(at, name, columns, keys, branches...)
}

// ReadSet gives a row for each of a set's, with a variable for each column.
func (t *ChainChecker) ReadSet(at source.Span, set *typed.Set) *typed.Read { return t.readSet(at, set) }

// Compare makes a comparison.
func (t *ChainChecker) Compare(op typed.Op, at source.Span, x, y *typed.Expr) *typed.Expr {
	return t.compare(op, at, x, y)
}

// Operate applies an operator.
func (t *ChainChecker) Operate(at source.Span, name string, args ...*typed.Expr) *typed.Expr {
	return t.operate(at, name, args...)
}

// Call applies a function.
func (t *ChainChecker) Call(at source.Span, name string, args ...*typed.Expr) *typed.Expr {
	return t.call(at, name, args...)
}

// Internal applies a built-in that queries cannot name.
func (t *ChainChecker) Internal(at source.Span, name string, args ...*typed.Expr) *typed.Expr {
	return t.internal(at, name, args...)
}

// Cases makes a CASE of conditions and values in turn, and a last value for when none holds.
func (t *ChainChecker) Cases(at source.Span, args ...*typed.Expr) *typed.Expr {
	return t.cases(at, args...)
}

// Coalesce is the first of its arguments that is not null.
func (t *ChainChecker) Coalesce(at source.Span, args []*typed.Expr) *typed.Expr {
	return t.coalesce(at, args)
}

// Ends gives the nodes that a relationship leaves and enters.
func (t *ChainChecker) Ends(at source.Span, rel *typed.Var) [2]*typed.Expr { return t.ends(at, rel) }

// NodeKey gives the key of a node.
func (t *ChainChecker) NodeKey(node *typed.Expr) *typed.Expr { return t.nodeKey(node) }

// EmptySet adds a set of no nodes or of no relationships.
func (t *ChainChecker) EmptySet(at source.Span, kind abi.Kind) *typed.Set {
	return t.elementSet(at, kind, nil)
}

// ElementName is the name of the first column of a subgraph's set of nodes or of relationships.
func ElementName(kind abi.Kind) string { return elementNames[kind] }

package chains

import (
	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// flow is a list of clauses under construction, with the element that its rows are about.
type flow struct {
	*builder
	*typecheck.Flow
	// element is a node or a relationship. After a move it is the arrival, and rel is what led there.
	element, rel *typed.Var
}

func (t *builder) newFlow(at source.Span) *flow { return &flow{builder: t, Flow: t.NewFlow(at)} }

func (f *flow) plusOne(e *typed.Expr) *typed.Expr { return f.Operate(f.At, "+", e, f.Int(1)) }

func (f *flow) require(x *typed.Expr, op typed.Op, y *typed.Expr) { f.Where(f.Compare(op, f.At, x, y)) }

// read takes the set's first column as the element, and returns all columns.
func (f *flow) read(set *typed.Set) []*typed.Var {
	read := f.ReadSet(f.At, set)
	f.Add(read)
	f.element = read.Vars[0]
	return read.Vars
}

func (f *flow) newNode(tables []int) *typed.NodePattern {
	return &typed.NodePattern{Span: f.At, Var: f.NewVar(f.At, "", abi.Type{Kind: abi.Node, Tables: tables}), Tables: tables}
}

func (f *flow) scanNodes(tables []int) {
	node := f.newNode(tables)
	f.Add(&typed.Match{At: typed.At{Span: f.At}, Nodes: []*typed.NodePattern{node}})
	f.element = node.Var
}

// move follows one relationship from the element to a node. It is a match of its own, so moves may repeat one.
func (f *flow) move(direction chain.Direction, rels, ends []int) {
	rel, lefts, ends := f.FitMove(f.At, direction, f.element.Type.Tables, rels, ends)
	from := &typed.NodePattern{Span: f.At, Var: f.element, Bound: true, Tables: lefts}
	to := f.newNode(ends)
	rel.Left, rel.Right, rel.Var = from.Var, to.Var, f.NewVar(f.At, "", abi.Type{Kind: abi.Rel, Tables: rel.Tables})
	f.Add(&typed.Match{At: typed.At{Span: f.At}, Nodes: []*typed.NodePattern{from, to}, Rels: []*typed.RelPattern{rel}})
	f.element, f.rel = to.Var, rel.Var
}

// summary makes a set of a key and aggregates over its rows.
func (f *flow) summary(name string, key *typed.Expr, value typed.Term, funcs ...typed.AggregateFunc) *typed.Set {
	columns := []string{"key"}
	for _, fn := range funcs {
		columns = append(columns, string(fn))
	}
	return f.NewSet(f.At, name, columns, 1, f.Branch(f.Group([]*typed.Expr{key}, value, funcs...)...))
}

// lookUp gives the second column of a set for an element, or a constant if the set lacks it.
func (t *builder) lookUp(at source.Span, set *typed.Set, x *typed.Var, absent any) *typed.Expr {
	value := typed.SetValue(at, set, 1, typed.Use(at, x))
	if absent == nil {
		return value
	}
	return t.Coalesce(at, []*typed.Expr{value, typed.Constant(at, absent)})
}

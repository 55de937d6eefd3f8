package pipeline

import (
	"maps"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Row is one lane's row, in registers.
type Row struct {
	values map[*typed.Var]value.Value
	// inherited marks the variables that an origin supplies, and which are therefore never stored.
	inherited logical.Vars
	// Item is the row's number in the source of its stream.
	Item kernel.U32
	// Drop discards the row.
	Drop *kernel.Label
	// Pipe is the task that the row is in. It is nil in the coordinator.
	Pipe *Pipe
}

// NewRow returns a row without variables, which is discarded through drop.
func NewRow(drop *kernel.Label) *Row {
	return &Row{values: map[*typed.Var]value.Value{}, Drop: drop}
}

// Get returns the value of a variable, which must have one.
func (r *Row) Get(v *typed.Var) value.Value {
	x, ok := r.values[v]
	if !ok {
		panic("lower: " + v.String() + " has no value")
	}
	return x
}

// Set gives a variable its value. It ignores a nil variable.
func (r *Row) Set(v *typed.Var, x value.Value) {
	if v != nil {
		r.values[v] = x
	}
}

// Unset takes a variable out of the row.
func (r *Row) Unset(v *typed.Var) { delete(r.values, v) }

// SetAll is Set for several variables.
func (r *Row) SetAll(vars []*typed.Var, values []value.Value) {
	for i, v := range vars {
		r.Set(v, values[i])
	}
}

// Number reads a node, a relationship, or a hidden variable that holds 32 bits.
func (r *Row) Number(v *typed.Var) kernel.U32 { return r.Get(v).Number() }

// SetNumber sets a hidden variable that holds 32 bits.
func (r *Row) SetNumber(v *typed.Var, n kernel.U32) { r.Set(v, Number(n)) }

// Number disguises 32 bits as a value that is stored in as many.
func Number(n kernel.U32) value.Value { return value.Element(abi.Of(abi.Node), n) }

// All is Get for several variables.
func (r *Row) All(vars []*typed.Var) []value.Value {
	values := make([]value.Value, len(vars))
	for i, v := range vars {
		values[i] = r.Get(v)
	}
	return values
}

// Fork returns a copy that is discarded elsewhere.
func (r *Row) Fork(drop *kernel.Label) *Row {
	return &Row{maps.Clone(r.values), r.inherited, r.Item, drop, r.Pipe}
}

// RowOf returns a row of these values, which cannot be dropped.
func RowOf(vars []*typed.Var, values []value.Value) *Row {
	r := NewRow(nil)
	r.SetAll(vars, values)
	return r
}

// NodeIn returns a node that is known to be in one of some tables.
func NodeIn(tables []int, n kernel.U32) value.Value {
	return value.Element(abi.Type{Kind: abi.Node, Tables: tables}, n)
}

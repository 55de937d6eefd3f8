package typecheck

import (
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// addSet numbers a set and adds it to the query. The sets that it uses must have been added.
func (c *checker) addSet(set *typed.Set) *typed.Set {
	set.ID, c.sets = len(c.sets), append(c.sets, set)
	return set
}

// newSet adds a set of the rows of one or more branches. Its columns have the given names, and types that fit every branch.
func (c *checker) newSet(at source.Span, name string, columns []string, keys int, branches ...typed.Branch) *typed.Set {
	set := &typed.Set{Name: name, Span: at, Keys: keys, Branches: branches}
	for i, column := range columns {
		set.Columns = append(set.Columns, abi.Field{Name: column, Type: c.uniteColumn(branches, i)})
	}
	return c.addSet(set)
}

func (c *checker) uniteColumn(branches []typed.Branch, column int) abi.Type {
	values := make([]*typed.Expr, len(branches))
	for i, branch := range branches {
		values[i] = branch.Values[column]
	}
	return c.unite(values...)
}

func (c *checker) readSet(at source.Span, set *typed.Set) *typed.Read {
	read := &typed.Read{At: typed.At{Span: at}, Set: set}
	for _, column := range set.Columns {
		read.Vars = append(read.Vars, c.newVar(at, column.Name, column.Type))
	}
	return read
}

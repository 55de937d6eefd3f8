package typecheck

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// addedTo lists the kinds of element that x may be, and to which the current graph has added columns.
func (c *checker) addedTo(x *typed.Expr) []abi.Kind {
	return slices.DeleteFunc([]abi.Kind{abi.Node, abi.Rel}, func(kind abi.Kind) bool {
		return x.Type.Kind != kind && x.Type.Kind != abi.Any || len(c.graph.added(kind)) == 0
	})
}

// allProperties is properties(x), with the added columns.
func (c *checker) allProperties(at source.Span, x *typed.Expr) *typed.Expr {
	kinds := c.addedTo(x)
	if len(kinds) == 0 && !c.isOfFrame(x) {
		return c.call(at, "properties", x)
	}
	return c.once(x, func(x typed.Term) *typed.Expr {
		all := c.call(at, "properties", x())
		if c.isOfFrame(x()) {
			all = c.frameProperties(at, x)
		}
		for _, kind := range kinds {
			stored := c.layouts(c.elementType(c.graph, kind))
			for _, name := range fieldNames(c.graph.added(kind)) {
				entry := typed.Operation(typed.OpMap, at, abi.Of(abi.Map), c.graph.addedValue(at, kind, x(), name))
				entry.Names = []string{name}
				// A null makes no entry, unless it has a stored property to hide.
				shown := typed.NotNull(at, c.graph.addedValue(at, kind, x(), name))
				if slices.ContainsFunc(stored, func(columns abi.Columns) bool { return columns.Index(name) >= 0 }) {
					shown = typed.InSet(at, c.graph.set(kind), x())
				}
				all = c.internal(at, builtin.Merge, all, c.cases(at, shown, entry, typed.Operation(typed.OpMap, at, abi.Of(abi.Map))))
			}
		}
		return all
	})
}

func (c *checker) properties(at source.Span, args []*typed.Expr) *typed.Expr {
	through := map[abi.Kind]string{abi.Node: typed.ThroughNodeProperties, abi.Rel: typed.ThroughEdgeProperties, abi.Null: typed.ThroughExpression}
	return c.through(c.allProperties(at, args[0]), cmp.Or(through[args[0].Type.Kind], typed.ThroughMapProperties))
}

func (c *checker) keys(at source.Span, args []*typed.Expr) *typed.Expr {
	if len(c.addedTo(args[0])) == 0 && !c.isOfFrame(args[0]) {
		return c.call(at, "keys", args[0])
	}
	through := map[abi.Kind]string{abi.Node: typed.ThroughNodeKeys, abi.Rel: typed.ThroughEdgeKeys}
	return c.through(c.call(at, "keys", c.allProperties(at, args[0])), through[args[0].Type.Kind])
}

// openedIfAdded turns a value inside ANY into a map, if it is an element with added columns.
func (c *checker) openedIfAdded(at source.Span, x typed.Term) *typed.Expr {
	var args []*typed.Expr
	for _, kind := range c.addedTo(x()) {
		args = append(args, typed.InSet(at, c.graph.set(kind), x()), c.allProperties(at, x()))
	}
	return c.cases(at, append(args, x())...)
}

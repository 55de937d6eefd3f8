package typecheck

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// entries checks a map. The entries without a value are properties of the variable subject.
func (c *checker) entries(at source.Span, entries []ast.Entry, subject *typed.Expr) *typed.Expr {
	values := map[string]*typed.Expr{}
	for _, entry := range entries {
		if key := entry.Key.String(); entry.Value != nil {
			values[key] = c.expr(entry.Value)
		} else {
			values[key] = c.property(c.span(entry.Key), cloneCheap(subject), key, c.span(entry.Key))
		}
	}
	t := abi.Of(abi.Map)
	keys := slices.Sorted(maps.Keys(values))
	args := make([]*typed.Expr, len(keys))
	for i, key := range keys {
		args[i] = values[key]
		t.Fields = append(t.Fields, abi.Field{Name: key, Type: args[i].Type})
	}
	// Maps of maps can double their type at every step, and a type is always free to forget the keys.
	const maxFields = 1000
	if countFields(t) > maxFields {
		t.Fields = nil
	}
	e := typed.Operation(typed.OpMap, at, t, args...)
	e.Names = keys
	return e
}

func countFields(t abi.Type) int {
	for t.Kind == abi.List {
		t = *t.Elem
	}
	count := len(t.Fields)
	for _, f := range t.Fields {
		count += countFields(f.Type)
	}
	return count
}

func (c *checker) mapProjection(e *ast.MapProjection) *typed.Expr {
	at, subject := c.span(e), c.expr(e.X)
	if !slices.Contains([]abi.Kind{abi.Node, abi.Rel, abi.Map, abi.Any, abi.Null, typed.Invalid}, subject.Type.Kind) {
		subject = c.fail(errWrongType(subject, "a node, a relationship or a map"))
	}
	result := c.entries(at, e.Entries, subject)
	switch {
	case isInvalid(subject):
		return invalidAt(at)
	case e.All && len(e.Entries) == 0:
		return c.allProperties(at, subject)
	case e.All:
		return c.internal(at, builtin.Merge, c.allProperties(at, subject), result)
	case subject.Type.Nullable:
		return c.cases(at, typed.IsNull(at, subject), typed.Constant(at, nil), result)
	default:
		return result
	}
}

package typecheck

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// callSubquery checks CALL { .. }. The variables that its parentheses list stay visible to its end. Without parentheses,
// each side of a UNION takes what its first clause lists, if that is a WITH.
func (c *checker) callSubquery(call *ast.CallSubquery) typed.Clause {
	scope, outer, outerVars, importable := c.scope, c.outer, c.outerVars, c.importable
	imported := varScope{}
	if call.Star {
		imported = scope
	}
	for _, name := range call.Imports {
		if imported[name.String()] = scope[name.String()]; scope[name.String()] == nil {
			imported[name.String()] = c.bind("", c.fail(errUnknownVariable(c.span(name), name.String(), scope.names()))).Var
		}
	}
	c.scope, c.outer, c.outerVars, c.importable = maps.Clone(imported), imported, c.vars, nil
	if !call.Scoped {
		c.importable = scope
	}
	body, columns := c.query(call.Clauses, true)
	c.scope, c.outer, c.outerVars, c.importable = maps.Clone(scope), outer, outerVars, importable

	named := map[string]bool{}
	for _, clause := range call.Clauses {
		if last, ok := clause.(*ast.Return); ok {
			c.requireAliases(last.Projection, "the `RETURN` of a subquery")
			for _, item := range last.Projection.Items {
				name, _ := c.columnName(item)
				named[name] = true
			}
		}
	}
	apply := &typed.Apply{At: typed.At{Span: c.span(call.First())}, Optional: call.Optional, Ordered: true, Body: body}
	for _, column := range columns {
		if scope[column.name] == nil {
			output := c.bind(column.name, column.expr)
			output.Var.Type.Nullable = output.Var.Type.Nullable || call.Optional
			apply.Outputs, c.scope[column.name] = append(apply.Outputs, output), output.Var
		} else if named[column.name] || imported[column.name] == nil { // * passes over what the parentheses list
			c.report(errAlreadyBound(column.expr.Span, column.name).WithHelp("a subquery returns new variables, so rename it with `AS`"))
		}
	}
	return apply
}

func (c *checker) requireAliases(p *ast.Projection, place string) {
	for _, item := range p.Items {
		if _, isVariable := item.Expr.(*ast.Variable); !isVariable && item.Alias == nil {
			c.report(diag.New(diag.BadColumn, c.span(item), "an expression in %s needs a name", place).WithHelp("add `AS` and a name"))
		}
	}
}

// callProcedure checks the CALL of a procedure among other clauses.
func (c *checker) callProcedure(call *ast.Procedure) []typed.Clause {
	if !call.Star && len(call.Yields) == 0 && !writes(call) && c.frames == nil {
		c.report(errNoYield(c.span(call.Name)))
	}
	before := c.scope
	steps := c.procedure(call).steps
	if !call.Optional {
		return steps
	}
	var yielded []*typed.Var
	for _, name := range slices.DeleteFunc(c.scope.names(), func(name string) bool { return before[name] != nil }) {
		let := &typed.Let{At: typed.At{Span: c.span(call)}, Binding: c.bind(name, typed.Use(c.span(call), c.scope[name]))}
		steps, yielded = append(steps, let), append(yielded, let.Var)
	}
	return []typed.Clause{c.optional(typed.At{Span: c.span(call)}, steps, before, yielded)}
}

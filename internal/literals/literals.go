// Package literals gives Go values to the literals that are data: parameters, and scripts of CREATE clauses.
package literals

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// Parse reads the value of a parameter: nil, a bool, an int64, a float64, a string, a runtime.Value for what
// a function such as date makes, or an []any or a map[string]any of those. The error is a diag.List. Unless that is
// Unsupported, the text is no literal, and the caller may take it as bare text.
func Parse(text string) (any, error) {
	file := &source.File{Name: "value", Text: text}
	e, diags := dsl.ParseValue(file)
	if len(diags) > 0 {
		return nil, diags
	}
	value, problem := valuer{file: file, other: dsl.NoLiteral}.value(e)
	if problem != nil {
		return nil, diag.List{problem}
	}
	return value, nil
}

// valuer turns literals into Go values.
type valuer struct {
	file *source.File
	// other reports an expression that is no literal.
	other func(source.Span) *diag.Diagnostic
}

func (v valuer) value(syntax ast.Expr) (_ any, problem *diag.Diagnostic) {
	switch e := syntax.(type) {
	case *ast.Literal:
		return e.Value, nil
	case *ast.List:
		items := make([]any, len(e.Items))
		for i, item := range e.Items {
			if items[i], problem = v.value(item); problem != nil {
				return nil, problem
			}
		}
		return items, nil
	case *ast.Map:
		entries := make(map[string]any, len(e.Entries))
		for _, entry := range e.Entries {
			if entries[entry.Key.String()], problem = v.value(entry.Value); problem != nil {
				return nil, problem
			}
		}
		return entries, nil
	case *ast.Call:
		if kind, ok := constructors[strings.ToLower(e.Name)]; ok && len(e.Args) == 1 {
			arg, problem := v.value(e.Args[0])
			if problem != nil {
				return nil, problem
			}
			return construct(e.Span(v.file), kind, arg, e.Args[0].Span(v.file).Text())
		}
	}
	return nil, v.other(syntax.Span(v.file))
}

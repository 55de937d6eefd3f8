package typecheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func (b *schemaBuilder) copy(syntax *ast.Copy) {
	statement := abi.Copy{Table: syntax.Table.String()}
	if _, declared := b.places[statement.Table]; !declared {
		if !b.lostTable {
			b.report(errUnknownTable(b.span(syntax.Table), "table", statement.Table, slices.Collect(maps.Keys(b.places))))
		}
		return
	}
	if _, quoted := syntax.File.(*ast.Literal); quoted {
		statement.File = textOf(syntax.File)
	}
	if statement.File == "" {
		b.report(errCopyValue(b.span(syntax.File), "FROM", "the name of a file, in quotes"))
	}
	rel := slices.IndexFunc(b.schema.Rels, func(t abi.RelTable) bool { return t.Name == statement.Table })
	tables, reported := copyoption.Nodes, len(b.diags)
	if rel >= 0 {
		tables = copyoption.Rels
	}
	places := map[string]source.Span{}
	for _, option := range syntax.Options {
		name, at := strings.ToLower(option.Name.String()), b.span(option.Name)
		if first, taken := places[name]; taken {
			b.report(errRedeclared(at, "option", name, first))
		} else if known, ok := copyoption.Find(tables, name); !ok {
			b.report(errCopyOption(at, option.Name.String(), statement.Table, copyoption.Names(tables)))
		} else if !b.setOption(&statement, known, option.Value) {
			b.report(errCopyValue(b.span(option), name, known.Takes))
		}
		places[name] = at
	}
	if rel >= 0 && len(b.diags) == reported && len(b.schema.Rels[rel].Pairs) > 0 {
		// A name that no table has is a label, and stands for every table with it.
		fits := func(name string, table int) bool {
			nodes := &b.schema.Nodes[table]
			return name == "" || name == nodes.Name || slices.Contains(nodes.Labels, name) && !slices.Contains(b.nodeNames(), name)
		}
		if !slices.ContainsFunc(b.schema.Rels[rel].Pairs, func(p abi.Pair) bool { return fits(statement.From, p.From) && fits(statement.To, p.To) }) {
			b.report(errCopyPair(b.span(syntax.Table), statement))
		}
	}
	if len(b.diags) == reported {
		if err := copyoption.MarkLabels(&b.schema, &statement); err != nil {
			b.report(diag.New(diag.BadCopyOption, b.span(syntax.Table), "%v", err))
		}
	}
	b.schema.Copies = append(b.schema.Copies, statement)
}

// setOption sets an option from its value, which may be nil, and reports whether the option takes that.
func (b *schemaBuilder) setOption(statement *abi.Copy, option copyoption.Option, value ast.Expr) bool {
	if list, ok := value.(*ast.List); ok && option.List != nil {
		return !slices.ContainsFunc(list.Items, func(item ast.Expr) bool { return !b.setOption(statement, option, item) })
	}
	text := textOf(value)
	if literal, ok := value.(*ast.Literal); option.List != nil && (!ok || literal.Value != text) {
		return false
	}
	if literal, ok := value.(*ast.Literal); option.Bare && ok && text == "" {
		text = fmt.Sprint(literal.Value)
	} else if option.Bare && value == nil {
		text = "true"
	} else if option.Bare {
		return false
	}
	if option.Name == "from" || option.Name == "to" {
		named := func(t abi.NodeTable) bool { return t.Name == text || slices.Contains(t.Labels, text) }
		if !b.lostTable && !slices.ContainsFunc(b.schema.Nodes, named) {
			return false
		}
	}
	return option.Set(statement, text)
}

// textOf returns a string or a bare name, and else nothing.
func textOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Variable:
		return e.String()
	case *ast.Literal:
		text, _ := e.Value.(string)
		return text
	default:
		return ""
	}
}

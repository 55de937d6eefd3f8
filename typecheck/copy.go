package typecheck

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var (
	nodeOptions = []string{"delim", "list_delim", "header"}
	relOptions  = slices.Concat(nodeOptions, []string{"from", "to", "source", "target", "dangling"})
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
	known, reported := nodeOptions, len(b.diags)
	if rel >= 0 {
		known = relOptions
	}
	places := map[string]source.Span{}
	for _, option := range syntax.Options {
		name, at := strings.ToLower(option.Name.String()), b.span(option.Name)
		if first, taken := places[name]; taken {
			b.report(errRedeclared(at, "option", name, first))
		} else if !slices.Contains(known, name) {
			b.report(errCopyOption(at, option.Name.String(), statement.Table, known))
		} else if want := b.setOption(&statement, name, option.Value); want != "" {
			b.report(errCopyValue(b.span(option), name, want))
		}
		places[name] = at
	}
	if rel >= 0 && len(b.diags) == reported && len(b.schema.Rels[rel].Pairs) > 0 {
		fits := func(name string, table int) bool { return name == "" || name == b.schema.Nodes[table].Name }
		if !slices.ContainsFunc(b.schema.Rels[rel].Pairs, func(p abi.Pair) bool { return fits(statement.From, p.From) && fits(statement.To, p.To) }) {
			b.report(errCopyPair(b.span(syntax.Table), statement))
		}
	}
	b.schema.Copies = append(b.schema.Copies, statement)
}

// setOption sets an option from its value, which may be nil. If the value is wrong, it returns what is wanted.
func (b *schemaBuilder) setOption(statement *abi.Copy, name string, value ast.Expr) (want string) {
	text, ok := textOf(value), true
	switch name {
	case "header":
		header := value == nil
		if literal, isLiteral := value.(*ast.Literal); isLiteral {
			header, ok = literal.Value.(bool)
		} else {
			ok = header
		}
		statement.NoHeader, want = !header, "`true` or `false`"
	case "delim":
		statement.Delim, ok, want = text, utf8.RuneCountInString(text) == 1, "one character"
	case "list_delim":
		statement.ListDelim, ok, want = text, utf8.RuneCountInString(text) == 1, "one character"
	case "from":
		statement.From, ok, want = text, b.lostTable || slices.Contains(b.nodeNames(), text), "the name of a node table"
	case "to":
		statement.To, ok, want = text, b.lostTable || slices.Contains(b.nodeNames(), text), "the name of a node table"
	case "source":
		statement.Source, ok, want = text, text != "", "the name of a column"
	case "target":
		statement.Target, ok, want = text, text != "", "the name of a column"
	case "dangling":
		statement.Dangling, ok, want = text, text == "error" || text == "skip", "`'error'` or `'skip'`"
	}
	if ok {
		return ""
	}
	return want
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

// Package ast is the syntax tree, which stays as it was parsed. The tags of its statements and clauses are their
// grammar, in participle's notation. It is the compiler's own and no API.
package ast

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// Node is a piece of syntax.
type Node interface {
	// Span locates the node, given the file that it was parsed from.
	Span(file *source.File) source.Span
}

// At holds the tokens of a node. There is at least one, and the value of each is its source text.
type At struct{ Tokens []lexer.Token }

// Span implements Node.
func (a At) Span(file *source.File) source.Span {
	last := a.Tokens[len(a.Tokens)-1]
	return source.Span{File: file, Start: a.Tokens[0].Pos.Offset, End: last.Pos.Offset + len(last.Value)}
}

// First returns the node's first token alone.
func (a At) First() At { return At{Tokens: a.Tokens[:1]} }

// File holds the statements of a source file that have no syntax error.
type File struct {
	Source    *source.File
	Tables    []*Table
	Indexes   []*TableIndex
	Copies    []*Copy
	Functions []*Function
	Queries   []*Query
	// LostTable is set if a table's statement had a syntax error, so that its names will seem unknown.
	LostTable bool
}

// Name is an identifier. Keywords are identifiers too.
type Name struct {
	At
	Raw string `parser:"@(Ident | Quoted)"`
}

// NameAt returns a name that the source spells in some other way.
func NameAt(at At, name string) *Name { return &Name{At: at, Raw: Quote(name)} }

// String returns the name without its backticks.
func (n *Name) String() string { return Unquote(n.Raw) }

// Quote puts a name in backticks.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Unquote removes the backticks around a name, if it has them.
func Unquote(raw string) string {
	if !strings.HasPrefix(raw, "`") {
		return raw
	}
	return strings.ReplaceAll(raw[1:len(raw)-1], "``", "`")
}

// Query is a statement made of clauses, with what the comments above it say.
type Query struct {
	At
	// Header is nil for a query without a name.
	Header  *Header
	Params  []*ParamDecl
	Doc     string
	Clauses []Clause
}

// Header is the directive "name: Circle :many".
type Header struct {
	At
	Name *Name `parser:"'name' ':' @@"`
	Mode *Name `parser:"(':' @@)?"`
}

// ParamDecl is the directive "param: $after DATE NULL".
type ParamDecl struct {
	At
	Raw      string `parser:"'param' ':' @Param"`
	Type     *Type  `parser:"@@"`
	Nullable bool   `parser:"@'NULL'?"`
}

// Name returns the name of the parameter, without the dollar sign.
func (p *ParamDecl) Name() string { return Unquote(p.Raw[1:]) }

package dsl

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// ParseValue parses the value of a parameter, which is one expression. The caller sees to it that this is a literal.
func ParseValue(file *source.File) (ast.Expr, diag.List) {
	p := &fileParser{file: &ast.File{Source: file}}
	_, tokens := p.cut(&scanner{text: file.Text, report: p.report})
	if len(p.diags) > 0 {
		return nil, p.diags
	}
	e, err := parseExpr(peeking(tokens))
	// The expression must be all of the text: "1; 2" and "7 // seven" are bare text.
	if err != nil || e.Span(file).Text() != strings.TrimSpace(file.Text) {
		return nil, diag.List{NoLiteral(source.Span{File: file, End: len(file.Text)})}
	}
	return e, nil
}

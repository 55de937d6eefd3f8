package dsl

import (
	"path/filepath"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// jsonQuery wraps a file of GFQL JSON as a query that is named after it.
func (p *fileParser) jsonQuery() *ast.Query {
	file := p.file.Source
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(file.Name), ".json"), ".gfql")
	text := strings.TrimPrefix(file.Text, string(byteOrderMark))
	at := lexer.Position{Offset: len(file.Text) - len(text)}
	start, all := ast.At{Tokens: []lexer.Token{{Pos: at}}}, ast.At{Tokens: []lexer.Token{{Value: text, Pos: at}}}
	return &ast.Query{
		At:      all,
		Header:  &ast.Header{At: start, Name: ast.NameAt(start, name)},
		Clauses: []ast.Clause{&ast.ChainText{At: all, JSON: true}},
	}
}

// chainText finds the end of a chain: a bracket that it did not open, or a clause after one of its steps.
func chainText(lex *lexer.PeekingLexer) (ast.Clause, error) {
	start := lex.RawCursor()
	lex.Next()
	for depth := 0; !lex.Peek().EOF(); depth += nesting(lex.Next()) {
		if next := lex.Peek(); depth <= 0 && (is(next, "}") || nesting(behind(lex)) < 0 &&
			is(next, "GRAPH", "USE", "CHAIN", "MATCH", "OPTIONAL", "WITH", "UNWIND", "CALL", "RETURN", "UNION")) {
			break
		}
	}
	if lex.RawCursor() == start+1 {
		return nil, errUnexpected(lex, "the steps of a chain")
	}
	return &ast.ChainText{At: since(lex, start)}, nil
}

// graph parses GRAPH { .. }, or a binding if one may stand here.
func graph(lex *lexer.PeekingLexer, binding bool) (ast.Clause, error) {
	start := lex.RawCursor()
	if lex.Next(); binding && isName(lex.Peek()) {
		return graphBinding(lex, start)
	}
	if !is(lex.Peek(), "{") {
		return nil, errUnexpected(lex, "`{`")
	}
	lex.Next()
	var clauses []ast.Clause
	for len(clauses) == 0 || !is(lex.Peek(), "}") {
		if lex.Peek().EOF() {
			return nil, errUnexpected(lex, "`}`")
		}
		clause, err := parseClause(lex)
		if err != nil {
			return nil, err
		}
		clauses = append(clauses, clause)
	}
	lex.Next()
	return &ast.Graph{At: since(lex, start), Clauses: clauses}, nil
}

func graphBinding(lex *lexer.PeekingLexer, start lexer.RawCursor) (ast.Clause, error) {
	name, err := production[ast.Name](lex, "a name")
	if err != nil {
		return nil, err
	}
	if !is(lex.Peek(), "=") {
		return nil, errUnexpected(lex, "`=`")
	}
	var value ast.Clause
	switch lex.Next(); {
	case is(lex.Peek(), "GRAPH"):
		value, err = graph(lex, false)
	case is(lex.Peek(), "CHAIN"):
		value, err = chainText(lex)
	default:
		err = errUnexpected(lex, "`GRAPH` or `CHAIN`")
	}
	if err != nil {
		return nil, err
	}
	return &ast.GraphBinding{At: since(lex, start), Name: name, Value: value}, nil
}

package dsl

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// productions leads participle to every part of the grammar that is parsed on its own.
type productions struct {
	Table    *ast.Table      `parser:"  @@"`
	Index    *ast.TableIndex `parser:"| @@"`
	Copy     *ast.Copy       `parser:"| @@"`
	Function *ast.Function   `parser:"| @@"`
	Header   *ast.Header     `parser:"| @@"`
	Param    *ast.ParamDecl  `parser:"| @@"`
	Call     *ast.Procedure  `parser:"| @@"`
	Order    *ast.Order      `parser:"| @@"`
	Clause   *anyClause      `parser:"| @@"`
}

// anyClause is a struct, because participle cannot start from an interface.
type anyClause struct {
	Clause ast.Clause `parser:"@@"`
}

var (
	buildGrammar sync.Once
	grammar      *participle.Parser[productions]
)

// production parses a T, and leaves the tokens after it. What names a T, for when none starts here.
func production[T any](lex *lexer.PeekingLexer, what string) (*T, error) {
	buildGrammar.Do(func() {
		grammar = participle.MustBuild[productions](
			participle.Lexer(tokenTypes{}),
			participle.CaseInsensitive("Ident"),
			// Nothing is parsed twice: a choice is final once it has taken a token.
			participle.UseLookahead(0),
			participle.Union[ast.Clause](
				&ast.Match{}, &ast.With{}, &ast.Return{}, &ast.Unwind{}, &ast.Union{}, &ast.Create{}, &ast.Use{},
			),
			participle.ParseTypeWith(parseExpr),
			participle.ParseTypeWith(parseLabels),
		)
	})
	parser, err := participle.ParserForProduction[T](grammar)
	if err != nil {
		panic(err)
	}
	first := lex.Peek()
	node, err := parser.ParseFromLexer(lex, participle.AllowTrailing(true))
	var unexpected *participle.UnexpectedTokenError
	switch {
	case !errors.As(err, &unexpected):
		return node, err
	case lex.Peek() == first:
		return nil, errUnexpected(lex, what)
	default:
		return nil, errUnexpected(lex, expectation(unexpected))
	}
}

// tokenTypes tells participle the names of the token types. The tokens themselves come from a scanner.
type tokenTypes struct{}

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Ident": tokenIdent, "Quoted": tokenQuoted, "Param": tokenParam,
		"Number": tokenNumber, "String": tokenString,
	}
}

func (tokenTypes) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

// replay hands participle the tokens that were scanned, the last of which is an EOF.
type replay []lexer.Token

func (r *replay) Next() (lexer.Token, error) {
	token := (*r)[0]
	*r = (*r)[1:]
	return token, nil
}

func peeking(tokens []lexer.Token) *lexer.PeekingLexer {
	lex, _ := lexer.Upgrade((*replay)(&tokens)) // a replay has no errors
	return lex
}

// ahead returns the token that is n after the next one.
func ahead(lex *lexer.PeekingLexer, n int) *lexer.Token {
	probe := *lex
	for range n {
		probe.Next()
	}
	return probe.Peek()
}

// behind returns the token before the next one, or an empty token.
func behind(lex *lexer.PeekingLexer) *lexer.Token {
	before := lex.Range(0, lex.RawCursor())
	if len(before) == 0 {
		return &lexer.Token{}
	}
	return &before[len(before)-1]
}

// since returns the tokens that have been taken from start on.
func since(lex *lexer.PeekingLexer, start lexer.RawCursor) ast.At {
	return ast.At{Tokens: lex.Range(start, lex.RawCursor())}
}

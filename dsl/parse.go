// Package dsl parses source files, parameter values and data scripts. Statements and clauses are parsed by
// participle from the tags in package ast, and expressions by precedence climbing. It is the compiler's own and no API.
package dsl

import (
	"errors"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// MaxSourceBytes is the size of the largest file that Parse takes.
const MaxSourceBytes = 16 << 20

// The limits keep the time, the memory and the stack of the parser in proportion to real sources.
const (
	maxTokens  = 500_000 // of one statement
	maxNesting = 200
	maxReports = 100
)

// Parse parses a source file. The tree is never nil. It lacks the statements that have a mistake, or that gfqlc
// does not support, and those are all reported. A file named *.json is one chain. Chains are only located here.
func Parse(file *source.File) (*ast.File, diag.List) {
	return (&fileParser{file: &ast.File{Source: file}}).parse()
}

// ParseScript is Parse for a script of data. It passes over the statements about indexes and constraints.
func ParseScript(file *source.File) (*ast.File, diag.List) {
	return (&fileParser{file: &ast.File{Source: file}, script: true}).parse()
}

func (p *fileParser) parse() (*ast.File, diag.List) {
	file := p.file.Source
	if len(file.Text) > MaxSourceBytes {
		p.report(errSourceSize())
		return p.file, p.diags
	}
	if strings.HasSuffix(file.Name, ".json") {
		p.file.Queries = []*ast.Query{p.jsonQuery()}
		return p.file, nil
	}
	s := &scanner{text: file.Text, report: p.report}
	for s.at < len(s.text) && len(p.diags) < maxReports {
		reported := len(p.diags)
		if comments, tokens := p.cut(s); len(tokens) > 1 {
			p.statement(comments, peeking(tokens), reported)
		}
	}
	return p.file, p.diags.Sorted()
}

type fileParser struct {
	file   *ast.File
	diags  diag.List
	script bool
}

// errReported is the failure to parse a token that the scanner has reported.
var errReported = errors.New("reported already")

func (p *fileParser) report(d *diag.Diagnostic) {
	if len(p.diags) < maxReports {
		d.Span.File = p.file.Source
		p.diags = append(p.diags, d)
	}
}

func (p *fileParser) fail(err error) {
	var d *diag.Diagnostic
	switch {
	case errors.As(err, &d):
		p.report(d)
	case err != nil && !errors.Is(err, errReported):
		panic(err)
	}
}

// cut scans one statement: the line comments above it, and its tokens, which end in an EOF. It gives no tokens for
// a statement that is past a limit.
func (p *fileParser) cut(s *scanner) (comments, tokens []lexer.Token) {
	depth, refused := 0, false
	end := s.at
	for {
		token := s.next()
		depth = max(0, depth+nesting(&token))
		switch {
		case token.EOF() || token.Value == ";":
			if refused {
				return nil, nil
			}
			return comments, append(tokens, lexer.EOFToken(lexer.Position{Offset: end}))
		case refused:
		case token.Type == tokenComment:
			// A comment on the line of the last semicolon belongs to the statement before.
			if len(tokens) == 0 && (end == 0 || len(comments) > 0 || strings.Contains(s.text[end:token.Pos.Offset], "\n")) {
				comments = append(comments, token)
			}
		case depth > maxNesting:
			p.report(errNesting(spanOf(&token)))
			refused = true
		case len(tokens) == maxTokens:
			p.report(errStatementSize(spanOf(&token)))
			refused = true
		default:
			tokens, end = append(tokens, token), s.at
		}
	}
}

// statement adds a statement to the file, unless there are more diagnostics by then than reported.
func (p *fileParser) statement(comments []lexer.Token, lex *lexer.PeekingLexer, reported int) {
	switch {
	case p.script && isAboutIndexes(lex):
	case is(lex.Peek(), "CREATE") && is(ahead(lex, 1), "NODE", "REL"):
		if table := whole[ast.Table](p, lex, "`;`"); table != nil {
			p.file.Tables = append(p.file.Tables, table)
		} else {
			p.file.LostTable = true
		}
	case is(lex.Peek(), "CREATE") && is(ahead(lex, 1), "FUNCTION") && !is(ahead(lex, 2), "="):
		if function := whole[ast.Function](p, lex, "`;`"); function != nil {
			p.file.Functions = append(p.file.Functions, function)
		}
	case is(lex.Peek(), "CREATE") && is(ahead(lex, 1), "INDEX") && (is(ahead(lex, 2), "ON") || is(ahead(lex, 2), "IF") && is(ahead(lex, 5), "ON")):
		if index := whole[ast.TableIndex](p, lex, "`;`"); index != nil {
			p.file.Indexes = append(p.file.Indexes, index)
		}
	case is(lex.Peek(), "COPY"):
		if statement := whole[ast.Copy](p, lex, "`;`"); statement != nil {
			p.file.Copies = append(p.file.Copies, statement)
		}
	default:
		query := &ast.Query{}
		p.directives(query, comments, lex.Peek().Pos.Offset)
		skipVersion(lex)
		query.Clauses = p.clauses(lex)
		query.Tokens = lex.Range(0, lex.RawCursor())
		if len(p.diags) == reported {
			p.file.Queries = append(p.file.Queries, query)
		}
	}
}

// whole parses a T from all the tokens, or returns nil. End names what must follow a T.
func whole[T any](p *fileParser, lex *lexer.PeekingLexer, end string) *T {
	node, err := production[T](lex, "")
	if err == nil && !lex.Peek().EOF() {
		err = errUnexpected(lex, end)
	}
	if err != nil {
		p.fail(err)
		return nil
	}
	return node
}

// clauses parses the clauses of a statement. After a mistake it goes on at the next clause.
func (p *fileParser) clauses(lex *lexer.PeekingLexer) []ast.Clause {
	var clauses []ast.Clause
	for !lex.Peek().EOF() && len(p.diags) < maxReports {
		start := lex.MakeCheckpoint()
		clause, err := parseClause(lex)
		if err == nil {
			clauses = append(clauses, clause)
			continue
		}
		p.fail(err)
		if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Class == diag.ClassUnsupported {
			break // what follows may be valid in a way that this grammar does not know
		}
		skipToClause(lex, start)
	}
	return clauses
}

func parseClause(lex *lexer.PeekingLexer) (ast.Clause, error) {
	if err := foreignClause(lex); err != nil {
		return nil, err
	}
	switch called := afterCall(lex); {
	case is(lex.Peek(), "CHAIN"):
		return chainText(lex)
	case is(lex.Peek(), "GRAPH"):
		return graph(lex, true)
	case is(lex.Peek(), "ORDER", "SKIP", "OFFSET", "LIMIT"):
		return production[ast.Order](lex, aClause)
	case called != nil && is(called, "{", "("):
		return callSubquery(lex)
	case called != nil:
		return production[ast.Procedure](lex, aClause)
	}
	parsed, err := production[anyClause](lex, aClause)
	if err != nil {
		return nil, err
	}
	return parsed.Clause, nil
}

// afterCall returns the token after the CALL or OPTIONAL CALL that comes next, or nil if neither does.
func afterCall(lex *lexer.PeekingLexer) *lexer.Token {
	switch {
	case is(lex.Peek(), "CALL"):
		return ahead(lex, 1)
	case is(lex.Peek(), "OPTIONAL") && is(ahead(lex, 1), "CALL"):
		return ahead(lex, 2)
	}
	return nil
}

// skipVersion passes the prefix CYPHER, with its version and its options. They choose among Neo4j's planners and
// runtimes, and change no answer.
func skipVersion(lex *lexer.PeekingLexer) {
	if !is(lex.Peek(), "CYPHER") || ahead(lex, 1).EOF() {
		return
	}
	if lex.Next(); lex.Peek().Type == tokenNumber && !ahead(lex, 1).EOF() {
		lex.Next()
	}
	for isName(lex.Peek()) && is(ahead(lex, 1), "=") && !ahead(lex, 3).EOF() {
		for range 3 {
			lex.Next()
		}
	}
}

// skipToClause moves from a mistake in the clause at start to the next clause outside of braces.
func skipToClause(lex *lexer.PeekingLexer, start lexer.Checkpoint) {
	mistake := max(lex.RawCursor(), start.RawCursor()+1)
	lex.LoadCheckpoint(start)
	for braces := 0; !lex.Peek().EOF(); lex.Next() {
		switch next := lex.Peek(); {
		case next.Value == "{":
			braces++
		case next.Value == "}":
			braces--
		case lex.RawCursor() >= mistake && braces <= 0 && is(next, "MATCH", "WITH", "UNWIND", "RETURN") &&
			!is(behind(lex), ".", ":", "|", "AS", "STARTS", "ENDS"):
			return
		}
	}
}

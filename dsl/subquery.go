package dsl

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

func (p *exprParser) subquery() ast.Expr {
	start := p.here()
	e := &ast.Subquery{Word: strings.ToLower(p.lex.Next().Value)}
	p.expect("{")
	if p.at("(", "shortestPath", "allShortestPaths", "ANY", "ALL", "SHORTEST") || is(ahead(p.lex, 1), "=") {
		e.Clauses = []ast.Clause{p.bareMatch(false)}
	} else {
		e.Clauses = p.clauses()
	}
	p.expect("}")
	e.At = p.since(start)
	return e
}

// clauses parses one or more, up to a closing brace.
func (p *exprParser) clauses() (clauses []ast.Clause) {
	for more := p.err == nil; more; more = !p.at("}") && !p.peek().EOF() {
		clause, err := parseClause(p.lex)
		p.fail(err)
		clauses = append(clauses, clause)
	}
	return clauses
}

func callSubquery(lex *lexer.PeekingLexer) (ast.Clause, error) {
	p := &exprParser{lex: lex}
	start, call := p.here(), &ast.CallSubquery{Optional: p.take("OPTIONAL")}
	p.expect("CALL")
	if call.Scoped = p.take("("); call.Scoped {
		if call.Star = p.take("*"); call.Star {
			p.expect(")")
		} else {
			p.separated(")", func() { call.Imports = append(call.Imports, p.name()) })
		}
	}
	p.expect("{")
	call.Clauses = p.clauses()
	p.expect("}")
	call.At = p.since(start)
	return call, p.err
}

// bareMatch parses patterns and a WHERE, with no MATCH before them. In a comprehension there is one pattern.
func (p *exprParser) bareMatch(comprehension bool) *ast.Match {
	start := p.here()
	match := &ast.Match{Patterns: []*ast.Pattern{p.pattern()}}
	for !comprehension && p.take(",") {
		match.Patterns = append(match.Patterns, p.pattern())
	}
	if p.take("WHERE") {
		match.Where = p.exprUntil(comprehension)
	}
	match.At = p.since(start)
	return match
}

func (p *exprParser) pattern() *ast.Pattern {
	pattern, err := production[ast.Pattern](p.lex, "a pattern")
	p.fail(err)
	return pattern
}

func (p *exprParser) atPattern() bool { return p.err == nil && startsPattern(*p.lex) }

func (p *exprParser) atNamedPattern() bool {
	probe := *p.lex
	return p.atPattern() || isName(probe.Next()) && is(probe.Next(), "=") && startsPattern(probe)
}

// startsPattern tells a pattern from an expression in parentheses by the shape of its first node and relationship.
// It skips what is nested without parsing it, which keeps "(((" from taking exponential time.
func startsPattern(probe lexer.PeekingLexer) bool {
	take := func(text string) bool { return is(probe.Peek(), text) && probe.Next() != nil }
	if take("shortestPath") || take("allShortestPaths") {
		return take("(")
	}
	if !take("(") {
		return false
	}
	if isName(probe.Peek()) && !is(probe.Peek(), "IS") {
		probe.Next()
	}
	if !is(probe.Peek(), ":", "{", ")", "WHERE", "IS") {
		return false
	}
	skipNested(&probe)
	take("<")
	if !take("-") {
		return false
	}
	if take("[") {
		skipNested(&probe)
	}
	return take("-") && (take(">") || take("(") || take("{"))
}

// skipNested moves past the bracket that closes the one that is open.
func skipNested(lex *lexer.PeekingLexer) {
	for depth := 1; depth > 0 && !lex.Peek().EOF(); {
		depth += nesting(lex.Next())
	}
}

package dsl

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// exprParser parses an expression without ever going back. After its first error it sees only the end of the
// input, so its loops end, and the tree that it gives is thrown away.
type exprParser struct {
	lex   *lexer.PeekingLexer
	err   error
	depth int
	// barEnds is set where a bar ends the expression, and so cannot part two labels.
	barEnds bool
}

func parseExpr(lex *lexer.PeekingLexer) (ast.Expr, error) {
	p := &exprParser{lex: lex}
	e := p.expr()
	return e, p.err
}

// level is how tightly an operator binds.
type level uint8

const (
	levelNone level = iota
	levelOr
	levelXor
	levelAnd
	levelNot
	levelComparison
	levelPredicate
	levelSum
	levelProduct
	levelPower
	levelSign
)

var levels = map[string]level{
	"OR": levelOr, "XOR": levelXor, "AND": levelAnd,
	"=": levelComparison, "<>": levelComparison, "!=": levelComparison, "<": levelComparison, "<=": levelComparison,
	">": levelComparison, ">=": levelComparison,
	"IS": levelPredicate, "IN": levelPredicate, "STARTS": levelPredicate, "ENDS": levelPredicate,
	"CONTAINS": levelPredicate, "=~": levelPredicate, "::": levelPredicate,
	"+": levelSum, "-": levelSum, "||": levelSum, "*": levelProduct, "/": levelProduct, "%": levelProduct, "^": levelPower,
}

func (p *exprParser) expr() ast.Expr { return p.exprUntil(false) }

func (p *exprParser) exprUntil(barEnds bool) ast.Expr {
	outer := p.barEnds
	p.barEnds = barEnds
	e := p.operation(levelOr)
	p.barEnds = outer
	return e
}

// operation parses an operand and the operators after it that bind at least as tightly as lowest.
func (p *exprParser) operation(lowest level) ast.Expr {
	defer p.descend()()
	start := p.here()
	return p.operators(start, p.prefixed(lowest), lowest)
}

// descend counts a level of nesting, and returns what leaves it.
func (p *exprParser) descend() (ascend func()) {
	if p.depth++; p.depth > maxNesting {
		p.fail(errNesting(spanOf(p.lex.Peek())))
	}
	return func() { p.depth-- }
}

// operators is operation once its first operand is parsed.
func (p *exprParser) operators(start lexer.RawCursor, x ast.Expr, lowest level) ast.Expr {
	for found := p.level(); found >= lowest; found = p.level() {
		switch {
		case found == levelComparison:
			x = p.comparison(start, x)
		case p.at("IS", "::"):
			x = p.isTest(start, x)
		default:
			op := p.operator()
			y := p.operation(found + 1)
			x = &ast.Binary{At: p.since(start), Op: op, X: x, Y: y}
		}
	}
	return x
}

// isTest parses a test for null, for a type or for labels.
func (p *exprParser) isTest(start lexer.RawCursor, x ast.Expr) ast.Expr {
	not := p.take("IS") && p.take("NOT")
	switch {
	case p.take("::"), p.take("TYPED"):
		t := p.valueType()
		return &ast.IsTyped{At: p.since(start), X: x, Not: not, Type: t}
	case not, p.peek().EOF(), p.at("NULL", "TRUE", "FALSE"), p.at(normalForms...):
		p.expect("NULL")
		return &ast.IsNull{At: p.since(start), X: x, Not: not}
	}
	labels := p.labels()
	return &ast.HasLabels{At: p.since(start), X: x, Labels: labels}
}

func (p *exprParser) level() level {
	if t := p.peek(); t.Type == tokenIdent || t.Type == tokenMark {
		return levels[strings.ToUpper(t.Value)]
	}
	return levelNone
}

func (p *exprParser) operator() ast.Operator {
	start := p.here()
	text := strings.ToUpper(p.lex.Next().Value)
	switch text {
	case "STARTS", "ENDS":
		p.expect("WITH")
		text += " WITH"
	case "!=":
		text = "<>"
	}
	return ast.Operator{At: p.since(start), Text: text}
}

func (p *exprParser) comparison(start lexer.RawCursor, first ast.Expr) ast.Expr {
	chain := &ast.Comparison{Operands: []ast.Expr{first}}
	for p.level() == levelComparison {
		chain.Ops = append(chain.Ops, p.operator())
		chain.Operands = append(chain.Operands, p.operation(levelComparison+1))
	}
	chain.At = p.since(start)
	return chain
}

func (p *exprParser) prefixed(lowest level) ast.Expr {
	start, operand := p.here(), levelSign
	switch {
	case p.at("NOT") && lowest <= levelNot:
		operand = levelNot
	case p.at("+"), p.at("-") && ahead(p.lex, 1).Type != tokenNumber:
	default:
		return p.suffixed()
	}
	op := p.operator()
	x := p.operation(operand)
	return &ast.Unary{At: p.since(start), Op: op, X: x}
}

func (p *exprParser) suffixed() ast.Expr {
	start := p.here()
	x := p.atom()
	for {
		switch {
		case p.take("."):
			key := p.name()
			x = &ast.Property{At: p.since(start), X: x, Key: key}
		case p.take("["):
			x = p.subscript(start, x)
		case p.take(":"):
			labels := p.labels()
			x = &ast.HasLabels{At: p.since(start), X: x, Labels: labels}
		default:
			return x
		}
	}
}

func (p *exprParser) subscript(start lexer.RawCursor, x ast.Expr) ast.Expr {
	var from, to ast.Expr
	if !p.at("..") {
		from = p.expr()
	}
	if !p.take("..") {
		p.expect("]")
		return &ast.Index{At: p.since(start), X: x, Index: from}
	}
	if !p.at("]") {
		to = p.expr()
	}
	p.expect("]")
	return &ast.Slice{At: p.since(start), X: x, From: from, To: to}
}

func (p *exprParser) name() *ast.Name {
	if !isName(p.peek()) {
		p.unexpected("a name")
		return &ast.Name{}
	}
	start := p.here()
	raw := p.lex.Next().Value
	return &ast.Name{At: p.since(start), Raw: raw}
}

// separated parses items with commas between them, and the mark that ends them.
func (p *exprParser) separated(end string, item func()) {
	if p.take(end) {
		return
	}
	for item(); p.take(","); {
		item()
	}
	if !p.take(end) {
		p.unexpected("`,` or `" + end + "`")
	}
}

var endOfInput = lexer.EOFToken(lexer.Position{})

func (p *exprParser) peek() *lexer.Token {
	if p.err != nil {
		return &endOfInput
	}
	return p.lex.Peek()
}

func (p *exprParser) at(texts ...string) bool { return is(p.peek(), texts...) }

func (p *exprParser) take(text string) bool {
	found := p.at(text)
	if found {
		p.lex.Next()
	}
	return found
}

func (p *exprParser) expect(text string) {
	if !p.take(text) {
		p.unexpected("`" + text + "`")
	}
}

func (p *exprParser) unexpected(expected string) {
	if p.err == nil {
		p.err = errUnexpected(p.lex, expected)
	}
}

func (p *exprParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *exprParser) here() lexer.RawCursor { return p.lex.RawCursor() }

func (p *exprParser) since(start lexer.RawCursor) ast.At { return since(p.lex, start) }

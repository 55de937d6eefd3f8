package dsl

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// parseLabels parses what follows the variable of a node or a relationship pattern.
func parseLabels(lex *lexer.PeekingLexer) (ast.LabelExpr, error) {
	p := &exprParser{lex: lex}
	lex.Next() // a colon, or IS
	e := p.labels()
	return e, p.err
}

// labels parses a label expression. From the loosest to the tightest, its operators are the colon, |, & and !.
func (p *exprParser) labels() ast.LabelExpr {
	return p.labelList(true, func() bool { return p.take(":") }, func() ast.LabelExpr {
		return p.labelList(false, p.takeLabelBar, func() ast.LabelExpr {
			return p.labelList(true, func() bool { return p.take("&") }, p.labelTerm)
		})
	})
}

// takeLabelBar leaves a bar that may end the expression, unless a name and another bar follow it.
func (p *exprParser) takeLabelBar() bool {
	if p.barEnds && (!isName(ahead(p.lex, 1)) || !is(ahead(p.lex, 2), "|")) || !p.take("|") {
		return false
	}
	p.take(":")
	return true
}

func (p *exprParser) labelList(all bool, more func() bool, term func() ast.LabelExpr) ast.LabelExpr {
	start, terms := p.here(), []ast.LabelExpr{term()}
	for more() {
		terms = append(terms, term())
	}
	if len(terms) == 1 {
		return terms[0]
	}
	either := &ast.Choice{At: p.since(start)}
	for _, term := range terms {
		choice, ok := term.(*ast.Choice)
		if all || !ok {
			return &ast.LabelList{At: either.At, All: all, Terms: terms}
		}
		either.Names = append(either.Names, choice.Names...)
	}
	return either
}

func (p *exprParser) labelTerm() ast.LabelExpr {
	defer p.descend()()
	switch start := p.here(); {
	case p.take("%"):
		return &ast.AnyLabel{At: p.since(start)}
	case p.take("!"):
		x := p.labelTerm()
		return &ast.NotLabels{At: p.since(start), X: x}
	case p.take("("):
		outer := p.barEnds
		p.barEnds = false
		x := p.labels()
		p.barEnds = outer
		p.expect(")")
		return x
	default:
		name := p.name()
		return &ast.Choice{At: name.At, Names: []*ast.Name{name}}
	}
}

package dsl

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
)

func (p *exprParser) atom() ast.Expr {
	start, next := p.here(), p.peek()
	switch {
	case next.Type == tokenNumber || next.Type == tokenString || p.at("-", "NULL", "TRUE", "FALSE"):
		return p.literal()
	case next.Type == tokenParam:
		p.lex.Next()
		return &ast.Param{At: p.since(start), Name: ast.Unquote(next.Value[1:])}
	case p.atPattern():
		return p.pattern()
	case p.take("("):
		x := p.expr()
		p.expect(")")
		return &ast.Paren{At: p.since(start), X: x}
	case p.take("["):
		return p.bracketed(start)
	case p.take("{"):
		var entries []ast.Entry
		p.separated("}", func() {
			key := p.name()
			p.expect(":")
			entries = append(entries, ast.Entry{Key: key, Value: p.expr()})
		})
		return &ast.Map{At: p.since(start), Entries: entries}
	case isName(next):
		return p.named()
	default:
		p.unexpected("an expression")
		return nil
	}
}

// named parses an atom that starts with a word.
func (p *exprParser) named() ast.Expr {
	start, second := p.here(), ahead(p.lex, 1)
	// A keyword is a variable wherever what follows it could not follow the keyword.
	asKeyword := !second.EOF() && !is(second, ".", ",", ")", "]", "}", "=", "<>", "!=", "<", "<=", ">", ">=", "AS", "IS", "IN")
	switch {
	case asKeyword && p.take("CASE"):
		return p.cases(start)
	case asKeyword && p.at("MATCH", "WHERE", "WITH", "UNWIND", "RETURN", "UNION", "AS", "AND", "OR", "XOR", "NOT", "WHEN", "THEN", "ELSE"),
		p.at("ORDER") && is(second, "BY"), p.at("OPTIONAL") && is(second, "MATCH"):
		p.unexpected("an expression")
		return nil
	case p.at("EXISTS", "COUNT", "COLLECT") && is(second, "{"):
		return p.subquery()
	case p.at("ALL", "ANY", "NONE", "SINGLE") && is(second, "("):
		return p.quantifier()
	case p.at("REDUCE") && is(second, "("):
		return p.reduce()
	case p.atCall():
		return p.call()
	}
	variable := &ast.Variable{Name: p.name()}
	if p.take("{") {
		return p.mapProjection(start, variable)
	}
	return variable
}

func (p *exprParser) atCall() bool {
	probe := *p.lex
	for isName(probe.Next()) {
		if mark := probe.Next(); mark.Value != "." {
			return mark.Value == "("
		}
	}
	return false
}

func (p *exprParser) call() ast.Expr {
	start := p.here()
	parts := []string{p.name().String()}
	for p.take(".") {
		parts = append(parts, p.name().String())
	}
	call := &ast.Call{Name: strings.Join(parts, "."), NameAt: p.since(start)}
	p.expect("(")
	if call.Star = p.take("*"); call.Star {
		p.expect(")")
	} else if strings.EqualFold(call.Name, "trim") {
		p.trimArguments(call)
	} else {
		call.Distinct = p.take("DISTINCT")
		p.separated(")", func() {
			if call.Args = append(call.Args, p.expr()); strings.EqualFold(call.Name, "cast") && p.at("AS") {
				p.fail(diag.Foreign(spanOf(p.lex.Peek()), "function", call.Name))
			}
		})
	}
	call.At = p.since(start)
	return call
}

// trimArguments also takes the form trim(LEADING 'x' FROM s), which it gives as the arguments 'LEADING', 'x' and s.
func (p *exprParser) trimArguments(call *ast.Call) {
	side, spelled := &ast.Literal{At: call.NameAt, Value: "BOTH"}, false
	if p.at("LEADING", "TRAILING", "BOTH") && !is(ahead(p.lex, 1), ")", ",", ".", "+", "[") {
		side.Value, spelled = strings.ToUpper(p.lex.Next().Value), true
	}
	if !p.at(")") && (!p.at("FROM") || is(ahead(p.lex, 1), ")", ",", ".", "+", "[")) {
		call.Args = append(call.Args, p.expr())
	}
	if spelled || p.at("FROM") {
		p.expect("FROM")
		call.Args = append(append([]ast.Expr{side}, call.Args...), p.expr())
	}
	for p.take(",") {
		call.Args = append(call.Args, p.expr())
	}
	p.expect(")")
}

func (p *exprParser) cases(start lexer.RawCursor) ast.Expr {
	e := &ast.Case{}
	if !p.at("WHEN") {
		e.Subject = p.expr()
	}
	for more := true; more; more = p.at("WHEN") {
		p.expect("WHEN")
		when := []ast.Expr{p.when(e.Subject != nil)}
		for e.Subject != nil && p.take(",") {
			when = append(when, p.when(true))
		}
		p.expect("THEN")
		e.Arms = append(e.Arms, ast.Arm{When: when, Then: p.expr()})
	}
	if p.take("ELSE") {
		e.Else = p.expr()
	}
	p.expect("END")
	e.At = p.since(start)
	return e
}

// when parses a condition or a value after WHEN. If there is a subject, it may be the rest of a test on that.
func (p *exprParser) when(hasSubject bool) ast.Expr {
	start, found := p.here(), p.level()
	if !hasSubject || found != levelComparison && found != levelPredicate || is(ahead(p.lex, 1), "THEN", ",", ".") {
		return p.expr()
	}
	probe := *p.lex
	probe.Next()
	test := p.operators(start, &ast.Subject{At: since(&probe, start)}, levelComparison)
	return &ast.SubjectTest{At: p.since(start), Test: test}
}

// bracketed parses the rest of a list or a comprehension. The head "x IN list" of a comprehension is an expression
// too, so it is parsed as one, and what follows it decides.
func (p *exprParser) bracketed(start lexer.RawCursor) ast.Expr {
	if p.atNamedPattern() {
		match := p.bareMatch(true)
		p.expect("|")
		value := p.expr()
		p.expect("]")
		return &ast.PatternComprehension{At: p.since(start), Match: match, Value: value}
	}
	var items []ast.Expr
	if is(ahead(p.lex, 1), "IN") && !p.at("]") {
		first := p.exprUntil(true)
		if in, ok := first.(*ast.Binary); ok && in.Op.Text == "IN" && !p.at(",") {
			if variable, ok := in.X.(*ast.Variable); ok {
				return p.comprehension(start, ast.Loop{Name: variable.Name, List: in.Y})
			}
		}
		items = append(items, first)
		for p.take(",") {
			items = append(items, p.expr())
		}
		p.expect("]")
	} else {
		p.separated("]", func() { items = append(items, p.expr()) })
	}
	return &ast.List{At: p.since(start), Items: items}
}

func (p *exprParser) comprehension(start lexer.RawCursor, loop ast.Loop) ast.Expr {
	e := &ast.Comprehension{Loop: loop}
	if p.take("WHERE") {
		e.Where = p.exprUntil(true)
	}
	if p.take("|") {
		e.Value = p.expr()
	}
	p.expect("]")
	e.At = p.since(start)
	return e
}

func (p *exprParser) loop() ast.Loop {
	name := p.name()
	p.expect("IN")
	return ast.Loop{Name: name, List: p.exprUntil(true)}
}

func (p *exprParser) quantifier() ast.Expr {
	start := p.here()
	e := &ast.Quantifier{Word: strings.ToLower(p.lex.Next().Value)}
	p.expect("(")
	e.Loop = p.loop()
	p.expect("WHERE")
	e.Where = p.expr()
	p.expect(")")
	e.At = p.since(start)
	return e
}

func (p *exprParser) reduce() ast.Expr {
	start := p.here()
	p.lex.Next()
	p.expect("(")
	e := &ast.Reduce{Total: p.name()}
	p.expect("=")
	e.Start = p.expr()
	p.expect(",")
	e.Loop = p.loop()
	p.expect("|")
	e.Step = p.expr()
	p.expect(")")
	e.At = p.since(start)
	return e
}

func (p *exprParser) mapProjection(start lexer.RawCursor, x *ast.Variable) ast.Expr {
	e := &ast.MapProjection{X: x}
	p.separated("}", func() {
		dot := p.take(".")
		if dot && p.take("*") {
			e.All = true
			return
		}
		entry := ast.Entry{Key: p.name()}
		switch {
		case dot:
		case p.take(":"):
			entry.Value = p.expr()
		default:
			entry.Value = &ast.Variable{Name: entry.Key}
		}
		e.Entries = append(e.Entries, entry)
	})
	e.At = p.since(start)
	return e
}

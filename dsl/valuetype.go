package dsl

import (
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// typeSynonyms gives the usual name for each other spelling of a type in a type predicate.
var typeSynonyms = map[string]string{
	"BOOL": "BOOLEAN", "VARCHAR": "STRING", "INT": "INTEGER", "SIGNED INTEGER": "INTEGER", "ARRAY": "LIST",
	"TIME WITHOUT TIME ZONE": "LOCAL TIME", "TIME WITHOUT TIMEZONE": "LOCAL TIME",
	"TIME WITH TIME ZONE": "ZONED TIME", "TIME WITH TIMEZONE": "ZONED TIME",
	"TIMESTAMP WITHOUT TIME ZONE": "LOCAL DATETIME", "TIMESTAMP WITHOUT TIMEZONE": "LOCAL DATETIME",
	"TIMESTAMP WITH TIME ZONE": "ZONED DATETIME", "TIMESTAMP WITH TIMEZONE": "ZONED DATETIME",
	"VERTEX": "NODE", "ANY NODE": "NODE", "ANY VERTEX": "NODE", "ANY MAP": "MAP",
	"EDGE": "RELATIONSHIP", "ANY RELATIONSHIP": "RELATIONSHIP", "ANY EDGE": "RELATIONSHIP",
	"ANY VALUE": "ANY", "ANY PROPERTY VALUE": "PROPERTY VALUE",
}

// longTypeNames are the usual names that have two words.
var longTypeNames = map[string]bool{
	"LOCAL TIME": true, "ZONED TIME": true, "LOCAL DATETIME": true, "ZONED DATETIME": true, "PROPERTY VALUE": true,
}

// valueType parses the type after IS ::.
func (p *exprParser) valueType() *ast.ValueType {
	start, terms := p.here(), []*ast.ValueType{p.typeTerm()}
	for !p.barEnds && p.take("|") {
		terms = append(terms, p.typeTerm())
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return &ast.ValueType{At: p.since(start), Name: "ANY", Of: terms}
}

func (p *exprParser) typeTerm() *ast.ValueType {
	defer p.descend()()
	start := p.here()
	t := &ast.ValueType{Name: p.typeName()}
	if t.Name == "LIST" || t.Name == "ANY" && p.at("<") {
		outer := p.barEnds
		p.barEnds = false
		p.expect("<")
		t.Of = []*ast.ValueType{p.valueType()}
		p.expect(">")
		p.barEnds = outer
	}
	for lists := 0; ; lists++ {
		if t.NotNull = p.take("!"); !t.NotNull && p.take("NOT") {
			p.expect("NULL")
			t.NotNull = true
		}
		if t.At = p.since(start); !p.take("LIST") && !p.take("ARRAY") {
			return t
		}
		if t = (&ast.ValueType{Name: "LIST", Of: []*ast.ValueType{t}}); p.depth+lists > maxNesting {
			p.fail(errNesting(spanOf(p.lex.Peek())))
		}
	}
}

// typeName takes the most words that name a type, or else one.
func (p *exprParser) typeName() string {
	const mostWords = 4
	name := strings.ToUpper(p.name().Raw)
	words, more := name, 0
	for i := range mostWords - 1 {
		if words += " " + strings.ToUpper(ahead(p.lex, i).Value); longTypeNames[words] || typeSynonyms[words] != "" {
			name, more = words, i+1
		}
	}
	for range more {
		p.lex.Next()
	}
	if usual, ok := typeSynonyms[name]; ok {
		return usual
	}
	return name
}

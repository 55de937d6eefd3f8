package dsl

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// This file recognizes what is valid in openCypher or its neighbours and absent from the grammar, so that it is
// reported as unsupported and not as a mistake.

// foreignClause reports a clause or a statement that starts with a word that gfqlc knows only to refuse.
func foreignClause(lex *lexer.PeekingLexer) error {
	first, second := lex.Peek(), ahead(lex, 1)
	word := strings.ToUpper(first.Value)
	switch {
	case is(first, "MERGE", "SET", "DELETE", "DETACH", "NODETACH", "REMOVE", "FOREACH", "INSERT", "DROP", "ALTER"):
		return diag.Unsupported(spanOf(first), "`"+word+"`").WithHelp("queries only read, and a loaded graph never changes")
	case is(first, "CALL") && !is(second, "algo"):
		return diag.Unsupported(spanOf(first), "`CALL` of a subquery, or of a procedure other than `algo.*`")
	case is(first, "LOAD", "USING", "EXPLAIN", "PROFILE", "SHOW", "FINISH", "FILTER", "LET"):
		return diag.Unsupported(spanOf(first), "`"+word+"`")
	case is(first, "OPTIONAL") && is(second, "CALL"),
		is(first, "CREATE") && !is(ahead(lex, 2), "=") && is(second, "INDEX", "CONSTRAINT", "MACRO", "SEQUENCE", "TYPE", "GRAPH", "DATABASE"):
		return diag.Unsupported(span(first.Pos.Offset, spanOf(second).End), "`"+word+" "+strings.ToUpper(second.Value)+"`")
	default:
		return nil
	}
}

// foreignSyntax names the feature that explains why the next token is not what was expected, if there is one.
func foreignSyntax(lex *lexer.PeekingLexer, expected string) string {
	next, last := lex.Peek(), behind(lex, 1)
	inElement := expected == "`)`" || expected == "`]`"
	switch {
	case is(next, "&"), is(next, "!", "%", "(") && is(last, ":", "|") && expected != "an expression":
		return "label expressions other than `:A:B` and `:A|B`"
	case is(next, "||"):
		return "the operator `||`"
	case is(next, "::"), is(next, "TYPED", "NORMALIZED") && expected == "`NULL`":
		return "`IS` with anything but `NULL`"
	case is(next, "WHERE") && inElement:
		return "`WHERE` inside a node or relationship pattern"
	case is(next, "(") && is(last, "(") && inElement, is(next, "(") && is(ahead(lex, 1), "(") && expected == aClause:
		return "path patterns in parentheses"
	case is(next, "{", "+", "*") && is(last, "-", ">") && expected == aNode:
		return "quantified relationships"
	case is(next, "ANY", "ALL", "SHORTEST", "REPEATABLE", "DIFFERENT", "WALK", "TRAIL", "ACYCLIC") && is(last, "MATCH", "=") && expected != "an expression":
		return "path selectors and match modes"
	default:
		return ""
	}
}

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
	word, both := strings.ToUpper(first.Value), span(first.Pos.Offset, spanOf(second).End)
	switch called := afterCall(lex); {
	case is(first, "MERGE", "SET", "DELETE", "DETACH", "NODETACH", "REMOVE", "FOREACH", "INSERT", "DROP", "ALTER"):
		return diag.Unsupported(spanOf(first), "`"+word+"`").WithHelp("queries only read")
	case called != nil && isName(called) && !is(called, "algo", "graphistry"):
		return foreignProcedure(*lex, called)
	case is(first, "IN") && is(behind(lex), "}") && !second.EOF():
		return diag.Unsupported(spanOf(first), "`IN TRANSACTIONS`").WithHelp("queries only read, so leave it out")
	case isAboutIndexes(lex):
		return diag.Unsupported(both, "`CREATE "+strings.ToUpper(second.Value)+"`").WithHelp("declare a `PRIMARY KEY`, or write `CREATE INDEX ON Table(column)`")
	case is(first, "CREATE") && !is(ahead(lex, 2), "=") && is(second, "MACRO", "SEQUENCE", "TYPE", "GRAPH", "DATABASE"):
		return diag.Unsupported(both, "`CREATE "+strings.ToUpper(second.Value)+"`")
	}
	if help, ok := foreignClauses[word]; ok && first.Type == tokenIdent {
		return diag.Unsupported(spanOf(first), "`"+word+"`").WithHelp("%s", help)
	}
	return nil
}

// foreignClauses gives what to do in place of each.
var foreignClauses = map[string]string{
	"LOAD":    "name the file in a `COPY` statement, or in `--nodes` or `--edges`",
	"USING":   "leave the hint out",
	"HINT":    "leave the hint out",
	"EXPLAIN": "run `gfqlc explain`",
	"PROFILE": "run `gfqlc profile`",
	"SHOW":    "`gfqlc schema` lists the tables",
	"FINISH":  "end with `RETURN count(*)`",
	"FILTER":  "write `WITH * WHERE ..`",
	"LET":     "write `WITH *, value AS name`",
	"NEXT":    "write `WITH` in place of the `RETURN` before it",
}

// foreignProcedure refuses the procedure whose name starts at a token.
func foreignProcedure(probe lexer.PeekingLexer, first *lexer.Token) error {
	for probe.Peek() != first {
		probe.Next()
	}
	name, at := probe.Next().Value, spanOf(first)
	for is(probe.Peek(), ".") && isName(ahead(&probe, 1)) {
		probe.Next()
		at.End = spanOf(probe.Peek()).End
		name += "." + probe.Next().Value
	}
	return diag.Foreign(at, "procedure", name)
}

// isAboutIndexes reports whether a statement creates an index or a constraint, or waits for indexes.
func isAboutIndexes(lex *lexer.PeekingLexer) bool {
	first, second, third := lex.Peek(), ahead(lex, 1), ahead(lex, 2)
	if is(first, "CALL") {
		return is(second, "db") && is(ahead(lex, 3), "awaitIndex", "awaitIndexes")
	}
	return is(first, "CREATE") && (is(second, "INDEX", "CONSTRAINT") && !is(third, "=") || isName(second) && is(third, "INDEX"))
}

// normalForms are the words that start the rest of a test such as IS NFC NORMALIZED.
var normalForms = []string{"NORMALIZED", "NFC", "NFD", "NFKC", "NFKD"}

// foreignSyntax reports the feature that explains why the next token is not what was expected, if there is one.
func foreignSyntax(lex *lexer.PeekingLexer, expected string) *diag.Diagnostic {
	next, last := lex.Peek(), behind(lex)
	refuse := func(feature string) *diag.Diagnostic { return diag.Unsupported(spanOf(next), feature) }
	inRange := expected == "`]`" && (is(last, "*", "..") || last.Type == tokenNumber)
	switch {
	case is(next, "$"), next.Type == tokenParam && is(last, ":", "|", "&", "!") && expected == "a name":
		return refuse("a label or a type that is computed").WithHelp("write `WHERE $name IN labels(n)` or `WHERE type(r) = $name`")
	case is(next, normalForms...) && expected == "`NULL`":
		return refuse("`IS NORMALIZED`")
	case inRange && is(next, "SHORTEST"):
		return refuse("`* SHORTEST`").WithHelp("write `MATCH p = ANY SHORTEST (a)-[..]->{1,5}(b)`")
	case inRange && is(next, "ALL") && is(ahead(lex, 1), "SHORTEST"):
		return refuse("`* ALL SHORTEST`").WithHelp("write `MATCH p = ALL SHORTEST (a)-[..]->{1,5}(b)`")
	case inRange && is(next, "ALL", "WSHORTEST"):
		return refuse("`* WSHORTEST`").WithHelp("call `algo.sssp`")
	case inRange && is(next, "TRAIL", "ACYCLIC"):
		return refuse("`* " + strings.ToUpper(next.Value) + "`").WithHelp("a range always gives trails; test `nodes(p)` to keep nodes from repeating")
	case inRange && is(next, "("):
		return refuse("a filter in parentheses after a range").WithHelp("write `(a) (()-[r]->(n) WHERE ..){1,5} (b)`")
	case is(next, "REPEATABLE", "DIFFERENT", "WALK", "TRAIL", "ACYCLIC") && expected == aNode:
		return refuse("match modes and path modes").WithHelp("a `MATCH` never uses a relationship twice; separate `MATCH` clauses may")
	default:
		return nil
	}
}

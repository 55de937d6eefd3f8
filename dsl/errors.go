package dsl

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

const (
	aClause = "a clause"
	aNode   = "a node pattern"
)

var keywords = []string{
	"MATCH", "OPTIONAL", "WHERE", "WITH", "UNWIND", "RETURN", "UNION", "ORDER", "SKIP", "LIMIT", "DESC", "DISTINCT",
	"CREATE", "COPY", "AND", "CONTAINS", "STARTS", "WHEN", "THEN", "ELSE", "PRIMARY", "TABLE", "LABELS",
	"CALL", "YIELD", "GRAPH", "CHAIN", "RETURNS", "COLUMN",
}

// errUnexpected reports the next token. Expected may be empty.
func errUnexpected(lex *lexer.PeekingLexer, expected string) error {
	next := lex.Peek()
	if next.Type == tokenBad {
		return errReported
	}
	// A pattern starts with a look ahead, of whose failure participle tells nothing.
	if expected == "" && is(behind(lex), "MATCH", "=", "ANY", "ALL", "SHORTEST", "GROUPS") {
		expected = aNode
	}
	if refusal := foreignSyntax(lex, expected); refusal != nil {
		return refusal
	}
	found := quote(next.Value)
	if next.EOF() {
		found = "the end of the statement"
	}
	d := diag.New(diag.UnexpectedToken, spanOf(next), "expected %s, found %s", expected, found)
	if expected == "" {
		d.Message = "did not expect " + found
	}
	switch {
	case is(next, "NOT") && is(ahead(lex, 1), "IN"):
		return d.WithHelp("write `NOT x IN list`")
	case is(next, "GROUP") && is(ahead(lex, 1), "BY"):
		return d.WithHelp("rows are grouped by the values that `RETURN` or `WITH` lists beside an aggregate")
	case next.Type == tokenIdent && !is(next, keywords...):
		return d.Suggest(next.Value, keywords)
	default:
		return d
	}
}

var (
	firstExpected   = regexp.MustCompile(`^ \(expected \(*(?:"([^"]+)"|(\w+))`)
	productionNames = map[string]string{
		"Name": "a name", "Choice": "a name", "Column": "a column", "TablePart": "a column", "Type": "a type",
		"Pattern": aNode, "Chain": aNode, "NodePattern": aNode, "CopyOption": "an option",
		"FunctionType": "a type", "Yield": "a name",
	}
)

// expectation words the first thing that participle expected, which it tells only in its message and as EBNF.
func expectation(err *participle.UnexpectedTokenError) string {
	match := firstExpected.FindStringSubmatch(strings.TrimPrefix(err.Message(), fmt.Sprintf("unexpected token %q", err.Unexpected)))
	switch {
	case match == nil:
		return ""
	case match[1] == "shortestPath":
		return aNode
	case match[1] != "":
		return quote(match[1])
	default:
		return productionNames[match[2]]
	}
}

// quote puts source text in backticks, shortened if it is long.
func quote(text string) string {
	const longest = 40
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return "`" + text + "`"
}

func errUnterminated(at source.Span, what string) *diag.Diagnostic {
	return diag.New(diag.Unterminated, at, "this %s never ends", what)
}

func errCharacter(at source.Span, text string) *diag.Diagnostic {
	if !utf8.ValidString(text) {
		return diag.New(diag.BadCharacter, at, "the text is not valid UTF-8").WithHelp("save the file as UTF-8")
	}
	r, _ := utf8.DecodeRuneInString(text)
	d := diag.New(diag.BadCharacter, at, "the character %s (%U) has no meaning here", quote(text), r)
	if plain, ok := map[rune]string{'–': "-", '—': "-", '−': "-", '‘': "'", '’': "'", '“': `"`, '”': `"`}[r]; ok {
		d = d.WithHelp("did you mean `%s`?", plain)
	}
	return d
}

func errNumber(at source.Span, text string) *diag.Diagnostic {
	return diag.New(diag.BadNumber, at, "%s is not a number", quote(text))
}

func errNumberRange(at source.Span, text string) *diag.Diagnostic {
	const decimalDigits = 38
	d := diag.New(diag.BadNumber, at, "%s does not fit in 64 bits", quote(text))
	if digits := strings.TrimPrefix(text, "-"); len(digits) <= decimalDigits && strings.Trim(digits, "0123456789") == "" {
		return d.WithHelp("write a larger number as `decimal('%s')`", text)
	}
	return d
}

func errLeadingZero(at source.Span, text string) *diag.Diagnostic {
	return diag.New(diag.BadNumber, at, "%s starts with a zero", quote(text)).WithHelp("leave it out, or write `0o` for octal")
}

func errEscape(at source.Span, text string) *diag.Diagnostic {
	return diag.New(diag.BadEscape, at, "%s stands for no character", quote(text)).WithHelp("write `\\\\` for a backslash")
}

func errDirective(at source.Span, example string) *diag.Diagnostic {
	return diag.New(diag.BadDirective, at, "this directive is malformed").WithHelp("the form is `%s`", example)
}

func errSecondHeader(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadDirective, at, "this query has a name already")
}

func errMode(mode *ast.Name) *diag.Diagnostic {
	return diag.New(diag.BadDirective, mode.Span(nil), "a query is `:many`, `:one` or `:graph`, not `:%s`", mode)
}

// NoLiteral reports text that stands where a literal must.
func NoLiteral(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadLiteral, at, "%s is not a literal", quote(at.Text()))
}

func errSourceSize() *diag.Diagnostic {
	return diag.Limit(span(0, 0), fmt.Sprintf("the file is larger than %d MiB", MaxSourceBytes>>20))
}

func errStatementSize(at source.Span) *diag.Diagnostic {
	return diag.Limit(at, fmt.Sprintf("the statement has more than %d tokens", maxTokens))
}

func errNesting(at source.Span) *diag.Diagnostic {
	return diag.Limit(at, fmt.Sprintf("nesting is deeper than %d levels", maxNesting))
}

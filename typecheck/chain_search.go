package typecheck

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/chain"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func (t *ChainChecker) searchCell(at source.Span, cell typed.Term, s chain.Search) *typed.Expr {
	text, pattern := t.need(cell(), abi.String), t.literal(s.Pattern)
	plain := pattern.Op == typed.OpString && s.Flags == "" && regexp.QuoteMeta(pattern.Text) == pattern.Text
	var found *typed.Expr
	switch {
	case s.Regex && !plain:
		match := builtin.PythonMatch
		if s.ASCII {
			match = builtin.PythonASCIIMatch
		}
		found = t.internal(at, match, text, t.wholePattern(t.need(pattern, abi.String), s))
	case pattern.Type.Kind == abi.List && !s.Regex && s.AtStart != s.AtEnd:
		if pattern.Op == typed.OpList { // the type of a mixed list would pass
			for _, option := range pattern.Args {
				t.need(option, abi.String)
			}
		}
		item := t.itemVar(at, "", pattern)
		found = overList(typed.OpAnyOf, at, typed.Truth(true), []*typed.Var{item}, pattern, t.findText(at, text, typed.Use(pattern.Span, item), s))
	default:
		found = t.findText(at, text, pattern, s)
	}
	if s.Null {
		return typed.Logic(typed.OpOr, at, typed.IsNull(at, cell()), found)
	}
	return found
}

func (t *ChainChecker) findText(at source.Span, text, part *typed.Expr, s chain.Search) *typed.Expr {
	if part = t.need(part, abi.String); strings.Contains(s.Flags, "i") {
		text, part = t.caseless(at, text, s), t.caseless(at, part, s)
	}
	switch {
	case s.AtStart && s.AtEnd:
		return t.compare(typed.OpEqual, at, text, part)
	case s.AtStart:
		return t.operate(at, "STARTS WITH", text, part)
	case s.AtEnd:
		return t.operate(at, "ENDS WITH", text, part)
	default:
		return t.operate(at, "CONTAINS", text, part)
	}
}

// caseless follows pygraphistry, which seeks a part in upper case, and a prefix or a suffix in lower case. The sigma
// that ends a prefix need not end a word of the text, so both forms of it count as one.
func (t *ChainChecker) caseless(at source.Span, text *typed.Expr, s chain.Search) *typed.Expr {
	if !s.AtStart && !s.AtEnd {
		return t.call(at, "toUpper", text)
	}
	return t.call(at, "replace", t.call(at, "toLower", text), typed.Constant(at, "ς"), typed.Constant(at, "σ"))
}

// pythonisms finds the escapes, the classes, and the repeats without a lower bound.
var pythonisms = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{,\d*\}`)

// wholePattern turns Python's pattern into one that matches all of a string, in the syntax that a parameter may have too.
func (t *ChainChecker) wholePattern(pattern *typed.Expr, s chain.Search) *typed.Expr {
	const anything = `(?:.|\n)*`
	at, before, after := pattern.Span, "(?:", ")"
	if !s.AtStart {
		before = anything + before
	}
	if !s.AtEnd {
		after += anything
	}
	if s.Flags != "" {
		before = "(?" + s.Flags + ")" + before
	}
	if pattern.Op != typed.OpString {
		return t.operate(at, "+", t.operate(at, "+", typed.Constant(at, before), pattern), typed.Constant(at, after))
	}
	text := pythonisms.ReplaceAllStringFunc(pattern.Text, func(part string) string {
		if part == `\Z` {
			return `\z`
		}
		if rest, ok := strings.CutPrefix(part, "{,"); ok {
			return "{0," + rest
		}
		return part
	})
	if _, err := syntax.Parse(text, syntax.Perl); err != nil {
		return t.fail(diag.Regex(at, err)) // the group around it might hide the mistake
	}
	return typed.Constant(at, before+text+after)
}

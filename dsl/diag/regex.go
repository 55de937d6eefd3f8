package diag

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// namedClass starts a class such as \p{Alpha}, which package regexp/syntax calls a bad range if it lacks the name.
var namedClass = regexp.MustCompile(`^(\\[pP]|\[:)`)

// Regex reports an error of package regexp/syntax. It tells what is a mistake in every dialect from what other engines
// accept, such as look-ahead.
func Regex(span source.Span, err error) *Diagnostic {
	problem, _ := errors.AsType[*syntax.Error](err)
	if problem.Code == syntax.ErrInvalidCharRange && !namedClass.MatchString(problem.Expr) {
		return New(BadArgument, span, "the regular expression is not valid: the range `%s` runs backwards", problem.Expr)
	}
	switch problem.Code {
	case syntax.ErrMissingBracket, syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument,
		syntax.ErrTrailingBackslash:
		return New(BadArgument, span, "the regular expression is not valid: %s", problem.Code)
	case syntax.ErrLarge, syntax.ErrNestingDepth:
		return Limit(span, "the regular expression is too large")
	default:
		return Unsupported(span, fmt.Sprintf("`%s` in a regular expression", problem.Expr)).
			WithHelp("the syntax is RE2's, which has no look-around, back references or possessive repeats")
	}
}

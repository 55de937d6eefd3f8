package function_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/runtime"
)

func matchesWhole(text, pattern string) bool {
	return regexp.MustCompile(`\A(?:` + pattern + `)\z`).MatchString(text)
}

// The Kelvin sign is a third case of k.
var subjects = domainOf(rapid.StringOfN(rapid.SampledFrom([]rune("aaabbAé1 \n\u212a")), 0, 5, -1),
	"", "a", "ab", "aab", "abab", "É", "k", "\u212a", "a\nb", "a b", "12", "]", "-", "a.b")

// expression draws a pattern from what the device can compile.
func expression(t *rapid.T, depth int) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "token") }
	var text strings.Builder
	for range rapid.IntRange(0, 3).Draw(t, "terms") {
		term := pick("a", "(", "b", ".", "(?:", "|", "É", "k", "[a-b]", "[^a]", `[\d\s]`, `[^\W1]`, `\w`, `\W`, `\n`, `\b`, `\B`, "^", "$")
		if term[0] == '(' {
			if depth > 0 {
				term += expression(t, depth-1)
			}
			term += ")"
		}
		text.WriteString(term)
		if term != "|" {
			text.WriteString(pick("", "*", "", "+", "?", "*?", "{2}", "{0}", "{0,2}", "{2,}"))
		}
	}
	return text.String()
}

var commonPatterns = domainOf(rapid.Custom(func(t *rapid.T) string {
	return rapid.SampledFrom([]string{"", "(?i)", "(?sm)"}).Draw(t, "flags") + expression(t, 2)
}), "", "a|", "|a|ab", "(a|b)*", "(a*)*b", "(|a)+", "(ab){1,2}", "a{2,}b?", "[]-]", `a\.b`, `[\]a-]`, "(?i)K", "(?i)\u212a", "(?i)[^k]",
	`(?i)\W`, "(?i)é", "a.b", "(?s)a.b", "a$\n^b", "(?m)a$\n^b", `a\b.\bb`, `\A\d+\z`, `[\s\S]*`, "(x{40}|a)*b")

func TestPatternsAtRunTime(t *testing.T) {
	check(t, "a =~ b", matchesWhole, subjects, commonPatterns)
	var table [][]any
	for class, patterns := range map[error][]string{
		runtime.ErrArgument: {"(", ")", "[a", "[", "*", "a|+", `\`, "[b-a]", `[a-\d]`, "a{2,1}"},
		runtime.ErrUnsupported: {
			"(?=a)", "a(?i)b", "(?x)a", `\1`, `\pL`, "a*+", "a{", "a{,2}", "[[:alpha:]]", "[a&&b]", `[\b]`, "a{600}",
			strings.Repeat("(", 33),
		},
	} {
		for _, pattern := range patterns {
			table = append(table, []any{"a", pattern, class})
		}
	}
	checkTable(t, "a =~ b", table)
}

func TestLiteralPatterns(t *testing.T) {
	patterns := []string{`\pL+`, `\PL?\pL{0,100}`, `(?i)[^\p{Lu}1]`, `[(?U]`, `[\[a]&&`, `a(?i:B)`, `[[:alpha:]]\x62`, `(?P<n>a|b){1,300}`, `[^\x00-\x{10ffff}]`}
	for _, pattern := range commonPatterns.edges {
		patterns = append(patterns, pattern.(string))
	}
	tests := make([]string, len(patterns))
	for i, pattern := range patterns {
		tests[i] = "a =~ '" + strings.ReplaceAll(pattern, `\`, `\\`) + "'"
	}
	check(t, "["+strings.Join(tests, ", ")+"]", func(text string) (matched []bool) {
		for _, pattern := range patterns {
			matched = append(matched, matchesWhole(text, pattern))
		}
		return matched
	}, subjects)
}

func TestBadLiteralsDoNotCompile(t *testing.T) {
	for pattern, unsupported := range map[string]bool{
		"(a": false, "*": false, "(?=a)": true, `(a)\\1`: true, `(?iU)\\w`: true, "[a-z&&b]": true, "[a[b]]": true,
	} {
		_, err := querytest.Case{Query: fmt.Sprintf("RETURN 'a' =~ '%s'", pattern)}.Compile()
		if err == nil || errors.Is(err, runtime.ErrUnsupported) != unsupported {
			t.Errorf("%s: got %v, want an error that is unsupported: %v", pattern, err, unsupported)
		}
	}
}

// Backtracking would take 2^2000 steps.
func TestMatchingTakesLinearTime(t *testing.T) {
	checkTable(t, "[a =~ '(a|a)*b', a =~ b]", [][]any{{strings.Repeat("a", 2000), "(a*)*b", []bool{false, false}}})
}

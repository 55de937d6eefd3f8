package function_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

var (
	// The alphabet is small so that one string often occurs in another, and has a letter of every width.
	alphabet = rapid.SampledFrom([]rune("aab é€𝄞\x00"))
	words    = domainOf(rapid.StringOfN(alphabet, 0, 20, -1), "", "a", "aaa", "12345678", "né€𝄞")
	parts    = domainOf(rapid.StringOfN(alphabet, 0, 2, -1), "", "a", "aa", "12345678", "€")
	counts   = domainOf(rapid.Int64Range(0, 12), 0, 1, -1, 1<<32, math.MaxInt64)
)

func TestSearches(t *testing.T) {
	check(t, "[a STARTS WITH b, a ENDS WITH b, a CONTAINS b]", func(a, b string) []bool {
		return []bool{strings.HasPrefix(a, b), strings.HasSuffix(a, b), strings.Contains(a, b)}
	}, words, parts)
	check(t, "split(a, b)", strings.Split, words, parts)
	check(t, "replace(a, b, c)", strings.ReplaceAll, words, parts, parts)
}

func TestCodePoints(t *testing.T) {
	check(t, "size(a)", utf8.RuneCountInString, words)
	check(t, "reverse(a)", func(a string) string {
		runes := []rune(a)
		slices.Reverse(runes)
		return string(runes)
	}, words)
	check(t, "substring(a, b, c)", func(a string, start, length int64) any {
		if start < 0 || length < 0 {
			return runtime.ErrArgument
		}
		runes := []rune(a)
		runes = runes[min(start, int64(len(runes))):]
		return string(runes[:min(length, int64(len(runes)))])
	}, words, counts, counts)
	check(t, "right(a, b)", func(a string, length int64) any {
		if length < 0 {
			return runtime.ErrArgument
		}
		runes := []rune(a)
		return string(runes[max(int64(len(runes))-length, 0):])
	}, words, counts)
}

// Equality looks at the hash first, so this also shows that new strings are sealed.
func TestJoinedStringsEqualOthers(t *testing.T) {
	check(t, "[a + b, a + b = b + a, left(a + b, size(a)) = a]", func(a, b string) []any {
		return []any{a + b, a+b == b+a, true}
	}, words, parts)
}

// runesAround returns strings of the code points that want picks, and of their neighbours.
func runesAround(perString int, want func(rune) bool) (texts []string) {
	var runes []rune
	for r := rune(1); r < 0x20000; r++ {
		if want(r-1) || want(r) || want(r+1) {
			runes = append(runes, r)
		}
	}
	for chunk := range slices.Chunk(runes, perString) {
		texts = append(texts, string(chunk))
	}
	return texts
}

func TestCase(t *testing.T) {
	lower, upper := cases.Lower(language.Und), cases.Upper(language.Und)
	cased := runesAround(64, func(r rune) bool {
		return unicode.In(r, unicode.Ll, unicode.Lt) || unicode.ToLower(r) != unicode.ToUpper(r)
	})
	// Package cases gives up on a final sigma in some settings, so that has a table of its own.
	withoutSigma := rapid.String().Filter(func(s string) bool { return !strings.Contains(s, "Σ") })
	check(t, "[toLower(a), toUpper(a)]", func(a string) []string {
		return []string{lower.String(a), upper.String(a)}
	}, domainOf(withoutSigma, append(cased, "", strings.Repeat("Ⱥɐ", 9), strings.Repeat("ΐ", 9), strings.Repeat("İ", 9), "\U0010ffff")...))
	checkTable(t, "toUpper(a)", [][]any{{"straße", "STRASSE"}, {"ﬁn ŉ", "FIN ʼN"}, {"ᾷ", "Α\u0342Ι"}})
	checkTable(t, "toLower(a)", [][]any{
		{"ΟΔΟΣ", "οδος"}, {"Σ", "σ"}, {"ΣΑΣ ΣΑΣ.", "σας σας."}, {"ΑΣΣ", "ασς"}, {"1Σ", "1σ"}, {"ΑΣ1", "ας1"}, {"Α.Σ", "α.ς"},
		{"ΑΣ'Α", "ασ'α"}, {"'Σ", "'σ"}, {"Α\u0301\U000e0100Σ\u0301", "α\u0301\U000e0100ς\u0301"}, {"ΑΣ-Α", "ας-α"}, {"İ", "i\u0307"},
	})
}

func TestTrim(t *testing.T) {
	check(t, "[trim(a), lTrim(a), rTrim(a)]", func(a string) []string {
		return []string{strings.TrimSpace(a), strings.TrimLeftFunc(a, unicode.IsSpace), strings.TrimRightFunc(a, unicode.IsSpace)}
	}, domainOf(rapid.StringOf(rapid.SampledFrom([]rune(" \t\u3000aé"))), append(runesAround(1, unicode.IsSpace), "")...))
}

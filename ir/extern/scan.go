package extern

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// token is a word, a quoted string or a single mark. Dots are part of words, so a directive and a mnemonic are one
// token each.
type token struct {
	text string
	at   int
	// spaced is set if space or a comment comes before the token, and first if a line break does.
	spaced, first bool
}

func (t token) isName() bool {
	return t.text != "" && isWordByte(t.text[0]) && t.text[0] != '.' && (t.text[0] < '0' || t.text[0] > '9')
}

func (t token) span(file *source.File) source.Span {
	return source.Span{File: file, Start: t.at, End: t.at + len(t.text)}
}

// flaw is what is wrong at a place in the PTX.
type flaw struct {
	at      token
	message string
}

func flawAt(at token, format string, args ...any) *flaw {
	return &flaw{at, fmt.Sprintf(format, args...)}
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_$%.", c) >= 0
}

func scan(text string) ([]token, *flaw) {
	var tokens []token
	next := token{first: true}
	for at := 0; at < len(text); {
		rest := text[at:]
		if gap := gapLength(rest); gap > 0 {
			next.spaced, next.first = true, next.first || strings.Contains(rest[:gap], "\n")
			at += gap
			continue
		}
		length, problem := tokenLength(rest)
		if problem != "" {
			return nil, &flaw{token{text: rest[:1], at: at}, problem}
		}
		next.text, next.at = rest[:length], at
		tokens, next = append(tokens, next), token{}
		at += length
	}
	return tokens, nil
}

// gapLength measures the space or the comment that text starts with.
func gapLength(text string) int {
	if strings.HasPrefix(text, "//") {
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment)
	}
	if inside, opened := strings.CutPrefix(text, "/*"); opened {
		if comment, _, closed := strings.Cut(inside, "*/"); closed {
			return len(comment) + len("/**/")
		}
	}
	return len(text) - len(strings.TrimLeft(text, " \t\r\n"))
}

func tokenLength(text string) (length int, problem string) {
	switch c := text[0]; {
	case isWordByte(c):
		for length < len(text) && isWordByte(text[length]) {
			// Modifiers such as .shared::cta have colons within.
			if length++; strings.HasPrefix(text[length:], "::") {
				length += 2
			}
		}
		return length, ""
	case c == '"':
		for length = 1; length < len(text) && text[length] != '\n'; length++ {
			switch text[length] {
			case '\\':
				length++
			case '"':
				return length + 1, ""
			}
		}
		return 0, "the string does not end"
	case strings.HasPrefix(text, "/*"):
		return 0, "the comment does not end"
	case c < ' ' || c > '~':
		return 0, fmt.Sprintf("the byte %#02x is no PTX", c)
	}
	return 1, ""
}

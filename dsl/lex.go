package dsl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// The types of tokens. A token's value is its source text, so a string or a quoted name never equals a keyword.
const (
	tokenIdent lexer.TokenType = lexer.EOF - 1 - iota
	tokenQuoted
	tokenParam
	tokenNumber
	tokenString
	tokenMark
	tokenComment
	// tokenBad stands for text that has been reported already.
	tokenBad
)

const byteOrderMark = '\uFEFF'

var longMarks = []string{"<>", "<=", ">=", "=~", "..", "!=", "||", "::"}

// scanner cuts a part of a file into tokens. Of a position it fills in only the offset.
type scanner struct {
	text   string
	at     int
	report func(*diag.Diagnostic)
}

// next returns the next token. It skips white space and block comments, but not line comments.
func (s *scanner) next() lexer.Token {
	s.skipSpace()
	start := s.at
	kind := s.scan()
	return lexer.Token{Type: kind, Value: s.text[start:s.at], Pos: lexer.Position{Offset: start}}
}

func (s *scanner) skipSpace() {
	for {
		s.skip(func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
		if !s.has("/*") {
			return
		}
		length := strings.Index(s.text[s.at+2:], "*/")
		if length < 0 {
			return
		}
		s.at += length + len("/**/")
	}
}

func (s *scanner) scan() lexer.TokenType {
	start := s.at
	r, size := utf8.DecodeRuneInString(s.text[start:])
	switch {
	case size == 0:
		return lexer.EOF
	case s.has("//"):
		s.skip(func(r rune) bool { return r != '\n' && r != '\r' })
		return tokenComment
	case s.has("/*"):
		s.at = len(s.text)
		return s.bad(errUnterminated(span(start, start+2), "comment"))
	case startsName(r):
		s.skip(continuesName)
		return tokenIdent
	case isDigit(r) || r == '.' && s.digitAt(start+1):
		return s.number()
	case r == '\'' || r == '"':
		return s.string(byte(r))
	case r == '`':
		return s.quoted(tokenQuoted)
	case s.has("$`"):
		s.at++
		return s.quoted(tokenParam)
	case s.has("$("): // a dynamic label, which the parser refuses by name
		s.at++
		return tokenMark
	case r == '$':
		s.at++
		if s.skip(continuesName) {
			return tokenParam
		}
	case strings.ContainsRune("()[]{}<>=+-*/%^.,:;|&!", r):
		s.at++
		for _, mark := range longMarks {
			if strings.HasPrefix(s.text[start:], mark) {
				s.at = start + len(mark)
			}
		}
		return tokenMark
	}
	s.at = start + size
	return s.bad(errCharacter(span(start, s.at), s.text[start:s.at]))
}

// number takes the letters that follow digits too, so that 12ab is one mistake and not two tokens.
func (s *scanner) number() lexer.TokenType {
	start := s.at
	s.skip(isDigit)
	if s.has(".") && s.digitAt(s.at+1) {
		s.at++
	}
	s.skip(continuesName)
	text := strings.ToLower(s.text[start:s.at])
	if strings.HasSuffix(text, "e") && !strings.HasPrefix(text, "0x") && (s.has("-") || s.has("+")) && s.digitAt(s.at+1) {
		s.at++
		s.skip(continuesName)
	}
	return tokenNumber
}

func (s *scanner) string(quote byte) lexer.TokenType {
	start := s.at
	for s.at++; s.at < len(s.text); s.at++ {
		switch s.text[s.at] {
		case '\\':
			s.at++
		case quote:
			s.at++
			return s.validText(start, tokenString)
		}
	}
	s.at = len(s.text)
	return s.bad(errUnterminated(span(start, start+1), "string"))
}

func (s *scanner) quoted(kind lexer.TokenType) lexer.TokenType {
	start := s.at
	for s.has("`") { // two backticks in a row stand for one
		length := strings.IndexByte(s.text[s.at+1:], '`')
		if length < 0 {
			s.at = len(s.text)
			return s.bad(errUnterminated(span(start, start+1), "name"))
		}
		s.at += length + len("``")
	}
	return s.validText(start, kind)
}

func (s *scanner) validText(start int, kind lexer.TokenType) lexer.TokenType {
	if text := s.text[start:s.at]; !utf8.ValidString(text) {
		return s.bad(errCharacter(span(start, s.at), text))
	}
	return kind
}

func (s *scanner) bad(d *diag.Diagnostic) lexer.TokenType {
	s.report(d)
	return tokenBad
}

// skip passes the characters that match, and reports whether there were any.
func (s *scanner) skip(match func(rune) bool) bool {
	rest := strings.TrimLeftFunc(s.text[s.at:], match)
	start := s.at
	s.at = len(s.text) - len(rest)
	return s.at > start
}

func (s *scanner) has(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

func (s *scanner) digitAt(at int) bool { return at < len(s.text) && isDigit(rune(s.text[at])) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }

func continuesName(r rune) bool { return startsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// span has no file yet. participle gives the parser of expressions no context, so the file is added on reporting.
func span(start, end int) source.Span { return source.Span{Start: start, End: end} }

func spanOf(t *lexer.Token) source.Span { return span(t.Pos.Offset, t.Pos.Offset+len(t.Value)) }

// is reports whether a token is one of the given marks, or keywords in any case.
func is(t *lexer.Token, texts ...string) bool {
	for _, text := range texts {
		if strings.EqualFold(t.Value, text) {
			return true
		}
	}
	return false
}

func isName(t *lexer.Token) bool { return t.Type == tokenIdent || t.Type == tokenQuoted }

// nesting is 1 for a token that opens a bracket, -1 for one that closes one, and else 0.
func nesting(t *lexer.Token) int {
	switch t.Value {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	default:
		return 0
	}
}

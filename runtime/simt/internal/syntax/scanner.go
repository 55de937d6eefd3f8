package syntax

import (
	"fmt"
	"strings"
)

// scanner splits text into words, quoted strings and single marks. Dots are part of words, so a directive,
// a mnemonic and a number are one token each. After the first error it yields only the empty end token,
// which ends every loop of the parser.
type scanner struct {
	text  string
	at    int
	token string
	// line is that of token, and lastLine that of the token before.
	line, lastLine int
	err            *Error
}

var wordByte = func() (table [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%.") {
		table[c] = true
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// fail blames the token that was taken last.
func (s *scanner) fail(format string, args ...any) { s.failAt(s.lastLine, format, args...) }

func (s *scanner) failAt(line int, format string, args ...any) {
	if s.err == nil {
		s.err = &Error{Line: line, Message: fmt.Sprintf(format, args...)}
	}
	s.at, s.token = len(s.text), ""
}

// next returns the current token and moves to the one after it.
func (s *scanner) next() string {
	token := s.token
	s.lastLine = s.line
	s.skipSpace()
	start, end := s.at, s.at
	switch {
	case start == len(s.text):
	case wordByte[s.text[start]]:
		end = s.wordEnd(start)
		if s.continuesInExponent(start, end) {
			end = s.wordEnd(end + 1)
		}
	case s.text[start] == '"':
		length := strings.IndexAny(s.text[start+1:], "\"\n")
		if length < 0 || s.text[start+1+length] != '"' {
			s.failAt(s.line, "the string does not end")
			return token
		}
		end += length + 2
	default:
		end++
	}
	s.token, s.at = s.text[start:end], end
	return token
}

func (s *scanner) wordEnd(at int) int {
	for at < len(s.text) && wordByte[s.text[at]] {
		at++
	}
	return at
}

// continuesInExponent tells the sign in 1.5e-3 from an operator.
func (s *scanner) continuesInExponent(start, end int) bool {
	return isDigit(s.text[start]) && s.text[end-1]|0x20 == 'e' &&
		end < len(s.text) && (s.text[end] == '-' || s.text[end] == '+') &&
		strings.Trim(s.text[start:end-1], "0123456789.") == ""
}

func (s *scanner) skipSpace() {
	for s.at < len(s.text) {
		switch rest := s.text[s.at:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			s.at++
		case rest[0] == '\n':
			s.at++
			s.line++
		case rest[0] != '/':
			return
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			s.at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				s.failAt(s.line, "the comment does not end")
				return
			}
			s.at += len(comment) + 4
			s.line += strings.Count(comment, "\n")
		default:
			return
		}
	}
}

// skipLine drops a directive that ends with its line.
func (s *scanner) skipLine() {
	for line := s.line; s.token != "" && s.line == line; {
		s.next()
	}
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.unexpected("`" + token + "`")
	}
}

func (s *scanner) unexpected(wanted string) {
	if s.token == "" {
		s.failAt(s.line, "expected %s, found the end of the text", wanted)
	} else {
		s.failAt(s.line, "expected %s, found %.40q", wanted, s.token)
	}
}

func (s *scanner) atNumber() bool { return s.token != "" && isDigit(s.token[0]) }

func (s *scanner) atDirective() bool { return s.token != "" && s.token[0] == '.' }

func (s *scanner) identifier() string {
	if s.token == "" || !wordByte[s.token[0]] || s.atNumber() || s.atDirective() {
		s.unexpected("a name")
	}
	return s.next()
}

package dsl

import "github.com/gfqlc/gfqlc/dsl/diag"

// CutStatement splits a text after its first semicolon that is in no string, name or comment, if it has one. blank says
// that there is nothing but space and comments before that, or in all of the text.
func CutStatement(text string) (statement, rest string, found, blank bool) {
	s := scanner{text: text, report: func(*diag.Diagnostic) {}}
	for blank = true; ; {
		switch token := s.next(); {
		case token.EOF():
			return text, "", false, blank
		case token.Value == ";":
			return text[:s.at], text[s.at:], true, blank
		case token.Type != tokenComment:
			blank = false
		}
	}
}

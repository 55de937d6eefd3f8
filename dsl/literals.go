package dsl

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// Literal is a number, a string, or a list of one sort of those, as it stands in a text.
type Literal struct {
	Start, End int
	// Value is an int64, a float64 or a string, or a slice of one of them.
	Value any
}

// Literals finds the literals of a text without parsing it, which is far quicker. A list of more than longList items of
// one type counts as one literal.
//
// It does not know where a chain begins, so it takes only the spellings that mean the same in Cypher and in Python, or
// else those of JSON. It leaves out the keys of objects, and finds nothing in a text that the scanner would refuse.
func Literals(text string, isJSON bool, longList int) []Literal {
	refused := len(text) > MaxSourceBytes
	s := scanner{text: text, report: func(*diag.Diagnostic) { refused = true }}
	var found []Literal
	// While the tokens since a `[` are literals and commas in turn, open is its offset, and first that of its items in found.
	open, first := -1, 0
	var last, beforeLast lexer.Token
	for count, wasLiteral := 0, false; !refused; count++ {
		token := s.next()
		if token.EOF() {
			return found
		}
		refused = refused || count == maxTokens && !isJSON
		literal := Literal{Start: token.Pos.Offset, End: s.at}
		switch touches := last.Pos.Offset+len(last.Value) == literal.Start; {
		case token.Type == tokenNumber:
			if touches && last.Value == "-" && awaitsOperand(&beforeLast) {
				literal.Start, last = last.Pos.Offset, beforeLast
			}
			if !strings.HasPrefix(text[s.at:], ".") && (!touches || last.Value != "." && last.Value != "..") {
				literal.Value = plainNumber(text[literal.Start:literal.End])
			}
		case token.Type == tokenString && (!touches || last.Type != tokenIdent): // that would be Python's r'..'
			literal.Value = plainString(&token, isJSON)
		}
		switch {
		case literal.Value != nil:
			if found = append(found, literal); last.Value != "," && last.Value != "[" {
				open = -1
			}
		case token.Value == ":" && wasLiteral:
			found, open = found[:len(found)-1], -1
		case token.Value == "[":
			open, first = token.Pos.Offset, len(found)
		case token.Value == "]" && wasLiteral && open >= 0 && len(found)-first > longList:
			if list := listOf(found[first:]); list != nil {
				found = append(found[:first], Literal{open, s.at, list})
			}
			open = -1
		case token.Value == "," && wasLiteral, token.Value == "-" && !wasLiteral && s.digitAt(s.at) && last.Value != "-":
		default:
			open = -1
		}
		beforeLast, last, wasLiteral = last, token, literal.Value != nil
	}
	return nil
}

// awaitsOperand reports whether a minus sign after a token is surely that of a number.
func awaitsOperand(t *lexer.Token) bool {
	return t.Type == tokenMark && nesting(t) >= 0 || is(t, "RETURN", "WHERE", "AND", "OR", "WHEN", "THEN", "ELSE")
}

// plainNumber returns the value of a number in JSON's grammar, or nil.
func plainNumber(text string) any {
	digits := strings.TrimPrefix(text, "-")
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (digits[0] != '0' || len(digits) == 1) {
		return n
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") && json.Valid([]byte(text)) {
		return x
	}
	return nil
}

func plainString(token *lexer.Token, isJSON bool) any {
	inside := token.Value[1 : len(token.Value)-1]
	switch {
	case strings.ContainsFunc(inside, func(r rune) bool { return r < ' ' }), isJSON && token.Value[0] != '"':
		return nil
	case !strings.Contains(inside, `\`):
		return inside
	case isJSON:
		var text string
		if json.Unmarshal([]byte(token.Value), &text) != nil {
			return nil
		}
		return text
	}
	for i := 0; i < len(inside); i++ {
		if inside[i] == '\\' {
			if i++; !strings.ContainsRune(`\'"nrt`, rune(inside[i])) {
				return nil
			}
		}
	}
	text, _ := unescape(token) // those escapes are valid
	return text
}

func listOf(items []Literal) any {
	switch items[0].Value.(type) {
	case int64:
		return valuesOf[int64](items)
	case float64:
		return valuesOf[float64](items)
	default:
		return valuesOf[string](items)
	}
}

// valuesOf returns a []T, or nil if an item is of another type.
func valuesOf[T any](items []Literal) any {
	values := make([]T, len(items))
	for i, item := range items {
		var ok bool
		if values[i], ok = item.Value.(T); !ok {
			return nil
		}
	}
	return values
}

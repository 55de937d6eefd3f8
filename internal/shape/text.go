// Package shape lets queries that differ only in their literals share a kernel. It rewrites a query's text, with parameters
// in place of those literals that the plan does not depend on. The result is a query like any other, and is its shape.
//
// It is gfqlc's own and no API.
package shape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Text is the source of a query, with its literals found.
type Text struct {
	Source   string
	isJSON   bool
	literals []dsl.Literal
}

// Scan takes microseconds. A list is one literal if it is too long to be tested item by item.
func Scan(name, text string) *Text {
	isJSON := strings.HasSuffix(name, ".json")
	return &Text{text, isJSON, dsl.Literals(text, isJSON, logical.MaxUnrolledIn)}
}

// AppendOutline appends the text without its literals, but with their types. Texts of one outline have their literals
// in the same places.
func (t *Text) AppendOutline(out []byte) []byte {
	at := 0
	for i, literal := range t.literals {
		// The length keeps any text from passing for the mark of a literal.
		out = append(append(strconv.AppendInt(out, int64(literal.Start-at), 10), ' '), t.Source[at:literal.Start]...)
		if typ := t.typeOf(i); typ.Kind == abi.List {
			out = append(out, '[', byte(typ.Elem.Kind))
		} else if text, _ := literal.Value.(string); isInstant(text) {
			out = append(append(append(out, '<'), withDigits(text, '0')...), '>')
		} else {
			out = append(out, '=', byte(typ.Kind))
		}
		at = literal.End
	}
	return append(append(out, '.'), t.Source[at:]...)
}

// isInstant reports whether a string has the form of a date, or of a time in UTC to the microsecond. The checker reads
// the argument of date(..), but takes all strings of one such form alike.
func isInstant(text string) bool {
	const longest = "0000-00-00T00:00:00.000000"
	text = strings.TrimSuffix(text, "Z")
	return len(text) >= len("0000-00-00") && len(text) <= len(longest) && text[4] == '-' && strings.HasPrefix(longest, withDigits(text, '0'))
}

func withDigits(text string, digit rune) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return digit
		}
		return r
	}, text)
}

func (t *Text) spelling(i int) string { return t.Source[t.literals[i].Start:t.literals[i].End] }

func (t *Text) typeOf(i int) abi.Type {
	switch t.literals[i].Value.(type) {
	case int64:
		return abi.Of(abi.Int64)
	case float64:
		return abi.Of(abi.Double)
	case string:
		return abi.Of(abi.String)
	case []int64:
		return abi.ListOf(abi.Of(abi.Int64))
	case []float64:
		return abi.ListOf(abi.Of(abi.Double))
	default:
		return abi.ListOf(abi.Of(abi.String))
	}
}

// Value returns that of a literal.
func (t *Text) Value(i int) runtime.Value {
	switch v := t.literals[i].Value.(type) {
	case int64:
		return runtime.IntValue(v)
	case float64:
		return runtime.FloatValue(v)
	case string:
		return runtime.StringValue(v)
	case []int64:
		return listValue(v, runtime.IntValue)
	case []float64:
		return listValue(v, runtime.FloatValue)
	default:
		return listValue(v.([]string), runtime.StringValue)
	}
}

func listValue[T any](items []T, value func(T) runtime.Value) runtime.Value {
	values := make([]runtime.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return runtime.ListValue(values...)
}

// Shape is a text in which some literals are lifted, which means that parameters stand for them.
type Shape struct {
	// Source is the text to compile, and Types has the types of the parameters that it has gained.
	Source string
	Types  map[string]abi.Type
	// spellings has, for each literal, what Source has in its place.
	spellings []string
	lifted    []bool
	byParam   map[string]int
}

const paramPrefix = "literal_"

// lift makes the shape in which the literals with these numbers are lifted.
func (t *Text) lift(numbers []int) *Shape {
	s := &Shape{Types: map[string]abi.Type{}, lifted: make([]bool, len(t.literals)), byParam: map[string]int{}}
	s.spellings = t.spellings()
	for _, i := range numbers {
		name := paramPrefix + strconv.Itoa(i)
		s.Types[name], s.byParam[name], s.lifted[i], s.spellings[i] = t.typeOf(i), i, true, "$"+name
		if t.isJSON {
			s.spellings[i] = fmt.Sprintf(`{"type":"Param","name":%q}`, name)
		}
	}
	s.Source = t.with(s.spellings)
	return s
}

// AsWritten is the shape that lifts nothing.
func (t *Text) AsWritten() *Shape { return t.lift(nil) }

func (t *Text) spellings() []string {
	all := make([]string, len(t.literals))
	for i := range all {
		all[i] = t.spelling(i)
	}
	return all
}

// with returns the text with other spellings in place of its literals.
func (t *Text) with(spellings []string) string {
	var out strings.Builder
	at := 0
	for i, literal := range t.literals {
		out.WriteString(t.Source[at:literal.Start])
		out.WriteString(spellings[i])
		at = literal.End
	}
	return out.String() + t.Source[at:]
}

// Fits reports whether a text of the same outline has this shape.
func (s *Shape) Fits(t *Text) bool {
	for i, spelling := range s.spellings {
		if !s.lifted[i] && spelling != t.spelling(i) {
			return false
		}
	}
	return true
}

// Literal returns the number of the literal that a parameter stands for, if it stands for one.
func (s *Shape) Literal(param string) (number int, ok bool) {
	number, ok = s.byParam[param]
	return number, ok
}

// Place turns a position in the shape's source into the one in a text that fits it.
func (s *Shape) Place(t *Text, line, column int) (int, int) {
	offset := 0
	for ; line > 1; line-- {
		offset += strings.IndexByte(s.Source[offset:], '\n') + 1
	}
	if offset == 0 && strings.HasPrefix(s.Source, "\uFEFF") { // it takes no column
		column++
	}
	for ; column > 1; column-- {
		_, size := utf8.DecodeRuneInString(s.Source[offset:])
		offset += size
	}
	for i, literal := range t.literals {
		if offset <= literal.Start {
			break
		}
		if s.lifted[i] {
			offset = max(literal.Start, offset+literal.End-literal.Start-len(s.spellings[i]))
		}
	}
	return source.Span{File: &source.File{Text: t.Source}, Start: min(offset, len(t.Source))}.Position()
}

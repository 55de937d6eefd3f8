// Package shape lets queries that differ only in their literals share a kernel. It rewrites a query's text, with parameters
// in place of those literals that the plan does not depend on. The result is a query like any other, and is its shape.
//
// It is gfqlc's own and no API.
package shape

import (
	"fmt"
	"slices"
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
	literals := dsl.Literals(text, isJSON, logical.MaxUnrolledIn)
	for i := range literals {
		widenToTimestamp(text, &literals[i])
	}
	return &Text{text, isJSON, literals}
}

// AppendOutline appends the text without its literals, but with their types. Texts of one outline have their literals
// in the same places.
func (t *Text) AppendOutline(out []byte) []byte {
	at := 0
	for i, literal := range t.literals {
		// The length keeps any text from passing for the mark of a literal.
		out = append(append(strconv.AppendInt(out, int64(literal.Start-at), 10), ' '), t.Source[at:literal.Start]...)
		out = t.appendForm(out, i)
		at = literal.End
	}
	return append(append(out, '.'), t.Source[at:]...)
}

func (t *Text) spelling(i int) string { return t.Source[t.literals[i].Start:t.literals[i].End] }

// Shape is a text in which some literals are lifted, which means that parameters stand for them.
type Shape struct {
	// Source is the text to compile, and Types has the types of the parameters that it has gained.
	Source string
	Types  map[string]abi.Type
	// spellings has, for each literal, what Source has in its place.
	spellings []string
	// kinds has, for each literal that is lifted, the kind of its parameter.
	kinds   map[int]abi.Kind
	byParam map[string]int
}

const paramPrefix = "literal_"

// lift makes the shape in which some literals, by their numbers, are parameters of these types.
func (t *Text) lift(types map[int]abi.Type) *Shape {
	s := &Shape{Types: map[string]abi.Type{}, spellings: t.spellings(), kinds: map[int]abi.Kind{}, byParam: map[string]int{}}
	for i, typ := range types {
		name := paramPrefix + strconv.Itoa(i)
		s.Types[name], s.byParam[name], s.kinds[i], s.spellings[i] = typ, i, typ.Kind, "$"+name
		if t.isJSON {
			s.spellings[i] = fmt.Sprintf(`{"type":"Param","name":%q}`, name)
		}
	}
	s.Source = t.with(func(i int) string { return s.spellings[i] }).Source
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

// with returns the text with other spellings in place of its literals, whose numbers and types stay.
func (t *Text) with(spelling func(i int) string) *Text {
	var out strings.Builder
	at, literals := 0, slices.Clone(t.literals)
	for i, literal := range t.literals {
		out.WriteString(t.Source[at:literal.Start])
		literals[i].Start = out.Len()
		out.WriteString(spelling(i))
		literals[i].End, at = out.Len(), literal.End
	}
	return &Text{out.String() + t.Source[at:], t.isJSON, literals}
}

// Fits reports whether a text of the same outline has this shape.
func (s *Shape) Fits(t *Text) bool {
	for i, spelling := range s.spellings {
		switch kind, isLifted := s.kinds[i]; {
		case !isLifted && spelling != t.spelling(i):
			return false
		case kind == abi.Decimal:
			if _, err := t.value(i, kind); err != nil {
				return false
			}
		}
	}
	return true
}

// IsLiteral reports whether a parameter stands for a literal.
func (s *Shape) IsLiteral(param string) bool {
	_, ok := s.byParam[param]
	return ok
}

// Argument returns the value that a text which fits gives to such a parameter.
func (s *Shape) Argument(t *Text, param string) runtime.Value {
	i := s.byParam[param]
	value, _ := t.value(i, s.kinds[i]) // Fits has tried it
	return value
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
		if _, isLifted := s.kinds[i]; isLifted {
			offset = max(literal.Start, offset+literal.End-literal.Start-len(s.spellings[i]))
		}
	}
	return source.Span{File: &source.File{Text: t.Source}, Start: min(offset, len(t.Source))}.Position()
}

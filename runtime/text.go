package runtime

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

// String returns the value as the openCypher TCK writes it, such as [1, 2.0, 'three', (:Label {key: null})].
// Temporal values are in ISO 8601, unquoted, and so is a BLOB, with escapes such as \xAB.
func (v Value) String() string { return string(v.appendText(nil)) }

// String returns the node as in (:Person {name: 'Ann'}).
func (n Node) String() string { return string(n.appendText(nil)) }

// String returns the relationship as in [:KNOWS {since: 1999}].
func (r Relationship) String() string { return string(r.appendText(nil)) }

// String returns the path as in <(:A)-[:R]->(:B)<-[:R]-(:C)>.
func (p Path) String() string { return string(p.appendText(nil)) }

func (v Value) appendText(b []byte) []byte {
	switch v.Kind() {
	case KindBool:
		return strconv.AppendBool(b, v.Bool())
	case KindInt:
		return strconv.AppendInt(b, v.Int(), 10)
	case KindFloat:
		return appendFloat(b, v.Float())
	case KindString:
		return appendQuoted(b, v.text, '\'')
	case KindDate:
		return temporal.AppendDate(b, v.Date().Time())
	case KindTimestamp, KindDateTime:
		return temporal.AppendZoned(b, v.DateTime())
	case KindLocalTime:
		return v.LocalTime().appendText(b)
	case KindTime:
		return append(b, v.Time().String()...)
	case KindLocalDateTime:
		return append(b, v.LocalDateTime().String()...)
	case KindDecimal:
		return append(b, v.decimalText()...)
	case KindBlob:
		return appendBlob(b, v.text)
	case KindInterval:
		return v.Interval().appendText(b)
	case KindList:
		b = append(b, '[')
		for i, item := range v.List() {
			b = item.appendText(separate(b, i, ", "))
		}
		return append(b, ']')
	case KindMap:
		return appendEntries(b, v.Map())
	case KindNode:
		return v.Node().appendText(b)
	case KindRelationship:
		return v.Relationship().appendText(b)
	case KindPath:
		return v.Path().appendText(b)
	default:
		return append(b, "null"...)
	}
}

func (n Node) appendText(b []byte) []byte {
	return append(appendElement(append(b, '('), n.Labels, n.Properties), ')')
}

func (r Relationship) appendText(b []byte) []byte {
	return append(appendElement(append(b, '['), []string{r.Type}, r.Properties), ']')
}

func (p Path) appendText(b []byte) []byte {
	b = p.Start.appendText(append(b, '<'))
	for _, step := range p.Steps {
		before, after := "<-", "-"
		if step.Forward {
			before, after = "-", "->"
		}
		b = step.Relationship.appendText(append(b, before...))
		b = step.Node.appendText(append(b, after...))
	}
	return append(b, '>')
}

func appendElement(b []byte, labels []string, properties map[string]Value) []byte {
	for _, label := range labels {
		b = appendName(append(b, ':'), label)
	}
	if len(properties) == 0 {
		return b
	}
	return appendEntries(separate(b, len(labels), " "), properties)
}

func appendEntries(b []byte, entries map[string]Value) []byte {
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		b = appendName(separate(b, i, ", "), key)
		b = entries[key].appendText(append(b, ": "...))
	}
	return append(b, '}')
}

// separate appends a separator if any item came before.
func separate(b []byte, before int, separator string) []byte {
	if before == 0 {
		return b
	}
	return append(b, separator...)
}

func appendName(b []byte, name string) []byte {
	plain := name != ""
	for i, r := range name {
		plain = plain && (r == '_' || unicode.IsLetter(r) || i > 0 && unicode.IsDigit(r))
	}
	if plain {
		return append(b, name...)
	}
	return fmt.Appendf(b, "`%s`", strings.ReplaceAll(name, "`", "``"))
}

// appendQuoted uses only the escapes that Cypher and JSON share.
func appendQuoted(b []byte, text string, quote byte) []byte {
	b = append(b, quote)
	for _, r := range text {
		switch {
		case r == rune(quote) || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\r':
			b = append(b, `\r`...)
		case r == '\t':
			b = append(b, `\t`...)
		case unicode.IsControl(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, string(r)...)
		}
	}
	return append(b, quote)
}

// appendFloat writes the shortest digits that read back exactly, always with a point or an exponent.
func appendFloat(b []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "Infinity"...)
	case math.IsInf(f, -1):
		return append(b, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent) // drops the plus sign and the padding
		return fmt.Appendf(b, "%se%d", mantissa, power)
	}
	start := len(b)
	b = strconv.AppendFloat(b, f, 'f', -1, 64)
	if bytes.IndexByte(b[start:], '.') < 0 {
		b = append(b, ".0"...)
	}
	return b
}

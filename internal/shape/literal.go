package shape

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// widenToTimestamp makes one literal, whose Value is a time.Time, of datetime('..') around a time in UTC.
func widenToTimestamp(text string, literal *dsl.Literal) {
	const before, after, layout = "datetime(", ")", "2006-01-02T15:04:05"
	inside, _ := literal.Value.(string)
	if !isInstant(inside) || !strings.HasSuffix(text[:literal.Start], before) || !strings.HasPrefix(text[literal.End:], after) {
		return
	}
	inside = strings.TrimSuffix(inside, "Z")
	if at, err := time.Parse(layout[:min(len(inside), len(layout))], inside); err == nil && at.Year() > 0 {
		*literal = dsl.Literal{Start: literal.Start - len(before), End: literal.End + len(after), Value: at}
	}
}

// isInstant reports whether a string has the form of a date, or of a time in UTC to the microsecond.
func isInstant(text string) bool {
	const longest = "0000-00-00T00:00:00.000000"
	text = strings.TrimSuffix(text, "Z")
	return len(text) >= len("0000-00-00") && len(text) <= len(longest) && text[4] == '-' && strings.HasPrefix(longest, withDigits(text, '0'))
}

func isUUID(value any) bool {
	text, _ := value.(string)
	_, ok := abi.ParseUUID(text)
	return ok
}

func withDigits(text string, digit rune) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return digit
		}
		return r
	}, text)
}

// appendForm appends what a literal shares with those that may take its place. The checker reads some strings, but takes
// all of one form alike.
func (t *Text) appendForm(out []byte, i int) []byte {
	value, typ := t.literals[i].Value, t.typeOf(i)
	switch text, _ := value.(string); {
	case typ.Kind == abi.List:
		return append(out, '[', byte(typ.Elem.Kind))
	case typ.Kind == abi.Timestamp, isInstant(text):
		return append(append(append(out, '<'), withDigits(t.spelling(i), '0')...), '>')
	case isUUID(value):
		return append(out, 'u')
	default:
		return append(out, '=', byte(typ.Kind))
	}
}

// typeOf returns the type that a literal has by itself.
func (t *Text) typeOf(i int) abi.Type {
	switch t.literals[i].Value.(type) {
	case int64:
		return abi.Of(abi.Int64)
	case float64:
		return abi.Of(abi.Double)
	case string:
		return abi.Of(abi.String)
	case time.Time:
		return abi.Of(abi.Timestamp)
	case []int64:
		return abi.ListOf(abi.Of(abi.Int64))
	case []float64:
		return abi.ListOf(abi.Of(abi.Double))
	default:
		return abi.ListOf(abi.Of(abi.String))
	}
}

// value returns that of a literal, as a parameter of some kind takes it. Only a DECIMAL can fail, by having too many digits.
func (t *Text) value(i int, kind abi.Kind) (runtime.Value, error) {
	if kind == abi.Decimal {
		return runtime.ParseValue(runtime.KindDecimal, t.spelling(i))
	}
	switch v := t.literals[i].Value.(type) {
	case int64:
		return runtime.IntValue(v), nil
	case float64:
		return runtime.FloatValue(v), nil
	case string:
		return runtime.StringValue(v), nil
	case time.Time:
		return runtime.TimestampValue(v), nil
	case []int64:
		return listValue(v, runtime.IntValue), nil
	case []float64:
		return listValue(v, runtime.FloatValue), nil
	default:
		return listValue(v.([]string), runtime.StringValue), nil
	}
}

func listValue[T any](items []T, value func(T) runtime.Value) runtime.Value {
	values := make([]runtime.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return runtime.ListValue(values...)
}

// probes is the number of other values that each literal is tried with.
const probes = 3

// probe spells a literal of the same form that the checker is likely to refuse, or to read in its own way, if it looks at
// values at all. It differs from the probes of the text's other literals.
func (t *Text) probe(i int, typ abi.Type, which int) string {
	pick := func(formats ...string) string { return fmt.Sprintf(formats[which], i+1) }
	value, kind := t.literals[i].Value, typ.Kind
	switch text, _ := value.(string); {
	case kind == abi.Decimal:
		return pick("-%d0000000000.5", "0.0000000%d1", "%d.25")
	case kind == abi.Int64:
		return pick("-4611686018427%d", "4611686018427%d", "%d")
	case kind == abi.Double:
		return pick("-%d.5e290", "%d.5e290", "%d.5e-9")
	case kind == abi.Timestamp:
		return t.spelling(i)
	case kind == abi.List:
		return "[" + t.probe(i, *typ.Elem, which) + "]"
	case isInstant(text):
		return strconv.Quote(withDigits(text, rune("901"[which])))
	case isUUID(value):
		return pick(`"00000000-0000-0000-0000-%012d"`, `"ffffffff-0000-0000-0000-%012d"`, `"12345678-0000-0000-0000-%012d"`)
	default:
		return pick(`"-99999(%d.1234567+01:00"`, `"PT%dS"`, `"2001001T1000%02d"`)
	}
}

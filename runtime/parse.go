package runtime

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// ParseValue reads the text of a temporal value, a DECIMAL or a BLOB, as the language's function of that name does.
// So it reads what [Value.String] writes.
func ParseValue(kind Kind, text string) (Value, error) {
	v, err := parseValue(kind, text)
	switch {
	case err == nil:
		return v, nil
	case errors.Is(err, temporal.ErrInexact):
		return Value{}, failure.New(ErrUnsupported, "%v", err)
	case errors.Is(err, fixed.ErrTooLong):
		return Value{}, failure.New(ErrOverflow, "%.60s is too long: %v", text, err)
	default:
		return Value{}, failure.New(ErrArgument, "%v", err)
	}
}

func parseValue(kind Kind, text string) (Value, error) {
	parse := temporal.ParseDateTime
	switch kind {
	case KindBlob:
		return parseBlob(text)
	case KindDecimal:
		d, err := fixed.Parse(text)
		return fixedValue(d), err
	case KindInterval:
		i, err := temporal.ParseInterval(text)
		return IntervalValue(Interval{i.Months, i.Days, i.Micros, i.Nanos}), err
	case KindLocalTime, KindTime:
		parse = temporal.ParseTime
	default:
	}
	m, err := parse(text)
	switch local := m.Zone == temporal.NoZone; {
	case err != nil:
		return Value{}, err
	case kind == KindDate && !m.HasTime:
		return DateValue(DateOf(m.Local.Date())), nil
	case kind == KindLocalTime && local:
		return LocalTimeValue(LocalTimeOf(m.Local)), nil
	case kind == KindLocalDateTime && local:
		return LocalDateTimeValue(LocalDateTimeOf(m.Local)), nil
	case kind == KindTime:
		return TimeValue(Time{LocalTimeOf(m.Local), temporal.ZoneOf(m.Instant()).Offset}), nil
	case kind == KindTimestamp:
		return TimestampValue(m.Instant()), nil
	case kind == KindDateTime:
		return DateTimeValue(m.Instant()), nil
	default:
		return Value{}, fmt.Errorf("%.60q is not a %s", text, strings.ToLower(kind.String()))
	}
}

func unmarshalText[T any](text []byte, kind Kind, to *T, read func(Value) T) error {
	v, err := ParseValue(kind, string(text))
	if err == nil {
		*to = read(v)
	}
	return err
}

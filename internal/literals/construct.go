package literals

import (
	"errors"
	"fmt"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// constructors are the functions that write values of other kinds in data. In a query, the device builds such values.
var constructors = map[string]runtime.Kind{
	"date": runtime.KindDate, "datetime": runtime.KindDateTime, "localdatetime": runtime.KindLocalDateTime,
	"time": runtime.KindTime, "localtime": runtime.KindLocalTime, "duration": runtime.KindInterval,
	"decimal": runtime.KindDecimal, "blob": runtime.KindBlob, "uuid": runtime.KindString,
}

// construct takes the value of a function's argument, and its text.
func construct(at source.Span, kind runtime.Kind, arg any, written string) (any, *diag.Diagnostic) {
	var v runtime.Value
	text, isText := arg.(string)
	entries, isMap := arg.(map[string]any)
	var err error
	switch {
	case kind == runtime.KindString:
		id, ok := abi.ParseUUID(text)
		if v = runtime.UUIDValue(id); !ok {
			err = fmt.Errorf("%.60s is not a UUID", written)
		}
	case isText:
		v, err = runtime.ParseValue(kind, text)
	case kind == runtime.KindDecimal:
		v, err = runtime.ParseValue(kind, written)
	case !isMap || kind == runtime.KindBlob || entries["date"] != nil || entries["time"] != nil || entries["datetime"] != nil ||
		entries["epochMillis"] != nil || entries["epochSeconds"] != nil:
		return nil, diag.Unsupported(at, "this literal").WithHelp("give it as a string or, if it is temporal, by its calendar parts")
	default:
		v, err = fromParts(kind, entries)
	}
	switch {
	case errors.Is(err, runtime.ErrUnsupported), errors.Is(err, temporal.ErrInexact):
		return nil, diag.Unsupported(at, "this literal").WithHelp("%v", err)
	case err != nil:
		return nil, diag.New(diag.BadLiteral, at, "%v", err)
	case kind == runtime.KindDateTime && temporal.IsTimestamp(v.DateTime()):
		return runtime.TimestampValue(v.DateTime()), nil
	default:
		return v, nil
	}
}

func fromParts(kind runtime.Kind, entries map[string]any) (runtime.Value, error) {
	if kind == runtime.KindInterval {
		i, err := temporal.IntervalOf(entries)
		return runtime.IntervalValue(runtime.Interval{Months: i.Months, Days: i.Days, Microseconds: i.Micros, Nanoseconds: i.Nanos}), err
	}
	m, err := temporal.MomentOf(entries, kind != runtime.KindTime && kind != runtime.KindLocalTime)
	switch {
	case err != nil:
		return runtime.Value{}, err
	case kind == runtime.KindDate && m.HasTime:
		return runtime.Value{}, errors.New("a date has no time of day")
	case kind == runtime.KindDate:
		return runtime.DateValue(runtime.DateOf(m.Local.Date())), nil
	case kind == runtime.KindLocalTime:
		return runtime.LocalTimeValue(runtime.LocalTimeOf(m.Local)), nil
	case kind == runtime.KindLocalDateTime:
		return runtime.LocalDateTimeValue(runtime.LocalDateTimeOf(m.Local)), nil
	case kind == runtime.KindTime && m.Zone.Number != 0:
		return runtime.Value{}, errors.New("a time of day in data takes an offset, since that of a named zone depends on the day")
	case kind == runtime.KindTime:
		return runtime.TimeValue(runtime.Time{Local: runtime.LocalTimeOf(m.Local), Offset: temporal.ZoneOf(m.Instant()).Offset}), nil
	default:
		return runtime.DateTimeValue(m.Instant()), nil
	}
}

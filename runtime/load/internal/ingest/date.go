package ingest

import (
	"errors"
	"fmt"
	"time"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

const (
	eitherOrder   = parse.DayFirst | parse.MonthFirst
	secondsPerDay = 24 * 60 * 60
)

func (r *reader) temporal(text []byte, column int, t *abi.Type) (runtime.Value, error) {
	var order parse.Order
	switch r.options.DateOrder {
	case "dmy":
		order = parse.DayFirst
	case "mdy":
		order = parse.MonthFirst
	}
	at, ok := parse.Instant(text, order)
	if ok && at.Fits == eitherOrder {
		shown := r.dateOrder()
		if shown == 0 || shown == eitherOrder {
			return runtime.Value{}, errDateOrder(text, shown)
		}
		at, ok = parse.Instant(text, shown)
	}
	if !ok {
		at, ok = parse.Compact(text)
	}
	switch {
	case !ok:
		return runtime.Value{}, r.errDate(text, t.Kind)
	case t.Kind == abi.LocalDateTime && at.Zone != temporal.NoZone:
		return runtime.Value{}, errNot(text, "a local time, since it has a zone")
	case t.Kind == abi.LocalDateTime:
		return runtime.LocalDateTimeValue(runtime.LocalDateTimeOf(at.Time)), nil
	case t.Kind != abi.Date:
		zone := r.header[column].zone
		if t.Zone != "" && zone == (temporal.Zone{}) {
			zone, _ = temporal.ParseZone(t.Zone) // the builder reports a bad one
		}
		return instant(at.In(zone), t)
	case at.HasTime && (at.Unix()%secondsPerDay != 0 || at.Nanosecond() != 0):
		return runtime.Value{}, errNot(text, "a date, since it has a time of day")
	default:
		return runtime.DateValue(runtime.Date(at.Unix() / secondsPerDay)), nil
	}
}

var unitNanos = map[abi.Unit]int{abi.Second: 1e9, abi.Millisecond: 1e6, abi.Microsecond: 1e3, abi.Nanosecond: 1}

// instant refuses a time that is finer than its column, which the builder would cut.
func instant(at time.Time, t *abi.Type) (runtime.Value, error) {
	if t.Kind == abi.DateTime && t.Zone == "" || t.Variant {
		return runtime.DateTimeValue(at), nil
	}
	if nanos := at.Nanosecond(); nanos != 0 && nanos%unitNanos[t.Unit] != 0 {
		return runtime.Value{}, fmt.Errorf("%w: %v is finer than %v can hold; TIMESTAMP_NS and DATETIME keep nanoseconds",
			runtime.ErrUnsupported, runtime.DateTimeValue(at), t.NotNull())
	} else if t.Unit == abi.Nanosecond {
		return runtime.DateTimeValue(at.UTC()), nil
	}
	return runtime.TimestampValue(at), nil
}

// convertInstant is convert for a TIMESTAMP or a DATETIME.
func (r *reader) convertInstant(v runtime.Value, column int, t *abi.Type) (runtime.Value, error) {
	switch t.Kind {
	case abi.Timestamp, abi.DateTime:
		return instant(v.DateTime(), t)
	case abi.Any:
		if v.Kind() == runtime.KindTimestamp {
			return v, nil
		}
		return instant(v.DateTime(), t)
	case abi.LocalDateTime:
		return runtime.LocalDateTimeValue(runtime.LocalDateTimeOf(v.DateTime())), nil
	default:
		return r.parse(source.Bytes(v.String()), true, column, t)
	}
}

// basicInstant reads an instant for ANY, which holds one as a TIMESTAMP or, if it is too fine for that, as its text.
func (r *reader) basicInstant(cell []byte, quoted bool, column int) (runtime.Value, error) {
	v, err := r.parse(cell, quoted, column, new(abi.Of(abi.Timestamp)))
	if errors.Is(err, runtime.ErrUnsupported) {
		return runtime.StringValue(source.String(cell)), nil
	}
	return v, err
}

// timeOfDay takes a TIME without an offset to have that of a zone.
func timeOfDay(text []byte, kind abi.Kind, zone temporal.Zone) (runtime.Value, error) {
	at, ok := parse.Clock(text)
	if at.Zone != temporal.NoZone {
		zone = at.Zone
	}
	switch {
	case ok && kind == abi.LocalTime && at.Zone == temporal.NoZone:
		return runtime.LocalTimeValue(runtime.LocalTimeOf(at.Time)), nil
	case kind == abi.LocalTime:
		return runtime.Value{}, errNot(text, "a time of day without a zone, such as 14:30:00")
	case ok && zone.Offset != temporal.UnknownOffset:
		return runtime.TimeValue(runtime.Time{Local: runtime.LocalTimeOf(at.Time), Offset: zone.Offset}), nil
	default:
		return runtime.Value{}, errNot(text, "a time of day with an offset, such as 14:30:00+01:00")
	}
}

func errDateOrder(text []byte, shown parse.Order) error {
	cause := "no other date in the file shows which"
	if shown != 0 {
		cause = "the file has dates of both kinds"
	}
	return cellErrorf("%s may have the day or the month first, and %s; say dmy or mdy, as with %s",
		source.Quote(text), cause, copyoption.Advice("date_order", "dmy"))
}

func (r *reader) errDate(text []byte, kind abi.Kind) error {
	if _, ok := parse.Instant(text, 0); ok {
		return errNot(text, "a date in the order "+r.options.DateOrder+", which the option date_order gives")
	}
	wanted := "a date with a year of four digits, such as 2024-03-31"
	if kind != abi.Date {
		wanted = "a timestamp with a year of four digits, such as 2024-03-31T14:30:00Z"
	}
	if _, number := parse.Float(text, 64); number {
		wanted = "a date but a number; have the spreadsheet or program write it as one, such as 2024-03-31"
	}
	return errNot(text, wanted)
}

// findDateOrder returns the orders that dates such as 31/01/2024 show, anywhere in the input. It stops at a
// mistake, which the load will meet too.
func (in *input) findDateOrder() (shown parse.Order) {
	in.search(func(cell []byte) {
		if at, ok := parse.Instant(cell, 0); ok && at.Fits != eitherOrder {
			shown |= at.Fits
		}
	})
	return shown
}

func interval(text []byte) (runtime.Value, error) {
	sum, worded := parse.WordedInterval(text)
	if !worded {
		return runtime.ParseValue(runtime.KindInterval, source.String(text))
	}
	i, err := sum.Interval()
	if err != nil {
		return runtime.Value{}, cellErrorf("%v", err)
	}
	return runtime.IntervalValue(runtime.Interval{Months: i.Months, Days: i.Days, Microseconds: i.Micros, Nanoseconds: i.Nanos}), nil
}

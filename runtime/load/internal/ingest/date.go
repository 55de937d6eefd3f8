package ingest

import (
	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

const (
	eitherOrder   = parse.DayFirst | parse.MonthFirst
	secondsPerDay = 24 * 60 * 60
)

func (r *reader) temporal(text []byte, column int, kind abi.Kind) (runtime.Value, error) {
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
		return runtime.Value{}, r.errDate(text, kind)
	case kind == abi.Timestamp:
		return runtime.TimestampValue(at.In(r.header[column].zone)), nil
	case at.HasTime && (at.Unix()%secondsPerDay != 0 || at.Nanosecond() != 0):
		return runtime.Value{}, errNot(text, "a date, since it has a time of day")
	default:
		return runtime.DateValue(runtime.Date(at.Unix() / secondsPerDay)), nil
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
	if kind == abi.Timestamp {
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

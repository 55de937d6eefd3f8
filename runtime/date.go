package runtime

import (
	"time"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

// Date is a day of the proleptic Gregorian calendar, counted from 1970-01-01.
type Date int64

const secondsPerDay = temporal.SecondsPerDay

// DateOf returns a date. Like [time.Date], it carries a month or a day that is out of range.
func DateOf(year int, month time.Month, day int) Date {
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// String returns the date in ISO 8601, such as 1984-10-11.
func (d Date) String() string { return string(temporal.AppendDate(nil, d.Time())) }

// MarshalText returns the form of [Date.String].
func (d Date) MarshalText() ([]byte, error) { return temporal.AppendDate(nil, d.Time()), nil }

// UnmarshalText reads ISO 8601.
func (d *Date) UnmarshalText(text []byte) error { return unmarshalText(text, KindDate, d, Value.Date) }

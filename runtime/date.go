package runtime

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// Date is a day of the proleptic Gregorian calendar, counted from 1970-01-01.
type Date int64

const secondsPerDay = 24 * 60 * 60

// DateOf returns a date. Like [time.Date], it carries a month or a day that is out of range.
func DateOf(year int, month time.Month, day int) Date {
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// String returns the date in ISO 8601, such as 1984-10-11.
func (d Date) String() string { return string(appendDate(nil, d.Time())) }

// MarshalText returns the form of [Date.String].
func (d Date) MarshalText() ([]byte, error) { return appendDate(nil, d.Time()), nil }

var datePattern = regexp.MustCompile(`^(\d{4}|[-+]\d{4,9})-(\d\d)-(\d\d)$`)

// UnmarshalText reads the form of [Date.String].
func (d *Date) UnmarshalText(text []byte) error {
	if match := datePattern.FindSubmatch(text); match != nil {
		var n [3]int
		for i := range n {
			n[i], _ = strconv.Atoi(string(match[i+1])) // the pattern admits only short numbers
		}
		date := DateOf(n[0], time.Month(n[1]), n[2])
		if _, month, day := date.Time().Date(); int(month) == n[1] && day == n[2] {
			*d = date
			return nil
		}
	}
	return failure.New(ErrArgument, "%q is not a date such as 1984-10-11", text)
}

func appendDate(b []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return fmt.Appendf(b, "%+05d-%02d-%02d", year, month, day)
	}
	return fmt.Appendf(b, "%04d-%02d-%02d", year, month, day)
}

// appendTimestamp leaves out seconds that are zero, and writes a fraction in groups of three digits.
func appendTimestamp(b []byte, t time.Time) []byte {
	layout := "T15:04:05.000000000Z"
	switch nanos := t.Nanosecond(); {
	case nanos == 0 && t.Second() == 0:
		layout = "T15:04Z"
	case nanos == 0:
		layout = "T15:04:05Z"
	case nanos%1e6 == 0:
		layout = "T15:04:05.000Z"
	case nanos%1e3 == 0:
		layout = "T15:04:05.000000Z"
	}
	return t.AppendFormat(appendDate(b, t), layout)
}

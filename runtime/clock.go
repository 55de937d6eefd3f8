package runtime

import (
	"time"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

// LocalTime is a time of day without a zone, in nanoseconds from midnight.
type LocalTime int64

const nanosPerDay = secondsPerDay * 1e9

// LocalTimeOf returns what the clock of a time shows.
func LocalTimeOf(t time.Time) LocalTime {
	hour, minute, second := t.Clock()
	return LocalTime(((hour*60+minute)*60+second)*1e9 + t.Nanosecond())
}

// String returns the time in ISO 8601, such as 12:31:14.645.
func (t LocalTime) String() string { return string(t.appendText(nil)) }

func (t LocalTime) appendText(b []byte) []byte {
	return temporal.AppendClock(b, time.Unix(0, int64(t)).UTC())
}

// MarshalText returns the form of [LocalTime.String].
func (t LocalTime) MarshalText() ([]byte, error) { return t.appendText(nil), nil }

// UnmarshalText reads ISO 8601.
func (t *LocalTime) UnmarshalText(text []byte) error {
	return unmarshalText(text, KindLocalTime, t, Value.LocalTime)
}

// Time is a time of day with an offset from UTC.
type Time struct {
	Local LocalTime
	// Offset is how many seconds the clock is ahead of UTC.
	Offset int
}

// String returns the time in ISO 8601, such as 12:31:14+01:00.
func (t Time) String() string {
	return string(temporal.AppendOffset(t.Local.appendText(nil), t.Offset))
}

// MarshalText returns the form of [Time.String].
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads ISO 8601. A time without an offset is in UTC.
func (t *Time) UnmarshalText(text []byte) error { return unmarshalText(text, KindTime, t, Value.Time) }

// LocalDateTime is a day and a time of day, without a zone.
type LocalDateTime struct {
	Date Date
	Time LocalTime
}

// LocalDateTimeOf returns what the calendar and the clock of a time show.
func LocalDateTimeOf(t time.Time) LocalDateTime {
	return LocalDateTime{DateOf(t.Date()), LocalTimeOf(t)}
}

// In returns the instant at which the clocks of a location show this time, as [time.Date] chooses it.
func (t LocalDateTime) In(location *time.Location) time.Time {
	year, month, day := t.Date.Time().Date()
	return time.Date(year, month, day, 0, 0, int(t.Time/1e9), int(t.Time%1e9), location)
}

// String returns the time in ISO 8601, such as 1984-10-11T12:31:14.
func (t LocalDateTime) String() string { return string(temporal.AppendLocal(nil, t.In(time.UTC))) }

// MarshalText returns the form of [LocalDateTime.String].
func (t LocalDateTime) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads ISO 8601.
func (t *LocalDateTime) UnmarshalText(text []byte) error {
	return unmarshalText(text, KindLocalDateTime, t, Value.LocalDateTime)
}

// LocalTimeValue returns a LOCALTIME.
func LocalTimeValue(v LocalTime) Value { return Value{word: uint64(v), box: localTimeBox} }

// TimeValue returns a TIME.
func TimeValue(v Time) Value { return boxed(KindTime, v) }

// LocalDateTimeValue returns a LOCALDATETIME.
func LocalDateTimeValue(v LocalDateTime) Value { return boxed(KindLocalDateTime, v) }

// DateTimeValue returns a DATETIME, which keeps the nanoseconds and the offset of a time, and its location if that
// has a name in the IANA database.
func DateTimeValue(v time.Time) Value {
	if nanos := v.UnixNano(); v.Location() == time.UTC && time.Unix(0, nanos).Equal(v) {
		return Value{word: uint64(nanos), box: nanosecondsBox}
	}
	return boxed(KindDateTime, v.Round(0))
}

var (
	localTimeBox = &box{kind: KindLocalTime}
	// nanosecondsBox is for a DATETIME in UTC whose word counts them.
	nanosecondsBox = &box{kind: KindDateTime}
)

// LocalTime returns a LOCALTIME.
func (v Value) LocalTime() LocalTime { return LocalTime(v.as(KindLocalTime).word) }

// Time returns a TIME.
func (v Value) Time() Time { return unbox[Time](v, KindTime) }

// LocalDateTime returns a LOCALDATETIME.
func (v Value) LocalDateTime() LocalDateTime { return unbox[LocalDateTime](v, KindLocalDateTime) }

// DateTime returns a DATETIME in its zone, or a TIMESTAMP.
func (v Value) DateTime() time.Time {
	switch v.box {
	case timestampBox:
		return time.UnixMicro(int64(v.word)).UTC()
	case nanosecondsBox:
		return time.Unix(0, int64(v.word)).UTC()
	default:
		return unbox[time.Time](v, KindDateTime)
	}
}

// LocalTime returns a LOCALTIME.
func (c Cell) LocalTime() LocalTime { return LocalTime(c.part(KindLocalTime, 0)) }

// Time returns a TIME.
func (c Cell) Time() Time {
	offset := c.part(KindTime, 1)
	return Time{LocalTime(c.part(KindTime, 0) + offset*1e9), int(offset)}
}

// LocalDateTime returns a LOCALDATETIME.
func (c Cell) LocalDateTime() LocalDateTime {
	return LocalDateTimeOf(time.Unix(c.part(KindLocalDateTime, 0), c.part(KindLocalDateTime, 1)).UTC())
}

// DateTime returns a DATETIME in its zone, or a TIMESTAMP.
func (c Cell) DateTime() time.Time {
	if Kind(c.tag) == KindTimestamp {
		return c.Timestamp()
	}
	zone := temporal.Zone{Offset: int(c.part(KindDateTime, 2)), Number: int(c.part(KindDateTime, 3))}
	return zone.At(c.part(KindDateTime, 0), c.part(KindDateTime, 1))
}

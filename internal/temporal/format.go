package temporal

import (
	"fmt"
	"time"
)

// AppendDate writes the day of a time, such as 1984-10-11.
func AppendDate(b []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return fmt.Appendf(b, "%+05d-%02d-%02d", year, month, day)
	}
	return fmt.Appendf(b, "%04d-%02d-%02d", year, month, day)
}

// AppendClock writes a time of day. It leaves out seconds that are zero, and writes a fraction in groups of three digits.
func AppendClock(b []byte, t time.Time) []byte {
	switch nanos := t.Nanosecond(); {
	case nanos == 0 && t.Second() == 0:
		return t.AppendFormat(b, "15:04")
	case nanos == 0:
		return t.AppendFormat(b, "15:04:05")
	case nanos%1e6 == 0:
		return t.AppendFormat(b, "15:04:05.000")
	case nanos%1e3 == 0:
		return t.AppendFormat(b, "15:04:05.000000")
	default:
		return t.AppendFormat(b, "15:04:05.000000000")
	}
}

// AppendLocal writes a day and a time of day.
func AppendLocal(b []byte, t time.Time) []byte { return AppendClock(append(AppendDate(b, t), 'T'), t) }

// AppendOffset writes Z, or an offset such as +01:00.
func AppendOffset(b []byte, seconds int) []byte {
	sign := '+'
	if seconds == 0 {
		return append(b, 'Z')
	} else if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	if b = fmt.Appendf(b, "%c%02d:%02d", sign, seconds/3600, seconds/60%60); seconds%60 != 0 {
		b = fmt.Appendf(b, ":%02d", seconds%60)
	}
	return b
}

// AppendZoned writes a day, a time of day, an offset and, for a named zone, its name in brackets.
func AppendZoned(b []byte, t time.Time) []byte {
	zone := ZoneOf(t)
	if b = AppendOffset(AppendLocal(b, t), zone.Offset); zone.Number != 0 {
		b = fmt.Appendf(b, "[%v]", zone)
	}
	return b
}

// TextTypeKey is the key in an Arrow field's metadata that names the temporal type of its strings.
const TextTypeKey = "gfqlc:type"

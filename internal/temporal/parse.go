// Package temporal reads and writes dates, times and intervals on the host, and knows the time zones. Its parser takes
// the same texts as the device's, in ir/function: the forms of ISO 8601 that openCypher lists.
package temporal

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// The lengths of some units.
const (
	SecondsPerDay = 24 * 60 * 60
	// SecondsPerMonth is the mean over the calendar's 400 years.
	SecondsPerMonth = 2_629_746
	// MaxYear bounds a year on both sides of 0.
	MaxYear = 999_999_999
)

// ErrInexact is behind the error for a value that is too fine or too large to hold.
var ErrInexact = errors.New("cannot be held exactly")

// Moment is a text or a map, read as far as it goes.
type Moment struct {
	// Local is what the clock shows, as if it were in UTC. A time of day alone is on 1970-01-01.
	Local   time.Time
	HasTime bool
	Zone    Zone
}

// Instant takes a moment without a zone to be in UTC.
func (m Moment) Instant() time.Time {
	if m.Zone == NoZone {
		return m.Local
	}
	return m.Zone.Resolve(m.Local)
}

// IsTimestamp reports whether an instant is in UTC, and is a number of microseconds that fits a word.
func IsTimestamp(t time.Time) bool {
	return time.UnixMicro(t.UnixMicro()).Equal(t) && (t.Location() == time.UTC || ZoneOf(t) == Zone{})
}

// ParseDateTime reads a date, and then optionally T, a time, an offset and a zone's name in brackets.
func ParseDateTime(text string) (Moment, error) {
	r := reader{rest: text}
	m := Moment{Local: r.date(), Zone: NoZone}
	if m.HasTime = r.accept("T"); m.HasTime {
		m.Local, m.Zone.Offset = m.Local.Add(r.timeOfDay()), r.offset()
		if r.accept("[") {
			name, closed := strings.CutSuffix(r.rest, "]")
			number, known := zoneNumbers()[name]
			r.refuse(!closed || !known)
			m.Zone.Number, r.rest = number, ""
			if number == 0 && m.Zone.Offset != UnknownOffset {
				m.Local = m.Local.Add(-time.Duration(m.Zone.Offset) * time.Second)
			}
			if number == 0 {
				m.Zone.Offset = 0
			}
		}
	}
	return m, r.finish(text, "a date or a time such as 1984-10-11T12:31:14+01:00")
}

// ParseTime reads a time of day, and optionally an offset.
func ParseTime(text string) (Moment, error) {
	r := reader{rest: text}
	r.accept("T")
	m := Moment{time.Unix(0, int64(r.timeOfDay())).UTC(), true, Zone{Offset: r.offset()}}
	return m, r.finish(text, "a time of day such as 12:31:14")
}

// A reader notes a mistake and goes on, so that one place reports them all.
type reader struct {
	rest               string
	malformed, tooFine bool
}

func (r *reader) refuse(cond bool) { r.malformed = r.malformed || cond }

func (r *reader) done() bool { return !r.malformed && r.rest == "" }

func (r *reader) finish(text, what string) error {
	switch {
	case r.tooFine:
		return fmt.Errorf("%.60q has more than 9 decimals, and %w", text, ErrInexact)
	case !r.done():
		return fmt.Errorf("%.60q is not %s", text, what)
	default:
		return nil
	}
}

func (r *reader) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

// sign returns 1, -1, or 0 if there is none.
func (r *reader) sign() int {
	if r.accept("-") {
		return -1
	} else if r.accept("+") {
		return 1
	}
	return 0
}

func (r *reader) digitsAhead() int { return len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789")) }

// exactly reads a number of so many digits.
func (r *reader) exactly(digits int) (n int) {
	if r.refuse(r.digitsAhead() < digits); r.malformed {
		return 0
	}
	for _, c := range r.rest[:digits] {
		n = 10*n + int(c-'0')
	}
	r.rest = r.rest[digits:]
	return n
}

// goesOn skips a colon, and reports whether there was one or a digit comes without it.
func (r *reader) goesOn() bool { return r.accept(":") || r.digitsAhead() > 0 }

// fraction reads a point or a comma and digits, if they come next, as billionths.
func (r *reader) fraction() (billionths int) {
	if !r.accept(".") && !r.accept(",") {
		return 0
	}
	digits := r.rest[:r.digitsAhead()]
	r.refuse(digits == "")
	r.rest, r.tooFine = r.rest[len(digits):], r.tooFine || len(strings.TrimRight(digits, "0")) > 9
	return (&reader{rest: digits + "000000000"}).exactly(9)
}

func (r *reader) date() time.Time {
	var year int
	if sign := r.sign(); sign == 0 {
		year = r.exactly(4)
	} else {
		year = sign * r.exactly(min(max(r.digitsAhead(), 1), 9))
	}
	dashed := r.accept("-")
	day := func(digits int) int {
		if dashed && r.accept("-") || !dashed && r.digitsAhead() > 0 {
			return r.exactly(digits)
		}
		return 1
	}
	var date time.Time
	var ok bool
	switch ahead := r.digitsAhead(); {
	case r.accept("W"):
		date, ok = dateInWeek(year, r.exactly(2), day(1))
	case r.accept("Q"):
		date, ok = dateInPeriod(year, r.exactly(1), 3, day(2))
	case ahead == 0:
		r.refuse(dashed)
		date, ok = dateInPeriod(year, 1, 12, 1)
	case ahead == 3:
		date, ok = dateInPeriod(year, 1, 12, r.exactly(3))
	default:
		date, ok = dateInPeriod(year, r.exactly(2), 1, day(2))
	}
	r.refuse(!ok)
	return date
}

// dateInPeriod returns a day, counted from 1, of the period of a year that has a number from 1 and a length in months.
func dateInPeriod(year, number, months, day int) (date time.Time, ok bool) {
	start := time.Date(year, time.Month((number-1)*months+1), 1, 0, 0, 0, 0, time.UTC)
	date = start.AddDate(0, 0, day-1)
	return date, number >= 1 && number*months <= 12 && day >= 1 && date.Before(start.AddDate(0, months, 0))
}

func dateInWeek(year, week, day int) (date time.Time, ok bool) {
	// The fourth of January is always in the first week.
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	date = fourth.AddDate(0, 0, 7*(week-1)+day-1-(int(fourth.Weekday())+6)%7)
	inYear, inWeek := date.ISOWeek()
	return date, inYear == year && inWeek == week && max(date.Year(), -date.Year()) <= MaxYear
}

// clock reads hours, and minutes and seconds if they follow.
func (r *reader) clock() (hour, minute, second, nanos int) {
	if hour = r.exactly(2); r.goesOn() {
		if minute = r.exactly(2); r.goesOn() {
			second, nanos = r.exactly(2), r.fraction()
		}
	}
	return hour, minute, second, nanos
}

func sinceMidnight(hour, minute, second, nanos int) time.Duration {
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos)
}

func (r *reader) timeOfDay() time.Duration {
	hour, minute, second, nanos := r.clock()
	r.refuse(hour > 23 || minute > 59 || second > 59)
	return sinceMidnight(hour, minute, second, nanos)
}

// offset gives UnknownOffset if there is none.
func (r *reader) offset() int {
	sign := r.sign()
	if sign == 0 && r.accept("Z") {
		return 0
	} else if sign == 0 {
		return UnknownOffset
	}
	hours, minutes, seconds, nanos := r.clock()
	total := (hours*60+minutes)*60 + seconds
	r.refuse(minutes > 59 || seconds > 59 || nanos != 0 || total > MaxOffset)
	return sign * total
}

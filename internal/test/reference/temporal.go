package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for a machine without a database of its own
)

// Moment is a time of day, with or without a day and a zone. A TIMESTAMP is one too.
type Moment struct {
	// Kind is the name of the function that makes it: datetime, localdatetime, time or localtime.
	Kind string
	// Seconds and Nanos are the instant. A local value is as if in UTC, and a time of day is on 1970-01-01.
	Seconds, Nanos int64
	// Zone is a name or empty, and Offset is in seconds.
	Zone   string
	Offset int
}

// Interval is a duration.
type Interval struct{ Months, Days, Nanos int64 }

// Blob is bytes.
type Blob string

// MomentOf returns the parts of a time that a kind has.
func MomentOf(kind string, t time.Time) Moment {
	_, offset := t.Zone()
	m := Moment{Kind: kind, Seconds: t.Unix() + int64(offset), Nanos: int64(t.Nanosecond())}
	if !m.hasDay() {
		m.Seconds = (m.Seconds%secondsPerDay + secondsPerDay) % secondsPerDay
	}
	if !strings.HasPrefix(kind, "local") {
		m.Seconds, m.Offset = m.Seconds-int64(offset), offset
	}
	if name := t.Location().String(); kind == "datetime" && strings.Contains(name, "/") {
		m.Zone = name
	}
	return m
}

func (m Moment) hasDay() bool { return strings.HasSuffix(m.Kind, "datetime") }

// Time returns the moment in its zone.
func (m Moment) Time() time.Time { return time.Unix(m.Seconds, m.Nanos).In(Location(m.Zone, m.Offset)) }

// Location returns a named zone or, if the name is empty, an offset.
func Location(name string, offset int) *time.Location {
	if name == "" {
		return time.FixedZone("", offset)
	}
	if locations[name] == nil {
		panic(unsupported("the zone %s", name))
	}
	return locations[name]
}

// Zones are the named zones that the reference knows. Lord Howe's clocks change by half an hour.
var Zones = []string{"America/New_York", "Australia/Lord_Howe", "Europe/Berlin"}

var locations = func() map[string]*time.Location {
	all := map[string]*time.Location{}
	for _, name := range Zones {
		all[name], _ = time.LoadLocation(name) // Location refuses one that is missing
	}
	return all
}()

// String is toString.
func (m Moment) String() string {
	t := m.Time()
	text := t.Format("15:04:05.000000000")
	for range 2 {
		text = strings.TrimSuffix(text, "000")
	}
	if text = strings.TrimSuffix(text, ".000"); t.Nanosecond() == 0 && t.Second() == 0 {
		text = t.Format("15:04")
	}
	if m.hasDay() {
		text = t.Format("2006-01-02T") + text
	}
	if !strings.HasPrefix(m.Kind, "local") {
		text += t.Format("Z07:00")
	}
	if m.Zone != "" {
		text += "[" + m.Zone + "]"
	}
	return text
}

// String spells the interval as duration reads it, which is not how toString would.
func (i Interval) String() string {
	sign, nanos := "", i.Nanos
	if nanos < 0 {
		sign, nanos = "-", -nanos
	}
	return fmt.Sprintf("P%dM%dDT%s%d.%09dS", i.Months, i.Days, sign, nanos/1e9, nanos%1e9)
}

func compareMoments(x, y Moment) int {
	return cmp.Or(cmp.Compare(x.Seconds, y.Seconds), cmp.Compare(x.Nanos, y.Nanos), cmp.Compare(x.Offset, y.Offset), cmp.Compare(x.Zone, y.Zone))
}

// compareIntervals goes by their length, with months of the mean length.
func compareIntervals(x, y Interval) int {
	length := func(i Interval) int64 { return (i.Months*2629746+i.Days*secondsPerDay)*1e9 + i.Nanos }
	return cmp.Or(cmp.Compare(length(x), length(y)), cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days))
}

// at returns the instant at which the clocks of t's zone show a local time. If they show it twice or never, it takes t's
// offset if that fits, and else the one from before the change.
func at(t time.Time, local time.Time) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.Zone()
		return time.Duration(seconds) * time.Second
	}
	local = local.In(t.Location())
	before := offset(local.Add(-48 * time.Hour))
	for _, candidate := range []time.Duration{offset(t), before, offset(local.Add(48 * time.Hour))} {
		if offset(local.Add(-candidate)) == candidate {
			return local.Add(-candidate)
		}
	}
	return local.Add(-before)
}

func (m Moment) plus(i Interval) Moment {
	t := m.Time()
	if m.hasDay() {
		local := MomentOf("localdatetime", t).Time()
		shifted := local.AddDate(0, int(i.Months), 0)
		if shifted.Day() != local.Day() {
			shifted = shifted.AddDate(0, 0, -shifted.Day())
		}
		t = at(t, shifted.AddDate(0, 0, int(i.Days)))
	}
	return MomentOf(m.Kind, t.Add(time.Duration(i.Nanos)))
}

func (i Interval) times(n int64) Interval { return Interval{i.Months * n, i.Days * n, i.Nanos * n} }

// temporalArithmetic gives nil unless an operand is an Interval.
func temporalArithmetic(op string, x, y Value) Value {
	by, ok := y.(Interval)
	if first, is := x.(Interval); is && !ok {
		x, by = y, first
	} else if !ok {
		return nil
	}
	if op == "-" {
		by = by.times(-1)
	}
	switch x := x.(type) {
	case int64:
		return by.times(x)
	case Interval:
		return Interval{x.Months + by.Months, x.Days + by.Days, x.Nanos + by.Nanos}
	default:
		return as[Moment](x).plus(by)
	}
}

func (m Moment) field(key string) Value {
	t := m.Time()
	_, week := t.ISOWeek()
	n, ok := map[string]int{
		"year": t.Year(), "month": int(t.Month()), "day": t.Day(), "week": week, "ordinalDay": t.YearDay(), "hour": t.Hour(), "minute": t.Minute(),
		"second": t.Second(), "microsecond": t.Nanosecond() / 1000, "nanosecond": t.Nanosecond(), "offsetMinutes": m.Offset / 60,
		"epochSeconds": int(m.Seconds), "epochMillis": int(t.UnixMilli()),
	}[key]
	switch {
	case ok:
		return int64(n)
	case key == "timezone":
		return cmp.Or(m.Zone, t.Format("Z07:00"))
	}
	panic(unsupported("the field %s", key))
}

// truncate goes back to the start of a unit.
func (m Moment) truncate(unit string) Moment {
	t := m.Time()
	parts, kept := []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()}, slices.Index(Units, unit)+1
	if kept == 0 {
		panic(unsupported("the unit %s", unit))
	}
	copy(parts[kept:], []int{0, 1, 1, 0, 0, 0}[kept:])
	return MomentOf(m.Kind, at(t, time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, time.UTC)))
}

// Units are those of truncation that the reference knows.
var Units = []string{"year", "month", "day", "hour", "minute", "second"}

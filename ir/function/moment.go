package function

import (
	"strings"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A moment is a temporal value of any kind, as its calendar and its clock show it. A part that its kind lacks is zero.
// Each function is written once, for moments, and the parts that it does not use cost nothing.
type moment struct {
	// time is in nanoseconds from midnight.
	date, time kernel.I64
	zone       value.Zone
}

const (
	secondsPerDay = temporal.SecondsPerDay
	nanosPerDay   = secondsPerDay * billion
)

var (
	withDay   = []abi.Kind{abi.Date, abi.Timestamp, abi.LocalDateTime, abi.DateTime}
	withClock = []abi.Kind{abi.Timestamp, abi.LocalTime, abi.Time, abi.LocalDateTime, abi.DateTime}
	withZone  = []abi.Kind{abi.Timestamp, abi.Time, abi.DateTime}
	allKinds  = append([]abi.Kind{abi.Date}, withClock...)
)

func idOf(kind abi.Kind) string { return strings.ToLower(kind.String()) }

// forKinds gives one implementation to the overloads of a function for several kinds.
func forKinds(id string, implement implementation, kinds ...abi.Kind) family {
	f := family{}
	for _, kind := range kinds {
		f[id+"_"+idOf(kind)] = implement
	}
	return f
}

var moments = join(
	forKinds("localtime", convertTo(abi.LocalTime), withClock...),
	forKinds("time", convertTo(abi.Time), withClock...),
	forKinds("localdatetime", convertTo(abi.LocalDateTime), withDay...),
	forKinds("as_datetime", convertTo(abi.DateTime), withDay...),
	forKinds("zone_of", func(c Call) value.Value { return value.Int(codeOf(c.Env, c.Args[0], c.Args[0].Kind())) }, allKinds...),
	shifts(abi.Timestamp, abi.DateTime, "_nanos"), shifts(abi.LocalTime, abi.LocalTime, ""), shifts(abi.Time, abi.Time, ""),
	shifts(abi.LocalDateTime, abi.LocalDateTime, ""), shifts(abi.DateTime, abi.DateTime, ""),
	family{
		"now": func(c Call) value.Value { return asTimestamp(now(c.Env)) },
		"instant": func(c Call) value.Value {
			seconds, nanos := c.Instant(c.Args[0], abi.DateTime)
			return value.Composite(abi.DateTime, seconds, nanos, c.B.I64(0), c.B.I64(0))
		},
		"datetime_epoch": func(c Call) value.Value {
			carried, nanos := value.FloorDivide(c.Args[1].Int(), billion)
			seconds := add(c.Env, c.Args[0].Int(), carried)
			checkDate(c.Env, seconds.Over(secondsPerDay))
			return value.Composite(abi.DateTime, seconds, nanos, c.B.I64(0), c.B.I64(0))
		},
		"localtime_parts": func(c Call) value.Value {
			return value.Composite(abi.LocalTime, timeOfDay(c.Env, c.Args[0].Int(), c.Args[1].Int(), c.Args[2].Int(), c.Args[3].Int(), billion))
		},
		"localdatetime_parts": func(c Call) value.Value {
			return moment{date: c.Args[0].Int(), time: c.moment(1).time}.as(abi.LocalDateTime)
		},
		"zoned_datetime": func(c Call) value.Value {
			from, to := zonesOf(c)
			m := c.moment(0)
			m.zone = from
			return m.showIn(c.Env, to).as(abi.DateTime)
		},
		"zoned_time": func(c Call) value.Value {
			// A time of day has no date to go by, so a named zone has the offset that it has now.
			offsetOf := func(z value.Zone) kernel.I64 {
				z.Number = kernel.Select(z.Offset.Is(temporal.UnknownOffset), z.Number, z.Number.Like(0))
				if c.IsNamed(z).IsFalse() {
					return z.Offset
				}
				return c.ZoneAt(z, now(c.Env).Over(microsPerSecond)).Offset
			}
			from, to := zonesOf(c)
			offset := offsetOf(to)
			_, time := value.FloorDivide(c.moment(0).time.Add(offset.Sub(offsetOf(from)).Times(billion)), nanosPerDay)
			return moment{time: time, zone: value.Zone{Offset: offset}}.as(abi.Time)
		},
	},
)

func now(e *value.Env) kernel.I64 {
	return e.G.Binding(abi.Binding{Kind: abi.Clock}).Named("the clock").U64().I64()
}

func utc(b *kernel.Builder) value.Zone { return value.Zone{Offset: b.I64(0), Number: b.I64(0)} }

func (c Call) moment(i int) moment { return momentOf(c.Env, c.Args[i], c.Args[i].Kind()) }

// momentOf reads a value that is known to be of a kind.
func momentOf(e *value.Env, v value.Value, kind abi.Kind) moment {
	m := moment{e.B.I64(0), e.B.I64(0), utc(e.B)}
	switch kind {
	case abi.Date:
		m.date = v.Int()
		return m
	case abi.Timestamp:
		m.date, m.time = value.FloorDivide(v.Int(), microsPerDay)
		m.time = m.time.Times(1000)
		return m
	default:
	}
	switch words := e.Words(v, kind); kind {
	case abi.LocalTime:
		m.time = words[0]
	case abi.Time:
		m.time, m.zone.Offset = words[0].Add(words[1].Times(billion)), words[1]
	case abi.LocalDateTime:
		m = momentAt(words[0], words[1], m.zone)
	default:
		m = momentAt(words[0], words[1], value.Zone{Offset: words[2], Number: words[3]})
	}
	return m
}

// momentAt shows an instant in a zone that has its offset for it.
func momentAt(seconds, nanos kernel.I64, zone value.Zone) moment {
	date, inDay := value.FloorDivide(seconds.Add(zone.Offset), secondsPerDay)
	return moment{date, inDay.Times(billion).Add(nanos), zone}
}

// local counts the seconds from 1970 on the moment's own clock.
func (m moment) local() (seconds, nanos kernel.I64) {
	seconds, nanos = value.FloorDivide(m.time, billion)
	return m.date.Times(secondsPerDay).Add(seconds), nanos
}

// instant takes a moment whose offset is at most a preference, if its zone is named.
func (m moment) instant(e *value.Env) (seconds, nanos kernel.I64) {
	seconds, nanos = m.local()
	return e.Resolve(m.zone, seconds), nanos
}

func (m moment) showIn(e *value.Env, zone value.Zone) moment {
	seconds, nanos := m.instant(e)
	return momentAt(seconds, nanos, e.ZoneAt(zone, seconds))
}

func (m moment) as(kind abi.Kind) value.Value {
	switch kind {
	case abi.LocalTime:
		return value.Composite(kind, m.time)
	case abi.Time:
		return value.Composite(kind, m.time.Sub(m.zone.Offset.Times(billion)), m.zone.Offset)
	default:
	}
	seconds, nanos := m.local()
	if kind == abi.LocalDateTime {
		return value.Composite(kind, seconds, nanos)
	}
	return value.Composite(kind, seconds.Sub(m.zone.Offset), nanos, m.zone.Offset, m.zone.Number)
}

func convertTo(kind abi.Kind) implementation {
	return func(c Call) value.Value {
		if c.Args[0].Kind() == kind {
			return c.Args[0]
		}
		return c.moment(0).as(kind)
	}
}

// codeOf is temporal.Zone.Code, for a value that is known to be of a kind.
func codeOf(e *value.Env, v value.Value, kind abi.Kind) kernel.I64 {
	if kind == abi.Date || kind == abi.LocalTime || kind == abi.LocalDateTime {
		return e.B.I64(temporal.NoZone.Code())
	}
	return code(momentOf(e, v, kind).zone)
}

func code(z value.Zone) kernel.I64 { return z.Number.Shl(temporal.ZoneShift).Add(z.Offset) }

// eitherZone returns the zone of a code, or that of another if it is none, or else UTC.
func eitherZone(first, second kernel.I64) value.Zone {
	none := temporal.NoZone.Code()
	chosen := kernel.Select(first.IsNot(none), first, kernel.Select(second.IsNot(none), second, second.Like(0)))
	number := chosen.Plus(1 << (temporal.ZoneShift - 1)).Shr(temporal.ZoneShift)
	return value.Zone{Offset: chosen.Sub(number.Shl(temporal.ZoneShift)), Number: number}
}

// zonesOf reads the codes in the second and the third argument, each of which stands in for the other.
func zonesOf(c Call) (from, to value.Zone) {
	return eitherZone(c.Args[1].Int(), c.Args[2].Int()), eitherZone(c.Args[2].Int(), c.Args[1].Int())
}

func shifts(kind, result abi.Kind, suffix string) family {
	move := func(back bool) implementation {
		return func(c Call) value.Value {
			switch m := c.moment(0); {
			case result == abi.LocalTime || result == abi.Time:
				return m.aroundTheClock(intervalOf(c.Env, c.Args[1]), back).as(result)
			case back:
				return m.plus(c.Env, oppositeOf(c.Env, c.Args[1])).as(result)
			default:
				return m.plus(c.Env, intervalOf(c.Env, c.Args[1])).as(result)
			}
		}
	}
	return family{
		"add_" + idOf(kind) + "_interval" + suffix:      move(false),
		"add_interval_" + idOf(kind) + suffix:           swapped(move(false)),
		"subtract_" + idOf(kind) + "_interval" + suffix: move(true),
	}
}

// aroundTheClock moves a time of day, which ignores months and days.
func (m moment) aroundTheClock(by interval, back bool) moment {
	_, micros := value.FloorDivide(by.micros, microsPerDay)
	_, m.time = value.FloorDivide(m.time.Add(negatedIf(m.time.Builder().Bool(back), micros.Times(1000).Add(by.nanos))), nanosPerDay)
	return m
}

// plus adds months and days on the calendar, and then the rest as time that passes. Across a change of the clocks, a
// day therefore differs from 24 hours.
func (m moment) plus(e *value.Env, by interval) moment {
	m.date = shiftDate(e, m.date, by.months, by.days)
	seconds, nanos := m.instant(e)
	whole, micros := value.FloorDivide(by.micros, microsPerSecond)
	carried, nanos := value.FloorDivide(nanos.Add(micros.Times(1000)).Add(by.nanos), billion)
	seconds = seconds.Add(whole).Add(carried)
	m = momentAt(seconds, nanos, e.ZoneAt(m.zone, seconds))
	checkDate(e, m.date)
	return m
}

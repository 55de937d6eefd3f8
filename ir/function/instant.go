package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var instants = family{
	"date_date":      itself,
	"date_string":    func(c Call) value.Value { return asDate(parseDate(c.Env, c.Args[0].Str())) },
	"date_timestamp": func(c Call) value.Value { return asDate(dateOf(c.Args[0])) },
	"date_calendar":  periodDate(1),
	"date_quarter":   periodDate(3),
	"date_ordinal": func(c Call) value.Value {
		return asDate(dateInPeriod(c.Env, c.Args[0].Int(), c.B.I64(1), c.B.I64(12), c.Args[1].Int()))
	},
	"date_week": func(c Call) value.Value {
		return asDate(dateInWeek(c.Env, c.Args[0].Int(), c.Args[1].Int(), c.Args[2].Int()))
	},

	"datetime_timestamp": itself,
	"datetime_string":    func(c Call) value.Value { return asTimestamp(parseTimestamp(c.Env, c.Args[0].Str())) },
	"datetime_micros":    func(c Call) value.Value { return asTimestamp(c.Args[0].Int()) },
	"datetime_date":      func(c Call) value.Value { return asTimestamp(timestampOn(c.Env, c.Args[0].Int(), c.B.I64(0))) },
	"datetime_parts": func(c Call) value.Value {
		time := timeOfDay(c.Env, c.Args[1].Int(), c.Args[2].Int(), c.Args[3].Int(), c.Args[4].Int())
		return asTimestamp(timestampOn(c.Env, c.Args[0].Int(), time))
	},

	"add_date_interval":           advance(intervalOf),
	"add_interval_date":           swapped(advance(intervalOf)),
	"subtract_date_interval":      advance(oppositeOf),
	"add_timestamp_interval":      advance(intervalOf),
	"add_interval_timestamp":      swapped(advance(intervalOf)),
	"subtract_timestamp_interval": advance(oppositeOf),

	"duration_between": difference(func(e *value.Env, from, to kernel.I64) interval {
		months := monthsBetween(e, from, to)
		rest := to.Sub(shiftTimestamp(e, from, interval{months, e.B.I64(0), e.B.I64(0)}))
		days := rest.Over(microsPerDay)
		return interval{months, days, rest.Sub(days.Times(microsPerDay))}
	}),
	"duration_in_months": difference(func(e *value.Env, from, to kernel.I64) interval {
		return interval{monthsBetween(e, from, to), e.B.I64(0), e.B.I64(0)}
	}),
	"duration_in_days": difference(func(e *value.Env, from, to kernel.I64) interval {
		return interval{e.B.I64(0), subtract(e, to, from).Over(microsPerDay), e.B.I64(0)}
	}),
	"duration_in_seconds": difference(func(e *value.Env, from, to kernel.I64) interval {
		return interval{e.B.I64(0), e.B.I64(0), subtract(e, to, from)}
	}),
}

func asDate(days kernel.I64) value.Value { return value.Of(abi.Of(abi.Date), days.U64()) }

func asTimestamp(micros kernel.I64) value.Value { return value.Of(abi.Of(abi.Timestamp), micros.U64()) }

// dateOf takes a DATE or a TIMESTAMP.
func dateOf(v value.Value) kernel.I64 {
	if v.Kind() == abi.Date {
		return v.Int()
	}
	date, _ := floorDivide(v.Int(), microsPerDay)
	return date
}

func periodDate(months int64) implementation {
	return func(c Call) value.Value {
		return asDate(dateInPeriod(c.Env, c.Args[0].Int(), c.Args[1].Int(), c.B.I64(months), c.Args[2].Int()))
	}
}

func timeOfDay(e *value.Env, hour, minute, second, micros kernel.I64) (time kernel.I64) {
	e.Routine("time_of_day", kernel.Refs{&hour, &minute, &second, &micros}, kernel.Refs{&time}, func(*kernel.Label) {
		checkPart(e, hour, 0, 23, "hour")
		checkPart(e, minute, 0, 59, "minute")
		checkPart(e, second, 0, 59, "second")
		checkPart(e, micros, 0, microsPerSecond-1, "fraction of the second")
		time.Set(hour.Times(60).Add(minute).Times(60).Add(second).Times(microsPerSecond).Add(micros))
	})
	return time
}

// timestampOn returns the instant at a time of day. It takes only the dates that fit whole.
func timestampOn(e *value.Env, date, time kernel.I64) kernel.I64 {
	const days = math.MaxInt64 / microsPerDay
	e.FailIf(date.Within(-days, days-1).Not(), abi.FaultUnsupported, "a timestamp cannot be over 292,000 years from 1970")
	return date.Times(microsPerDay).Add(time)
}

func shiftTimestamp(e *value.Env, timestamp kernel.I64, by interval) (shifted kernel.I64) {
	e.Routine("shift_timestamp", append(by.refs(), &timestamp), kernel.Refs{&shifted}, func(*kernel.Label) {
		date, time := floorDivide(timestamp, microsPerDay)
		shifted.Set(add(e, timestampOn(e, shiftDate(e, date, by.months, by.days), time), by.micros))
	})
	return shifted
}

// advance moves a date or a timestamp by what read makes of an interval.
func advance(read func(*value.Env, value.Value) interval) implementation {
	return func(c Call) value.Value {
		start, by := c.Args[0], read(c.Env, c.Args[1])
		if start.Kind() == abi.Timestamp {
			return asTimestamp(shiftTimestamp(c.Env, start.Int(), by))
		}
		return asDate(shiftDate(c.Env, start.Int(), by.months, add(c.Env, by.days, by.micros.Over(microsPerDay))))
	}
}

func difference(measure func(e *value.Env, from, to kernel.I64) interval) implementation {
	return func(c Call) value.Value { return measure(c.Env, c.Args[0].Int(), c.Args[1].Int()).value(c.Env) }
}

// monthsBetween counts a month once the same day and time of it are reached.
func monthsBetween(e *value.Env, from, to kernel.I64) (months kernel.I64) {
	e.Routine("months_between", kernel.Refs{&from, &to}, kernel.Refs{&months}, func(*kernel.Label) {
		split := func(timestamp kernel.I64) (month, micros kernel.I64) {
			date, time := floorDivide(timestamp, microsPerDay)
			month, before := monthOf(e, date)
			return month, before.Times(microsPerDay).Add(time)
		}
		first, intoFirst := split(from.Min(to))
		last, intoLast := split(from.Max(to))
		months.Set(negatedIf(to.Lt(from), last.Sub(first).Sub(intoLast.Lt(intoFirst).U64().I64())))
	})
	return months
}

package function

import (
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var instants = join(forKinds("date", func(c Call) value.Value { return asDate(c.moment(0).date) }, withDay...), family{
	"date_calendar": periodDate(1),
	"date_quarter":  periodDate(3),
	"date_ordinal": func(c Call) value.Value {
		return asDate(dateInPeriod(c.Env, c.Args[0].Int(), c.B.I64(1), c.B.I64(12), c.Args[1].Int()))
	},
	"date_week": func(c Call) value.Value {
		return asDate(dateInWeek(c.Env, c.Args[0].Int(), c.Args[1].Int(), c.Args[2].Int()))
	},

	"datetime_timestamp": itself,
	"datetime_micros":    func(c Call) value.Value { return asTimestamp(c.Args[0].Int()) },
	"datetime_date":      func(c Call) value.Value { return asTimestamp(timestampOn(c.Env, c.Args[0].Int(), c.B.I64(0))) },
	"datetime_parts": func(c Call) value.Value {
		time := timeOfDay(c.Env, c.Args[1].Int(), c.Args[2].Int(), c.Args[3].Int(), c.Args[4].Int(), microsPerSecond)
		return asTimestamp(timestampOn(c.Env, c.Args[0].Int(), time))
	},

	"add_date_interval":           advance(intervalOf),
	"add_interval_date":           swapped(advance(intervalOf)),
	"subtract_date_interval":      advance(oppositeOf),
	"add_timestamp_interval":      advance(intervalOf),
	"add_interval_timestamp":      swapped(advance(intervalOf)),
	"subtract_timestamp_interval": advance(oppositeOf),
})

func asDate(days kernel.I64) value.Value { return value.Of(abi.Of(abi.Date), days.U64()) }

func asTimestamp(micros kernel.I64) value.Value { return value.Of(abi.Of(abi.Timestamp), micros.U64()) }

func periodDate(months int64) implementation {
	return func(c Call) value.Value {
		return asDate(dateInPeriod(c.Env, c.Args[0].Int(), c.Args[1].Int(), c.B.I64(months), c.Args[2].Int()))
	}
}

// timeOfDay counts in units of which a second has so many.
func timeOfDay(e *value.Env, hour, minute, second, fraction kernel.I64, perSecond int64) (time kernel.I64) {
	e.Routine(map[int64]string{microsPerSecond: "time_of_day", billion: "nanos_of_day"}[perSecond], kernel.Refs{&hour, &minute, &second, &fraction}, kernel.Refs{&time}, func(*kernel.Label) {
		checkPart(e, hour, 0, 23, "hour")
		checkPart(e, minute, 0, 59, "minute")
		checkPart(e, second, 0, 59, "second")
		checkPart(e, fraction, 0, perSecond-1, "fraction of the second")
		time.Set(hour.Times(60).Add(minute).Times(60).Add(second).Times(perSecond).Add(fraction))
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
	e.Routine("shift_timestamp", kernel.Refs{&by.months, &by.days, &by.micros, &timestamp}, kernel.Refs{&shifted}, func(*kernel.Label) {
		date, time := value.FloorDivide(timestamp, microsPerDay)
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

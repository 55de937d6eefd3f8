package function

import (
	"maps"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var dateFields = ofDates(map[string]func(e *value.Env, date kernel.I64) kernel.I64{
	"year":      yearOf,
	"week_year": func(e *value.Env, date kernel.I64) kernel.I64 { return yearOf(e, thursdayOf(date)) },
	"quarter": func(e *value.Env, date kernel.I64) kernel.I64 {
		_, months := periodOf(e, date, 12)
		return months.Over(3).Plus(1)
	},
	"month": func(e *value.Env, date kernel.I64) kernel.I64 {
		_, months := periodOf(e, date, 12)
		return months.Plus(1)
	},
	"week": func(e *value.Env, date kernel.I64) kernel.I64 {
		return daysIntoPeriod(e, thursdayOf(date), 12).Over(7).Plus(1)
	},
	"day": func(e *value.Env, date kernel.I64) kernel.I64 {
		_, before := monthOf(e, date)
		return before.Plus(1)
	},
	"ordinal_day":    func(e *value.Env, date kernel.I64) kernel.I64 { return daysIntoPeriod(e, date, 12).Plus(1) },
	"day_of_quarter": func(e *value.Env, date kernel.I64) kernel.I64 { return daysIntoPeriod(e, date, 3).Plus(1) },
	"day_of_week":    func(_ *value.Env, date kernel.I64) kernel.I64 { return daysIntoWeek(date).Plus(1) },
})

func yearOf(e *value.Env, date kernel.I64) kernel.I64 {
	year, _ := periodOf(e, date, 12)
	return year
}

// ofDates gives each field to the kinds that have a day.
func ofDates(fields map[string]func(e *value.Env, date kernel.I64) kernel.I64) family {
	f := family{}
	for name, field := range fields {
		maps.Copy(f, forKinds(name, func(c Call) value.Value { return value.Int(field(c.Env, c.moment(0).date)) }, withDay...))
	}
	return f
}

var timeFields = join(
	ofClocks("hour", nanosPerDay, 3600*billion), ofClocks("minute", 3600*billion, 60*billion), ofClocks("second", 60*billion, billion),
	ofClocks("millisecond", billion, 1e6), ofClocks("microsecond", billion, 1000), ofClocks("nanosecond", billion, 1),
	family{
		"epoch_seconds_timestamp": ofTimestamp(floorOver(microsPerSecond)),
		"epoch_millis_timestamp":  ofTimestamp(floorOver(1000)),
		"epoch_seconds_datetime": func(c Call) value.Value {
			seconds, _ := c.Instant(c.Args[0], abi.DateTime)
			return value.Int(seconds)
		},
		"epoch_millis_datetime": func(c Call) value.Value {
			seconds, nanos := c.Instant(c.Args[0], abi.DateTime)
			return value.Int(add(c.Env, multiply(c.Env, seconds, c.B.I64(1000)), nanos.Over(1e6)))
		},
	},
)

// ofClocks gives the kinds that have a time of day a field that counts units within a period, both in nanoseconds.
func ofClocks(name string, period, unit int64) family {
	f := forKinds(name, field(func(c Call) kernel.I64 { return c.moment(0).time }, []step{remainder(period), over(unit)}), withClock...)
	f[name+"_timestamp"] = ofTimestamp(modulus(period/1000), over(max(unit/1000, 1)), times(max(1000/unit, 1)))
	return f
}

var zoneFields = join(
	forKinds("offset_seconds", func(c Call) value.Value { return value.Int(c.moment(0).zone.Offset) }, withZone...),
	forKinds("offset_minutes", func(c Call) value.Value { return value.Int(c.moment(0).zone.Offset.Over(60)) }, withZone...),
	forKinds("offset", func(c Call) value.Value { return formatOffset(c.Env, c.moment(0).zone.Offset) }, withZone...),
	forKinds("timezone", func(c Call) value.Value {
		zone, text := c.moment(0).zone, c.B.U64(0).Var()
		c.B.IfElse(c.IsNamed(zone), func() { text.Set(c.ZoneName(zone.Number).Addr) }, func() { text.Set(formatOffset(c.Env, zone.Offset).Bits) })
		return value.Str{Addr: text}.Value()
	}, withZone...),
)

var intervalFields = family{
	"years_interval":             ofMonths(over(12)),
	"quarters_interval":          ofMonths(over(3)),
	"months_interval":            ofMonths(),
	"quarters_of_year_interval":  ofMonths(over(3), remainder(4)),
	"months_of_year_interval":    ofMonths(remainder(12)),
	"months_of_quarter_interval": ofMonths(remainder(3)),

	"weeks_interval":        ofDays(over(7)),
	"days_interval":         ofDays(),
	"days_of_week_interval": ofDays(remainder(7)),

	"hours_interval":                  ofMicros(floorOver(microsPerSecond), over(3600)),
	"minutes_interval":                ofMicros(floorOver(microsPerSecond), over(60)),
	"seconds_interval":                ofMicros(floorOver(microsPerSecond)),
	"milliseconds_interval":           ofMicros(floorOver(1000)),
	"microseconds_interval":           ofMicros(),
	"nanoseconds_interval":            withNanos(ofMicros(checkedTimes(1000)), add),
	"minutes_of_hour_interval":        ofMicros(floorOver(microsPerSecond), over(60), remainder(60)),
	"seconds_of_minute_interval":      ofMicros(floorOver(microsPerSecond), remainder(60)),
	"milliseconds_of_second_interval": ofMicros(modulus(microsPerSecond), over(1000)),
	"microseconds_of_second_interval": ofMicros(modulus(microsPerSecond)),
	"nanoseconds_of_second_interval":  withNanos(ofMicros(modulus(microsPerSecond), times(1000)), func(_ *value.Env, x, y kernel.I64) kernel.I64 { return x.Add(y) }),
}

// A step is one operation on the way from a stored number to a field.
type step func(e *value.Env, n kernel.I64) kernel.I64

// over and remainder round towards zero, and floorOver and modulus down.
func over(by int64) step { return func(_ *value.Env, n kernel.I64) kernel.I64 { return n.Over(by) } }

func remainder(by int64) step {
	return func(_ *value.Env, n kernel.I64) kernel.I64 { return n.Rem(n.Like(by)) }
}

func floorOver(by int64) step {
	return func(_ *value.Env, n kernel.I64) kernel.I64 {
		quotient, _ := value.FloorDivide(n, by)
		return quotient
	}
}

func modulus(by int64) step {
	return func(_ *value.Env, n kernel.I64) kernel.I64 {
		_, rest := value.FloorDivide(n, by)
		return rest
	}
}

func times(by int64) step { return func(_ *value.Env, n kernel.I64) kernel.I64 { return n.Times(by) } }

func checkedTimes(by int64) step {
	return func(e *value.Env, n kernel.I64) kernel.I64 { return multiply(e, n, n.Like(by)) }
}

func field(stored func(Call) kernel.I64, steps []step) implementation {
	return func(c Call) value.Value {
		n := stored(c)
		for _, apply := range steps {
			n = apply(c.Env, n)
		}
		return value.Int(n)
	}
}

func ofTimestamp(steps ...step) implementation {
	return field(func(c Call) kernel.I64 { return c.Args[0].Int() }, steps)
}

func ofMonths(steps ...step) implementation {
	return field(func(c Call) kernel.I64 { return intervalOf(c.Env, c.Args[0]).months }, steps)
}

func ofDays(steps ...step) implementation {
	return field(func(c Call) kernel.I64 { return intervalOf(c.Env, c.Args[0]).days }, steps)
}

func ofMicros(steps ...step) implementation {
	return field(func(c Call) kernel.I64 { return intervalOf(c.Env, c.Args[0]).micros }, steps)
}

// withNanos adds those of an interval to a field.
func withNanos(coarse implementation, plus func(e *value.Env, x, y kernel.I64) kernel.I64) implementation {
	return func(c Call) value.Value {
		if !c.Repertoire.Nanos {
			return coarse(c)
		}
		return value.Int(plus(c.Env, coarse(c).Int(), intervalOf(c.Env, c.Args[0]).nanos))
	}
}

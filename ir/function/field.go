package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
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

// ofDates gives each field to dates and to timestamps.
func ofDates(fields map[string]func(e *value.Env, date kernel.I64) kernel.I64) family {
	f := family{}
	for name, field := range fields {
		implement := func(c Call) value.Value { return value.Int(field(c.Env, dateOf(c.Args[0]))) }
		f[name+"_date"], f[name+"_timestamp"] = implement, implement
	}
	return f
}

var timeFields = family{
	"hour_timestamp":          ofTimestamp(modulus(microsPerDay), over(microsPerHour)),
	"minute_timestamp":        ofTimestamp(modulus(microsPerHour), over(microsPerMinute)),
	"second_timestamp":        ofTimestamp(modulus(microsPerMinute), over(microsPerSecond)),
	"millisecond_timestamp":   ofTimestamp(modulus(microsPerSecond), over(1000)),
	"microsecond_timestamp":   ofTimestamp(modulus(microsPerSecond)),
	"nanosecond_timestamp":    ofTimestamp(modulus(microsPerSecond), times(1000)),
	"epoch_seconds_timestamp": ofTimestamp(floorOver(microsPerSecond)),
	"epoch_millis_timestamp":  ofTimestamp(floorOver(1000)),
}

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
	"nanoseconds_interval":            ofMicros(checkedTimes(1000)),
	"minutes_of_hour_interval":        ofMicros(floorOver(microsPerSecond), over(60), remainder(60)),
	"seconds_of_minute_interval":      ofMicros(floorOver(microsPerSecond), remainder(60)),
	"milliseconds_of_second_interval": ofMicros(modulus(microsPerSecond), over(1000)),
	"microseconds_of_second_interval": ofMicros(modulus(microsPerSecond)),
	"nanoseconds_of_second_interval":  ofMicros(modulus(microsPerSecond), times(1000)),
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
		quotient, _ := floorDivide(n, by)
		return quotient
	}
}

func modulus(by int64) step {
	return func(_ *value.Env, n kernel.I64) kernel.I64 {
		_, rest := floorDivide(n, by)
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

package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

// The Internal functions that build temporal values from positional parts.
const (
	CalendarDate   = "calendar date"
	WeekDate       = "week date"
	OrdinalDate    = "ordinal date"
	QuarterDate    = "quarter date"
	TimestampAt    = "timestamp at"
	EpochTimestamp = "epoch timestamp"
	IntervalOf     = "interval of"
)

// A part out of its range, a string in no ISO 8601 form, a zone other than UTC and a fraction of a microsecond all
// fail at run time.
var temporals = []*Function{
	{
		Name: "date", Example: "date({year: 2015, week: 30, dayOfWeek: 2}) = date('2015-07-21')",
		Help: "Makes a date from an ISO 8601 string, a timestamp, or a map of its parts.",
		Overloads: []Overload{
			// The forms are 2015-07-21, 2015-07, 2015-W30-2, 2015-W30, 2015-202 and 2015, each also without dashes.
			failing("date_string", aDate, abi.String),
			on("date_date", aDate, abi.Date),
			on("date_timestamp", aDate, abi.Timestamp),
		},
	},
	{
		Name: "datetime", Example: "datetime({year: 1970, month: 1, day: 2, hour: 3}) = datetime('1970-01-02T03:00Z')",
		Help: "Makes a timestamp in UTC from an ISO 8601 string, a date, or a map of its parts.",
		Overloads: []Overload{
			// A date, then optionally T and 21, 21:40, 21:40:32 or 21:40:32.142, also without colons, and a zone.
			failing("datetime_string", aTimestamp, abi.String),
			on("datetime_timestamp", aTimestamp, abi.Timestamp),
			failing("datetime_date", aTimestamp, abi.Date),
		},
	},
	{
		Name: "duration", Example: "duration({weeks: 2, hours: 1.5}) = duration('P14DT1H30M')",
		Help: "Makes an interval from an ISO 8601 string or a map of its parts.",
		Overloads: []Overload{
			// P1Y2M3W4DT5H6M7S, whose numbers may have a sign and a fraction, or P0001-02-03T04:05:06.789.
			failing("duration_string", anInterval, abi.String),
			on("duration_interval", anInterval, abi.Interval),
		},
	},
	{
		Name: "date.truncate", Example: "date.truncate('month', date('2015-07-21'), {day: 2}) = date('2015-07-02')",
		Help: "Goes back to the start of a unit from 'millennium' to 'day', then sets the parts in an optional map.",
	},
	{
		Name: "datetime.truncate", Example: "datetime.truncate('hour', datetime('2015-07-21T21:40Z')).minute = 0",
		Help: "Goes back to the start of a unit from 'millennium' to 'microsecond', then sets the parts in an optional map.",
	},
	{
		Name: "datetime.fromEpoch", Example: "datetime.fromEpoch(60, 0) = datetime('1970-01-01T00:01Z')",
		Help: "Makes a timestamp from seconds and nanoseconds since 1970. The latter must be written as whole microseconds.",
	},
	{
		Name: "datetime.fromEpochMillis", Example: "datetime.fromEpochMillis(1000).second = 1",
		Help: "Makes a timestamp from milliseconds since 1970.",
	},
	difference("between", failing, "duration_between", "P1M1D", "in whole months, then whole days, then the rest"),
	difference("inMonths", on, "duration_in_months", "P1M", "in whole months"),
	difference("inDays", failing, "duration_in_days", "P32D", "in whole days"),
	difference("inSeconds", failing, "duration_in_seconds", "PT768H", "in seconds and their fraction"),
	{
		Name: CalendarDate, Form: Internal, Help: "Makes a date from a year, a month and a day.",
		Overloads: []Overload{failing("date_calendar", aDate, abi.Int64, abi.Int64, abi.Int64)},
	},
	{
		Name: WeekDate, Form: Internal, Help: "Makes a date from an ISO week year, a week, and a day from Monday, 1.",
		Overloads: []Overload{failing("date_week", aDate, abi.Int64, abi.Int64, abi.Int64)},
	},
	{
		Name: OrdinalDate, Form: Internal, Help: "Makes a date from a year and a day of it, from 1.",
		Overloads: []Overload{failing("date_ordinal", aDate, abi.Int64, abi.Int64)},
	},
	{
		Name: QuarterDate, Form: Internal, Help: "Makes a date from a year, a quarter, and a day of it, from 1.",
		Overloads: []Overload{failing("date_quarter", aDate, abi.Int64, abi.Int64, abi.Int64)},
	},
	{
		Name: TimestampAt, Form: Internal, Help: "Makes a timestamp from a date, an hour, a minute, a second and a microsecond.",
		Overloads: []Overload{failing("datetime_parts", aTimestamp, abi.Date, abi.Int64, abi.Int64, abi.Int64, abi.Int64)},
	},
	{
		Name: EpochTimestamp, Form: Internal, Help: "Makes a timestamp from microseconds since 1970.",
		Overloads: []Overload{on("datetime_micros", aTimestamp, abi.Int64)},
	},
	{
		Name: IntervalOf, Form: Internal, Help: "Makes an interval from months, days and microseconds.",
		Overloads: []Overload{
			on("duration_ints", anInterval, abi.Int64, abi.Int64, abi.Int64),
			// The fraction of the months goes to the days, at 30.436875 each, and then that of the days to the
			// microseconds. Those count as whole within half a nanosecond, plus the noise of the floats.
			failing("duration_floats", anInterval, abi.Double, abi.Double, abi.Double),
		},
	},
}

// difference declares a function of two timestamps. The checker converts dates.
func difference(name string, declare declaration, id, example, how string) *Function {
	return &Function{
		Name:      "duration." + name,
		Help:      "Gives the interval from one date or timestamp to another, " + how + ", counted towards zero.",
		Example:   "duration." + name + "(date('2015-01-01'), date('2015-02-02')) = duration('" + example + "')",
		Overloads: []Overload{declare(id, anInterval, abi.Timestamp, abi.Timestamp)},
	}
}

var fields = []*Function{
	dateField("year", "year", "2015", "The year."),
	dateField("quarter", "quarter", "3", "The quarter, from 1."),
	dateField("month", "month", "7", "The month, from 1."),
	dateField("week", "week", "30", "The ISO week, from 1."),
	dateField("weekYear", "week_year", "2015", "The year that the ISO week belongs to."),
	dateField("day", "day", "21", "The day of the month, from 1."),
	dateField("ordinalDay", "ordinal_day", "202", "The day of the year, from 1."),
	dateField("dayOfQuarter", "day_of_quarter", "21", "The day of the quarter, from 1.", "quarterDay"),
	dateField("dayOfWeek", "day_of_week", "2", "The day of the week, from Monday, 1.", "weekDay"),

	timeField("hour", "hour", "21", "The hour."),
	timeField("minute", "minute", "40", "The minute."),
	timeField("second", "second", "32", "The second."),
	timeField("millisecond", "millisecond", "142", "The fraction of the second, in milliseconds."),
	timeField("microsecond", "microsecond", "142000", "The fraction of the second, in microseconds."),
	timeField("nanosecond", "nanosecond", "142000000", "The fraction of the second, in nanoseconds."),
	timeField("epochSeconds", "epoch_seconds", "1437514832", "The seconds since 1970, rounded down."),
	timeField("epochMillis", "epoch_millis", "1437514832142", "The milliseconds since 1970, rounded down."),

	// An interval keeps its months, its days and its time apart. The time is whole seconds, rounded down, and a
	// fraction that is never negative. Every other division is towards zero.
	intervalField("years", "years", "1", "The months, in whole years."),
	intervalField("quarters", "quarters", "5", "The months, in whole quarters."),
	intervalField("months", "months", "16", "The months."),
	intervalField("weeks", "weeks", "1", "The days, in whole weeks."),
	intervalField("days", "days", "10", "The days."),
	intervalField("hours", "hours", "1", "The time, in whole hours."),
	intervalField("minutes", "minutes", "62", "The time, in whole minutes."),
	intervalField("seconds", "seconds", "3723", "The time, in whole seconds."),
	intervalField("milliseconds", "milliseconds", "3723500", "The time, in whole milliseconds."),
	intervalField("microseconds", "microseconds", "3723500000", "The time, in microseconds."),
	overflowing(intervalField("nanoseconds", "nanoseconds", "3723500000000", "The time, in nanoseconds.")),
	intervalField("quartersOfYear", "quarters_of_year", "1", "The quarters beyond whole years."),
	intervalField("monthsOfYear", "months_of_year", "4", "The months beyond whole years."),
	intervalField("monthsOfQuarter", "months_of_quarter", "1", "The months beyond whole quarters."),
	intervalField("daysOfWeek", "days_of_week", "3", "The days beyond whole weeks."),
	intervalField("minutesOfHour", "minutes_of_hour", "2", "The minutes beyond whole hours."),
	intervalField("secondsOfMinute", "seconds_of_minute", "3", "The seconds beyond whole minutes."),
	intervalField("millisecondsOfSecond", "milliseconds_of_second", "500", "The fraction of the second, in milliseconds."),
	intervalField("microsecondsOfSecond", "microseconds_of_second", "500000", "The fraction of the second, in microseconds."),
	intervalField("nanosecondsOfSecond", "nanoseconds_of_second", "500000000", "The fraction of the second, in nanoseconds."),
}

func dateField(name, id, example, help string, aliases ...string) *Function {
	return &Function{
		Name: name, Aliases: aliases, Form: Field, Help: help, Example: "date('2015-07-21')." + name + " = " + example,
		Overloads: []Overload{on(id+"_date", anInt, abi.Date), on(id+"_timestamp", anInt, abi.Timestamp)},
	}
}

func timeField(name, id, example, help string) *Function {
	return &Function{
		Name: name, Form: Field, Help: help, Example: "datetime('2015-07-21T21:40:32.142Z')." + name + " = " + example,
		Overloads: []Overload{on(id+"_timestamp", anInt, abi.Timestamp)},
	}
}

func intervalField(name, id, example, help string) *Function {
	return &Function{
		Name: name, Form: Field, Help: help, Example: "duration('P1Y4M10DT1H2M3.5S')." + name + " = " + example,
		Overloads: []Overload{on(id+"_interval", anInt, abi.Interval)},
	}
}

// overflowing marks a field that does not fit an integer for every value.
func overflowing(field *Function) *Function {
	field.Overloads[0].Fails = true
	return field
}

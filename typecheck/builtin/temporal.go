package builtin

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The Internal functions that build temporal values from positional parts. A zone is the integer of temporal.Zone.Code.
const (
	CalendarDate   = "calendar date"
	WeekDate       = "week date"
	OrdinalDate    = "ordinal date"
	QuarterDate    = "quarter date"
	TimestampAt    = "timestamp at"
	EpochTimestamp = "epoch timestamp"
	EpochDateTime  = "epoch datetime"
	IntervalOf     = "interval of"
	TimeOfDay      = "time of day"
	DateAndTime    = "date and time"
	Zoned          = "zoned"
	ZoneOf         = "zone of"
	ZoneNamed      = "timezone"
	Now            = "now"
	Instant        = "instant"
	AsTimestamp    = "as timestamp"
	AsDateTime     = "as datetime"
)

// The kinds that have a day, and those that have a time of day.
var (
	withDay   = []abi.Kind{abi.Date, abi.Timestamp, abi.LocalDateTime, abi.DateTime}
	withClock = []abi.Kind{abi.Timestamp, abi.LocalTime, abi.Time, abi.LocalDateTime, abi.DateTime}
	withZone  = []abi.Kind{abi.Timestamp, abi.Time, abi.DateTime}
)

// each declares an overload that cannot fail for each of some kinds.
func each(id string, result Typing, kinds ...abi.Kind) (overloads []Overload) {
	for _, kind := range kinds {
		overloads = append(overloads, on(id+"_"+idOf(kind), result, kind))
	}
	return overloads
}

// constructor declares the function that makes a kind from a string, and from the parts that other kinds have.
func constructor(kind abi.Kind, from []abi.Kind, example, help string) *Function {
	name, result := idOf(kind), always(abi.Of(kind))
	return &Function{
		Name: name, Example: example, Overloads: append([]Overload{failing(name+"_string", result, abi.String)}, each(name, result, from...)...),
		Help: "Makes " + help + " from an ISO 8601 string, another temporal value, or a map of its parts. With none of those it is now.",
	}
}

// A part out of its range and a string in no ISO 8601 form fail at run time.
var temporals = slices.Concat([]*Function{
	// The forms are 2015-07-21, 2015-07, 2015-W30-2, 2015-W30, 2015-202 and 2015, each also without dashes.
	constructor(abi.Date, withDay, "date({year: 2015, week: 30, dayOfWeek: 2}) = date('2015-07-21')", "a date"),
	// The forms are 21, 21:40, 21:40:32 and 21:40:32.142, also without colons.
	constructor(abi.LocalTime, withClock, "localtime('214032').minute = 40", "a time of day"),
	constructor(abi.Time, withClock, "time('21:40+02:00') < time({hour: 21})", "a time of day with an offset"),
	constructor(abi.LocalDateTime, withDay, "localdatetime('2015-202T21:40').month = 7", "a day with a time"),
	{
		Name: "datetime", Example: "datetime({year: 2015, month: 7, timezone: 'Europe/Berlin'}).offset = '+02:00'",
		Help: "Makes an instant in a zone from an ISO 8601 string, another temporal value, or a map of its parts. With none of those it is now.",
		Overloads: slices.Concat([]Overload{failing("datetime_string", aDateTime, abi.String)}, asTimestamp,
			each("as_datetime", aDateTime, abi.LocalDateTime, abi.DateTime)),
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
	{Name: "timestamp", Example: "timestamp() = datetime().epochMillis", Help: "Gives the time of the call, in milliseconds since 1970."},
	truncation("date", "'millennium' to 'day'", "'month', date('2015-07-21'), {day: 2}) = date('2015-07-02')"),
	truncation("localtime", "'day' to 'microsecond'", "'hour', localtime('21:40')) = localtime('21')"),
	truncation("time", "'day' to 'microsecond'", "'hour', time('21:40+01:00')) = time('21+01')"),
	truncation("localdatetime", "'millennium' to 'microsecond'", "'week', localdatetime('2015-07-21T21:40')).day = 20"),
	truncation("datetime", "'millennium' to 'microsecond'", "'hour', datetime('2015-07-21T21:40Z')).minute = 0"),
	{
		Name: "datetime.fromEpoch", Example: "datetime.fromEpoch(60, 0) = datetime('1970-01-01T00:01Z')",
		Help: "Makes an instant from seconds and nanoseconds since 1970.",
	},
	{
		Name: "datetime.fromEpochMillis", Example: "datetime.fromEpochMillis(1000).second = 1",
		Help: "Makes an instant from milliseconds since 1970.",
	},
	difference("between", failing, "duration_between", "P1M1D", "in whole months, then whole days, then the rest"),
	difference("inMonths", on, "duration_in_months", "P1M", "in whole months"),
	difference("inDays", failing, "duration_in_days", "P32D", "in whole days"),
	difference("inSeconds", failing, "duration_in_seconds", "PT768H", "in seconds and their fraction"),
}, clocks("date", "localtime", "time", "localdatetime", "datetime"))

var asTimestamp = []Overload{on("datetime_timestamp", aTimestamp, abi.Timestamp), failing("datetime_date", aTimestamp, abi.Date)}

func truncation(name, units, example string) *Function {
	return &Function{
		Name: name + ".truncate", Example: name + ".truncate(" + example,
		Help: "Goes back to the start of a unit from " + units + ", then sets the parts in an optional map.",
	}
}

// clocks declares openCypher's three clocks for each function. They all show the time of the call.
func clocks(names ...string) (functions []*Function) {
	for _, name := range names {
		functions = append(functions, &Function{
			Name: name + ".statement", Aliases: []string{name + ".transaction", name + ".realtime"},
			Example: name + ".statement('UTC') = " + name + "()", Help: "Gives the time of the call, in an optional zone.",
		})
	}
	return functions
}

// Literal names the Internal function that makes a constant of a kind from its text, which must be well formed.
func Literal(kind abi.Kind) string { return idOf(kind) + " literal" }

func literals() (functions []*Function) {
	for _, kind := range append([]abi.Kind{abi.Interval, abi.Decimal}, withClock...) {
		functions = append(functions, &Function{
			Name: Literal(kind), Form: Internal, Help: "Makes a constant.",
			Overloads: []Overload{on(idOf(kind)+"_literal", always(abi.Of(kind)), abi.String)},
		})
	}
	return functions
}

func internal(name, help string, overloads ...Overload) *Function {
	return &Function{Name: name, Form: Internal, Help: help, Overloads: overloads}
}

var temporalInternals = []*Function{
	internal(Now, "Gives the time of the call.", on("now", aTimestamp)),
	internal(Instant, "Takes an instant to UTC.", on("instant", aDateTime, abi.DateTime)),
	internal(AsTimestamp, "Takes a date to its start in UTC.", asTimestamp...),
	internal(AsDateTime, "Is datetime, but never gives a TIMESTAMP.",
		append(each("as_datetime", aDateTime, withDay...), failing("datetime_string", aDateTime, abi.String))...),
	internal(EpochDateTime, "Makes an instant from seconds and nanoseconds since 1970.", failing("datetime_epoch", aDateTime, abi.Int64, abi.Int64)),
	internal(TimeOfDay, "Makes a time of day from an hour, a minute, a second and a nanosecond.",
		failing("localtime_parts", always(abi.Of(abi.LocalTime)), abi.Int64, abi.Int64, abi.Int64, abi.Int64)),
	internal(DateAndTime, "Joins a date and a time of day.", on("localdatetime_parts", always(abi.Of(abi.LocalDateTime)), abi.Date, abi.LocalTime)),
	internal(Zoned, "Takes a local value to be in one zone, and shows it in another. Either may be none, and then is the other, or UTC.",
		on("zoned_datetime", aDateTime, abi.LocalDateTime, abi.Int64, abi.Int64),
		on("zoned_time", always(abi.Of(abi.Time)), abi.LocalTime, abi.Int64, abi.Int64)),
	internal(ZoneOf, "Gives the zone of a temporal value, or none.", each("zone_of", anInt, append([]abi.Kind{abi.Date}, withClock...)...)...),
	internal(ZoneNamed, "Gives the zone that a string names.", failing("zone_named", anInt, abi.String)),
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
		Name: IntervalOf, Form: Internal, Help: "Makes an interval from months, days, microseconds and nanoseconds.",
		Overloads: []Overload{
			{
				ID: "duration_ints", Result: anInterval, Params: []abi.Kind{abi.Int64, abi.Int64, abi.Int64, abi.Int64}, Fails: true,
				Unless: func(args []*typed.Expr) bool { return args[3].Op == typed.OpInt && args[3].Int == 0 },
			},
			// The fraction of the months goes to the days, at 30.436875 each, and then that of the days to the
			// microseconds. Those count as whole within half a nanosecond, plus the noise of the floats.
			failing("duration_floats", anInterval, abi.Double, abi.Double, abi.Double, abi.Double),
		},
	},
}

// difference declares a function of two temporal values. The checker converts a date beside a TIMESTAMP.
func difference(name string, declare declaration, id, example, how string) *Function {
	overloads := []Overload{declare(id, anInterval, abi.Timestamp, abi.Timestamp)}
	if name != "inSeconds" {
		overloads = append(overloads, on(id+"_dates", anInterval, abi.Date, abi.Date))
	}
	overloads = append(overloads, failing(id+"_any", anInterval, abi.Any, abi.Any))
	return &Function{
		Name:      "duration." + name,
		Help:      "Gives the interval from one temporal value to another, " + how + ", counted towards zero.",
		Example:   "duration." + name + "(date('2015-01-01'), date('2015-02-02')) = duration('" + example + "')",
		Overloads: overloads,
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
	zonedField("epochSeconds", "1437507632", "The seconds since 1970, rounded down.", each("epoch_seconds", anInt, abi.Timestamp, abi.DateTime)),
	zonedField("epochMillis", "1437507632142", "The milliseconds since 1970, rounded down.", []Overload{
		on("epoch_millis_timestamp", anInt, abi.Timestamp), failing("epoch_millis_datetime", anInt, abi.DateTime),
	}),
	zonedField("timezone", "'Europe/Berlin'", "The name of the zone or, if it has none, the offset.", each("timezone", aString, withZone...)),
	zonedField("offset", "'+02:00'", "The offset from UTC, as text.", each("offset", aString, withZone...)),
	zonedField("offsetMinutes", "120", "The offset from UTC, in minutes.", each("offset_minutes", anInt, withZone...)),
	zonedField("offsetSeconds", "7200", "The offset from UTC, in seconds.", each("offset_seconds", anInt, withZone...)),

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
		Overloads: each(id, anInt, withDay...),
	}
}

func timeField(name, id, example, help string) *Function {
	return &Function{
		Name: name, Form: Field, Help: help, Example: "datetime('2015-07-21T21:40:32.142Z')." + name + " = " + example,
		Overloads: each(id, anInt, withClock...),
	}
}

func zonedField(name, example, help string, overloads []Overload) *Function {
	example = "datetime('2015-07-21T21:40:32.142[Europe/Berlin]')." + name + " = " + example
	return &Function{Name: name, Form: Field, Help: help, Example: example, Overloads: overloads}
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

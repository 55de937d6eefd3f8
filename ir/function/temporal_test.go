package function_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gfqlc/gfqlc/runtime"
)

const microsPerDay = 86400_000_000

var (
	dates = domainOf(rapid.Map(rapid.Int64Range(-1e6, 4e6), func(n int64) runtime.Date { return runtime.Date(n) }),
		0, -1, runtime.DateOf(2000, 2, 29), runtime.DateOf(1900, 3, 1), runtime.DateOf(2021, 1, 3), runtime.DateOf(2024, 12, 31),
		runtime.DateOf(0, 1, 1), runtime.DateOf(-1, 12, 31), runtime.DateOf(10000, 1, 31))
	timestamps = domainOf(rapid.Map(rapid.Int64Range(-1e17, 1e18), microsUTC),
		microsUTC(0), microsUTC(-1), microsUTC(1000), microsUTC(1e6), microsUTC(30*microsPerDay+1), microsUTC(59*microsPerDay))
	intervals = domainOf(rapid.Custom(func(t *rapid.T) runtime.Interval {
		return runtime.Interval{
			Months: rapid.Int64Range(-999, 999).Draw(t, "months"), Days: rapid.Int64Range(-999, 999).Draw(t, "days"),
			Microseconds: rapid.Int64Range(-1e14, 1e14).Draw(t, "micros"),
		}
	}), runtime.Interval{}, runtime.Interval{Months: 1}, runtime.Interval{Months: -13, Days: 1, Microseconds: -1000})
)

func microsUTC(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

func TestFields(t *testing.T) {
	check(t, "[a.year, a.quarter, a.month, a.day, a.weekYear, a.week, a.dayOfWeek, a.ordinalDay, a.dayOfQuarter]",
		func(date runtime.Date) []int {
			at := date.Time()
			weekYear, week := at.ISOWeek()
			quarter := (int(at.Month()) + 2) / 3
			intoQuarter := date - runtime.DateOf(at.Year(), time.Month(3*quarter-2), 1)
			return []int{
				at.Year(), quarter, int(at.Month()), at.Day(), weekYear, week, (int(at.Weekday())+6)%7 + 1, at.YearDay(), int(intoQuarter) + 1,
			}
		}, dates)
	check(t, "[a.day, a.hour, a.minute, a.second, a.millisecond, a.microsecond, a.nanosecond, a.epochSeconds, a.epochMillis]",
		func(at time.Time) []any {
			nanos := at.Nanosecond()
			return []any{at.Day(), at.Hour(), at.Minute(), at.Second(), nanos / 1e6, nanos / 1e3, nanos, at.Unix(), at.UnixMilli()}
		}, timestamps)
	checkTable(t, "[a.years, a.monthsOfYear, a.weeks, a.minutes, a.seconds, a.milliseconds, a.microsecondsOfSecond]", [][]any{
		{runtime.Interval{Months: -13, Days: -8, Microseconds: -59_000_001}, []int{-1, -1, -1, -1, -60, -59_001, 999_999}},
	})
	checkTable(t, "a.nanoseconds", [][]any{{runtime.Interval{Microseconds: 1e16}, runtime.ErrOverflow}})
}

func TestDatesFromParts(t *testing.T) {
	check(t, `[date({year: a.year, month: a.month, day: a.day}), date({year: a.year, ordinalDay: a.ordinalDay}),
		date({year: a.weekYear, week: a.week, dayOfWeek: a.dayOfWeek}),
		date({year: a.year, quarter: a.quarter, dayOfQuarter: a.dayOfQuarter})]`,
		func(date runtime.Date) []runtime.Date { return []runtime.Date{date, date, date, date} }, dates)
	checkTable(t, "date({year: a, month: b, day: c})", [][]any{
		{1900, 2, 29, runtime.ErrArgument}, {2000, 13, 1, runtime.ErrArgument}, {2000, 1, 0, runtime.ErrArgument},
		{1_000_000_000, 1, 1, runtime.ErrArgument}, {2000, math.MinInt64, 1, runtime.ErrArgument},
	})
}

func TestTemporalTextRoundTrips(t *testing.T) {
	check(t, "[toString(a), date(toString(a))]", func(a runtime.Date) []any { return []any{a.String(), a} }, dates)
	check(t, "[toString(a), duration(toString(a))]", func(a runtime.Interval) []any { return []any{a.String(), a} }, intervals)
	check(t, "[toString(a), datetime(toString(a))]", func(a time.Time) []any {
		return []any{runtime.TimestampValue(a).String(), a}
	}, timestamps)
	longest := runtime.Interval{Months: math.MinInt64 + 9, Days: math.MinInt64, Microseconds: -2562047787*3600e6 - 3599_999_999}
	checkTable(t, "toString(a)", [][]any{{longest, longest.String()}})
}

// parsing makes a table from the texts that give each outcome.
func parsing(outcomes map[any][]string) (table [][]any) {
	for want, texts := range outcomes {
		for _, text := range texts {
			table = append(table, []any{text, want})
		}
	}
	return table
}

func TestParsing(t *testing.T) {
	checkTable(t, "toString(date(a))", parsing(map[any][]string{
		"2015-07-21":       {"2015-07-21", "20150721", "2015-W30-2", "2015W302", "2015-202", "2015202", "2015-Q3-21", "+2015-07-21"},
		"2015-07-01":       {"2015-07", "201507", "2015-Q3"},
		"2015-07-20":       {"2015-W30", "2015W30"},
		"2015-01-01":       {"2015"},
		"2016-01-03":       {"2015-W53-7"},
		"-999999999-01-01": {"-999999999-01-01"},
		"+999999999-12-31": {"+999999999-12-31"},
		runtime.ErrArgument: {
			"", "15-07-21", "2015-", "2015-07-", "2015-0721", "2015-13", "2015-02-29", "2015-366", "2014-W53", "2015-W30-8",
			"2015-Q5", "2015-07-21T", "2015-07-211", "2015-07-21\x00",
		},
	}))
	checkTable(t, "toString(datetime(a))", parsing(map[any][]string{
		"2015-07-21T21:40:32.142Z":           {"2015-07-21T21:40:32.142Z", "2015-W30-2T214032,142000000", "2015202T21:40:32.142+00:00"},
		"2015-01-01T21:00Z":                  {"2015T21", "2015T2100-0000", "2015T21+00"},
		"2015-07-21T00:00Z":                  {"2015-07-21"},
		runtime.ErrArgument:                  {"2015T", "2015T24", "2015T21:60", "2015T21:", "2015T21:40:32.", "2015T21+", "2015T21ZZ", "2015 21"},
		"2015-01-01T21:00-00:30":             {"2015T21-0030"},
		"2015-01-01T21:00+09:00[Asia/Tokyo]": {"2015T21[Asia/Tokyo]", "2015T12Z[Asia/Tokyo]"},
		"+300000-01-01T00:00:00.000000100Z":  {"+300000-01-01T00:00:00.0000001"},
		runtime.ErrUnsupported:               {"2015T21:40:32.0000000001"},
	}))
	checkTable(t, "toString(duration(a))", parsing(map[any][]string{
		"P22DT19H51M49.5S":       {"P0.75M"},
		"P17DT12H":               {"P2.5W", "p2w3,5d", "-P-17.5D"},
		"P1Y6MT45S":              {"P1.5YT0.75M"},
		"PT-0.5S":                {"PT-0.5S", "-PT0.5S", "PT-1M59.5S"},
		"P2012Y2M2DT14H37M21.5S": {"P2012-02-02T14:37:21.5", "P20120202T143721.5"},
		runtime.ErrArgument:      {"", "P", "PT", "P1", "P1DT", "P1H", "PT1D", "P1D1Y", "P1D1D", "1D", "P1.D", "P2012-13-01", "PT1HT1M"},
		runtime.ErrUnsupported:   {"PT0.0000000001S"},
		runtime.ErrOverflow:      {"P99999999999999999999D", "PT9999999999999S"},
	}))
}

// addMonths keeps the day of the month, or takes the last.
func addMonths(at time.Time, months int64) time.Time {
	shifted := at.AddDate(0, int(months), 0)
	if shifted.Day() != at.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}

func shift(at time.Time, by runtime.Interval, sign int64) time.Time {
	return microsUTC(addMonths(at, sign*by.Months).UnixMicro() + sign*(by.Days*microsPerDay+by.Microseconds))
}

func TestTemporalArithmetic(t *testing.T) {
	check(t, "[a + b, b + a, a - b]", func(a time.Time, b runtime.Interval) []time.Time {
		return []time.Time{shift(a, b, 1), shift(a, b, 1), shift(a, b, -1)}
	}, timestamps, intervals)
	check(t, "[a + b, b + a, a - b]", func(a runtime.Date, b runtime.Interval) []runtime.Date {
		b.Microseconds -= b.Microseconds % microsPerDay
		later := runtime.DateOf(shift(a.Time(), b, 1).Date())
		return []runtime.Date{later, later, runtime.DateOf(shift(a.Time(), b, -1).Date())}
	}, dates, intervals)
	checkTable(t, "a + b", [][]any{
		{runtime.DateOf(999_999_999, 12, 31), runtime.Interval{Days: 1}, runtime.ErrOverflow},
		{runtime.DateOf(-999_999_999, 1, 1), runtime.Interval{Days: -1}, runtime.ErrOverflow},
		{runtime.DateOf(999_999_999, 12, 30), runtime.Interval{Days: 1}, runtime.DateOf(999_999_999, 12, 31)},
		{runtime.DateOf(-999_999_999, 1, 2), runtime.Interval{Days: -1}, runtime.DateOf(-999_999_999, 1, 1)},
		{runtime.Date(0), runtime.Interval{Months: math.MaxInt64}, runtime.ErrOverflow},
	})
	check(t, "a + b - b = -a * -1", func(_, _ runtime.Interval) bool { return true }, intervals, intervals)
}

func TestDifferences(t *testing.T) {
	check(t, "[a + duration.between(a, b), a + duration.inSeconds(a, b), duration.inDays(a, b).days]", func(a, b time.Time) []any {
		return []any{b, b, (b.UnixMicro() - a.UnixMicro()) / microsPerDay}
	}, timestamps, timestamps)
	checkTable(t, "toString(duration.between(datetime(a), datetime(b)))", [][]any{
		{"2015-01-31", "2015-02-28", "P28D"},
		{"2015-01-31", "2015-03-01", "P1M1D"},
		{"2015-01-01T12", "2015-02-01T11", "P30DT23H"},
		{"2015-02-01T11", "2015-01-01T12", "P-30DT-23H"},
		{"2018-03-11", "2016-06-24", "P-1Y-8M-17D"},
	})
}

func TestScalingIntervals(t *testing.T) {
	checkTable(t, "toString(duration(a) * b)", [][]any{
		{"P1M", 0.75, "P22DT19H51M49.5S"},
		{"P1D", 1000.1, "P1000DT2H24M"},
		{"PT1S", -0.3, "PT-0.3S"},
		{"PT9007199254.740993S", 3.0, "PT7505999H22M44.222979S"},
		{"PT9007199254.740993S", 0.5, runtime.ErrUnsupported},
		{"PT0.000001S", 0.001, "PT0.000000001S"},
		{"PT3S", 0.7, "PT2.1S"},
		{"P1M", 0.4, "P12DT4H11M38.4S"},
		{"P1D", math.NaN(), runtime.ErrArgument},
	})
	checkTable(t, "toString(duration(a) / b)", [][]any{
		{"P1D", 3, "PT8H"}, {"PT1S", 3, "PT0.333333333S"}, {"P1D", 0, runtime.ErrDivisionByZero},
		{"PT2S", 3, "PT0.666666666S"}, {"PT2S", -3, "PT-0.666666666S"}, {"PT0.000002999S", 3, "PT0.000000999S"},
		{"PT-0.000000005S", 3, "PT-0.000000001S"}, {"P2D", 7, "PT6H51M25.714285714S"}, {"P3D", 7, "PT10H17M8.571428571S"},
	})
	check(t, "duration({seconds: toFloat(a)}).microseconds", func(seconds string) int64 {
		exact, _ := time.ParseDuration(seconds + "s")
		return exact.Microseconds()
	}, domainOf(rapid.Map(rapid.Int64Range(0, 1e14), func(n int64) string { return fmt.Sprintf("%d.%06d", n/1e6, n%1e6) }), "0.1"))
}

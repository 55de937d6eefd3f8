package function

import (
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The calendar is the proleptic Gregorian one. A date is a number of days from 1970-01-01, and a month is
// counted from January of the year 0.

const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
	microsPerDay    = 24 * microsPerHour

	maxYear = temporal.MaxYear
	// firstDate and lastDate are the ends of the years from -maxYear through maxYear.
	firstDate, lastDate = -365_243_219_162, 365_241_780_471

	// The arithmetic uses eras of 400 years, and years that start in March so that a leap day is their last.
	daysPerEra, monthsPerEra = 146_097, 4800
	firstOfMarchInYear0      = -719_468
)

func daysInYears(years kernel.U32) kernel.U32 {
	return years.Times(365).Add(years.Shr(2)).Sub(years.Over(100))
}

func daysFromMarch(months kernel.U32) kernel.U32 { return months.Times(153).Plus(2).Over(5) }

// monthStart returns the first date of a month.
func monthStart(e *value.Env, month kernel.I64) (date kernel.I64) {
	e.Routine("month_start", kernel.Refs{&month}, kernel.Refs{&date}, func(*kernel.Label) {
		era, months := value.FloorDivide(month.Minus(2), monthsPerEra)
		years := months.U32().Over(12)
		days := daysInYears(years).Add(daysFromMarch(months.U32().Sub(years.Times(12))))
		date.Set(era.Times(daysPerEra).Add(days.I64()).Plus(firstOfMarchInYear0))
	})
	return date
}

// monthOf returns the month of a date, and the number of days that it has before that date.
func monthOf(e *value.Env, date kernel.I64) (month, before kernel.I64) {
	e.Routine("month_of", kernel.Refs{&date}, kernel.Refs{&month, &before}, func(*kernel.Label) {
		era, inEra := value.FloorDivide(date.Minus(firstOfMarchInYear0), daysPerEra)
		days := inEra.U32()
		years := days.Sub(days.Over(4 * 365)).Add(days.Over(daysPerEra / 4)).Sub(days.Over(daysPerEra - 1)).Over(365)
		inYear := days.Sub(daysInYears(years))
		months := inYear.Times(5).Plus(2).Over(153)
		month.Set(era.Times(monthsPerEra).Add(years.Times(12).Add(months).Plus(2).I64()))
		before.Set(inYear.Sub(daysFromMarch(months)).I64())
	})
	return month, before
}

// periodOf numbers the year or the quarter of a date, as periods of so many months, and counts its months before.
func periodOf(e *value.Env, date kernel.I64, months int64) (period, before kernel.I64) {
	month, _ := monthOf(e, date)
	return value.FloorDivide(month, months)
}

// daysIntoPeriod counts the days before a date in its year or its quarter.
func daysIntoPeriod(e *value.Env, date kernel.I64, months int64) kernel.I64 {
	period, _ := periodOf(e, date, months)
	return date.Sub(monthStart(e, period.Times(months)))
}

// daysIntoWeek is 0 for a Monday. The date 0 was a Thursday.
func daysIntoWeek(date kernel.I64) kernel.I64 {
	_, days := value.FloorDivide(date.Plus(3), 7)
	return days
}

// thursdayOf returns the day that settles which year the ISO week of a date belongs to.
func thursdayOf(date kernel.I64) kernel.I64 { return date.Sub(daysIntoWeek(date)).Plus(3) }

func checkPart(e *value.Env, part kernel.I64, least, most int64, name string) {
	e.FailIf(part.Within(least, most).Not(), abi.FaultArgument, "the "+name+" is out of range")
}

// dateInPeriod returns a day, counted from 1, of the period of a year that has a length in months and a number
// from 1.
func dateInPeriod(e *value.Env, year, number, months, day kernel.I64) (date kernel.I64) {
	e.Routine("date_in_period", kernel.Refs{&year, &number, &months, &day}, kernel.Refs{&date}, func(*kernel.Label) {
		checkPart(e, year, -maxYear, maxYear, "year")
		through := number.Mul(months)
		e.FailIf(number.Within(1, 12).Not().Or(through.Above(12)), abi.FaultArgument, "the month or the quarter is out of range")
		next := year.Times(12).Add(through)
		start := monthStart(e, next.Sub(months))
		e.FailIf(day.Below(1).Or(day.Gt(monthStart(e, next).Sub(start))), abi.FaultArgument, "the day is out of range")
		date.Set(start.Add(day).Minus(1))
	})
	return date
}

func dateInWeek(e *value.Env, year, week, day kernel.I64) (date kernel.I64) {
	e.Routine("date_in_week", kernel.Refs{&year, &week, &day}, kernel.Refs{&date}, func(*kernel.Label) {
		checkPart(e, year, -maxYear, maxYear, "year")
		checkPart(e, day, 1, 7, "day of the week")
		// The fourth of January is always in the first week.
		thursday := thursdayOf(monthStart(e, year.Times(12)).Plus(3)).Add(week.Minus(1).Times(7))
		inYear := week.Within(1, 53).And(thursday.Lt(monthStart(e, year.Plus(1).Times(12))))
		e.FailIf(inYear.Not(), abi.FaultArgument, "the week is out of range")
		date.Set(thursday.Add(day).Minus(4))
		checkDate(e, date)
	})
	return date
}

func checkDate(e *value.Env, date kernel.I64) {
	e.FailIf(date.Within(firstDate, lastDate).Not(), abi.FaultOverflow, "a date is out of range")
}

// addMonths keeps the day of the month, or else takes the last.
func addMonths(e *value.Env, date, months kernel.I64) kernel.I64 {
	month, before := monthOf(e, date)
	month = month.Add(months)
	return monthStart(e, month).Add(before).Min(monthStart(e, month.Plus(1)).Minus(1))
}

// shiftDate adds months, and then days.
func shiftDate(e *value.Env, date, months, days kernel.I64) (shifted kernel.I64) {
	e.Routine("shift_date", kernel.Refs{&date, &months, &days}, kernel.Refs{&shifted}, func(*kernel.Label) {
		shifted.Set(date)
		e.B.If(months.IsNot(0), func() {
			e.FailIf(months.Within(-24*maxYear-12, 24*maxYear+12).Not(), abi.FaultOverflow, "a date is out of range")
			shifted.Set(addMonths(e, date, months))
		})
		shifted.Set(add(e, shifted, days))
		checkDate(e, shifted)
	})
	return shifted
}

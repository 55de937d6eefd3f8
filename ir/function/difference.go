package function

import (
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Two timestamps and two dates each have their own short way. Any other pair goes by moments.
var differences = family{
	"duration_between": difference(func(e *value.Env, from, to kernel.I64, i *interval) {
		i.months = monthsBetween(e, from, to)
		rest := to.Sub(shiftTimestamp(e, from, *i))
		i.days = rest.Over(microsPerDay)
		i.micros = rest.Sub(i.days.Times(microsPerDay))
	}),
	"duration_in_months": difference(func(e *value.Env, from, to kernel.I64, i *interval) { i.months = monthsBetween(e, from, to) }),
	"duration_in_days": difference(func(e *value.Env, from, to kernel.I64, i *interval) {
		i.days = subtract(e, to, from).Over(microsPerDay)
	}),
	"duration_in_seconds": difference(func(e *value.Env, from, to kernel.I64, i *interval) { i.micros = subtract(e, to, from) }),

	"duration_between_dates": difference(func(e *value.Env, from, to kernel.I64, i *interval) {
		i.months = wholeMonths(e, dayOf(from), dayOf(to))
		i.days = to.Sub(addMonths(e, from, i.months))
	}),
	"duration_in_months_dates": difference(func(e *value.Env, from, to kernel.I64, i *interval) {
		i.months = wholeMonths(e, dayOf(from), dayOf(to))
	}),
	"duration_in_days_dates": difference(func(_ *value.Env, from, to kernel.I64, i *interval) { i.days = to.Sub(from) }),

	"duration_between_any":    momentDifference(true, true, true),
	"duration_in_months_any":  momentDifference(true, false, false),
	"duration_in_days_any":    momentDifference(false, true, false),
	"duration_in_seconds_any": momentDifference(false, false, true),
}

func difference(measure func(e *value.Env, from, to kernel.I64, i *interval)) implementation {
	return func(c Call) value.Value {
		i := zeroInterval(c.B)
		measure(c.Env, c.Args[0].Int(), c.Args[1].Int(), &i)
		return i.value(c.Env)
	}
}

// monthsBetween is wholeMonths for timestamps.
func monthsBetween(e *value.Env, from, to kernel.I64) (months kernel.I64) {
	e.Routine("months_between", kernel.Refs{&from, &to}, kernel.Refs{&months}, func(*kernel.Label) {
		split := func(timestamp kernel.I64) (month, micros kernel.I64) {
			date, time := value.FloorDivide(timestamp, microsPerDay)
			month, before := monthOf(e, date)
			return month, before.Times(microsPerDay).Add(time)
		}
		first, intoFirst := split(from.Min(to))
		last, intoLast := split(from.Max(to))
		months.Set(negatedIf(to.Lt(from), last.Sub(first).Sub(intoLast.Lt(intoFirst).U64().I64())))
	})
	return months
}

func dayOf(date kernel.I64) moment { return moment{date: date, time: date.Like(0)} }

// wholePeriods takes the difference of the numbers of two periods, and how far into each a moment is. The last
// counts once the same point of it is reached.
func wholePeriods(periods, intoFirst, intoLast kernel.I64) kernel.I64 {
	return periods.Sub(periods.Above(0).And(intoLast.Lt(intoFirst)).U64().I64()).Add(periods.Below(0).And(intoLast.Gt(intoFirst)).U64().I64())
}

func wholeMonths(e *value.Env, from, to moment) kernel.I64 {
	first, daysIntoFirst := monthOf(e, from.date)
	last, daysIntoLast := monthOf(e, to.date)
	return wholePeriods(last.Sub(first), daysIntoFirst.Times(nanosPerDay).Add(from.time), daysIntoLast.Times(nanosPerDay).Add(to.time))
}

// partial is a moment that knows what it lacks.
type partial struct {
	date, time, zone kernel.I64
	hasDate          kernel.Bool
}

// partialOf reads a temporal value of any kind, which may be inside ANY.
func partialOf(e *value.Env, v value.Value) partial {
	of := func(kind abi.Kind) partial {
		m := momentOf(e, v, kind)
		return partial{m.date, m.time, codeOf(e, v, kind), e.B.Bool(slices.Contains(withDay, kind))}
	}
	if v.Kind().IsTemporal() {
		return of(v.Kind())
	}
	b := e.B
	p := partial{b.I64(0).Var(), b.I64(0).Var(), b.I64(0).Var(), b.Bool(false).Var()}
	b.Block("read", func(read *kernel.Label) {
		for _, kind := range allKinds {
			b.If(e.Holds(v, kind), func() {
				found := of(kind)
				p.date.Set(found.date)
				p.time.Set(found.time)
				p.zone.Set(found.zone)
				p.hasDate.Set(found.hasDate)
				read.Break()
			})
		}
		e.Fail(abi.FaultType, "expected a date or a time")
	})
	return p
}

// completed takes the date and the zone that p lacks from another.
func (p partial) completed(other partial) moment {
	return moment{kernel.Select(p.hasDate, p.date, other.date), p.time, eitherZone(p.zone, other.zone)}
}

// momentDifference counts months and days on the calendar of the first value's zone, and the rest as time that passes.
func momentDifference(inMonths, inDays, inSeconds bool) implementation {
	return func(c Call) value.Value {
		e, i := c.Env, zeroInterval(c.B)
		first, second := partialOf(e, c.Args[0]), partialOf(e, c.Args[1])
		from := first.completed(second)
		to := second.completed(first).showIn(e, from.zone)
		ifDated := func(n kernel.I64) kernel.I64 { return kernel.Select(first.hasDate.And(second.hasDate), n, n.Like(0)) }
		if inMonths {
			i.months = ifDated(wholeMonths(e, from, to))
			from.date = addMonths(e, from.date, i.months)
		}
		if inDays {
			i.days = ifDated(wholePeriods(to.date.Sub(from.date), from.time, to.time))
			from.date = from.date.Add(i.days)
		}
		if inSeconds {
			const most = math.MaxInt64/microsPerSecond - 2
			start, startNanos := from.instant(e)
			end, endNanos := to.local()
			seconds := end.Sub(to.zone.Offset).Sub(start)
			e.FailIf(seconds.Within(-most, most).Not(), abi.FaultUnsupported, "the time of an interval cannot be over 292,000 years")
			i.micros, i.nanos = seconds.Times(microsPerSecond), endNanos.Sub(startNanos)
		}
		return i.carried(e).value(e)
	}
}

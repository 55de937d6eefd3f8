package function

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// An isoReader reads the forms of ISO 8601. It notes a mistake and goes on, so that one place reports them all.
type isoReader struct {
	reader
	malformed kernel.Bool
}

func newISOReader(e *value.Env, text value.Str, at kernel.U32) isoReader {
	return isoReader{newReader(e, text, at), e.B.Bool(false).Var()}
}

func (r isoReader) refuse(cond kernel.Bool) { r.malformed.Set(r.malformed.Or(cond)) }

func (r isoReader) check(what string) { r.e.FailIf(r.malformed, abi.FaultArgument, notISO(what)) }

func notISO(what string) string { return "a string is not " + what + " in a form of ISO 8601" }

// exactly reads a number of so many digits.
func (r isoReader) exactly(digits uint32) kernel.I64 {
	n, count := r.number(digits)
	r.refuse(count.IsNot(digits))
	return n
}

// goesOn skips a separator, and holds if there was one or a digit comes without it.
func (r isoReader) goesOn(separator uint32) kernel.Bool { return r.accept(separator).Or(r.atDigit()) }

const billion = 1_000_000_000

// fraction reads a point or a comma and digits, if they come next, as billionths.
func (r isoReader) fraction() (billionths kernel.I64) {
	b := r.e.B
	billionths = b.I64(0).Var()
	b.If(r.skipIf(r.next.Is('.').Or(r.next.Is(','))), func() {
		n, count := r.number(9)
		finer, _ := r.number(allDigits)
		r.refuse(count.Is(0))
		r.e.FailIf(finer.IsNot(0), abi.FaultUnsupported, "a temporal value cannot have more than 9 decimals")
		billionths.Set(n)
		b.For("zero", count, b.U32(9), func(kernel.U32, *kernel.Label) { billionths.Set(billionths.Times(10)) })
	})
	return billionths
}

func wholeMicros(e *value.Env, nanos kernel.I64) kernel.I64 {
	micros := nanos.Over(1000)
	e.FailIf(micros.Times(1000).Ne(nanos), abi.FaultUnsupported, tooFine)
	return micros
}

// time reads hours, and minutes and seconds if they follow.
func (r isoReader) time() (hour, minute, second, micros kernel.I64) {
	b := r.e.B
	hour, minute, second, micros = r.exactly(2), b.I64(0).Var(), b.I64(0).Var(), b.I64(0).Var()
	b.If(r.goesOn(':'), func() {
		minute.Set(r.exactly(2))
		b.If(r.goesOn(':'), func() {
			second.Set(r.exactly(2))
			micros.Set(wholeMicros(r.e, r.fraction()))
		})
	})
	return hour, minute, second, micros
}

func parseDate(e *value.Env, s value.Str) kernel.I64 {
	date, end := leadingDate(e, s)
	e.FailIf(end.Ne(s.Len()), abi.FaultArgument, notISO("a date"))
	return date
}

// leadingDate reads the date at the start of a string, and says where it ends.
func leadingDate(e *value.Env, s value.Str) (date kernel.I64, end kernel.U32) {
	b := e.B
	e.Routine("parse_date", kernel.Refs{&s.Addr}, kernel.Refs{&date, &end}, func(*kernel.Label) {
		r := newISOReader(e, s, b.U32(0))
		minus, year := r.sign(), b.I64(0).Var()
		b.IfElse(r.at.Is(0), func() { year.Set(r.exactly(4)) }, func() {
			n, count := r.number(9)
			r.refuse(count.Is(0))
			year.Set(negatedIf(minus, n))
		})
		dashed := r.accept('-')
		inWeek, inQuarter := r.next.Is('W'), r.next.Is('Q')
		r.skipIf(inWeek.Or(inQuarter))

		// The number of a period comes first, then a day of it. With neither, or with only a day, it is the year.
		months, number, day := b.I64(1).Var(), b.I64(1).Var(), b.I64(1).Var()
		start := r.at.Fixed()
		n, count := r.number(allDigits)
		b.IfElse(inWeek.Or(inQuarter).Or(count.IsNot(0).And(count.IsNot(3))), func() {
			r.seek(start)
			b.IfElse(inQuarter, func() {
				months.Set(b.I64(3))
				number.Set(r.exactly(1))
			}, func() { number.Set(r.exactly(2)) })
			b.If(r.next.Is('-').And(dashed).Or(r.atDigit().And(dashed.Not())), func() {
				r.skipIf(dashed)
				b.IfElse(inWeek, func() { day.Set(r.exactly(1)) }, func() { day.Set(r.exactly(2)) })
			})
		}, func() {
			r.refuse(dashed.And(count.Is(0)))
			months.Set(b.I64(12))
			day.Set(kernel.Select(count.Is(0), day, n))
		})
		r.check("a date")
		end.Set(r.at)
		b.IfElse(inWeek,
			func() { date.Set(dateInWeek(e, year, number, day)) },
			func() { date.Set(dateInPeriod(e, year, number, months, day)) })
	})
	return date, end
}

func parseTimestamp(e *value.Env, s value.Str) (timestamp kernel.I64) {
	b := e.B
	e.Routine("parse_timestamp", kernel.Refs{&s.Addr}, kernel.Refs{&timestamp}, func(*kernel.Label) {
		date, end := leadingDate(e, s)
		r, time, elsewhere := newISOReader(e, s, end), b.I64(0).Var(), b.Bool(false).Var()
		b.If(r.accept('T'), func() {
			hour, minute, second, micros := r.time()
			b.IfElse(r.skipIf(r.next.Is('+').Or(r.next.Is('-'))), func() {
				r.refuse(r.atDigit().Not())
				b.Loop("offset", func(loop *kernel.Label) {
					elsewhere.Set(elsewhere.Or(r.exactly(2).IsNot(0)))
					loop.BreakUnless(r.goesOn(':'))
				})
			}, func() { r.accept('Z') })
			r.check("a timestamp")
			time.Set(timeOfDay(e, hour, minute, second, micros))
			elsewhere.Set(elsewhere.Or(r.next.Is('[')))
		})
		e.FailIf(elsewhere, abi.FaultUnsupported, "a timestamp cannot have a named zone, or an offset from UTC")
		r.refuse(r.atEnd().Not())
		r.check("a timestamp")
		timestamp.Set(timestampOn(e, date, time))
	})
	return timestamp
}

// intervalUnits lists the letters of an interval in their order, each with its worth in the months, the days or the
// seconds.
var intervalUnits = [...]struct{ letter, worth uint16 }{{'Y', 12}, {'M', 1}, {'W', 7}, {'D', 1}, {'H', 3600}, {'M', 60}, {'S', 1}}

// The positions in intervalUnits where the days and the time start.
const firstDayUnit, firstTimeUnit = 2, 4

func parseInterval(e *value.Env, s value.Str) (result interval) {
	b := e.B
	e.Routine("parse_interval", kernel.Refs{&s.Addr}, result.refs(), func(*kernel.Label) {
		r := newISOReader(e, s, b.U32(0))
		minus := r.sign()
		r.refuse(r.acceptLetter('P').Not())
		start := r.at.Fixed()
		_, count := r.number(allDigits)
		positional := count.Is(4).And(r.next.Is('-')).Or(count.Is(8).And(r.next.Is('T').Or(r.atEnd())))
		r.seek(start)
		b.IfElse(positional, func() { result.set(r.positionalInterval()) }, func() { result.set(r.letteredInterval()) })
		r.refuse(r.atEnd().Not())
		r.check("an interval")
		b.If(minus, func() { result.set(result.each(func(part kernel.I64) kernel.I64 { return negate(e, part) })) })
	})
	return result
}

// positionalInterval reads the form that looks like a timestamp.
func (r isoReader) positionalInterval() interval {
	years := r.exactly(4)
	r.accept('-')
	months := r.exactly(2)
	r.accept('-')
	days := r.exactly(2)
	r.refuse(months.Above(12).Or(days.Above(31)))
	time := r.e.B.I64(0).Var()
	r.e.B.If(r.accept('T'), func() {
		hours, minutes, seconds, micros := r.time()
		r.refuse(hours.Above(24).Or(minutes.Max(seconds).Above(60)))
		time.Set(hours.Times(60).Add(minutes).Times(60).Add(seconds).Times(microsPerSecond).Add(micros))
	})
	return interval{years.Times(12).Add(months), days, time}
}

// letteredInterval reads numbers with units. It keeps fractions as nanoseconds, in which nine decimals of any
// unit are whole.
func (r isoReader) letteredInterval() interval {
	const secondsPerDay = microsPerDay / microsPerSecond
	e, b := r.e, r.e.B
	var table []byte
	for _, u := range intervalUnits {
		table = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(table, u.letter), u.worth)
	}
	units := b.Data("units", table)
	sum := interval{b.I64(0).Var(), b.I64(0).Var(), b.I64(0).Var()}
	dayNanos, timeNanos := b.I64(0).Var(), b.I64(0).Var()
	unit, limit := b.U32(0).Var(), b.U32(firstTimeUnit).Var()
	b.Loop("part", func(loop *kernel.Label) {
		b.If(limit.Is(firstTimeUnit), func() {
			b.If(r.acceptLetter('T'), func() {
				unit.Set(limit)
				limit.Set(b.U32(uint32(len(intervalUnits))))
			})
		})
		minus := r.sign()
		whole, count := r.number(allDigits)
		billionths := r.fraction()
		b.Loop("unit", func(search *kernel.Label) {
			search.BreakIf(unit.Ge(limit))
			search.BreakIf(units.Index(unit, 4).U16().Eq(capital(r.next)))
			unit.Set(unit.Plus(1))
		})
		r.refuse(count.Is(0).Or(unit.Ge(limit)))
		loop.BreakIf(r.malformed)
		overflowIf(e, whole.Is(math.MaxInt64))

		worth := negatedIf(minus, units.Index(unit, 4).Plus(2).U16().I64())
		amount, rest := multiply(e, whole, worth), billionths.Mul(worth)
		b.IfElse(unit.Below(firstDayUnit), func() {
			months := rest.Over(billion)
			sum.months.Set(add(e, sum.months, add(e, amount, months)))
			dayNanos.Set(dayNanos.Add(rest.Sub(months.Times(billion)).Times(secondsPerMonth)))
		}, func() {
			b.IfElse(unit.Below(firstTimeUnit), func() {
				sum.days.Set(add(e, sum.days, amount))
				dayNanos.Set(dayNanos.Add(rest.Times(secondsPerDay)))
			}, func() {
				sum.micros.Set(add(e, sum.micros, multiply(e, amount, b.I64(microsPerSecond))))
				timeNanos.Set(timeNanos.Add(rest))
			})
		})
		unit.Set(unit.Plus(1))
		r.skip()
		loop.BreakIf(r.atEnd())
	})
	days := dayNanos.Over(secondsPerDay * billion)
	micros := wholeMicros(e, dayNanos.Sub(days.Times(secondsPerDay*billion)).Add(timeNanos))
	return interval{sum.months, add(e, sum.days, days), add(e, sum.micros, micros)}
}

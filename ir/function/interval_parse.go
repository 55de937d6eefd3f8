package function

import (
	"encoding/binary"
	"math"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// intervalUnits lists the letters of an interval in their order, each with its worth in the months, the days or the
// seconds.
var intervalUnits = [...]struct{ letter, worth uint16 }{{'Y', 12}, {'M', 1}, {'W', 7}, {'D', 1}, {'H', 3600}, {'M', 60}, {'S', 1}}

// The positions in intervalUnits where the days and the time start.
const firstDayUnit, firstTimeUnit = 2, 4

func parseInterval(e *value.Env, s value.Str) (result interval) {
	b := e.B
	e.Routine("parse_interval", kernel.Refs{&s.Addr}, result.refs(e), func(*kernel.Label) {
		r := newISOReader(e, s, b.U32(0))
		minus := r.sign()
		r.refuse(r.acceptLetter('P').Not())
		start := r.at.Fixed()
		_, count := r.number(allDigits)
		positional := count.Is(4).And(r.next.Is('-')).Or(count.Is(8).And(r.next.Is('T').Or(r.atEnd())))
		r.seek(start)
		b.IfElse(positional, func() { result.set(e, r.positionalInterval()) }, func() { result.set(e, r.letteredInterval()) })
		r.refuse(r.atEnd().Not())
		r.check("an interval")
		b.If(minus, func() { result.set(e, result.each(e, func(part kernel.I64) kernel.I64 { return negate(e, part) })) })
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
	nanos := r.e.B.I64(0).Var()
	r.e.B.If(r.accept('T'), func() {
		hours, minutes, seconds, fraction := r.time()
		r.refuse(hours.Above(24).Or(minutes.Max(seconds).Above(60)))
		nanos.Set(hours.Times(60).Add(minutes).Times(60).Add(seconds).Times(billion).Add(fraction))
	})
	return interval{years.Times(12).Add(months), days, r.e.B.I64(0), nanos}.carried(r.e)
}

// letteredInterval reads numbers with units. It keeps fractions as nanoseconds, in which nine decimals of any
// unit are whole.
func (r isoReader) letteredInterval() interval {
	e, b := r.e, r.e.B
	var table []byte
	for _, u := range intervalUnits {
		table = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(table, u.letter), u.worth)
	}
	units := b.Data("units", table)
	sum := interval{b.I64(0).Var(), b.I64(0).Var(), b.I64(0).Var(), b.I64(0)}
	monthBillionths, dayNanos, timeNanos := b.I64(0).Var(), b.I64(0).Var(), b.I64(0).Var()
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
			sum.months.Set(add(e, sum.months, amount))
			monthBillionths.Set(monthBillionths.Add(rest))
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
	months, monthBillionths := wholeOf(e, sum.months, monthBillionths, billion)
	days, dayNanos := wholeOf(e, sum.days, dayNanos.Add(monthBillionths.Times(temporal.SecondsPerMonth)), nanosPerDay)
	return interval{months, days, sum.micros, dayNanos.Add(timeNanos)}.carried(e)
}

// wholeOf adds some parts of a unit to a number of units. It returns the units of that sum, towards zero, and the
// parts that are left.
func wholeOf(e *value.Env, units, parts kernel.I64, perUnit int64) (whole, rest kernel.I64) {
	whole, rest = add(e, units, parts.Over(perUnit)), parts.Rem(parts.Like(perUnit))
	sign := value.Sign(whole, whole.Like(0)).I64()
	over := kernel.Select(rest.Mul(sign).Below(0), sign, sign.Like(0))
	return whole.Sub(over), rest.Add(over.Times(perUnit))
}

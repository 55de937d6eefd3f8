package function

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// These read the texts that package temporal does.
var temporalParsers = family{
	"date_string":          func(c Call) value.Value { return asDate(parseDate(c.Env, c.Args[0].Str())) },
	"localtime_string":     parseMoment(abi.LocalTime),
	"time_string":          parseMoment(abi.Time),
	"localdatetime_string": parseMoment(abi.LocalDateTime),
	"datetime_string":      parseMoment(abi.DateTime),
	"zone_named":           parseZone,
}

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

// time reads hours, and minutes and seconds if they follow.
func (r isoReader) time() (hour, minute, second, nanos kernel.I64) {
	b := r.e.B
	hour, minute, second, nanos = r.exactly(2), b.I64(0).Var(), b.I64(0).Var(), b.I64(0).Var()
	b.If(r.goesOn(':'), func() {
		minute.Set(r.exactly(2))
		b.If(r.goesOn(':'), func() {
			second.Set(r.exactly(2))
			nanos.Set(r.fraction())
		})
	})
	return hour, minute, second, nanos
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

// offset gives temporal.UnknownOffset if there is none.
func (r isoReader) offset() kernel.I64 {
	b := r.e.B
	offset := b.I64(temporal.UnknownOffset).Var()
	b.IfElse(r.next.Is('+').Or(r.next.Is('-')), func() {
		minus := r.sign()
		hours, minutes, seconds, nanos := r.time()
		total := hours.Times(60).Add(minutes).Times(60).Add(seconds)
		r.refuse(minutes.Max(seconds).Above(59).Or(nanos.IsNot(0)).Or(total.Above(temporal.MaxOffset)))
		offset.Set(negatedIf(minus, total))
	}, func() { b.If(r.accept('Z'), func() { offset.Set(b.I64(0)) }) })
	return offset
}

// zoneNamed returns the number of the zone that a string names: 0 for UTC, and -1 if there is none.
func zoneNamed(e *value.Env, name value.Str) (number kernel.I64) {
	b := e.B
	e.Routine("zone_named", kernel.Refs{&name.Addr}, kernel.Refs{&number}, func(done *kernel.Label) {
		for _, text := range temporal.NamesOfUTC {
			done.BreakIf(e.SameText(name, e.Text(text)))
		}
		b.For("zone", b.U32(1), b.U32(uint32(len(temporal.ZoneNames()))), func(i kernel.U32, _ *kernel.Label) {
			number.Set(i.I64())
			done.BreakIf(e.SameText(name, e.ZoneName(number)))
		})
		number.Set(b.I64(-1))
	})
	return number
}

const unknownZone = "a string is not a time zone such as Europe/Berlin or +01:00"

func parseZone(c Call) value.Value {
	e, b, s := c.Env, c.B, c.Args[0].Str()
	var result kernel.I64
	e.Routine("parse_zone", kernel.Refs{&s.Addr}, kernel.Refs{&result}, func(done *kernel.Label) {
		r := newISOReader(e, s, b.U32(0))
		result.Set(r.offset())
		done.BreakIf(result.IsNot(temporal.UnknownOffset).And(r.atEnd()).And(r.malformed.Not()))
		number := zoneNamed(e, s)
		e.FailIf(number.Below(0), abi.FaultArgument, unknownZone)
		result.Set(kernel.Select(number.Is(0), number, code(value.Zone{Offset: b.I64(temporal.UnknownOffset), Number: number})))
	})
	return value.Int(result)
}

func parseMoment(kind abi.Kind) implementation {
	hasDate, hasZone := slices.Contains(withDay, kind), slices.Contains(withZone, kind)
	what := map[abi.Kind]string{abi.LocalTime: "a local time", abi.Time: "a time", abi.LocalDateTime: "a local datetime", abi.DateTime: "a datetime"}[kind]
	return func(c Call) value.Value {
		e, b, s := c.Env, c.B, c.Args[0].Str()
		var m moment
		e.Routine("parse_"+idOf(kind), kernel.Refs{&s.Addr}, kernel.Refs{&m.date, &m.time, &m.zone.Offset, &m.zone.Number}, func(*kernel.Label) {
			date, end := b.I64(0), b.U32(0)
			if hasDate {
				date, end = leadingDate(e, s)
			}
			r, offset := newISOReader(e, s, end), b.I64(temporal.UnknownOffset).Var()
			m.date.Set(date)
			b.If(r.accept('T').Or(b.Bool(!hasDate)), func() {
				hour, minute, second, nanos := r.time()
				if hasZone {
					offset.Set(r.offset())
					m.zone.Offset.Set(kernel.Select(offset.Is(temporal.UnknownOffset), m.zone.Offset, offset))
				}
				r.check(what)
				m.time.Set(timeOfDay(e, hour, minute, second, nanos, billion))
				b.If(b.Bool(kind == abi.DateTime).And(r.next.Is('[')), func() { r.namedZone(m, offset) })
			})
			r.refuse(r.atEnd().Not())
			r.check(what)
		})
		return m.as(kind)
	}
}

// namedZone reads a name in brackets, which ends the text, and moves the variables of a moment there. An offset that
// was written settles the instant.
func (r isoReader) namedZone(m moment, offset kernel.I64) {
	e, last := r.e, r.text.Len().Minus(1)
	e.FailIf(r.text.Byte(last).IsNot(']'), abi.FaultArgument, notISO("a datetime"))
	number := zoneNamed(e, cut(e, r.text, r.at.Plus(1), last).Str())
	e.FailIf(number.Below(0), abi.FaultArgument, unknownZone)
	r.seek(r.text.Len())
	written := m
	written.zone.Number = kernel.Select(offset.Is(temporal.UnknownOffset), number, number.Like(0))
	written.zone.Offset = kernel.Select(written.zone.Number.Is(0), m.zone.Offset, offset)
	shown := written.showIn(e, value.Zone{Offset: number.Like(0), Number: number})
	m.date.Set(shown.date)
	m.time.Set(shown.time)
	m.zone.Offset.Set(shown.zone.Offset)
	m.zone.Number.Set(number)
}

package function

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The forms are those in which the runtime prints results.
var temporalFormats = family{
	"to_string_date":      formatDate,
	"to_string_timestamp": formatTimestamp,
	"to_string_interval":  formatInterval,
	"to_string_localtime": formatMoment, "to_string_time": formatMoment, "to_string_localdatetime": formatMoment, "to_string_datetime": formatMoment,
}

// These hold the text of any payload.
const (
	longestDate      = len("-25252734927764585-06-07")
	longestTimestamp = len("-290308-12-21T19:59:05.224192Z")
	longestInterval  = len("P-768614336404564650Y-11M-9223372036854775808DT-2562047788H-59M-59.999999999S")
	longestOffset    = len("+18:00:00")
	longestMoment    = len("-999999999-12-21T19:59:05.224192123+18:00:00[]")
)

func formatDate(c Call) value.Value {
	date := c.Args[0].Int()
	return makeText(c.Env, "format_date", kernel.Refs{&date}, func() kernel.U64 {
		w := newWriter(c.Env, c.B.U64(uint64(longestDate)))
		w.date(date)
		return w.finish()
	})
}

func (w writer) twoDigits(prefix string, n kernel.I64) {
	w.literal(prefix)
	w.digits(n.U64(), w.e.B.U32(2))
}

func (w writer) date(date kernel.I64) {
	b := w.e.B
	month, before := monthOf(w.e, date)
	year, months := value.FloorDivide(month, 12)
	b.If(year.Within(0, 9999).Not(), func() { w.byte(kernel.Select(year.Below(0), b.U32('-'), b.U32('+'))) })
	w.digits(magnitude(year), b.U32(4))
	w.twoDigits("-", months.Plus(1))
	w.twoDigits("-", before.Plus(1))
}

// clock splits microseconds towards zero, and leaves the seconds with their fraction.
func clock(time kernel.I64) (hours, minutes, micros kernel.I64) {
	allMinutes := time.Over(microsPerMinute)
	hours = allMinutes.Over(60)
	return hours, allMinutes.Sub(hours.Times(60)), time.Sub(allMinutes.Times(microsPerMinute))
}

// seconds appends microseconds and nanoseconds as seconds. The fraction is in groups of digits, up to the last that is
// not zero.
func (w writer) seconds(micros, nanos kernel.U32, width, group uint32) {
	b := w.e.B
	whole := micros.Over(microsPerSecond)
	w.digits(whole.U64(), b.U32(width))
	unit := uint32(1)
	for range group {
		unit *= 10
	}
	fraction, digits := micros.Sub(whole.Times(microsPerSecond)), b.U32(6)
	if !nanos.Is(0).IsTrue() {
		fraction, digits = fraction.Times(1000).Add(nanos), b.U32(9)
	}
	fraction, digits = fraction.Var(), digits.Var()
	b.If(fraction.IsNot(0), func() {
		b.Loop("zeros", func(loop *kernel.Label) {
			loop.BreakIf(fraction.Rem(b.U32(unit)).IsNot(0))
			fraction.Set(fraction.Over(unit))
			digits.Set(digits.Minus(group))
		})
		w.literal(".")
		w.digits(fraction.U64(), digits)
	})
}

func (w writer) timeOfDay(prefix string, time, nanos kernel.I64) {
	hour, minute, micros := clock(time)
	w.twoDigits(prefix, hour)
	w.twoDigits(":", minute)
	w.e.B.If(micros.Or(nanos).IsNot(0), func() {
		w.literal(":")
		w.seconds(micros.U32(), nanos.U32(), 2, 3)
	})
}

func (w writer) offset(seconds kernel.I64) {
	b := w.e.B
	b.IfElse(seconds.Is(0), func() { w.literal("Z") }, func() {
		w.byte(kernel.Select(seconds.Below(0), b.U32('-'), b.U32('+')))
		w.timeOfDay("", magnitude(seconds).I64().Times(microsPerSecond), b.I64(0))
	})
}

func formatOffset(e *value.Env, seconds kernel.I64) value.Value {
	return makeText(e, "format_offset", kernel.Refs{&seconds}, func() kernel.U64 {
		w := newWriter(e, e.B.U64(uint64(longestOffset)))
		w.offset(seconds)
		return w.finish()
	})
}

func formatMoment(c Call) value.Value {
	e, b, kind, m := c.Env, c.B, c.Args[0].Kind(), c.moment(0)
	return makeText(e, "format_"+idOf(kind), kernel.Refs{&m.date, &m.time, &m.zone.Offset, &m.zone.Number}, func() kernel.U64 {
		longestName := len(slices.MaxFunc(temporal.ZoneNames(), func(x, y string) int { return len(x) - len(y) }))
		w, prefix := newWriter(e, b.U64(uint64(longestMoment+longestName))), ""
		if slices.Contains(withDay, kind) {
			w.date(m.date)
			prefix = "T"
		}
		micros, nanos := value.FloorDivide(m.time, 1000)
		if w.timeOfDay(prefix, micros, nanos); slices.Contains(withZone, kind) {
			w.offset(m.zone.Offset)
		}
		b.If(b.Bool(kind == abi.DateTime).And(e.IsNamed(m.zone)), func() {
			name := e.ZoneName(m.zone.Number)
			w.literal("[")
			w.copy(name, b.U32(0), name.Len())
			w.literal("]")
		})
		return w.finish()
	})
}

func formatTimestamp(c Call) value.Value {
	timestamp := c.Args[0].Int()
	return makeText(c.Env, "format_timestamp", kernel.Refs{&timestamp}, func() kernel.U64 {
		w := newWriter(c.Env, c.B.U64(uint64(longestTimestamp)))
		date, time := value.FloorDivide(timestamp, microsPerDay)
		w.date(date)
		w.timeOfDay("T", time, c.B.I64(0))
		w.literal("Z")
		return w.finish()
	})
}

func formatInterval(c Call) value.Value {
	b, v := c.B, c.Args[0]
	return makeText(c.Env, "format_interval", kernel.Refs{&v.Bits}, func() kernel.U64 {
		w, i := newWriter(c.Env, b.U64(uint64(longestInterval))), intervalOf(c.Env, v)
		part := func(n kernel.I64, unit string) {
			b.If(n.IsNot(0), func() {
				w.integer(n)
				w.literal(unit)
			})
		}
		if c.Repertoire.Nanos { // so that they have the sign of the microseconds
			borrowed := i.micros.Below(0).And(i.nanos.IsNot(0)).U64().I64()
			i.micros, i.nanos = i.micros.Add(borrowed), i.nanos.Sub(borrowed.Times(1000))
		}
		empty, years := i.months.Or(i.days).Or(i.micros).Or(i.nanos).Is(0), i.months.Over(12)
		w.literal("P")
		part(years, "Y")
		part(i.months.Sub(years.Times(12)), "M")
		part(i.days, "D")
		b.If(i.micros.Or(i.nanos).IsNot(0).Or(empty), func() { w.literal("T") })
		hours, minutes, micros := clock(i.micros)
		part(hours, "H")
		part(minutes, "M")
		b.If(micros.Or(i.nanos).IsNot(0).Or(empty), func() {
			b.If(micros.Or(i.nanos).Below(0), func() { w.literal("-") })
			w.seconds(magnitude(micros).U32(), magnitude(i.nanos).U32(), 1, 1)
			w.literal("S")
		})
		return w.finish()
	})
}

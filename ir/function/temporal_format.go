package function

import (
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// The forms are those in which the runtime prints results.
var temporalFormats = family{
	"to_string_date":      formatDate,
	"to_string_timestamp": formatTimestamp,
	"to_string_interval":  formatInterval,
}

// These hold the text of any payload.
const (
	longestDate      = len("-25252734927764585-06-07")
	longestTimestamp = len("-290308-12-21T19:59:05.224192Z")
	longestInterval  = len("P-768614336404564650Y-11M-9223372036854775808DT-2562047788H-59M-59.999999S")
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
	year, months := floorDivide(month, 12)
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

// seconds appends microseconds as seconds. The fraction is in groups of digits, up to the last that is not zero.
func (w writer) seconds(micros kernel.U32, width, group uint32) {
	b := w.e.B
	whole := micros.Over(microsPerSecond)
	w.digits(whole.U64(), b.U32(width))
	unit := uint32(1)
	for range group {
		unit *= 10
	}
	fraction, digits := micros.Sub(whole.Times(microsPerSecond)).Var(), b.U32(6).Var()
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

func formatTimestamp(c Call) value.Value {
	timestamp := c.Args[0].Int()
	return makeText(c.Env, "format_timestamp", kernel.Refs{&timestamp}, func() kernel.U64 {
		w := newWriter(c.Env, c.B.U64(uint64(longestTimestamp)))
		date, time := floorDivide(timestamp, microsPerDay)
		hour, minute, micros := clock(time)
		w.date(date)
		w.twoDigits("T", hour)
		w.twoDigits(":", minute)
		c.B.If(micros.IsNot(0), func() {
			w.literal(":")
			w.seconds(micros.U32(), 2, 3)
		})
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
		empty, years := i.months.Or(i.days).Or(i.micros).Is(0), i.months.Over(12)
		w.literal("P")
		part(years, "Y")
		part(i.months.Sub(years.Times(12)), "M")
		part(i.days, "D")
		b.If(i.micros.IsNot(0).Or(empty), func() { w.literal("T") })
		hours, minutes, micros := clock(i.micros)
		part(hours, "H")
		part(minutes, "M")
		b.If(micros.IsNot(0).Or(empty), func() {
			b.If(micros.Below(0), func() { w.literal("-") })
			w.seconds(magnitude(micros).U32(), 1, 1)
			w.literal("S")
		})
		return w.finish()
	})
}

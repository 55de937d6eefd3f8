package typecheck

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The microseconds in each unit.
const (
	millisecond = 1000
	second      = 1000 * millisecond
	minute      = 60 * second
	hour        = 60 * minute
)

// What a string shows that a temporal value cannot hold. The device parses the string; these only spot it early.
var (
	otherZone   = regexp.MustCompile(`\[|T.*[-+][0:]*[1-9]`)
	nanoseconds = regexp.MustCompile(`[.,]\d{6}0*[1-9]`)
	farYear     = regexp.MustCompile(`^[-+]\d{5}`)
	utc         = regexp.MustCompile(`^(Z|UTC|GMT|Etc/UTC|[-+]00(:?00)?)$`)
)

// instant checks date(..) or datetime(..).
func instant(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		if len(args) == 0 {
			return c.fail(errClock(at))
		}
		if args[0].Op != typed.OpMap {
			c.inferKind(args[0], abi.String, guessed)
			return c.temporal(at, name, args[0])
		}
		p := c.partsOf(at, name, args[0])
		if len(p.values) == 1 && p.has("timezone") {
			return c.fail(errClock(at))
		}
		return p.finish(p.instant())
	}
}

// temporal applies date, datetime or duration to anything but a map that is written out.
func (c *checker) temporal(at source.Span, name string, arg *typed.Expr) *typed.Expr {
	if arg.Type.Kind == abi.Map {
		return c.fail(errHiddenParts(arg.Span, name))
	}
	if text := c.origin(arg); text.Op == typed.OpString {
		switch {
		case name == "datetime" && otherZone.MatchString(text.Text):
			return c.fail(errZone(text.Span))
		case nanoseconds.MatchString(text.Text):
			return c.fail(errNanoseconds(text.Span))
		case farYear.MatchString(text.Text):
			return c.fail(errFarYear(text.Span))
		}
	}
	return c.call(at, name, arg)
}

// convert makes a date, or a timestamp, of a value that is either.
func (c *checker) convert(name string, e *typed.Expr) *typed.Expr {
	kind := map[string]abi.Kind{"date": abi.Date, "datetime": abi.Timestamp}[name]
	switch e.Type.Kind {
	case kind:
		return e
	case typed.Invalid:
		c.inferKind(e, kind, guessed)
		return e
	case abi.Date, abi.Timestamp, abi.Any, abi.Null:
		return c.call(e.Span, name, e)
	default:
		return c.fail(errWrongType(e, "a date or a timestamp"))
	}
}

func difference(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		c.inferFromPeer(args[0], args[1])
		c.inferFromPeer(args[1], args[0])
		return c.call(at, name, c.convert("datetime", args[0]), c.convert("datetime", args[1]))
	}
}

func (c *checker) fromEpoch(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.internal(at, builtin.EpochTimestamp, c.total(at, c.times(c.need(args[0], abi.Int64), second), c.wholeMicros(args[1])))
}

func (c *checker) fromEpochMillis(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.internal(at, builtin.EpochTimestamp, c.times(c.need(args[0], abi.Int64), millisecond))
}

func (c *checker) duration(at source.Span, args []*typed.Expr) *typed.Expr {
	if args[0].Op != typed.OpMap {
		c.inferKind(args[0], abi.String, guessed)
		return c.temporal(at, "duration", args[0])
	}
	p := c.partsOf(at, "duration", args[0])
	part := func(key string, scale int64) *typed.Expr {
		if e := p.take(key); e != nil {
			return c.times(c.number(e), scale)
		}
		return nil
	}
	return p.finish(c.internal(at, builtin.IntervalOf,
		c.total(at, part("years", 12), part("quarters", 3), part("months", 1)),
		c.total(at, part("weeks", 7), part("days", 1)),
		c.total(at, part("hours", hour), part("minutes", minute), part("seconds", second),
			part("milliseconds", millisecond), part("microseconds", 1), c.wholeMicros(p.take("nanoseconds")))))
}

// times scales e, which may be nil.
func (c *checker) times(e *typed.Expr, scale int64) *typed.Expr {
	if e == nil || scale == 1 {
		return e
	}
	return c.operate(e.Span, "*", e, typed.Integer(e.Span, scale))
}

// total adds the terms that are not nil.
func (c *checker) total(at source.Span, terms ...*typed.Expr) *typed.Expr {
	terms = slices.DeleteFunc(terms, func(e *typed.Expr) bool { return e == nil })
	if len(terms) == 0 {
		return typed.Integer(at, 0)
	}
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = c.operate(at, "+", sum, term)
	}
	return sum
}

// wholeMicros converts nanoseconds, which may be nil, where the text shows that nothing is lost.
func (c *checker) wholeMicros(nanos *typed.Expr) *typed.Expr {
	switch {
	case nanos == nil:
		return nil
	case nanos.Op == typed.OpInt && nanos.Int%1000 == 0:
		return c.operate(nanos.Span, "/", nanos, typed.Integer(nanos.Span, 1000))
	default:
		return c.fail(errNanoseconds(nanos.Span))
	}
}

// The units of truncation, from coarse to fine.
var (
	dateUnits = []string{"millennium", "century", "decade", "year", "weekYear", "quarter", "month", "week", "day"}
	timeUnits = []string{"hour", "minute", "second", "millisecond", "microsecond"}
)

// truncation checks date.truncate(..) or datetime.truncate(..).
func truncation(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		units := dateUnits
		if name == "datetime" {
			units = slices.Concat(dateUnits, timeUnits)
		}
		unit := slices.IndexFunc(units, func(unit string) bool { return strings.EqualFold(unit, args[0].Text) })
		overrides := &typed.Expr{Op: typed.OpMap, Span: at}
		switch {
		case len(args) == 1:
			return c.fail(errClock(at))
		case args[0].Op != typed.OpString:
			return c.fail(errHiddenUnit(args[0].Span))
		case unit < 0:
			return c.fail(errUnit(args[0].Span, args[0].Text, name, units))
		case len(args) == 3 && args[2].Op != typed.OpMap:
			return c.fail(errHiddenParts(args[2].Span, name+".truncate"))
		case len(args) == 3:
			overrides = args[2]
		}
		p := c.partsOf(at, name, overrides)
		return p.finish(c.once(c.convert(name, args[1]), func(value typed.Term) *typed.Expr {
			return c.once(c.truncateDate(at, units[unit], value), func(day typed.Term) *typed.Expr {
				if name == "date" {
					return p.date(day)
				}
				return p.timestamp(p.date(day), value, unit+1-len(dateUnits))
			})
		}))
	}
}

func (c *checker) truncateDate(at source.Span, unit string, value typed.Term) *typed.Expr {
	one := func() *typed.Expr { return typed.Integer(at, 1) }
	of := func(field string) *typed.Expr { return c.field(field, value()) }
	switch unit {
	case "millennium", "century", "decade":
		years := map[string]int64{"millennium": 1000, "century": 100, "decade": 10}[unit]
		return c.internal(at, builtin.OrdinalDate, c.times(c.operate(at, "/", of("year"), typed.Integer(at, years)), years), one())
	case "year":
		return c.internal(at, builtin.OrdinalDate, of("year"), one())
	case "weekYear":
		return c.internal(at, builtin.WeekDate, of("weekYear"), one(), one())
	case "quarter":
		return c.internal(at, builtin.QuarterDate, of("year"), of("quarter"), one())
	case "month":
		return c.internal(at, builtin.CalendarDate, of("year"), of("month"), one())
	case "week":
		return c.internal(at, builtin.WeekDate, of("weekYear"), of("week"), one())
	default:
		return c.convert("date", value())
	}
}

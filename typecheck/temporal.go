package typecheck

import (
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// What datetime makes is a TIMESTAMP wherever the text shows that it is in UTC and in whole microseconds, and else a
// DATETIME. The first is one word, and needs far less code.

// The microseconds in each unit.
const (
	millisecond = 1000
	second      = 1000 * millisecond
	minute      = 60 * second
	hour        = 60 * minute
)

// temporalKinds has what each function makes.
var temporalKinds = map[string]abi.Kind{
	"date": abi.Date, "localtime": abi.LocalTime, "time": abi.Time, "localdatetime": abi.LocalDateTime, "datetime": abi.DateTime,
}

func addTemporalRewrites(to map[string]rewrite) map[string]rewrite {
	for name := range temporalKinds {
		to[name], to[name+".truncate"] = rewrite{0, 1, instant(name)}, rewrite{1, 3, truncation(name)}
		to[name+".statement"] = rewrite{0, 1, clock(name)}
	}
	for _, name := range []string{"between", "inMonths", "inDays", "inSeconds"} {
		to["duration."+name] = rewrite{2, 2, difference("duration." + name)}
	}
	to["duration"] = rewrite{1, 1, (*checker).duration}
	to["datetime.fromEpoch"] = rewrite{2, 2, (*checker).fromEpoch}
	to["datetime.fromEpochMillis"] = rewrite{1, 1, (*checker).fromEpochMillis}
	to["timestamp"] = rewrite{0, 0, func(c *checker, at source.Span, _ []*typed.Expr) *typed.Expr {
		return c.field("epochMillis", c.internal(at, builtin.Now))
	}}
	return to
}

// instant checks date(..), datetime(..) and their like.
func instant(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		if len(args) == 0 {
			return c.now(at, name, nil)
		}
		if args[0].Type.Kind == abi.Map || args[0].Op == typed.OpMap {
			return c.withParts(at, name, args[0], func(p *parts) *typed.Expr {
				if len(p.values) == 1 && p.has("timezone") {
					return c.now(at, name, p.take("timezone"))
				}
				return p.instant()
			})
		}
		c.inferKind(args[0], abi.String, guessed)
		if e := c.temporalLiteral(at, name, c.origin(args[0])); e != nil {
			return e
		}
		switch kind := args[0].Type.Kind; {
		case name == "datetime" && kind == abi.Any:
			c.repertoire.AnyZone = true
			return c.internal(at, builtin.AsDateTime, args[0])
		case name == "datetime" && kind == abi.String:
			c.repertoire.AnyZone = true
		}
		return c.call(at, name, args[0])
	}
}

// temporalLiteral returns the constant for a string that is written out and well formed, or else nil.
func (c *checker) temporalLiteral(at source.Span, name string, text *typed.Expr) *typed.Expr {
	kind, parse := temporalKinds[name], temporal.ParseDateTime
	if kind == abi.LocalTime || kind == abi.Time {
		parse = temporal.ParseTime
	}
	m, err := parse(text.Text)
	local := kind == abi.LocalTime || kind == abi.LocalDateTime
	if text.Op != typed.OpString || err != nil || kind == abi.Date || local && m.Zone != temporal.NoZone {
		return nil
	}
	if c.repertoire.AddZone(m.Zone); kind == abi.DateTime && temporal.IsTimestamp(m.Instant()) {
		kind = abi.Timestamp
	}
	return c.literalOf(at, name, kind, cloneCheap(text))
}

// clock checks datetime.statement(..) and its like, which take a zone alone or in a map.
func clock(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		switch {
		case len(args) == 0:
			return c.now(at, name, nil)
		case args[0].Type.Kind == abi.Map:
			return c.withParts(at, name, args[0], func(p *parts) *typed.Expr { return c.now(at, name, p.take("timezone")) })
		default:
			return c.now(at, name, args[0])
		}
	}
}

// now is the time of the call in a zone, or in UTC if that is nil.
func (c *checker) now(at source.Span, name string, zone *typed.Expr) *typed.Expr {
	return c.call(at, name, c.inZone(c.internal(at, builtin.Now), zone))
}

// inZone takes an instant in UTC to a zone, which may be nil.
func (c *checker) inZone(utc, zone *typed.Expr) *typed.Expr {
	if zone == nil || c.isUTC(zone) {
		return utc
	}
	return c.internal(utc.Span, builtin.Zoned, c.call(utc.Span, "localdatetime", utc), zoneCode(utc.Span, temporal.Zone{}), c.zone(zone))
}

func (c *checker) isUTC(name *typed.Expr) bool {
	name = c.origin(name)
	zone, err := temporal.ParseZone(name.Text)
	return name.Op == typed.OpString && err == nil && zone == temporal.Zone{}
}

func zoneCode(at source.Span, zone temporal.Zone) *typed.Expr { return typed.Integer(at, zone.Code()) }

// zone gives the code of the zone that a string names.
func (c *checker) zone(name *typed.Expr) *typed.Expr {
	text := c.origin(name)
	if text.Op != typed.OpString {
		c.repertoire.AnyZone = true
		return c.internal(name.Span, builtin.ZoneNamed, c.need(name, abi.String))
	}
	zone, err := temporal.ParseZone(text.Text)
	if err != nil {
		return c.fail(errUnknownZone(text.Span, text.Text))
	}
	c.repertoire.AddZone(zone)
	return zoneCode(name.Span, zone)
}

// convert makes a date, or an instant, of a value that has a day.
func (c *checker) convert(name string, e *typed.Expr) *typed.Expr {
	kind := map[string]abi.Kind{"date": abi.Date, "datetime": abi.Timestamp}[name]
	switch e.Type.Kind {
	case kind:
		return e
	case typed.Invalid:
		c.inferKind(e, kind, guessed)
		return e
	case abi.Any, abi.Null:
		if kind == abi.Timestamp && c.repertoire.HasComposites() {
			return c.internal(e.Span, builtin.AsDateTime, e)
		} else if kind == abi.Timestamp {
			return c.internal(e.Span, builtin.AsTimestamp, e)
		}
		return c.call(e.Span, name, e)
	case abi.Date, abi.Timestamp, abi.LocalDateTime, abi.DateTime:
		return c.call(e.Span, name, e)
	default:
		return c.fail(errWrongType(e, "a date or a timestamp"))
	}
}

// isBasic reports whether e, which may be nil, is at most a date or a TIMESTAMP.
func (c *checker) isBasic(e *typed.Expr) bool {
	return e == nil || !e.Type.Kind.IsComposite() && (e.Type.Kind != abi.Any || !c.repertoire.HasComposites())
}

// needTemporal makes sure that e is a day, a time of day, both, or null. What is inside ANY is left to its use.
func (c *checker) needTemporal(e *typed.Expr) *typed.Expr {
	switch kind := e.Type.Kind; {
	case kind == typed.Invalid:
		c.inferKind(e, abi.Timestamp, guessed)
	case !kind.IsTemporal() && kind != abi.Any && kind != abi.Null:
		return c.fail(errWrongType(e, "a date or a time"))
	}
	return e
}

func difference(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		c.inferFromPeer(args[0], args[1])
		c.inferFromPeer(args[1], args[0])
		switch from, to := args[0], args[1]; {
		case from.Type.Kind == abi.Date && to.Type.Kind == abi.Date && name != "duration.inSeconds":
			return c.call(at, name, from, to)
		case c.isBasic(from) && c.isBasic(to):
			return c.call(at, name, c.convert("datetime", from), c.convert("datetime", to))
		default:
			c.repertoire.AddNanos()
			return c.call(at, name, c.needTemporal(from), c.needTemporal(to))
		}
	}
}

func (c *checker) fromEpoch(at source.Span, args []*typed.Expr) *typed.Expr {
	if seconds := c.need(args[0], abi.Int64); isWholeMicros(args[1]) {
		return c.internal(at, builtin.EpochTimestamp, c.total(at, c.times(seconds, second), c.wholeMicros(args[1])))
	}
	return c.internal(at, builtin.EpochDateTime, args[0], c.need(args[1], abi.Int64))
}

func (c *checker) fromEpochMillis(at source.Span, args []*typed.Expr) *typed.Expr {
	return c.internal(at, builtin.EpochTimestamp, c.times(c.need(args[0], abi.Int64), millisecond))
}

func (c *checker) duration(at source.Span, args []*typed.Expr) *typed.Expr {
	if e := c.intervalLiteral(at, c.origin(args[0])); e != nil {
		return e
	}
	if args[0].Type.Kind != abi.Map && args[0].Op != typed.OpMap {
		if c.inferKind(args[0], abi.String, guessed); args[0].Type.Kind == abi.String || args[0].Type.Kind == abi.Any {
			c.repertoire.AddNanos()
		}
		return c.call(at, "duration", args[0])
	}
	return c.withParts(at, "duration", args[0], func(p *parts) *typed.Expr {
		var terms [3][]*typed.Expr
		for _, u := range temporal.Units[:len(temporal.Units)-1] {
			if u.Part == temporal.Nanos {
				u.Worth /= 1000
			}
			if e := p.take(u.Key); e != nil {
				if e.Type.Kind == abi.Double || e.Type.Kind == abi.Decimal {
					c.repertoire.AddNanos()
				}
				terms[u.Part] = append(terms[u.Part], c.times(c.number(e), u.Worth))
			}
		}
		nanos := p.take("nanoseconds")
		if isWholeMicros(nanos) {
			terms[temporal.Nanos], nanos = append(terms[temporal.Nanos], c.wholeMicros(nanos)), typed.Integer(at, 0)
		} else {
			c.repertoire.AddNanos()
		}
		return c.internal(at, builtin.IntervalOf, c.total(at, terms[0]...), c.total(at, terms[1]...), c.total(at, terms[2]...), c.number(nanos))
	})
}

// intervalLiteral returns the constant for a string, or a map of numbers with a fraction, that is written out and well
// formed. Otherwise it returns nil.
func (c *checker) intervalLiteral(at source.Span, arg *typed.Expr) *typed.Expr {
	i, err := temporal.ParseInterval(arg.Text)
	text := cloneCheap(arg)
	if arg.Op == typed.OpMap && slices.ContainsFunc(arg.Args, func(e *typed.Expr) bool { return e.Op == typed.OpFloat }) {
		entries := map[string]any{}
		for i, e := range arg.Args {
			entries[arg.Names[i]] = map[typed.Op]any{typed.OpInt: e.Int, typed.OpFloat: e.Float}[e.Op]
		}
		i, err = temporal.IntervalOf(entries)
		text = typed.Constant(arg.Span, string(i.Append(nil)))
	}
	if text.Op != typed.OpString || err != nil {
		return nil
	}
	if i.Nanos != 0 {
		c.repertoire.AddNanos()
	}
	return c.literalOf(at, "duration", abi.Interval, text)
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

// isWholeMicros reports whether the text shows that nanoseconds, which may be nil, make whole microseconds.
func isWholeMicros(nanos *typed.Expr) bool {
	return nanos == nil || nanos.Op == typed.OpInt && nanos.Int%1000 == 0
}

// wholeMicros converts such nanoseconds.
func (c *checker) wholeMicros(nanos *typed.Expr) *typed.Expr {
	if nanos == nil {
		return nil
	}
	return c.operate(nanos.Span, "/", nanos, typed.Integer(nanos.Span, 1000))
}

// The units of truncation, from coarse to fine.
var (
	dateUnits = []string{"millennium", "century", "decade", "year", "weekYear", "quarter", "month", "week", "day"}
	timeUnits = []string{"hour", "minute", "second", "millisecond", "microsecond"}
)

// truncation checks date.truncate(..) and its like.
func truncation(name string) rewriter {
	return func(c *checker, at source.Span, args []*typed.Expr) *typed.Expr {
		units, hasDate := slices.Concat(dateUnits, timeUnits), name != "time" && name != "localtime"
		if name == "date" {
			units = dateUnits
		} else if !hasDate {
			units = units[len(dateUnits)-1:]
		}
		written := c.origin(args[0])
		unit := slices.IndexFunc(units, func(unit string) bool { return strings.EqualFold(unit, written.Text) })
		switch {
		case written.Op != typed.OpString:
			return c.fail(errHiddenUnit(args[0].Span))
		case unit < 0:
			return c.fail(errUnit(args[0].Span, written.Text, name, units))
		case len(args) == 1:
			args = append(args, c.internal(at, builtin.Now))
		}
		if len(args) == 2 {
			args = append(args, &typed.Expr{Op: typed.OpMap, Span: at})
		}
		return c.withParts(at, name, args[2], func(p *parts) *typed.Expr {
			base := c.needTemporal(args[1])
			if p.basic = p.basic && c.isBasic(base); name == "date" {
				base = c.convert("date", base)
			} else if c.isBasic(base) {
				base = c.convert("datetime", base)
			}
			return c.once(base, func(value typed.Term) *typed.Expr {
				kept := slices.Index(timeUnits, units[unit]) + 1
				if !hasDate {
					return p.finishTime(nil, value, kept, true)
				}
				return c.once(c.truncateDate(at, units[unit], value), func(day typed.Term) *typed.Expr {
					return p.finishTime(p.date(day), value, kept, true)
				})
			})
		})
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

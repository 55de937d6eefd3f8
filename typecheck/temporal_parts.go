package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// parts turns the map in a call such as date({year: 1984, week: 10}) into positional arguments.
type parts struct {
	*checker
	at       source.Span
	function string
	// values holds the entries that are not used yet, by their keys in lower case.
	values map[string]*typed.Expr
	// asked lists the keys that would have been used.
	asked []string
}

func (c *checker) partsOf(at source.Span, function string, entries *typed.Expr) *parts {
	p := &parts{checker: c, at: at, function: function, values: map[string]*typed.Expr{}}
	for i, key := range entries.Names {
		p.values[strings.ToLower(key)] = entries.Args[i]
	}
	return p
}

func (p *parts) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return p.values[strings.ToLower(key)] != nil })
}

// take removes an entry and returns its value, or nil.
func (p *parts) take(key string) *typed.Expr {
	p.asked = append(p.asked, key)
	e := p.values[strings.ToLower(key)]
	delete(p.values, strings.ToLower(key))
	return e
}

func (p *parts) takeInt(key string) *typed.Expr {
	if e := p.take(key); e != nil {
		return p.need(e, abi.Int64)
	}
	return nil
}

// finish reports the entries that were not used.
func (p *parts) finish(result *typed.Expr) *typed.Expr {
	for _, key := range slices.Sorted(maps.Keys(p.values)) {
		result = p.fail(errUnknownPart(p.values[key].Span, key, p.function, p.asked))
	}
	return result
}

func (p *parts) instant() *typed.Expr {
	if p.function == "datetime" && p.has("epochSeconds", "epochMillis") {
		p.zone()
		if p.has("epochMillis") {
			return p.fromEpochMillis(p.at, []*typed.Expr{p.take("epochMillis")})
		}
		return p.internal(p.at, builtin.EpochTimestamp, p.total(p.at, p.times(p.takeInt("epochSeconds"), second), p.fraction(nil)))
	}
	if time := p.take("time"); time != nil {
		clear(p.values)
		return p.fail(diag.Unsupported(time.Span, "times of day"))
	}
	build := func(day, time typed.Term) *typed.Expr {
		switch {
		case p.function == "date":
			return p.date(day)
		case time == nil:
			return p.timestamp(p.date(day), nil, 0)
		default:
			return p.timestamp(p.date(day), time, len(timeUnits))
		}
	}
	if base := p.take("datetime"); base != nil {
		return p.once(p.convert("datetime", base), func(value typed.Term) *typed.Expr { return build(value, value) })
	}
	if base := p.take("date"); base != nil {
		return p.once(p.convert("date", base), func(value typed.Term) *typed.Expr { return build(value, nil) })
	}
	return build(nil, nil)
}

// date builds a date. The parts that the map lacks are those of base or, if that is nil, the first that there are.
func (p *parts) date(base typed.Term) *typed.Expr {
	var missing string
	part := func(key, field string) *typed.Expr {
		switch e := p.takeInt(key); {
		case e != nil && missing != "":
			return p.fail(errMissingPart(e.Span, key, missing))
		case e != nil:
			return e
		case base != nil:
			return p.field(field, base())
		case key == "year":
			return p.fail(errMissingPart(p.at, p.function, key))
		default:
			missing = key
			return typed.Integer(p.at, 1)
		}
	}
	own := func(key string) *typed.Expr { return part(key, key) }
	switch {
	case p.has("week", "dayOfWeek"):
		return p.internal(p.at, builtin.WeekDate, part("year", "weekYear"), own("week"), own("dayOfWeek"))
	case p.has("ordinalDay"):
		return p.internal(p.at, builtin.OrdinalDate, own("year"), own("ordinalDay"))
	case p.has("dayOfQuarter"), p.has("quarter") && base == nil:
		return p.internal(p.at, builtin.QuarterDate, own("year"), own("quarter"), own("dayOfQuarter"))
	case p.has("quarter"): // the month keeps its place in the quarter
		shift := p.times(p.operate(p.at, "-", own("quarter"), p.field("quarter", base())), 3)
		return p.internal(p.at, builtin.CalendarDate, own("year"), p.total(p.at, p.field("month", base()), shift), p.field("day", base()))
	case base != nil && !p.has("year", "month", "day"):
		p.asked = append(p.asked, "year", "month", "day")
		return p.convert("date", base())
	default:
		return p.internal(p.at, builtin.CalendarDate, own("year"), own("month"), own("day"))
	}
}

// timestamp builds a timestamp on a date. Where the map lacks one of the first kept timeUnits, it is that of base.
func (p *parts) timestamp(date *typed.Expr, base typed.Term, kept int) *typed.Expr {
	p.zone()
	args := []*typed.Expr{date}
	for i, unit := range timeUnits[:3] {
		switch e := p.takeInt(unit); {
		case e != nil:
			args = append(args, e)
		case i < kept:
			args = append(args, p.field(unit, base()))
		default:
			args = append(args, typed.Integer(p.at, 0))
		}
	}
	var fraction *typed.Expr
	switch {
	case kept == len(timeUnits) && !p.has("millisecond", "microsecond"):
		fraction = p.total(p.at, p.field("microsecond", base()), p.wholeMicros(p.take("nanosecond")))
	case kept == len(timeUnits)-1 && !p.has("millisecond"):
		fraction = p.fraction(p.field("millisecond", base()))
	default:
		fraction = p.fraction(nil)
	}
	return p.internal(p.at, builtin.TimestampAt, append(args, fraction)...)
}

// fraction gives the microseconds of the second. Millis, if not nil, stands for the entry of that name.
func (p *parts) fraction(millis *typed.Expr) *typed.Expr {
	if millis == nil {
		millis = p.takeInt("millisecond")
	}
	return p.total(p.at, p.times(millis, millisecond), p.takeInt("microsecond"), p.wholeMicros(p.take("nanosecond")))
}

func (p *parts) zone() {
	if zone := p.take("timezone"); zone != nil && (zone.Op != typed.OpString || !utc.MatchString(zone.Text)) {
		p.report(errZone(zone.Span))
	}
}

package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/temporal"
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
	// basic is set while a datetime can be a TIMESTAMP.
	basic bool
}

// withParts lets build take the entries of a map whose keys are known, and reports those that it leaves.
func (c *checker) withParts(at source.Span, function string, entries *typed.Expr, build func(*parts) *typed.Expr) *typed.Expr {
	p := &parts{checker: c, at: at, function: function, values: map[string]*typed.Expr{}}
	finish := func() *typed.Expr {
		zone := p.values["timezone"]
		p.basic = function == "datetime" && isWholeMicros(p.values["nanosecond"]) && (zone == nil || c.isUTC(zone)) &&
			c.isBasic(p.values["time"]) && c.isBasic(p.values["datetime"])
		return p.finish(build(p))
	}
	switch {
	case entries.Op == typed.OpMap:
		for i, key := range entries.Names {
			p.values[strings.ToLower(key)] = entries.Args[i]
		}
		return finish()
	case isInvalid(entries):
		return entries
	case len(entries.Type.Fields) == 0:
		return c.fail(errHiddenParts(entries.Span, function))
	}
	return c.once(entries, func(value typed.Term) *typed.Expr {
		for _, f := range entries.Type.Fields {
			p.values[strings.ToLower(f.Name)] = c.property(entries.Span, value(), f.Name, entries.Span)
		}
		return finish()
	})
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
		return p.inZone(p.epoch(), p.take("timezone"))
	}
	hasDate, hasTime := p.function != "time" && p.function != "localtime", p.function != "date"
	if !hasDate && !p.has("hour", "time") {
		return p.fail(errMissingPart(p.at, p.function, "hour"))
	}
	build := func(day, time typed.Term) *typed.Expr {
		var date *typed.Expr
		if hasDate {
			date = p.date(day)
		}
		if time == nil {
			return p.finishTime(date, nil, 0, false)
		}
		return p.finishTime(date, time, wholeTime, false)
	}
	// selecting passes on the value that an entry selects parts from, or nil.
	selecting := func(key string, allowed bool, then func(typed.Term) *typed.Expr) *typed.Expr {
		if !allowed || !p.has(key) {
			return then(nil)
		}
		base := p.needTemporal(p.take(key))
		if key == "date" || key == "datetime" && p.isBasic(base) {
			base = p.convert(key, base)
		}
		return p.once(base, then)
	}
	if hasDate && p.has("datetime") {
		return selecting("datetime", true, func(both typed.Term) *typed.Expr { return build(both, both) })
	}
	return selecting("date", hasDate, func(day typed.Term) *typed.Expr {
		return selecting("time", hasTime, func(time typed.Term) *typed.Expr { return build(day, time) })
	})
}

// epoch builds an instant in UTC.
func (p *parts) epoch() *typed.Expr {
	switch {
	case p.has("epochMillis"):
		return p.fromEpochMillis(p.at, []*typed.Expr{p.take("epochMillis")})
	case isWholeMicros(p.values["nanosecond"]):
		p.basic = true
		return p.internal(p.at, builtin.EpochTimestamp, p.total(p.at, p.times(p.takeInt("epochSeconds"), second), p.fraction(nil, 0)))
	default:
		return p.internal(p.at, builtin.EpochDateTime, p.takeInt("epochSeconds"), p.fraction(nil, 0))
	}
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

// wholeTime is the number of units that a time has: timeUnits, and nanoseconds.
const wholeTime = 6

// finishTime builds the function's value on a date, which is nil for a time of day. Where the map lacks one of the
// first kept units of time, it is that of base, and so is the zone. A zone in the map shows the same instant, unless it
// replaces that of base.
func (p *parts) finishTime(date *typed.Expr, base typed.Term, kept int, replaces bool) *typed.Expr {
	if p.function == "date" {
		return date
	}
	var clock []*typed.Expr
	for i, unit := range timeUnits[:3] {
		switch e := p.takeInt(unit); {
		case e != nil:
			clock = append(clock, e)
		case i < kept:
			clock = append(clock, p.field(unit, base()))
		default:
			clock = append(clock, typed.Integer(p.at, 0))
		}
	}
	clock = append(clock, p.fraction(base, kept))
	if p.basic {
		p.take("timezone")
		return p.internal(p.at, builtin.TimestampAt, append([]*typed.Expr{date}, clock...)...)
	}
	local := p.internal(p.at, builtin.TimeOfDay, clock...)
	if date != nil {
		local = p.internal(p.at, builtin.DateAndTime, date, local)
	}
	if strings.HasPrefix(p.function, "local") {
		return local
	}
	from, to := zoneCode(p.at, temporal.NoZone), zoneCode(p.at, temporal.NoZone)
	zone := p.take("timezone")
	if zone != nil {
		to = p.zone(zone)
	}
	if base != nil && (zone == nil || !replaces) {
		from = p.internal(p.at, builtin.ZoneOf, base())
	}
	return p.internal(p.at, builtin.Zoned, local, from, to)
}

// fraction gives that of the second, in microseconds if the value is basic and else in nanoseconds. The entries
// replace that of base, except that they add to what a truncation has kept in coarser units.
func (p *parts) fraction(base typed.Term, kept int) *typed.Expr {
	units, scales := []string{"millisecond", "microsecond", "nanosecond"}, []int64{1e6, 1e3, 1}
	if p.basic {
		scales = []int64{1e3, 1, 1}
	}
	var terms []*typed.Expr
	if last := kept - 4; last >= 0 && !p.has(units[:last+1]...) {
		if p.basic {
			last = min(last, 1)
		}
		terms = append(terms, p.times(p.field(units[last], base()), scales[last]))
	}
	for i, unit := range units {
		e := p.takeInt(unit)
		if p.basic && unit == "nanosecond" {
			e = p.wholeMicros(e)
		}
		terms = append(terms, p.times(e, scales[i]))
	}
	return p.total(p.at, terms...)
}

package chains

import (
	"fmt"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// filter draws tests of one or two columns.
func (g *generator) filter(from columns) object {
	from = from.of(kind.isScalar)
	filter := object{}
	for _, c := range shuffled(g.dice, from)[:min(pick(g.dice, 1, 1, 1, 2), len(from))] {
		filter = append(filter, field{Key: c.name, Value: g.test(c)})
	}
	if g.lenient && g.Chance(10) {
		filter = append(filter, field{Key: "absent", Value: pick[any](g.dice, tagged("IsNA"), tagged("IsNull"), tagged("NE", "val", int64(1)))})
	}
	return filter
}

func (g *generator) edgeFilter(s shape) object {
	g.onEdges = true
	defer func() { g.onEdges = false }()
	return g.filter(s.edges)
}

func (g *generator) nodeFilter(s shape) object {
	switch t := pick(g.dice, g.schema.Nodes...); {
	case g.Chance(15):
		return fields("label__"+pick(g.dice, append([]string{t.Name}, t.Labels...)...), g.Chance(85))
	case g.Chance(12) && s.nodes[0].kind.isScalar():
		return fields(s.nodes[0].name, g.test(s.nodes[0]))
	}
	return g.filter(s.nodes)
}

func (g *generator) test(c column) any {
	switch roll := g.Below(100); {
	case roll < 12:
		return g.operand(c)
	case roll < 22:
		options := g.options(c)
		if list, ok := options.([]any); ok && g.Chance(50) {
			return list
		}
		return tagged("IsIn", "options", options)
	case roll < 23:
		return nil
	}
	return g.predicate(c)
}

func (g *generator) predicate(c column) object {
	switch roll := g.Below(100); {
	case roll < 10 || c.kind == kindBool && roll < 85:
		return tagged(pick(g.dice, "IsNA", "IsNull", "NotNA", "NotNull", "NotNA", "NotNull"))
	case roll < 17 || c.kind == kindBool:
		if g.onEdges {
			return tagged("Duplicated", "keep", false)
		}
		return tagged("Duplicated", "keep", pick[any](g.dice, nil, "first", "last", false))
	case roll < 23:
		return tagged("AllOf", "predicates", lists.Make(g.Between(1, 3), func() any { return g.predicate(c) }))
	case roll < 63 && c.kind == kindString:
		return g.search(c)
	case roll < 80 && c.kind == kindString:
		return tagged("Is" + pick(g.dice, "Alpha", "Alnum", "Digit", "Decimal", "Numeric", "Space", "Lower", "Upper", "Title"))
	case roll < 40 && (c.kind == kindDate || c.kind == kindTimestamp):
		return tagged("Is" + pick(g.dice, "MonthStart", "MonthEnd", "QuarterStart", "QuarterEnd", "YearStart", "YearEnd", "LeapYear"))
	case roll < 55:
		return tagged("Between", "lower", g.operand(c), "upper", g.operand(c), "inclusive", g.maybe(50, g.Chance(40)))
	}
	return tagged(pick(g.dice, "GT", "GE", "LT", "LE", "EQ", "NE"), "val", g.operand(c))
}

// operand draws a literal or a parameter that a column can be compared with.
func (g *generator) operand(c column) any {
	if v := g.sample(c); g.Chance(15) && c.kind != kindNumber {
		return g.parameter(v, c.kind)
	}
	return g.literal(c)
}

func (g *generator) options(c column) any {
	count := pick(g.dice, 0, 1, 2, 3, 3, 5, 12)
	if g.Chance(20) && (c.kind == kindInt || c.kind == kindString) {
		return g.parameter(reference.List(lists.Make(count, func() reference.Value { return g.sample(c) })), c.kind+"[]")
	}
	return lists.Make(count, func() any { return g.maybe(95, g.literal(c)) })
}

// literal draws a value near those of a column, not always of its type.
func (g *generator) literal(c column) any {
	switch v := g.sample(c).(type) {
	case int64:
		if g.Chance(15) {
			return float64(v) + pick(g.dice, 0, 0.5)
		}
		return v
	case float64:
		if g.Chance(25) {
			return int64(v)
		}
		return v
	case reference.Date:
		if g.Chance(20) {
			return g.datetime(v.Time().Add(pick(g.dice, clocks...)))
		}
		return tagged("date", "value", v.Time().Format(time.DateOnly))
	case time.Time:
		switch g.Below(4) {
		case 0:
			return tagged("date", "value", v.Format(time.DateOnly))
		case 1:
			return tagged("time", "value", v.Format(clockLayout))
		}
		return g.datetime(v)
	default:
		return v
	}
}

const clockLayout = "15:04:05.999999"

// datetime writes an instant in some zone. None of the instants falls in an hour that these zones repeat.
func (g *generator) datetime(t time.Time) object {
	name := pick(g.dice, "", "UTC", "America/New_York", "Europe/Paris", "Asia/Kolkata", "Pacific/Auckland")
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	if _, offset := t.In(zone).Zone(); offset%60 == 0 && g.Chance(15) {
		return tagged("datetime", "value", t.In(zone).Format(time.RFC3339Nano))
	}
	datetime := tagged("datetime", "value", t.In(zone).Format(time.DateOnly+"T"+clockLayout))
	if name != "" {
		datetime = append(datetime, fields("timezone", name)...)
	}
	return datetime
}

func (g *generator) search(c column) object {
	p := tagged(pick(g.dice, "Contains", "Contains", "Match", "Fullmatch", "Startswith", "Endswith"),
		"case", g.maybe(35, g.Chance(25)), "na", g.maybe(25, g.Chance(70)))
	part := func() any {
		text := []rune(g.sample(c).(string))
		from := g.Below(len(text) + 1)
		return string(pick(g.dice, text, text[:from], text[from:], text[from:min(from+1, len(text))]))
	}
	switch tag := p.Tag(); {
	case tag == "Contains" && g.Chance(35):
		return append(p, fields("pat", g.orParameter(part(), kindString), "regex", false)...)
	case strings.HasSuffix(tag, "with") && g.Chance(30):
		return append(p, fields("pat", lists.Make(g.Between(1, 3), part))...)
	case strings.HasSuffix(tag, "with"):
		return append(p, fields("pat", g.orParameter(part(), kindString))...)
	}
	return append(p, fields("pat", g.regex(2), "flags", g.maybe(30, pick[int64](g.dice, 0, 2, 8, 16, 26)))...)
}

// regex draws a pattern that both Python and RE2 accept.
func (g *generator) regex(depth int) string {
	pieces := lists.Make(g.Between(1, 3), func() string {
		atom := pick(g.dice, "a", "a", "b", "A", "é", "1", ".", ".", `\.`, `\w`, `\d`, `\W`, `\s`, "[ab]", "[^a]", "[A-Z]", "[a-z0-9]")
		if depth > 0 && g.Chance(15) {
			atom = fmt.Sprintf("(%s%s|%s)", pick(g.dice, "", "?:"), g.regex(depth-1), g.regex(depth-1))
		}
		return atom + pick(g.dice, "", "", "", "*", "*", "+", "?", "{2}", "{0,2}", "*?")
	})
	return pick(g.dice, "", "", "", "^") + strings.Join(pieces, "") + pick(g.dice, "", "", "", "$")
}

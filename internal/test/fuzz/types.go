package fuzz

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// Trials of the types that are several words. They put values in every form, which is packed in a column, boxed in a
// row or a list, or inside ANY, through every operator that compares, hashes or keeps them.

// A sort is a family of types that mix. Most are named by the function that makes one.
type sort = string

var (
	sorts       = []sort{"decimal", "decimal", "decimal", "datetime", "datetime", "datetime", "localdatetime", "time", "localtime", "duration", "blob", "uuid"}
	typeColumns = map[sort][]string{
		"decimal":       {"DECIMAL(9, 2)", "DECIMAL(18, 3)", "DECIMAL(30, 1)", "DECIMAL", "UINT64"},
		"datetime":      {"TIMESTAMP", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP('Europe/Berlin')", "TIMESTAMP_NS('Australia/Lord_Howe')", "DATETIME"},
		"localdatetime": {"LOCALDATETIME"}, "time": {"TIME"}, "localtime": {"LOCALTIME"},
		"duration": {"INTERVAL", "INTERVAL_NS"}, "blob": {"BLOB"}, "uuid": {"UUID"}, "int": {"INT64", "UINT8", "UINT32"},
	}
)

// typeDatum draws a value that a declared type holds as it is. With no declaration it draws any of the sort.
func (d dice) typeDatum(s sort, declared string) reference.Value {
	if declared == "" || declared == "DECIMAL" || declared == "VARIANT" {
		declared = pick(d, slices.DeleteFunc(slices.Clone(typeColumns[s]), func(t string) bool { return t == "DECIMAL" }))
	}
	switch s {
	case "int":
		return pick(d, []int64{0, 1, 2, 3, 200})
	case "decimal":
		_, scale, _ := strings.Cut(strings.TrimSuffix(declared, ")"), ", ")
		if scale == "" {
			return reference.Decimal(d.word("0", "1", "2", "9223372036854775808", "18446744073709551615"))
		}
		number := d.word("0.0", "1.0", "1.5", "-1.5", "2.0", "-0.1", "1234567.5")
		return reference.Decimal(number + strings.Repeat("0", int(scale[0]-'1')))
	case "duration":
		return reference.Interval{
			Months: int64(d.Between(-1, 1)), Days: int64(d.Between(-1, 2)),
			Nanos: int64(d.Between(-3, 3))*int64(30*time.Minute) + int64(when(declared == "INTERVAL_NS", d.Between(-1, 1))),
		}
	case "blob":
		return reference.Blob(d.word("", "a", "a\x00", "\xff", "seven b", "seven b\x00", "more than seven"))
	case "uuid":
		return fmt.Sprintf("%08x-0000-4000-8000-00000000abcd", d.Below(4)<<30)
	default:
		return d.moment(s, declared)
	}
}

// moment draws a time near a change of the clocks. Each zone has its own second of the minute, since a comparison with a
// property takes one instant in two zones as equal, and the reference does not know what is a property.
func (d dice) moment(s sort, declared string) reference.Moment {
	t := pick(d, []time.Time{
		time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC), time.Date(2024, 10, 27, 0, 0, 0, 0, time.UTC), time.Date(2024, 4, 6, 14, 0, 0, 0, time.UTC),
		time.Date(1969, 12, 31, 23, 0, 0, 0, time.UTC),
	}).Add(time.Duration(d.Below(4)) * 30 * time.Minute)
	if !strings.HasPrefix(declared, "TIMESTAMP") || strings.Contains(declared, "_NS") {
		t = t.Add(pick(d, []time.Duration{0, 0, 1, 1000}))
	}
	zone := slices.IndexFunc(reference.Zones, func(name string) bool { return strings.Contains(declared, name) })
	if !strings.HasPrefix(declared, "TIMESTAMP") {
		zone = d.Between(-1, len(reference.Zones))
	}
	switch t = t.Add(time.Duration(zone+1) * time.Second); {
	case zone == len(reference.Zones):
		t = t.In(reference.Location("", -(3*60+30)*60))
	case zone >= 0:
		t = t.In(reference.Location(reference.Zones[zone], 0))
	}
	return reference.MomentOf(s, t)
}

// typeGenerator writes queries over the nodes a and b of one table.
type typeGenerator struct {
	dice
	// atoms has the expressions of each sort that need no operand, with @ for the node.
	atoms  map[sort][]string
	nodes  []string
	params []parameter
}

func (d dice) typeTrial() trial {
	g, focus := &typeGenerator{dice: d, atoms: map[sort][]string{}}, []sort{pick(d, sorts), pick(d, sorts)}
	table := dataset.Table{Name: "A", Columns: []dataset.Column{{Name: dataset.Key, Declared: "INT64"}}}
	graph := &reference.Graph{Nodes: lists.Make(pick(d, []int{3, 8, 8, 40}), func() *reference.Node {
		return &reference.Node{Labels: []string{"A"}, Properties: reference.Map{}}
	})}
	for i, s := range slices.Concat(focus, focus, []sort{"int", "duration", "datetime"}) {
		name, declared, nullable := fmt.Sprint("c", i), pick(d, typeColumns[s]), d.Chance(60)
		wrap, atom := func(v reference.Value) reference.Value { return v }, "@."+name
		whole := declared
		switch d.Below(12) {
		case 0:
			whole, atom, wrap = declared+"[1]", atom+"[0]", func(v reference.Value) reference.Value { return reference.List{v} }
		case 1:
			whole = d.word("STRUCT(x "+declared+")", "MAP(STRING, "+declared+")")
			atom, wrap = atom+".x", func(v reference.Value) reference.Value { return reference.Map{"x": v} }
		}
		table.Columns, g.atoms[s] = append(table.Columns, dataset.Column{Name: name, Declared: whole, Nullable: nullable}), append(g.atoms[s], atom)
		for id, n := range graph.Nodes {
			if n.Properties[dataset.Key] = int64(id); !nullable || d.Chance(80) {
				n.Properties[name] = wrap(d.typeDatum(s, declared))
			}
		}
	}
	if d.Chance(15) {
		table.Columns, g.atoms["any"] = append(table.Columns, dataset.Column{Name: "v", Declared: "VARIANT"}), []string{"@.v"}
		for _, n := range graph.Nodes {
			n.Properties["v"] = d.typeDatum(pick(d, append(focus, "int")), "VARIANT")
		}
	}
	query := g.query(focus[0], focus[1])
	return trial{Dataset: dataset.Dataset{Schema: dataset.Schema{Nodes: []dataset.Table{table}}, Graph: graph}, query: query, params: g.params}
}

func (g *typeGenerator) query(first, second sort) string {
	g.nodes = []string{"a"}
	match := "MATCH (a:A) "
	if g.Chance(20) {
		left := g.value(first, 0)
		g.nodes = []string{"b"}
		match, g.nodes = fmt.Sprintf("MATCH (a:A), (b:A) WHERE %s = %s ", left, g.value(first, 0)), []string{"a", "b"}
	} else if g.Chance(35) {
		match += "WHERE " + g.condition(first) + " "
	}
	key := func() string {
		if g.Chance(25) {
			return g.mixed(first, second)
		}
		return g.value(first, g.Below(3))
	}
	return match + choose(g.dice, []option[string]{
		{4, func() string {
			return fmt.Sprintf("RETURN a.id, %s AS x, %s AS y, %s AS z", key(), g.observe(second), g.condition(first))
		}},
		{3, func() string {
			return fmt.Sprintf("RETURN %s AS x, count(*) AS n, %s AS y", key(), g.aggregate(second))
		}},
		{2, func() string { return fmt.Sprintf("RETURN %s AS x, %s AS y", g.aggregate(first), g.aggregate(second)) }},
		{1, func() string { return fmt.Sprintf("RETURN DISTINCT %s AS x", key()) }},
		{3, func() string {
			return fmt.Sprintf("RETURN a.id, %s AS x ORDER BY x%s, a.id%s", key(), g.maybe(40, " DESC"), g.maybe(50, " LIMIT 4"))
		}},
		{1, func() string {
			return fmt.Sprintf("UNWIND [%s, %s] AS x RETURN count(DISTINCT x) AS n, count(DISTINCT [x]) AS m", key(), key())
		}},
	})
}

func (g *typeGenerator) atom(s sort) string {
	v := g.typeDatum(s, "")
	switch at := g.Below(10); {
	case at < 7 && len(g.atoms[s]) > 0:
		return strings.Replace(pick(g.dice, g.atoms[s]), "@", pick(g.dice, g.nodes), 1)
	case at < 9:
		return dataset.Literal(v)
	default:
		name := fmt.Sprint("p", len(g.params))
		declared := typeColumns[s][len(typeColumns[s])-1]
		if s == "decimal" {
			declared = "DECIMAL"
		}
		g.params = append(g.params, parameter{name: name, declared: declared, value: v})
		return "$" + name
	}
}

// value gives an expression of a sort, with at most depth levels of operators.
func (g *typeGenerator) value(s sort, depth int) string {
	apply := func(possible bool, format string, operands ...sort) option[string] {
		return option[string]{when(possible && depth > 0, 4), func() string {
			return fmt.Sprintf(format, lists.Map(operands, func(s sort) any { return g.value(s, depth-1) })...)
		}}
	}
	isMoment := strings.HasSuffix(s, "time")
	return choose(g.dice, []option[string]{
		{6, func() string { return g.atom(s) }},
		apply(true, g.word("coalesce(%s, %s)", "[%s, %s][a.id %% 2]", "CASE WHEN a.id %% 3 = 0 THEN %s ELSE %s END"), s, s),
		apply(s == "decimal", "(%s "+g.word("+", "-")+" %s)", s, g.word(s, s, "int")),
		apply(s == "decimal" && depth == 1, "(%s "+g.word("* 3", "* decimal('-0.25')", "/ 3", "/ decimal('0.8')", "%% decimal('0.7')")+")", s),
		apply(s == "decimal", g.word("abs(%s)", "(-%s)", "floor(%s)", "ceil(%s)", "round(%s)", "round(%s, 1)"), s),
		apply(isMoment || s == "duration", "(%s "+g.word("+", "-")+" %s)", s, "duration"),
		apply(s == "duration", g.word("(%s * 2)", "(-%s)"), s),
		apply(isMoment && s != "datetime", s+"(%s)", "datetime"),
		apply(isMoment, s+"(toString(%s))", s),
	})
}

// observe gives something that depends on a value, and is not compared in turn.
func (g *typeGenerator) observe(s sort) string {
	formats := []string{"%s", "[%s]", "{k: %s}"}
	switch s {
	case "decimal":
		formats = append(formats, "toString(%s)", "toFloat(%s)", "sign(%s)", "toInteger(%s / 2000000)")
	case "blob":
		formats = append(formats, "size(%s)")
	case "datetime":
		formats = append(formats, "%s.epochMillis", "%s.timezone", "%s.offsetMinutes", "duration.inSeconds(%s, "+g.atom(s)+")",
			"datetime({datetime: coalesce(%s, datetime('2000-01-01T00:00Z')), timezone: '"+pick(g.dice, reference.Zones)+"'})")
		fallthrough
	case "localdatetime":
		formats = append(formats, "date(%s)", "%s.day", "%s.week", "%s.ordinalDay", s+".truncate('"+pick(g.dice, reference.Units)+"', %s)")
		fallthrough
	case "time", "localtime":
		formats = append(formats, "toString(%s)", "%s.hour", "%s.nanosecond")
	}
	return fmt.Sprintf(pick(g.dice, formats), g.value(s, g.Below(3)))
}

// mixed gives a value of the type ANY.
func (g *typeGenerator) mixed(first, second sort) string {
	if len(g.atoms["any"]) > 0 {
		return pick(g.dice, g.nodes) + ".v"
	}
	return fmt.Sprintf("[%s, %s, %s, a.id * 0.5][a.id %% 4]", g.value(first, 0), g.value(second, 0), g.atom("int")+" + 0")
}

func (g *typeGenerator) condition(s sort) string {
	left, right, op := g.value(s, g.Below(2)), g.value(s, g.Below(2)), g.word("=", "<>", "<", "<=", ">", ">=")
	if s == "duration" {
		op = g.word("=", "<>")
	}
	switch g.Below(6) {
	case 0:
		return fmt.Sprintf("%s IN [%s, %s]", left, right, g.atom(s))
	case 1:
		return fmt.Sprintf("[%s] %s [%s]", left, op, right)
	case 2:
		return fmt.Sprintf("%s %s %s", g.mixed(s, s), op, right)
	default:
		return fmt.Sprintf("%s %s %s", left, op, right)
	}
}

func (g *typeGenerator) aggregate(s sort) string {
	formats := []string{"min(%s)", "max(%s)", "count(DISTINCT %s)", "count(%s)", "collect(%s)"}
	if s == "decimal" || s == "duration" {
		// The sum of none has a scale or a type that only the checker knows.
		formats = append(formats, "CASE WHEN count(%[1]s) > 0 THEN sum(%[1]s) END", "CASE WHEN count(%[1]s) > 0 THEN sum(%[1]s) END")
	}
	if s == "decimal" {
		formats = append(formats, "avg(%s)")
	}
	return fmt.Sprintf(pick(g.dice, formats), g.value(s, g.Below(2)))
}

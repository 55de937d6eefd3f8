package chains

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A spelling is a way to write a query: as JSON or, with the other choices, as a CHAIN statement.
type spelling struct {
	python bool
	// positional gives first arguments no keyword; direct writes `f(..)` for `call('f', ..)`.
	positional, direct, bareKeys, brackets bool
}

func (d dice) spelling() spelling {
	return spelling{d.Chance(50), d.Chance(70), d.Chance(60), d.Chance(50), d.Chance(30)}
}

func spellJSON(v any) string {
	switch v := v.(type) {
	case object:
		return "{" + commas(lists.Map(v, func(f field) string { return spellJSON(f.Key) + ": " + spellJSON(f.Value) })) + "}"
	case []any:
		return "[" + commas(lists.Map(v, spellJSON)) + "]"
	case float64:
		return dataset.Literal(v)
	}
	text, _ := json.Marshal(v) // a scalar
	return string(text)
}

func (s spelling) statement(query object) string {
	steps, isList := query.Get("chain").([]any)
	if query.Get("type") != "Chain" || !isList || len(steps) == 0 {
		return "CHAIN " + s.value(query) + ";"
	}
	text := commas(lists.Map(steps, s.value))
	if s.brackets {
		text = "[" + text + "]"
	}
	return "CHAIN " + commas(append([]string{text}, s.arguments(without(query, "type", "chain"))...)) + ";"
}

// constructors gives, for each tag, its function in Python and the fields that this takes without keywords.
var constructors = func() map[string][]string {
	all := map[string][]string{}
	for line := range strings.SplitSeq(`Node n filter_dict; Chain Chain chain; Let let bindings; Ref ref ref chain; Call call function params;
		RemoteGraph remote dataset_id; GT gt val; GE ge val; LT lt val; LE le val; EQ eq val; NE ne val; Between between lower upper;
		IsIn is_in options; AllOf all_of predicates; Duplicated duplicated keep; IsNA isna; IsNull isnull; NotNA notna; NotNull notnull;
		Contains contains pat; Match match pat; Fullmatch fullmatch pat; Startswith startswith pat; Endswith endswith pat;
		IsAlpha isalpha; IsAlnum isalnum; IsDigit isdigit; IsDecimal isdecimal; IsNumeric isnumeric; IsSpace isspace; IsLower islower;
		IsUpper isupper; IsTitle istitle; IsMonthStart is_month_start; IsMonthEnd is_month_end; IsQuarterStart is_quarter_start;
		IsQuarterEnd is_quarter_end; IsYearStart is_year_start; IsYearEnd is_year_end; IsLeapYear is_leap_year;
		date DateValue value; time TimeValue value; datetime DateTimeValue value timezone`, ";") {
		words := strings.Fields(line)
		all[words[0]] = words[1:]
	}
	return all
}()

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	operators  = map[string]string{"eq": "==", "neq": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
)

func (s spelling) value(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		return map[bool]string{true: "True", false: "False"}[v]
	case string:
		return dataset.Literal(v)
	case []any:
		return "[" + commas(lists.Map(v, s.value)) + "]"
	case object:
		return s.object(v)
	}
	return spellJSON(v)
}

func (s spelling) object(o object) string {
	tag, _ := o.Get("type").(string)
	function, _ := o.Get("function").(string)
	direction, _ := o.Get("direction").(string)
	switch params, hasParams := o.Get("params").(object); {
	case tag == "Param":
		return fmt.Sprint("$", o.Get("name"))
	case tag == "Edge" && direction != "":
		return "e_" + direction + "(" + commas(s.arguments(without(o, "type", "direction"), "edge_match")) + ")"
	case tag == "Call" && s.direct && hasParams:
		return function + "(" + commas(s.arguments(params)) + ")"
	case constructors[tag] != nil:
		return constructors[tag][0] + "(" + commas(s.arguments(without(o, "type"), constructors[tag][1:]...)) + ")"
	case len(o) == 1 && operators[o[0].Key] != "" && s.direct:
		if sides, ok := o[0].Value.(object); ok {
			return fmt.Sprintf("compare(%s, '%s', %s)", s.side(sides.Get("left")), operators[o[0].Key], s.side(sides.Get("right")))
		}
	}
	return "{" + commas(lists.Map(o, func(f field) string {
		if s.bareKeys && identifier.MatchString(f.Key) {
			return f.Key + ": " + s.value(f.Value)
		}
		return s.value(f.Key) + ": " + s.value(f.Value)
	})) + "}"
}

func (s spelling) side(v any) string {
	text, _ := v.(string)
	if step, column, ok := strings.Cut(text, "."); ok {
		return "col(" + s.value(step) + ", " + s.value(column) + ")"
	}
	return s.value(v)
}

func (s spelling) arguments(o object, positional ...string) (texts []string) {
	for _, key := range positional {
		if !s.positional || o.Get(key) == nil {
			break
		}
		texts, o = append(texts, s.value(o.Get(key))), without(o, key)
	}
	return append(texts, lists.Map(o, func(f field) string { return f.Key + "=" + s.value(f.Value) })...)
}

func without(o object, keys ...string) object {
	return lists.Filter(o, func(f field) bool { return !slices.Contains(keys, f.Key) })
}

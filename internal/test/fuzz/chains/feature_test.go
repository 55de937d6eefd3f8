package chains

import (
	"slices"
	"strings"
)

// features are what no recorded answer of pygraphistry covers, so that the generator must. Each tests a part of a query.
var features = map[string]func(object) bool{
	"a zero-hop range": func(o object) bool { return o.Get("min_hops") == int64(0) },
	"a lower bound above 1 and below the upper": func(o object) bool {
		least, _ := o.Get("min_hops").(int64)
		return least > 1 && o.Get("max_hops") != least && o.Get("hops") != least
	},
	"a time zone":          func(o object) bool { return o.Get("timezone") != nil && o.Get("timezone") != "UTC" },
	"a row for each match": listsMatches,
	"collect": func(o object) bool {
		aggregations, _ := o.Get("aggregations").([]any)
		return strings.Contains(spellJSON(aggregations), `"collect`)
	},
	"a predicate in a call": func(o object) bool {
		return o.Get("type") == "Call" && somePart(o, func(part object) bool { return part.Get("val") != nil || part.Get("pat") != nil })
	},
	"`where` inside a Let": func(o object) bool {
		return o.Get("type") == "Let" && somePart(o, func(part object) bool { return part.Get("where") != nil })
	},
}

func listsMatches(o object) bool {
	steps, _ := o.Get("chain").([]any)
	named := false
	return slices.ContainsFunc(steps, func(v any) bool {
		step, _ := v.(object)
		params, _ := step.Get("params").(object)
		afterNames := named
		named = step.Get("type") != "Call" && (named || step.Get("name") != nil)
		return afterNames && step.Get("function") == "rows" && params.Get("source") == nil && params.Get("table") != "edges"
	})
}

func hasRange(o object) bool {
	return slices.ContainsFunc(o, func(f field) bool { return strings.HasSuffix(f.Key, "_hops") || f.Key == "to_fixed_point" })
}

func (t trial) has(test func(object) bool) bool { return somePart(t.query, test) }

func somePart(whole object, test func(object) bool) (found bool) {
	rewrite([]any{whole}, func(v any) (any, bool) {
		part, ok := v.(object)
		found = found || ok && test(part)
		return v, true
	})
	return found
}

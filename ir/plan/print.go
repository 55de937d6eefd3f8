package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// String prints the plan, a step a line, with nested steps indented.
func (p *Plan) String() string {
	var out strings.Builder
	for _, e := range p.Constants() {
		fmt.Fprintf(&out, "once %s\n", e)
	}
	for _, set := range p.Sets {
		fmt.Fprintf(&out, "set %s\n", set)
		for _, branch := range set.Branches {
			p.print(&out, "  ", branch.Steps, "give", pointers(branch.Values))
		}
		if set.Again != nil {
			fmt.Fprintf(&out, "  again%s\n", optional(" from ", set.Row))
			p.print(&out, "    ", set.Again.Steps, "give", pointers(set.Again.Values))
		}
	}
	p.print(&out, "", p.Steps, "return", pointers(p.Columns))
	return out.String()
}

func (p *Plan) print(out *strings.Builder, indent string, steps []Step, verb string, ends []**typed.Expr) {
	for _, step := range steps {
		fmt.Fprintf(out, "%s%s\n", indent, step)
		parts := step.parts()
		p.printSubqueries(out, indent, slices.Concat(parts.exprs, parts.inner))
		for _, b := range parts.bodies {
			p.print(out, indent+"  ", *b.steps, "give", b.ends)
		}
	}
	if len(ends) > 0 {
		fmt.Fprintf(out, "%s%s %s\n", indent, verb, joinBy(ends, func(e **typed.Expr) string { return (*e).String() }))
		p.printSubqueries(out, indent, ends)
	}
}

func (p *Plan) printSubqueries(out *strings.Builder, indent string, exprs []**typed.Expr) {
	for _, e := range exprs {
		(*e).Walk(func(e *typed.Expr) bool {
			if !isSubquery(e) {
				return true
			}
			sub := p.Subqueries[e.Int]
			fmt.Fprintf(out, "%s  subquery, in one lane%s\n", indent, optional(", times ", sub.Weights))
			var yield []**typed.Expr
			if sub.Yield != nil {
				yield = list(&sub.Yield)
			}
			p.print(out, indent+"    ", sub.Steps, "give", yield)
			return true
		})
	}
}

func joinBy[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// optional lists the items that are not nil after a prefix, if there are any.
func optional[T interface {
	comparable
	fmt.Stringer
}](prefix string, items []T) string {
	var none T
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return item == none })
	if len(items) == 0 {
		return ""
	}
	return prefix + joinBy(items, T.String)
}

func when(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

// pattern spells the arms as an arrow, with inside in its brackets.
func (arms Arms) pattern(rel *typed.Var, inside string) string {
	var names []string
	forward, backward := false, false
	for _, a := range arms {
		if !slices.Contains(names, a.name) {
			names = append(names, a.name)
		}
		forward, backward = forward || !a.Backward, backward || a.Backward
	}
	return fmt.Sprintf("%s-[%s:%s%s]-%s", when(backward && !forward, "<"), optional("", list(rel)),
		strings.Join(names, "|"), inside, when(forward && !backward, ">"))
}

func (s *Scan) String() string     { return fmt.Sprintf("scan %s in %s", s.Node, s.Tables) }
func (s *Restrict) String() string { return fmt.Sprintf("restrict %s to %s", s.Node, s.Tables) }
func (s *Let) String() string      { return fmt.Sprintf("let %s = %s", s.Var, s.Expr) }
func (s *Filter) String() string   { return fmt.Sprintf("filter %s", s.Cond) }
func (s *Unwind) String() string {
	return fmt.Sprintf("unwind %s as %s at %s", s.List, s.Item, s.Index)
}
func (s *Union) String() string { return optional("union as ", s.Vars) }

func (s *Lookup) String() string {
	return fmt.Sprintf("look up %s in %s by key %s", s.Node, s.Tables, s.Key)
}

func (s *Expand) String() string {
	verb := "expand"
	switch {
	case s.Count != nil:
		verb = "count"
	case s.Into:
		verb = "intersect"
	}
	return fmt.Sprintf("%s (%s)%s(%s)%s%s%s", verb, s.From, s.Arms.pattern(s.Rel, ""), s.To,
		when(s.Arms.ToOne(), " to one"), optional(" except ", s.Except), optional(" as ", list(s.Count)))
}

func (s *Walk) String() string {
	verb := [...]string{
		Trails: "list trails", Reach: "reach from each row", Flood: "reach", OneShortest: "shortest path", AllShortest: "all shortest paths",
	}[s.Method]
	bounds := fmt.Sprintf("*%d..%s", s.Min, when(s.Max != typed.Unbounded, strconv.Itoa(s.Max)))
	return fmt.Sprintf("%s (%s)%s(%s)%s%s%s%s", verb, s.From, s.Arms.pattern(s.Rels, bounds), s.To,
		when(s.TwoEnded(), " from both ends"), optional(" length ", list(s.Hops)),
		optional(" pruning by ", s.Where), optional(" pruning neighbours by ", s.Consecutive))
}

func (s *Group) String() string {
	text := "group"
	if s.Merging {
		text = "merge rows"
	}
	text += when(len(s.Keys) > 0, " by ") + joinBy(s.Keys, func(b typed.Binding) string {
		return when(!isVar(b.Expr, b.Var), b.Var.String()+" = ") + b.Expr.String()
	})
	return text + when(len(s.Aggregates) > 0, ": ") + joinBy(s.Aggregates, func(a *Aggregate) string {
		return fmt.Sprintf("%s = %s(%s%s%s%s)", a.Var, a.Func, when(a.Distinct, "DISTINCT "), when(a.Arg == nil, "*"),
			optional("", list(a.Arg, a.Percentile)), optional(" in order of ", list(a.Rank)))
	}) + optional(", each row times ", s.Weights)
}

func (s *Sort) String() string {
	verb := "sort"
	if s.Top != nil {
		verb = "top-k"
	}
	keys := joinBy(s.Keys, func(k typed.SortKey) string { return k.Expr.String() + when(k.Descending, " DESC") })
	return fmt.Sprintf("%s by %s as %s", verb, keys, s.Rank)
}

func (s *Slice) String() string {
	return "slice" + optional(" skip ", list(s.Skip)) + optional(" limit ", list(s.Limit))
}

func (s *Optional) String() string {
	_, vars := splitBindings(s.Outputs)
	return "optional" + optional(" as ", vars)
}

func (s *Join) String() string {
	if len(s.Keys) == 0 {
		return "product"
	}
	return optional("hash join on ", s.Keys)
}

package logical

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Printer writes plans, an operator a line, with nested plans indented.
type Printer struct {
	strings.Builder
	// Describe, if set, gives an operator's line.
	Describe func(Op) string
}

func (q *Query) String() string {
	var p Printer
	for _, set := range q.Sets {
		p.Set(set)
	}
	p.Branch(q.Main, "", "return")
	return p.String()
}

// Set writes a set.
func (p *Printer) Set(set *Set) {
	fmt.Fprintf(p, "set %s\n", set)
	for _, branch := range set.Branches {
		p.Branch(branch, "  ", "give")
	}
	if set.Again != nil {
		fmt.Fprintf(p, "  again%s\n", optional(" from ", set.Row))
		p.Branch(*set.Again, "    ", "give")
	}
}

// Branch writes a branch, with a verb before its values.
func (p *Printer) Branch(b Branch, indent, verb string) {
	for _, op := range b.Ops() {
		line := op.String()
		if p.Describe != nil {
			line = p.Describe(op)
		}
		fmt.Fprintf(p, "%s%s\n", indent, line)
		parts := PartsOf(op)
		p.subqueries(slices.Concat(parts.Exprs, parts.Inner), indent)
		for _, body := range parts.Bodies {
			p.Branch(body, indent+"  ", "give")
		}
	}
	if len(b.Values) > 0 {
		fmt.Fprintf(p, "%s%s%s\n", indent, verb, optional(" ", b.Values))
		p.subqueries(b.Values, indent)
	}
}

func (p *Printer) subqueries(exprs []*typed.Expr, indent string) {
	for _, e := range Subqueries(exprs...) {
		sub := SubqueryOf(e)
		fmt.Fprintf(p, "%s  subquery%s%s\n", indent, when(sub.InLane(), ", in one lane"), optional(", times ", sub.Weights))
		p.Branch(sub.Branch, indent+"    ", "give")
	}
}

// String lists what the subquery takes from outside. A Printer writes its plan on lines of their own.
func (s *Subquery) String() string { return optional("", s.Free()) }

// optional lists the items that are not nil after a prefix, if there are any.
func optional[T interface {
	comparable
	fmt.Stringer
}](prefix string, items []T) string {
	var none T
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return item == none })
	return when(len(items) > 0, prefix+strings.Join(Each(items, T.String), ", "))
}

func list[T any](items ...T) []T { return items }

func when(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

// arrow formats the arms as a pattern, with inside in its brackets.
func (arms Arms) arrow(rel *typed.Var, inside string) string {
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

func (o *Scan) String() string     { return fmt.Sprintf("scan %s in %s", o.Node, o.Tables) }
func (o *Restrict) String() string { return fmt.Sprintf("restrict %s to %s", o.Node, o.Tables) }
func (o *Let) String() string      { return fmt.Sprintf("let %s = %s", o.Var, o.Expr) }
func (o *Filter) String() string   { return fmt.Sprintf("filter %s", o.Cond) }
func (o *Union) String() string    { return "union" + optional(" as ", o.Vars) }
func (o *Read) String() string     { return fmt.Sprintf("read %s%s", o.Set, optional(" as ", o.Vars)) }
func (o *Hash) String() string     { return fmt.Sprintf("hash %s as %s", o.List, o.Set) }

func (o *Unwind) String() string {
	return fmt.Sprintf("unwind %s as %s%s", o.List, o.Item, optional(" at ", list(o.Index)))
}

func (o *Lookup) String() string {
	return fmt.Sprintf("look up %s in %s by key %s%s", o.Node, o.Tables, o.Key, when(o.Tentative, ", unless that fails"))
}

func (o *Match) String() string {
	var parts []string
	for _, n := range o.Nodes {
		keys := Each(n.Keys, func(key Key) *typed.Expr { return key.Value })
		parts = append(parts, fmt.Sprintf("(%s in %v%s)", n.Var, n.Tables, optional(" by key ", keys)))
	}
	for _, e := range o.Edges {
		if e.Range == nil {
			parts = append(parts, fmt.Sprintf("(%s)%s(%s)", e.Left, e.Arms.arrow(e.Rel, ""), e.Right))
			continue
		}
		r := *e.Range
		r.From, r.To, r.Arms = e.Left, e.Right, e.Arms
		parts = append(parts, r.String()+optional(" that pass ", e.Conds))
	}
	for _, path := range o.Paths {
		parts = append(parts, fmt.Sprintf("%s = %s", path.Var, path.Expr))
	}
	return "match " + strings.Join(parts, ", ") + optional(" where ", o.Conds)
}

func (o *Expand) String() string {
	verb := "expand"
	switch {
	case o.Count != nil:
		verb = "count"
	case o.Into:
		verb = "intersect"
	}
	return fmt.Sprintf("%s (%s)%s(%s)%s%s%s", verb, o.From, o.Arms.arrow(o.Rel, ""), o.To,
		when(o.Arms.ToOne(), " to one"), optional(" except ", o.Except), optional(" as ", list(o.Count)))
}

func (r *Repeat) String() string {
	verb := [...]string{
		Trails: "list trails", Ends: "reach from each row", CommonEnds: "reach", OneShortest: "shortest path", AllShortest: "all shortest paths",
		FewShortest: "rank paths", FewLengths: "rank lengths of paths",
	}[r.Paths]
	bounds := fmt.Sprintf("*%d..%s", r.Min, when(r.Max != typed.Unbounded, strconv.Itoa(r.Max))) + optional("", list(r.Longest))
	if len(r.Part) > 1 || len(r.PartWhere) > 0 {
		bounds += " of (" + r.Part[0].Left.String() + ")" + strings.Join(Each(r.Part, func(leg Leg) string {
			return fmt.Sprintf("%s(%s)", leg.Arms.arrow(leg.Rel, ""), leg.Right)
		}), "")
	}
	return fmt.Sprintf("%s%s (%s)%s(%s)%s%s%s", verb, optional(" up to ", list(r.Count)), r.From, r.Arms.arrow(r.Rels, bounds), r.To,
		optional(" length ", list(r.Hops)), optional(" pruning by ", slices.Concat(r.Where, r.PartWhere)), optional(" pruning neighbours by ", r.Consecutive))
}

func (o *Group) String() string {
	text := "group"
	if o.Merging {
		text = "merge rows"
	}
	keys := Each(o.Keys, func(b typed.Binding) string {
		return when(!IsVar(b.Expr, b.Var), b.Var.String()+" = ") + b.Expr.String()
	})
	aggregates := Each(o.Aggregates, func(a Aggregate) string {
		return fmt.Sprintf("%s = %s(%s%s%s%s)", a.Var, a.Func, when(a.Distinct, "DISTINCT "), when(a.Arg == nil, "*"),
			optional("", list(a.Arg, a.Percentile)), optional(" in order of ", list(a.Rank)))
	})
	return text + when(len(keys) > 0, " by ") + strings.Join(keys, ", ") +
		when(len(aggregates) > 0, ": ") + strings.Join(aggregates, ", ") + optional(", each row times ", o.Weights)
}

func (o *Sort) String() string {
	keys := Each(o.Keys, func(k typed.SortKey) string { return k.Expr.String() + when(k.Descending, " DESC") })
	return fmt.Sprintf("sort by %s as %s", strings.Join(keys, ", "), o.Rank)
}

func (o *Slice) String() string {
	return "slice" + optional(" skip ", list(o.Skip)) + optional(" limit ", list(o.Limit))
}

func (o *Apply) String() string {
	return [...]string{Optional: "optional", Scalar: "apply", Inner: "call"}[o.Kind] + optional(" as ", o.Vars) + optional(" where ", list(o.Guard))
}

func (o *Fold) String() string {
	return fmt.Sprintf("fold %s in %s into %s from %s as %s", o.Item, o.List, o.Total, o.Start, o.Var)
}

func (o *Settle) String() string { return "settle " + o.Ticket.String() }

func (o *Join) String() string {
	if len(o.Keys) == 0 {
		return "product"
	}
	return optional("hash join on ", o.Keys)
}

func (o *Transform) String() string {
	return fmt.Sprintf("transform %s = %s(%s) over all rows", o.Var, o.Function.Name, optional("", o.Args))
}

func (o *Algorithm) String() string {
	return fmt.Sprintf("%s over ()%s()%s%s%s", o.Name, o.Arms.arrow(nil, ""), optional(" where ", list(o.NodeCond, o.RelCond)),
		optional(" weighing ", list(o.Weight)), optional(" as ", list(o.Vars...)))
}

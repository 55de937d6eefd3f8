package chain

import "github.com/gfqlc/gfqlc/dsl/diag"

// Pattern is what `binding_ops` lists. Its rows are every combination of a match of each walk, and steps of one name
// are the same element.
type Pattern []*Walk

// JoinKind says what a Join makes of a row and its matches.
type JoinKind uint8

// The kinds.
const (
	// InnerJoin repeats a row for each match, and LeftJoin also keeps one that has none.
	InnerJoin JoinKind = iota
	LeftJoin
	// MarkJoin adds a column that tells whether a row has a match, and AntiJoin keeps the rows that have none.
	MarkJoin
	AntiJoin
)

// Join pairs each row with the matches of a pattern that have the same nodes at some steps.
type Join struct {
	At
	Kind    JoinKind
	Pattern Pattern
	On      []Name
	// Unequal is empty, or two steps of the pattern whose nodes must differ.
	Unequal []Name
	// Column is that of a MarkJoin.
	Column Name
}

// DropColumns ignores a name that the rows lack.
type DropColumns struct {
	At
	Names []Name
}

// SearchAny tests whether some column of a step has a text. It adds the outcome as a column or, without one, filters.
type SearchAny struct {
	At
	Step   Name
	Search Search
	// Columns is nil for those of strings and integers.
	Columns []Name
	Column  *Name
}

func (d *decoder) names(items []*Value) (names []Name) {
	for _, v := range items {
		if name := d.name(v); name != nil {
			names = append(names, *name)
		}
	}
	return names
}

func (f *fields) needName(key string) Name {
	if name := f.name(f.need(key)); name != nil {
		return *name
	}
	return Name{Span: f.span}
}

// pattern starts a new walk wherever one node step follows another.
func (d *decoder) pattern(steps []*Value) (p Pattern) {
	afterNode := false
	for _, step := range steps {
		f := d.tagged(step, "a step")
		if f == nil {
			continue
		}
		if f.tag != "Node" && f.tag != "Edge" {
			f.misplaced("a node or an edge step", "Node", "Edge")
			continue
		}
		if len(p) == 0 || afterNode && f.tag == "Node" {
			p = append(p, &Walk{At: At{step.Span}, Nodes: [][]*Node{nil}})
		}
		p[len(p)-1].add(f)
		f.close()
		afterNode = f.tag == "Node"
	}
	return p
}

func (f *fields) openRows() Stage {
	rows := f.rows()
	if v := f.take("alias_endpoints"); v != nil {
		f.report(diag.Unsupported(v.Span, "`alias_endpoints`").WithHelp("give `binding_ops` a named node, edge and node"))
	}
	if v := f.take("attach_prop_aliases"); v != nil {
		rows.Attached = append([]Name{}, f.names(f.list(v))...)
	}
	rows.Pattern = f.pattern(f.list(f.take("binding_ops")))
	prefilters, _ := as[object](f.decoder, f.take("alias_prefilters"), "an object")
	for _, e := range prefilters {
		for _, v := range f.list(e.value) {
			spec := &fields{decoder: f.decoder, span: v.Span, owner: "a prefilter"}
			spec.entries, _ = as[object](f.decoder, v, "an object")
			if spec.choice(spec.need("kind"), "expr", "search_any") == "expr" {
				rows.Filters = append(rows.Filters, &WhereRows{At: At{v.Span}, Cond: spec.operand(spec.need("text"))})
			} else {
				rows.Filters = append(rows.Filters, spec.searchAny(e.key))
			}
		}
	}
	return &rows
}

func (f *fields) searchAny(step Name) *SearchAny {
	s := &SearchAny{At: At{f.span}, Step: step, Columns: f.names(f.list(f.take("columns")))}
	s.Search = Search{Pattern: f.operand(f.need("term")), Regex: f.flag("regex", false)}
	if !f.flag("case_sensitive", false) {
		s.Search.Flags = "i"
	}
	return s
}

func (f *fields) join(kind JoinKind) Stage {
	j := &Join{At: At{f.span}, Kind: kind, Pattern: f.pattern(f.some("binding_ops")), On: f.names(f.some("join_aliases"))}
	if kind == InnerJoin {
		if f.choice(f.take("how"), "inner", "left") == "left" {
			j.Kind = LeftJoin
		}
		return j
	}
	if v := f.take("neq"); v != nil {
		j.Unequal = f.names(f.tuple(v, 2, "the names of two steps"))
	}
	if kind == MarkJoin {
		j.Column = f.needName("out_col")
	}
	return j
}

// patternFunctions are the row calls into which pygraphistry turns Cypher.
var patternFunctions = map[string]function{
	"join_apply":      {"", func(f *fields) Stage { return f.join(InnerJoin) }},
	"semi_apply_mark": {"", func(f *fields) Stage { return f.join(MarkJoin) }},
	"anti_semi_apply": {"", func(f *fields) Stage { return f.join(AntiJoin) }},
	"drop_cols":       {"cols", func(f *fields) Stage { return &DropColumns{At{f.span}, f.names(f.list(f.need("cols")))} }},
	"search_any": {"", func(f *fields) Stage {
		s := f.searchAny(f.needName("alias"))
		s.Column = new(f.needName("out_col"))
		return s
	}},
}

package typed

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// String lists the query's parameters, clauses and columns, one to a line, with the type of every definition.
func (q *Query) String() string {
	d := dump{schema: q.Schema}
	mode := ":many"
	if q.One {
		mode = ":one"
	} else if q.Subgraph != nil {
		mode = ":graph"
	}
	d.line("", "query %s", strings.TrimSpace(q.Name+" "+mode))
	for _, p := range q.Params {
		d.line(indent, "param $%s %s", p.Name, p.Type)
	}
	for _, set := range q.Sets {
		d.set(set, indent)
	}
	d.clauses(q.Clauses, indent)
	for _, c := range q.Columns {
		d.line(indent, "column %s %s = %s", c.Name, d.typ(c.Expr.Type), c.Expr)
	}
	return strings.Join(d.lines, "\n") + "\n"
}

const indent = "  "

// dump spells clauses. Without a schema it spells tables by number.
type dump struct {
	schema *abi.Schema
	lines  []string
}

func (d *dump) line(margin, format string, args ...any) {
	d.lines = append(d.lines, margin+fmt.Sprintf(format, args...))
}

func (d *dump) clauses(clauses []Clause, margin string) {
	inner := margin + indent
	for _, clause := range clauses {
		switch c := clause.(type) {
		case *Match:
			d.line(margin, "match")
			d.match(c, inner)
		case *Let:
			d.bindings(margin, "let", c.Binding)
		case *Filter:
			d.line(margin, "filter %s", c.Cond)
		case *Unwind:
			d.line(margin, "unwind %s IN %s", d.definition(c.Var), c.List)
		case *Group:
			d.line(margin, "group")
			d.bindings(inner, "key", c.Keys...)
			for _, a := range c.Aggregates {
				d.line(inner, "aggregate %s = %s", d.definition(a.Var), a)
			}
		case *Sort:
			d.line(margin, "sort %s", commas(c.Keys))
		case *Slice:
			text := "slice"
			if c.Skip != nil {
				text += " skip " + c.Skip.String()
			}
			if c.Limit != nil {
				text += " limit " + c.Limit.String()
			}
			d.line(margin, "%s", text)
		case *Apply:
			d.line(margin, "%s", map[bool]string{false: "call", true: "optional"}[c.Optional])
			d.clauses(c.Body, inner)
			d.bindings(inner, "output", c.Outputs...)
		case *Union:
			d.line(margin, "union")
			for _, v := range c.Vars {
				d.line(inner, "var %s", d.definition(v))
			}
			for _, branch := range c.Branches {
				d.branch(inner, "branch", branch)
			}
		case *Read:
			on := ""
			if len(c.On) > 0 {
				on = " on " + commas(c.On)
			}
			d.line(margin, "read %s as %s%s", c.Set, commas(c.Vars), on)
		case *Algorithm:
			d.algorithm(c, margin)
		}
	}
}

func (d *dump) branch(margin, heading string, branch Branch) {
	d.line(margin, "%s", heading)
	d.clauses(branch.Clauses, margin+indent)
	d.line(margin+indent, "yield %s", commas(branch.Values))
}

func (d *dump) set(set *Set, margin string) {
	inner := margin + indent
	d.line(margin, "set %s", set)
	for i, column := range set.Columns {
		word := "column"
		if i < set.Keys {
			word = "key"
		}
		d.line(inner, "%s %s %s", word, column.Name, d.typ(column.Type))
	}
	for _, branch := range set.Branches {
		d.branch(inner, "branch", branch)
	}
	if set.Again != nil {
		d.branch(inner, "again from "+commas(set.Again.Row), set.Again.Branch)
	}
}

func (d *dump) algorithm(a *Algorithm, margin string) {
	inner, direction := margin+indent, "directed"
	if a.Undirected {
		direction = "undirected"
	}
	d.line(margin, "algorithm %s %s, each %s and %s", a.Name, direction, d.definition(a.EachNode), d.definition(a.EachRel))
	words := []string{"node where", "rel where", "weight"}
	for _, parameter := range Parameters {
		words = append(words, parameter.Name)
	}
	for i, e := range append(a.ElementExprs(), a.Arguments()...) {
		if *e != nil {
			d.line(inner, "%s %s", words[i], *e)
		}
	}
	for _, v := range a.Vars {
		d.line(inner, "output %s", d.definition(v))
	}
}

func (d *dump) match(m *Match, margin string) {
	for _, node := range m.Nodes {
		word := "node"
		if node.Bound {
			word = "bound"
		}
		d.line(margin, "%s %s %s", word, node.Var, d.tables(abi.Node, node.Tables))
	}
	for _, rel := range m.Rels {
		arrow := [...][2]string{Rightward: {"-", "->"}, Leftward: {"<-", "-"}, Either: {"-", "-"}}[rel.Direction]
		d.line(margin, "rel (%s)%s[%s %s%s]%s(%s)",
			rel.Left, arrow[0], rel.Var, d.tables(abi.Rel, rel.Tables), rel.Range.suffix(), arrow[1], rel.Right)
		if rel.Range != nil {
			if part := rel.Range.Part; part != nil {
				d.match(&Match{Rels: part.Rels}, margin+indent)
			}
			for _, cond := range rel.Range.Where {
				d.line(margin+indent, "each %s where %s", rel.Range.Each, cond)
			}
		}
	}
	d.bindings(margin, "path", m.Paths...)
	for _, cond := range m.Where {
		d.line(margin, "where %s", cond)
	}
}

func (d *dump) bindings(margin, word string, bindings ...Binding) {
	for _, b := range bindings {
		d.line(margin, "%s %s = %s", word, d.definition(b.Var), b.Expr)
	}
}

func (d *dump) definition(v *Var) string { return v.String() + " " + d.typ(v.Type) }

func (d *dump) typ(t abi.Type) string {
	if t.Kind == abi.Node || t.Kind == abi.Rel {
		return t.String() + d.tables(t.Kind, t.Tables)
	}
	return t.String()
}

func (d *dump) tables(kind abi.Kind, tables []int) string {
	names := make([]string, len(tables))
	for i, table := range tables {
		switch {
		case d.schema == nil:
			names[i] = strconv.Itoa(table)
		case kind == abi.Node:
			names[i] = d.schema.Nodes[table].Name
		default:
			names[i] = d.schema.Rels[table].Name
		}
	}
	return "<" + strings.Join(names, "|") + ">"
}

func (r *Range) suffix() string {
	if r == nil {
		return ""
	}
	text := fmt.Sprintf(" *%d..", r.Min)
	if r.Max != Unbounded {
		text += strconv.Itoa(r.Max)
	} else if r.Longest != nil {
		text += r.Longest.String()
	}
	if r.Count != nil {
		text += " " + r.Count.String()
	}
	return text + [...]string{OneShortest: " shortest", AllShortest: " all shortest", FewShortest: " shortest", FewLengths: " shortest groups"}[r.Shortest]
}

// String spells the call, as in "count(DISTINCT p#0)".
func (a *Aggregate) String() string {
	args := "*"
	if a.Arg != nil {
		args = a.Arg.String()
	}
	if a.Distinct {
		args = "DISTINCT " + args
	}
	if a.Percentile != nil {
		args += ", " + a.Percentile.String()
	}
	return string(a.Func) + "(" + args + ")"
}

func (k SortKey) String() string {
	if k.Descending {
		return k.Expr.String() + " DESC"
	}
	return k.Expr.String()
}

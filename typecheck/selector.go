package typecheck

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// selector returns the one that chooses among a match's paths, or nil if all count.
func (m *matcher) selector(match *ast.Match) *ast.Selector {
	for _, pattern := range match.Patterns {
		switch s := pattern.Selector; {
		case s == nil || pattern.Shortest != "":
		case s.Groups && (s.All || s.Any), s.Count != nil && (s.All || s.Any && s.Shortest), !s.All && !s.Any && !s.Groups && s.Count == nil:
			m.report(diag.New(diag.BadPattern, m.span(s), "`%s` is no selector", m.span(s).Text()).
				WithHelp("write `ANY`, `ANY k`, `ANY SHORTEST`, `ALL SHORTEST`, `SHORTEST k` or `SHORTEST k GROUPS`"))
		case s.All && !s.Shortest:
		case len(match.Patterns) > 1:
			m.report(diag.New(diag.BadPattern, m.span(s), "a pattern with a selector must be the only one of its `MATCH`").
				WithHelp("give the others a `MATCH` of their own"))
		default:
			return s
		}
	}
	return nil
}

// choosePaths applies a selector to the match, and then the clause's WHERE, which may be nil. ANY takes the shortest.
func (m *matcher) choosePaths(syntax *ast.Selector, where ast.Expr) {
	p, choice, count := m.paths[0], typed.FewShortest, m.pathCount(syntax)
	if syntax.All || syntax.Groups {
		choice = typed.FewLengths
	}
	m.confine(m.result, m.graph)
	if len(p.rels) == 1 && p.rels[0].Range != nil {
		p.rels[0].Range.Shortest, p.rels[0].Range.Count = choice, count
		m.selected = []typed.Clause{m.result}
		m.afterChoosing(p, where, nil)
		return
	}
	m.shortenRanges(choice, count)
	apply := m.keepShortest(p, choice, count)
	m.selected = []typed.Clause{apply}
	originals := map[*typed.Var]*typed.Var{}
	for i, output := range apply.Outputs {
		original := m.named[i]
		originals[output.Var], m.named[i], m.scope[original.Name] = original, output.Var, output.Var
		m.facts[output.Var] = m.facts[original]
	}
	m.afterChoosing(p, where, originals)
}

func (m *matcher) pathCount(syntax *ast.Selector) *typed.Expr {
	at := m.span(syntax)
	if syntax.Count == nil {
		return typed.Integer(at, 1)
	}
	count := m.bound(syntax.Count, math.MaxInt)
	if count.Op == typed.OpParam {
		m.before[len(m.before)-1] = typed.Filters(m.internal(count.Span, builtin.CheckCount, cloneCheap(count)))[0]
	} else if count.Op == typed.OpInt && count.Int == 0 {
		m.report(diag.New(diag.BadPattern, count.Span, "a selector takes at least one path"))
	}
	return count
}

// afterChoosing adds the conditions on the chosen paths. One that asks only about their ends keeps or drops all the paths
// between two nodes, so it joins the match, which may then start from a key. Originals holds the match's own variable for
// each that stands for one.
func (m *matcher) afterChoosing(p path, where ast.Expr, originals map[*typed.Var]*typed.Var) {
	if where == nil {
		return
	}
	first, last := p.nodes[0].Var, p.nodes[len(p.nodes)-1].Var
	inner := func(v *typed.Var) bool {
		return slices.Contains(m.named, v) && cmp.Or(originals[v], v) != first && cmp.Or(originals[v], v) != last
	}
	waiting := false
	for _, cond := range conjuncts(nil, m.condition(where)) {
		if slices.ContainsFunc(cond.FreeVars(), inner) || isRandom(cond) || waiting && !isSafe(cond) {
			m.selected, waiting = append(m.selected, typed.Filters(cond)...), true
			continue
		}
		cond.Walk(func(e *typed.Expr) bool {
			if original := originals[e.Var]; original != nil {
				e.Var = original
			}
			renameNodes(e.Clauses, originals)
			return true
		})
		m.result.Where = append(m.result.Where, cond)
	}
}

// isSafe reports whether a condition is of a simple kind that cannot fail, so that it may pass those before it.
func isSafe(cond *typed.Expr) bool {
	safe := true
	cond.Walk(func(e *typed.Expr) bool {
		safe = safe && e.Type.Kind != abi.Any && len(e.Clauses) == 0 && e.Op != typed.OpExtern && (e.Op != typed.OpCall || !isInvalid(e) && !e.CallFails())
		return safe
	})
	return safe
}

// shortenRanges spares a pattern of several relationships from listing all of a range's paths. Among the matches that differ
// only in one range, those beyond the count cannot be chosen. So the widest range keeps only that many. Another may too
// if it can share no relationship with the rest, and no condition ties its path to theirs.
func (m *matcher) shortenRanges(choice typed.Shortest, count *typed.Expr) {
	const worthSearching = 3
	width := func(rel *typed.RelPattern) uint {
		if rel.Range == nil {
			return 0
		}
		return uint(rel.Range.Max) // for no bound, that is the most
	}
	rels := slices.SortedStableFunc(slices.Values(m.result.Rels), func(a, b *typed.RelPattern) int { return cmp.Compare(width(b), width(a)) })
	for i, rel := range rels {
		if width(rel) > worthSearching && (i == 0 || m.standsApart(rel)) {
			rel.Range.Shortest, rel.Range.Count = choice, cloneCheap(count)
		}
	}
}

func (m *matcher) standsApart(rel *typed.RelPattern) bool {
	uses := func(cond *typed.Expr, rel *typed.RelPattern) bool {
		vars := cond.FreeVars()
		for _, path := range m.result.Paths {
			if slices.Contains(vars, path.Var) {
				vars = append(vars, path.Expr.FreeVars()...)
			}
		}
		return slices.Contains(vars, rel.Var)
	}
	return !slices.ContainsFunc(m.result.Rels, func(other *typed.RelPattern) bool {
		return other != rel && (len(intersect(rel.Tables, other.Tables)) > 0 ||
			slices.ContainsFunc(m.result.Where, func(cond *typed.Expr) bool { return uses(cond, rel) && uses(cond, other) }))
	})
}

// keepShortest groups the matches by their ends, collects each group's by length, and unwinds the first few. The result
// has an output for each named variable.
func (m *matcher) keepShortest(p path, choice typed.Shortest, count *typed.Expr) *typed.Apply {
	at, where := p.span, typed.At{Span: p.span}
	length := m.bind("length", typed.Integer(at, 0))
	for _, rel := range p.rels {
		hops := typed.Integer(at, 1)
		if rel.Range != nil {
			hops = m.call(at, "size", typed.Use(at, rel.Var))
		}
		length.Expr = m.operate(at, "+", length.Expr, hops)
	}
	m.facts[length.Var] = fact{}

	record := typed.Operation(typed.OpMap, at, abi.Of(abi.Map))
	for i, v := range append([]*typed.Var{length.Var}, m.named...) {
		key := fmt.Sprintf("%04d", i)
		record.Names, record.Args = append(record.Names, key), append(record.Args, typed.Use(at, v))
		record.Type.Fields = append(record.Type.Fields, abi.Field{Name: key, Type: v.Type})
	}
	group := &typed.Group{At: where}
	for _, end := range []*typed.NodePattern{p.nodes[0], p.nodes[len(p.nodes)-1]} {
		group.Keys = append(group.Keys, m.bind("", typed.Use(at, end.Var)))
	}
	collect := func(arg *typed.Expr, distinct bool) *typed.Expr {
		a := &typed.Aggregate{Span: at, Func: typed.Collect, Arg: arg, Distinct: distinct, Var: m.newVar(at, "", abi.ListOf(arg.Type))}
		group.Aggregates = append(group.Aggregates, a)
		return typed.Use(at, a.Var)
	}
	firstFew := func(list *typed.Expr) *typed.Expr {
		return m.operate(at, builtin.Slice, list, typed.Integer(at, 0), cloneCheap(count))
	}
	unwind := &typed.Unwind{At: where, List: collect(record, false), Var: m.newVar(at, "", record.Type)}
	field := func(i int) *typed.Expr {
		return propertyOf(at, record.Type.Fields[i].Type, typed.Use(at, unwind.Var), record.Names[i])
	}
	apply := &typed.Apply{At: where, Body: []typed.Clause{
		m.result, &typed.Let{At: where, Binding: length},
		&typed.Sort{At: where, Keys: []typed.SortKey{{Expr: typed.Use(at, length.Var)}}}, group, unwind,
	}}
	if choice == typed.FewShortest {
		unwind.List = firstFew(unwind.List)
	} else {
		longest := m.call(at, "last", firstFew(collect(typed.Use(at, length.Var), true)))
		let := &typed.Let{At: where, Binding: m.bind("longest", longest)}
		apply.Body = append(slices.Insert(apply.Body, len(apply.Body)-1, typed.Clause(let)),
			typed.Filters(typed.Logic(typed.OpLessEqual, at, field(0), typed.Use(at, let.Var)))...)
	}
	for i, v := range m.named {
		apply.Outputs = append(apply.Outputs, m.bind(v.Name, field(i+1)))
	}
	return apply
}

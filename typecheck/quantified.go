package typecheck

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// partOf spells a quantified relationship as the part that it abbreviates.
func partOf(step *ast.Step) *ast.Part {
	at := step.Rel.At
	hop := &ast.Step{At: at, Rel: step.Rel, Node: &ast.NodePattern{At: at}}
	return &ast.Part{At: at, Chain: &ast.Chain{At: at, Start: &ast.NodePattern{At: at}, Steps: []*ast.Step{hop}}, Repeats: step.Repeats}
}

// quantified checks a part that repeats, and gives it as one range. A matcher of its own checks the pattern inside, in
// which each name is one element. Outside, the name is a group variable: the list of that element in each repetition.
func (m *matcher) quantified(syntax *ast.Part) *typed.RelPattern {
	at := m.span(syntax)
	rel := &typed.RelPattern{Span: at, Var: m.declare(syntax, nil, abi.List), Direction: typed.Either}
	m.result.Rels = append(m.result.Rels, rel)
	if problem := m.partShape(syntax); problem != nil {
		m.report(problem)
		m.lengths(rel, &ast.Range{At: syntax.At})
		m.spoiled[rel.Var] = true
		m.declareSpoiled(syntax.Chain)
		return rel
	}

	inner, scope := m.newMatcher(at, m.closed), m.scope
	var p path
	m.scope = varScope{}
	inner.chain(&p, syntax.Chain)
	m.scope = scope
	inner.require(syntax.Where)
	inner.settle()
	part := inner.partAlong(p)
	for _, leg := range part.Rels {
		rel.Tables = append(rel.Tables, leg.Tables...)
		m.spoiled[rel.Var] = m.spoiled[rel.Var] || inner.spoiled[leg.Var] || inner.spoiled[leg.Left] || inner.spoiled[leg.Right]
	}
	slices.Sort(rel.Tables)
	if rel.Tables = slices.Compact(rel.Tables); len(part.Rels) == 1 {
		rel.Direction = part.Rels[0].Direction
	}
	m.repeats(rel, syntax.Repeats, part)

	m.groupVariables(rel, inner)
	m.conditions = append(m.conditions, func() {
		m.nested(func() {
			for _, add := range inner.conditions {
				add()
			}
		}, inner.named...)
		for _, cond := range inner.result.Where {
			outcomes := repetitions(rel, cond)
			outcome := m.itemVar(cond.Span, "", outcomes)
			m.result.Where = append(m.result.Where,
				overList(typed.OpAll, cond.Span, typed.Truth(true), []*typed.Var{outcome}, outcomes, typed.Use(cond.Span, outcome)))
		}
	})
	return rel
}

func (m *matcher) partShape(part *ast.Part) *diag.Diagnostic {
	at := m.span(part)
	varies := func(step *ast.Step) bool { return step.Part != nil || step.Repeats != nil || step.Rel.Range != nil }
	switch {
	case part.Repeats == nil:
		return diag.Unsupported(at, "a pattern in parentheses that neither repeats nor is the whole path").WithHelp("leave the parentheses out")
	case part.Name != nil:
		return diag.New(diag.BadPattern, m.span(part.Name), "a pattern that repeats cannot be named").WithHelp("name the whole path")
	case len(part.Chain.Steps) == 0:
		return diag.New(diag.BadPattern, at, "a pattern that repeats needs a relationship")
	case slices.ContainsFunc(part.Chain.Steps, varies):
		return diag.New(diag.BadPattern, at, "a pattern that repeats cannot hold a range or another quantifier")
	}
	return nil
}

// declareSpoiled declares the names in a chain that has a mistake, so that their uses report no more.
func (m *matcher) declareSpoiled(chain *ast.Chain) {
	var names []*ast.Name
	if chain.Start != nil {
		names = append(names, chain.Start.Name)
	}
	for _, step := range chain.Steps {
		if step.Part != nil {
			m.declareSpoiled(step.Part.Chain)
		} else {
			names = append(names, step.Rel.Name, step.Node.Name)
		}
	}
	for _, name := range names {
		if name != nil && m.lookup(name) == nil {
			m.declare(name, name, typed.Invalid)
		}
	}
}

// partAlong returns the part that a path is. A node that comes again gets another variable, which must equal the first.
func (m *matcher) partAlong(p path) *typed.Part {
	seen := []*typed.Var{p.nodes[0].Var}
	for _, leg := range p.rels {
		if leg.Left = seen[len(seen)-1]; slices.Contains(seen, leg.Right) {
			first := leg.Right
			leg.Right = m.newVar(leg.Span, "", first.Type)
			m.result.Where = append(m.result.Where, typed.Logic(typed.OpEqual, leg.Span, typed.Use(leg.Span, first), typed.Use(leg.Span, leg.Right)))
		}
		seen = append(seen, leg.Right)
	}
	return &typed.Part{Rels: p.rels}
}

func (m *matcher) groupVariables(rel *typed.RelPattern, inner *matcher) {
	for _, single := range inner.named {
		if m.scope[single.Name] != nil {
			m.report(errBoundInPart(rel.Span, single.Name))
			continue
		}
		group := rel.Var
		if legs := rel.Range.Part.Rels; len(legs) > 1 || single != legs[0].Var {
			group = m.newVar(rel.Span, "", abi.ListOf(single.Type))
			if single.Type.Kind == typed.Invalid {
				group.Type = single.Type
			}
			m.conditions = append(m.conditions, func() {
				m.result.Paths = append(m.result.Paths, typed.Binding{Var: group, Expr: repetitions(rel, typed.Use(rel.Span, single))})
			})
		}
		group.Name = single.Name
		m.scope[group.Name], m.named = group, append(m.named, group)
	}
	maps.Copy(m.usedRels, inner.usedRels)
}

// repetitions lists a value of a range's part for each repetition.
func repetitions(rel *typed.RelPattern, value *typed.Expr) *typed.Expr {
	at := value.Span
	e := typed.Operation(typed.OpRepetitions, at, abi.ListOf(value.Type), typed.Use(at, rel.Left), typed.Use(at, rel.Var), value)
	e.Locals = rel.Range.Part.Elements()
	return e
}

// lengths gives a relationship pattern the range that follows its *.
func (m *matcher) lengths(rel *typed.RelPattern, syntax *ast.Range) {
	most := syntax.Max
	if !syntax.Dots {
		most = syntax.Min
	}
	rel.Range = &typed.Range{Min: 1, Each: m.declare(syntax, nil, abi.Rel)}
	m.bounds(rel, m.span(syntax), syntax.Min, most, 1)
}

// repeats gives it the range of a quantifier.
func (m *matcher) repeats(rel *typed.RelPattern, syntax *ast.Repeats, part *typed.Part) {
	most := syntax.Max
	if !syntax.Comma {
		most = syntax.Min
	}
	if syntax.Tokens[0].Value == "{" && !syntax.Comma && most == nil {
		m.report(errBound(m.span(syntax)))
	}
	if rel.Range = (&typed.Range{Each: m.declare(syntax, nil, abi.Rel), Part: part}); syntax.Plus {
		rel.Range.Min = len(part.Rels)
	}
	m.bounds(rel, m.span(syntax), syntax.Min, most, len(part.Rels))
}

// bounds takes the least and the most repetitions of so many relationships. Either may be nil.
func (m *matcher) bounds(rel *typed.RelPattern, at source.Span, least, most *ast.Bound, period int) {
	r, reported := rel.Range, len(m.diags)
	r.Max = typed.Unbounded
	var lower, upper *typed.Expr
	if least != nil {
		lower = m.bound(least, math.MaxInt32/period)
		if r.Min = int(lower.Int) * period; lower.Op != typed.OpInt {
			r.Min = 0
			m.conditions = append(m.conditions, func() { m.requireLeast(rel, lower, period) })
		}
	}
	if upper = lower; most != least && most != nil {
		upper = m.bound(most, math.MaxInt32/period)
	}
	switch {
	case most == nil || len(m.diags) > reported:
	case upper.Op != typed.OpInt:
		r.Longest = cloneCheap(upper)
	case int(upper.Int)*period < r.Min && !m.lenient:
		m.report(errEmptyRange(at))
	default:
		r.Max = int(upper.Int) * period
	}
}

// requireLeast makes a lower bound that is a parameter a condition.
func (m *matcher) requireLeast(rel *typed.RelPattern, least *typed.Expr, period int) {
	at, hops := least.Span, cloneCheap(least)
	if period > 1 {
		hops = m.operate(at, "*", hops, typed.Integer(at, int64(period)))
	}
	m.result.Where = append(m.result.Where, typed.Logic(typed.OpGreaterEqual, at, m.call(at, "size", typed.Use(at, rel.Var)), hops))
	if rel.Range.Shortest != typed.EveryPath {
		isZero := typed.Logic(typed.OpEqual, at, cloneCheap(least), typed.Integer(at, 0))
		apart := typed.Logic(typed.OpNotEqual, at, typed.Use(at, rel.Left), typed.Use(at, rel.Right))
		m.result.Where = append(m.result.Where, typed.Logic(typed.OpOr, at, isZero, apart))
	}
}

// bound checks a whole number from 0 up to a limit. The value of a parameter is checked before the match.
func (m *matcher) bound(syntax *ast.Bound, most int) *typed.Expr {
	at := m.span(syntax)
	if syntax.Param == "" {
		n, err := strconv.Atoi(syntax.Digits)
		if err != nil || n > most {
			m.report(errBound(at))
			n = 1
		}
		return typed.Integer(at, int64(n))
	}
	e := m.param(at, ast.Unquote(syntax.Param[1:]))
	if m.inferKind(e, abi.Int64, certain); !isInvalid(e) && e.Type.Kind != abi.Int64 {
		return m.fail(errWrongType(e, article(abi.Int64)))
	}
	m.before = append(m.before, typed.Filters(m.internal(at, builtin.CheckBound, cloneCheap(e)))...)
	return e
}

func errBoundInPart(at source.Span, name string) *diag.Diagnostic {
	return diag.New(diag.AlreadyBound, at, "the variable `%s` is defined already, and a pattern that repeats must define its own", name).
		WithHelp("use another name, and compare the two in a `WHERE`")
}

func errWhereInRange(at source.Span) *diag.Diagnostic {
	return diag.New(diag.BadPattern, at, "a relationship with `*` cannot have a `WHERE`").WithHelp("write a quantifier, as in `-[r WHERE ..]->{1,3}`")
}

package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Vars is a set of variables. Its methods leave it unchanged.
type Vars map[*typed.Var]bool

// VarsOf returns the free variables of some expressions, which may be nil.
func VarsOf(exprs ...*typed.Expr) Vars {
	vars := Vars{}
	for _, e := range exprs {
		for _, v := range e.FreeVars() {
			vars[v] = true
		}
	}
	return vars
}

// With returns the set with more variables. It ignores nil ones.
func (vars Vars) With(more ...*typed.Var) Vars {
	result := make(Vars, len(vars)+len(more))
	maps.Copy(result, vars)
	for _, v := range more {
		if v != nil {
			result[v] = true
		}
	}
	return result
}

// Without returns the set without some variables.
func (vars Vars) Without(less ...*typed.Var) Vars {
	result := vars.With()
	for _, v := range less {
		delete(result, v)
	}
	return result
}

// Sorted lists the variables by ID.
func (vars Vars) Sorted() []*typed.Var {
	return slices.SortedFunc(maps.Keys(vars), func(a, b *typed.Var) int { return cmp.Compare(a.ID, b.ID) })
}

func (vars Vars) hasAny(others ...*typed.Var) bool {
	return slices.ContainsFunc(others, func(v *typed.Var) bool { return vars[v] })
}

func (p *planner) newVar(name string, t abi.Type) *typed.Var {
	p.vars++
	return &typed.Var{ID: p.vars - 1, Name: name, Type: t}
}

// parts is what a step is made of. Lists of expressions and of variables may hold nil.
type parts struct {
	// exprs are evaluated in the row that arrives, and inner ones with the step's own variables too.
	exprs, inner  []**typed.Expr
	uses, defines []*typed.Var
	bodies        []body
}

// body is a nested list of steps, with the expressions that are evaluated at its end.
type body struct {
	steps *[]Step
	ends  []**typed.Expr
}

func pointers(exprs []*typed.Expr) []**typed.Expr {
	list := make([]**typed.Expr, len(exprs))
	for i := range exprs {
		list[i] = &exprs[i]
	}
	return list
}

func varsAt(exprs []**typed.Expr) Vars {
	values := make([]*typed.Expr, len(exprs))
	for i, e := range exprs {
		values[i] = *e
	}
	return VarsOf(values...)
}

func splitBindings(bindings []typed.Binding) (exprs []**typed.Expr, vars []*typed.Var) {
	for i := range bindings {
		exprs, vars = append(exprs, &bindings[i].Expr), append(vars, bindings[i].Var)
	}
	return exprs, vars
}

func list[T any](items ...T) []T { return items }

func (s *Scan) parts() parts     { return parts{defines: list(s.Node)} }
func (s *Lookup) parts() parts   { return parts{exprs: list(&s.Key), defines: list(s.Node)} }
func (s *Restrict) parts() parts { return parts{uses: list(s.Node)} }
func (s *Let) parts() parts      { return parts{exprs: list(&s.Expr), defines: list(s.Var)} }
func (s *Filter) parts() parts   { return parts{exprs: list(&s.Cond)} }
func (s *Unwind) parts() parts   { return parts{exprs: list(&s.List), defines: list(s.Item, s.Index)} }
func (s *Slice) parts() parts    { return parts{inner: list(&s.Skip, &s.Limit), uses: list(s.Rank)} }

func (p parts) ending(to *typed.Var, into bool) parts {
	if into {
		p.uses = append(p.uses, to)
	} else {
		p.defines = append(p.defines, to)
	}
	return p
}

func (s *Expand) parts() parts {
	return parts{uses: append(list(s.From), s.Except...), defines: list(s.Rel, s.Count)}.ending(s.To, s.Into)
}

func (s *Walk) parts() parts {
	return parts{
		inner: slices.Concat(pointers(s.Where), pointers(s.Consecutive)), uses: list(s.From),
		defines: list(s.Rels, s.Hops, s.Rel, s.Node, s.Earlier, s.Later),
	}.ending(s.To, s.Into)
}

func (s *Group) parts() parts {
	p := parts{uses: s.Weights}
	p.exprs, p.defines = splitBindings(s.Keys)
	for _, a := range s.Aggregates {
		p.exprs, p.defines = append(p.exprs, &a.Arg, &a.Percentile, &a.Rank), append(p.defines, a.Var)
	}
	return p
}

func (s *Sort) parts() parts {
	p := parts{defines: list(s.Rank)}
	for i := range s.Keys {
		p.exprs = append(p.exprs, &s.Keys[i].Expr)
	}
	return p
}

func (s *Optional) parts() parts {
	ends, vars := splitBindings(s.Outputs)
	return parts{defines: vars, bodies: list(body{&s.Body, ends})}
}

func (s *Join) parts() parts {
	p := parts{exprs: pointers(s.Keys), bodies: list(body{&s.Build, pointers(s.BuildKeys)})}
	for _, step := range s.Build {
		p.defines = append(p.defines, step.parts().defines...)
	}
	return p
}

func (s *Union) parts() parts {
	p := parts{defines: s.Vars}
	for _, branch := range s.Branches {
		p.bodies = append(p.bodies, body{&branch.Steps, pointers(branch.Values)})
	}
	return p
}

// Before returns the variables that must have values before some steps, for those in live to have them after.
func Before(live Vars, steps ...Step) Vars {
	for _, step := range slices.Backward(steps) {
		p := step.parts()
		live = live.With(varsAt(p.inner).Sorted()...).Without(p.defines...).With(p.uses...)
		maps.Copy(live, varsAt(p.exprs))
		for _, b := range p.bodies {
			maps.Copy(live, Before(varsAt(b.ends), *b.steps...))
		}
	}
	return live
}

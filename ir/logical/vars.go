package logical

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Vars is a set of variables, by ascending ID. Its methods leave it unchanged.
type Vars []*typed.Var

func byID(a, b *typed.Var) int { return cmp.Compare(a.ID, b.ID) }

// VarsOf returns the set of some variables. It ignores nil ones.
func VarsOf(vars ...*typed.Var) Vars { return Vars(nil).With(vars...) }

// Free returns the variables that some expressions use and do not define. It ignores nil ones.
func Free(exprs ...*typed.Expr) Vars {
	var used, locals []*typed.Var
	for _, e := range exprs {
		e.Walk(func(e *typed.Expr) bool {
			if e.Op == typed.OpVar {
				used = append(used, e.Var)
			}
			locals = append(locals, e.Locals...)
			return true
		})
	}
	return VarsOf(used...).Without(locals...)
}

// Has reports whether v, which may be nil, is in the set.
func (vars Vars) Has(v *typed.Var) bool {
	if v == nil {
		return false
	}
	_, found := slices.BinarySearchFunc(vars, v, byID)
	return found
}

// HasAny reports whether one of the others is in the set.
func (vars Vars) HasAny(others ...*typed.Var) bool { return slices.ContainsFunc(others, vars.Has) }

// HasAll reports whether each of the others is in the set.
func (vars Vars) HasAll(others ...*typed.Var) bool {
	return !slices.ContainsFunc(others, func(v *typed.Var) bool { return !vars.Has(v) })
}

// With returns the set with more variables. It ignores nil ones.
func (vars Vars) With(more ...*typed.Var) Vars {
	var added Vars
	for _, v := range more {
		if v != nil && !vars.Has(v) {
			added = append(added, v)
		}
	}
	if added == nil {
		return vars
	}
	slices.SortFunc(added, byID)
	merged, rest := make(Vars, 0, len(vars)+len(added)), vars
	for _, v := range slices.Compact(added) {
		at, _ := slices.BinarySearchFunc(rest, v, byID)
		merged, rest = append(append(merged, rest[:at]...), v), rest[at:]
	}
	return append(merged, rest...)
}

// Without returns the set without some variables.
func (vars Vars) Without(less ...*typed.Var) Vars {
	if !vars.HasAny(less...) {
		return vars
	}
	return vars.Outside(VarsOf(less...))
}

// Outside returns the variables of the set that are not in another.
func (vars Vars) Outside(others Vars) Vars { return slices.DeleteFunc(slices.Clone(vars), others.Has) }

// Among returns the variables of the set that are also in another.
func (vars Vars) Among(others Vars) Vars {
	return slices.DeleteFunc(slices.Clone(vars), func(v *typed.Var) bool { return !others.Has(v) })
}

package shape

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Compiler is the first half of the compiler. Which literals may be lifted is found out by asking it, so that no list
// here has to follow what the checker and the optimizer make of constants.
type Compiler interface {
	// Check takes the types of some parameters as given. It returns nil for a text that has a mistake.
	Check(text string, types map[string]abi.Type) *typed.Query
	// Plan prints the physical plan, or returns "" if there is none.
	Plan(*typed.Query) string
}

const (
	// mostLifted keeps the parameters a small part of a kernel's frame.
	mostLifted = 256
	// mostTrials bounds the time that Find takes. The literals that are undecided by then stay.
	mostTrials = 48
)

// Find returns the shape of a text, given its checked query. A literal is lifted if, with a parameter in its place,
//
//   - the checked query is the same, with the same names of columns;
//   - the plan is the same; and
//   - the checker treats other values there alike, so that none would have been a mistake, or been read in another way.
//
// The last keeps the number of a LIMIT, the bounds of a range and the options of an algorithm.
func Find(t *Text, written *typed.Query, compiler Compiler) *Shape {
	f := &finder{Text: t, Compiler: compiler, written: written, constants: t.constantsIn(written), lifted: map[int]abi.Type{}}
	if len(f.constants) == 0 || slices.ContainsFunc(written.Params, isLifted) {
		return t.AsWritten()
	}
	f.dump, f.plan = dumpOf(written), compiler.Plan(written)
	var lists, scalars []int
	for _, i := range slices.Sorted(maps.Keys(f.constants)) {
		if t.typeOf(i).Kind == abi.List {
			lists = append(lists, i)
		} else {
			scalars = append(scalars, i)
		}
	}
	if len(f.constants) > mostLifted {
		lists, scalars = lists[:min(len(lists), mostLifted)], nil
	}
	asWritten := func(i int) abi.Type { return f.constants[i].Type }

	// A long list that is written out makes a huge kernel, so its plan may change, as long as no lookup is lost.
	lookups := func(plan string) int { return strings.Count(plan, "look up ") }
	if f.extend(lists, asWritten, func(plan string) bool { return lookups(plan) >= lookups(f.plan) }); len(f.lifted) > 0 {
		f.plan = f.liftedPlan
	}
	samePlan := func(plan string) bool { return plan == f.plan }
	f.extend(scalars, asWritten, samePlan)
	// Beside a UUID, a string is one.
	scalars = slices.DeleteFunc(scalars, func(i int) bool { _, done := f.lifted[i]; return done || !isUUID(t.literals[i].Value) })
	f.extend(scalars, func(int) abi.Type { return abi.Type{Kind: abi.String, Details: abi.Details{UUID: true}} }, samePlan)
	return t.lift(f.lifted)
}

type finder struct {
	*Text
	Compiler
	written *typed.Query
	// constants has the expression of each literal that may be lifted, by the literal's number.
	constants map[int]*typed.Expr
	// dump and plan are what a shape is compared with.
	dump, plan string

	// lifted has the literals that have passed, and liftedPlan their plan with the values put back.
	lifted     map[int]abi.Type
	liftedPlan string
	trials     int
}

func isLifted(param abi.Field) bool { return strings.HasPrefix(param.Name, paramPrefix) }

// constantsIn returns what the text's checked query has made of its literals, by their numbers, where that is a constant
// that a parameter can stand for. Patterns of regular expressions are not among them: those are compiled into the kernel,
// which no plan shows.
func (t *Text) constantsIn(q *typed.Query) map[int]*typed.Expr {
	type place struct{ start, end int }
	all, patterns, patternInVariable := map[place]*typed.Expr{}, map[place]bool{}, false
	walk(q, func(e *typed.Expr) bool {
		isConstant := slices.Contains([]typed.Op{typed.OpInt, typed.OpFloat, typed.OpString, typed.OpList}, e.Op) ||
			e.Op == typed.OpCall && (e.IsLiteral() || e.Text == builtin.EpochTimestamp)
		if at := (place{e.Span.Start, e.Span.End}); isConstant && all[at] == nil {
			all[at] = e
		}
		if e.Op == typed.OpCall && strings.HasPrefix(e.Overloads[0].ID, "matches") {
			patterns[place{e.Args[1].Span.Start, e.Args[1].Span.End}] = true
			patternInVariable = patternInVariable || e.Args[1].Op == typed.OpVar
		}
		return true
	})
	constants := map[int]*typed.Expr{}
	for i, literal := range t.literals {
		at, typ := place{literal.Start, literal.End}, t.typeOf(i)
		e := all[at]
		if e == nil || patterns[at] || typ.Kind == abi.String && patternInVariable {
			continue
		}
		if e.Type.String() == typ.String() || e.Type.Kind == abi.Decimal && typ.Kind.IsNumber() {
			constants[i] = e
		}
	}
	return constants
}

func walk(q *typed.Query, visit func(*typed.Expr) bool) {
	branch := func(b typed.Branch) {
		typed.WalkClauses(b.Clauses, visit)
		for _, value := range b.Values {
			value.Walk(visit)
		}
	}
	for _, set := range q.Sets {
		for _, b := range set.Branches {
			branch(b)
		}
		if set.Again != nil {
			branch(set.Again.Branch)
		}
	}
	typed.WalkClauses(q.Clauses, visit)
	for _, column := range q.Columns {
		column.Expr.Walk(visit)
	}
}

// extend lifts as many of some literals as it can: all at once, or else of each half in turn.
func (f *finder) extend(numbers []int, typeOf func(int) abi.Type, accepts func(plan string) bool) {
	if len(numbers) == 0 || f.trials == mostTrials {
		return
	}
	f.trials++
	all := maps.Clone(f.lifted)
	for _, i := range numbers {
		all[i] = typeOf(i)
	}
	if plan := f.planWith(all, numbers); plan != "" && accepts(plan) {
		f.lifted, f.liftedPlan = all, plan
	} else if half := len(numbers) / 2; half > 0 {
		f.extend(numbers[:half], typeOf, accepts)
		f.extend(numbers[half:], typeOf, accepts)
	}
}

// planWith returns the plan in which all these literals are lifted, or "" if the checker tells them from parameters.
func (f *finder) planWith(all map[int]abi.Type, untried []int) string {
	shape := f.lift(all)
	q := f.Check(shape.Source, shape.Types)
	if q == nil || !sameNames(q, f.written) || putBack(dumpOf(q), f.constants) != f.dump {
		return ""
	}
	for which := range probes {
		other := f.with(func(i int) string {
			if slices.Contains(untried, i) {
				return f.probe(i, all[i], which)
			}
			return shape.spellings[i]
		})
		probed := f.Check(other.Source, shape.Types)
		if probed == nil {
			return ""
		}
		constants := other.constantsIn(probed)
		maps.DeleteFunc(constants, func(i int, _ *typed.Expr) bool { return !slices.Contains(untried, i) })
		// A list's probe is short, which changes how a chain tests it.
		if all[untried[0]].Kind != abi.List && putBack(dumpOf(q), constants) != dumpOf(probed) {
			return ""
		}
	}
	return putBack(f.Plan(q), f.constants)
}

func sameNames(a, b *typed.Query) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y typed.Column) bool { return x.Name == y.Name })
}

func dumpOf(q *typed.Query) string {
	own := *q
	own.Params = slices.DeleteFunc(slices.Clone(q.Params), isLifted)
	return own.String()
}

var liftedParam = regexp.MustCompile(`\$` + paramPrefix + `\d+`)

// putBack spells the lifted literals in a dump or a plan as the compiler would have.
func putBack(text string, constants map[int]*typed.Expr) string {
	return liftedParam.ReplaceAllStringFunc(text, func(param string) string {
		if i, err := strconv.Atoi(param[len("$"+paramPrefix):]); err == nil && constants[i] != nil {
			return constants[i].String()
		}
		return param
	})
}

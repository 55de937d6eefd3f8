package shape

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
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
//   - the checker accepts extreme values there too, so that no other value would have been a mistake.
//
// The last keeps the number of a LIMIT, the bounds of a range and the options of an algorithm.
func Find(t *Text, written *typed.Query, compiler Compiler) *Shape {
	f := &finder{Text: t, Compiler: compiler, written: written, constants: map[int]*typed.Expr{}}
	candidates := f.candidates()
	if len(candidates) == 0 {
		return t.AsWritten()
	}
	f.dump, f.plan = dumpOf(written), compiler.Plan(written)
	isList := func(i int) bool { return t.typeOf(i).Kind == abi.List }

	// A long list that is written out makes a huge kernel, so its plan may change, as long as no lookup is lost.
	lookups := func(plan string) int { return strings.Count(plan, "look up ") }
	f.extend(slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return !isList(i) }),
		func(plan string) bool { return lookups(plan) >= lookups(f.plan) })
	if len(f.lifted) > 0 {
		f.plan = f.liftedPlan
	}
	if scalars := slices.DeleteFunc(candidates, isList); len(f.lifted)+len(scalars) <= mostLifted {
		f.extend(scalars, func(plan string) bool { return plan == f.plan })
	}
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
	lifted     []int
	liftedPlan string
	trials     int
}

// candidates returns the literals that the checked query holds as plain constants. Patterns of regular expressions are
// not among them: those are compiled into the kernel, which no plan shows.
func (f *finder) candidates() (numbers []int) {
	if slices.ContainsFunc(f.written.Params, func(p abi.Field) bool { return strings.HasPrefix(p.Name, paramPrefix) }) {
		return nil
	}
	type place struct{ start, end int }
	constants, patterns, patternInVariable := map[place]*typed.Expr{}, map[place]bool{}, false
	walk(f.written, func(e *typed.Expr) bool {
		switch e.Op {
		case typed.OpInt, typed.OpFloat, typed.OpString, typed.OpList:
			if at := (place{e.Span.Start, e.Span.End}); constants[at] == nil {
				constants[at] = e
			}
		case typed.OpCall:
			if strings.HasPrefix(e.Overloads[0].ID, "matches") {
				patterns[place{e.Args[1].Span.Start, e.Args[1].Span.End}] = true
				patternInVariable = patternInVariable || e.Args[1].Op == typed.OpVar
			}
		default:
		}
		return true
	})
	for i, literal := range f.literals {
		at, typ := place{literal.Start, literal.End}, f.typeOf(i)
		if e := constants[at]; e != nil && e.Type.String() == typ.String() && !patterns[at] && (typ.Kind != abi.String || !patternInVariable) {
			f.constants[i], numbers = e, append(numbers, i)
		}
	}
	return numbers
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
func (f *finder) extend(numbers []int, accepts func(plan string) bool) {
	if len(numbers) == 0 || f.trials == mostTrials {
		return
	}
	f.trials++
	all := slices.Concat(f.lifted, numbers)
	if plan := f.planWith(all, numbers); plan != "" && accepts(plan) {
		f.lifted, f.liftedPlan = all, plan
	} else if half := len(numbers) / 2; half > 0 {
		f.extend(numbers[:half], accepts)
		f.extend(numbers[half:], accepts)
	}
}

// planWith returns the plan in which all these literals are lifted, or "" if the checker tells them from parameters.
func (f *finder) planWith(all, untried []int) string {
	shape := f.lift(all)
	q := f.Check(shape.Source, shape.Types)
	if q == nil || !sameNames(q, f.written) || f.putBack(dumpOf(q)) != f.dump {
		return ""
	}
	for _, sign := range []string{"-", ""} {
		spellings := slices.Clone(shape.spellings)
		for _, i := range untried {
			spellings[i] = extreme(f.literals[i].Value, sign, i)
		}
		if f.Check(f.with(spellings), shape.Types) == nil {
			return ""
		}
	}
	return f.putBack(f.Plan(q))
}

func sameNames(a, b *typed.Query) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y typed.Column) bool { return x.Name == y.Name })
}

func dumpOf(q *typed.Query) string {
	own := *q
	own.Params = slices.DeleteFunc(slices.Clone(q.Params), func(p abi.Field) bool { return strings.HasPrefix(p.Name, paramPrefix) })
	return own.String()
}

var liftedParam = regexp.MustCompile(`\$` + paramPrefix + `\d+`)

// putBack spells the lifted literals in a dump or a plan as the compiler would have.
func (f *finder) putBack(text string) string {
	return liftedParam.ReplaceAllStringFunc(text, func(param string) string {
		if i, err := strconv.Atoi(param[len("$"+paramPrefix):]); err == nil && f.constants[i] != nil {
			return f.constants[i].String()
		}
		return param
	})
}

// extreme spells a literal like the given one that is out of any range, and is no name, pattern or date. The seed
// makes it differ from the others.
func extreme(like any, sign string, seed int) string {
	switch like := like.(type) {
	case int64:
		return fmt.Sprintf("%s%d", sign, 1<<62+seed)
	case float64:
		return fmt.Sprintf("%s%d.5e290", sign, seed+1)
	case string:
		if isInstant(like) {
			return strconv.Quote(withDigits(like, '9'))
		} else if sign == "" {
			return `""`
		}
		return fmt.Sprintf(`"-99999(%d.1234567+01:00"`, seed)
	case []int64:
		return "[" + extreme(int64(0), sign, seed) + "]"
	case []float64:
		return "[" + extreme(0.0, sign, seed) + "]"
	default:
		return "[" + extreme("", sign, seed) + "]"
	}
}

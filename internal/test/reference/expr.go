package reference

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

// eval gives the fixed value of an expression.
func (in *interpreter) eval(e ast.Expr, r *row) Value { return in.fix(in.open(e, r)) }

// truth gives true, false or nil.
func (in *interpreter) truth(e ast.Expr, r *row) Value { return not(not(in.eval(e, r))) }

// holds reports whether a condition is true or absent.
func (in *interpreter) holds(e ast.Expr, r *row) bool { return e == nil || in.truth(e, r) == true }

// open gives the value of an expression, which may be an open one.
func (in *interpreter) open(e ast.Expr, r *row) Value {
	in.step()
	switch e := e.(type) {
	case *ast.Literal:
		return e.Value
	case *ast.Variable:
		return r.get(e.String())
	case *ast.Param:
		v, ok := in.params[e.Name]
		if !ok {
			panic(unsupported("`$%s` has no value", e.Name))
		}
		return v
	case *ast.Paren:
		return in.open(e.X, r)
	case *ast.List:
		list := List{}
		for _, item := range e.Items {
			list = append(list, in.eval(item, r))
		}
		return list
	case *ast.Map:
		m := Map{}
		for _, entry := range e.Entries {
			m[entry.Key.String()] = in.eval(entry.Value, r)
		}
		return m
	case *ast.MapProjection:
		return in.mapProjection(e, r)
	case *ast.Property:
		return in.lift2(in.open(e.X, r), e.Key.String(), property)
	case *ast.Index:
		return in.lift2(in.open(e.X, r), in.open(e.Index, r), index)
	case *ast.Slice:
		return in.sliceExpr(e, r)
	case *ast.HasLabels:
		return hasLabels(in.eval(e.X, r), e.Labels)
	case *ast.Unary:
		return unary(e.Op.Text, in.eval(e.X, r))
	case *ast.Binary:
		return in.binary(e, r)
	case *ast.Comparison:
		return in.comparison(e, r)
	case *ast.IsNull:
		return in.fix(in.isNull(in.open(e.X, r))) != e.Not
	case *ast.IsTyped:
		return in.fix(in.lift(in.open(e.X, r), func(v Value) Value { return hasType(v, e.Type) })) != e.Not
	case *ast.Subject:
		return r.get(subjectVariable)
	case *ast.Call:
		return in.call(e, r)
	case *ast.Case:
		return in.caseExpr(e, r)
	case *ast.Comprehension:
		return in.comprehension(e, r)
	case *ast.Quantifier:
		return in.quantifier(e, r)
	case *ast.Reduce:
		return in.reduce(e, r)
	case *ast.Pattern:
		return in.patternExpr(e, r)
	case *ast.PatternComprehension:
		return in.gather(unordered(in.match(e.Match, r)), func(r *row) Value { return in.open(e.Value, r) })
	case *ast.Subquery:
		return in.subquery(e, r)
	}
	panic(unsupported("the expression `%s`", in.text(e)))
}

func (in *interpreter) patternExpr(e *ast.Pattern, r *row) Value {
	if e.Shortest != "" {
		panic(unsupported("a shortest path as an expression"))
	}
	return len(in.match(&ast.Match{Patterns: []*ast.Pattern{e}}, r)) > 0
}

func (in *interpreter) mapProjection(e *ast.MapProjection, r *row) Value {
	x := in.eval(e.X, r)
	if x == nil {
		return nil
	}
	m := Map{}
	if e.All {
		maps.Copy(m, properties(x))
	}
	for _, entry := range e.Entries {
		if key := entry.Key.String(); entry.Value == nil {
			m[key] = property(x, key)
		} else {
			m[key] = in.eval(entry.Value, r)
		}
	}
	return m
}

func (in *interpreter) sliceExpr(e *ast.Slice, r *row) Value {
	x := in.eval(e.X, r)
	if x == nil {
		return nil
	}
	list := as[List](x)
	size := int64(len(list))
	bounds := [2]int64{0, size}
	for i, bound := range []ast.Expr{e.From, e.To} {
		if bound == nil {
			continue
		}
		v := in.eval(bound, r)
		if v == nil {
			return nil
		}
		if bounds[i] = as[int64](v); bounds[i] < 0 {
			bounds[i] = max(bounds[i]+size, 0)
		}
	}
	from := min(bounds[0], size)
	return list[from:max(from, min(bounds[1], size))]
}

func (in *interpreter) binary(e *ast.Binary, r *row) Value {
	switch e.Op.Text {
	case "AND":
		return and(in.truth(e.X, r), in.truth(e.Y, r))
	case "OR":
		return or(in.truth(e.X, r), in.truth(e.Y, r))
	case "XOR":
		return not(equal(in.truth(e.X, r), in.truth(e.Y, r)))
	case "IN":
		x, list := in.fixClass(in.open(e.X, r)), in.openList(e.Y, r)
		if list == nil {
			return nil
		}
		var found Value = false
		items, _ := in.items(list)
		for _, item := range items {
			in.step()
			found = or(found, equal(x, item))
		}
		return found
	}
	return in.lift2(in.open(e.X, r), in.open(e.Y, r), func(x, y Value) Value { return operate(e.Op.Text, x, y) })
}

func (in *interpreter) comparison(e *ast.Comparison, r *row) Value {
	var all Value = true
	left := in.open(e.Operands[0], r)
	for i, op := range e.Ops {
		right := in.open(e.Operands[i+1], r)
		all = and(all, in.fix(in.lift2(left, right, func(x, y Value) Value { return compare(op.Text, x, y) })))
		left = right
	}
	return all
}

// subjectVariable holds the subject of the innermost CASE. No query can spell it.
const subjectVariable = "\x00subject"

func (in *interpreter) caseExpr(e *ast.Case, r *row) Value {
	applies := func(when ast.Expr) bool {
		switch test, partial := when.(*ast.SubjectTest); {
		case partial:
			return in.holds(test.Test, r.with(subjectVariable, in.eval(e.Subject, r)))
		case e.Subject == nil:
			return in.holds(when, r)
		}
		return equal(in.eval(e.Subject, r), in.eval(when, r)) == true
	}
	for _, arm := range e.Arms {
		if slices.ContainsFunc(arm.When, applies) {
			return in.open(arm.Then, r)
		}
	}
	if e.Else == nil {
		return nil
	}
	return in.open(e.Else, r)
}

func (in *interpreter) comprehension(e *ast.Comprehension, r *row) Value {
	list := in.openList(e.List, r)
	if list == nil {
		return nil
	}
	out := List{}
	items, ordered := in.items(list)
	for _, item := range items {
		r := r.with(e.Name.String(), item)
		if !in.holds(e.Where, r) {
			continue
		}
		if e.Value != nil {
			item = in.eval(e.Value, r)
		}
		out = append(out, item)
	}
	if ordered {
		return out
	}
	return bagOf(out)
}

func (in *interpreter) quantifier(e *ast.Quantifier, r *row) Value {
	list := in.openList(e.List, r)
	if list == nil {
		return nil
	}
	counts := map[Value]int{}
	items, _ := in.items(list)
	for _, item := range items {
		counts[in.truth(e.Where, r.with(e.Name.String(), item))]++
	}
	// The answer is unknown if it depends on how many of the unknown tests hold.
	answers := map[bool]bool{}
	for held := counts[true]; held <= counts[true]+counts[nil]; held++ {
		answers[e.Word == "all" && held == len(items) || e.Word == "any" && held > 0 ||
			e.Word == "none" && held == 0 || e.Word == "single" && held == 1] = true
	}
	if len(answers) > 1 {
		return nil
	}
	return answers[true]
}

func (in *interpreter) reduce(e *ast.Reduce, r *row) Value {
	list := in.eval(e.List, r)
	if list == nil {
		return nil
	}
	total := in.eval(e.Start, r)
	for _, item := range as[List](list) {
		total = in.eval(e.Step, r.with(e.Total.String(), total).with(e.Name.String(), item))
	}
	return total
}

package reference

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/dsl/ast"
)

func (in *interpreter) call(c *ast.Call, r *row) Value {
	if isAggregate(c) {
		return in.aggregate(c, r)
	}
	name := strings.ToLower(c.Name)
	if len(c.Args) == 1 {
		switch pattern, ok := c.Args[0].(*ast.Pattern); {
		case ok && name == "exists":
			return in.patternExpr(pattern, r)
		case ok && name == "size" && pattern.Shortest == "":
			return int64(len(in.match(&ast.Match{Patterns: []*ast.Pattern{pattern}}, r)))
		case name == "valuetype":
			return in.lift(in.open(c.Args[0], r), func(v Value) Value { return typeName([]Value{v}) })
		}
	}
	if name == "coalesce" {
		for _, arg := range c.Args {
			if v := in.open(arg, r); in.fix(in.isNull(v)) == false {
				return v
			}
		}
		return nil
	}
	if len(c.Args) == 0 {
		panic(unsupported("the call `%s`", in.text(c)))
	}
	var rest []Value
	for _, arg := range c.Args[1:] {
		rest = append(rest, in.eval(arg, r))
	}
	return in.lift(in.open(c.Args[0], r), func(first Value) Value {
		if bag, ok := first.(Bag); ok && (name == "size" || name == "isempty") {
			first = List(bag)
		}
		args := append([]Value{in.fix(first)}, rest...)
		if name != "nullif" && slices.ContainsFunc(args, func(v Value) bool { return v == nil }) {
			return nil
		}
		if result, ok := callExtended(name, args); ok {
			return result
		} else if functions[name] == nil {
			panic(unsupported("the call `%s`", in.text(c)))
		}
		return functions[name](in, args)
	})
}

// A function takes fixed arguments, none of them null.
type function func(in *interpreter, args []Value) Value

var functions = map[string]function{
	"size":    of(size),
	"isempty": of(isEmpty),
	"head":    of(func(l List) Value { return index(l, int64(0)) }),
	"last":    of(func(l List) Value { return index(l, int64(-1)) }),
	"tail":    of(func(l List) List { return l[min(1, len(l)):] }),
	"reverse": of(reverse),
	"range":   (*interpreter).integers,
	"nullif":  nullIf,

	"keys":          of(func(v Value) Value { return bagOf(listOf(sortedKeys(properties(v)))) }),
	"properties":    of(properties),
	"labels":        of(func(n *Node) Value { return bagOf(listOf(n.AllLabels())) }),
	"type":          of((*Rel).ShownType),
	"elementid":     elementID,
	"startnode":     of(func(r *Rel) *Node { return r.From }),
	"endnode":       of(func(r *Rel) *Node { return r.To }),
	"length":        of(func(p Path) int64 { return int64(len(p.Rels)) }),
	"nodes":         of(func(p Path) List { return listOf(p.Nodes) }),
	"relationships": of(func(p Path) List { return listOf(p.Rels) }),

	"abs":   of(abs),
	"sign":  of(func(v Value) int64 { return bit(toFloat(v) > 0) - bit(toFloat(v) < 0) }),
	"isnan": of(isNaN),
	"ceil":  of(func(v Value) float64 { return math.Ceil(toFloat(v)) }),
	"floor": of(func(v Value) float64 { return math.Floor(toFloat(v)) }),
	"round": of(round),
	"sqrt":  of(func(v Value) float64 { return math.Sqrt(toFloat(v)) }),
	"exp":   inexact(math.Exp),
	"log":   inexact(math.Log),
	"log10": inexact(math.Log10),
	"sin":   inexact(math.Sin),
	"cos":   inexact(math.Cos),
	"atan":  inexact(math.Atan),

	"tolower":   of(Lower),
	"toupper":   of(Upper),
	"trim":      trim,
	"btrim":     trimmer(strings.TrimFunc),
	"ltrim":     trimmer(strings.TrimLeftFunc),
	"rtrim":     trimmer(strings.TrimRightFunc),
	"substring": substring,
	"left":      left,
	"right":     right,
	"replace":   replace,
	"split":     split,

	"toboolean": of(toBoolean),
	"tointeger": of(toInteger),
	"tofloat":   of(parseFloat),
	"tostring":  (*interpreter).toString,
	"date":      of(date),
}

// of adapts a Go function of one argument.
func of[T, R any](f func(T) R) function {
	return func(_ *interpreter, args []Value) Value {
		if len(args) != 1 {
			panic(unsupported("%d arguments where the reference knows one", len(args)))
		}
		return f(as[T](args[0]))
	}
}

func inexact(f func(float64) float64) function {
	return of(func(v Value) Rounded { return Rounded(f(toFloat(v))) })
}

func size(v Value) int64 {
	if text, ok := v.(string); ok {
		return int64(len([]rune(text)))
	}
	return int64(len(as[List](v)))
}

func isEmpty(v Value) bool {
	if m, ok := v.(Map); ok {
		return len(m) == 0
	}
	return size(v) == 0
}

func reverse(v Value) Value {
	if text, ok := v.(string); ok {
		runes := []rune(text)
		slices.Reverse(runes)
		return string(runes)
	}
	list := slices.Clone(as[List](v))
	slices.Reverse(list)
	return list
}

func (in *interpreter) integers(args []Value) Value {
	from, to, by := as[int64](args[0]), as[int64](args[1]), as[int64](append(args, int64(1))[2])
	if by == 0 {
		panic(fault("a range with the step 0"))
	}
	list := List{}
	for n := from; by > 0 && n <= to || by < 0 && n >= to; n += by {
		in.step()
		if list = append(list, n); n+by < n != (by < 0) {
			break // the next would overflow
		}
	}
	return list
}

func nullIf(_ *interpreter, args []Value) Value {
	if equal(args[0], args[1]) == true {
		return nil
	}
	return args[0]
}

func abs(v Value) Value {
	if n, ok := v.(int64); ok && n < 0 {
		return unary("-", n)
	} else if ok {
		return n
	}
	return math.Abs(toFloat(v))
}

// round takes a half up, and gives no negative zero.
func round(v Value) float64 {
	whole := math.Floor(toFloat(v))
	return whole + float64(bit(toFloat(v)-whole >= 0.5))
}

func date(v Value) Date {
	text, _ := v.(string)
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		panic(unsupported("a date from %v", v))
	}
	return DateOf(day)
}

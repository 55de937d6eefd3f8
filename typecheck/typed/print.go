package typed

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// String spells the variable by its name and ID, as in "p#3". One that is in no query has a negative ID, and only a name.
func (v *Var) String() string {
	if v.ID < 0 {
		return v.Name
	}
	return v.Name + "#" + strconv.Itoa(v.ID)
}

var infixes = map[Op]string{
	OpAnd: "AND", OpOr: "OR", OpXor: "XOR", OpIn: "IN", OpEqual: "=", OpNotEqual: "<>",
	OpLess: "<", OpLessEqual: "<=", OpGreater: ">", OpGreaterEqual: ">=",
}

var prefixes = map[Op]string{
	OpNot: "not", OpIsNull: "isNull", OpCase: "case", OpCoalesce: "coalesce", OpPath: "path", OpTry: "try",
	OpAll: "all", OpAnyOf: "any", OpNone: "none", OpSingle: "single",
	OpExists: "exists", OpCountRows: "count", OpCollectRows: "collect",
}

// String spells the expression on one line. A call shows the IDs of its overloads.
func (e *Expr) String() string {
	if infix, ok := infixes[e.Op]; ok {
		return fmt.Sprintf("(%s %s %s)", e.Args[0], infix, e.Args[1])
	}
	switch e.Op {
	case OpNull:
		return "null"
	case OpBool:
		return strconv.FormatBool(e.Int != 0)
	case OpInt:
		return strconv.FormatInt(e.Int, 10)
	case OpFloat:
		text := strconv.FormatFloat(e.Float, 'g', -1, 64)
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text
	case OpString:
		return strconv.Quote(e.Text)
	case OpList:
		return "[" + commas(e.Args) + "]"
	case OpMap:
		entries := make([]string, len(e.Args))
		for i, value := range e.Args {
			entries[i] = e.Names[i] + ": " + value.String()
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case OpVar:
		return e.Var.String()
	case OpParam:
		return "$" + e.Text
	case OpCast:
		return fmt.Sprintf("cast(%s AS %s)", e.Args[0], e.Type.Kind)
	case OpProperty:
		return e.Args[0].String() + "." + e.Text
	case OpHasLabels:
		return e.Args[0].String() + ":" + cmp.Or(strings.Join(e.Names, ":"), "%")
	case OpLet:
		return fmt.Sprintf("(let %s = %s in %s)", e.Locals[0], e.Args[0], e.Args[1])
	case OpCall:
		ids := make([]string, len(e.Overloads))
		for i, o := range e.Overloads {
			ids[i] = o.ID
		}
		return strings.Join(ids, "|") + "(" + commas(e.Args) + ")"
	case OpInSet:
		return fmt.Sprintf("((%s) IN %s)", commas(e.Args), e.Set)
	case OpInHashed:
		return fmt.Sprintf("(%s IN %s)", e.Args[0], e.Set)
	case OpSetValue:
		return fmt.Sprintf("%s[%s].%s", e.Set, commas(e.Args), e.Set.Columns[e.Int].Name)
	case OpExtern:
		return e.Function.Name + "(" + commas(e.Args) + ")"
	case OpComprehension:
		return fmt.Sprintf("[%s IN %s WHERE %s | %s]", e.Locals[0], e.Args[0], e.Args[1], e.Args[2])
	case OpAll, OpAnyOf, OpNone, OpSingle:
		return fmt.Sprintf("%s(%s IN %s WHERE %s)", prefixes[e.Op], e.Locals[0], e.Args[0], e.Args[1])
	case OpRepetitions:
		return fmt.Sprintf("[(%s) FROM %s ALONG %s | %s]", commas(e.Locals), e.Args[0], e.Args[1], e.Args[2])
	case OpReduce:
		return fmt.Sprintf("reduce(%s = %s, %s IN %s | %s)", e.Locals[1], e.Args[1], e.Locals[0], e.Args[0], e.Args[2])
	case OpExists, OpCountRows, OpCollectRows:
		if e.Plan != nil {
			return prefixes[e.Op] + "{" + e.Plan.String() + "}"
		}
		var d dump
		d.clauses(e.Clauses, "")
		for _, arg := range e.Args {
			d.line("", "yield %s", arg)
		}
		for i, line := range d.lines {
			d.lines[i] = strings.TrimSpace(line)
		}
		return prefixes[e.Op] + "{" + strings.Join(d.lines, "; ") + "}"
	default:
		return prefixes[e.Op] + "(" + commas(e.Args) + ")"
	}
}

func commas[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

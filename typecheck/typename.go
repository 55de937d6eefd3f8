package typecheck

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// foreignTypes are Kuzu's types that gfqlc lacks.
var foreignTypes = []string{"INT128", "UINT128", "JSON", "UNION"}

// typeForms has an example of the arguments that some types take.
var typeForms = map[string]string{
	"DECIMAL": "`DECIMAL(18, 2)`, with up to 38 digits and no more decimals than digits", "MAP": "`MAP(STRING, INT64)`",
	"TIMESTAMP": "`TIMESTAMP('Europe/Berlin')`",
}

// resolveType gives a type that is not null. The items of a list are not null either, unless they are ANY.
func resolveType(file *source.File, syntax *ast.Type) (abi.Type, *diag.Diagnostic) {
	t, problem := resolveName(file, syntax)
	if problem != nil {
		return t, problem
	} else if len(syntax.Lists) > abi.MaxDepth {
		return t, errListDepth(syntax.Span(file))
	}
	for _, brackets := range syntax.Lists {
		t.Nullable = t.Kind == abi.Any
		t = abi.ListOf(t)
		if length, err := strconv.ParseInt(brackets.Length, 10, 32); err == nil && length > 0 {
			t.Length = int(length)
		} else if brackets.Length != "" {
			return t, diag.New(diag.UnknownType, brackets.Span(file), "the length of a list must be a positive integer")
		}
	}
	return t, nil
}

// resolveName takes a type without its brackets.
func resolveName(file *source.File, syntax *ast.Type) (abi.Type, *diag.Diagnostic) {
	name, at := strings.ToUpper(syntax.Name.String()), syntax.Span(file)
	t, known := abi.TypeNamed(name)
	bare := len(syntax.Sizes)+len(syntax.Pair)+len(syntax.Fields) == 0 && syntax.Zone == nil
	switch {
	case slices.Contains(foreignTypes, name):
		return t, diag.Unsupported(at, "the type `"+name+"`")
	case name == "STRUCT" && len(syntax.Fields) > 0:
		return resolveStruct(file, syntax.Fields)
	case name == "MAP" && bare:
		return abi.Of(abi.Map), nil
	case name == "MAP" && len(syntax.Pair) > 0:
		return resolveMap(file, syntax.Pair[0], syntax.Pair[1])
	case !known && name != "STRUCT" && name != "MAP":
		return t, errUnknownType(syntax.Name.Span(file), syntax.Name.String(), append(abi.TypeNames(), "MAP", "STRUCT"))
	case known && bare:
		return t, nil
	case strings.HasPrefix(name, "TIMESTAMP") && syntax.Zone != nil:
		zone, err := temporal.ParseZone(textOf(syntax.Zone))
		if err != nil {
			return t, errUnknownZone(syntax.Zone.Span(file), textOf(syntax.Zone))
		}
		return abi.TimestampOf(t.Unit, zone.String()), nil
	case t.Kind == abi.Decimal && len(syntax.Sizes) > 0 && len(syntax.Sizes) <= 2:
		precision, _ := strconv.Atoi(syntax.Sizes[0]) // 0 for what is no integer
		scale, err := strconv.Atoi(append(syntax.Sizes, "0")[1])
		if err == nil && precision >= max(1, scale) && precision <= abi.MaxPrecision {
			return abi.DecimalOf(precision, scale), nil
		}
	}
	return t, errTypeArguments(at, name)
}

func resolveStruct(file *source.File, fields []*ast.Column) (abi.Type, *diag.Diagnostic) {
	t, places := abi.Of(abi.Map), map[string]source.Span{}
	for _, field := range fields {
		key, keyAt := field.Name.String(), field.Name.Span(file)
		if first, taken := places[key]; taken {
			return t, errRedeclared(keyAt, "field", key, first)
		} else if field.Default != nil {
			return t, diag.Unsupported(field.Default.Span(file), "a default for a field of a `STRUCT`")
		}
		value, problem := resolveType(file, field.Type)
		if problem != nil {
			return t, problem
		}
		value.Nullable = !field.NotNull
		t.Fields, places[key] = append(t.Fields, abi.Field{Name: key, Type: value}), keyAt
	}
	slices.SortFunc(t.Fields, func(a, b abi.Field) int { return strings.Compare(a.Name, b.Name) })
	return t, nil
}

func resolveMap(file *source.File, keys, values *ast.Type) (abi.Type, *diag.Diagnostic) {
	t := abi.Of(abi.Map)
	if key, problem := resolveType(file, keys); problem != nil {
		return t, problem
	} else if key.Kind != abi.String || key.UUID {
		return t, diag.Unsupported(keys.Span(file), "a map whose keys are not strings").WithHelp("with `STRING`, a file's keys are read as their text")
	}
	value, problem := resolveType(file, values)
	if t.Variant = value.Variant && value.Kind == abi.Any; value.Kind != abi.Any {
		t.Elem = new(value.OrNull())
	}
	return t, problem
}

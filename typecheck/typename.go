package typecheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// typeNames has Kuzu's other spellings too.
var typeNames = map[string]abi.Kind{
	"BOOL": abi.Bool, "BOOLEAN": abi.Bool,
	"INT8": abi.Int8, "INT16": abi.Int16, "INT32": abi.Int32, "INT": abi.Int32, "INT64": abi.Int64,
	"FLOAT": abi.Float, "REAL": abi.Float, "FLOAT4": abi.Float, "DOUBLE": abi.Double, "FLOAT8": abi.Double,
	"STRING": abi.String, "DATE": abi.Date, "TIMESTAMP": abi.Timestamp, "INTERVAL": abi.Interval, "DURATION": abi.Interval,
	"ANY": abi.Any, "MAP": abi.Map, "STRUCT": abi.Map,
}

// foreignTypes are Kuzu's types that gfqlc lacks.
var foreignTypes = []string{
	"INT128", "UINT8", "UINT16", "UINT32", "UINT64", "SERIAL", "DECIMAL", "UUID", "BLOB", "BYTEA", "JSON", "UNION",
	"TIMESTAMP_NS", "TIMESTAMP_MS", "TIMESTAMP_SEC", "TIMESTAMP_TZ",
}

// resolveType gives a type that is not null. The items of a list are not null either, unless they are ANY.
func resolveType(file *source.File, syntax *ast.Type) (abi.Type, *diag.Diagnostic) {
	name, at := strings.ToUpper(syntax.Name.String()), syntax.Span(file)
	kind, known := typeNames[name]
	t := abi.Of(kind)
	switch {
	case slices.Contains(foreignTypes, name):
		return t, diag.Unsupported(at, "the type `"+name+"`")
	case !known:
		return t, errUnknownType(syntax.Name.Span(file), syntax.Name.String(), slices.Collect(maps.Keys(typeNames)))
	case len(syntax.Sizes) > 0 || (name == "STRUCT") != (len(syntax.Fields) > 0):
		return t, errTypeArguments(at, name)
	case len(syntax.Lists) > abi.MaxDepth:
		return t, errListDepth(at)
	}
	places := map[string]source.Span{}
	for _, field := range syntax.Fields {
		key, keyAt := field.Name.String(), field.Name.Span(file)
		if first, taken := places[key]; taken {
			return t, errRedeclared(keyAt, "field", key, first)
		}
		value, problem := resolveType(file, field.Type)
		if problem != nil {
			return t, problem
		}
		value.Nullable = !field.NotNull
		t.Fields, places[key] = append(t.Fields, abi.Field{Name: key, Type: value}), keyAt
	}
	slices.SortFunc(t.Fields, func(a, b abi.Field) int { return strings.Compare(a.Name, b.Name) })
	for range syntax.Lists {
		t.Nullable = t.Kind == abi.Any
		t = abi.ListOf(t)
	}
	return t, nil
}

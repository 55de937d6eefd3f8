package typecheck

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/ast"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// resolveColumn gives a column its type, and its default.
func resolveColumn(file *source.File, syntax *ast.Column) (abi.Field, *diag.Diagnostic) {
	field := abi.Field{Name: syntax.Name.String()}
	if strings.EqualFold(syntax.Type.Span(file).Text(), "SERIAL") {
		if field.Type, field.Serial = abi.Of(abi.Int64), true; syntax.Default != nil {
			return field, diag.New(diag.BadLiteral, syntax.Default.Span(file), "a `SERIAL` column takes no default")
		}
		return field, nil
	}
	var problem *diag.Diagnostic
	field.Type, problem = resolveType(file, syntax.Type)
	if field.Type.Nullable = !syntax.NotNull; problem != nil || syntax.Default == nil {
		return field, problem
	}
	value, problem := defaultOf(file, syntax.Default, field.Type)
	text, _ := json.Marshal(value) // plain data
	field.Default = string(text)
	return field, problem
}

// constructors has the function that may stand around the text of each kind.
var constructors = map[abi.Kind]string{
	abi.Date: "date", abi.Timestamp: "datetime", abi.DateTime: "datetime", abi.LocalTime: "localtime", abi.Time: "time",
	abi.LocalDateTime: "localdatetime", abi.Interval: "duration", abi.Decimal: "decimal", abi.Blob: "blob", abi.String: "uuid",
}

// defaultOf checks a literal against a type, and returns it as package json writes the JSON of a runtime.Value.
func defaultOf(file *source.File, syntax ast.Expr, t abi.Type) (any, *diag.Diagnostic) {
	at := syntax.Span(file)
	switch e := ast.Unparen(syntax).(type) {
	case *ast.Literal:
		if value, ok := scalarDefault(e.Value, at.Text(), t); ok {
			return value, nil
		}
	case *ast.List:
		if t.Kind != abi.Any && (t.Kind != abi.List || t.Length > 0 && t.Length != len(e.Items)) {
			break
		}
		items := make([]any, len(e.Items))
		for i, item := range e.Items {
			var problem *diag.Diagnostic
			if items[i], problem = defaultOf(file, item, insideOf(t)); problem != nil {
				return nil, problem
			}
		}
		return items, nil
	case *ast.Map:
		if t.Kind == abi.Any || t.Kind == abi.Map {
			return mapDefault(file, e, t)
		}
	case *ast.Call:
		if len(e.Args) != 1 || textOf(e.Args[0]) == "" || !strings.EqualFold(e.Name, constructors[t.Kind.Wide()]) {
			return nil, errComputedDefault(at)
		}
		return defaultOf(file, e.Args[0], t)
	default:
		return nil, errComputedDefault(at)
	}
	return nil, diag.New(diag.BadLiteral, at, "this default is not a value of type `%s`", spell(t))
}

func errComputedDefault(at source.Span) *diag.Diagnostic {
	return diag.Unsupported(at, "a default that is not a literal").WithHelp("write a date or a time as a string, such as `'2024-03-31'`")
}

func insideOf(t abi.Type) abi.Type {
	if t.Elem != nil {
		return *t.Elem
	}
	return abi.Of(abi.Any).OrNull()
}

func mapDefault(file *source.File, syntax *ast.Map, t abi.Type) (any, *diag.Diagnostic) {
	entries := map[string]any{}
	for _, entry := range syntax.Entries {
		key, inner := entry.Key.String(), insideOf(t)
		if i := abi.Columns(t.Fields).Index(key); i >= 0 {
			inner = t.Fields[i].Type
		} else if len(t.Fields) > 0 {
			return nil, errUnknownProperty(entry.Key.Span(file), key, []string{spell(t)}, fieldNames(t.Fields))
		}
		var problem *diag.Diagnostic
		if entries[key], problem = defaultOf(file, entry.Value, inner); problem != nil {
			return nil, problem
		}
	}
	return map[string]any{"$map": entries}, nil
}

// scalarDefault takes the value of a literal, and how it is written.
func scalarDefault(value any, written string, t abi.Type) (_ any, ok bool) {
	kind := t.Kind.Wide()
	switch value := value.(type) {
	case nil:
		return nil, t.Nullable
	case bool:
		return value, kind == abi.Bool || kind == abi.Any
	case int64:
		if kind == abi.Decimal {
			return textDefault(fmt.Sprint(value), t)
		}
		bits := 8 * abi.CellBytes(t.Kind)
		fits := value<<(64-bits)>>(64-bits) == value
		if t.Kind.IsUnsigned() {
			fits = value>>bits == 0
		}
		return value, kind == abi.Int64 && fits || kind == abi.Double || kind == abi.Any
	case float64:
		if kind == abi.Decimal {
			return textDefault(written, t)
		}
		fits := t.Kind != abi.Float || math.Abs(value) <= math.MaxFloat32
		return json.Number(strconv.FormatFloat(value, 'e', -1, 64)), fits && (kind == abi.Double || kind == abi.Any)
	default:
		return textDefault(value.(string), t)
	}
}

func textDefault(text string, t abi.Type) (_ any, ok bool) {
	kind := t.Kind.Wide()
	tagged := map[string]string{"$" + strings.ToLower(kind.String()): text}
	switch kind {
	case abi.String, abi.Any:
		_, isUUID := abi.ParseUUID(text)
		return text, isUUID || !t.UUID
	case abi.Blob:
		return tagged, true
	case abi.Decimal:
		d, err := fixed.Parse(text)
		if ok = true; t.Kind == abi.Uint64 {
			d, ok = d.Rescale(abi.MaxPrecision, 0)
			ok = ok && d.High == 0
		} else if t.Precision > 0 {
			_, ok = d.Rescale(t.Precision, t.Scale)
		}
		return tagged, ok && err == nil
	case abi.Interval:
		i, err := temporal.ParseInterval(text)
		return tagged, err == nil && (i.Nanos == 0 || t.Unit == abi.Nanosecond)
	case abi.LocalTime, abi.Time:
		m, err := temporal.ParseTime(text)
		return tagged, err == nil && (kind == abi.Time || m.Zone == temporal.NoZone)
	default:
		m, err := temporal.ParseDateTime(text)
		if zone, _ := temporal.ParseZone(t.Zone); t.Zone != "" && m.Zone == temporal.NoZone {
			tagged["$datetime"] = string(temporal.AppendZoned(nil, zone.Resolve(m.Local)))
		}
		return tagged, err == nil && kind.IsTemporal() && (kind != abi.Date || !m.HasTime) && (kind != abi.LocalDateTime || m.Zone == temporal.NoZone)
	}
}

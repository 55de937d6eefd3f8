package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/runtime"
)

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\t", `\t`)

// Literal spells a property's value, or a map of them, in Cypher. Python reads a string or a finite number alike.
func Literal(v reference.Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return "'" + escapes.Replace(v) + "'"
	case float64:
		return floatLiteral(v)
	case reference.Date:
		return "date('" + v.Time().Format(time.DateOnly) + "')"
	case time.Time:
		return "datetime('" + v.UTC().Format(time.RFC3339Nano) + "')"
	case reference.List:
		return "[" + strings.Join(lists.Map(v, Literal), ", ") + "]"
	case reference.Map:
		entries := lists.Map(slices.Sorted(maps.Keys(v)), func(key string) string { return key + ": " + Literal(v[key]) })
		return "{" + strings.Join(entries, ", ") + "}"
	}
	literal, _ := extended(v)
	return cmp.Or(literal, fmt.Sprint(v))
}

func floatLiteral(x float64) string {
	switch {
	case math.IsNaN(x):
		return "(0.0 / 0.0)"
	case math.IsInf(x, 0):
		return fmt.Sprintf("(%.1f / 0.0)", math.Copysign(1, x))
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// ToRuntime converts a fixed value.
func ToRuntime(v reference.Value) runtime.Value {
	switch v := v.(type) {
	case reference.Date:
		return runtime.DateValue(runtime.Date(v))
	case reference.List:
		return runtime.ListValue(lists.Map(v, ToRuntime)...)
	case reference.Map:
		entries := map[string]runtime.Value{}
		for key, item := range v {
			entries[key] = ToRuntime(item)
		}
		return runtime.MapValue(entries)
	case *reference.Node:
		return runtime.NodeValue(runtime.Node{Labels: v.AllLabels(), Properties: ToRuntime(v.Properties).Map()})
	case *reference.Rel:
		return runtime.RelationshipValue(runtime.Relationship{Type: v.ShownType(), Properties: ToRuntime(v.Properties).Map()})
	case reference.Path:
		path := runtime.Path{Start: ToRuntime(v.Nodes[0]).Node()}
		for i, r := range v.Rels {
			next := v.Nodes[i+1]
			path.Steps = append(path.Steps, runtime.Step{
				Relationship: ToRuntime(r).Relationship(), Forward: r.To == next, Node: ToRuntime(next).Node(),
			})
		}
		return runtime.PathValue(path)
	}
	_, native := extended(v)
	scalar, err := runtime.ValueOf(native)
	if err != nil {
		panic(err)
	}
	return scalar
}

package frames

import (
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc/internal/arrowform"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// A style says in what form a graph's answers have their values.
type style struct {
	// zones has the zone of each column of timestamps. One that has none is in UTC only to queries.
	zones map[typed.FrameColumn]string
	// names has the columns of the nodes and of the edges, in the order of their frames.
	names map[abi.Kind][]string
	// asText holds the kinds that are given as their text.
	asText map[runtime.Kind]bool
}

// styleOf follows pygraphistry for the drop-in. That writes as text any element inside a value, and any temporal value
// that a query has made, which here is one of a kind that no column has.
func styleOf(edges, nodes Frame, dropIn bool) style {
	zones, held := map[typed.FrameColumn]string{}, map[runtime.Kind]bool{}
	s := style{zones: zones, names: map[abi.Kind][]string{}}
	for kind, frame := range map[abi.Kind]Frame{abi.Node: nodes, abi.Rel: edges} {
		for _, c := range frame {
			if t, ok := innermost(c.Field.Type).(*arrow.TimestampType); ok {
				zones[typed.FrameColumn{OfEdges: kind == abi.Rel, Name: c.Field.Name}] = t.TimeZone
			}
			if s.names[kind] = append(s.names[kind], c.Field.Name); dropIn {
				held[runtime.Kind(c.declared().Type.Kind)] = true
			}
		}
	}
	if dropIn {
		s.asText = map[runtime.Kind]bool{
			runtime.KindNode: true, runtime.KindRelationship: true, runtime.KindTime: true, runtime.KindLocalDateTime: true,
			runtime.KindDate: !held[runtime.KindDate], runtime.KindLocalTime: !held[runtime.KindLocalTime],
			runtime.KindTimestamp: len(zones) == 0, runtime.KindDateTime: len(zones) == 0,
			runtime.KindInterval: !held[runtime.KindInterval] && len(zones) == 0,
		}
	}
	return s
}

// innermost returns the type of the values of a dictionary, or of the items of a list.
func innermost(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return innermost(t.ValueType)
	case arrow.ListLikeType:
		return innermost(t.Elem())
	}
	return t
}

// isZoneless reports whether a result's timestamps have no zone. They do not if some that it reads have none and no others
// are in UTC. If it reads none, all the columns count.
func (s style) isZoneless(reads []typed.FrameColumn) bool {
	var zones []string
	for _, column := range reads {
		if zone, ok := s.zones[column]; ok {
			zones = append(zones, zone)
		}
	}
	if zones == nil {
		zones = slices.Collect(maps.Values(s.zones))
	}
	return slices.Contains(zones, "") && !slices.Contains(zones, abi.UTC)
}

// styledType returns the type of what styled makes of a column's values.
func (s style) styledType(t abi.Type) abi.Type {
	if t.Kind == abi.List {
		t.Elem = new(s.styledType(*t.Elem))
	} else if s.asText[runtime.Kind(t.Kind)] {
		return abi.Of(abi.String)
	}
	return t
}

// styled may change a value, which is the caller's own copy.
func (g *Graph) styled(v runtime.Value) runtime.Value {
	asText := g.style.asText[v.Kind()]
	switch v.Kind() {
	case runtime.KindNode:
		if asText {
			return runtime.StringValue(g.nodeText(v.Node()))
		}
	case runtime.KindRelationship:
		if delete(v.Relationship().Properties, typecheck.RowColumn); asText {
			return runtime.StringValue(g.edgeText(v.Relationship().Properties))
		}
	case runtime.KindPath:
		for _, step := range v.Path().Steps {
			delete(step.Relationship.Properties, typecheck.RowColumn)
		}
	case runtime.KindList:
		for i, item := range v.List() {
			v.List()[i] = g.styled(item)
		}
	case runtime.KindMap:
		for key, item := range v.Map() {
			v.Map()[key] = g.styled(item)
		}
	default:
	}
	if asText {
		return runtime.StringValue(v.String())
	}
	return v
}

// column returns some values of a type as an array, and whether that has them as JSON.
func (g *Graph) column(t abi.Type, from typed.Lineage, rows int, cell func(row int) runtime.Cell) (cells arrow.Array, isJSON bool, err error) {
	styled := g.styled
	if display, displayed := g.displayed(from.Through, t); g.model.DropIn && display != nil {
		styled, t = display, displayed
	}
	cells, isJSON, err = arrowform.Column(g.style.styledType(t), rows, func(row int) runtime.Value {
		if cell(row).IsNull() {
			return runtime.Value{}
		}
		return styled(cell(row).Value())
	})
	if err == nil && g.style.isZoneless(from.Reads) {
		cells = array.MakeFromData(withoutUTC(cells.Data()))
	}
	return cells, isJSON, err
}

// withoutUTC takes that zone from timestamps, also in lists.
func withoutUTC(data arrow.ArrayData) arrow.ArrayData {
	switch t := data.DataType().(type) {
	case *arrow.TimestampType:
		if t.TimeZone == abi.UTC {
			return array.NewData(&arrow.TimestampType{Unit: t.Unit}, data.Len(), data.Buffers(), nil, data.NullN(), 0)
		}
	case *arrow.ListType:
		items := withoutUTC(data.Children()[0])
		return array.NewData(arrow.ListOf(items.DataType()), data.Len(), data.Buffers(), []arrow.ArrayData{items}, data.NullN(), 0)
	}
	return data
}

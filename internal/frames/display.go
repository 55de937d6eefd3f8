package frames

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// displayed returns what pygraphistry makes of the values of a column, and their type then, or nil if it leaves them.
// It has text for labels, properties and a bare step, and keys in the order of the frame.
func (g *Graph) displayed(through string, t abi.Type) (func(runtime.Value) runtime.Value, abi.Type) {
	text := func(spell func(runtime.Value) string) (func(runtime.Value) runtime.Value, abi.Type) {
		return func(v runtime.Value) runtime.Value { return runtime.StringValue(spell(v)) }, abi.Of(abi.String).OrNull()
	}
	kind := abi.Node
	if through == typed.ThroughEdgeKeys || through == typed.ThroughEdgeProperties {
		kind = abi.Rel
	}
	switch through {
	case typed.ThroughLabels:
		return text(runtime.Value.String)
	case typed.ThroughNodeProperties, typed.ThroughEdgeProperties:
		return text(func(v runtime.Value) string { return cmp.Or(g.propertiesText(kind, v.Map()), "{}") })
	case typed.ThroughStep:
		if abi.Columns(t.Fields).Index(g.options.Source) < 0 || abi.Columns(t.Fields).Index(g.options.Destination) < 0 {
			return nil, t // it is of a node
		}
		return text(func(v runtime.Value) string {
			delete(v.Map(), g.options.Source)
			delete(v.Map(), g.options.Destination)
			return g.edgeText(v.Map())
		})
	case typed.ThroughNodeKeys, typed.ThroughEdgeKeys:
		return func(v runtime.Value) runtime.Value {
			slices.SortStableFunc(v.List(), func(a, b runtime.Value) int { return g.place(kind, a.Text()) - g.place(kind, b.Text()) })
			return v
		}, t
	default:
		return nil, t
	}
}

// place orders properties: the key, then the other columns of the frame, then those that the query has added.
func (g *Graph) place(kind abi.Kind, name string) int {
	if kind == abi.Node && name == g.options.Node {
		return -1
	} else if at := slices.Index(g.style.names[kind], name); at >= 0 {
		return at
	}
	return len(g.style.names[kind])
}

// propertiesText is empty if there are none. A float has no exponent, and no point if it is whole.
func (g *Graph) propertiesText(kind abi.Kind, cells map[string]runtime.Value) string {
	var names, entries []string
	for name, v := range cells {
		isNull := v.IsNull() || v.Kind() == runtime.KindFloat && math.IsNaN(v.Float())
		if !isNull && typecheck.IsPygraphistryProperty(kind, abi.Field{Name: name, Type: abi.Of(abi.Kind(v.Kind()))}) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(g.place(kind, a)-g.place(kind, b), strings.Compare(a, b)) })
	for _, name := range names {
		text := cells[name].String()
		if cells[name].Kind() == runtime.KindFloat {
			text = strconv.FormatFloat(cells[name].Float(), 'f', -1, 64)
		}
		entries = append(entries, name+": "+text)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (g *Graph) elementText(kind abi.Kind, labels []string, cells map[string]runtime.Value) string {
	return strings.TrimSpace(strings.Join(append([]string{""}, labels...), ":") + " " + g.propertiesText(kind, cells))
}

func (g *Graph) nodeText(node runtime.Node) string {
	return "(" + g.elementText(abi.Node, node.Labels, node.Properties) + ")"
}

func (g *Graph) edgeText(cells map[string]runtime.Value) string {
	var types []string
	if t := cells["type"]; t.Kind() == runtime.KindString && t.Text() != "" {
		types = []string{t.Text()}
	}
	return "[" + g.elementText(abi.Rel, types, cells) + "]"
}

package reference

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// Value is nil, a bool, an int64, a float64, a Decimal, a string, a Blob, a Date, a Moment, an Interval, a List, a Map,
// a *Node, a *Rel or a Path. Those are the fixed values.
// A variable or a cell of a result may also hold an open one: a Bag, a Rounded or a OneOf.
type Value = any

// Date counts days from 1970-01-01.
type Date int64

// DateOf returns the day in UTC that an instant falls on.
func DateOf(t time.Time) Date {
	return Date(t.Truncate(secondsPerDay*time.Second).Unix() / secondsPerDay)
}

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

const secondsPerDay = 24 * 60 * 60

// List is a list of fixed values.
type List []Value

// Map is a map of fixed values.
type Map map[string]Value

// Graph is a property graph without a schema.
type Graph struct {
	Nodes []*Node
	Rels  []*Rel
}

// Node is a node, whose address is its identity. No property is null.
type Node struct {
	Labels     []string
	Properties Map
}

// Rel is a relationship, whose address is its identity. No property is null.
type Rel struct {
	Type       string
	From, To   *Node
	Properties Map
}

// The properties that are labels and types too, as under the options labels and type of COPY.
const (
	// LabelsColumn is a string or a list of them, and FlagColumn a boolean that stands for the label Flag.
	LabelsColumn = "tags"
	FlagColumn   = "label__Flag"
	TypeColumn   = "sort"
)

// AllLabels adds those that the node's properties give it.
func (n *Node) AllLabels() []string {
	labels := slices.Clone(n.Labels)
	stored := asItems(n.Properties[LabelsColumn])
	if n.Properties[FlagColumn] == true {
		stored = append(slices.Clip(stored), "Flag")
	}
	for _, v := range stored {
		if label, _ := v.(string); label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// ShownType is the one that the relationship's properties give it, or else Type.
func (r *Rel) ShownType() string {
	stored, _ := r.Properties[TypeColumn].(string)
	return cmp.Or(stored, r.Type)
}

// Path has one node more than it has relationships.
type Path struct {
	Nodes []*Node
	Rels  []*Rel
}

func pathAt(n *Node) Path { return Path{Nodes: []*Node{n}} }

func (p Path) end() *Node { return p.Nodes[len(p.Nodes)-1] }

func (p Path) step(r *Rel, n *Node) Path { return p.join(Path{[]*Node{p.end(), n}, []*Rel{r}}) }

// join appends a path that starts where p ends.
func (p Path) join(q Path) Path {
	return Path{slices.Concat(p.Nodes, q.Nodes[1:]), slices.Concat(p.Rels, q.Rels)}
}

func listOf[T any](items []T) List {
	list := make(List, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// identity is the same text for two values only if nothing tells them apart.
func identity(v Value) string { return spell(v, false) }

// class is the same text for fixed values of one group, such as 1 and 1.0, two nulls or two NaNs.
func class(v Value) string { return spell(v, true) }

func spell(v Value, mergeNumbers bool) string {
	all := func(items []Value) string {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = spell(item, mergeNumbers)
		}
		return fmt.Sprintf("%T[%s]", v, strings.Join(texts, ","))
	}
	switch v := v.(type) {
	case List:
		return all(v)
	case Bag:
		return all(v)
	case OneOf:
		return all(v)
	case Path:
		return all(slices.Concat(listOf(v.Nodes), listOf(v.Rels)))
	case Map:
		var entries []Value
		for _, key := range sortedKeys(v) {
			entries = append(entries, key, v[key])
		}
		return all(entries)
	case *Node, *Rel:
		return fmt.Sprintf("%p", v)
	case Decimal:
		if mergeNumbers {
			return v.class()
		}
	case float64:
		if mergeNumbers && v == math.Trunc(v) && fitsInt(v) {
			return spell(int64(v), true)
		}
	}
	return fmt.Sprintf("%T(%#v)", v, v)
}

func sortedKeys(m Map) []string { return slices.Sorted(maps.Keys(m)) }

func fitsInt(f float64) bool { return f >= math.MinInt64 && f < -math.MinInt64 }

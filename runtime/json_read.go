package runtime

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// UnmarshalJSON reads the forms of [Value.MarshalJSON], and so any JSON. A number with a point or an exponent is a
// float, and a string is always a STRING.
func (v *Value) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	var r jsonReader
	if value := r.value(tree); r.err == nil {
		*v = value
	}
	return r.err
}

// UnmarshalJSON reads the form of [Node.MarshalJSON].
func (n *Node) UnmarshalJSON(data []byte) error { return unmarshalAs(data, KindNode, n) }

// UnmarshalJSON reads the form of [Relationship.MarshalJSON].
func (r *Relationship) UnmarshalJSON(data []byte) error {
	return unmarshalAs(data, KindRelationship, r)
}

// UnmarshalJSON reads the form of [Path.MarshalJSON].
func (p *Path) UnmarshalJSON(data []byte) error { return unmarshalAs(data, KindPath, p) }

// unmarshalAs changes nothing for null, as is the rule of package json.
func unmarshalAs[T any](data []byte, kind Kind, to *T) error {
	var v Value
	if err := v.UnmarshalJSON(data); err != nil || v.IsNull() {
		return err
	}
	if v.Kind() != kind {
		return failure.New(ErrType, "expected %v, found %v", kind, v.Kind())
	}
	*to = unbox[T](v, kind)
	return nil
}

// A jsonReader turns what package json has decoded into values, and keeps the first error.
type jsonReader struct{ err error }

func (r *jsonReader) fail(err error) { r.err = cmp.Or(r.err, err) }

// expect returns a part of the tree that must be of some type.
func expect[T any](r *jsonReader, tree any, what string) T {
	part, ok := tree.(T)
	if !ok {
		r.fail(failure.New(ErrType, "%s is missing from the JSON, or has the wrong type", what))
	}
	return part
}

func (r *jsonReader) value(tree any) Value {
	switch tree := tree.(type) {
	case bool:
		return BoolValue(tree)
	case string:
		return StringValue(tree)
	case json.Number:
		return r.number(tree)
	case []any:
		items := make([]Value, len(tree))
		for i := range items {
			items[i] = r.value(tree[i])
		}
		return ListValue(items...)
	case map[string]any:
		if tag := tagOf(tree); tag != "" {
			return r.tagged(tag, tree[tag])
		}
		return MapValue(r.entries(tree, "a map"))
	default:
		return Value{}
	}
}

func (r *jsonReader) number(text json.Number) Value {
	if !strings.ContainsAny(string(text), ".eE") {
		return IntValue(r.integer(text))
	}
	x, err := text.Float64()
	if err != nil {
		r.fail(failure.New(ErrOverflow, "%.40s does not fit in DOUBLE", text))
	}
	return FloatValue(x)
}

func (r *jsonReader) integer(text json.Number) int64 {
	n, err := text.Int64()
	if err != nil {
		r.fail(failure.New(ErrOverflow, "%.40s does not fit in INT64", text))
	}
	return n
}

func (r *jsonReader) entries(tree any, what string) map[string]Value {
	entries := map[string]Value{}
	for key, item := range expect[map[string]any](r, tree, what) {
		entries[key] = r.value(item)
	}
	return entries
}

var namedFloats = map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}

func (r *jsonReader) tagged(tag string, body any) Value {
	switch tag {
	case tagMap:
		return MapValue(r.entries(body, tag))
	case tagNode:
		return NodeValue(r.node(body))
	case tagRel:
		return RelationshipValue(r.relationship(body))
	case tagPath:
		return PathValue(r.path(body))
	}
	text := expect[string](r, body, tag)
	for kind := range textTags {
		if textTags[kind] == tag {
			v, err := ParseValue(kind, text)
			r.fail(err)
			return v
		}
	}
	x, ok := namedFloats[text]
	if !ok {
		r.fail(failure.New(ErrArgument, "%.40q is not NaN, Infinity or -Infinity", text))
	}
	return FloatValue(x)
}

// identity gives an element without an "id", such as one that the command has printed, an ID that no graph has.
func (r *jsonReader) identity(members map[string]any) (id int64, graph uint64) {
	if members["id"] == nil {
		return -1, 0
	}
	if members["graph"] != nil {
		var err error
		graph, err = strconv.ParseUint(expect[string](r, members["graph"], `"graph"`), 16, 64)
		r.fail(err)
	}
	return r.integer(expect[json.Number](r, members["id"], `"id"`)), graph
}

func (r *jsonReader) node(body any) Node {
	members := expect[map[string]any](r, body, tagNode)
	n := Node{Labels: []string{}, Properties: r.entries(members["properties"], `"properties"`)}
	for _, label := range expect[[]any](r, members["labels"], `"labels"`) {
		n.Labels = append(n.Labels, expect[string](r, label, "a label"))
	}
	n.ID, n.graph = r.identity(members)
	return n
}

func (r *jsonReader) relationship(body any) Relationship {
	members := expect[map[string]any](r, body, tagRel)
	rel := Relationship{Type: expect[string](r, members["type"], `"type"`), Properties: r.entries(members["properties"], `"properties"`)}
	rel.ID, rel.graph = r.identity(members)
	return rel
}

func (r *jsonReader) path(body any) Path {
	items := expect[[]any](r, body, tagPath)
	if len(items)%2 == 0 {
		r.fail(failure.New(ErrType, "a %s must start and end with a node", tagPath))
		return Path{}
	}
	item := func(i int, tag string) map[string]any {
		return expect[map[string]any](r, expect[map[string]any](r, items[i], tag)[tag], tag)
	}
	p := Path{Start: r.node(item(0, tagNode)), Steps: make([]Step, len(items)/2)}
	for i := range p.Steps {
		rel := item(2*i+1, tagRel)
		p.Steps[i] = Step{r.relationship(rel), expect[bool](r, rel["forward"], `"forward"`), r.node(item(2*i+2, tagNode))}
	}
	return p
}

package runtime

import (
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

var (
	anyType     = abi.Of(abi.Any).OrNull()
	variantType = abi.Type{Kind: abi.Any, Nullable: true, Details: abi.Details{Variant: true}}
	errTooDeep  = failure.New(ErrLimit, "lists and maps nest more than %d deep", abi.MaxDepth)
)

// encoder checks values against static types, and turns them into payloads and objects as package abi describes.
type encoder struct {
	objects *layout.Objects
	// strings is set for a column. A string's payload is then its number here, until the dictionary exists.
	strings *layout.Strings
	// graph is set for parameters, which may name its nodes and relationships.
	graph *storage.Catalog
}

// encode returns the payload and tag of v, which lies inside depth sequences.
func (e *encoder) encode(v Value, t *abi.Type, depth int) (uint64, abi.Kind, error) {
	if v.Kind() != Kind(t.Kind) || v.Kind() >= KindDateTime || t.Unit != abi.Microsecond {
		var err error
		if v, err = fit(v, t); err != nil {
			return 0, abi.Null, err
		}
	}
	tag := abi.Kind(v.Kind())
	switch {
	case tag == abi.Null && t.Nullable:
		return 0, tag, nil
	case tag == abi.Null:
		return 0, tag, failure.New(ErrType, "expected %v, found null", t)
	case t.Kind != abi.Any && t.Kind.Wide() != tag:
		return 0, tag, errKind(v, t)
	case tag > abi.String && depth >= abi.MaxDepth:
		return 0, tag, errTooDeep
	}
	payload, err := e.payload(v, t, depth)
	return payload, tag, err
}

func errKind(v Value, t *abi.Type) error {
	return failure.New(ErrType, "expected %v, found %v", t.NotNull(), v.Kind())
}

// inside returns the type of the items of a list, or of the values of a map without fields.
func inside(t *abi.Type) *abi.Type {
	switch {
	case t.Elem != nil:
		return t.Elem
	case t.Variant:
		return &variantType
	default:
		return &anyType
	}
}

func (e *encoder) payload(v Value, t *abi.Type, depth int) (uint64, error) {
	switch v.Kind() {
	case KindInt:
		unused := 64 - 8*abi.CellBytes(t.Kind)
		if t.Kind.IsUnsigned() && v.word<<unused>>unused != v.word || !t.Kind.IsUnsigned() && v.Int()<<unused>>unused != v.Int() {
			return 0, failure.New(ErrOverflow, "%d does not fit in %v", v.Int(), t.Kind)
		}
	case KindFloat:
		if t.Kind == abi.Float {
			narrow := float64(float32(v.Float()))
			if math.IsInf(narrow, 0) && !math.IsInf(v.Float(), 0) {
				return 0, failure.New(ErrOverflow, "%g does not fit in FLOAT", v.Float())
			}
			return math.Float64bits(narrow), nil
		}
	case KindString:
		if t.UUID {
			return e.uuid(v.text)
		}
		return e.text(v.text)
	case KindInterval, KindLocalTime, KindTime, KindLocalDateTime, KindDateTime, KindDecimal, KindBlob:
		return e.composite(v, t)
	case KindList:
		if t.Length > 0 && len(v.List()) != t.Length {
			return 0, failure.New(ErrType, "expected %v, found a list of %d", t.NotNull(), len(v.List()))
		}
		return e.list(v.List(), inside(t), depth)
	case KindMap:
		return e.entries(v.Map(), t, depth)
	case KindNode, KindRelationship, KindPath:
		return e.element(v, t, depth)
	default:
	}
	return v.word, nil
}

// canonicalUUID returns the one text of a UUID that a device knows.
func canonicalUUID(text string) (string, error) {
	id, ok := abi.ParseUUID(text)
	if !ok {
		return "", failure.New(ErrType, "%.60q is not a UUID such as 123e4567-e89b-12d3-a456-426614174000", text)
	}
	return abi.FormatUUID(id), nil
}

func (e *encoder) uuid(text string) (uint64, error) {
	text, err := canonicalUUID(text)
	if err != nil {
		return 0, err
	}
	return e.text(text)
}

func (e *encoder) text(s string) (uint64, error) {
	if len(s) > math.MaxInt32 {
		return 0, failure.New(ErrLimit, "a string of %d bytes is too long", len(s))
	}
	if !utf8.ValidString(s) {
		return 0, failure.New(ErrArgument, "%.40q is not valid UTF-8", s)
	}
	if e.strings != nil {
		return uint64(e.strings.Intern(s)), nil
	}
	return e.objects.AddString(s), nil
}

func (e *encoder) list(items []Value, t *abi.Type, depth int) (uint64, error) {
	s := e.objects.AddSequence(len(items))
	for i, item := range items {
		if err := e.put(s, i, item, t, depth); err != nil {
			return 0, err
		}
	}
	return e.objects.Addr(s), nil
}

// entries lays out a map. Where the type lists the keys, one that is missing is null.
func (e *encoder) entries(entries map[string]Value, t *abi.Type, depth int) (uint64, error) {
	fields := t.Fields
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if len(t.Fields) == 0 {
			fields = append(fields, abi.Field{Name: key, Type: *inside(t)})
		} else if abi.Columns(fields).Index(key) < 0 {
			return 0, failure.New(ErrType, "expected %v, found the key `%s`", t.NotNull(), key)
		}
	}
	s := e.objects.AddSequence(2 * len(fields))
	for i := range fields {
		if err := e.put(s, 2*i, StringValue(fields[i].Name), &anyType, depth); err != nil {
			return 0, err
		}
		if err := e.put(s, 2*i+1, entries[fields[i].Name], &fields[i].Type, depth); err != nil {
			return 0, failure.New(err, "key `%s`: %v", fields[i].Name, err)
		}
	}
	return e.objects.Addr(s), nil
}

func (e *encoder) element(v Value, t *abi.Type, depth int) (uint64, error) {
	if e.graph == nil {
		return 0, failure.New(ErrType, "a property cannot hold a %v", v.Kind())
	}
	if v.Kind() == KindPath {
		items := []Value{NodeValue(v.Path().Start)}
		for _, step := range v.Path().Steps {
			items = append(items, RelationshipValue(step.Relationship), NodeValue(step.Node))
		}
		return e.list(items, &anyType, depth)
	}
	var id int64
	var graph uint64
	numbering := e.graph.Nodes
	if v.Kind() == KindNode {
		id, graph = v.Node().ID, v.Node().graph
	} else {
		id, graph, numbering = v.Relationship().ID, v.Relationship().graph, e.graph.Rels
	}
	if graph != 0 && graph != e.graph.Identity {
		return 0, failure.New(ErrArgument, "the %v comes from another graph, and its ID means nothing in this one; pass its key instead", v.Kind())
	}
	table := numbering.Find(id)
	// A kernel indexes the columns of the type's tables without a check.
	if table < 0 || t.Kind != abi.Any && !slices.Contains(t.Tables, table) {
		return 0, failure.New(ErrArgument, "the graph has no suitable %v with the ID %d", v.Kind(), id)
	}
	return uint64(id), nil
}

func (e *encoder) put(s layout.Sequence, i int, v Value, t *abi.Type, depth int) error {
	payload, tag, err := e.encode(v, t, depth+1)
	e.objects.Set(s, i, payload, tag)
	return err
}

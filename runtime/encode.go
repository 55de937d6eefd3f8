package runtime

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

var (
	anyType    = abi.Of(abi.Any).OrNull()
	errTooDeep = classed(ErrLimit, "lists and maps nest more than %d deep", abi.MaxDepth)
)

// encoder checks values against static types and lays them out as package abi describes.
type encoder struct {
	objects []byte
	// base is the address that objects will have.
	base uint64
	// strings is set for a column. A string's payload is then its number here, until the dictionary exists.
	strings *layout.Strings
	// graph is set for parameters, which may name its nodes and relationships.
	graph *Graph
}

// encode returns the payload and tag of v, which lies inside depth sequences.
func (e *encoder) encode(v Value, t *abi.Type, depth int) (uint64, abi.Kind, error) {
	tag := abi.Kind(v.Kind())
	if tag == abi.Int64 && t.Kind.Wide() == abi.Double {
		v, tag = FloatValue(float64(v.Int())), abi.Double
	}
	switch {
	case tag == abi.Null && t.Nullable:
		return 0, tag, nil
	case tag == abi.Null:
		return 0, tag, classed(ErrType, "expected %v, found null", t)
	case t.Kind != abi.Any && t.Kind.Wide() != tag:
		return 0, tag, classed(ErrType, "expected %v, found %v", t.NotNull(), tag)
	case tag > abi.String && depth >= abi.MaxDepth:
		return 0, tag, errTooDeep
	}
	payload, err := e.payload(v, t, depth)
	return payload, tag, err
}

func (e *encoder) payload(v Value, t *abi.Type, depth int) (uint64, error) {
	switch v.Kind() {
	case KindInt:
		if unused := 64 - 8*abi.CellBytes(t.Kind); v.Int()<<unused>>unused != v.Int() {
			return 0, classed(ErrOverflow, "%d does not fit in %v", v.Int(), t.Kind)
		}
	case KindFloat:
		if t.Kind == abi.Float {
			narrow := float64(float32(v.Float()))
			if math.IsInf(narrow, 0) && !math.IsInf(v.Float(), 0) {
				return 0, classed(ErrOverflow, "%g does not fit in FLOAT", v.Float())
			}
			return math.Float64bits(narrow), nil
		}
	case KindTimestamp:
		if v.box != timestampBox {
			return 0, classed(ErrUnsupported, "a TIMESTAMP counts microseconds in 64 bits, and cannot hold %s", v.String())
		}
	case KindString:
		return e.text(v.text)
	case KindInterval:
		i := v.Interval()
		return e.list([]Value{IntValue(i.Months), IntValue(i.Days), IntValue(i.Microseconds)}, &anyType, depth)
	case KindList:
		if t.Elem == nil {
			return e.list(v.List(), &anyType, depth)
		}
		return e.list(v.List(), t.Elem, depth)
	case KindMap:
		return e.entries(v.Map(), t, depth)
	case KindNode, KindRelationship, KindPath:
		return e.element(v, t, depth)
	default:
	}
	return v.word, nil
}

func (e *encoder) text(s string) (uint64, error) {
	if len(s) > math.MaxInt32 {
		return 0, classed(ErrLimit, "a string of %d bytes is too long", len(s))
	}
	if !utf8.ValidString(s) {
		return 0, classed(ErrArgument, "%.40q is not valid UTF-8", s)
	}
	if e.strings != nil {
		return uint64(e.strings.Intern(s)), nil
	}
	at := len(e.objects)
	e.objects = layout.AppendString(e.objects, s)
	return e.base + uint64(at), nil
}

func (e *encoder) list(items []Value, t *abi.Type, depth int) (uint64, error) {
	s := e.sequence(len(items))
	for i, item := range items {
		if err := e.put(s, i, item, t, depth); err != nil {
			return 0, err
		}
	}
	return e.base + uint64(s.at), nil
}

// entries lays out a map. Where the type lists the keys, one that is missing is null.
func (e *encoder) entries(entries map[string]Value, t *abi.Type, depth int) (uint64, error) {
	fields := t.Fields
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if len(t.Fields) == 0 {
			fields = append(fields, abi.Field{Name: key, Type: anyType})
		} else if abi.Columns(fields).Index(key) < 0 {
			return 0, classed(ErrType, "expected %v, found the key `%s`", t.NotNull(), key)
		}
	}
	s := e.sequence(2 * len(fields))
	for i := range fields {
		if err := e.put(s, 2*i, StringValue(fields[i].Name), &anyType, depth); err != nil {
			return 0, err
		}
		if err := e.put(s, 2*i+1, entries[fields[i].Name], &fields[i].Type, depth); err != nil {
			return 0, classed(err, "key `%s`: %v", fields[i].Name, err)
		}
	}
	return e.base + uint64(s.at), nil
}

func (e *encoder) element(v Value, t *abi.Type, depth int) (uint64, error) {
	if e.graph == nil {
		return 0, classed(ErrType, "a property cannot hold a %v", v.Kind())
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
	first := e.graph.nodeFirst
	if v.Kind() == KindNode {
		id, graph = v.Node().ID, v.Node().graph
	} else {
		id, graph, first = v.Relationship().ID, v.Relationship().graph, e.graph.relFirst
	}
	if graph != 0 && graph != e.graph.identity {
		return 0, classed(ErrArgument, "the %v comes from another graph, and its ID means nothing in this one; pass its key instead", v.Kind())
	}
	table := tableOf(first, id)
	// A kernel indexes the columns of the type's tables without a check.
	if table < 0 || t.Kind != abi.Any && !slices.Contains(t.Tables, table) {
		return 0, classed(ErrArgument, "the graph has no suitable %v with the ID %d", v.Kind(), id)
	}
	return uint64(id), nil
}

// tableOf returns the table that holds a number, or -1.
func tableOf(first []int, number int64) int {
	return max(-1, slices.IndexFunc(first, func(f int) bool { return int64(f) > number })-1)
}

// sequence is a sequence object being filled. It is kept as an offset because its items move the buffer.
type sequence struct{ at, length int }

// sequence returns one whose items have no tags yet, and any payloads.
func (e *encoder) sequence(length int) sequence {
	at := len(e.objects)
	e.objects = slices.Grow(e.objects, abi.SequenceBytes(length))[:at+abi.SequenceBytes(length)]
	clear(e.objects[at+abi.ObjectHeader+8*length:])
	binary.LittleEndian.PutUint32(e.objects[at:], uint32(length))
	binary.LittleEndian.PutUint32(e.objects[at+4:], uint32(length))
	return sequence{at, length}
}

func (e *encoder) put(s sequence, i int, v Value, t *abi.Type, depth int) error {
	payload, tag, err := e.encode(v, t, depth+1)
	items := e.objects[s.at+abi.ObjectHeader:]
	binary.LittleEndian.PutUint64(items[8*i:], payload)
	items[8*s.length+i] = byte(tag)
	return err
}

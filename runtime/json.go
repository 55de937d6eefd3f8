package runtime

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// MarshalJSON writes the value as `gfqlc run --format json` does. A float has a point or an exponent, or else is
// {"$float": "NaN"}, "Infinity" or "-Infinity". Dates, timestamps and intervals are ISO 8601 strings.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

// MarshalJSON writes {"$node": {"labels": [], "properties": {}}}.
func (n Node) MarshalJSON() ([]byte, error) { return n.appendJSON(nil), nil }

// MarshalJSON writes {"$rel": {"type": "", "properties": {}}}.
func (r Relationship) MarshalJSON() ([]byte, error) { return r.appendJSON(nil, ""), nil }

// MarshalJSON writes {"$path": [node, relationship, node]}, where each "$rel" also has "forward".
func (p Path) MarshalJSON() ([]byte, error) { return p.appendJSON(nil), nil }

func (v Value) appendJSON(b []byte) []byte {
	switch v.Kind() {
	case KindFloat:
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return append(v.appendText(append(b, `{"$float":"`...)), `"}`...)
		}
		return v.appendText(b)
	case KindString:
		return appendQuoted(b, v.text, '"')
	case KindDate, KindTimestamp, KindInterval:
		return append(v.appendText(append(b, '"')), '"')
	case KindList:
		b = append(b, '[')
		for i, item := range v.List() {
			b = item.appendJSON(separate(b, i, ","))
		}
		return append(b, ']')
	case KindMap:
		return appendObject(b, v.Map())
	case KindNode:
		return v.Node().appendJSON(b)
	case KindRelationship:
		return v.Relationship().appendJSON(b, "")
	case KindPath:
		return v.Path().appendJSON(b)
	default:
		return v.appendText(b)
	}
}

func (n Node) appendJSON(b []byte) []byte {
	b = append(b, `{"$node":{"labels":[`...)
	for i, label := range n.Labels {
		b = appendQuoted(separate(b, i, ","), label, '"')
	}
	return append(appendObject(append(b, `],"properties":`...), n.Properties), "}}"...)
}

func (r Relationship) appendJSON(b []byte, moreMembers string) []byte {
	b = appendQuoted(append(b, `{"$rel":{"type":`...), r.Type, '"')
	b = appendObject(append(b, `,"properties":`...), r.Properties)
	return append(append(b, moreMembers...), "}}"...)
}

func (p Path) appendJSON(b []byte) []byte {
	b = p.Start.appendJSON(append(b, `{"$path":[`...))
	for _, step := range p.Steps {
		b = step.Relationship.appendJSON(append(b, ','), `,"forward":`+strconv.FormatBool(step.Forward))
		b = step.Node.appendJSON(append(b, ','))
	}
	return append(b, "]}"...)
}

func appendObject(b []byte, entries map[string]Value) []byte {
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		b = appendQuoted(separate(b, i, ","), key, '"')
		b = entries[key].appendJSON(append(b, ':'))
	}
	return append(b, '}')
}

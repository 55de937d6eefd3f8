package runtime

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gfqlc/gfqlc/internal/temporal"
)

// What JSON has no form for is an object with one of these keys, its tag.
const (
	tagFloat = "$float"
	tagNode  = "$node"
	tagRel   = "$rel"
	tagPath  = "$path"
	// tagMap wraps a map that would pass for one of these.
	tagMap = "$map"
)

// textTags are for the kinds whose JSON is their text.
var textTags = map[Kind]string{
	KindDate: "$date", KindTimestamp: "$timestamp", KindInterval: "$interval", KindLocalTime: "$localtime", KindTime: "$time",
	KindLocalDateTime: "$localdatetime", KindDateTime: "$datetime", KindDecimal: "$decimal", KindBlob: "$blob",
}

var tags = slices.AppendSeq([]string{tagFloat, tagNode, tagRel, tagPath, tagMap}, maps.Values(textTags))

// tagOf returns the tag of an object that has one, and else "".
func tagOf[T any](object map[string]T) string {
	for key := range object {
		if len(object) == 1 && slices.Contains(tags, key) {
			return key
		}
		break
	}
	return ""
}

// MarshalJSON writes what [Value.UnmarshalJSON] reads back as an equal value. A float has a point or an exponent, or
// else is {"$float": "NaN"}, "Infinity" or "-Infinity". Temporal values are {"$date": "1984-10-11"},
// {"$timestamp": "1984-10-11T12:00:00Z"} and {"$interval": "P1D"}. Likewise, "$localtime", "$time", "$localdatetime",
// "$datetime", "$decimal" and "$blob" have the text of [Value.String].
func (v Value) MarshalJSON() ([]byte, error) { return exactJSON.value(nil, v), nil }

// PlainJSON returns the value as `gfqlc run --format json` prints it. Temporal values are bare ISO 8601 strings, a
// DECIMAL is a number and elements have no ID, so it does not read back as the same value.
func (v Value) PlainJSON() []byte { return plainJSON.value(nil, v) }

// MarshalJSON writes {"$node": {"id": 0, "labels": [], "properties": {}}}. A node of a result also has "graph".
func (n Node) MarshalJSON() ([]byte, error) { return exactJSON.node(nil, n), nil }

// MarshalJSON writes {"$rel": {"id": 0, "type": "", "properties": {}}}, and "graph" as for a node.
func (r Relationship) MarshalJSON() ([]byte, error) { return exactJSON.relationship(nil, r, ""), nil }

// MarshalJSON writes {"$path": [node, relationship, node]}, where each "$rel" also has "forward".
func (p Path) MarshalJSON() ([]byte, error) { return exactJSON.path(nil, p), nil }

// A jsonForm appends values as JSON.
type jsonForm int

const (
	exactJSON jsonForm = iota
	plainJSON
)

func openTag(b []byte, tag string) []byte { return append(append(append(b, `{"`...), tag...), `":`...) }

func (f jsonForm) value(b []byte, v Value) []byte {
	switch v.Kind() {
	case KindFloat:
		if x := v.Float(); math.IsNaN(x) || math.IsInf(x, 0) {
			return append(v.appendText(append(openTag(b, tagFloat), '"')), `"}`...)
		}
		return v.appendText(b)
	case KindString:
		return appendQuoted(b, v.text, '"')
	case KindDate, KindTimestamp, KindInterval, KindLocalTime, KindTime, KindLocalDateTime, KindDateTime, KindDecimal, KindBlob:
		return f.text(b, v)
	case KindList:
		b = append(b, '[')
		for i, item := range v.List() {
			b = f.value(separate(b, i, ","), item)
		}
		return append(b, ']')
	case KindMap:
		if tagOf(v.Map()) != "" {
			return append(f.object(openTag(b, tagMap), v.Map()), '}')
		}
		return f.object(b, v.Map())
	case KindNode:
		return f.node(b, v.Node())
	case KindRelationship:
		return f.relationship(b, v.Relationship(), "")
	case KindPath:
		return f.path(b, v.Path())
	default:
		return v.appendText(b)
	}
}

func (f jsonForm) text(b []byte, v Value) []byte {
	if f == exactJSON {
		b = openTag(b, textTags[v.Kind()])
	}
	switch {
	case f == plainJSON && v.Kind() == KindDecimal:
		b = v.appendText(b)
	case f == exactJSON && v.Kind() == KindTimestamp: // RFC 3339, but for a year that needs a sign
		t := v.Timestamp()
		b = t.AppendFormat(temporal.AppendDate(append(b, '"'), t), `T15:04:05.999999Z"`)
	case v.Kind() == KindBlob:
		b = appendQuoted(b, v.String(), '"')
	default:
		b = append(v.appendText(append(b, '"')), '"')
	}
	if f == exactJSON {
		b = append(b, '}')
	}
	return b
}

// openElement starts a node or a relationship.
func (f jsonForm) openElement(b []byte, tag string, id int64, graph uint64) []byte {
	if b = append(openTag(b, tag), '{'); f == plainJSON {
		return b
	}
	if graph != 0 {
		b = fmt.Appendf(b, `"graph":"%x",`, graph)
	}
	return fmt.Appendf(b, `"id":%d,`, id)
}

func (f jsonForm) node(b []byte, n Node) []byte {
	b = append(f.openElement(b, tagNode, n.ID, n.graph), `"labels":[`...)
	for i, label := range n.Labels {
		b = appendQuoted(separate(b, i, ","), label, '"')
	}
	return append(f.object(append(b, `],"properties":`...), n.Properties), "}}"...)
}

func (f jsonForm) relationship(b []byte, r Relationship, moreMembers string) []byte {
	b = appendQuoted(append(f.openElement(b, tagRel, r.ID, r.graph), `"type":`...), r.Type, '"')
	b = f.object(append(b, `,"properties":`...), r.Properties)
	return append(append(b, moreMembers...), "}}"...)
}

func (f jsonForm) path(b []byte, p Path) []byte {
	b = f.node(append(openTag(b, tagPath), '['), p.Start)
	for _, step := range p.Steps {
		b = f.relationship(append(b, ','), step.Relationship, `,"forward":`+strconv.FormatBool(step.Forward))
		b = f.node(append(b, ','), step.Node)
	}
	return append(b, "]}"...)
}

func (f jsonForm) object(b []byte, entries map[string]Value) []byte {
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		b = appendQuoted(separate(b, i, ","), key, '"')
		b = f.value(append(b, ':'), entries[key])
	}
	return append(b, '}')
}

package chain

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
)

// Value is a piece of data with its place.
type Value struct {
	Span source.Span
	// Data is nil, a bool, an int64, a float64, a string, a []*Value, a Param, a Date, a TimeOfDay or a Timestamp.
	// Only before decoding is it an object or a call.
	Data any
}

type (
	// Param is the name of a parameter.
	Param string
	// Date is the start of a day, in microseconds since 1970.
	Date int64
	// TimeOfDay counts microseconds since midnight.
	TimeOfDay int64
	// Timestamp counts microseconds since 1970, in UTC.
	Timestamp int64
)

// object keeps its entries in written order.
type object []entry

type entry struct {
	key   Name
	value *Value
}

func (o object) get(key string) *Value {
	if i := slices.IndexFunc(o, func(e entry) bool { return e.key.Text == key }); i >= 0 {
		return o[i].value
	}
	return nil
}

// call is a Python call, which stands for an object.
type call struct {
	name     Name
	args     []*Value
	keywords object
}

// describe names the sort of a value, for messages.
func (v *Value) describe() string {
	switch data := v.Data.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case int64:
		return "an integer"
	case float64:
		return "a float"
	case string:
		return "a string"
	case []*Value:
		return "a list"
	case Param:
		return "a parameter"
	case object:
		return "an object"
	case *call:
		return "`" + data.name.Text + "(..)`"
	default:
		return "a temporal value"
	}
}

// pathTo spells the JSON path of the innermost value that holds a span. A key counts as its value.
func (v *Value) pathTo(span source.Span) string {
	var path strings.Builder
	path.WriteByte('$')
	for v != nil {
		data := v.Data
		v = nil
		switch data := data.(type) {
		case []*Value:
			i := sort.Search(len(data), func(i int) bool { return data[i].Span.End >= span.End })
			if i < len(data) && data[i].Span.Start <= span.Start {
				v = data[i]
				fmt.Fprintf(&path, "[%d]", i)
			}
		case object:
			i := sort.Search(len(data), func(i int) bool { return data[i].value.Span.End >= span.End })
			if i < len(data) && data[i].key.Span.Start <= span.Start {
				v = data[i].value
				path.WriteString(pathStep(data[i].key.Text))
			}
		}
	}
	return path.String()
}

func pathStep(key string) string {
	if key != "" && strings.TrimLeftFunc(key, isNamePart) == "" {
		return "." + key
	}
	return "[" + strconv.Quote(key) + "]"
}

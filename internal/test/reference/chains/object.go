package chains

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/reference"
)

// Object is a JSON object, in written order.
type Object []Field

// Field is an entry of an Object. Its value is nil, a bool, an int64, a float64, a string, an []any or an Object.
type Field struct {
	Key   string
	Value any
}

// Parse reads a JSON value into the types of a Field.
func Parse(text string) (any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return parse(decoder)
}

func parse(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if number, ok := token.(json.Number); ok {
		if n, err := number.Int64(); err == nil {
			return n, nil
		}
		return number.Float64()
	}
	if token != json.Delim('[') && token != json.Delim('{') {
		return token, err
	}
	items := []any{}
	for decoder.More() {
		item, err := parse(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || token == json.Delim('[') {
		return items, err
	}
	object := Object{}
	for i := 0; i < len(items); i += 2 {
		object = append(object, Field{items[i].(string), items[i+1]})
	}
	return object, nil
}

// Get gives the value of a field, or nil.
func (o Object) Get(key string) any {
	for _, f := range o {
		if f.Key == key {
			return f.Value
		}
	}
	return nil
}

// Tag gives the field "type".
func (o Object) Tag() string { return o.text("type", "") }

func field[T any](o Object, key string, absent T) T {
	if v := o.Get(key); v != nil {
		return as[T](v)
	}
	return absent
}

func (o Object) text(key, absent string) string    { return field(o, key, absent) }
func (o Object) flag(key string, absent bool) bool { return field(o, key, absent) }
func (o Object) object(key string) Object          { return field[Object](o, key, nil) }
func (o Object) list(key string) []any             { return field[[]any](o, key, nil) }

func (o Object) objects(key string) (objects []Object) {
	for _, item := range o.list(key) {
		objects = append(objects, as[Object](item))
	}
	return objects
}

// integer reads a field that may be a parameter.
func (in *interpreter) integer(o Object, key string, absent int64) int64 {
	if v := o.Get(key); v != nil {
		return as[int64](in.constant(v))
	}
	return absent
}

// timeOfDay is the time since midnight.
type timeOfDay time.Duration

const day = 24 * time.Hour

// constant gives the value of a literal or a parameter.
func (in *interpreter) constant(v any) reference.Value {
	switch v := v.(type) {
	case []any:
		list := reference.List{}
		for _, item := range v {
			list = append(list, in.constant(item))
		}
		return list
	case Object:
		switch text := v.text("value", ""); v.Tag() {
		case "Param":
			return in.params[v.text("name", "")]
		case "date":
			return reference.DateOf(instant(time.DateOnly, text, "UTC"))
		case "time":
			return clockOf(instant(time.TimeOnly, text, "UTC"))
		default:
			return instant("2006-01-02T15:04:05", text, v.text("timezone", "UTC"))
		}
	}
	return v
}

func instant(layout, text, zoneName string) time.Time {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.UTC()
	}
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		panic(fail(reference.ErrUnsupported, "%v", err))
	}
	t, err := time.ParseInLocation(layout, text, zone)
	if err != nil {
		panic(fail(reference.ErrUnsupported, "%v", err))
	}
	return t.UTC()
}

func clockOf(t time.Time) timeOfDay { return timeOfDay(t.Sub(t.Truncate(day))) }

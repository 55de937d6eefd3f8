package ingest

import (
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
)

// inside returns the type of an item of a list, or of the value of a key in a map. A key that a struct lacks is left
// for the builder to refuse.
func inside(t *abi.Type, key string) *abi.Type {
	if i := abi.Columns(t.Fields).Index(key); i >= 0 {
		return &t.Fields[i].Type
	} else if t.Elem != nil {
		return t.Elem
	}
	return &abi.Type{Kind: abi.Any, Details: abi.Details{Variant: t.Variant}}
}

// convertInside is convert for a list or a map, which is wanted as one or as ANY.
func (r *reader) convertInside(v runtime.Value, column int, t *abi.Type) (_ runtime.Value, err error) {
	if v.Kind() == runtime.KindList {
		items, elem := make([]runtime.Value, len(v.List())), inside(t, "")
		for i, item := range v.List() {
			if items[i], err = r.convert(item, column, elem); err != nil {
				return runtime.Value{}, err
			}
		}
		return runtime.ListValue(items...), nil
	}
	entries := make(map[string]runtime.Value, len(v.Map()))
	for key, item := range v.Map() {
		if entries[key], err = r.convert(item, column, inside(t, key)); err != nil {
			return runtime.Value{}, err
		}
	}
	return runtime.MapValue(entries), nil
}

// entries reads a struct or a map from text.
func (r *reader) entries(text []byte, column int, t *abi.Type) (_ runtime.Value, err error) {
	keys, items, ok := parse.Entries(text)
	if !ok {
		return runtime.Value{}, errNot(text, `a map such as {"x": 1, "y": 2}`)
	}
	entries := make(map[string]runtime.Value, len(keys))
	for i, key := range keys {
		if _, twice := entries[key]; twice {
			return runtime.Value{}, errNot(text, "a map, since it has the key `"+key+"` twice")
		}
		if entries[key], err = r.item(items[i], column, inside(t, key)); err != nil {
			return runtime.Value{}, err
		}
	}
	return runtime.MapValue(entries), nil
}

// item reads what stands between brackets or braces.
func (r *reader) item(item parse.Item, column int, t *abi.Type) (runtime.Value, error) {
	switch word := string(item.Text); {
	case !item.Quoted && (word == "null" || word == "NULL" || word == "None"):
		return runtime.Value{}, nil
	case item.Quoted && t.Kind == abi.Any:
		return runtime.StringValue(word), nil
	default:
		return r.parse(item.Text, true, column, t)
	}
}

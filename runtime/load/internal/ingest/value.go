package ingest

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/internal/copyoption"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// value reads a cell of the current row as a type. A string in the result is a view of the run's text. Ranges
// and NOT NULL are left to the builder.
func (r *reader) value(column int, t *abi.Type) (runtime.Value, error) {
	c := &r.row.Cells[column]
	if c.Value == nil && t.Kind == abi.Int64 { // most cells are such keys
		if n, ok := parse.Int(c.Text); ok {
			return runtime.IntValue(n), nil
		}
	}
	switch {
	case c.Value == nil:
		return r.parse(c.Text, c.Quoted, column, t)
	case c.Text != nil && (t.Kind == abi.String || t.Kind.Wide() == abi.Decimal):
		return r.parse(c.Text, true, column, t)
	case c.Inexact && t.IsExtended():
		return runtime.Value{}, cellErrorf("a number inside a list or a map has more digits than are read there; write it as a string")
	default:
		return r.convert(*c.Value, column, t)
	}
}

// key is value for a key or an endpoint. Stray spaces would make two nodes of one, so only quotes keep them.
func (r *reader) key(column int, t *abi.Type) (runtime.Value, error) {
	if c := &r.row.Cells[column]; c.Value == nil && !c.Quoted {
		return r.parse(parse.Trim(c.Text), false, column, t)
	}
	return r.value(column, t)
}

// exactFloats bounds the whole numbers that a float cannot have got by rounding.
const exactFloats = 1 << 53

func isWhole(f float64) bool { return f == math.Trunc(f) && math.Abs(f) < exactFloats }

// convert gives a value from a typed format the type that it is wanted in. Where they differ it goes through its
// text, so that every format accepts the same.
func (r *reader) convert(v runtime.Value, column int, t *abi.Type) (runtime.Value, error) {
	switch have, want := abi.Kind(v.Kind()), t.Kind.Wide(); {
	case (have == abi.List || have == abi.Map) && (want == have || want == abi.Any):
		return r.convertInside(v, column, t)
	case have == abi.Blob && (want == abi.String || want == abi.Any && !t.Variant):
		return r.parse(v.Blob(), true, column, &abi.Type{Kind: abi.String, Details: t.Details})
	case have == abi.DateTime, have == abi.Timestamp && (want != have || t.Unit != abi.Microsecond):
		return r.convertInstant(v, column, t)
	case have == want && !t.UUID && t.Kind != abi.Uint64, have == abi.Null, want == abi.Any:
		return v, nil
	case have == abi.String:
		return r.parse(source.Bytes(v.Text()), true, column, t)
	case have == abi.List, have == abi.Map, want == abi.List, want == abi.Map:
		return runtime.Value{}, cellErrorf("expected %v, found %v", t.NotNull(), have)
	case (have == abi.Int64 || have == abi.Decimal) && want == abi.Double:
		return v, nil
	case have == abi.Double && want == abi.Int64:
		if !isWhole(v.Float()) {
			return runtime.Value{}, cellErrorf("the float %v is not an integer, or is so large that it may have been rounded", v)
		}
		return runtime.IntValue(int64(v.Float())), nil
	default:
		return r.parse(source.Bytes(v.String()), true, column, t)
	}
}

func (r *reader) parse(cell []byte, quoted bool, column int, t *abi.Type) (runtime.Value, error) {
	if t.Kind == abi.String && !t.UUID || t.Kind == abi.Blob {
		if len(cell) == 0 && !quoted {
			return runtime.Value{}, nil
		}
		if t.Kind == abi.Blob {
			return runtime.ParseValue(runtime.KindBlob, source.String(cell))
		}
		return runtime.StringValue(source.String(cell)), nil
	}
	text := parse.Trim(cell)
	switch kind := t.Kind.Wide(); {
	case len(text) == 0 && (kind != abi.List || !quoted):
		return runtime.Value{}, nil
	case kind == abi.Any:
		var g guess
		found, _ := r.kindsOf(text)
		g.allow(found)
		if g.kind() == abi.DateTime && !t.Variant {
			return r.basicInstant(cell, quoted, column)
		}
		return r.parse(cell, quoted, column, new(abi.Of(g.kind())))
	case kind == abi.Map && !parse.Missing(text):
		return r.entries(text, column, t)
	case kind == abi.List && (t.Elem.Kind == abi.String || !parse.Missing(text)):
		return r.list(cell, column, t.Elem)
	}
	value, err := r.scalar(text, column, t)
	if err != nil && parse.Missing(text) {
		return runtime.Value{}, nil
	}
	return value, err
}

func (r *reader) scalar(text []byte, column int, t *abi.Type) (runtime.Value, error) {
	switch kind := t.Kind; kind.Wide() {
	case abi.Int64:
		return r.integer(parse.PlainMinus(text))
	case abi.Double:
		return r.float(parse.PlainMinus(text), 8*abi.CellBytes(kind))
	case abi.Decimal:
		return r.decimal(parse.PlainMinus(text), kind)
	case abi.String:
		if id, ok := abi.ParseUUID(source.String(text)); ok {
			return runtime.UUIDValue(id), nil
		}
		return runtime.Value{}, errNot(text, "a UUID such as 123e4567-e89b-12d3-a456-426614174000")
	case abi.Date, abi.Timestamp, abi.DateTime, abi.LocalDateTime:
		return r.temporal(text, column, t)
	case abi.LocalTime, abi.Time:
		return timeOfDay(text, kind, r.header[column].zone)
	case abi.Bool:
		b, ok := parse.Bool(text)
		if b && r.style != plain && r.header[column].hint == canBool && string(text) != "true" {
			return runtime.Value{}, cellErrorf("under this header only true is true, so %s would be false; write true or false", source.Quote(text))
		} else if !ok {
			return runtime.Value{}, errNot(text, "true or false")
		}
		return runtime.BoolValue(b), nil
	case abi.Interval:
		return interval(text)
	default:
		return runtime.Value{}, fmt.Errorf("%w: a value of type %v cannot be read from text", runtime.ErrUnsupported, kind)
	}
}

func (r *reader) list(text []byte, column int, elem *abi.Type) (runtime.Value, error) {
	items, bracketed := r.items(text, elem)
	if elem.Kind == abi.List && !bracketed && len(items) > 0 {
		return runtime.Value{}, errNot(text, "a list of lists such as [[1, 2], [3]]")
	}
	numbers := elem.Kind.IsNumber() || elem.Kind.Wide() == abi.Decimal
	values := make([]runtime.Value, len(items))
	for i, item := range items {
		var err error
		switch {
		case numbers && r.options.Decimal != "," && bytes.ContainsAny(parse.Trim(item.Text), ", "):
			err = cellErrorf("%s is not one item of a list of numbers; name what separates them, as with %s",
				source.Quote(item.Text), copyoption.Advice("list_delim", ","))
		case bracketed:
			values[i], err = r.item(item, column, elem)
		default:
			values[i], err = r.parse(item.Text, true, column, elem)
		}
		if err != nil {
			return runtime.Value{}, err
		}
	}
	return runtime.ListValue(values...), nil
}

// items splits a list. Under Neptune's and neo4j-admin's headers, brackets around strings are text. Only in Neptune's
// files does a backslash make the delimiter text; elsewhere it may end a path.
func (f *file) items(list []byte, elem *abi.Type) (items []parse.Item, bracketed bool) {
	delim := []byte(",")
	if bytes.Contains(list, f.listDelim) && (f.options.ListDelim != "" || !bytes.Contains(list, delim)) {
		delim = f.listDelim
	}
	if items, bracketed = parse.Bracketed(parse.Trim(list), delim); len(list) == 0 || bracketed && (f.style == plain || elem.Kind != abi.String) {
		return items, bracketed
	}
	items = nil
	for part := range bytes.SplitSeq(list, f.listDelim) {
		if last := len(items) - 1; last >= 0 && f.style == neptune && bytes.HasSuffix(items[last].Text, []byte(`\`)) {
			items[last].Text = slices.Concat(bytes.TrimSuffix(items[last].Text, []byte(`\`)), f.listDelim, part)
		} else {
			items = append(items, parse.Item{Text: part})
		}
	}
	return items, false
}

// A cellError says that a cell does not parse as a value of its type.
type cellError struct{ message string }

func (e *cellError) Error() string { return e.message }
func (e *cellError) Unwrap() error { return runtime.ErrType }

func cellErrorf(format string, args ...any) error { return &cellError{fmt.Sprintf(format, args...)} }

func errNot(text []byte, wanted string) error {
	return cellErrorf("%s is not %s", source.Quote(text), wanted)
}

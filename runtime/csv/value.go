package csv

import (
	"bytes"
	"fmt"
	"time"
	"unsafe"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// value reads a cell as a type. A string in the result is a view of the scanner's buffer, so it must be used
// or copied before the next row. Ranges and NOT NULL are left to the builder.
func (r *reader) value(c cell, t *abi.Type) (runtime.Value, error) {
	if t.Kind == abi.String {
		if len(c.text) == 0 && !c.quoted {
			return runtime.Value{}, nil
		}
		return runtime.StringValue(unsafe.String(unsafe.SliceData(c.text), len(c.text))), nil
	}
	text := trim(c.text)
	switch {
	case t.Kind == abi.List && (len(text) > 0 || c.quoted):
		return r.list(c.text, t.Elem)
	case len(text) == 0:
		return runtime.Value{}, nil
	default:
		return r.scalar(text, t.Kind)
	}
}

func (r *reader) list(text []byte, elem *abi.Type) (runtime.Value, error) {
	if elem.Kind == abi.List {
		return runtime.Value{}, fmt.Errorf("%w: a list of lists cannot be read from CSV", runtime.ErrUnsupported)
	}
	if len(text) == 0 {
		return runtime.ListValue(), nil
	}
	var items []runtime.Value
	for part := range bytes.SplitSeq(text, r.listDelim) {
		item, err := r.value(cell{text: part, quoted: true}, elem)
		if err != nil {
			return runtime.Value{}, err
		}
		items = append(items, item)
	}
	return runtime.ListValue(items...), nil
}

func (r *reader) scalar(text []byte, kind abi.Kind) (runtime.Value, error) {
	var wanted string
	switch kind.Wide() {
	case abi.Int64:
		if n, ok := parseInt(text); ok {
			return runtime.IntValue(n), nil
		}
		wanted = "an integer of at most 64 bits, without separators"
	case abi.Double:
		if f, ok := r.parseFloat(text, 8*abi.CellBytes(kind)); ok {
			return runtime.FloatValue(f), r.checkPoint(text)
		}
		wanted = "a number such as 1234.5"
	case abi.Bool:
		if b, ok := parseBool(text); ok {
			return runtime.BoolValue(b), nil
		}
		wanted = "true or false"
	case abi.Date:
		if at, ok := parseInstant(text); ok && at.Equal(at.Truncate(24*time.Hour)) {
			return runtime.DateValue(runtime.DateOf(at.Date())), nil
		}
		wanted = "a date with the year first, such as 2024-03-31"
	case abi.Timestamp:
		if at, ok := parseInstant(text); ok {
			return runtime.TimestampValue(at.Time), nil
		}
		wanted = "a timestamp with the year first, such as 2024-03-31T14:30:00Z"
	case abi.Interval:
		var interval runtime.Interval
		err := interval.UnmarshalText(text)
		return runtime.IntervalValue(interval), err
	default:
		return runtime.Value{}, fmt.Errorf("%w: a value of type %v cannot be read from CSV", runtime.ErrUnsupported, kind)
	}
	return runtime.Value{}, &cellError{quote(text) + " is not " + wanted}
}

// A cellError says that a cell does not spell a value of its type.
type cellError struct{ message string }

func (e *cellError) Error() string { return e.message }
func (e *cellError) Unwrap() error { return runtime.ErrType }

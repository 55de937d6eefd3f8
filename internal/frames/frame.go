// Package frames runs queries on a graph that is two data frames, by GFQL's model, and gives the answers as Arrow. It is
// all of the C library that is not about C, and is no API.
package frames

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	arrowload "github.com/gfqlc/gfqlc/runtime/load/arrow"
)

// Keys of a field's metadata.
const (
	// JSONKey marks text that is the JSON of values, for which Arrow has no one type.
	JSONKey = "gfqlc.json"
	// RefusalKey marks a column that only stands in for one which cannot be read, and says why.
	RefusalKey = "gfqlc.refusal"
	// RankedKey marks categories that their library sorts in another order than that of their values.
	RankedKey = "gfqlc.ranked"
	// RowsKey marks a column of an answer that holds row numbers, and names their frame: nodes or edges.
	RowsKey = "gfqlc.rows"
	// WideKey marks a part of a column of unsigned integers, of which another part has one from 2⁶³ on.
	WideKey = "gfqlc.wide"
)

// Column is one column of a frame.
type Column struct {
	Field arrow.Field
	// Chunks has the cells, unless OnDevice does.
	Chunks   []arrow.Array
	OnDevice *runtime.Array
}

// Frame is columns of one length. Nil stands for no frame.
type Frame []Column

// Len returns the number of cells.
func (c *Column) Len() (rows int) {
	if c.OnDevice != nil {
		return c.OnDevice.Len
	}
	for _, chunk := range c.Chunks {
		rows += chunk.Len()
	}
	return rows
}

// Len returns the number of rows.
func (f Frame) Len() int {
	if len(f) == 0 {
		return 0
	}
	return f[0].Len()
}

// Release lets go of the columns' memory on the host.
func (f Frame) Release() {
	for _, c := range f {
		for _, chunk := range c.Chunks {
			chunk.Release()
		}
	}
}

func (f Frame) column(name string) *Column {
	if i := slices.IndexFunc(f, func(c Column) bool { return c.Field.Name == name }); i >= 0 {
		return &f[i]
	}
	return nil
}

func (f Frame) onDevice() bool {
	return slices.ContainsFunc(f, func(c Column) bool { return c.OnDevice != nil })
}

// check refuses a frame that lacks one of some columns, or is no table.
func (f Frame) check(what string, needed ...string) error {
	names := map[string]bool{}
	for _, c := range f {
		if names[c.Field.Name] {
			return fmt.Errorf("%w: the %s have two columns named `%s`", runtime.ErrArgument, what, c.Field.Name)
		}
		if names[c.Field.Name] = true; c.Len() != f.Len() {
			return fmt.Errorf("%w: `%s` of the %s has %d rows, and `%s` has %d", runtime.ErrArgument, c.Field.Name, what, c.Len(), f[0].Field.Name, f.Len())
		}
	}
	for _, name := range needed {
		if !names[name] {
			var have []string
			for _, c := range f {
				have = append(have, "`"+c.Field.Name+"`")
			}
			return fmt.Errorf("%w: the %s have no column `%s`; they have %s", runtime.ErrArgument, what, name, cmp.Or(strings.Join(have, ", "), "none"))
		}
	}
	return nil
}

func (c *Column) has(key string) bool { return c.Field.Metadata.FindKey(key) >= 0 }

// declared returns the column as a property. It allows null whatever the cells are, so that frames with the same types
// share a schema, and with it their kernels.
func (c *Column) declared() abi.Field {
	t := arrowload.TypeOf(c.Field)
	switch {
	case c.has(JSONKey) || c.has(RefusalKey):
		t = abi.Of(abi.Any)
	case t.Kind == abi.Uint64 && !c.has(WideKey) && c.fitsInt64(): // a UINT64 is computed as a decimal, which is far slower
		t = abi.Of(abi.Int64)
	}
	return abi.Field{Name: c.Field.Name, Type: withNulls(t)}
}

// withNulls allows null at every depth.
func withNulls(t abi.Type) abi.Type {
	if t.Elem != nil {
		t.Elem = new(withNulls(*t.Elem))
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = withNulls(t.Fields[i].Type)
	}
	return t.OrNull()
}

func (c *Column) fitsInt64() bool {
	return !slices.ContainsFunc(c.Chunks, func(chunk arrow.Array) bool {
		words, ok := chunk.(*array.Uint64)
		return !ok || slices.ContainsFunc(words.Values(), func(word uint64) bool { return word > math.MaxInt64 })
	})
}

// each visits the values of a column on the host.
func (c *Column) each(visit func(runtime.Value)) error {
	if reason, refused := c.Field.Metadata.GetValue(RefusalKey); refused {
		return fmt.Errorf("%w: the column `%s` cannot be read: %s", runtime.ErrUnsupported, c.Field.Name, reason)
	}
	var failure error
	if plain := visit; c.has(JSONKey) {
		visit = func(v runtime.Value) {
			if v.Kind() == runtime.KindString {
				if err := v.UnmarshalJSON([]byte(v.Text())); err != nil && failure == nil {
					failure = fmt.Errorf("%w: %s", runtime.ErrUnsupported, err.Error()) // such as an integer of over 64 bits
				}
			}
			plain(v)
		}
	}
	for _, chunk := range c.Chunks {
		failure = cmp.Or(arrowload.Each(c.Field, chunk, visit), failure)
	}
	if failure != nil {
		return fmt.Errorf("the column `%s`: %w", c.Field.Name, failure)
	}
	return nil
}

// forBatch returns the values of a column on the host.
func (c *Column) forBatch() (column gfqlc.BatchColumn, err error) {
	plain := arrow.IsSignedInteger(c.Field.Type.ID()) && !c.has(RefusalKey) && arrowload.TypeOf(c.Field).Kind == abi.Int64
	if !plain || slices.ContainsFunc(c.Chunks, func(chunk arrow.Array) bool { return chunk.NullN() > 0 }) {
		column.Values = make([]runtime.Value, 0, c.Len())
		err = c.each(func(v runtime.Value) { column.Values = append(column.Values, v) })
		return column, err
	}
	column.Ints = make([]int64, 0, c.Len())
	for _, chunk := range c.Chunks {
		switch chunk := chunk.(type) {
		case *array.Int8:
			column.Ints = appendInts(column.Ints, chunk.Values())
		case *array.Int16:
			column.Ints = appendInts(column.Ints, chunk.Values())
		case *array.Int32:
			column.Ints = appendInts(column.Ints, chunk.Values())
		case *array.Int64:
			column.Ints = append(column.Ints, chunk.Values()...)
		}
	}
	return column, nil
}

func appendInts[T int8 | int16 | int32](to []int64, ints []T) []int64 {
	for _, i := range ints {
		to = append(to, int64(i))
	}
	return to
}

// fill hands whole arrays to the builder where it takes them.
func (c *Column) fill(to *runtime.Column) error {
	if c.OnDevice != nil {
		to.Fill(*c.OnDevice)
		return nil
	}
	arrays := make([]runtime.Array, len(c.Chunks))
	for i, chunk := range c.Chunks {
		var whole bool
		if arrays[i], whole = arrowload.ArrayOf(c.Field, chunk); !whole || c.has(JSONKey) {
			return c.each(to.Append)
		}
	}
	to.Fill(arrays...)
	return nil
}

// fillKeys is fill for what refers to nodes. pandas holds integers as floats once one is missing, so a whole float
// stands for an integer key, and any other for no node.
func (c *Column) fillKeys(to *runtime.Column, key abi.Type) error {
	if !arrow.IsFloating(c.Field.Type.ID()) || c.OnDevice != nil {
		return c.fill(to)
	}
	return c.each(func(v runtime.Value) {
		switch {
		case v.IsNull() || math.IsNaN(v.Float()):
			v = runtime.Value{}
		case key.Kind.Wide() != abi.Int64:
		case v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) < math.MaxInt64:
			v = runtime.IntValue(int64(v.Float()))
		default:
			v = runtime.Value{}
		}
		to.Append(v)
	})
}

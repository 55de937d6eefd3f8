package storage

import (
	"math"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/graphfile"
	"github.com/gfqlc/gfqlc/runtime/internal/layout"
)

// cellRun reads an array of cells into the start of the words, and widens them in place from the last.
func (o *opener) cellRun(a graphfile.Array, f form) Run {
	return Run{Len: a.Count, Read: func(words []uint64, first int) error {
		err := o.file.Block(a, first, layout.Bytes(words))
		widen(words, layout.Bytes(words), f)
		return err
	}}
}

var errValue = graphfile.Damaged("a value is not of its column's type")

func (o *opener) readColumn(c *Column, arrays graphfile.Arrays, rows int) error {
	if c.Type.HoldsObjects() {
		return o.readSequences(c, arrays, rows)
	}
	cells, err := arrays.Get("cells", abi.CellBytes(c.Type.Kind), rows)
	if err != nil {
		return err
	}
	if _, some := arrays["nulls"]; some {
		data, err := o.file.Whole(arrays, "nulls", 4, (rows+31)/32)
		if err != nil {
			return err
		}
		nulls := layout.Bits(layout.As[uint32](data))
		if rows%32 > 0 && nulls[rows/32]>>(rows%32) != 0 {
			return graphfile.Damaged("a row past the last is null")
		}
		c.Cells.SetNulls(nulls)
	}
	raw := o.cellRun(cells, cellForm(c.Type))
	c.Runs = []Run{{Len: rows, Read: func(words []uint64, first int) error {
		if err := raw.Read(words, first); err != nil {
			return err
		}
		return o.checkCells(c, words, first)
	}}}
	return nil
}

// checkCells turns saved strings into cells, and refuses what no column of the type has.
func (o *opener) checkCells(c *Column, words []uint64, first int) error {
	if !restricts(c.Type) && (!c.Key || c.Type.Kind.Wide() != abi.Double) {
		return nil
	}
	for i, word := range words {
		if c.Cells.IsNull(first + i) {
			continue
		}
		var ok bool
		if words[i], ok = o.scalar(word, &c.Type); !ok {
			return errValue
		}
		if c.Key && c.Type.Kind.Wide() == abi.Double && (math.IsNaN(math.Float64frombits(word)) || word == 1<<63) {
			return errValue
		}
	}
	return nil
}

// A valueReader reads the values of a column of sequences.
type valueReader struct {
	*opener
	tags    []byte
	words   []uint64
	objects *layout.Objects
	// promised counts the items that open sequences still lack, so that nested ones cannot each claim the rest of the file.
	promised int
}

func (o *opener) readSequences(c *Column, arrays graphfile.Arrays, rows int) error {
	tags, err := o.file.Whole(arrays, "tags", 1, graphfile.AnyCount)
	if err != nil {
		return err
	}
	words, err := o.file.Whole(arrays, "words", 8, len(tags))
	if err != nil {
		return err
	}
	if rows > len(tags) {
		return errValue
	}
	r, t := &valueReader{o, tags, layout.As[uint64](words), &c.Objects, rows}, c.Type.OrNull()
	c.Cells.Grow(rows)
	for row := range rows {
		cell, tag, ok := r.value(&t, 0)
		switch {
		case !ok:
			return errValue
		case tag == abi.Null:
			c.Cells.SetNull(row)
		case t.Kind == abi.Any:
			wrapper := c.Objects.AddSequence(1)
			c.Objects.Set(wrapper, 0, cell, tag)
			cell = c.Objects.Addr(wrapper)
		}
		c.Cells.Words = append(c.Cells.Words, cell)
	}
	if len(r.tags) > 0 {
		return errValue
	}
	return nil
}

// value reads a value that has been promised, and which lies inside depth sequences. Kernels rely on static types, so it must
// be one that the type has.
func (r *valueReader) value(t *abi.Type, depth int) (payload uint64, tag abi.Kind, ok bool) {
	if int(r.tags[0]) >= len(r.kinds) {
		return 0, 0, false
	}
	tag, payload = r.kinds[r.tags[0]], r.words[0]
	r.tags, r.words, r.promised = r.tags[1:], r.words[1:], r.promised-1
	if tag == abi.Null {
		return 0, tag, t.Nullable && payload == 0
	}
	if t.Kind == abi.Any {
		t = typeInside(t, tag)
	}
	switch {
	case t == nil || t.Kind.Wide() != tag:
	case !tag.IsSequence():
		payload, ok = r.scalar(payload, t)
	case depth < abi.MaxDepth && payload <= uint64(min(len(r.tags)-r.promised, math.MaxInt32)):
		payload, ok = r.sequence(int(payload), t, depth)
	}
	return payload, tag, ok
}

func (r *valueReader) sequence(length int, t *abi.Type, depth int) (addr uint64, ok bool) {
	if t.Kind == abi.Map && (length%2 > 0 || len(t.Fields) > 0 && length != 2*len(t.Fields)) || t.Length > 0 && length != t.Length {
		return 0, false
	}
	r.promised += length
	s, lastKey := r.objects.AddSequence(length), uint64(0)
	for i := range length {
		payload, tag, ok := r.value(itemType(t, i), depth+1)
		if ok && t.Kind == abi.Map && i%2 == 0 {
			// Cells compare as their strings do.
			ok, lastKey = (i == 0 || payload > lastKey) && (len(t.Fields) == 0 || r.strings.Text(uint32(payload)) == t.Fields[i/2].Name), payload
		}
		if !ok {
			return 0, false
		}
		r.objects.Set(s, i, payload, tag)
	}
	parts, _ := r.objects.Items(s)
	return r.objects.Addr(s), t.Kind == abi.List || t.Kind == abi.Map || r.composite(t, layout.As[int64](layout.Bytes(parts)))
}

package runtime_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func withFormat(format string, a runtime.Array) runtime.Array {
	a.Format = format
	return a
}

func stringArray(texts ...string) runtime.Array {
	ends, bytes := []int32{0}, []byte{}
	for _, text := range texts {
		bytes = append(bytes, text...)
		ends = append(ends, int32(len(bytes)))
	}
	return runtime.Array{Format: "u", Len: len(texts), Offsets: runtime.ArrayOf(ends).Values, Values: runtime.Buffer{Host: bytes}}
}

func each[T any](rows int, at func(row int) T) []T {
	items := make([]T, rows)
	for row := range items {
		items[row] = at(row)
	}
	return items
}

func toDevice(t *testing.T, device *testdevice.Device, a runtime.Array) runtime.Array {
	for _, b := range []*runtime.Buffer{&a.Valid, &a.Offsets, &a.Values} {
		if b.Host == nil {
			continue
		}
		addr, err := device.Driver.Alloc(len(b.Host))
		if err == nil {
			err = device.Driver.Upload(addr, b.Host)
		}
		if err != nil {
			t.Fatal(err)
		}
		*b = runtime.Buffer{Device: addr}
	}
	return a
}

// Each column comes as two slices of an array with nulls, and must be what appending its values gives.
func TestArraysAreTheirValues(t *testing.T) {
	const rows, skipped, cut = 300, 3, 77
	bits := each(rows/8+1, func(int) byte { return byte(rand.Uint32()) })
	bit := func(row int) bool { return bits[row/8]>>(row%8)&1 != 0 }
	text := func(row int) string { return fmt.Sprint("é", row%50) }
	coded := runtime.ArrayOf(each(rows, func(row int) int8 { return int8(row % 50) }))
	coded.Dictionary = new(stringArray(each(50, text)...))
	signed := runtime.ArrayOf(each(rows, func(row int) int64 { return int64(row - 100) }))
	narrow := runtime.ArrayOf(each(rows, func(row int) int32 { return int32(row - 100) }))
	columns := []struct {
		kind  abi.Kind
		array runtime.Array
		value func(row int) any
	}{
		{abi.Int64, signed, func(row int) any { return row - 100 }},
		{abi.Int64, narrow, func(row int) any { return row - 100 }},
		{abi.Int16, signed, func(row int) any { return row - 100 }},
		{abi.Int16, runtime.ArrayOf(each(rows, func(row int) uint8 { return uint8(row) })), func(row int) any { return row % 256 }},
		{abi.Double, signed, func(row int) any { return row - 100 }},
		{abi.Double, runtime.ArrayOf(each(rows, func(row int) float32 { return float32(row) / 4 })), func(row int) any { return float64(row) / 4 }},
		{abi.Float, runtime.ArrayOf(each(rows, func(row int) float64 { return float64(row) / 3 })), func(row int) any { return float64(row) / 3 }},
		{abi.Date, withFormat("tdD", narrow), func(row int) any { return runtime.Date(row - 100) }},
		{abi.Timestamp, withFormat("tsu:UTC", signed), func(row int) any { return time.UnixMicro(int64(row - 100)) }},
		{abi.Timestamp, withFormat("tsm:", signed), func(row int) any { return time.UnixMilli(int64(row - 100)) }},
		{abi.Bool, runtime.Array{Format: "b", Values: runtime.Buffer{Host: bits}}, func(row int) any { return bit(row) }},
		{abi.String, stringArray(each(rows, text)...), func(row int) any { return text(row) }},
		{abi.String, coded, func(row int) any { return text(row) }},
		{abi.Any, coded, func(row int) any { return text(row) }},
	}
	schema := abi.Schema{Nodes: []abi.NodeTable{{Name: "T", Key: len(columns)}}}
	for i, c := range columns {
		schema.Nodes[0].Columns = append(schema.Nodes[0].Columns, abi.Field{Name: fmt.Sprint(i), Type: abi.Of(c.kind).OrNull()})
	}
	schema.Nodes[0].Columns = append(schema.Nodes[0].Columns, abi.Field{Name: "key", Type: stringType})
	keys := each(rows-skipped, func(row int) string { return fmt.Sprint(row) })
	host, appended := testdevice.Open(t, testdevice.Options{}), newBuilder(t, schema)
	p := appended.Nodes("T")
	for row := skipped; row < rows; row++ {
		for i, c := range columns {
			if row%3 == 0 || bit(row) {
				fill(p.Column(fmt.Sprint(i)), c.value(row))
			}
		}
		fill(p.Column("key"), keys[row-skipped])
		p.EndRows(1)
	}
	want, valid := build(t, appended, host), append([]byte(nil), bits...)
	for row := 0; row < rows; row += 3 {
		valid[row/8] |= 1 << (row % 8)
	}
	for _, device := range []*testdevice.Device{host, testdevice.Open(t, testdevice.Options{AlwaysMerge: true})} {
		for _, onDevice := range []bool{false, true} {
			b := newBuilder(t, schema)
			p := b.Nodes("T")
			for i, c := range columns {
				first := c.array
				if first.Valid.Host = valid; onDevice {
					first = toDevice(t, device, first)
				}
				second := first
				first.Offset, first.Len, second.Offset, second.Len = skipped, cut-skipped, cut, rows-cut
				p.Column(fmt.Sprint(i)).Fill(first, second)
			}
			p.Column("key").Fill(stringArray(keys...))
			p.EndRows(rows - skipped)
			sameGraphs(t, build(t, b, device), want)
		}
	}
}

func TestBadArrays(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	two := runtime.ArrayOf([]int64{1, 300})
	alter := func(a runtime.Array, change func(*runtime.Array)) runtime.Array {
		change(&a)
		return a
	}
	for want, c := range map[string]struct {
		kind  abi.Kind
		array runtime.Array
	}{
		"row 1: `c` of `T`: 300 does not fit in INT8":        {abi.Int8, two},
		"row 1: `c` of `T`: 18446744073709551615 does not":   {abi.Int64, runtime.ArrayOf([]uint64{1, math.MaxUint64})},
		"row 0: `c` of `T`: expected STRING, found INT64":    {abi.String, two},
		"row 1: `c` of `T`: expected INT64, found null":      {abi.Int64, alter(two, func(a *runtime.Array) { a.Valid.Host = []byte{1} })},
		"row 1: `c` of `T`: \"\\xff\" is not valid UTF-8":    {abi.String, stringArray("a", "\xff")},
		"is finer than a TIMESTAMP can hold":                 {abi.Timestamp, withFormat("tsn:", two)},
		"row 1: `c` of `T`: the array has an index outside":  {abi.String, alter(two, func(a *runtime.Array) { a.Dictionary = new(stringArray("a", "b")) })},
		"the array has a buffer of 16 bytes, and needs 24":   {abi.Int64, alter(two, func(a *runtime.Array) { a.Offset = 1 })},
		"the array has offsets that do not ascend":           {abi.String, alter(stringArray("a", "b"), func(a *runtime.Array) { a.Offsets.Host[4] = 9 })},
		"cannot have the format \"+l\"":                      {abi.Int64, withFormat("+l", two)},
		"`c` of `T` has 1 cells, but EndRows completed 2 ro": {abi.Int64, runtime.ArrayOf([]int64{1})},
	} {
		b := newBuilder(t, abi.Schema{Nodes: []abi.NodeTable{{Name: "T", Key: abi.NoKey, Columns: abi.Columns{{Name: "c", Type: abi.Of(c.kind)}}}}})
		p := b.Nodes("T")
		p.Column("c").Fill(c.array)
		p.EndRows(2)
		_, err := b.Build(t.Context(), device.Device)
		wantError(t, err, nil, want)
	}
}

func TestOmittedColumns(t *testing.T) {
	for _, merge := range []bool{false, true} {
		b := socialRows(t)
		b.Nodes("Person").Column("name").Omit()
		likes := b.Relationships("LIKES", "Person", "Tag")
		likes.Column("stars").Omit()
		putLikes(likes, 20, 0)
		g := build(t, b, testdevice.Open(t, testdevice.Options{AlwaysMerge: merge}))
		bind := func(b abi.Binding) ([]uint64, error) {
			return g.Bind(t.Context(), &abi.Descriptor{Name: "Q", Schema: socialSchema.Digest(), Bindings: []abi.Binding{b}})
		}
		if count, err := bind(abi.Binding{Kind: abi.RelCount}); err != nil || count[0] != 2 {
			t.Errorf("the relationships are counted as %v, %v", count, err)
		}
		_, err := bind(abi.Binding{Kind: abi.RelValid})
		wantError(t, err, runtime.ErrNotLoaded, "query `Q` needs `stars` of `LIKES`")
		_, err = g.Apply(t.Context(), g.NewChange())
		wantError(t, err, runtime.ErrNotLoaded, "a change needs `name` of `Person`")
		wantError(t, g.Save(t.Context(), "unused"), runtime.ErrNotLoaded, "a save needs")
		if _, err := g.Statistics(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestArraysOfDecimals(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	cents := runtime.Array{Format: "d:9,2", Len: 3, Values: runtime.ArrayOf([]int64{1999, 0, 7, 7, -50, -1}).Values, Valid: runtime.Buffer{Host: []byte{0b101}}}
	for _, typ := range []abi.Type{abi.DecimalOf(4, 2), abi.DecimalOf(9, 3), abi.DecimalOf(38, 2), abi.DecimalOf(3, 2)} {
		schema := abi.Schema{Nodes: []abi.NodeTable{{Name: "T", Key: abi.NoKey, Columns: abi.Columns{{Name: "c", Type: typ.OrNull()}}}}}
		filled, appended := newBuilder(t, schema), newBuilder(t, schema)
		whole, single := filled.Nodes("T"), appended.Nodes("T")
		whole.Column("c").Fill(cents)
		whole.EndRows(3)
		if typ.Precision == 3 {
			_, err := filled.Build(t.Context(), device.Device)
			wantError(t, err, runtime.ErrOverflow, "19.99 does not fit in DECIMAL(3, 2)")
			continue
		}
		fill(single.Column("c"), runtime.UnscaledValue(0, 1999, 2), nil, -0.5)
		single.EndRows(3)
		sameGraphs(t, build(t, filled, device), build(t, appended, device))
	}
}

// Many strings that seldom repeat take another way than those that do.
func TestManyDistinctStrings(t *testing.T) {
	const rows = 40_000
	schema := abi.Schema{Nodes: []abi.NodeTable{{Name: "T", Key: abi.NoKey, Columns: abi.Columns{{Name: "s", Type: stringType.OrNull()}}}}}
	appended := newBuilder(t, schema)
	part, text, ends, valid := appended.Nodes("T"), []byte("skipped"), []int32{0, 7}, make([]byte, rows/8+1)
	for row := range rows {
		s := fmt.Sprint("a shared prefix ", row%38_000)
		if text = append(text, s...); row%50 == 0 {
			part.Column("s").Append(runtime.Value{})
		} else {
			part.Column("s").Append(runtime.StringValue(s))
			valid[(row+1)/8] |= 1 << ((row + 1) % 8)
		}
		ends = append(ends, int32(len(text)))
	}
	part.EndRows(rows)
	filled := func() *runtime.Builder {
		b := newBuilder(t, schema)
		first := runtime.Array{Format: "u", Len: 20_001, Offset: 1, Valid: runtime.Buffer{Host: valid}, Offsets: runtime.ArrayOf(ends).Values, Values: runtime.Buffer{Host: text}}
		second := first
		second.Offset, second.Len = 1+first.Len, rows-first.Len
		part := b.Nodes("T")
		part.Column("s").Fill(first, second)
		part.EndRows(rows)
		return b
	}
	device := testdevice.Open(t, testdevice.Options{})
	sameGraphs(t, build(t, filled(), device), build(t, appended, device))

	text[ends[1+30_001]] = 0xff
	_, err := filled().Build(t.Context(), device.Device)
	if bad, ok := errors.AsType[*runtime.DataError](err); !ok || bad.Row != 30_001 {
		t.Errorf("got %v, want the row that is not UTF-8", err)
	}
}

package parquet_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
	_ "github.com/gfqlc/gfqlc/runtime/load/parquet"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	required = parquet.Repetitions.Required
	optional = parquet.Repetitions.Optional
	repeated = parquet.Repetitions.Repeated
)

func group(name string, r parquet.Repetition, logical schema.LogicalType, fields ...schema.Node) *schema.GroupNode {
	return schema.MustGroup(schema.NewGroupNodeLogical(name, r, fields, logical, -1))
}

func list(name string, r parquet.Repetition, field schema.Node) schema.Node {
	return group(name, r, schema.NewListLogicalType(), field)
}

// listOf has the three levels of today's writers.
func listOf(element schema.Node) schema.Node {
	return list("v", optional, group("list", repeated, nil, element))
}

func integer(name string, r parquet.Repetition) schema.Node { return schema.NewInt32Node(name, r, -1) }

// A leaf is the values of one column, with their definition and repetition levels.
type leaf struct {
	values     any
	defs, reps []int16
}

// write returns a file with one row group. stored, unless nil, is the type of its one field in an Arrow schema.
func write(t *testing.T, fields schema.FieldList, stored arrow.DataType, leaves ...leaf) []byte {
	t.Helper()
	var content bytes.Buffer
	dictionary := parquet.NewWriterProperties(parquet.WithDictionaryCostFallbackFor("v", false))
	w := file.NewParquetWriter(&content, group("schema", required, nil, fields...), file.WithWriterProps(dictionary))
	if stored != nil {
		var stream bytes.Buffer
		must(t, ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema([]arrow.Field{{Name: "v", Type: stored}}, nil))).Close())
		must(t, w.AppendKeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(stream.Bytes())))
	}
	rows, err := w.AppendRowGroupChecked()
	must(t, err)
	for _, l := range leaves {
		column, err := rows.NextColumn()
		must(t, err)
		switch c := column.(type) {
		case *file.Int32ColumnChunkWriter:
			_, err = c.WriteBatch(l.values.([]int32), l.defs, l.reps)
		case *file.Int64ColumnChunkWriter:
			_, err = c.WriteBatch(l.values.([]int64), l.defs, l.reps)
		case *file.Int96ColumnChunkWriter:
			_, err = c.WriteBatch(l.values.([]parquet.Int96), l.defs, l.reps)
		case *file.ByteArrayColumnChunkWriter:
			_, err = c.WriteBatch(l.values.([]parquet.ByteArray), l.defs, l.reps)
		case *file.FixedLenByteArrayColumnChunkWriter:
			_, err = c.WriteBatch(l.values.([]parquet.FixedLenByteArray), l.defs, l.reps)
		}
		must(t, err)
	}
	must(t, w.Close())
	return content.Bytes()
}

// firstColumn returns the values in a file's first column.
func firstColumn(t *testing.T, content []byte) (string, error) {
	t.Helper()
	must(t, os.WriteFile("n", content, 0o600))
	table, err := source.Open(t.Context(), "n", new(abi.Copy), source.Layout{})
	must(t, err)
	defer table.Close()
	run, err := table.Next(nil)
	if err != nil {
		return "", err
	}
	var values []string
	var row source.Row
	for err = run.Next(&row); err == nil; err = run.Next(&row) {
		var v runtime.Value
		if row.Cells[0].Value != nil {
			v = *row.Cells[0].Value
		}
		values = append(values, v.String())
	}
	if _, failed := errors.AsType[*source.Error](err); failed {
		return "", err
	}
	return strings.Join(values, "; "), nil
}

func int96(year int, nanoseconds uint64) (v parquet.Int96) {
	binary.LittleEndian.PutUint64(v[:], nanoseconds)
	binary.LittleEndian.PutUint32(v[8:], uint32(2440588+time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC).Unix()/86400))
	return v
}

func TestColumnsMeanWhatTheFormatSays(t *testing.T) {
	t.Chdir(t.TempDir())
	interval := func() schema.Node {
		return schema.MustPrimitive(schema.NewPrimitiveNodeLogical("i", optional, schema.IntervalLogicalType{}, parquet.Types.FixedLenByteArray, 12, -1))
	}
	int8s := func() schema.Node {
		return schema.MustPrimitive(schema.NewPrimitiveNodeLogical("b", optional, schema.NewIntLogicalType(8, true), parquet.Types.Int32, -1, -1))
	}
	intervals := []parquet.FixedLenByteArray{{1, 0, 0, 0, 2, 0, 0, 0, 0xb8, 0x0b, 0, 0}}
	pair := leaf{[]int32{5, 6}, []int16{1, 1, 0}, []int16{0, 1, 0}}
	nested := leaf{[]int32{5, 6, 7}, []int16{2, 2, 2, 1, 0}, []int16{0, 2, 1, 1, 0}}
	for name, c := range map[string]struct {
		field  schema.Node
		stored arrow.DataType
		leaves []leaf
		want   string
	}{
		"a repeated field":         {integer("v", repeated), nil, []leaf{pair}, "[5, 6]; []"},
		"two levels":               {list("v", required, integer("e", repeated)), nil, []leaf{pair}, "[5, 6]; []"},
		"two levels, named array":  {list("v", required, group("array", repeated, nil, integer("x", required))), nil, []leaf{pair}, "[{x: 5}, {x: 6}]; []"},
		"two levels, named _tuple": {list("v", required, group("v_tuple", repeated, nil, integer("x", required))), nil, []leaf{pair}, "[{x: 5}, {x: 6}]; []"},
		"three levels, any names":  {list("v", required, group("bag", repeated, nil, integer("x", required))), nil, []leaf{pair}, "[5, 6]; []"},
		"two levels, two fields": {
			list("v", required, group("e", repeated, nil, integer("x", required), integer("y", required))), nil,
			[]leaf{pair, pair}, "[{x: 5, y: 5}, {x: 6, y: 6}]; []",
		},
		"two levels, of lists": {list("v", required, list("array", repeated, integer("array", repeated))), nil, []leaf{nested}, "[[5, 6], [7], []]; []"},
		"two levels, of structs with a repeated field": {
			list("v", required, group("e", repeated, nil, integer("x", repeated))), nil, []leaf{nested}, "[{x: [5, 6]}, {x: [7]}, {x: []}]; []",
		},
		"two levels, of maps": {
			list("v", required, group("array", repeated, schema.MapLogicalType{}, group("map", repeated, nil, integer("key", required), integer("value", required)))),
			nil, []leaf{nested, nested}, "[{`5`: 5, `6`: 6}, {`7`: 7}, {}]; []",
		},
		"intervals": {interval(), nil, []leaf{{intervals, []int16{1, 0}, nil}}, "P1M2DT3S; null"},
		"intervals are unsigned": {
			interval(), nil, []leaf{{[]parquet.FixedLenByteArray{{0, 0, 0, 0x80, 0, 0, 0, 0x80, 0, 0, 0, 0x80}}, []int16{1}, nil}},
			"P178956970Y8M2147483648DT596H31M23.648S",
		},
		"intervals in a list":   {listOf(interval()), nil, []leaf{{intervals, []int16{3, 2, 0}, []int16{0, 1, 0}}}, "[P1M2DT3S, null]; null"},
		"intervals in a struct": {group("v", required, nil, interval()), nil, []leaf{{intervals, []int16{1}, nil}}, "{i: P1M2DT3S}"},
		"durations in a map": {
			group("v", required, schema.MapLogicalType{}, group("key_value", repeated, nil, integer("key", required), schema.NewInt64Node("value", required, -1))),
			arrow.MapOf(arrow.PrimitiveTypes.Int32, arrow.FixedWidthTypes.Duration_s),
			[]leaf{pair, {[]int64{1, -2}, pair.defs, pair.reps}}, "{`5`: PT1S, `6`: PT-2S}; {}",
		},
		"durations in a list": {
			listOf(schema.NewInt64Node("e", required, -1)), arrow.LargeListOf(arrow.FixedWidthTypes.Duration_ns),
			[]leaf{{[]int64{5e9, 1}, []int16{2, 2}, []int16{0, 1}}}, "[PT5S, PT0.000000001S]",
		},
		"INT96 in any year": {
			schema.NewInt96Node("v", optional, -1), nil,
			[]leaf{{[]parquet.Int96{int96(1, 0), int96(9999, 86399999999000), int96(2023, 1)}, []int16{1, 0, 1, 1}, nil}},
			"0001-12-31T00:00Z; null; 9999-12-31T23:59:59.999999Z; 2023-12-31T00:00:00.000000001Z",
		},
		"INT96 in a list": {
			listOf(schema.NewInt96Node("e", required, -1)), nil, []leaf{{[]parquet.Int96{int96(9999, 0)}, []int16{2}, []int16{0}}}, "[9999-12-31T00:00Z]",
		},
		"bool8":           {int8s(), extensions.NewBool8Type(), []leaf{{[]int32{-1, 0}, []int16{1, 1, 0}, nil}}, "true; false; null"},
		"bool8 in a list": {listOf(int8s()), arrow.ListOf(extensions.NewBool8Type()), []leaf{{[]int32{2}, []int16{3}, []int16{0}}}, "[true]"},
	} {
		if got, err := firstColumn(t, write(t, schema.FieldList{c.field}, c.stored, c.leaves...)); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

// withChecksums adds one to each page of a file's last column, since arrow-go writes none. It returns where the pages
// end. Their sizes must be under 64 bytes, so that a header starts with three fields of two bytes.
func withChecksums(t *testing.T, content []byte) (summed []byte, ends []int) {
	t.Helper()
	r, err := file.NewParquetReader(bytes.NewReader(content))
	must(t, err)
	footer := r.MetaData()
	chunk := footer.RowGroups[0].Columns[footer.Schema.NumColumns()-1].MetaData
	start := chunk.GetDictionaryPageOffset()
	summed = slices.Clone(content[:start])
	for _, page := range [][]byte{content[start:chunk.DataPageOffset], content[chunk.DataPageOffset : start+chunk.TotalCompressedSize]} {
		const nextInt32, oneFieldOn = 0x15, 0x10 // Thrift counts a field's number from the one before
		body := page[len(page)-int(page[5]/2):]
		summed = append(append(summed, page[:6]...), nextInt32)
		summed = binary.AppendVarint(summed, int64(int32(crc32.ChecksumIEEE(body))))
		summed = append(append(summed, page[6]-oneFieldOn), page[7:]...)
		ends = append(ends, len(summed))
	}
	chunk.DataPageOffset, chunk.TotalCompressedSize = int64(ends[0]), int64(ends[1])-start
	out := bytes.NewBuffer(summed)
	size, err := footer.WriteTo(out, nil)
	must(t, err)
	return append(binary.LittleEndian.AppendUint32(out.Bytes(), uint32(size)), "PAR1"...), ends
}

func TestPagesOfUsedColumnsAreChecked(t *testing.T) {
	t.Chdir(t.TempDir())
	values := leaf{values: []int32{1, 2, 3}}
	content, ends := withChecksums(t, write(t, schema.FieldList{integer("id", required), integer("v", required)}, nil, values, values))
	if got, err := firstColumn(t, content); got != "1; 2; 3" || err != nil {
		t.Fatalf("got %s, %v", got, err)
	}
	for _, end := range ends {
		damaged := slices.Clone(content)
		damaged[end-1] ^= 1
		must(t, os.WriteFile("n", damaged, 0o600))
		const want = "n:1: the data is damaged: column `v`: a page does not match its checksum"
		if _, err := load.Infer(t.Context(), []load.File{{Path: "n"}}, nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
		for columns, want := range map[string]string{"id INT64": "3 | 3", "": "3 | 0"} {
			if got := count(t, columns); got != want {
				t.Errorf("with the columns %q: got %s, want %s", columns, got, want)
			}
		}
	}
}

// count loads the file as a table with some columns, and counts its nodes and their properties.
func count(t *testing.T, columns string) string {
	t.Helper()
	compiled, err := querytest.Case{
		Schema: "CREATE NODE TABLE N(" + columns + "); COPY N FROM 'n';", Dir: ".", Query: "MATCH (n) RETURN count(*), sum(size(keys(n)))",
	}.Compile()
	must(t, err)
	table, err := compiled.Run(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
	must(t, err)
	return table.SortedLines()[0]
}

func TestVariantsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	variant := group("v", required, schema.VariantLogicalType{},
		schema.NewByteArrayNode("metadata", required, -1), schema.NewByteArrayNode("value", required, -1))
	content := write(t, schema.FieldList{variant}, nil, leaf{values: []parquet.ByteArray{{1, 0, 0}}}, leaf{values: []parquet.ByteArray{{12, 42}}})
	if _, err := firstColumn(t, content); !errors.Is(err, runtime.ErrUnsupported) || !strings.Contains(err.Error(), "VARIANT") {
		t.Errorf("got %v", err)
	}
}

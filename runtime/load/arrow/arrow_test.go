package arrow_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	arrowgo "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
	"github.com/gfqlc/gfqlc/runtime/load/arrow"
	_ "github.com/gfqlc/gfqlc/runtime/load/parquet"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type column struct {
	name string
	typ  arrowgo.DataType
	json string
}

func batchOf(t *testing.T, allocator memory.Allocator, columns ...column) arrowgo.RecordBatch {
	t.Helper()
	var fields []arrowgo.Field
	var arrays []arrowgo.Array
	for _, c := range columns {
		a, _, err := array.FromJSON(allocator, c.typ, strings.NewReader(c.json))
		must(t, err)
		defer a.Release()
		fields, arrays = append(fields, arrowgo.Field{Name: c.name, Type: c.typ, Nullable: true}), append(arrays, a)
	}
	return array.NewRecordBatch(arrowgo.NewSchema(fields, nil), arrays, int64(arrays[0].Len()))
}

var (
	integer = arrowgo.PrimitiveTypes.Int64
	text    = arrowgo.BinaryTypes.String
)

func people(t *testing.T) arrowgo.RecordBatch {
	return batchOf(t, memory.DefaultAllocator,
		column{"ID", integer, `[9007199254740993, 2]`},
		column{"zip", &arrowgo.DictionaryType{IndexType: arrowgo.PrimitiveTypes.Int32, ValueType: text}, `["123", null]`},
		column{"none", arrowgo.Null, `[null, null]`},
		column{"tags", arrowgo.ListOf(text), `[["a", ""], []]`},
		column{"age", arrowgo.PrimitiveTypes.Float32, `[41, null]`},
		column{"at", arrowgo.FixedWidthTypes.Timestamp_ns, `["2024-03-31T14:30:00Z", null]`},
		column{"took", arrowgo.FixedWidthTypes.Duration_ms, `[1500, null]`},
		column{"price", &arrowgo.Decimal128Type{Precision: 9, Scale: 2}, `["-0.05", null]`},
		column{"big", arrowgo.PrimitiveTypes.Uint64, `[18446744073709551615, 1]`},
		column{"extra", arrowgo.StructOf(arrowgo.Field{Name: "k", Type: integer, Nullable: true}), `[{"k": 1}, null]`})
}

type batchWriter interface {
	Write(arrowgo.RecordBatch) error
	Close() error
}

// A parquetWriter writes durations as pyarrow does and pqarrow cannot: as integers, under a stored schema.
type parquetWriter struct {
	*pqarrow.FileWriter
	schema *arrowgo.Schema
}

func newParquetWriter(t *testing.T, out *bytes.Buffer, schema *arrowgo.Schema) parquetWriter {
	fields := schema.Fields()
	for i := range fields {
		if fields[i].Type.ID() == arrowgo.DURATION {
			fields[i].Type = integer
		}
	}
	w := parquetWriter{schema: arrowgo.NewSchema(fields, new(schema.Metadata()))}
	var err error
	w.FileWriter, err = pqarrow.NewFileWriter(w.schema, out, nil, pqarrow.DefaultWriterProps())
	must(t, err)
	var stored bytes.Buffer
	must(t, ipc.NewWriter(&stored, ipc.WithSchema(schema)).Close())
	must(t, w.AppendKeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(stored.Bytes())))
	return w
}

func (w parquetWriter) Write(batch arrowgo.RecordBatch) error {
	columns := slices.Clone(batch.Columns())
	for i, c := range columns {
		if d := c.Data(); d.DataType().ID() == arrowgo.DURATION {
			columns[i] = array.MakeFromData(array.NewData(integer, d.Len(), d.Buffers(), nil, d.NullN(), d.Offset()))
		}
	}
	return w.FileWriter.Write(array.NewRecordBatch(w.schema, columns, batch.NumRows()))
}

// encode writes a batch in a format, a row at a time.
func encode(t *testing.T, format string, batch arrowgo.RecordBatch) []byte {
	var out bytes.Buffer
	var w batchWriter
	switch format {
	case "file":
		var err error
		w, err = ipc.NewFileWriter(&out, ipc.WithSchema(batch.Schema()), ipc.WithZstd())
		must(t, err)
	case "stream":
		w = ipc.NewWriter(&out, ipc.WithSchema(batch.Schema()))
	default:
		w = newParquetWriter(t, &out, batch.Schema())
	}
	for row := range batch.NumRows() {
		must(t, w.Write(batch.NewSlice(row, row+1)))
	}
	must(t, w.Close())
	return out.Bytes()
}

func files(t *testing.T, batch arrowgo.RecordBatch) map[string][]byte {
	return map[string][]byte{"file": encode(t, "file", batch), "stream": encode(t, "stream", batch), "parquet": encode(t, "parquet", batch)}
}

func TestEveryFormatGivesTheSameGraph(t *testing.T) {
	t.Chdir(t.TempDir())
	device := testdevice.Open(t, testdevice.Options{})
	compiled, err := querytest.Case{
		Schema: `CREATE NODE TABLE N(id INT64 PRIMARY KEY, zip INT32, none DATE, tags STRING[], age INT8, at TIMESTAMP,
			took INTERVAL, price DOUBLE, big STRING, extra ANY); COPY N FROM 'n';`,
		Dir: ".", Query: "MATCH (n:N) RETURN n.id, n.zip, n.none, n.tags, n.age, n.at, n.took, n.price, n.big, n.extra",
	}.Compile()
	must(t, err)
	want := []string{
		"2 | null | null | [] | null | null | null | null | '1' | null",
		"9007199254740993 | 123 | null | ['a', ''] | 41 | 2024-03-31T14:30Z | PT1.5S | -0.05 | '18446744073709551615' | {k: 1}",
	}
	var schemas []string
	for format, content := range files(t, people(t)) {
		must(t, os.WriteFile("n", content, 0o600))
		table, err := compiled.Run(t.Context(), device.Device)
		must(t, err)
		if diff := cmp.Diff(want, table.SortedLines()); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
		schema, err := load.Infer(t.Context(), []load.File{{Path: "n"}}, nil)
		must(t, err)
		tables, _, _ := strings.Cut(schema, `"copies"`)
		if schemas = append(schemas, tables); tables != schemas[0] || !strings.Contains(tables, `"zip","type":{"kind":"STRING"`) {
			t.Errorf("%s: inferred %s beside %s", format, tables, schemas[0])
		}
	}
}

func TestDamagedFilesAreErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	infer := func(content []byte) error {
		must(t, os.WriteFile("n", content, 0o600))
		_, err := load.Infer(t.Context(), []load.File{{Path: "n"}}, nil)
		return err
	}
	for format, content := range files(t, people(t)) {
		for length := 0; length < len(content); length += min(1+length/8, 8*7) {
			if err := infer(content[:length]); err == nil || !strings.HasPrefix(err.Error(), "n:") {
				t.Fatalf("%s cut to %d bytes: got %v", format, length, err)
			}
		}
		// Without checksums a changed byte may go unnoticed, but it must not end the process.
		for at := 8; at < len(content); at += 37 {
			damaged := bytes.Clone(content)
			damaged[at] ^= 0x7f
			if err := infer(damaged); err != nil && !strings.HasPrefix(err.Error(), "n:") {
				t.Errorf("%s changed at %d: the error names no file: %v", format, at, err)
			}
		}
	}
}

func TestRecordsInMemory(t *testing.T) {
	allocator := memory.NewCheckedAllocator(memory.NewGoAllocator())
	device := testdevice.Open(t, testdevice.Options{})
	run := func(targets string) (*querytest.Table, error) {
		compiled, err := querytest.Case{
			Schema: "CREATE NODE TABLE N(id STRING PRIMARY KEY); CREATE REL TABLE E(FROM N TO N, w INT64);",
			Query:  "MATCH (a)-[e:E]->(b) RETURN a.id, b.id, e.w",
			Fill: func(b *runtime.Builder) error {
				nodes := batchOf(t, allocator, column{"id", text, `["1", "b"]`})
				edges := batchOf(t, allocator, column{"w", integer, `[7]`}, column{"To", text, targets}, column{"From", integer, `[1]`})
				tables := []arrow.Table{{Name: "E"}, {Name: "N"}, {Name: "E"}}
				for i, batch := range []arrowgo.RecordBatch{edges, nodes} {
					records, err := array.NewRecordReader(batch.Schema(), []arrowgo.RecordBatch{batch})
					must(t, err)
					batch.Release()
					defer records.Release()
					tables[i].Records = records
				}
				return arrow.Load(t.Context(), b, tables...)
			},
		}.Compile()
		must(t, err)
		defer allocator.AssertSize(t, 0)
		return compiled.Run(t.Context(), device.Device)
	}
	table, err := run(`["b"]`)
	must(t, err)
	if diff := cmp.Diff([]string{"'1' | 'b' | 7"}, table.SortedLines()); diff != "" {
		t.Error(diff)
	}
	if _, err := run(`["c"]`); !errors.Is(err, runtime.ErrDangling) || !strings.HasPrefix(err.Error(), "E:1:2:") {
		t.Errorf("got %v, want the dangling target placed", err)
	}
}

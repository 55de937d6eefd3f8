package parquet_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// A column that is read as another type takes the whole file a row at a time, and otherwise its arrays go whole. Both ways
// must keep the order of the groups, and place a mistake alike.
func TestRowGroupsKeepTheirOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	const rows, groupRows = 1000, 37
	fields := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int64}, {Name: "name", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "at", Type: arrow.FixedWidthTypes.Timestamp_ns}, {Name: "extra", Type: arrow.PrimitiveTypes.Int32},
	}, nil)
	b := array.NewRecordBuilder(memory.DefaultAllocator, fields)
	for n := range rows {
		b.Field(0).(*array.Int64Builder).Append(int64(n))
		b.Field(1).(*array.StringBuilder).AppendValues([]string{fmt.Sprint(n % 10)}, []bool{n%7 > 0})
		b.Field(2).(*array.TimestampBuilder).Append(arrow.Timestamp(n) * 1e9)
		b.Field(3).(*array.Int32Builder).Append(1)
	}
	file, err := os.Create("t.parquet")
	must(t, err)
	must(t, pqarrow.WriteTable(array.NewTableFromRecords(fields, []arrow.RecordBatch{b.NewRecordBatch()}), file, groupRows, nil, pqarrow.DefaultWriterProps()))

	device := testdevice.Open(t, testdevice.Options{})
	for _, extra := range []string{"INT64", "STRING"} {
		load := func(n string) (*querytest.Table, error) {
			return querytest.Case{
				Schema: fmt.Sprintf("CREATE NODE TABLE T(row SERIAL, n %s, name STRING, at TIMESTAMP, extra %s); COPY T FROM 't.parquet';", n, extra), Dir: ".",
				Query: "MATCH (t:T) WHERE t.row = t.n AND t.at.epochSeconds = t.n AND coalesce(t.name = toString(t.n % 10), t.n % 7 = 0) RETURN count(*), count(t.name)",
			}.Run(t.Context(), device.Device)
		}
		if got, err := load("INT16"); err != nil || got.Lines()[0] != "1000 | 857" {
			t.Errorf("with %s: got %v, %v", extra, got, err)
		}
		const want = "t.parquet:129:1: `n` of `T`: 128 does not fit in INT8"
		if _, err := load("INT8"); !errors.Is(err, runtime.ErrOverflow) || err.Error() != want {
			t.Errorf("with %s: got %v, want %s", extra, err, want)
		}
	}
}

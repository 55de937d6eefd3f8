package parquet

import (
	"encoding/binary"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/batches"
)

// leafType returns the type to read a column as, given the one that pqarrow chose. stored may be nil.
func leafType(chosen arrow.DataType, written *schema.Column, stored arrow.DataType) arrow.DataType {
	switch {
	case chosen.ID() == arrow.NULL:
		return chosen
	case written.PhysicalType() == parquet.Types.Int96:
		return batches.Decoded(chosen, abi.Of(abi.Timestamp), func(a *array.FixedSizeBinary, row int) runtime.Value { return int96(a.Value(row)) })
	case written.ConvertedType() == schema.ConvertedTypes.Interval:
		return batches.Decoded(chosen, abi.Of(abi.Interval), func(a *array.FixedSizeBinary, row int) runtime.Value { return interval(a.Value(row)) })
	}
	switch stored := stored.(type) {
	case *arrow.TimestampType: // Parquet itself knows no zone
		if instants, ok := chosen.(*arrow.TimestampType); ok {
			return &arrow.TimestampType{Unit: instants.Unit, TimeZone: stored.TimeZone}
		}
	case *arrow.DurationType:
		if chosen.ID() == arrow.INT64 {
			return batches.Decoded(chosen, batches.IntervalType(stored.Unit), func(a *array.Int64, row int) runtime.Value {
				return batches.Duration(a.Value(row), stored.Unit)
			})
		}
	case *extensions.Bool8Type:
		if chosen.ID() == arrow.INT8 {
			return batches.Decoded(arrow.PrimitiveTypes.Int32, abi.Of(abi.Bool), func(a *array.Int32, row int) runtime.Value {
				return runtime.BoolValue(a.Value(row) != 0)
			})
		}
	case *arrow.LargeStringType, *arrow.LargeBinaryType: // a batch of them may pass 2 GiB
		if arrow.IsBinaryLike(chosen.ID()) {
			return stored
		}
	}
	return chosen
}

// int96 decodes the nanoseconds of a day, and its Julian number. pqarrow would allow only the years 1677 to 2262.
func int96(cell []byte) runtime.Value {
	const unixEpochDay, secondsPerDay = 2440588, 24 * 60 * 60
	nanoseconds, day := int64(binary.LittleEndian.Uint64(cell)), int32(binary.LittleEndian.Uint32(cell[8:]))
	at := time.Unix((int64(day)-unixEpochDay)*secondsPerDay, nanoseconds).UTC()
	if at.Nanosecond()%1000 != 0 {
		return runtime.DateTimeValue(at)
	}
	return runtime.TimestampValue(at)
}

// interval decodes three unsigned counts: months, days and milliseconds.
func interval(cell []byte) runtime.Value {
	count := func(i int) int64 { return int64(binary.LittleEndian.Uint32(cell[4*i:])) }
	return runtime.IntervalValue(runtime.Interval{Months: count(0), Days: count(1), Microseconds: 1000 * count(2)})
}

// Package arrowform writes the values of a result as Arrow, for the command and for the C library.
package arrowform

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Form is how the values of one type are written.
type Form struct {
	Type arrow.DataType
	// JSON is set for what Arrow has no type for, and item for a list.
	JSON bool
	item *Form
}

var dataTypes = map[abi.Kind]arrow.DataType{
	abi.Null: arrow.Null, abi.Bool: arrow.FixedWidthTypes.Boolean,
	abi.Int64: arrow.PrimitiveTypes.Int64, abi.Uint64: arrow.PrimitiveTypes.Uint64, abi.Double: arrow.PrimitiveTypes.Float64,
	abi.Date: arrow.FixedWidthTypes.Date32, abi.LocalTime: arrow.FixedWidthTypes.Time64ns,
	abi.String: arrow.BinaryTypes.String, abi.Blob: arrow.BinaryTypes.Binary,
	// Parquet's own interval has neither signs nor microseconds, and its times have no offset.
	abi.Interval: arrow.BinaryTypes.String, abi.Time: arrow.BinaryTypes.String,
}

var timeUnits = map[abi.Unit]arrow.TimeUnit{
	abi.Second: arrow.Second, abi.Millisecond: arrow.Millisecond, abi.Microsecond: arrow.Microsecond, abi.Nanosecond: arrow.Nanosecond,
}

var listSuffix = regexp.MustCompile(`\[(\d*)\]$`)

// Of takes a type as the result spells it. What that leaves open is settled by the values, none of which is null.
func Of(spelled string, values iter.Seq[runtime.Value]) Form {
	spelled = strings.ReplaceAll(spelled, "?", "")
	if list := listSuffix.FindStringSubmatch(spelled); list != nil {
		item := Of(strings.TrimSuffix(spelled, list[0]), itemsOf(values))
		if length, err := strconv.Atoi(list[1]); err == nil {
			return Form{Type: arrow.FixedSizeListOf(int32(length), item.Type), item: &item}
		}
		return Form{Type: arrow.ListOf(item.Type), item: &item}
	}
	name, arguments, _ := strings.Cut(strings.TrimSuffix(spelled, ")"), "(")
	t, known := abi.TypeNamed(name)
	if t.Kind == abi.Any {
		t.Kind, known = onlyKind(values)
	}
	switch {
	case !known && name != abi.Null.String():
	case t.UUID:
		return Form{Type: extensions.NewUUIDType()}
	case t.Kind == abi.Decimal:
		return Form{Type: decimalType(arguments, values)}
	case t.Kind == abi.Timestamp || t.Zone != "":
		return Form{Type: &arrow.TimestampType{Unit: timeUnits[t.Unit], TimeZone: cmp.Or(strings.Trim(arguments, "'"), abi.UTC)}}
	case t.Kind == abi.DateTime || t.Kind == abi.LocalDateTime:
		return Form{Type: timestampType(values)}
	case dataTypes[t.Kind] != nil || t.Kind.IsNumber():
		return Form{Type: cmp.Or(dataTypes[t.Kind], dataTypes[t.Kind.Wide()])}
	}
	return Form{Type: arrow.BinaryTypes.String, JSON: true}
}

func itemsOf(lists iter.Seq[runtime.Value]) iter.Seq[runtime.Value] {
	return func(yield func(runtime.Value) bool) {
		for list := range lists {
			for _, item := range list.List() {
				if !item.IsNull() && !yield(item) {
					return
				}
			}
		}
	}
}

// onlyKind returns the kind of the values, if there are some and they have only one.
func onlyKind(values iter.Seq[runtime.Value]) (kind abi.Kind, ok bool) {
	for v := range values {
		if ok && kind != abi.Kind(v.Kind()) {
			return abi.Any, false
		}
		kind, ok = abi.Kind(v.Kind()), true
	}
	return kind, ok
}

// decimalType goes by the arguments of a declaration, or else takes the most decimals that a value has.
func decimalType(arguments string, values iter.Seq[runtime.Value]) arrow.DataType {
	t := &arrow.Decimal128Type{Precision: abi.MaxPrecision}
	if _, err := fmt.Sscanf(arguments, "%d, %d", &t.Precision, &t.Scale); err == nil {
		return t
	}
	whole := 0
	for v := range values {
		d := v.Decimal()
		t.Scale, whole = max(t.Scale, -d.Exponent()), max(whole, d.NumDigits()+int(d.Exponent()))
	}
	if whole+int(t.Scale) > abi.MaxPrecision {
		return &arrow.Decimal256Type{Precision: 2 * abi.MaxPrecision, Scale: t.Scale}
	}
	return t
}

// clockOf takes a local value as if it were in UTC, as Arrow does.
func clockOf(v runtime.Value) time.Time {
	if v.Kind() == runtime.KindLocalDateTime {
		return v.LocalDateTime().In(time.UTC)
	}
	return v.DateTime()
}

// timestampType gives text for values that no one unit and zone holds.
func timestampType(values iter.Seq[runtime.Value]) arrow.DataType {
	t, micros, nanos, zones := &arrow.TimestampType{Unit: arrow.Microsecond}, true, true, map[string]bool{}
	for v := range values {
		at := clockOf(v)
		micros, nanos = micros && time.UnixMicro(at.UnixMicro()).Equal(at), nanos && time.Unix(0, at.UnixNano()).Equal(at)
		if v.Kind() == runtime.KindDateTime {
			t.TimeZone = temporal.ZoneOf(at).String()
			zones[t.TimeZone] = true
		}
	}
	if len(zones) > 1 || !micros && !nanos {
		return arrow.BinaryTypes.String
	} else if !micros {
		t.Unit = arrow.Nanosecond
	}
	return t
}

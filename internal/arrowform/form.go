// Package arrowform writes the values of a result as Arrow, for the command and for the C library.
package arrowform

import (
	"cmp"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// A Target is where arrays go, which decides the types that they can have.
type Target int

// The targets.
const (
	IPC Target = iota
	Parquet
	// memoryTarget is that of [Column], whose callers take maps as JSON, and an interval's days as 24 hours each.
	memoryTarget
)

// Form is how the values of one type are written.
type Form struct {
	// Type is that of the arrays. Meant differs from it where the target holds one type as another.
	Type, Meant arrow.DataType
	// JSON is set for what Arrow has no type for.
	JSON bool
	// parts has the form of a list's items or a map's values, or those of a struct's fields.
	parts []Form
	// metadata names the type of temporal values that are written as text.
	metadata arrow.Metadata
}

// Fields returns the field of the arrays, and the one that it stands for.
func (f Form) Fields(name string) (field, meant arrow.Field) {
	field = arrow.Field{Name: name, Type: f.Type, Nullable: true, Metadata: f.metadata}
	meant = field
	meant.Type = f.Meant
	return field, meant
}

// textForm is for a temporal type that Arrow cannot hold. The loader reads its name back.
func (to Target) textForm(t abi.Type) Form {
	form := plain(arrow.BinaryTypes.String)
	if to != memoryTarget {
		form.metadata = arrow.MetadataFrom(map[string]string{temporal.TextTypeKey: t.NotNull().String()})
	}
	return form
}

func plain(t arrow.DataType) Form { return Form{Type: t, Meant: t} }

var jsonForm = Form{Type: arrow.BinaryTypes.String, Meant: arrow.BinaryTypes.String, JSON: true}

var dataTypes = map[abi.Kind]arrow.DataType{
	abi.Null: arrow.Null, abi.Bool: arrow.FixedWidthTypes.Boolean,
	abi.Int64: arrow.PrimitiveTypes.Int64, abi.Uint64: arrow.PrimitiveTypes.Uint64, abi.Double: arrow.PrimitiveTypes.Float64,
	abi.Date: arrow.FixedWidthTypes.Date32, abi.LocalTime: arrow.FixedWidthTypes.Time64ns,
	abi.String: arrow.BinaryTypes.String, abi.Blob: arrow.BinaryTypes.Binary,
}

var timeUnits = map[abi.Unit]arrow.TimeUnit{
	abi.Second: arrow.Second, abi.Millisecond: arrow.Millisecond, abi.Microsecond: arrow.Microsecond, abi.Nanosecond: arrow.Nanosecond,
}

// Form chooses how to write a type. What that leaves open is settled by the values, none of which is null.
func (to Target) Form(t abi.Type, values iter.Seq[runtime.Value]) Form {
	if t.Kind == abi.Any {
		t = abi.Of(onlyKind(values))
	}
	switch {
	case t.Kind == abi.List && t.Elem != nil:
		return to.listForm(t, values)
	case t.Kind == abi.Map && to != memoryTarget && len(t.Fields) > 0:
		return to.structForm(t, values)
	case t.Kind == abi.Map && to != memoryTarget && t.Elem != nil && t.Elem.Kind != abi.Any:
		return to.mapForm(t, values)
	case t.Kind == abi.Interval:
		return to.intervalForm(t, values)
	case t.UUID:
		return plain(extensions.NewUUIDType())
	case t.Kind == abi.Decimal:
		return plain(decimalType(t, values))
	case t.Kind == abi.Timestamp || t.Zone != "":
		return plain(&arrow.TimestampType{Unit: timeUnits[t.Unit], TimeZone: cmp.Or(t.Zone, abi.UTC)})
	case t.Kind == abi.DateTime || t.Kind == abi.LocalDateTime:
		if instants := timestampType(values); instants != nil {
			return plain(instants)
		}
		return to.textForm(t)
	case t.Kind == abi.Time: // Arrow's times have no offset
		return to.textForm(t)
	case dataTypes[t.Kind] != nil || t.Kind.IsNumber():
		return plain(cmp.Or(dataTypes[t.Kind], dataTypes[t.Kind.Wide()]))
	}
	return jsonForm
}

// onlyKind returns the kind of the values if there are some and they have only one, and else Any.
func onlyKind(values iter.Seq[runtime.Value]) abi.Kind {
	kind := abi.Any
	for v := range values {
		if kind != abi.Any && kind != abi.Kind(v.Kind()) {
			return abi.Any
		}
		kind = abi.Kind(v.Kind())
	}
	return kind
}

// decimalType goes by the declaration, or else takes the most decimals that a value has.
func decimalType(declared abi.Type, values iter.Seq[runtime.Value]) arrow.DataType {
	if declared.Precision > 0 {
		return &arrow.Decimal128Type{Precision: int32(declared.Precision), Scale: int32(declared.Scale)}
	}
	t := &arrow.Decimal128Type{Precision: abi.MaxPrecision}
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

// timestampType gives nil for values that no one unit and zone holds.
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
		return nil
	} else if !micros {
		t.Unit = arrow.Nanosecond
	}
	return t
}

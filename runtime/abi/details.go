package abi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Details are what a declaration says beyond a kind. They limit the values of a column or a parameter, and may let a
// column hold a composite value in one word. A value that is computed describes itself.
type Details struct {
	// Precision and Scale are the digits of a Decimal, and how many of them are decimals. With a Precision of 0,
	// each value has its own scale.
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Unit is the finest part of a Timestamp, of an Interval, or of a DateTime that has a Zone.
	Unit Unit `json:"unit,omitempty"`
	// Zone is that of every value of a DateTime: a name, an offset such as +09:00, or UTC. If it is empty, each value
	// has its own.
	Zone string `json:"zone,omitempty"`
	// Length is the number of items of every value of a List, or 0.
	Length int `json:"length,omitempty"`
	// UUID is set for a String that is the text of a UUID, in lower case.
	UUID bool `json:"uuid,omitempty"`
	// Variant is set for an Any, or a Map of unknown values, that may also hold what IsExtended. Without it, a kernel
	// that reads such a value needs no code for those.
	Variant bool `json:"variant,omitempty"`
}

// Unit is a unit of time.
type Unit string

// The units.
const (
	Second      Unit = "SEC"
	Millisecond Unit = "MS"
	Microsecond Unit = ""
	Nanosecond  Unit = "NS"
)

const (
	// MaxPrecision is the most digits of a Decimal.
	MaxPrecision = 38
	// PackedPrecision is the most digits that fit in a word.
	PackedPrecision = 18
	// UTC is the Zone of a DateTime without an offset.
	UTC = "UTC"
)

// IsPacked reports whether a column holds a composite value of this type in one word:
//
//   - a Decimal as its digits, and a Uint64 as itself;
//   - a DateTime as nanoseconds from 1970 in UTC if that is its Unit, and else as microseconds;
//   - a LocalTime as its only word.
func (t Type) IsPacked() bool {
	return t.Kind == Uint64 || t.Kind == LocalTime || t.Zone != "" || t.Precision > 0 && t.Precision <= PackedPrecision
}

// IsObject reports whether a payload of the type may be an address.
func (t Type) IsObject() bool { return t.Kind.Wide() >= String }

// HoldsObjects reports whether the cells of a column are the addresses of sequences.
func (t Type) HoldsObjects() bool { return t.Kind == Any || t.Kind.IsSequence() && !t.IsPacked() }

// IsExtended reports whether a value of this type may be or hold a composite value, or an interval with nanoseconds.
func (t Type) IsExtended() bool {
	return t.Kind.IsComposite() || t.Variant || t.Kind == Interval && t.Unit == Nanosecond ||
		t.Elem != nil && t.Elem.IsExtended() || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.IsExtended() })
}

// name spells a type that has no items or fields.
func (t Type) name() string {
	name := t.Kind.String()
	switch {
	case t.UUID:
		return "UUID"
	case t.Variant && t.Kind == Map:
		return "MAP(STRING, VARIANT)"
	case t.Variant:
		return "VARIANT"
	case t.Precision > 0:
		return fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale)
	case t.Zone != "":
		name = Timestamp.String()
	}
	if t.Unit != Microsecond {
		name += "_" + string(t.Unit)
	}
	if t.Zone != "" && t.Zone != UTC {
		name += "('" + t.Zone + "')"
	}
	return name
}

// TimestampOf returns the type of instants with a unit, in a zone.
func TimestampOf(unit Unit, zone string) Type {
	if unit != Nanosecond && zone == UTC {
		return Type{Kind: Timestamp, Details: Details{Unit: unit}}
	}
	return Type{Kind: DateTime, Details: Details{Unit: unit, Zone: zone}}
}

// DecimalOf returns the type of decimals with so many digits, of which scale come after the point.
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Details: Details{Precision: precision, Scale: scale}}
}

// scalarTypes has Kuzu's other spellings too.
var scalarTypes = map[string]Type{
	"BOOL": Of(Bool), "BOOLEAN": Of(Bool),
	"INT8": Of(Int8), "INT16": Of(Int16), "INT32": Of(Int32), "INT": Of(Int32), "INT64": Of(Int64),
	"UINT8": Of(Uint8), "UINT16": Of(Uint16), "UINT32": Of(Uint32), "UINT64": Of(Uint64),
	"FLOAT": Of(Float), "REAL": Of(Float), "FLOAT4": Of(Float), "DOUBLE": Of(Double), "FLOAT8": Of(Double),
	"DECIMAL": Of(Decimal), "NUMERIC": Of(Decimal),
	"STRING": Of(String), "UUID": {Kind: String, Details: Details{UUID: true}}, "BLOB": Of(Blob), "BYTEA": Of(Blob),
	"DATE": Of(Date), "LOCALTIME": Of(LocalTime), "TIME": Of(Time), "LOCALDATETIME": Of(LocalDateTime), "DATETIME": Of(DateTime),
	"TIMESTAMP": Of(Timestamp), "TIMESTAMP_TZ": Of(Timestamp), "TIMESTAMP_SEC": TimestampOf(Second, UTC),
	"TIMESTAMP_MS": TimestampOf(Millisecond, UTC), "TIMESTAMP_NS": TimestampOf(Nanosecond, UTC),
	"INTERVAL": Of(Interval), "DURATION": Of(Interval), "INTERVAL_NS": {Kind: Interval, Details: Details{Unit: Nanosecond}},
	"ANY": Of(Any), "VARIANT": {Kind: Any, Details: Details{Variant: true}},
}

// TypeNamed returns the type that a name means without arguments, in any case.
func TypeNamed(name string) (t Type, ok bool) {
	t, ok = scalarTypes[strings.ToUpper(name)]
	return t, ok
}

// TypeNames lists the names that TypeNamed knows.
func TypeNames() []string { return slices.Sorted(maps.Keys(scalarTypes)) }

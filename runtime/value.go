package runtime

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Kind says what a [Value] holds.
type Kind uint8

// The kinds. Integers of every width are KindInt, but a UINT64 may be KindDecimal. Floats of both widths are KindFloat,
// and a UUID is KindString.
const (
	KindNull          = Kind(abi.Null)
	KindBool          = Kind(abi.Bool)
	KindInt           = Kind(abi.Int64)
	KindFloat         = Kind(abi.Double)
	KindDate          = Kind(abi.Date)
	KindTimestamp     = Kind(abi.Timestamp)
	KindNode          = Kind(abi.Node)
	KindRelationship  = Kind(abi.Rel)
	KindString        = Kind(abi.String)
	KindInterval      = Kind(abi.Interval)
	KindList          = Kind(abi.List)
	KindMap           = Kind(abi.Map)
	KindPath          = Kind(abi.Path)
	KindLocalTime     = Kind(abi.LocalTime)
	KindTime          = Kind(abi.Time)
	KindLocalDateTime = Kind(abi.LocalDateTime)
	KindDateTime      = Kind(abi.DateTime)
	KindDecimal       = Kind(abi.Decimal)
	KindBlob          = Kind(abi.Blob)
)

// String returns the name of the type in the query language.
func (k Kind) String() string { return abi.Kind(k).String() }

// Value is any value of the query language. The zero Value is null.
//
// Making a boolean, number, date, timestamp or string allocates nothing. A Value shares the slice or map that it
// was made from. Each accessor panics if the value is of another kind.
type Value struct {
	_    [0]func() // == would compare lists by address
	word uint64
	text string
	box  *box // nil for null
}

// box holds the kind of a value, and whatever does not fit in the Value. Keeping the kind here leaves a Value
// at four words, the most that the Go compiler keeps in registers.
type box struct {
	kind Kind
	held any
}

var (
	boolBox      = &box{kind: KindBool}
	intBox       = &box{kind: KindInt}
	floatBox     = &box{kind: KindFloat}
	dateBox      = &box{kind: KindDate}
	timestampBox = &box{kind: KindTimestamp}
	stringBox    = &box{kind: KindString}
)

// BoolValue returns a BOOL.
func BoolValue(v bool) Value {
	if v {
		return Value{word: 1, box: boolBox}
	}
	return Value{box: boolBox}
}

// IntValue returns an integer.
func IntValue[T ~int | ~int8 | ~int16 | ~int32 | ~int64](v T) Value {
	return Value{word: uint64(v), box: intBox}
}

// FloatValue returns a floating-point number.
func FloatValue[T ~float32 | ~float64](v T) Value {
	return Value{word: math.Float64bits(float64(v)), box: floatBox}
}

// StringValue returns a STRING. Parameters and columns refuse one that is not valid UTF-8.
func StringValue(v string) Value { return Value{text: v, box: stringBox} }

// DateValue returns a DATE.
func DateValue(v Date) Value { return Value{word: uint64(v), box: dateBox} }

// TimestampValue returns the TIMESTAMP of an instant, cut to microseconds. Parameters and columns of that type refuse
// one that is over 292,000 years from 1970.
func TimestampValue(v time.Time) Value {
	const surelyFits = math.MaxInt64/1_000_000 - 1 // in seconds; the exact test takes a division
	if micros, seconds := v.UnixMicro(), v.Unix(); -surelyFits < seconds && seconds < surelyFits || time.UnixMicro(micros).Unix() == seconds {
		return Value{word: uint64(micros), box: timestampBox}
	}
	return boxed(KindDateTime, v.UTC())
}

// IntervalValue returns an INTERVAL.
func IntervalValue(v Interval) Value { return boxed(KindInterval, v) }

// ListValue returns a list.
func ListValue(items ...Value) Value { return boxed(KindList, items) }

// MapValue returns a map.
func MapValue(entries map[string]Value) Value { return boxed(KindMap, entries) }

// NodeValue returns a node.
func NodeValue(v Node) Value { return boxed(KindNode, v) }

// RelationshipValue returns a relationship.
func RelationshipValue(v Relationship) Value { return boxed(KindRelationship, v) }

// PathValue returns a path.
func PathValue(v Path) Value { return boxed(KindPath, v) }

func boxed(kind Kind, held any) Value { return Value{box: &box{kind: kind, held: held}} }

// Kind returns what v holds.
func (v Value) Kind() Kind {
	if v.box == nil {
		return KindNull
	}
	return v.box.kind
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.box == nil }

func (v Value) as(kind Kind) Value {
	if v.Kind() != kind {
		panic(fmt.Sprintf("runtime: a Value of kind %v read as %v", v.Kind(), kind))
	}
	return v
}

// Bool returns a BOOL.
func (v Value) Bool() bool { return v.as(KindBool).word != 0 }

// Int returns an integer.
func (v Value) Int() int64 { return int64(v.as(KindInt).word) }

// Float returns a floating-point number.
func (v Value) Float() float64 { return math.Float64frombits(v.as(KindFloat).word) }

// Text returns a STRING as it is, where [Value.String] would quote it.
func (v Value) Text() string { return v.as(KindString).text }

// Date returns a DATE.
func (v Value) Date() Date { return Date(v.as(KindDate).word) }

// Timestamp returns a TIMESTAMP or a DATETIME, in UTC.
func (v Value) Timestamp() time.Time { return v.DateTime().UTC() }

// Interval returns an INTERVAL.
func (v Value) Interval() Interval { return unbox[Interval](v, KindInterval) }

// List returns the items of a list.
func (v Value) List() []Value { return unbox[[]Value](v, KindList) }

// Map returns the entries of a map.
func (v Value) Map() map[string]Value { return unbox[map[string]Value](v, KindMap) }

// Node returns a node.
func (v Value) Node() Node { return unbox[Node](v, KindNode) }

// Relationship returns a relationship.
func (v Value) Relationship() Relationship { return unbox[Relationship](v, KindRelationship) }

// Path returns a path.
func (v Value) Path() Path { return unbox[Path](v, KindPath) }

func unbox[T any](v Value, kind Kind) T {
	held, _ := v.as(kind).box.held.(T)
	return held
}

// Equal reports whether two values have the same kind and contents. It is for tests and caches, and is not the
// language's `=`: here null equals null, NaN equals NaN, and 1 differs from 1.0.
func (v Value) Equal(w Value) bool {
	if v.Kind() != w.Kind() {
		return false
	}
	switch v.Kind() {
	case KindFloat:
		return v.Float() == w.Float() || math.IsNaN(v.Float()) && math.IsNaN(w.Float())
	case KindInterval, KindTime, KindLocalDateTime, KindDateTime, KindDecimal:
		return v.String() == w.String()
	case KindList:
		return slices.EqualFunc(v.List(), w.List(), Value.Equal)
	case KindMap:
		return maps.EqualFunc(v.Map(), w.Map(), Value.Equal)
	case KindNode:
		return v.Node().Equal(w.Node())
	case KindRelationship:
		return v.Relationship().Equal(w.Relationship())
	case KindPath:
		return v.Path().Equal(w.Path())
	default:
		return v.word == w.word && v.text == w.text
	}
}

package storage

import (
	"cmp"
	"math"
	"slices"

	"github.com/gfqlc/gfqlc/internal/fixed"
	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// This file says which saved values are of a type. Kernels rely on static types, and index tables by parts of values.

// canStore reports whether a type is well formed, and one that a column may have.
func canStore(t abi.Type, depth int) bool {
	if depth > abi.MaxDepth || t.Kind == abi.Node || t.Kind == abi.Rel || t.Kind == abi.Path || t.Kind == abi.List && t.Elem == nil || !hasSoundDetails(t) {
		return false
	}
	for i, field := range t.Fields {
		if t.Kind != abi.Map || i > 0 && t.Fields[i-1].Name >= field.Name || !canStore(field.Type, depth+1) {
			return false
		}
	}
	return len(t.Tables) == 0 && (t.Elem == nil || (t.Kind == abi.List || t.Kind == abi.Map) && canStore(*t.Elem, depth+1))
}

func hasSoundDetails(t abi.Type) bool {
	var used abi.Details
	sound := slices.Contains([]abi.Unit{abi.Second, abi.Millisecond, abi.Microsecond, abi.Nanosecond}, t.Unit)
	switch t.Kind {
	case abi.Decimal:
		used.Precision, used.Scale, sound = t.Precision, t.Scale, t.Scale >= 0 && t.Scale <= t.Precision && t.Precision <= abi.MaxPrecision
	case abi.Timestamp:
		used.Unit, sound = t.Unit, sound && t.Unit != abi.Nanosecond
	case abi.Interval:
		used.Unit = t.Unit
	case abi.DateTime:
		if _, err := temporal.ParseZone(t.Zone); err == nil {
			used.Unit, used.Zone = t.Unit, t.Zone
		}
	case abi.List:
		used.Length = max(t.Length, 0)
	case abi.String:
		used.UUID = t.UUID
	case abi.Any, abi.Map:
		used.Variant = t.Variant
	default:
	}
	return sound && t.Details == used
}

var (
	anyType     = abi.Of(abi.Any).OrNull()
	variantType = abi.Type{Kind: abi.Any, Nullable: true, Details: abi.Details{Variant: true}}
	intType     = abi.Of(abi.Int64)
	stringType  = abi.Of(abi.String)
)

// typeInside returns the type of a value with some tag in an ANY or a VARIANT, or nil if there can be none.
func typeInside(t *abi.Type, tag abi.Kind) *abi.Type {
	if tag >= abi.Any || tag == abi.Node || tag == abi.Rel || tag == abi.Path || tag.IsComposite() && !t.Variant {
		return nil
	}
	inside := &abi.Type{Kind: tag, Details: abi.Details{Variant: t.Variant}}
	if tag == abi.Interval && t.Variant {
		inside.Unit = abi.Nanosecond
	}
	return inside
}

func itemType(t *abi.Type, i int) *abi.Type {
	switch {
	case t.Kind != abi.List && t.Kind != abi.Map:
		return &intType
	case t.Kind == abi.Map && i%2 == 0:
		return &stringType
	case len(t.Fields) > 0:
		return &t.Fields[i/2].Type
	case t.Elem != nil:
		return t.Elem
	case t.Variant:
		return &variantType
	}
	return &anyType
}

// restricts reports whether some cells of a type's width are not what they should be in a Column.
func restricts(t abi.Type) bool {
	return slices.Contains([]abi.Kind{abi.Null, abi.Bool, abi.String, abi.Decimal, abi.LocalTime}, t.Kind)
}

const nanosPerDay = temporal.SecondsPerDay * 1e9

// scalar returns the word that a Column has for a saved cell or payload, if that is one of the type.
func (o *opener) scalar(word uint64, t *abi.Type) (_ uint64, ok bool) {
	switch unused := 64 - 8*abi.CellBytes(t.Kind); t.Kind {
	case abi.Null:
		return 0, false
	case abi.Bool:
		return word, word <= 1
	case abi.String:
		if word >= uint64(len(o.cells)) {
			return 0, false
		}
		return uint64(o.cells[word]), !t.UUID || isUUID(o.strings.Text(o.cells[word]))
	case abi.Float:
		number := math.Float64frombits(word)
		return word, math.IsNaN(number) || float64(float32(number)) == number
	case abi.Int8, abi.Int16, abi.Int32:
		return word, int64(word)<<unused>>unused == int64(word)
	case abi.Uint8, abi.Uint16, abi.Uint32:
		return word, word<<unused>>unused == word
	case abi.Decimal:
		return word, fixed.Of(int64(word), t.Scale).Fits(t.Precision)
	case abi.LocalTime:
		return word, word < nanosPerDay
	default:
		return word, true
	}
}

func isUUID(text string) bool {
	id, ok := abi.ParseUUID(text)
	return ok && abi.FormatUUID(id) == text
}

func within(n, low, high int64) bool { return n >= low && n <= high }

// composite reports whether some words are an interval or a composite value of a type. It gives a named zone its number.
func (o *opener) composite(t *abi.Type, w []int64) bool {
	const mostSeconds = (temporal.MaxYear + 1970) * 31_556_952 // of a mean year
	isOffset := func(seconds int64) bool { return within(seconds, -temporal.MaxOffset, temporal.MaxOffset) }
	isInstant := func() bool { return within(w[0], -mostSeconds, mostSeconds) && within(w[1], 0, 1e9-1) }
	switch t.Kind.Wide() {
	case abi.Interval:
		return len(w) == 3 || len(w) == 4 && t.Unit == abi.Nanosecond && within(w[3], 1, 999)
	case abi.LocalTime:
		return len(w) == 1 && within(w[0], 0, nanosPerDay-1)
	case abi.Time:
		return len(w) == 2 && isOffset(w[1]) && within(w[0], -w[1]*1e9, nanosPerDay-1-w[1]*1e9)
	case abi.LocalDateTime:
		return len(w) == 2 && isInstant()
	case abi.DateTime:
		if len(w) != 4 || !isInstant() || !isOffset(w[2]) || !within(w[3], 0, int64(len(o.zones)-1)) {
			return false
		}
		w[3] = o.zones[w[3]]
		return true
	case abi.Decimal:
		if len(w) != 3 || !within(w[2], 0, abi.MaxPrecision) || t.Kind == abi.Uint64 && w[0]|w[2] != 0 || t.Precision > 0 && w[2] != int64(t.Scale) {
			return false
		}
		return fixed.Decimal{High: w[0], Low: uint64(w[1])}.Fits(cmp.Or(t.Precision, abi.MaxPrecision))
	default:
		return isBlob(w)
	}
}

func isBlob(words []int64) bool {
	for i, word := range words {
		count := word & 7
		if count == 0 || count < abi.BlobBytes && i < len(words)-1 || word>>(3+8*abi.BlobBytes) != 0 || word>>3&(1<<(8*(abi.BlobBytes-count))-1) != 0 {
			return false
		}
	}
	return true
}

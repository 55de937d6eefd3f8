// Package abi holds what the compiler and the runtime must agree on: types, schemas, the descriptor of a
// compiled query, and the layout of graphs, values and calls in device memory.
//
// It is gfqlc's own and no API. Generated packages embed its encoded forms, under a Version.
package abi

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the outermost shape of a type. The numbers are part of the ABI: they are also the tags of values.
type Kind uint8

// The kinds.
const (
	Null Kind = iota // the type of the literal null, and of the items of an empty list
	Bool
	Int64
	Double
	Date
	Timestamp
	Node
	Rel
	String
	Interval
	List
	Map
	Path
	LocalTime
	Time // a time of day with an offset from UTC
	LocalDateTime
	DateTime // an instant with an offset, and perhaps a named zone. A Timestamp is the special case that fits a word.
	Decimal
	Blob

	// The kinds below are never tags.

	Any
	Int8
	Int16
	Int32
	Float
	Uint8
	Uint16
	Uint32
	Uint64
)

var kindNames = [...]string{
	Null: "NULL", Bool: "BOOL", Int64: "INT64", Double: "DOUBLE", Date: "DATE", Timestamp: "TIMESTAMP",
	Node: "NODE", Rel: "RELATIONSHIP", String: "STRING", Interval: "INTERVAL", List: "LIST", Map: "MAP",
	Path: "PATH", Any: "ANY", Int8: "INT8", Int16: "INT16", Int32: "INT32", Float: "FLOAT",
	LocalTime: "LOCALTIME", Time: "TIME", LocalDateTime: "LOCALDATETIME", DateTime: "DATETIME", Decimal: "DECIMAL",
	Blob: "BLOB", Uint8: "UINT8", Uint16: "UINT16", Uint32: "UINT32", Uint64: "UINT64",
}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return fmt.Sprintf("Kind(%d)", uint8(k))
}

// MarshalText formats the kind by name, so that descriptors can be read.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown kind %q", text)
	}
	*k = Kind(i)
	return nil
}

// Wide returns the kind in which a value is computed. Narrow numbers are narrow only in a column and in Go.
func (k Kind) Wide() Kind {
	switch k {
	case Int8, Int16, Int32, Uint8, Uint16, Uint32:
		return Int64
	case Uint64:
		return Decimal
	case Float:
		return Double
	default:
		return k
	}
}

// IsNumber reports whether k is computed as an INT64 or a DOUBLE.
func (k Kind) IsNumber() bool { return k.Wide() == Int64 || k.Wide() == Double }

// IsUnsigned reports whether k is an unsigned integer.
func (k Kind) IsUnsigned() bool { return k >= Uint8 && k <= Uint64 }

// IsSequence reports whether the payload of a value with this tag is the address of a sequence.
func (k Kind) IsSequence() bool { return k >= Interval && k <= Blob }

// IsComposite reports whether a value of this kind is several words; see the table of payloads.
func (k Kind) IsComposite() bool { return k.Wide() >= LocalTime && k.Wide() <= Blob }

// IsTemporal reports whether k is a day, a time of day, or both.
func (k Kind) IsTemporal() bool {
	return k == Date || k == Timestamp || k >= LocalTime && k <= DateTime
}

// CanStayOnDevice reports whether runtime.DeviceColumn describes the words of a result column of this kind.
func (k Kind) CanStayOnDevice() bool {
	return k.IsNumber() || k == Bool || k == Date || k == Timestamp || k == Interval
}

// Type is a static type. Types are values: what Elem, Fields and Tables refer to is never changed.
type Type struct {
	Kind Kind `json:"kind"`
	// Nullable is always set for the kind Null.
	Nullable bool `json:"nullable,omitempty"`
	// Elem is the item type of a List. For a Map without Fields it is the type of the values, or nil for ANY.
	Elem *Type `json:"elem,omitempty"`
	// Fields lists every key of a Map, sorted. With no fields the keys are unknown and the values are ANY.
	Fields []Field `json:"fields,omitempty"`
	// Tables lists, ascending, where a Node (in Schema.Nodes) or a Rel (in Schema.Rels) can come from.
	// It is empty if no such value can exist.
	Tables []int `json:"tables,omitempty"`
	Details
}

// Field is a named type: a key of a map, a column of a table or a result, or a parameter.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Indexed is set for a column of a table that has an index on it.
	Indexed bool `json:"indexed,omitempty"`
	// Default is the JSON of the value that a table's column has where the data lacks that column, or is empty.
	Default string `json:"default,omitempty"`
	// Serial is set for a column that then has the number of each row, from 0.
	Serial bool `json:"serial,omitempty"`
}

// Of returns the plain type of a kind, which excludes null unless the kind is Null.
func Of(kind Kind) Type { return Type{Kind: kind, Nullable: kind == Null} }

// ListOf returns the type of a list that is not null.
func ListOf(elem Type) Type { return Type{Kind: List, Elem: &elem} }

// OrNull returns t with null allowed.
func (t Type) OrNull() Type {
	t.Nullable = true
	return t
}

// NotNull returns t with null excluded. The type of null itself has no such form and stays as it is.
func (t Type) NotNull() Type {
	t.Nullable = t.Kind == Null
	return t
}

// String formats the type as source files do, with "?" after what may be null.
func (t Type) String() string {
	text := t.name()
	switch {
	case t.Kind == List && t.Length > 0:
		text = fmt.Sprintf("%v[%d]", t.Elem, t.Length)
	case t.Kind == List && t.Elem != nil:
		text = t.Elem.String() + "[]"
	case t.Elem != nil:
		text = "MAP(STRING, " + t.Elem.NotNull().String() + ")"
	case len(t.Fields) > 0:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ": " + f.Type.String()
		}
		text = "{" + strings.Join(fields, ", ") + "}"
	}
	if t.Nullable && t.Kind != Null {
		text += "?"
	}
	return text
}

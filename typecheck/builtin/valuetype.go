package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

// The Internal functions behind type predicates, patterns and trim.
const (
	// KindOf gives the abi.Kind of a value.
	KindOf = "kind"
	// ValueType is behind the function of that name, which also takes null.
	ValueType = "valueType"
	// CheckBound and CheckCount are true, and fail if a parameter cannot be the bound of a range, or a selector's count.
	CheckBound = "check bound"
	CheckCount = "check count"
	// OneCharacter gives a string unchanged, and fails unless it has one code point.
	OneCharacter = "one character"
)

// A NamedType is a type as valueType and type predicates spell it, with the kinds of its values.
type NamedType struct {
	Name  string
	Kinds []abi.Kind
	// Property is set if a property can have the type, or be a list of it.
	Property bool
}

// NamedTypes are in the order in which a union lists them.
var NamedTypes = []NamedType{
	{"BOOLEAN", []abi.Kind{abi.Bool}, true},
	{"STRING", []abi.Kind{abi.String}, true},
	{"INTEGER", []abi.Kind{abi.Int64}, true},
	{"FLOAT", []abi.Kind{abi.Double}, true},
	{"DECIMAL", []abi.Kind{abi.Decimal}, true},
	{"BLOB", []abi.Kind{abi.Blob}, true},
	{"DATE", []abi.Kind{abi.Date}, true},
	{"LOCAL TIME", []abi.Kind{abi.LocalTime}, true},
	{"ZONED TIME", []abi.Kind{abi.Time}, true},
	{"LOCAL DATETIME", []abi.Kind{abi.LocalDateTime}, true},
	{"ZONED DATETIME", []abi.Kind{abi.Timestamp, abi.DateTime}, true},
	{"DURATION", []abi.Kind{abi.Interval}, true},
	{"POINT", nil, true},
	{"NODE", []abi.Kind{abi.Node}, false},
	{"RELATIONSHIP", []abi.Kind{abi.Rel}, false},
	{"MAP", []abi.Kind{abi.Map}, false},
	{"LIST", []abi.Kind{abi.List}, false},
	{"PATH", []abi.Kind{abi.Path}, false},
}

var inspections = []*Function{
	{Name: "valueType", Example: "valueType([1, null]) = 'LIST<INTEGER> NOT NULL'", Help: "Names the most precise type of a value, as a type predicate spells it."},
	{Name: "elementId", Example: "elementId(n) <> elementId(r)", Help: "Gives a string that tells a node or a relationship from all others in one loaded graph."},
	{Name: KindOf, Form: Internal, Help: "Gives the kind of a value.", Overloads: []Overload{on("kind", anInt, abi.Any)}},
	{Name: ValueType, Form: Internal, Help: "Names the type of a value.", Overloads: []Overload{failing("value_type", aString, abi.Any)}},
	{Name: CheckBound, Form: Internal, Help: "Checks the bound of a range.", Overloads: []Overload{failing("check_bound", aBool, abi.Int64)}},
	{Name: CheckCount, Form: Internal, Help: "Checks the count of a selector.", Overloads: []Overload{failing("check_count", aBool, abi.Int64)}},
	{Name: OneCharacter, Form: Internal, Help: "Checks a character to trim.", Overloads: []Overload{failing("one_character", aString, abi.String)}},
}

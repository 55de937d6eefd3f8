package abi

// Nodes are numbered densely from 0 across the whole graph, table after table in schema order. Relationships
// are numbered likewise: by table, by pair, by source node, by target node. One 32-bit number therefore says both
// which table and which row, and a pattern over several tables needs no wider value.
const (
	MaxNodes = 1<<31 - 1
	MaxRels  = 1<<32 - 2
	// NoNode fills the empty slots of a key index.
	NoNode = 1<<32 - 1
)

// Binding names one 64-bit fact about a loaded graph: a number, or the device address of an array.
//
// An array that is indexed by node or relationship number is biased: its address is where item 0 would be, so
// a kernel never subtracts a table's first number. A table that was not loaded is empty.
type Binding struct {
	Kind  BindingKind `json:"kind"`
	Table int         `json:"table,omitempty"`
	// Index is a column's or a pair's position in the table.
	Index int `json:"index,omitempty"`
	// Name and Type are set only in a Descriptor. They say what is at that position in the query's schema, such as
	// Person.age and INT64.
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
}

// BindingKind says which fact a Binding names.
type BindingKind string

// Facts about the whole graph.
const (
	NodeTotal BindingKind = "nodeTotal"
	// Clock is no fact about the graph, but travels with those: the time of the call, as a Timestamp.
	Clock BindingKind = "clock"
	// Targets holds a uint32 for each relationship: the node that it enters.
	Targets BindingKind = "targets"
	// Sources holds the nodes that relationships leave, as uint32, in incoming order. That order gives a pair the
	// same range of positions as its relationship numbers, sorted by target, then source, then number.
	Sources BindingKind = "sources"
	// Incoming holds the relationship number, a uint32, of each position of Sources.
	Incoming BindingKind = "incoming"
	// Dictionary is the start of the graph's string objects. Each distinct string is there once, in byte
	// order, so their addresses compare as they do.
	Dictionary    BindingKind = "dictionary"
	DictionaryEnd BindingKind = "dictionaryEnd"
)

// Facts about Schema.Nodes[Table].
const (
	NodeFirst BindingKind = "nodeFirst"
	NodeCount BindingKind = "nodeCount"
	// NodeColumn holds the cells of column Index; see CellBytes. A null cell is zero.
	NodeColumn BindingKind = "nodeColumn"
	// NodeValid exists for a nullable column. Bit n%32 of its uint32 n/32 is set if node n has a value.
	NodeValid BindingKind = "nodeValid"
	// NodeDirectory exists for a table of more than WideColumns columns. It has two words for each column: the values of
	// NodeColumn and of NodeValid. A kernel that reads them all loops over it, since its frame could not hold them.
	NodeDirectory BindingKind = "nodeDirectory"
	// KeySlots is a hash table of uint32 node numbers with linear probing, at most half full and never of
	// size 0. A search starts at hash&KeyMask. A string's hash is the one in its header; any other key's is
	// HashWord of its payload.
	//
	// Integer keys that count up by one need no table. KeyMask is then 0, and KeySlots is the first key.
	KeySlots BindingKind = "keySlots"
	KeyMask  BindingKind = "keyMask"
)

// Facts about Schema.Rels[Table].
const (
	// RelFirst and RelCount give the numbers of the whole table.
	RelFirst BindingKind = "relFirst"
	RelCount BindingKind = "relCount"
	// RelDirectory, RelColumn and RelValid are as for nodes.
	RelDirectory BindingKind = "relDirectory"
	RelColumn    BindingKind = "relColumn"
	RelValid     BindingKind = "relValid"
	// OutOffsets holds uint32s. For a node n of pair Index's From table, items n and n+1 bound its part of Targets.
	OutOffsets BindingKind = "outOffsets"
	// InOffsets does the same for the To table and Sources.
	InOffsets BindingKind = "inOffsets"
)

// WideColumns is the most columns that a table without a directory has.
const WideColumns = 64

// CellBytes returns the width of a column's cells.
//
// Numbers are stored at their declared width, a BOOL as a byte, a DATE as an int32. A STRING is a uint32: the
// offset of its object in the dictionary, divided by ObjectAlign. An ANY is the address of a sequence of one
// item. A type that IsPacked is that one word. The rest are their payload. Strings inside a column's sequences are in the dictionary too.
func CellBytes(kind Kind) int {
	switch kind {
	case Null, Bool, Int8, Uint8:
		return 1
	case Int16, Uint16:
		return 2
	case Int32, Uint32, Float, Date, String:
		return 4
	default:
		return 8
	}
}

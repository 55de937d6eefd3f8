// Package graphfile reads and writes the file of a saved graph: a header, arrays with checksums, and a manifest that says
// what they are. It vouches for the bytes, and package storage for their meaning. docs/format.md is the specification.
//
// A file must open for good, so nothing here may change but by a new Version.
package graphfile

import (
	"encoding/json"
	"hash/crc32"
)

// Version is the format that is written, and the latest that is read.
const Version = 1

// magic fails if a transfer has dropped the eighth bit or changed the ends of lines.
const magic = "\x89gfqlc\r\n"

type header struct {
	Magic                   [len(magic)]byte
	Version, ManifestCRC    uint32
	ManifestAt, ManifestLen uint64
}

const headerBytes = 32

// BlockItems is how many items of an array share a checksum.
const BlockItems = 1 << 17

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Manifest describes a file. Its tables, pairs and columns are in the order of its schema.
type Manifest struct {
	Schema json.RawMessage `json:"schema"`
	// Kinds names the tags of the values in columns of sequences.
	Kinds []string `json:"kinds"`
	// Zones names the time zones of such values.
	Zones   []string `json:"zones,omitempty"`
	Strings Arrays   `json:"strings"`
	Nodes   []Rows   `json:"nodes"`
	Rels    [][]Rows `json:"rels"`
}

// Rows is a node table, or one pair of a relationship table.
type Rows struct {
	Count   int      `json:"count"`
	Arrays  Arrays   `json:"arrays,omitempty"`
	Columns []Arrays `json:"columns"`
}

// Arrays are arrays by their names.
type Arrays map[string]Array

// Array is Count little-endian items of Width bytes, from the byte At of the file.
type Array struct {
	At    int64    `json:"at"`
	Width int      `json:"width"`
	Count int      `json:"count"`
	CRCs  []uint32 `json:"crc32c"`
}

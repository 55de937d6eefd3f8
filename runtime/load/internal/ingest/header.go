package ingest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/source"
)

// A role is what a header says that its column is for.
type role uint8

const (
	roleProperty role = iota
	roleKey
	roleLabel // a node's labels or a relationship's type
	roleSource
	roleTarget
	roleIgnored
)

// A heading is one cell of a header, in plain, Neptune or neo4j-admin form.
type heading struct {
	text string
	// name is the property that the column holds, if any. folded is that name, folded.
	name, folded string
	role         role
	// space is the group in which keys are unique, such as Person in ":ID(Person)".
	space string
	// hint is the kinds that the header allows, or 0 if it does not say. With list, they are the items'.
	hint kinds
	list bool
	// typ is the type that the format states, or nil.
	typ *abi.Type
	// index marks a level of a pandas index, other than row numbers.
	index bool
}

var roles = map[string]role{
	"~id": roleKey, "~label": roleLabel, "~from": roleSource, "~to": roleTarget,
	"id": roleKey, "label": roleLabel, "type": roleLabel, "start_id": roleSource, "end_id": roleTarget,
	"ignore": roleIgnored,
}

// Neptune's Date may hold a time of day. Narrow numbers are widened, since FLOAT would change what the file says.
var hints = map[string]kinds{
	"bool": canBool, "boolean": canBool,
	"byte": canInt, "short": canInt, "int": canInt, "integer": canInt, "long": canInt,
	"float": canDouble, "double": canDouble,
	"date": canDate | canTimestamp, "datetime": canTimestamp, "localdatetime": canTimestamp, "timestamp": canTimestamp,
	"duration": canInterval,
	"string":   canString, "char": canString, "time": canString, "localtime": canString, "point": canString,
}

func parseHeading(text string) heading {
	h := heading{text: text, name: text}
	if role, ok := roles[strings.ToLower(text)]; ok && text[0] == '~' {
		h.role, h.name = role, ""
		if role == roleKey {
			h.name = "id"
		}
		return h
	}
	// neo4j-admin may end a heading with options in braces, which hold colons of their own.
	bare, _, _ := strings.Cut(text, "{")
	colon := strings.LastIndexByte(bare, ':')
	if colon < 0 {
		return h
	}
	name, suffix := strings.TrimSpace(bare[:colon]), strings.TrimSpace(bare[colon+1:])
	list := strings.HasSuffix(suffix, "[]")
	word, argument, _ := strings.Cut(strings.TrimSuffix(suffix, "[]"), "(")
	word = strings.ToLower(word)
	if hint, ok := hints[word]; ok {
		h.name, h.hint, h.list = name, hint, list
	} else if role, ok := roles[word]; ok && (name == "" || role != roleLabel) { // "rdf:type" is a property
		h.role, h.name, h.space = role, "", strings.TrimSuffix(argument, ")")
		if role == roleKey {
			h.name = name
			if name == "" {
				h.name = "id"
			}
		}
	}
	return h
}

// A header is a file's headings. Its methods give a column's index, or -1.
type header []heading

func parseHeader(columns []source.Column) header {
	h := make(header, len(columns))
	for i, c := range columns {
		h[i] = parseHeading(strings.TrimSpace(c.Name))
		h[i].folded, h[i].typ = fold(h[i].name), c.Type
		if h[i].index = c.Index && !c.RowNumber; c.RowNumber {
			h[i].role = roleIgnored
		}
	}
	// pandas and R write an index under no name.
	if len(h) > 1 && h[0].text == "" && h[1].text != "" {
		h[0].name, h[0].folded = source.Unnamed(0), source.Unnamed(0)
	}
	// A key that took the name "id" by default yields it to a column that asks for it.
	if key := h.withRole(roleKey); key >= 0 && len(h.named(h[key].name)) > 1 {
		h[key].name, h[key].folded = h[key].text, fold(h[key].text)
	}
	return h
}

// neptune reports whether the header is in Neptune's form.
func (h header) neptune() bool {
	return slices.ContainsFunc(h, func(c heading) bool { return c.role != roleProperty && c.text[0] == '~' })
}

func (h header) withRole(r role) int {
	return slices.IndexFunc(h, func(c heading) bool { return c.role == r })
}

// named lists the columns with exactly that name or, failing those, with that name spelled loosely.
func (h header) named(name string) []int {
	var exact, loose []int
	folded := fold(name)
	for i := range h {
		switch c := &h[i]; {
		case c.name == name || c.text == name:
			exact = append(exact, i)
		case c.folded != "" && c.folded == folded:
			loose = append(loose, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

// first returns the column of the first of the names that the header has.
func (h header) first(names ...string) int {
	for _, name := range names {
		if found := h.named(name); len(found) > 0 {
			return found[0]
		}
	}
	return -1
}

// usualKey returns the column with a name that keys go by, or else a pandas index. The table's name may be empty.
func (h header) usualKey(table string) int {
	key := h.first("id", table+"Id", "nodeId")
	if index := h.index(); key < 0 && len(index) == 1 {
		return index[0]
	}
	return key
}

// index lists the columns of a pandas index.
func (h header) index() (levels []int) {
	for i := range h {
		if h[i].index {
			levels = append(levels, i)
		}
	}
	return levels
}

func (h header) firstProperty() int {
	return slices.IndexFunc(h, func(c heading) bool { return c.role == roleProperty && c.name != "" && c.text != "" })
}

// fold makes "First Name", "first_name" and "firstName" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == '#' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

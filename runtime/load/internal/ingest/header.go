package ingest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/internal/temporal"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load/internal/parse"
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
	source.Column
	// property is the one that the column holds, if any. folded is that, folded.
	property, folded string
	role             role
	// space is the group in which keys are unique, such as Person in ":ID(Person)".
	space string
	// hint is the kinds that the header allows, or 0 if it does not say. With list, they are the items'.
	hint kinds
	list bool
	// exact is set beside the hint for a type that a set of kinds cannot stand for.
	exact *abi.Type
	// label and zone are from neo4j-admin's options in braces.
	label string
	zone  temporal.Zone
}

// A style is the form of a whole header.
type style uint8

const (
	plain style = iota
	neptune
	neo4j
)

var roles = map[string]role{
	"id": roleKey, "label": roleLabel, "type": roleLabel, "ignore": roleIgnored,
	"from": roleSource, "to": roleTarget, "start_id": roleSource, "end_id": roleTarget,
}

// Neptune's Date may hold a time of day. Narrow numbers are widened, since FLOAT would change what the file says.
var hints = map[string]kinds{
	"bool": canBool, "boolean": canBool,
	"byte": canInt, "short": canInt, "int": canInt, "integer": canInt, "long": canInt, "int64": canInt,
	"float": canDouble, "double": canDouble,
	"date": canDate | canInstant, "datetime": canInstant, "localdatetime": canInstant, "timestamp": canInstant,
	"duration": canInterval, "interval": canInterval,
	"string": canString, "char": canString, "time": canString, "localtime": canString, "point": canString,
}

var (
	neptuneRole = regexp.MustCompile(`(?i)^~(id|label|from|to)$`)
	// After a name a role must be in capitals, or user:id would make a plain header neo4j-admin's.
	neo4jRole = regexp.MustCompile(`(?:^(?i::(?:id|label|type|start_id|end_id|ignore))|:(?:ID|LABEL|TYPE|START_ID|END_ID|IGNORE))\s*(?:[({].*)?$`)
	// suffixed matches name:word(argument)[]{options}, in which Neptune writes a colon of the name as \:.
	suffixed    = regexp.MustCompile(`^((?:[^\\{]|\\.)*?)\s*:\s*(\w+)(\[\])?\s*(?:\((.*)\))?(\[\])?\s*(?:\{(.*)\})?$`)
	braceOption = regexp.MustCompile(`([\w-]+)\s*:\s*['"]?([^,'"]*)`)
)

// A header is a file's headings. Its methods give a column's index, or -1.
type header []heading

// parseHeader leaves the names of a format with types of its own as they are, unless they mark a role.
func parseHeader(columns []source.Column, edges, typed bool) (h header, s style, err error) {
	for _, c := range columns {
		c.Name = strings.TrimSpace(c.Name)
		if h = append(h, heading{Column: c, property: c.Name}); neptuneRole.MatchString(c.Name) {
			s = neptune
		} else if neo4jRole.MatchString(c.Name) && s == plain {
			s = neo4j
		}
	}
	for i := range h {
		if c := &h[i]; c.RowNumber {
			c.role = roleIgnored
		} else if s != plain || !typed {
			if bad := c.parse(s, edges); bad != nil && err == nil {
				err = &source.Error{Column: i + 1, Err: bad}
			}
		}
		h[i].folded = fold(h[i].property)
	}
	// pandas and R write an index under no name.
	if len(h) > 1 && h[0].Name == "" && h[1].Name != "" {
		h[0].property, h[0].folded = source.Unnamed(0), source.Unnamed(0)
	}
	// A key that took the name "id" by default yields it to a column that asks for it.
	if key := h.withRole(roleKey); key >= 0 && len(h.named(h[key].property)) > 1 {
		h[key].property, h[key].folded = h[key].Name, fold(h[key].Name)
	}
	for _, r := range []role{roleKey, roleSource, roleTarget} {
		if marked := h.where(func(c *heading) bool { return c.role == r }); len(marked) > 1 {
			err = &source.Error{Column: marked[1] + 1, Err: fmt.Errorf(
				"%w: several columns make up a composite ID; join them into one", runtime.ErrUnsupported)}
		}
	}
	return h, s, err
}

func (h *heading) parse(s style, edges bool) error {
	var word, argument, options string
	if neptuneRole.MatchString(h.Name) {
		h.property, word = "", strings.ToLower(h.Name[1:])
	} else if parts := suffixed.FindStringSubmatch(h.Name); parts != nil {
		word, argument, options = strings.ToLower(parts[2]), parts[4], parts[6]
		// Among nodes, rdf:type is a property.
		marks := neo4jRole.MatchString(h.Name) || s == neo4j && neo4jRole.MatchString(":"+word) && (word == "type") == edges
		if !marks && hints[word] == 0 {
			word, options = "", ""
		} else {
			h.property, h.list = parts[1], parts[3]+parts[5] != ""
		}
	}
	if s == neptune {
		h.property = strings.ReplaceAll(h.property, `\:`, ":")
	}
	if s == neo4j && (word == "time" || word == "localtime" || word == "localdatetime") {
		exact, _ := abi.TypeNamed(word)
		h.exact = &exact
	}
	switch h.hint, h.role = hints[word], roles[word]; h.role {
	case roleProperty:
	case roleKey:
		h.property, h.space = cmp.Or(h.property, "id"), argument
	default:
		h.property, h.space = "", argument
	}
	return h.setOptions(options)
}

func (h *heading) setOptions(options string) (err error) {
	for _, option := range braceOption.FindAllStringSubmatch(options, -1) {
		switch value := strings.TrimSpace(option[2]); strings.ToLower(option[1]) {
		case "label":
			h.label = value
		case "id-type":
			h.hint = hints[strings.ToLower(value)]
		case "timezone":
			if h.zone, err = temporal.ParseZone(value); err != nil {
				return err
			}
		}
	}
	return nil
}

// where lists the columns that pass a test.
func (h header) where(test func(*heading) bool) (columns []int) {
	for i := range h {
		if test(&h[i]) {
			columns = append(columns, i)
		}
	}
	return columns
}

// among is where for some of the columns.
func (h header) among(columns []int, test func(*heading) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return !test(&h[i]) })
}

func (h header) withRole(r role) int {
	return slices.IndexFunc(h, func(c heading) bool { return c.role == r })
}

// named lists the columns with exactly that name or, failing those, with that name spelled loosely.
func (h header) named(name string) []int {
	if exact := h.where(func(c *heading) bool { return c.property == name || c.Name == name }); len(exact) > 0 {
		return exact
	}
	folded := fold(name)
	return h.where(func(c *heading) bool { return c.folded != "" && c.folded == folded })
}

// first returns the column of the first of the names that the header has.
func (h header) first(names ...string) int {
	for _, name := range names {
		if found := h.named(name); name != "" && len(found) > 0 {
			return found[0]
		}
	}
	return -1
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

var wordOfName = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`)

// hasWord reports whether a name such as from_account or FromAccount has one of some words.
func (h *heading) hasWord(words ...string) bool {
	return strings.ContainsFunc(h.property, unicode.IsLetter) && !parse.IsDatum(h.property) && slices.ContainsFunc(wordOfName.FindAllString(h.property, -1), func(word string) bool {
		return slices.Contains(words, strings.ToLower(word))
	})
}

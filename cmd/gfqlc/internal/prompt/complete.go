package prompt

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gfqlc/gfqlc/internal/ddl"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
)

// Completer knows the names in a schema, as queries spell them.
type Completer struct {
	commands, labels, types []string
	// properties has those of each label and type.
	properties map[string][]string
}

var keywords = strings.Fields(`AND AS ASC CALL CASE CHAIN CONTAINS DESC DISTINCT ELSE END ENDS EXISTS EXPLAIN GRAPH IN IS LIMIT
	MATCH NOT NULL OPTIONAL OR ORDER PROFILE RETURN SKIP STARTS THEN UNION UNWIND WHEN WHERE WITH XOR YIELD`)

// NewCompleter takes a schema as the compiler writes it, and the shell's own commands.
func NewCompleter(schema string, commands []string) (*Completer, error) {
	var tables abi.Schema
	if err := json.Unmarshal([]byte(schema), &tables); err != nil {
		return nil, err
	}
	c := &Completer{commands: commands, properties: map[string][]string{}}
	add := func(names *[]string, name string, columns abi.Columns) {
		name = ddl.Identifier(name)
		if names != nil {
			*names = append(*names, name)
		}
		for _, column := range columns {
			c.properties[name] = append(c.properties[name], ddl.Identifier(column.Name))
		}
	}
	for _, table := range tables.Nodes {
		add(nil, table.Name, table.Columns) // it may have no label
		for _, label := range table.Labels {
			add(&c.labels, label, table.Columns)
		}
	}
	for _, table := range tables.Rels {
		add(&c.types, table.Name, table.Columns)
	}
	return c, nil
}

// Complete returns the words that could stand at the cursor, which counts characters, and the text around them.
func (c *Completer) Complete(line string, cursor int) (head string, words []string, tail string) {
	before, tail := string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
	head = strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	if head == ":" {
		head, words = "", c.commands
	} else {
		words = c.choices(head, line)
	}
	typed := strings.ToLower(before[len(head):])
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return !strings.HasPrefix(strings.ToLower(strings.TrimPrefix(word, "`")), typed)
	})
	slices.Sort(words)
	return head, slices.Compact(words), tail
}

const name = "(`[^`]*`|[\\pL\\pN_]+)"

var (
	owner = regexp.MustCompile(name + `\.$`)
	// opened matches up to a key of a pattern's properties.
	opened = regexp.MustCompile(`(?::\s*` + name + `)?\s*\{(?:[^{}]*,)?\s*$`)
	// inMap and inRelationship match up to a colon or a bar.
	inMap          = regexp.MustCompile(`\{[^{}()\[\]]*$`)
	inRelationship = regexp.MustCompile(`-\s*\[[^\]]*$`)
)

// choices goes by the text before a word, since a line that is being typed does not parse.
func (c *Completer) choices(head, line string) []string {
	if found := owner.FindStringSubmatch(head); found != nil {
		declared := regexp.MustCompile(`[(\[]\s*` + regexp.QuoteMeta(found[1]) + `\s*:\s*` + name).FindStringSubmatch(line)
		return c.propertiesOf(declared)
	}
	if found := opened.FindStringSubmatch(head); found != nil {
		return c.propertiesOf(found)
	}
	switch isLabel := (strings.HasSuffix(head, ":") || strings.HasSuffix(head, "|")) && !inMap.MatchString(head); {
	case isLabel && inRelationship.MatchString(head):
		return c.types
	case isLabel:
		return c.labels
	default:
		return slices.Concat(keywords, builtin.Names(builtin.Call, builtin.Aggregate))
	}
}

// propertiesOf takes a match whose group is a label or a type. Without one, any property will do.
func (c *Completer) propertiesOf(match []string) []string {
	if match != nil && c.properties[match[1]] != nil {
		return c.properties[match[1]]
	}
	return slices.Concat(slices.Collect(maps.Values(c.properties))...)
}

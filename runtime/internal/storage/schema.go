package storage

import (
	"encoding/json"
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

// Schema is a schema that a graph can be built from.
type Schema struct {
	abi.Schema
	text, digest string
}

// Text returns what the schema was parsed from.
func (s *Schema) Text() string { return s.text }

// Equal reports whether two schemas have the same tables.
func (s *Schema) Equal(other *Schema) bool { return s.digest == other.digest }

// ParseSchema checks all that building a graph relies on.
func ParseSchema(text string) (*Schema, error) {
	schema := &Schema{text: text}
	// A field of the wrong type does not keep the others from being read.
	if err := json.Unmarshal([]byte(text), &schema.Schema); schema.Version != "" && schema.Version != abi.Version {
		return nil, failure.ErrStale
	} else if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, table := range schema.Nodes {
		if named[table.Name] {
			return nil, fmt.Errorf("two node tables are named `%s`", table.Name)
		}
		named[table.Name] = true
		if table.Key == abi.NoKey {
			continue
		}
		if table.Key < 0 || table.Key >= len(table.Columns) {
			return nil, fmt.Errorf("the key of `%s` is none of its columns", table.Name)
		}
		if key := table.Columns[table.Key].Type; key.HoldsObjects() {
			return nil, failure.New(failure.ErrUnsupported, "the key of `%s` cannot be of type %v", table.Name, key)
		}
	}
	clear(named)
	for _, table := range schema.Rels {
		if named[table.Name] {
			return nil, fmt.Errorf("two relationship tables are named `%s`", table.Name)
		}
		named[table.Name] = true
		for _, pair := range table.Pairs {
			if min(pair.From, pair.To) < 0 || max(pair.From, pair.To) >= len(schema.Nodes) {
				return nil, fmt.Errorf("`%s` joins a table that does not exist", table.Name)
			}
		}
	}
	schema.digest = schema.Digest()
	return schema, nil
}

// check refuses a query that was compiled for another schema.
func (s *Schema) check(query *abi.Descriptor) error {
	if query.Schema == s.digest {
		return nil
	}
	for i, have := range s.Named(query.Bindings) {
		if want := query.Bindings[i]; have != want {
			return errOtherSchema(query, fmt.Sprintf("it reads %s where the graph has %s", describeBinding(want), describeBinding(have)))
		}
	}
	return errOtherSchema(query, "what it reads is the same, but other tables, labels, columns or endpoints differ")
}

func describeBinding(b abi.Binding) string {
	if b.Name == "" && b.Type == "" {
		return "nothing"
	}
	return fmt.Sprintf("`%s %s`", b.Name, b.Type)
}

func errOtherSchema(query *abi.Descriptor, difference string) error {
	return failure.New(failure.ErrSchema, "query `%s` was compiled for another schema: %s", query.Name, difference)
}

package runtime

import (
	"encoding/json"
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// parseSchema checks all that building a graph relies on.
func parseSchema(text string) (*abi.Schema, error) {
	schema := new(abi.Schema)
	if err := json.Unmarshal([]byte(text), schema); err != nil {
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
		if key := table.Columns[table.Key].Type; holdsObjects(key.Kind) {
			return nil, classed(ErrUnsupported, "the key of `%s` cannot be of type %v", table.Name, key)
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
	return schema, nil
}

// holdsObjects reports whether the cells of a column are the addresses of sequences.
func holdsObjects(kind abi.Kind) bool {
	return kind == abi.Interval || kind == abi.List || kind == abi.Map || kind == abi.Any
}

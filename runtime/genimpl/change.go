package genimpl

import (
	"github.com/gfqlc/gfqlc/runtime"
)

// DeleteNodes adds the keys of some nodes to a change.
func DeleteNodes[T any](c *runtime.Change, table string, keys []T, write func(T) runtime.Value) {
	if len(keys) == 0 {
		return
	}
	part := c.DeleteNodes(table)
	part.Grow(len(keys))
	for _, key := range keys {
		part.Key().Append(write(key))
	}
	part.EndRows(len(keys))
}

// DeleteRelationships adds the endpoints of some relationships to a change.
func DeleteRelationships[T any](c *runtime.Change, table, from, to string, keys []T, write func(T) (source, target runtime.Value)) {
	if len(keys) == 0 {
		return
	}
	part := c.DeleteRelationships(table, from, to)
	part.Grow(len(keys))
	for _, key := range keys {
		source, target := write(key)
		part.Source().Append(source)
		part.Target().Append(target)
	}
	part.EndRows(len(keys))
}

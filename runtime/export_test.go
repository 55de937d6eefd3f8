package runtime

import (
	"context"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/storage"
)

// Bind returns what a kernel would get for its bindings.
func (g *Graph) Bind(ctx context.Context, query *abi.Descriptor) (values []uint64, err error) {
	err = g.calls.Read(ctx, func(stored *storage.Graph, _ storage.Device) (err error) {
		values, err = stored.Bind(query)
		return err
	})
	return values, err
}

// Text returns a string from the host's copy of the dictionary.
func (g *Graph) Text(cell uint32) string { return g.calls.Catalog().Strings.Text(cell) }

package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/fuzz/die"
)

// dice carries the generator's methods.
type dice struct{ die.Die }

// maybe gives v in a percentage of cases, and otherwise nil.
func (d dice) maybe(percent int, v any) any {
	if d.Chance(percent) {
		return v
	}
	return nil
}

func pick[T any](d dice, items ...T) T { return items[d.Below(len(items))] }

func shuffled[T any](d dice, items []T) (out []T) {
	for i, item := range items {
		out = slices.Insert(out, d.Below(i+1), item)
	}
	return out
}

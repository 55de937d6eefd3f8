package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/fuzz/die"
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

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func convert[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func repeat[T any](n int, f func() T) []T {
	return convert(make([]struct{}, n), func(struct{}) T { return f() })
}

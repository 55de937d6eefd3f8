package chains

import (
	"math/bits"
	"slices"

	"pgregory.net/rapid"
)

// dice makes even choices. It builds them from bits, because rapid's integers lean towards the ends of their range.
type dice struct{ t *rapid.T }

var coin = rapid.Bool()

// below gives a number from 0 up to n.
func (d dice) below(n int) int {
	word := 0
	for range bits.Len(uint(n)) + 3 { // the further bits keep the remainder near to even
		word *= 2
		if coin.Draw(d.t, "bit") {
			word++
		}
	}
	return word % n
}

// between includes both ends.
func (d dice) between(least, most int) int { return least + d.below(most-least+1) }

func (d dice) chance(percent int) bool { return d.below(100) < percent }

// maybe gives v in a percentage of cases, and otherwise nil.
func (d dice) maybe(percent int, v any) any {
	if d.chance(percent) {
		return v
	}
	return nil
}

func pick[T any](d dice, items ...T) T { return items[d.below(len(items))] }

func shuffled[T any](d dice, items []T) (out []T) {
	for i, item := range items {
		out = slices.Insert(out, d.below(i+1), item)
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

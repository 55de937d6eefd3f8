package fuzz

import (
	"github.com/gfqlc/gfqlc/internal/fuzz/die"
)

// dice carries the generator's methods.
type dice struct{ die.Die }

// maybe gives text in a percentage of cases, and otherwise nothing.
func (d dice) maybe(percent int, text string) string {
	if d.Chance(percent) {
		return text
	}
	return ""
}

func (d dice) word(words ...string) string { return pick(d, words) }

func pick[T any](d dice, items []T) T { return items[d.Below(len(items))] }

// An option is a way to go on, with its weight.
type option[T any] struct {
	weight int
	make   func() T
}

func choose[T any](d dice, options []option[T]) T {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	at := d.Below(total)
	for at >= options[0].weight {
		at -= options[0].weight
		options = options[1:]
	}
	return options[0].make()
}

// when is the weight of an option that is possible only under a condition.
func when(possible bool, weight int) int {
	if possible {
		return weight
	}
	return 0
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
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

package fuzz

import (
	"math/bits"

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

// maybe gives text in a percentage of cases, and otherwise nothing.
func (d dice) maybe(percent int, text string) string {
	if d.chance(percent) {
		return text
	}
	return ""
}

func (d dice) word(words ...string) string { return pick(d, words) }

func pick[T any](d dice, items []T) T { return items[d.below(len(items))] }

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
	at := d.below(total)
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

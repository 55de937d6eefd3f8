package fuzz

import (
	"github.com/gfqlc/gfqlc/internal/test/fuzz/die"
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

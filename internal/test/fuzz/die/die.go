// Package die draws the choices of the random tests.
package die

import (
	"math/bits"

	"pgregory.net/rapid"
)

// Die makes even choices. It builds them from bits, because rapid's integers lean towards the ends of their range.
type Die struct{ T *rapid.T }

var coin = rapid.Bool()

// Below gives a number from 0 up to n.
func (d Die) Below(n int) int {
	word := 0
	for range bits.Len(uint(n)) + 3 { // the further bits keep the remainder near to even
		word *= 2
		if coin.Draw(d.T, "bit") {
			word++
		}
	}
	return word % n
}

// Between includes both ends.
func (d Die) Between(least, most int) int { return least + d.Below(most-least+1) }

// Chance holds in a percentage of cases.
func (d Die) Chance(percent int) bool { return d.Below(100) < percent }

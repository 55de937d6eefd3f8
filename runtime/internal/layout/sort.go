package layout

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
)

// entry is one string of one set.
type entry struct {
	// window is eight bytes of the text, big-endian and padded with zeros, so that sorting seldom visits the text.
	window      uint64
	set, number uint32
}

// A pool is the sets that entries refer to.
type pool []*Strings

func (p pool) text(e entry) string { return p[e.set].Text(e.number) }

// fewEntries is how many a comparison sort orders faster than another pass of the radix sort.
const fewEntries = 24

// sort puts entries in the byte order of their texts, which agree before depth. It uses as much scratch space.
func (p pool) sort(entries, scratch []entry, depth int) {
	for ; p.slide(entries, depth); depth += 8 {
		if differing(entries) != 0 {
			p.sortWindows(entries, scratch, depth)
			return
		}
	}
	// The texts differ at most in how many zeros end them.
	slices.SortFunc(entries, func(a, b entry) int { return len(p.text(a)) - len(p.text(b)) })
}

// slide moves the windows to a depth, and reports whether any text reaches into its own.
func (p pool) slide(entries []entry, depth int) bool {
	if len(entries) < 2*grain {
		return p.slideRun(entries, depth)
	}
	reached := make([]bool, shares(len(entries)))
	eachRun(len(entries), len(reached), func(run, from, to int) { reached[run] = p.slideRun(entries[from:to], depth) })
	return slices.Contains(reached, true)
}

func (p pool) slideRun(entries []entry, depth int) (reached bool) {
	eachBatch(0, len(entries), func(from, to int) {
		p.fetchTexts(entries[from:to])
		for i := from; i < to; i++ {
			var window [8]byte
			if text := p.text(entries[i]); len(text) > depth {
				copy(window[:], text[depth:])
				reached = true
			}
			entries[i].window = binary.BigEndian.Uint64(window[:])
		}
	})
	return reached
}

// usualText is how much of a string to fetch before its length is known.
const usualText = 24

func (p pool) fetchTexts(entries []entry) {
	for _, e := range entries {
		fetch(&p[e.set].starts[e.number])
	}
	for _, e := range entries {
		p[e.set].fetchAt(p[e.set].starts[e.number], usualText)
	}
}

// differing returns the bits in which some windows differ.
func differing(entries []entry) uint64 {
	if len(entries) < 2*grain {
		return differingFrom(entries, entries[0].window)
	}
	var mask atomic.Uint64
	eachRun(len(entries), shares(len(entries)), func(_, from, to int) { mask.Or(differingFrom(entries[from:to], entries[0].window)) })
	return mask.Load()
}

func differingFrom(entries []entry, window uint64) (mask uint64) {
	for _, e := range entries {
		mask |= e.window ^ window
	}
	return mask
}

// sortWindows is sort for entries whose windows are at depth. It deals them by the first eight bits from where they
// differ, and sorts each pile.
func (p pool) sortWindows(entries, scratch []entry, depth int) {
	if len(entries) <= fewEntries {
		p.sortFew(entries)
		return
	}
	mask := differing(entries)
	// Many texts with one prefix get windows from its end, or most of them would tie and be visited again, in no order.
	if shared := bits.LeadingZeros64(mask) / 8; shared == 8 || shared >= 3 && len(entries) >= grain {
		p.sort(entries, scratch, depth+shared)
		return
	}
	deal := dealRun
	if len(entries) >= 2*grain {
		deal = dealTogether
	}
	bounds := deal(entries, scratch, max(bits.Len64(mask)-8, 0))
	pile := func(i int) { p.sortWindows(entries[bounds[i]:bounds[i+1]], scratch[bounds[i]:bounds[i+1]], depth) }
	if len(entries) >= grain {
		crash.Each(len(bounds)-1, pile)
		return
	}
	for i := range len(bounds) - 1 {
		pile(i)
	}
}

// sortFew sorts by insertion, and visits only the texts whose windows tie.
func (p pool) sortFew(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].window > e.window; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
	for from, to := 0, 1; from < len(entries); to++ {
		if to < len(entries) && entries[to].window == entries[from].window {
			continue
		}
		if tied := entries[from:to]; len(tied) > 1 {
			p.fetchTexts(tied)
			slices.SortFunc(tied, func(a, b entry) int { return strings.Compare(p.text(a), p.text(b)) })
		}
		from = to
	}
}

type digitCounts [256]int

func (c *digitCounts) count(entries []entry, shift int) {
	for _, e := range entries {
		c[byte(e.window>>shift)]++
	}
}

// move takes the counts as cursors.
func (c *digitCounts) move(entries, to []entry, shift int) {
	for _, e := range entries {
		cursor := &c[byte(e.window>>shift)]
		to[*cursor] = e
		*cursor++
	}
}

// toCursors turns the counts of consecutive runs into where each puts its first entry of a digit. It returns the bounds of the
// piles that are not empty.
func toCursors(runs []digitCounts) (bounds []int) {
	at := 0
	for digit := range runs[0] {
		start := at
		for i := range runs {
			runs[i][digit], at = at, at+runs[i][digit]
		}
		if at > start {
			bounds = append(bounds, start)
		}
	}
	return append(bounds, at)
}

// dealRun puts entries into piles by the byte of their windows at a shift, and returns the bounds of those.
func dealRun(entries, scratch []entry, shift int) []int {
	var counts [1]digitCounts
	counts[0].count(entries, shift)
	bounds := toCursors(counts[:])
	counts[0].move(entries, scratch, shift)
	copy(entries, scratch)
	return bounds
}

// dealTogether is dealRun on all processors.
func dealTogether(entries, scratch []entry, shift int) []int {
	counts := make([]digitCounts, shares(len(entries)))
	eachRun(len(entries), len(counts), func(run, from, to int) { counts[run].count(entries[from:to], shift) })
	bounds := toCursors(counts)
	eachRun(len(entries), len(counts), func(run, from, to int) { counts[run].move(entries[from:to], scratch, shift) })
	eachRun(len(entries), len(counts), func(_, from, to int) { copy(entries[from:to], scratch[from:to]) })
	return bounds
}

package statistics

import (
	"math"
	"slices"
	"sort"
)

// buckets is the most that a measured histogram has.
const buckets = 32

// Histogram is an equi-depth histogram of a column. A date counts in days from 1970, and a timestamp in microseconds.
type Histogram struct {
	// Share is the part of the rows that it describes: those whose value is neither null nor NaN.
	Share float64 `json:"share"`
	// Bounds ascend from the least value to the greatest, with equally many rows from each to the next. A frequent
	// value therefore repeats.
	Bounds []float64 `json:"bounds"`
}

// NewHistogram describes the values, at least one and none NaN, that were found in so many rows. It sorts them.
func NewHistogram(values []float64, rows int) Histogram {
	slices.Sort(values)
	last := len(values) - 1
	h := Histogram{Share: float64(len(values)) / float64(rows), Bounds: make([]float64, min(max(last, 1), buckets)+1)}
	for i := range h.Bounds {
		// JSON has no infinities.
		h.Bounds[i] = min(max(values[i*last/(len(h.Bounds)-1)], -math.MaxFloat64), math.MaxFloat64)
	}
	return h
}

// Below estimates the part of the values that are less than x or, if orEqual is set, at most x.
func (h Histogram) Below(x float64, orEqual bool) float64 {
	next := sort.Search(len(h.Bounds), func(i int) bool { return h.Bounds[i] > x || h.Bounds[i] == x && !orEqual })
	switch next {
	case 0:
		return 0
	case len(h.Bounds):
		return 1
	}
	low, high := h.Bounds[next-1], h.Bounds[next]
	within := 0.5
	if width := high - low; !math.IsInf(width, 0) {
		within = (x - low) / width
	}
	return (float64(next-1) + within) / float64(len(h.Bounds)-1)
}

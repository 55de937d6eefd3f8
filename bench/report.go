package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// A search may take maxRatio times the best hand-written GPU line. All but the last must beat the host loop.
const maxRatio = 3

type report struct {
	card      string
	ours      []float64
	baselines []baseline
}

// print writes a Markdown table and, if there are baselines, how many targets are met.
func (r report) print(w io.Writer) error {
	var out strings.Builder
	row := func(name, format string, values []float64) {
		out.WriteString("| " + name + " |")
		for _, v := range values {
			fmt.Fprintf(&out, " "+format+" |", v)
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(&out, "Medians in µs on one %s.\n\n| | %s |\n|---|%s\n", r.card, strings.Join(searchNames, " | "), strings.Repeat("--:|", len(searchNames)))
	for _, b := range r.baselines {
		row(b.name, "%.1f", b.times)
	}
	row("**gfqlc**", "**%.1f**", r.ours)
	if len(r.baselines) > 0 {
		ratios, met, targets := r.judge()
		row("gfqlc over the best hand-written GPU line", "%.2f", ratios)
		fmt.Fprintf(&out, "\n%d of %d targets met\n", met, targets)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r report) judge() (ratios []float64, met, targets int) {
	count := func(ok bool) {
		targets++
		if ok {
			met++
		}
	}
	for i, ours := range r.ours {
		best := math.Inf(1)
		for _, b := range r.baselines {
			if b.name != cpuThread {
				best = min(best, b.times[i])
			}
			if b.name == hostLoop && i < len(r.ours)-1 {
				count(ours < b.times[i])
			}
		}
		ratios = append(ratios, ours/best)
		count(ours <= maxRatio*best)
	}
	return ratios, met, targets
}

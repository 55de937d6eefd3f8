package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

type report struct {
	ours figures
	// floors is nil if the baselines did not run.
	floors *floors
}

// A target bounds the ratio of one of our figures to a baseline's: from above for a time, from below for a rate.
type target struct {
	what          string
	ours, against float64
	bound         float64
	rate          bool
}

func (t target) met() bool {
	if t.rate {
		return t.ours >= t.bound*t.against
	}
	return t.ours <= t.bound*t.against
}

func (r report) targets() []target {
	f, ours := r.floors, r.ours
	if f == nil {
		f = &floors{}
	}
	var targets []target
	for i, bound := range []float64{1.25, 1.25, 1.25, 1} {
		best := math.Inf(1)
		for _, b := range f.searches {
			if b.name != cpuThread {
				best = min(best, b.times[i])
			}
		}
		targets = append(targets, target{searchNames[i] + ", µs, to the best GPU line", ours.searches[i], best, bound, false})
	}
	return append(targets,
		target{"2-hop count, resident, p50 µs", ours.count.p50, f.resident.p50, 2, false},
		target{"2-hop count, resident, p99 µs", ours.count.p99, f.resident.p99, 2, false},
		target{"1-hop rows, resident, p50 µs", ours.rows.p50, f.resident.p50, 2, false},
		target{"1-hop rows, resident, p99 µs", ours.rows.p99, f.resident.p99, 2, false},
		target{"2-hop count, launched, p50 µs, to an empty launch", ours.launched.p50, f.emptyLaunch, 2, false},
		target{"2-hop count, 64 goroutines, resident, M/s", ours.rate, f.rate, 0.5, true},
		target{"2-hop count, batch of 100,000, M/s", ours.batchRate, f.batchRate, 0.2, true})
}

// print writes Markdown tables and, if there are baselines, how many targets are met.
func (r report) print(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "On one %s.\n\n", r.ours.card)
	if r.floors == nil {
		for _, t := range r.targets() {
			fmt.Fprintf(&out, "%12.2f  %s\n", t.ours, t.what)
		}
	} else {
		r.printSearches(&out)
		r.printTargets(&out)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r report) printSearches(out *strings.Builder) {
	fmt.Fprintf(out, "| Medians, µs | %s |\n|---|%s\n", strings.Join(searchNames, " | "), strings.Repeat("--:|", len(searchNames)))
	for _, b := range append(slices.Clip(r.floors.searches), baseline{"**gfqlc**", r.ours.searches}) {
		out.WriteString("| " + b.name + " |")
		for _, took := range b.times {
			fmt.Fprintf(out, " %.1f |", took)
		}
		out.WriteByte('\n')
	}
}

func (r report) printTargets(out *strings.Builder) {
	out.WriteString("\n| | gfqlc | hand-written | ratio | target | met |\n|---|--:|--:|--:|--:|---|\n")
	met, targets := 0, r.targets()
	for _, t := range targets {
		relation, verdict := "≤", "no"
		if t.rate {
			relation = "≥"
		}
		if t.met() {
			met, verdict = met+1, "yes"
		}
		fmt.Fprintf(out, "| %s | %.2f | %.2f | %.2f | %s %g | %s |\n", t.what, t.ours, t.against, t.ours/t.against, relation, t.bound, verdict)
	}
	fmt.Fprintf(out, "\n%d of %d targets met\n", met, len(targets))
}

package main

import (
	"fmt"
	"slices"
	"strings"
)

// report is Markdown: what ran, every figure, and the targets. Its last line says how many of those are met.
func (all figures) report() string {
	var out strings.Builder
	all.printContenders(&out)
	all.printFigures(&out)
	printOutcomes(&out, all.outcomes())
	return out.String()
}

func (all figures) printContenders(out *strings.Builder) {
	out.WriteString("| System | Version and engine |\n|---|---|\n")
	var seen []contender
	for _, f := range all {
		if !slices.Contains(seen, f.contender) {
			seen = append(seen, f.contender)
			fmt.Fprintf(out, "| %s | %s |\n", f.System, f.Engine)
		}
	}
}

func (all figures) printFigures(out *strings.Builder) {
	out.WriteString("\n| Subject | System | p50 | p99 | Calls |\n|---|---|--:|--:|--:|\n")
	first := func(f figure) int {
		return slices.IndexFunc(all, func(g figure) bool { return g.Subject == f.Subject })
	}
	for _, f := range slices.SortedStableFunc(slices.Values(all), func(a, b figure) int { return first(a) - first(b) }) {
		calls := ""
		if f.Calls > 0 {
			calls = fmt.Sprint(f.Calls)
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s |\n", f.Subject, f.System, bound(f.Over, cell(f.Value, f.Unit)), cell(f.P99, f.Unit), calls)
	}
}

func printOutcomes(out *strings.Builder, outcomes []outcome) {
	out.WriteString("\n| Target | gfqlc | Peer | Its figure | Lead | Wanted | |\n|---|--:|---|--:|--:|--:|---|\n")
	count, mixed := 0, false
	for _, o := range outcomes {
		verdict, against := string(o.verdict), string(o.theirs)
		if o.mixed {
			verdict, mixed = verdict+" †", true
		}
		if o.budget > 0 {
			against = "a budget"
		}
		if o.verdict == met {
			count++
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %.3g | %s |\n",
			o.name, bound(o.oursOver, cell(o.ourFigure, o.unit)), against, bound(o.theirsOver, cell(o.theirFigure, o.unit)),
			bound(o.theirsOver, cell(o.achieved, "")), o.lead, verdict)
	}
	out.WriteString("\nA lead is the peer's time over gfqlc's, or gfqlc's rate over the peer's.\n")
	if mixed {
		out.WriteString("† The two figures come from different runs.\n")
	}
	fmt.Fprintf(out, "\n%d of %d targets met\n", count, len(outcomes))
}

// bound marks a cell that is only a lower bound.
func bound(over bool, text string) string {
	if over && text != "" {
		return "over " + text
	}
	return text
}

// cell is empty for a figure that is missing.
func cell(x float64, u unit) string {
	if x == 0 {
		return ""
	}
	return strings.TrimSpace(number(x) + " " + string(u))
}

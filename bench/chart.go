package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const chartWidth, barsLeft, barsRight, barsTop, rowHeight = 960, 430, 900, 64, 18

// chart draws each target that ran as a bar from parity to its lead, on a logarithmic axis, with a mark at the lead wanted.
func (all figures) chart() string {
	outcomes := slices.DeleteFunc(all.outcomes(), func(o outcome) bool { return o.achieved == 0 })
	least, most := -1.0, 1.0
	for _, o := range outcomes {
		least = min(least, math.Floor(math.Log10(min(o.achieved, o.lead))))
		most = max(most, math.Ceil(math.Log10(max(o.achieved, o.lead))))
	}
	x := func(lead float64) float64 {
		return barsLeft + (barsRight-barsLeft)*(math.Log10(lead)-least)/(most-least)
	}
	bottom := barsTop + rowHeight*len(outcomes)

	var out strings.Builder
	text := func(x float64, y int, anchor, content string) {
		fmt.Fprintf(&out, `<text x="%.1f" y="%d" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(content))
	}
	rectangle := func(from, to float64, y, height int, colour string) {
		fmt.Fprintf(&out, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", min(from, to), y, math.Abs(to-from), height, colour)
	}
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", chartWidth, bottom+12)
	rectangle(0, chartWidth, 0, bottom+12, "#fff")
	text(12, 20, "start", "How many times gfqlc leads each peer. A black mark is the target: blue bars meet it, and orange ones miss it.")
	if i := slices.IndexFunc(all, func(f figure) bool { return f.System == onGPU }); i >= 0 {
		text(12, 38, "start", all[i].Engine)
	}
	for power := least; power <= most; power++ {
		lead := math.Pow(10, power)
		rectangle(x(lead)-0.5, x(lead)+0.5, barsTop-4, bottom-barsTop+4, "#ccc")
		text(x(lead), barsTop-8, "middle", fmt.Sprintf("%g×", lead))
	}
	colours := map[verdict]string{met: "#2b7bba", missed: "#e08214", scaled: "#999"}
	for i, o := range outcomes {
		y, label := barsTop+rowHeight*i, o.name
		if o.theirs != "" {
			label += " (" + string(o.theirs) + ")"
		}
		text(barsLeft-10, y+13, "end", label)
		rectangle(x(1), x(o.achieved), y+3, rowHeight-6, colours[o.verdict])
		rectangle(x(o.lead)-1, x(o.lead)+1, y+1, rowHeight-2, "#000")
		text(chartWidth-8, y+13, "end", number(o.achieved))
	}
	return out.String() + "</svg>\n"
}

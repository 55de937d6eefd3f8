package task

import (
	"fmt"
	"strings"
)

// notation formats the parts of a diagram.
type notation struct {
	// open has a verb for the loop's ID.
	open, close string
	// shapes has, for each kind of node, verbs for its ID and its text.
	shapes [loopNode + 1]string
	// escape takes lines, which hold text from the query.
	escape *strings.Replacer
}

func (n *notation) nodes(out *strings.Builder, nodes []*node, indent string) {
	for _, each := range nodes {
		shape := fmt.Sprintf(n.shapes[each.kind], each.id, n.escape.Replace(strings.Join(each.lines, "\n")))
		if each.kind != loopNode {
			fmt.Fprintln(out, indent+shape)
			continue
		}
		fmt.Fprintln(out, indent+fmt.Sprintf(n.open, each.id))
		fmt.Fprintln(out, indent+"  "+shape)
		n.nodes(out, each.body, indent+"  ")
		fmt.Fprintln(out, indent+n.close)
	}
}

var dot = notation{
	open: "subgraph cluster_%s {", close: "}",
	shapes: [...]string{
		taskNode: `%s [shape=box, label="%s\l"];`,
		doNode:   `%s [shape=box, style=rounded, label="%s"];`,
		exitNode: `%s [shape=hexagon, label="%s"];`,
		loopNode: `%s [shape=ellipse, label="%s"];`,
	},
	escape: strings.NewReplacer("\n", `\l`, `\`, `\\`, `"`, `\"`, "&", "&amp;"),
}

// Dot draws the steps and what each waits for, in the language of Graphviz.
func (s Schedule) Dot() string {
	var out strings.Builder
	d := newDiagram(s)
	out.WriteString("digraph tasks {\n")
	dot.nodes(&out, d.nodes, "  ")
	for _, a := range d.arrows {
		var attributes []string
		if a.label != "" {
			attributes = append(attributes, "label="+a.label)
		}
		if a.back {
			attributes = append(attributes, "style=dashed", "constraint=false")
		}
		fmt.Fprintf(&out, "  %s -> %s", a.from.id, a.to.id)
		if attributes != nil {
			fmt.Fprintf(&out, " [%s]", strings.Join(attributes, ", "))
		}
		out.WriteString(";\n")
	}
	out.WriteString("}\n")
	return out.String()
}

var mermaid = notation{
	open: `subgraph loop_%s [" "]`, close: "end",
	shapes: [...]string{taskNode: `%s["%s"]`, doNode: `%s("%s")`, exitNode: `%s{{"%s"}}`, loopNode: `%s(["%s"])`},
	escape: mermaidEscapes(),
}

// mermaidEscapes covers what Mermaid reads even between quotes: HTML, Markdown, formulas, directives and icons.
func mermaidEscapes() *strings.Replacer {
	pairs := []string{"\n", "<br>"}
	for _, r := range "\"#&<>`*\\$%:" {
		pairs = append(pairs, string(r), fmt.Sprintf("#%d;", r))
	}
	return strings.NewReplacer(pairs...)
}

// Mermaid is [Schedule.Dot] as a Mermaid flowchart.
func (s Schedule) Mermaid() string {
	var out strings.Builder
	d := newDiagram(s)
	out.WriteString("flowchart TD\n")
	mermaid.nodes(&out, d.nodes, "  ")
	for _, a := range d.arrows {
		link := "-->"
		if a.back {
			link = "-.->"
		}
		if a.label != "" {
			link += "|" + a.label + "|"
		}
		fmt.Fprintf(&out, "  %s %s %s\n", a.from.id, link, a.to.id)
	}
	return out.String()
}

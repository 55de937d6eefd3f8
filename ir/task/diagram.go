package task

import (
	"fmt"
	"slices"
	"strings"
)

// A diagram is a schedule as nodes and arrows, in no notation yet.
type diagram struct {
	nodes  []*node
	arrows []arrow
	count  int
	// yielded holds the arrows from yields whose consumer is not drawn yet.
	yielded map[*Loop][]tail
}

type nodeKind uint8

const (
	taskNode nodeKind = iota
	doNode
	exitNode
	loopNode
)

type node struct {
	id    string
	kind  nodeKind
	lines []string
	// body holds the nodes of a loop, which itself stands for the start of a round.
	body []*node
}

// A tail is an arrow that does not yet point anywhere.
type tail struct {
	from  *node
	label string
}

type arrow struct {
	tail
	to *node
	// back is set from the end of a round to its start.
	back bool
}

func newDiagram(s Schedule) *diagram {
	d := &diagram{yielded: map[*Loop][]tail{}}
	d.nodes, _, _ = d.sequence(s, nil)
	return d
}

func (d *diagram) node(kind nodeKind, title, comment string) *node {
	d.count++
	lines := strings.FieldsFunc(title+"\n"+comment, func(r rune) bool { return r == '\n' || r == '\r' })
	return &node{id: fmt.Sprint("n", d.count), kind: kind, lines: lines}
}

func (d *diagram) join(tails []tail, to *node, back bool) {
	for _, t := range tails {
		d.arrows = append(d.arrows, arrow{t, to, back})
	}
}

// sequence draws stages that follow the tails before. It returns the tails at their end, and those of their exits.
func (d *diagram) sequence(s Schedule, before []tail) (nodes []*node, after, exits []tail) {
	for len(s) > 0 {
		st := s[0]
		s = s[1:]
		switch {
		case st.exit != nil:
			n := d.node(exitNode, st.exit.jump(), "")
			d.join(before, n, false)
			if nodes, before = append(nodes, n), []tail{{n, "no"}}; st.exit.yields != nil {
				d.yielded[st.exit.yields] = append(d.yielded[st.exit.yields], tail{n, "yes"})
			} else {
				exits = append(exits, tail{n, "yes"})
			}
		case st.consumes != nil:
			before = append(before, d.yielded[st.consumes]...)
		case st.loop != nil:
			n := d.node(loopNode, "loop "+st.loop.name, "")
			d.join(before, n, false)
			var ends []tail
			n.body, ends, before = d.sequence(st.body, []tail{{from: n}})
			if nodes = append(nodes, n); st.loop.loop.once {
				before = append(before, ends...)
			} else {
				d.join(ends, n, true)
			}
		default:
			steps := slices.Clone(st.wave)
			for ; len(s) > 0 && s[0].wave != nil; s = s[1:] {
				steps = append(steps, s[0].wave...)
			}
			var drawn []*node
			drawn, before = d.waves(steps, before)
			nodes = append(nodes, drawn...)
		}
	}
	return nodes, before, exits
}

// waves draws steps with no loop or exit among them. It leaves out each dependency that others imply.
func (d *diagram) waves(steps []*step, before []tail) (nodes []*node, after []tail) {
	// waits[i][j] says that step i comes after step j, directly or not.
	waits := make([][]bool, len(steps))
	awaited := make([]bool, len(steps))
	for i, s := range steps {
		if s.run != nil {
			nodes = append(nodes, d.node(taskNode, s.name, s.comment))
		} else {
			nodes = append(nodes, d.node(doNode, "do "+s.name, ""))
		}
		waits[i] = make([]bool, i)
		var direct []tail
		for j := i - 1; j >= 0; j-- {
			if waits[i][j] || !s.dependsOn(steps[j]) {
				continue
			}
			direct = append(direct, tail{from: nodes[j]})
			waits[i][j], awaited[j] = true, true
			for k, implied := range waits[j] {
				waits[i][k] = waits[i][k] || implied
			}
		}
		if direct == nil {
			direct = before
		}
		d.join(direct, nodes[i], false)
	}
	for i, n := range nodes {
		if !awaited[i] {
			after = append(after, tail{from: n})
		}
	}
	return nodes, after
}

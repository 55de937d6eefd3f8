package task_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

func scheduleOf(t *testing.T, steps func(sketch)) task.Schedule {
	return kerneltest.Build(t, 0, func(g *task.Graph) {
		steps(sketch{g, map[rune]task.Var{'x': g.NewVar("x"), 'y': g.NewVar("y")}})
	}).Schedule
}

func (s sketch) exit(name string) { s.ExitIf(name, func() kernel.Bool { return s.B.Bool(true) }) }

func TestArrows(t *testing.T) {
	cases := []struct {
		name, want string
		steps      func(s sketch)
	}{
		{"independent", "", func(s sketch) { s.task("a", "", "x"); s.task("b", "", "y") }},
		{"an implied dependency", "a --> b, b --> c", func(s sketch) {
			s.task("a", "", "x")
			s.task("b", "x", "y")
			s.task("c", "xy", "")
		}},
		{"a fork and a join", "a --> b, a --> c, c --> d, b --> d", func(s sketch) {
			s.Do("a", func() { s.access("", "x") })
			s.task("b", "x", "")
			s.task("c", "x", "")
			s.task("d", "", "x")
		}},
		{"a loop waits for all", "a --> l, b --> l, l --> e, e -->|no| c, e -->|no| d, c -.-> l, d -.-> l, e -->|yes| f", func(s sketch) {
			s.task("a", "", "")
			s.task("b", "", "")
			s.Loop("l", func() { s.exit("e"); s.task("c", "", ""); s.task("d", "", "") })
			s.task("f", "", "")
		}},
		{"an exit leaves the inner loop", "l --> e, e -->|no| m, m --> f, f -.->|no| m, f -.->|yes| l, e -->|yes| a", func(s sketch) {
			s.Loop("l", func() { s.exit("e"); s.Loop("m", func() { s.exit("f") }) })
			s.task("a", "", "")
		}},
		{"steps that may be skipped lead on, not back", "e --> s, s -->|no| b, s -->|yes| c, b --> c", func(s sketch) {
			s.Unless("s", func() kernel.Bool { return s.B.Bool(true) }, func() { s.task("b", "", "") })
			s.task("c", "", "")
		}},
	}
	node, arrow := regexp.MustCompile(`(n\d+)[[({]+".*(.)"`), regexp.MustCompile(`(n\d+)( \S+ )(n\d+)`)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			chart, names := scheduleOf(t, c.steps).Mermaid(), map[string]string{}
			for _, m := range node.FindAllStringSubmatch(chart, -1) {
				names[m[1]] = m[2]
			}
			var arrows []string
			for _, m := range arrow.FindAllStringSubmatch(chart, -1) {
				arrows = append(arrows, names[m[1]]+m[2]+names[m[3]])
			}
			if got := strings.Join(arrows, ", "); got != c.want || len(names) < 2 {
				t.Errorf("got %q, want %q, in\n%s", got, c.want, chart)
			}
		})
	}
}

func TestNotations(t *testing.T) {
	schedule := scheduleOf(t, func(s sketch) {
		s.Do(`a#0 < "\&"`, func() {})
		s.Loop("on", func() {
			s.Add(task.Task{Name: "b", Comment: "one\ntwo\n", Body: func(*task.Warp) {}, Prepare: func() kernel.U64 { return s.B.U64(1) }})
			s.exit("done")
		})
	})
	const dot = `digraph tasks {
  n1 [shape=box, style=rounded, label="do a#0 < \"\\&amp;\""];
  subgraph cluster_n2 {
    n2 [shape=ellipse, label="loop on"];
    n3 [shape=box, label="task0_b\lone\ltwo\l"];
    n4 [shape=hexagon, label="exit if done"];
  }
  n1 -> n2;
  n2 -> n3;
  n3 -> n4;
  n4 -> n2 [label=no, style=dashed, constraint=false];
}
`
	const mermaid = `flowchart TD
  n1("do a#35;0 #60; #34;#92;#38;#34;")
  subgraph loop_n2 [" "]
    n2(["loop on"])
    n3["task0_b<br>one<br>two"]
    n4{{"exit if done"}}
  end
  n1 --> n2
  n2 --> n3
  n3 --> n4
  n4 -.->|no| n2
`
	if diff := cmp.Diff(dot+mermaid, schedule.Dot()+schedule.Mermaid()); diff != "" {
		t.Error(diff)
	}
}

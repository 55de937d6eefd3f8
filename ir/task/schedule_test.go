package task_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// sketch appends steps that do nothing but name the words which they read and write, a letter for each.
type sketch struct {
	*task.Graph
	vars map[rune]task.Var
}

func (s sketch) access(reads, writes string) {
	for _, name := range reads {
		s.vars[name].Get()
	}
	for _, name := range writes {
		s.vars[name].Touch()
	}
}

func (s sketch) task(name, reads, writes string) {
	s.Add(task.Task{Name: name, Body: func(*task.Warp) { s.access(reads, writes) }, Prepare: func() kernel.U64 { return s.B.U64(1) }})
}

func TestWaves(t *testing.T) {
	cases := []struct {
		name, want string
		steps      func(s sketch)
	}{
		{"independent", "a | b", func(s sketch) { s.task("a", "", "x"); s.task("b", "", "y") }},
		{"two readers", "a | b", func(s sketch) { s.task("a", "x", ""); s.task("b", "x", "") }},
		{"a read after a write", "a b", func(s sketch) { s.task("a", "", "x"); s.task("b", "x", "") }},
		{"a write after a read", "a b", func(s sketch) { s.task("a", "x", ""); s.task("b", "", "x") }},
		{"two writers", "a b", func(s sketch) { s.task("a", "", "x"); s.task("b", "", "x") }},
		{"an unordered word", "a | b", func(s sketch) { s.task("a", "", "u"); s.task("b", "u", "u") }},
		{"two chains", "a | c b | d", func(s sketch) {
			s.task("a", "", "x")
			s.task("b", "x", "")
			s.task("c", "", "y")
			s.task("d", "y", "")
		}},
		{"sequential code needs no wave of its own", "a do set | b", func(s sketch) {
			s.task("a", "", "y")
			s.Do("set", func() { s.access("", "x") })
			s.task("b", "x", "")
		}},
		{"a full queue", "a | b | c | d e | f", func(s sketch) {
			for _, name := range "abcdef" {
				s.task(string(name), "", "")
			}
		}},
		{"nothing crosses a loop or an exit", "a loop on b exit if done c | d e", func(s sketch) {
			s.task("a", "", "")
			s.Loop("on", func() {
				s.task("b", "", "")
				s.ExitIf("done", func() kernel.Bool { return s.B.Bool(true) })
				s.task("c", "", "")
				s.task("d", "", "")
			})
			s.task("e", "", "")
		}},
	}
	numbering := regexp.MustCompile(`task\d+_`)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			program := kerneltest.Build(t, 0, func(g *task.Graph) {
				c.steps(sketch{g, map[rune]task.Var{'x': g.NewVar("x"), 'y': g.NewVar("y"), 'u': g.NewUnorderedVar("u")}})
			})
			if got := strings.Join(strings.Fields(numbering.ReplaceAllString(program.Schedule.String(), "")), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

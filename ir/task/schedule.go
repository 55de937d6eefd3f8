package task

import (
	"fmt"
	"strings"
)

// maxWidth is the number of tasks that can be in the queue at once.
const maxWidth = 4

// Schedule is the order in which the coordinator takes the steps.
type Schedule []stage

// A stage is a wave of steps that start together, the exit of a loop, or a loop.
type stage struct {
	// wave keeps program order. No step in it depends on a task in it.
	wave []*step
	exit *step
	loop *step
	// consumes is set where the yields of a loop arrive.
	consumes *Loop
	body     Schedule
}

func (s stage) tasks() []*step {
	var tasks []*step
	for _, st := range s.wave {
		if st.run != nil {
			tasks = append(tasks, st)
		}
	}
	return tasks
}

// arrange puts each step into the earliest wave that its dependencies allow. Nothing moves across a loop or an exit.
func arrange(steps []*step) []stage {
	var stages []stage
	barrier := 0
	for _, s := range steps {
		switch {
		case s.exit != nil:
			stages = append(stages, stage{exit: s})
			barrier = len(stages)
		case s.consumes != nil:
			stages = append(stages, stage{consumes: s.consumes})
			barrier = len(stages)
		case s.loop != nil:
			stages = append(stages, stage{loop: s, body: arrange(s.loop.body)})
			barrier = len(stages)
		default:
			at := earliest(s, stages, barrier)
			if at == len(stages) {
				stages = append(stages, stage{})
			}
			stages[at].wave = append(stages[at].wave, s)
		}
	}
	return stages
}

func earliest(s *step, stages []stage, barrier int) int {
	at := barrier
	for i := barrier; i < len(stages); i++ {
		for _, earlier := range stages[i].wave {
			switch {
			case !s.dependsOn(earlier):
			case earlier.run != nil:
				at = i + 1
			default:
				at = max(at, i)
			}
		}
	}
	for s.run != nil && at < len(stages) && len(stages[at].tasks()) == maxWidth {
		at++
	}
	return at
}

func (s *step) dependsOn(earlier *step) bool {
	for v := range earlier.writes {
		if s.reads[v] || s.writes[v] {
			return true
		}
	}
	for v := range s.writes {
		if earlier.reads[v] {
			return true
		}
	}
	return false
}

// width returns the most tasks in any wave, and at least one.
func (s Schedule) width() int {
	width := 1
	for _, st := range s {
		width = max(width, len(st.tasks()), st.body.width())
	}
	return width
}

// String lists the steps. Tasks marked "|" run at the same time as the task above them.
func (s Schedule) String() string {
	var out strings.Builder
	s.print(&out, "")
	return out.String()
}

func (s Schedule) print(out *strings.Builder, indent string) {
	for _, st := range s {
		switch {
		case st.exit != nil:
			fmt.Fprintf(out, "%s  %s\n", indent, st.exit.jump())
		case st.consumes != nil:
			fmt.Fprintf(out, "%s  take what is yielded\n", indent)
		case st.loop != nil:
			fmt.Fprintf(out, "%s  loop %s\n", indent, st.loop.name)
			st.body.print(out, indent+"    ")
		}
		mark := " "
		for _, step := range st.wave {
			if step.run == nil {
				fmt.Fprintf(out, "%s  do %s\n", indent, step.name)
				continue
			}
			fmt.Fprintf(out, "%s%s %s\n", indent, mark, step.name)
			for line := range strings.Lines(step.comment) {
				fmt.Fprintf(out, "%s      %s\n", indent, strings.TrimRight(line, "\n"))
			}
			mark = "|"
		}
	}
}

// jump describes a step with an exit.
func (s *step) jump() string {
	if s.yields != nil {
		return "yield if " + s.name
	}
	return "exit if " + s.name
}

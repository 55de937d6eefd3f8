package gfqlc

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gfqlc/gfqlc/ir/lower"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Profile is where the time of one call went, by the device's own clock.
type Profile struct {
	// Total is the coordinator's time from its first instruction to its last, so it leaves out the launch.
	Total time.Duration
	// Coordinator is the part of that in its sequential code, which includes the steps that have only one row.
	Coordinator time.Duration
	// Tasks has every task of the kernel, in order. Tasks of one wave overlap in time.
	Tasks []TaskProfile

	events []abi.Event
}

// TaskProfile is the work of one task, summed over its runs.
type TaskProfile struct {
	// Name is that of its function in the PTX.
	Name string
	// Steps says what it does with each row, in order.
	Steps []string
	// Source is the position of the text that it stands for, or "".
	Source string
	// Runs is 0 for a task that had no items, and can be above 1 in a loop. Posted counts the runs that were shared
	// with the workers.
	Runs, Posted int
	// RowsIn is null for a task that does not go through rows, and RowsOut for one that passes none on.
	RowsIn, RowsOut runtime.Null[int64]
	// Time runs, for each run, from the first block's start to the last one's end.
	Time time.Duration
}

// Profile is [Query.Call] with a second kernel, which logs what each block does. The first use compiles it. It is
// always launched, even on a device in resident mode.
func (q *Query) Profile(ctx context.Context, graph *runtime.Graph, args map[string]runtime.Value) (*runtime.Result, *Profile, error) {
	values, err := q.positional(args)
	if err != nil {
		return nil, nil, err
	}
	profiled, err := q.profiled()
	if err != nil {
		return nil, nil, err
	}
	result, err := graph.Call(ctx, profiled.callable, values...)
	if err != nil {
		return nil, nil, err
	}
	return result, newProfile(profiled.tasks, result.Events()), nil
}

// profiled is a query's kernel with a log.
type profiled struct {
	callable *runtime.Query
	tasks    []task.Info
}

func (q *Query) compileProfiled(plain *compiled) (*profiled, error) {
	lowered, err := lower.Profiled(plain.plan)
	if err != nil {
		return nil, err
	}
	return &profiled{newCallable(q.checked, newCompiled(q.checked, plain.planning, plain.plan, lowered)), lowered.Tasks}, nil
}

func newProfile(tasks []task.Info, events []abi.Event) *Profile {
	p := &Profile{Tasks: make([]TaskProfile, len(tasks)), events: events}
	for i, info := range tasks {
		t := &p.Tasks[i]
		t.Name, t.Steps = info.Name, strings.Split(info.Comment, "\n")
		t.RowsIn.Valid, t.RowsOut.Valid = info.CountsIn, info.CountsOut
		if info.Text.File != nil {
			t.Source = info.Text.String()
		}
	}
	type run struct{ task, wave uint32 }
	runs := map[run]abi.Event{}
	for _, e := range events {
		switch e.Kind {
		case abi.EventCoordinator:
			p.Total = duration(e)
		case abi.EventAdvance:
			p.Coordinator += duration(e)
		case abi.EventSolo, abi.EventChunk:
			p.Tasks[e.Task].RowsIn.V += int64(e.In)
			p.Tasks[e.Task].RowsOut.V += int64(e.Out)
			if earlier, ok := runs[run{e.Task, e.Wave}]; ok {
				e.Start, e.End = min(e.Start, earlier.Start), max(e.End, earlier.End)
			}
			runs[run{e.Task, e.Wave}] = e
		case abi.EventWorker, abi.EventWait:
		}
	}
	for _, e := range runs {
		t := &p.Tasks[e.Task]
		t.Runs++
		t.Time += duration(e)
		if e.Kind == abi.EventChunk {
			t.Posted++
		}
	}
	return p
}

func duration(e abi.Event) time.Duration { return time.Duration(e.End - e.Start) }

// String returns a table for people, whose form may change. It leaves out the tasks that did not run.
func (p *Profile) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "µs\trows in\trows out\truns\tposted\t  task")
	count := func(n runtime.Null[int64]) string {
		if !n.Valid {
			return "-"
		}
		return fmt.Sprint(n.V)
	}
	for _, t := range p.Tasks {
		if t.Runs == 0 {
			continue
		}
		fmt.Fprintf(table, "%.1f\t%s\t%s\t%d\t%d\t  %s\n", micros(t.Time), count(t.RowsIn), count(t.RowsOut), t.Runs, t.Posted, t.Name)
		for _, step := range t.Steps {
			fmt.Fprintf(table, "\t\t\t\t\t    %s\n", step)
		}
	}
	fmt.Fprintf(table, "%.1f\t\t\t\t\t  the coordinator's own steps\n", micros(p.Coordinator))
	fmt.Fprintf(table, "%.1f\t\t\t\t\t  the whole kernel\n", micros(p.Total))
	_ = table.Flush() // a strings.Builder does not fail
	return out.String()
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// Package pipeline generates the loops that move rows, and knows nothing of what a step computes. It is the compiler's own
// and no API.
//
// A [Row] is one lane's variables, in registers. A [Stream] is a source of numbered items, and the stages that make each
// item a row or drop it. A stream generates no code until [Builder.Run] ends it in a [Sink]; all of it then becomes one task.
// In MATCH (p:Person) WHERE p.age > 30 RETURN p.name, the source is the table, the test is a stage, and the sink writes names.
//
// The rest of the package takes rows from one task to the next:
//   - A [Spread] repeats a row, say for each edge of its node.
//   - [Stored] holds rows in a buffer, and [Keyed] in a hash table.
//   - A window is the part of a stream that fits in memory. A [Loop] runs the later tasks once for each window, up to a
//     [Gatherer], whose state outlasts the windows.
//   - An [Origin] is the stored rows that a subquery, or each parameter set of a [Batch], starts from.
//   - [Bounds] and a [Quota] let a stream stop once a limit is met.
package pipeline

import (
	"cmp"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Builder appends the pipelines of one query to its task graph.
type Builder struct {
	*value.Env
	Plan  *physical.Plan
	Arena *device.Arena
	// input stands for the objects that parameters refer to, so that their readers wait until they are copied.
	input task.Var
	// Loops lists the open loops over windows, the innermost last. A step that gathers rows closes those from Floor on.
	Loops []*Loop
	Floor int
	// Bounds holds those of the slices outside any origin, and Quotas the counts of the steps that stop within one.
	Bounds map[*logical.Slice]Bounds
	Quotas map[*physical.Step]*Quota
	// Batch is nil unless the query runs for many sets of parameters at once.
	Batch *Batch
	// Marks and Light are those of the abi.Descriptor.
	Marks int
	Light bool
	// serial numbers hidden variables, from below zero, and routines.
	serial int
}

// New returns the Builder for a plan.
func New(env *value.Env, p *physical.Plan) *Builder {
	return &Builder{
		Env: env, Plan: p, Arena: device.NewArena(env.G), input: env.G.NewVar("input"),
		Bounds: map[*logical.Slice]Bounds{}, Quotas: map[*physical.Step]*Quota{},
	}
}

// Blame names what the next steps are part of, for the error when memory runs out in one.
func (l *Builder) Blame(name string, text source.Span) {
	l.G.Site = task.Site{Name: name, Text: cmp.Or(text, l.Plan.Query.Span), InWindow: inWindow(l.Loops)}
}

// Hidden returns a variable of lowering's own.
func (l *Builder) Hidden(name string) *typed.Var {
	return &typed.Var{ID: -l.NextSerial(), Name: name}
}

// NextSerial returns a number that no other hidden variable or routine has.
func (l *Builder) NextSerial() int {
	l.serial++
	return l.serial
}

// Begin starts the code of an operator: faults and profilers now point to its text, which a comment quotes. Without
// a note, the code goes on with the operator before.
func (l *Builder) Begin(note string, text source.Span) {
	l.B.Source = text
	if note != "" {
		l.B.Comment("%s\n  %s", Brief(note), task.Quote(text))
	}
}

// Brief cuts a note that prints a long list.
func Brief(note string) string {
	const longest = 300
	if len(note) <= longest {
		return note
	}
	return strings.ToValidUTF8(note[:longest], "") + "..."
}

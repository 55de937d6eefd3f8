package pipeline

import (
	"cmp"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Stream is a pipeline that has no end yet: a source of items, and the stages that make each a row or drop it.
type Stream struct {
	// Size is the number of items, in the coordinator.
	Size func() kernel.U64
	// First, which may be nil, is the number of the first of them. A task can read it too.
	First func() kernel.U64
	// A source has either At, which opens any item, or rounds, which runs through a warp's range.
	At     func(r *Row, item kernel.U32)
	rounds func(p *Pipe, body func(open func(*Row), live kernel.Bool, loop *kernel.Label))

	source part
	stages []stage
	// Sparse is set if items may be dropped. Otherwise the item numbers are those of the rows.
	Sparse bool
	// Unit is set if the source is one empty row.
	Unit bool
	// RowEach is set if the source has an item for each of the innermost origin's rows, in their order.
	RowEach bool
	// Held is set if the source's items take memory already, or are one node's edges, so that as much again needs no
	// windows. If they are the nodes of some tables, Scans is set too: their edges are worth windows.
	Held, Scans bool
	// Vast is physical.Step.Vast, and Until the step that can have enough of these rows.
	Vast  bool
	Until *physical.Step
	// Enough, if set, holds in the coordinator once the stages would drop all further rows of the innermost origin's.
	Enough func() kernel.Bool
	Cost   int
	// Origins lists the rows that this stream extends, the innermost last.
	Origins []Origin
}

// OpenNothing is the At of a source whose items are only numbers.
func OpenNothing(*Row, kernel.U32) {}

// A part of a pipeline is its source or a stage.
type part struct {
	// note, which may be empty, describes it in comments.
	note string
	// text is what it serves. That is zero until the step that added it is lowered.
	text source.Span
}

type stage struct {
	part
	run func(*Row)
}

// An Origin is stored rows that nested steps start from. Those carry only a row's number, in Variable.
type Origin struct {
	Variable *typed.Var
	Rows     *Stored
	// Guard, if set, is false in the rows that the steps must not run for.
	Guard *typed.Var
	// Total, if set, is the last step, which gives a value to each of the rows.
	Total *physical.Step
}

// Origin returns the innermost one, or nil.
func (s Stream) Origin() *Origin {
	if len(s.Origins) == 0 {
		return nil
	}
	return &s.Origins[len(s.Origins)-1]
}

// Unit returns the stream of one empty row.
func (l *Builder) Unit() Stream {
	return Stream{Size: func() kernel.U64 { return l.B.U64(1) }, At: OpenNothing, Unit: true}
}

// IsUnit reports whether the stream is still one empty row.
func (s Stream) IsUnit() bool { return s.Unit && len(s.stages) == 0 }

// From returns a stream with a new source and the same origins.
func (s Stream) From(note string, size func() kernel.U64, at func(r *Row, item kernel.U32)) Stream {
	return Stream{Size: size, At: at, source: part{note: note}, Origins: s.Origins, Held: true}
}

// Then appends a stage.
func (s Stream) Then(note string, keepsAll bool, run func(*Row)) Stream {
	s.stages, s.Sparse = append(slices.Clip(s.stages), stage{part{note: note}, run}), s.Sparse || !keepsAll
	return s
}

// Before puts a stage that drops no row ahead of the others.
func (s Stream) Before(run func(*Row)) Stream {
	s.stages = slices.Insert(slices.Clone(s.stages), 0, stage{run: run})
	return s
}

// Serving gives a text to the parts that have none. Their code is generated only with their task.
func (s Stream) Serving(text source.Span) Stream {
	s.source.text, s.stages = cmp.Or(s.source.text, text), slices.Clone(s.stages)
	for i := range s.stages {
		s.stages[i].text = cmp.Or(s.stages[i].text, text)
	}
	return s
}

// notes describes the stream, and last its end.
func (s Stream) notes(end string) []string {
	notes := []string{s.source.note}
	for _, stage := range s.stages {
		notes = append(notes, stage.note)
	}
	return slices.DeleteFunc(logical.Each(append(notes, end), Brief), func(note string) bool { return note == "" })
}

// Pass generates the stages.
func (l *Builder) Pass(r *Row, s Stream) {
	for _, stage := range s.Serving(l.B.Source).stages {
		l.Begin(stage.note, stage.text)
		stage.run(r)
	}
}

// LoopCost is the work that a loop within one lane is taken to be, in ordinary rows.
const LoopCost = 8

// Weighing raises the cost of the stream's items if a step loops.
func (s Stream) Weighing(step *physical.Step) Stream {
	if step.Loops() {
		s.Cost = LoopCost
	}
	return s
}

// own returns the variables to store for the rest of the stream to have those in live.
func (s Stream) own(r *Row, live logical.Vars) []*typed.Var {
	if o := s.Origin(); o != nil {
		live = live.With(o.Variable)
	}
	return slices.DeleteFunc(slices.Clone(live), func(v *typed.Var) bool {
		_, defined := r.values[v]
		return !defined || r.inherited.Has(v)
	})
}

// Inherit adds what the origins supply to a row that has the innermost one's number.
func (l *Builder) Inherit(r *Row, origins []Origin) {
	for _, o := range slices.Backward(origins) {
		o.Rows.Load(r, r.Number(o.Variable))
		r.inherited = r.inherited.With(o.Rows.vars...)
	}
	if l.Batch != nil && len(origins) > 0 {
		l.Batch.enter(r, origins[0])
	}
}

// Admit drops a row that the origin's guard rules out.
func (o Origin) Admit(r *Row) {
	if o.Guard != nil {
		r.Drop.BreakUnless(r.Get(o.Guard).IsTrue())
	}
}

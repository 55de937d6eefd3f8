package lower

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// row is one lane's row, in registers.
type row struct {
	values map[*typed.Var]value.Value
	// inherited marks the variables that an origin supplies, and which are therefore never stored.
	inherited logical.Vars
	// item is the row's number in the source of its stream.
	item kernel.U32
	// drop discards the row.
	drop *kernel.Label
	// pipe is the task that the row is in. It is nil in the coordinator.
	pipe *pipe
}

func newRow(drop *kernel.Label) *row {
	return &row{values: map[*typed.Var]value.Value{}, drop: drop}
}

func (r *row) get(v *typed.Var) value.Value {
	x, ok := r.values[v]
	if !ok {
		panic("lower: " + v.String() + " has no value")
	}
	return x
}

// set ignores a nil variable.
func (r *row) set(v *typed.Var, x value.Value) {
	if v != nil {
		r.values[v] = x
	}
}

func (r *row) setAll(vars []*typed.Var, values []value.Value) {
	for i, v := range vars {
		r.set(v, values[i])
	}
}

// number and setNumber are for hidden variables that hold 32 bits.
func (r *row) number(v *typed.Var) kernel.U32       { return r.get(v).Number() }
func (r *row) setNumber(v *typed.Var, n kernel.U32) { r.set(v, number(n)) }

// number disguises 32 bits as a value that is stored in as many.
func number(n kernel.U32) value.Value { return value.Element(abi.Of(abi.Node), n) }

func (r *row) all(vars []*typed.Var) []value.Value {
	values := make([]value.Value, len(vars))
	for i, v := range vars {
		values[i] = r.get(v)
	}
	return values
}

// fork returns a copy that is discarded elsewhere.
func (r *row) fork(drop *kernel.Label) *row {
	return &row{maps.Clone(r.values), r.inherited, r.item, drop, r.pipe}
}

// stream is a pipeline that has no end yet: a source of items, and the stages that make each a row or drop it.
type stream struct {
	// size is the number of items, in the coordinator.
	size func() kernel.U64
	// first, which may be nil, is the number of the first of them. A task can read it too.
	first func() kernel.U64
	// A source has either at, which opens any item, or rounds, which runs through a warp's range.
	at     func(r *row, item kernel.U32)
	rounds func(p *pipe, body func(open func(*row), live kernel.Bool, loop *kernel.Label))

	source part
	stages []stage
	// sparse is set if items may be dropped. Otherwise the item numbers are those of the rows.
	sparse bool
	// unit is set if the source is one empty row.
	unit bool
	// rowEach is set if the source has an item for each of the innermost origin's rows, in their order.
	rowEach bool
	// held is set if the source's items take memory already, or are one node's edges, so that as much again needs no
	// windows. If they are the nodes of some tables, scans is set too: their edges are worth windows.
	held, scans bool
	// vast is physical.Step.Vast, and until the step that can have enough of these rows.
	vast  bool
	until *physical.Step
	// enough, if set, holds in the coordinator once the stages would drop all further rows of the innermost origin's.
	enough func() kernel.Bool
	cost   int
	// origins lists the rows that this stream extends, the innermost last.
	origins []origin
}

// openNothing is the at of a source whose items are only numbers.
func openNothing(*row, kernel.U32) {}

// A part of a pipeline is its source or a stage.
type part struct {
	// note, which may be empty, describes it in comments.
	note string
	// text is what it serves. That is zero until the step that added it is lowered.
	text source.Span
}

type stage struct {
	part
	run func(*row)
}

// An origin is stored rows that nested steps start from. Those carry only a row's number, in variable.
type origin struct {
	variable *typed.Var
	rows     *stored
	// guard, if set, is false in the rows that the steps must not run for.
	guard *typed.Var
	// total, if set, is the last step, which gives a value to each of the rows.
	total *physical.Step
}

// origin returns the innermost one, or nil.
func (s stream) origin() *origin {
	if len(s.origins) == 0 {
		return nil
	}
	return &s.origins[len(s.origins)-1]
}

// unit returns the stream of one empty row.
func (l *lowerer) unit() stream {
	return stream{size: func() kernel.U64 { return l.B.U64(1) }, at: openNothing, unit: true}
}

func (s stream) isUnit() bool { return s.unit && len(s.stages) == 0 }

// from returns a stream with a new source and the same origins.
func (s stream) from(note string, size func() kernel.U64, at func(r *row, item kernel.U32)) stream {
	return stream{size: size, at: at, source: part{note: note}, origins: s.origins, held: true}
}

// then appends a stage.
func (s stream) then(note string, keepsAll bool, run func(*row)) stream {
	s.stages, s.sparse = append(slices.Clip(s.stages), stage{part{note: note}, run}), s.sparse || !keepsAll
	return s
}

// serving gives a text to the parts that have none. Their code is generated only with their task.
func (s stream) serving(text source.Span) stream {
	s.source.text, s.stages = cmp.Or(s.source.text, text), slices.Clone(s.stages)
	for i := range s.stages {
		s.stages[i].text = cmp.Or(s.stages[i].text, text)
	}
	return s
}

// notes describes the stream, and last its end.
func (s stream) notes(end string) []string {
	notes := []string{s.source.note}
	for _, stage := range s.stages {
		notes = append(notes, stage.note)
	}
	return slices.DeleteFunc(logical.Each(append(notes, end), brief), func(note string) bool { return note == "" })
}

// pass generates the stages.
func (l *lowerer) pass(r *row, s stream) {
	for _, stage := range s.serving(l.B.Source).stages {
		l.begin(stage.note, stage.text)
		stage.run(r)
	}
}

// loopCost is the work that a loop within one lane is taken to be, in ordinary rows.
const loopCost = 8

// weighing raises the cost of the stream's items if a step loops.
func (s stream) weighing(step *physical.Step) stream {
	if step.Loops() {
		s.cost = loopCost
	}
	return s
}

// own returns the variables to store for the rest of the stream to have those in live.
func (s stream) own(r *row, live logical.Vars) []*typed.Var {
	if o := s.origin(); o != nil {
		live = live.With(o.variable)
	}
	return slices.DeleteFunc(slices.Clone(live), func(v *typed.Var) bool {
		_, defined := r.values[v]
		return !defined || r.inherited.Has(v)
	})
}

// inherit adds what the origins supply to a row that has the innermost one's number.
func (l *lowerer) inherit(r *row, origins []origin) {
	for _, o := range slices.Backward(origins) {
		o.rows.load(r, r.number(o.variable))
		r.inherited = r.inherited.With(o.rows.vars...)
	}
	if l.batch != nil && len(origins) > 0 {
		l.batch.enter(r, origins[0])
	}
}

// pipe is a task's body while it is generated.
type pipe struct {
	*task.Warp
	lanes *value.Lanes
	// prologue is the place for variables that last through all rounds.
	prologue *kernel.Block
	// item is the lane's number in the source, and loop ends the rounds.
	item kernel.U32
	loop *kernel.Label
	// window is nil unless the task takes a window of the source.
	window *window
	// allocations is the Env's before the task.
	allocations int
}

// place is the lane's number among the items that the task takes.
func (p *pipe) place() kernel.U32 {
	if p.window == nil {
		return p.item
	}
	return p.item.Sub(p.window.first.U32())
}

// sink is the end of a pipeline.
type sink struct {
	name, note string
	// take runs in each lane that still has a row. put, which may be nil, then runs in the whole warp, with the
	// values that take returned.
	take func(p *pipe, r *row) []value.Value
	put  func(p *pipe, values []value.Value, live kernel.Bool)
	// The rest may be nil. flush runs after the last round, and setup is as for a task.
	flush func(p *pipe)
	setup func()
	// open and close run in the coordinator, before and after.
	open  func(items kernel.U64)
	close func()
	// most, which may be nil, lowers the number of items to take.
	most func(items kernel.U64) kernel.U64
	// cut, which may be nil, is called between the code of take and of put. It returns the window to take, or nil for
	// the whole source. It is told whether the rows make objects.
	cut func(allocates bool) *window
}

// run ends a stream, and appends its task.
func (l *lowerer) run(s stream, k sink) {
	var p *pipe
	var shift func(by func() kernel.U64)
	l.G.Add(task.Task{
		Name: k.name, Comment: strings.Join(s.notes(k.note), "\n"), Cost: s.cost, Finish: k.close,
		Body: func(w *task.Warp) {
			if k.cut != nil || s.first != nil {
				w, shift = w.Shiftable()
			}
			p = l.newPipe(w)
			if l.pump(p, s, k); k.flush != nil {
				k.flush(p)
			}
		},
		Setup: func() {
			if p.window != nil {
				p.window.open(s).allocations = p.allocations
			}
			if s.enough != nil {
				l.stopAt(s.enough)
			}
			if k.setup != nil {
				k.setup()
			}
		},
		Prepare: func() kernel.U64 {
			if p.window != nil {
				s.size, s.first = p.window.size.Get, p.window.first.Get
			}
			if s.first != nil {
				shift(s.first)
			}
			items := s.size()
			if k.most != nil {
				items = k.most(items)
			}
			if k.open != nil {
				k.open(items)
			}
			return items
		},
	})
}

func (l *lowerer) newPipe(w *task.Warp) *pipe {
	fail := w.Fail
	if l.batch != nil {
		fail = l.batch.failure(w)
	}
	return &pipe{Warp: w, lanes: l.Lanes(fail), prologue: l.B.Reserve(), allocations: l.Allocations}
}

// pump generates the loop of a pipeline. Lanes diverge while they work on their rows, and meet again for the sink.
func (l *lowerer) pump(p *pipe, s stream, k sink) {
	end := l.B.Source
	defer l.B.Serve(end)()
	s = s.serving(end)
	l.begin(s.source.note, s.source.text)
	round := func(open func(*row), live kernel.Bool, loop *kernel.Label) {
		p.loop = loop
		if l.batch != nil {
			l.batch.leave()
		}
		carried := l.B.Reserve()
		var values []value.Value
		live = p.lanes.Try(live, func(drop *kernel.Label) {
			r := newRow(drop)
			r.item, r.pipe = p.item, p
			open(r)
			l.inherit(r, s.origins)
			l.pass(r, s)
			l.begin(k.note, end)
			for _, v := range k.take(p, r) {
				values = append(values, l.Carry(v, carried))
			}
		})
		if p.Passed(live); k.cut != nil {
			p.window = k.cut(l.Allocations > p.allocations)
		}
		if k.put != nil {
			defer l.B.Serve(end)()
			l.B.Comment("as a whole warp: %s", k.note)
			k.put(p, values, live)
		}
	}
	if s.at == nil {
		s.rounds(p, round)
		return
	}
	p.Items(func(item kernel.U32, live kernel.Bool, loop *kernel.Label) {
		p.item = item
		round(func(r *row) { s.at(r, item) }, live, loop)
	})
}

// each appends a task in which lanes work alone on so many items.
func (l *lowerer) each(name, note string, size func() kernel.U64, body func(p *pipe, item kernel.U32)) {
	take := func(p *pipe, _ *row) []value.Value {
		body(p, p.item)
		return nil
	}
	l.run(stream{size: size, at: openNothing}, sink{name: name, note: note, take: take})
}

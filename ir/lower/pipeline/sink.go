package pipeline

import (
	"strings"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
)

// Pipe is a task's body while it is generated.
type Pipe struct {
	*task.Warp
	Lanes *value.Lanes
	// Prologue is the place for variables that last through all rounds.
	Prologue *kernel.Block
	// Item is the lane's number in the source, and Loop ends the rounds.
	Item kernel.U32
	Loop *kernel.Label
	// window is nil unless the task takes a window of the source.
	window *window
	// allocations is the Env's before the task.
	allocations int
}

// Place is the lane's number among the items that the task takes.
func (p *Pipe) Place() kernel.U32 {
	if p.window == nil {
		return p.Item
	}
	return p.Item.Sub(p.window.first.U32())
}

// Sink is the end of a pipeline.
type Sink struct {
	Name, Note string
	// Take runs in each lane that still has a row. Put, which may be nil, then runs in the whole warp, with the
	// values that Take returned.
	Take func(p *Pipe, r *Row) []value.Value
	Put  func(p *Pipe, values []value.Value, live kernel.Bool)
	// The rest may be nil. Flush runs after the last round, and Setup is as for a task.
	Flush func(p *Pipe)
	Setup func()
	// Open and Close run in the coordinator, before and after.
	Open  func(items kernel.U64)
	Close func()
	// most, which may be nil, lowers the number of items to take.
	most func(items kernel.U64) kernel.U64
	// cut, which may be nil, is called between the code of Take and of Put. It returns the window to take, or nil for
	// the whole source. It is told whether the rows make objects.
	cut func(allocates bool) *window
}

// Run ends a stream, and appends its task.
func (l *Builder) Run(s Stream, k Sink) {
	var p *Pipe
	var shift func(by func() kernel.U64)
	l.G.Add(task.Task{
		Name: k.Name, Comment: strings.Join(s.notes(k.Note), "\n"), Cost: s.Cost, Finish: k.Close,
		Body: func(w *task.Warp) {
			if k.cut != nil || s.First != nil {
				w, shift = w.Shiftable()
			}
			p = l.NewPipe(w)
			if l.Pump(p, s, k); k.Flush != nil {
				k.Flush(p)
			}
		},
		Setup: func() {
			if p.window != nil {
				p.window.open(s).allocations = p.allocations
			}
			if s.Enough != nil {
				l.stopAt(s.Enough)
			}
			if k.Setup != nil {
				k.Setup()
			}
		},
		Prepare: func() kernel.U64 {
			if p.window != nil {
				s.Size, s.First = p.window.size.Get, p.window.first.Get
			}
			if s.First != nil {
				shift(s.First)
			}
			items := s.Size()
			if k.most != nil {
				items = k.most(items)
			}
			if k.Open != nil {
				k.Open(items)
			}
			return items
		},
	})
}

// NewPipe starts the body of a task.
func (l *Builder) NewPipe(w *task.Warp) *Pipe {
	fail := w.Fail
	if l.Batch != nil {
		fail = l.Batch.failure(w)
	}
	return &Pipe{Warp: w, Lanes: l.Lanes(fail), Prologue: l.B.Reserve(), allocations: l.Allocations}
}

// Pump generates the loop of a pipeline. Lanes diverge while they work on their rows, and meet again for the sink.
func (l *Builder) Pump(p *Pipe, s Stream, k Sink) {
	end := l.B.Source
	defer l.B.Serve(end)()
	s = s.Serving(end)
	l.Begin(s.source.note, s.source.text)
	round := func(open func(*Row), live kernel.Bool, loop *kernel.Label) {
		p.Loop = loop
		if l.Batch != nil {
			l.Batch.leave()
		}
		carried := l.B.Reserve()
		var values []value.Value
		live = p.Lanes.Try(live, func(drop *kernel.Label) {
			r := NewRow(drop)
			r.Item, r.Pipe = p.Item, p
			open(r)
			l.Inherit(r, s.Origins)
			l.Pass(r, s)
			l.Begin(k.Note, end)
			for _, v := range k.Take(p, r) {
				values = append(values, l.Carry(v, carried))
			}
		})
		if p.Passed(live); k.cut != nil {
			p.window = k.cut(l.Allocations > p.allocations)
		}
		if k.Put != nil {
			defer l.B.Serve(end)()
			l.B.Comment("as a whole warp: %s", k.Note)
			k.Put(p, values, live)
		}
	}
	if s.At == nil {
		s.rounds(p, round)
		return
	}
	p.Items(func(item kernel.U32, live kernel.Bool, loop *kernel.Label) {
		p.Item = item
		round(func(r *Row) { s.At(r, item) }, live, loop)
	})
}

// EachItem appends a task in which lanes work alone on so many items.
func (l *Builder) EachItem(name, note string, size func() kernel.U64, body func(p *Pipe, item kernel.U32)) {
	take := func(p *Pipe, _ *Row) []value.Value {
		body(p, p.Item)
		return nil
	}
	l.Run(Stream{Size: size, At: OpenNothing}, Sink{Name: name, Note: note, Take: take})
}

// Visit ends a stream in a task whose lanes work alone on their rows.
func (l *Builder) Visit(s Stream, name, note string, body func(p *Pipe, r *Row)) {
	l.Run(s, Sink{Name: name, Note: note, Take: func(p *Pipe, r *Row) []value.Value {
		body(p, r)
		return nil
	}})
}

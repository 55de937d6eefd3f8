package pipeline

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Record is the form in which some variables of a row are stored. The task that writes it settles it.
type Record struct {
	l      *Builder
	vars   []*typed.Var
	Layout value.Layout
	// Offset leaves room for a header.
	Offset int
}

// NewRecord returns one that has no shape yet.
func (l *Builder) NewRecord() Record { return Record{l: l} }

// Shape settles a record for the variables in live, and returns their values.
func (c *Record) Shape(s Stream, r *Row, live logical.Vars) []value.Value {
	c.vars = s.own(r, live)
	values := r.All(c.vars)
	c.Layout = value.LayoutOf(values)
	return values
}

// After places the record behind a header, and returns the size of both. The header's size must be a multiple
// of its alignment, which is 8 or 4.
func (c *Record) After(header int) int {
	align := c.Layout.Align
	if header > 0 && header%8 == 0 {
		align = 8
	}
	c.Offset = abi.AlignTo(header, align)
	return abi.AlignTo(c.Offset+c.Layout.Bytes, align)
}

// Write stores what Shape returned.
func (c *Record) Write(at kernel.Ptr, values []value.Value) {
	c.Layout.Store(c.l.Env, at.Plus(c.Offset), values)
}

// ClearPadding writes the words after a header that no value fills, for a record that will be copied whole.
func (c *Record) ClearPadding(entry kernel.Ptr, header, stride int) {
	for at := header; at < stride; at += 4 {
		if at < c.Offset || at+4 > c.Offset+c.Layout.Used {
			entry.Plus(at).Store(c.l.B.U32(0))
		}
	}
}

// Read loads the record's variables into a row.
func (c *Record) Read(r *Row, at kernel.Ptr) {
	for i, v := range c.Layout.Load(c.l.Env, at.Plus(c.Offset)) {
		r.Set(c.vars[i], v)
	}
}

// Stored is rows in a buffer.
type Stored struct {
	*device.Buffer
	Record
}

// NewStored returns a buffer whose records have no shape yet.
func (l *Builder) NewStored(arena *device.Arena) *Stored {
	return &Stored{arena.NewBuffer(0), l.NewRecord()}
}

// Load reads the i-th stored row into r.
func (t *Stored) Load(r *Row, i kernel.U32) { t.Read(r, t.At(i)) }

// Storing says how to store rows, beyond their variables.
type Storing struct {
	Why string
	// Each record starts with Header bytes, which Start fills.
	Header int
	Start  func(header kernel.Ptr)
	// Beside is the number of bytes that each row will need outside the arena.
	Beside int
	// Costly is set if each row will need much memory beyond its own.
	Costly bool
	// Enough, if set, is how many rows are needed at most.
	Enough func() kernel.U64
}

// IsSparse reports whether rows may be missing among a stream's items. In a batch, a row that fails is dropped and the
// call goes on.
func (l *Builder) IsSparse(s Stream) bool {
	return s.Sparse || l.Batch != nil && len(s.stages) > 0 && s.Origin() != nil
}

// Sink returns the end of a stream that shapes its rows for the buffer. The caller adds the rest.
func (t *Stored) Sink(s Stream, live logical.Vars, how Storing) Sink {
	return Sink{Name: "store", Note: "store the rows " + how.Why, Take: func(_ *Pipe, r *Row) []value.Value {
		values := t.Shape(s, r, live)
		t.Stride = t.After(how.Header)
		return values
	}}
}

func (t *Stored) fill(at kernel.Ptr, values []value.Value, how Storing) {
	if how.Start != nil {
		how.Start(at)
	}
	t.Write(at, values)
}

// StoreWindow stores a window of a stream's rows, for the steps that follow within the same loops. If the stream is not
// sparse, the rows keep their order.
func (l *Builder) StoreWindow(s Stream, live logical.Vars, how Storing) *Stored {
	t := l.NewStored(l.Arena)
	k := t.Sink(s, live, how)
	k.cut = l.windowsOf(s, !s.Held || how.Costly, func() int { return t.Stride })
	k.Open, k.Put = t.OpenFull, func(p *Pipe, values []value.Value, live kernel.Bool) {
		l.B.If(live, func() { t.fill(t.Change(p.Place()), values, how) })
	}
	if l.IsSparse(s) {
		k.Open, k.Close, k.Put = t.Open, t.Trim, func(p *Pipe, values []value.Value, live kernel.Bool) {
			t.Append(p.Warp, live, func(at kernel.Ptr) { t.fill(at, values, how) })
		}
	}
	l.Run(s, k)
	return t
}

// Store gathers all of a stream's rows. If the stream is not sparse, they keep their order.
func (l *Builder) Store(s Stream, live logical.Vars, how Storing) *Stored {
	g := l.Gather(s)
	g.Room.Beside = how.Beside
	t := l.NewStored(g.Room)
	k, sparse := t.Sink(s, live, how), l.IsSparse(s)
	atMost := func(rows, held kernel.U64) kernel.U64 {
		if how.Enough == nil {
			return rows
		}
		return rows.Min(how.Enough().Sub(held))
	}
	fill := func(p *Pipe, values []value.Value) func(kernel.Ptr) {
		return func(at kernel.Ptr) { t.fill(at, g.Kept(p, values), how) }
	}
	none := l.B.U64(0)
	switch {
	case sparse:
		k.Put = func(p *Pipe, values []value.Value, live kernel.Bool) {
			if how.Enough == nil {
				t.Append(p.Warp, live, fill(p, values))
			} else {
				p.Loop.BreakIf(t.AppendFirst(p.Warp, live, how.Enough(), fill(p, values)))
			}
		}
		k.Open = func(kernel.U64) { g.AtFirst(func() { t.Open(atMost(g.Bound(), none)) }) }
		k.Close = func() {
			t.Count.Set(atMost(t.Count.Get(), none))
			t.CheckOverflow()
		}
	case g.looped():
		base := l.G.NewVar("rows of earlier windows")
		k.Put = func(p *Pipe, values []value.Value, live kernel.Bool) {
			l.B.If(live, func() { fill(p, values)(t.Change(base.U32().Add(p.Item))) })
		}
		k.most = func(items kernel.U64) kernel.U64 {
			g.AtFirst(func() { t.Open(atMost(g.Bound(), none)) })
			return atMost(items, t.Count.Get())
		}
		k.Open = func(items kernel.U64) {
			base.Set(t.Count.Get())
			t.Count.Set(base.Get().Add(items))
			t.CheckOverflow()
		}
	default:
		k.Put = func(p *Pipe, values []value.Value, live kernel.Bool) {
			l.B.If(live, func() { fill(p, values)(t.Change(p.Item)) })
		}
		k.most, k.Open = func(items kernel.U64) kernel.U64 { return atMost(items, none) }, t.OpenFull
	}
	if g.whole = !sparse; how.Enough != nil {
		g.Enough = func() kernel.Bool { return t.Count.Get().Ge(how.Enough()) }
	}
	g.Run(k)
	if sparse || g.looped() {
		g.Finish(t.Trim)
	}
	return t
}

// Restart returns the stream of stored rows.
func (s Stream) Restart(t *Stored) Stream { return s.From("read the stored rows", t.Count.Get, t.Load) }

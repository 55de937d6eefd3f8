package lower

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// record is the form in which some variables of a row are stored. The task that writes it settles it.
type record struct {
	l      *lowerer
	vars   []*typed.Var
	layout value.Layout
	// offset leaves room for a header.
	offset int
}

// shape settles a record for the variables in live, and returns their values.
func (c *record) shape(s stream, r *row, live logical.Vars) []value.Value {
	c.vars = s.own(r, live)
	values := r.all(c.vars)
	c.layout = value.LayoutOf(values)
	return values
}

// after places the record behind a header, and returns the size of both. The header's size must be a multiple
// of its alignment, which is 8 or 4.
func (c *record) after(header int) int {
	align := c.layout.Align
	if header > 0 && header%8 == 0 {
		align = 8
	}
	c.offset = abi.AlignTo(header, align)
	return abi.AlignTo(c.offset+c.layout.Bytes, align)
}

func (c *record) write(at kernel.Ptr, values []value.Value) {
	c.layout.Store(c.l.Env, at.Plus(c.offset), values)
}

// clearPadding writes the words after a header that no value fills, for a record that will be copied whole.
func (c *record) clearPadding(entry kernel.Ptr, header, stride int) {
	for at := header; at < stride; at += 4 {
		if at < c.offset || at+4 > c.offset+c.layout.Used {
			entry.Plus(at).Store(c.l.B.U32(0))
		}
	}
}

func (c *record) read(r *row, at kernel.Ptr) {
	for i, v := range c.layout.Load(c.l.Env, at.Plus(c.offset)) {
		r.set(c.vars[i], v)
	}
}

// stored is rows in a buffer.
type stored struct {
	*device.Buffer
	record
}

func (l *lowerer) newStored(arena *device.Arena) *stored {
	return &stored{arena.NewBuffer(0), record{l: l}}
}

func (t *stored) load(r *row, i kernel.U32) { t.read(r, t.At(i)) }

// storing says how to store rows, beyond their variables.
type storing struct {
	why string
	// Each record starts with header bytes, which start fills.
	header int
	start  func(header kernel.Ptr)
	// beside is the number of bytes that each row will need outside the arena.
	beside int
	// costly is set if each row will need much memory beyond its own.
	costly bool
	// enough, if set, is how many rows are needed at most.
	enough func() kernel.U64
}

// isSparse reports whether rows may be missing among a stream's items. In a batch, a row that fails is dropped and the
// call goes on.
func (l *lowerer) isSparse(s stream) bool {
	return s.sparse || l.batch != nil && len(s.stages) > 0 && s.origin() != nil
}

// sink returns the end of a stream that shapes its rows for the buffer. The caller adds the rest.
func (t *stored) sink(s stream, live logical.Vars, how storing) sink {
	return sink{name: "store", note: "store the rows " + how.why, take: func(_ *pipe, r *row) []value.Value {
		values := t.shape(s, r, live)
		t.Stride = t.after(how.header)
		return values
	}}
}

func (t *stored) fill(at kernel.Ptr, values []value.Value, how storing) {
	if how.start != nil {
		how.start(at)
	}
	t.write(at, values)
}

// storeWindow stores a window of a stream's rows, for the steps that follow within the same loops. If the stream is not
// sparse, the rows keep their order.
func (l *lowerer) storeWindow(s stream, live logical.Vars, how storing) *stored {
	t := l.newStored(l.arena)
	k := t.sink(s, live, how)
	k.cut = l.windowsOf(s, !s.held || how.costly, func() int { return t.Stride })
	k.open, k.put = t.OpenFull, func(p *pipe, values []value.Value, live kernel.Bool) {
		l.B.If(live, func() { t.fill(t.Change(p.place()), values, how) })
	}
	if l.isSparse(s) {
		k.open, k.close, k.put = t.Open, t.Trim, func(p *pipe, values []value.Value, live kernel.Bool) {
			t.Append(p.Warp, live, func(at kernel.Ptr) { t.fill(at, values, how) })
		}
	}
	l.run(s, k)
	return t
}

// store gathers all of a stream's rows. If the stream is not sparse, they keep their order.
func (l *lowerer) store(s stream, live logical.Vars, how storing) *stored {
	g := l.gather(s)
	g.room.Beside = how.beside
	t := l.newStored(g.room)
	k, sparse := t.sink(s, live, how), l.isSparse(s)
	atMost := func(rows, held kernel.U64) kernel.U64 {
		if how.enough == nil {
			return rows
		}
		return rows.Min(how.enough().Sub(held))
	}
	fill := func(p *pipe, values []value.Value) func(kernel.Ptr) {
		return func(at kernel.Ptr) { t.fill(at, g.kept(p, values), how) }
	}
	none := l.B.U64(0)
	switch {
	case sparse:
		k.put = func(p *pipe, values []value.Value, live kernel.Bool) {
			if how.enough == nil {
				t.Append(p.Warp, live, fill(p, values))
			} else {
				p.loop.BreakIf(t.AppendFirst(p.Warp, live, how.enough(), fill(p, values)))
			}
		}
		k.open = func(kernel.U64) { g.atFirst(func() { t.Open(atMost(g.bound(), none)) }) }
		k.close = func() {
			t.Count.Set(atMost(t.Count.Get(), none))
			t.CheckOverflow()
		}
	case g.looped():
		base := l.G.NewVar("rows of earlier windows")
		k.put = func(p *pipe, values []value.Value, live kernel.Bool) {
			l.B.If(live, func() { fill(p, values)(t.Change(base.U32().Add(p.item))) })
		}
		k.most = func(items kernel.U64) kernel.U64 {
			g.atFirst(func() { t.Open(atMost(g.bound(), none)) })
			return atMost(items, t.Count.Get())
		}
		k.open = func(items kernel.U64) {
			base.Set(t.Count.Get())
			t.Count.Set(base.Get().Add(items))
			t.CheckOverflow()
		}
	default:
		k.put = func(p *pipe, values []value.Value, live kernel.Bool) {
			l.B.If(live, func() { fill(p, values)(t.Change(p.item)) })
		}
		k.most, k.open = func(items kernel.U64) kernel.U64 { return atMost(items, none) }, t.OpenFull
	}
	if g.whole = !sparse; how.enough != nil {
		g.enough = func() kernel.Bool { return t.Count.Get().Ge(how.enough()) }
	}
	g.run(k)
	if sparse || g.looped() {
		g.finish(t.Trim)
	}
	return t
}

// restart returns the stream of stored rows.
func (s stream) restart(t *stored) stream { return s.from("read the stored rows", t.Count.Get, t.load) }

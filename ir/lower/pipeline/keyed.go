package pipeline

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// Keyed is a hash table whose entries are a header and some values. Values that are alike share an entry.
type Keyed struct {
	*device.Table
	Record
	Header, keys int
	// Gatherer, if set, keeps the objects of new entries.
	Gatherer *Gatherer
}

// NewKeyed returns a table whose entries start with so many bytes of header.
func (l *Builder) NewKeyed(arena *device.Arena, header int) *Keyed {
	return &Keyed{Table: arena.NewTable(0), Record: l.NewRecord(), Header: header}
}

// Settle shapes the entries for keys like these, and for values that go with them. It returns both, followed by
// the hash. It runs in one lane.
func (t *Keyed) Settle(keys []value.Value, rest ...value.Value) []value.Value {
	all := slices.Concat(keys, rest)
	t.Layout, t.keys = value.LayoutOf(all), len(keys)
	t.Stride = t.After(t.Header)
	return append(all, Number(t.hash(keys)))
}

// Split takes what Settle returned for keys alone off the front of a list.
func (t *Keyed) Split(values []value.Value) (settled, rest []value.Value) {
	return values[:t.keys+1], values[t.keys+1:]
}

func (t *Keyed) hash(keys []value.Value) kernel.U32 {
	state := t.l.B.U64(0)
	for _, key := range keys {
		state = t.l.Hash(state, key)
	}
	return state.Shr(32).U32()
}

// KeysOf loads an entry's keys, followed by the values that go with them.
func (t *Keyed) KeysOf(entry kernel.Ptr) []value.Value {
	return t.Layout.Load(t.l.Env, entry.Plus(t.Offset))
}

// compare leaves through differs unless an entry has these keys.
func (t *Keyed) compare(entry kernel.Ptr, keys []value.Value, differs *kernel.Label) {
	for i, held := range t.KeysOf(entry)[:len(keys)] {
		differs.BreakUnless(t.l.Alike(held, keys[i]))
	}
}

// InsertKeys takes what Settle returned. All lanes must call it. start fills the header of a new entry.
func (t *Keyed) InsertKeys(p *Pipe, settled []value.Value, live kernel.Bool, start func(header kernel.Ptr)) device.Inserted {
	keys, hash := settled[:t.keys], settled[len(settled)-1].Number()
	matches := func(entry kernel.Ptr) kernel.Bool {
		return p.Lanes.Try(t.l.B.Bool(true), func(differs *kernel.Label) { t.compare(entry, keys, differs) })
	}
	return t.Insert(p.Warp, live, device.Key{Hash: hash, Matches: matches}, func(entry kernel.Ptr) {
		t.ClearPadding(entry, t.Header, t.Stride)
		start(entry)
		t.Write(entry, t.Gatherer.Kept(p, settled[:len(settled)-1]))
	})
}

// FindKeys looks keys up in one lane.
func (t *Keyed) FindKeys(keys []value.Value) (entry kernel.U32, found kernel.Bool) {
	b := t.l.B
	return t.Find(device.Key{Hash: t.hash(keys), Matches: func(entry kernel.Ptr) kernel.Bool {
		same := b.Bool(false).Var()
		b.Block("compared", func(differs *kernel.Label) {
			t.compare(entry, keys, differs)
			same.Set(b.Bool(true))
		})
		return same
	}})
}

// Bind gives variables the first values of an entry.
func (t *Keyed) Bind(r *Row, vars []*typed.Var, entry kernel.U32) {
	for i, v := range t.KeysOf(t.At(entry))[:len(vars)] {
		r.Set(vars[i], v)
	}
}

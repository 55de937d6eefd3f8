package lower

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/value"
)

// keyed is a hash table whose entries are a header and some values. Values that are alike share an entry.
type keyed struct {
	*device.Table
	record
	header, keys int
	// gatherer, if set, keeps the objects of new entries.
	gatherer *gatherer
}

func (l *lowerer) newKeyed(arena *device.Arena, header int) *keyed {
	return &keyed{Table: arena.NewTable(0), record: record{l: l}, header: header}
}

// settle shapes the entries for keys like these, and for values that go with them. It returns both, followed by
// the hash. It runs in one lane.
func (t *keyed) settle(keys []value.Value, rest ...value.Value) []value.Value {
	all := slices.Concat(keys, rest)
	t.layout, t.keys = value.LayoutOf(all), len(keys)
	t.Stride = t.after(t.header)
	return append(all, number(t.hash(keys)))
}

// split takes what settle returned for keys alone off the front of a list.
func (t *keyed) split(values []value.Value) (settled, rest []value.Value) {
	return values[:t.keys+1], values[t.keys+1:]
}

func (t *keyed) hash(keys []value.Value) kernel.U32 {
	state := t.l.B.U64(0)
	for _, key := range keys {
		state = t.l.Hash(state, key)
	}
	return state.Shr(32).U32()
}

func (t *keyed) keysOf(entry kernel.Ptr) []value.Value {
	return t.layout.Load(t.l.Env, entry.Plus(t.offset))
}

// compare leaves through differs unless an entry has these keys.
func (t *keyed) compare(entry kernel.Ptr, keys []value.Value, differs *kernel.Label) {
	for i, held := range t.keysOf(entry)[:len(keys)] {
		differs.BreakUnless(t.l.Alike(held, keys[i]))
	}
}

// insert takes what settle returned. All lanes must call it. start fills the header of a new entry.
func (t *keyed) insert(p *pipe, settled []value.Value, live kernel.Bool, start func(header kernel.Ptr)) device.Inserted {
	keys, hash := settled[:t.keys], settled[len(settled)-1].Number()
	matches := func(entry kernel.Ptr) kernel.Bool {
		return p.lanes.Try(t.l.B.Bool(true), func(differs *kernel.Label) { t.compare(entry, keys, differs) })
	}
	return t.Insert(p.Warp, live, device.Key{Hash: hash, Matches: matches}, func(entry kernel.Ptr) {
		t.clearPadding(entry, t.header, t.Stride)
		start(entry)
		t.write(entry, t.gatherer.kept(p, settled[:len(settled)-1]))
	})
}

// find looks keys up in one lane.
func (t *keyed) find(keys []value.Value) (entry kernel.U32, found kernel.Bool) {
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

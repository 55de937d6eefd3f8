package device_test

import (
	"maps"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

// keyCount describes a program that counts the keys of so many batches of records, in a table that grows for each.
// Only the bits of hashMask reach the hash, so that keys can be made to collide.
type keyCount struct {
	batches, batch int
	keys
	hashMask uint32
}

// keyCounter returns a function that compares the device's table with a Go map.
func keyCounter(t *testing.T) func(t *testing.T, on *testdevice.Device, c keyCount) {
	const entryKey, entryCount, entryBytes = 0, 4, 8
	program := kerneltest.Build(t, 5, func(g *task.Graph) {
		b, table, done := g.B, device.NewArena(g).NewTable(entryBytes), g.NewVar("done")
		batch := func() kernel.U64 { return kerneltest.Param(g, 1) }
		keyOf := func(key kernel.U32) device.Key {
			return device.Key{
				Hash:    key.And(kerneltest.Param(g, 4).U32()),
				Matches: func(entry kernel.Ptr) kernel.Bool { return entry.Plus(entryKey).U32().Eq(key) },
			}
		}
		table.Open(func() kernel.U64 { return b.U64(1) }, nil)
		g.Loop("over batches", func() {
			g.ExitIf("all are in", func() kernel.Bool { return done.Get().Eq(kerneltest.Param(g, 0)) })
			table.Reserve(func() kernel.U64 { return table.Count.Get().Add(batch()) },
				func(entry kernel.Ptr) kernel.U32 { return keyOf(entry.Plus(entryKey).U32()).Hash })
			g.Add(task.Task{
				Name: "insert", Prepare: batch, Finish: func() { done.Set(done.Get().Plus(1)) },
				Body: func(w *task.Warp) {
					w.Items(func(item kernel.U32, live kernel.Bool, _ *kernel.Label) {
						key := keyOnDevice(g, 2, done.Get().Mul(batch()).U32().Add(item))
						found := table.Insert(w, live, keyOf(key), func(entry kernel.Ptr) {
							entry.Plus(entryKey).Store(key)
							entry.Plus(entryCount).Store(b.U32(1))
						})
						count := func() kernel.Ptr { return table.Change(found.Entry).Plus(entryCount) }
						device.TakeEach[uint32](found.Entry, count, found.OK.And(found.Fresh.Not()))
					})
				},
			})
		})
		// A key's count is read through the index, where its neighbour with the top bit set must not be.
		output(g, table.Count, func(i kernel.U32) kernel.U64 {
			key, count := table.At(i).Plus(entryKey).U32(), b.U32(0).Var()
			entry, found := table.Find(keyOf(key))
			_, phantom := table.Find(keyOf(key.Plus(1 << 31)))
			b.If(found.And(phantom.Not()), func() { count.Set(table.At(entry).Plus(entryCount).U32()) })
			return key.U64().Shl(32).Or(count.U64())
		})
	})
	return func(t *testing.T, on *testdevice.Device, c keyCount) {
		t.Helper()
		want, got := map[uint32]uint32{}, map[uint32]uint32{}
		for record := range uint64(c.batches * c.batch) {
			want[c.of(record)]++
		}
		words := program.Must(t, on.Device, c.batches, c.batch, int(c.factor), int(c.modulus), int(c.hashMask))
		for _, word := range words {
			got[uint32(word>>32)] = uint32(word)
		}
		if len(words) != len(want) || !maps.Equal(got, want) {
			t.Fatalf("with %+v: got %d entries for %d keys, or wrong counts", c, len(words), len(want))
		}
	}
}

func TestTable(t *testing.T) {
	const allBits = 1<<32 - 1
	check := keyCounter(t)
	test := func(t *testing.T, on *testdevice.Device) {
		for _, c := range []keyCount{
			{0, 0, tied, allBits}, {1, 1, tied, allBits}, {2, 700, keys{1, 1}, allBits}, {3, 300, tied, allBits},
			{5, 257, keys{scattered.factor, 1 << 30}, allBits}, {2, 100, keys{7, 40}, 0},
		} {
			check(t, on, c)
		}
	}
	kerneltest.EveryShape(t, test)
	kerneltest.Checked(t, testdevice.Options{}, test)
}

func TestTableThatOverflowsAsksForMoreArena(t *testing.T) {
	check := keyCounter(t)
	kerneltest.EveryWay(t, testdevice.Options{Arena: 4096}, func(t *testing.T, on *testdevice.Device) {
		check(t, on, keyCount{2, 600, keys{scattered.factor, 1 << 30}, 1<<32 - 1})
		if on.Last().Reruns == 0 {
			t.Error("the table fit at once")
		}
	})
}

package device_test

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
)

func TestBufferTakesTheRecordsOfSeveralTasks(t *testing.T) {
	// Each batch appends those of its items that 3 does not divide.
	batches := []uint32{1, 40, 0, 33, 2000}
	var want []uint64
	program := kerneltest.Build(t, 0, func(g *task.Graph) {
		b, buffer := g.B, device.NewArena(g).NewBuffer(8)
		g.Do("open", func() { buffer.Open(b.U64(1 << 20)) })
		for batch, items := range batches {
			size := func() kernel.U64 { return b.U64(uint64(items)) }
			g.Add(task.Task{Name: "append", Prepare: size, Body: func(w *task.Warp) {
				w.Items(func(item kernel.U32, live kernel.Bool, _ *kernel.Label) {
					buffer.Append(w, live.And(item.Rem(b.U32(3)).IsNot(0)), func(at kernel.Ptr) { at.Store(item.U64().Plus(uint64(batch) << 32)) })
				})
			}})
			for item := range uint64(items) {
				if item%3 != 0 {
					want = append(want, uint64(batch)<<32+item)
				}
			}
		}
		output(g, buffer.Count, func(i kernel.U32) kernel.U64 { return buffer.At(i).U64() })
	})
	for name, arena := range map[string]int{"roomy": 0, "cramped": 4096} {
		t.Run(name, func(t *testing.T) {
			kerneltest.EveryWay(t, testdevice.Options{Arena: arena}, func(t *testing.T, on *testdevice.Device) {
				if got := slices.Sorted(slices.Values(program.Must(t, on.Device))); !slices.Equal(got, want) {
					t.Errorf("got %d records, want %d, or some are wrong", len(got), len(want))
				}
				if reruns := on.Last().Reruns; (reruns > 0) != (arena > 0) {
					t.Errorf("got %d reruns", reruns)
				}
			})
		})
	}
}

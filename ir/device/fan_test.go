package device_test

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// degrees describes nodes of which node 0 is a hub, and node i otherwise has i % period edges.
type degrees struct{ nodes, hub, period int }

// visit is an edge as the fan gave it out.
type visit struct {
	node, position int
	// share is the first slot of the warp that took it, and block where that warp ran.
	share, block int
}

// fanning pushes each node's edges at the positions from 7 times its number on.
func fanning(t *testing.T) func(t *testing.T, on *testdevice.Device, d degrees) []visit {
	const words = 4
	program := kerneltest.Build(t, 3, func(g *task.Graph) {
		b := g.B
		fan := device.NewArena(g).NewFan()
		payload := fan.Carry(4, 4)
		g.Add(task.Task{
			Name: "push", Finish: fan.Close,
			Prepare: func() kernel.U64 {
				fan.Open(kerneltest.Param(g, 0))
				return kerneltest.Param(g, 0)
			},
			Body: func(w *task.Warp) {
				w.Items(func(node kernel.U32, live kernel.Bool, _ *kernel.Label) {
					degree := kernel.Select(node.Is(0), kerneltest.Param(g, 1).U32(), node.Rem(kerneltest.Param(g, 2).U32()))
					fan.Push(w, node.Times(7), kernel.Select(live, degree, b.U32(0)), func(entry kernel.Ptr) { entry.Plus(payload).Store(node) })
				})
			},
		})
		g.Add(task.Task{
			Name: "visit",
			Prepare: func() kernel.U64 {
				kerneltest.OpenOutput(g, fan.Slots.Get().Times(words))
				return fan.Slots.Get()
			},
			Body: func(w *task.Warp) {
				fan.Rounds(w, func(item kernel.U32, slot func() device.Slot, live kernel.Bool, _ *kernel.Label) {
					b.If(live, func() {
						mine := slot()
						for i, word := range [words]kernel.U32{mine.Entry.Plus(payload).U32(), mine.Position, w.From.U32(), b.BlockIndex()} {
							kerneltest.Output(g, item.Times(words).Plus(uint32(i))).Store(word.U64())
						}
					})
				})
			},
		})
	})
	return func(t *testing.T, on *testdevice.Device, d degrees) (visits []visit) {
		t.Helper()
		for v := range slices.Chunk(program.Must(t, on.Device, d.nodes, d.hub, d.period), words) {
			visits = append(visits, visit{int(v[0]), int(v[1]), int(v[2]), int(v[3])})
		}
		return visits
	}
}

func checkVisits(t *testing.T, d degrees, visits []visit) {
	t.Helper()
	positions := make([][]int, d.nodes)
	for _, v := range visits {
		positions[v.node] = append(positions[v.node], v.position)
	}
	for node, got := range positions {
		want := make([]int, node%d.period)
		if node == 0 {
			want = make([]int, d.hub)
		}
		for i := range want {
			want[i] = 7*node + i
		}
		if !slices.Equal(got, want) {
			t.Fatalf("with %+v, node %d has %d positions, want the %d from %d on", d, node, len(got), len(want), 7*node)
		}
	}
}

func TestFanVisitsEachPositionOnce(t *testing.T) {
	run := fanning(t)
	test := func(t *testing.T, on *testdevice.Device) {
		// A search for a slot's entry takes one step more beyond 32 entries, and again beyond 1024.
		for _, d := range []degrees{{0, 0, 1}, {50, 0, 1}, {1, 1, 1}, {1, 33, 1}, {64, 1, 2}, {66, 1, 2}, {100, 700, 40}, {2100, 1, 2}} {
			checkVisits(t, d, run(t, on, d))
		}
	}
	kerneltest.EveryShape(t, test)
	kerneltest.Checked(t, testdevice.Options{}, test)
}

func TestFanSpreadsAHub(t *testing.T) {
	const blocks, threads, warps = 4, 128, 4 * 128 / kernel.WarpSize
	run, d := fanning(t), degrees{nodes: 100, hub: 60_000, period: 3}
	kerneltest.BothWays(t, testdevice.Options{Blocks: blocks, Threads: threads}, func(t *testing.T, on *testdevice.Device) {
		visits := run(t, on, d)
		checkVisits(t, d, visits)
		shares := map[int]int{}
		for _, v := range visits {
			shares[v.share]++
		}
		for first, slots := range shares {
			if even := len(visits)/warps + kernel.WarpSize; slots > even {
				t.Errorf("the warp from slot %d on has %d slots, and an even share is %d", first, slots, even)
			}
		}
		if on.Last().Posted == 0 {
			t.Error("the coordinator kept the hub to itself")
		}
	})
}

func TestWorkersShareAHub(t *testing.T) {
	if testdevice.OnGPU() {
		t.Skip("which block claims a chunk is a race, unless a seed decides it")
	}
	run := fanning(t)
	for seed := range uint64(3) {
		on := testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true, Seed: seed, Processors: 4}})
		blocks := map[int]bool{}
		for _, v := range run(t, on, degrees{nodes: 1, hub: 20_000, period: 1}) {
			blocks[v.block] = true
		}
		if len(blocks) < 3 {
			t.Errorf("with seed %d, the hub went to only %d of 4 blocks", seed, len(blocks))
		}
	}
}

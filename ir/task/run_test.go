package task_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// each appends a task of so many items.
func each(g *task.Graph, items func() kernel.U64, body func(w *task.Warp, item kernel.U32)) {
	g.Add(task.Task{Name: "each", Prepare: items, Body: func(w *task.Warp) { w.Each(func(item kernel.U32) { body(w, item) }) }})
}

func param(g *task.Graph, i int) func() kernel.U64 {
	return func() kernel.U64 { return kerneltest.Param(g, i) }
}

// TestEachItemRunsOnce has one task write words, and the next, from other threads, add to them.
func TestEachItemRunsOnce(t *testing.T) {
	program := kerneltest.Build(t, 1, func(g *task.Graph) {
		items := param(g, 0)
		g.Do("open", func() { kerneltest.OpenOutput(g, items()) })
		each(g, items, func(_ *task.Warp, item kernel.U32) {
			g.Rows.Touch()
			kerneltest.Output(g, item).Store(item.U64().Times(2))
		})
		each(g, items, func(_ *task.Warp, item kernel.U32) {
			word := kerneltest.Output(g, items().U32().Sub(item).Minus(1))
			word.Store(word.U64().Plus(1))
		})
	})
	sizes := func(sizes ...int) kerneltest.Test {
		return func(t *testing.T, device *testdevice.Device) {
			for _, n := range sizes {
				words := program.Must(t, device.Device, n)
				if len(words) != n {
					t.Fatalf("got %d words, want %d", len(words), n)
				}
				for i, word := range words {
					if word != uint64(2*i+1) {
						t.Fatalf("of %d words, word %d is %d", n, i, word)
					}
				}
			}
		}
	}
	kerneltest.EveryShape(t, sizes(0, 1, 31, 32, 33, 255, 256, 257, 1024, 1025, 8192, 8193, 70_001))
	kerneltest.Checked(t, testdevice.Options{}, sizes(0, 1, 33, 64, 65, 3000))
}

// The checking mode reports a read that no fence orders after its write.
func TestWorkersSeeWhatTheCoordinatorWrote(t *testing.T) {
	const items = 3000
	program := kerneltest.Build(t, 0, func(g *task.Graph) {
		b := g.B
		g.Do("write the first word", func() {
			kerneltest.OpenOutput(g, b.U64(1+items))
			kerneltest.Output(g, b.U32(0)).Store(b.U64(7))
		})
		each(g, func() kernel.U64 { return b.U64(items) }, func(_ *task.Warp, item kernel.U32) {
			kerneltest.Output(g, item.Plus(1)).Store(kerneltest.Output(g, b.U32(0)).U64())
		})
	})
	kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
		if got := program.Must(t, device.Device); !slices.Equal(got, slices.Repeat([]uint64{7}, 1+items)) {
			t.Errorf("got the runs %v, want only 7", slices.Compact(got))
		}
	})
}

// summing returns a program with a task for each parameter, which adds up the numbers from 1 to that.
func summing(t *testing.T, tasks int) *kerneltest.Program {
	return kerneltest.Build(t, tasks, func(g *task.Graph) {
		sums := make([]task.Var, tasks)
		for i := range sums {
			sums[i] = g.NewVar("sum")
			each(g, param(g, i), func(w *task.Warp, item kernel.U32) { kernel.AtomicAdd(w.Counter(sums[i]), item.U64().Plus(1)) })
		}
		g.Do("return", func() {
			var words []kernel.U64
			for _, sum := range sums {
				words = append(words, sum.Get())
			}
			kerneltest.Return(g, words...)
		})
	})
}

func checkSums(t *testing.T, program *kerneltest.Program, device *testdevice.Device, sizes ...int) {
	t.Helper()
	var want []uint64
	for _, n := range sizes {
		want = append(want, uint64(n*(n+1)/2))
	}
	if got := program.Must(t, device.Device, sizes...); !slices.Equal(got, want) {
		t.Errorf("the sums up to %v are %v, want %v", sizes, got, want)
	}
}

func TestTasksOfOneWaveKeepTheirCounts(t *testing.T) {
	program := summing(t, 6)
	test := func(t *testing.T, device *testdevice.Device) {
		checkSums(t, program, device, 3000, 5, 0, 2000, 100, 2500)
		checkSums(t, program, device, 0, 0, 0, 0, 0, 0)
		checkSums(t, program, device, 1, 2500, 2600, 40, 0, 1)
	}
	kerneltest.EveryShape(t, test)
	kerneltest.Checked(t, testdevice.Options{}, test)
}

func TestOnlyLargeTasksArePosted(t *testing.T) {
	const solo, threads = 4, 64
	program := summing(t, 4)
	device := testdevice.Open(t, testdevice.Options{Solo: new(solo), Threads: threads})
	checkSums(t, program, device, 0, 1, solo*threads, solo*threads+1)
	if got := device.Last(); got.Solo != 2 || got.Posted != 1 {
		t.Errorf("got %+v, want 2 tasks alone and 1 posted", got)
	}
	device = testdevice.Open(t, testdevice.Options{Solo: new(0)})
	checkSums(t, program, device, 0, 1, 2, 3)
	if got := device.Last(); got.Solo != 0 || got.Posted != 3 {
		t.Errorf("got %+v, want all 3 tasks posted", got)
	}
}

// nestedLoops runs a task of i items for each i below j, for each j up to the parameter, and counts the items.
func nestedLoops(t *testing.T) *kerneltest.Program {
	return kerneltest.Build(t, 1, func(g *task.Graph) {
		i, j, total := g.NewVar("i"), g.NewVar("j"), g.NewVar("total")
		g.Loop("over j", func() {
			g.Do("reset i", func() { i.Set(g.B.U64(0)) })
			g.Loop("over i", func() {
				g.ExitIf("i is j", func() kernel.Bool { return i.Get().Eq(j.Get()) })
				each(g, i.Get, func(w *task.Warp, _ kernel.U32) { kernel.AtomicAdd(w.Counter(total), g.B.U64(1)) })
				g.Do("step i", func() { i.Set(i.Get().Plus(1)) })
			})
			g.ExitIf("j is the last", func() kernel.Bool { return j.Get().Eq(kerneltest.Param(g, 0)) })
			g.Do("step j", func() { j.Set(j.Get().Plus(1)) })
		})
		g.Do("return", func() { kerneltest.Return(g, total.Get()) })
	})
}

func TestNestedLoops(t *testing.T) {
	program := nestedLoops(t)
	kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
		for _, n := range []int{0, 2, 36} {
			if got, want := program.Must(t, device.Device, n)[0], uint64((n+1)*n*(n-1)/6); got != want {
				t.Errorf("up to %d: got %d items, want %d", n, got, want)
			}
		}
	})
}

func TestAFailureEndsOnlyItsCall(t *testing.T) {
	// The first parameter is the item that fails. A task beside it in the wave must not hide that.
	program := kerneltest.Build(t, 2, func(g *task.Graph) {
		count := g.NewVar("count")
		each(g, param(g, 1), func(w *task.Warp, item kernel.U32) {
			g.B.If(item.U64().Eq(kerneltest.Param(g, 0)), func() { w.Fail(g.B.U32(abi.FirstFault)) })
		})
		each(g, param(g, 1), func(w *task.Warp, _ kernel.U32) { kernel.AtomicAdd(w.Counter(count), g.B.U64(1)) })
		g.Do("return", func() { kerneltest.Return(g, count.Get()) })
	})
	kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
		for _, n := range []int{1, 100, 9000} {
			for _, failing := range []int{0, n - 1} {
				if _, err := program.Run(t.Context(), device.Device, failing, n); !errors.Is(err, runtime.ErrLimit) {
					t.Errorf("item %d of %d fails, and the error is %v", failing, n, err)
				}
			}
			if got := program.Must(t, device.Device, n, n)[0]; got != uint64(n) {
				t.Errorf("after a failure: got %d items, want %d", got, n)
			}
		}
	})
}

func TestCancellation(t *testing.T) {
	programs := map[string]*kerneltest.Program{
		"a loop of tasks": nestedLoops(t),
		"a loop without tasks": kerneltest.Build(t, 1, func(g *task.Graph) {
			i := g.NewVar("i")
			g.Loop("over i", func() {
				g.ExitIf("i is the last", func() kernel.Bool { return i.Get().Eq(kerneltest.Param(g, 0)) })
				g.Do("step i", func() { i.Set(i.Get().Plus(1)) })
			})
		}),
		"one task": kerneltest.Build(t, 1, func(g *task.Graph) {
			g.Add(task.Task{Name: "idle", Prepare: param(g, 0), Body: func(w *task.Warp) {
				w.Rounds(func(kernel.U64, *kernel.Label) { g.B.SyncWarp() })
			}})
		}),
	}
	for name, program := range programs {
		t.Run(name, func(t *testing.T) {
			kerneltest.BothWays(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
				before := program.Must(t, device.Device, 5)
				kerneltest.Cancels(t, device, func(ctx context.Context) error {
					_, err := program.Run(ctx, device.Device, 1<<52)
					return err
				})
				if after := program.Must(t, device.Device, 5); !slices.Equal(after, before) {
					t.Errorf("got %v after a cancelled call, and %v before", after, before)
				}
			})
		})
	}
}

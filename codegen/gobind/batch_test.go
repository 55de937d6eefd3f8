package gobind_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	"unsafe"

	lib "github.com/gfqlc/gfqlc/codegen/gobind/internal/library"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// unlucky is the first parameter of the sets that playBatch fails.
const unlucky = 13

// playBatch plays a batch kernel by the answers for one set. It deals the rows out in turns, from the last set to
// the first, and leaves those of a failed set in.
func playBatch(d *abi.Descriptor, answer func(*fake.Call, []fake.Datum) [][]fake.Datum) fake.Kernel {
	return func(c *fake.Call) error {
		sets := make([][]fake.Datum, len(c.Param(0, 0).Items))
		for i := range d.Params {
			for set, item := range c.Param(0, i).Items {
				sets[set] = append(sets[set], item)
			}
		}
		var turns [][][]fake.Datum
		codes := make([]byte, 4*len(sets))
		for set, params := range slices.Backward(sets) {
			if params[0].Word == unlucky {
				codes[4*set] = abi.FirstFault
				c.Reply[abi.ReplyFaults] = c.Request(abi.RequestOutputBytes) - uint64(len(codes))
			}
			for turn, row := range answer(c, params) {
				if turn == len(turns) {
					turns = append(turns, nil)
				}
				turns[turn] = append(turns[turn], append(slices.Clone(row), fake.Int(int64(set))))
			}
		}
		if at := c.Reply[abi.ReplyFaults]; at != 0 {
			copy(c.At(c.Request(abi.RequestOutput)+at, len(codes)), codes)
		}
		return c.Return(d.Columns, slices.Concat(turns...)...)
	}
}

// wantSets checks the class of each set's error.
func wantSets(t *testing.T, err error, classes ...error) {
	t.Helper()
	failed, ok := errors.AsType[*runtime.BatchError](err)
	if !ok || !slices.EqualFunc(failed.Sets, classes, errors.Is) {
		t.Errorf("got %#v, want the sets' errors %v", err, classes)
	}
}

func TestBatchOfManyRows(t *testing.T) {
	ctx, g := t.Context(), must(lib.New(t.Context(), libraryDevice(t), tables()))
	sets := []lib.TitlesParams{{AuthorID: 1, Limit: 4}, {AuthorID: unlucky, Limit: 2}, {AuthorID: 2}, {AuthorID: 3, Limit: 2}}
	want := [][]lib.TitlesRow{must(g.Titles(ctx, sets[0])), {}, {}, must(g.Titles(ctx, sets[3]))}

	got, err := g.TitlesBatch(ctx, sets)
	wantSets(t, err, nil, runtime.ErrOverflow, nil, nil)
	same(t, err.Error(), "1 of 4 sets failed; set 1: too large")
	_ = append(got[0], lib.TitlesRow{BIsbn: "must not reach the next set"})
	same(t, got, want)

	columns, offsets, err := g.TitlesBatchColumns(ctx, sets)
	wantSets(t, err, nil, runtime.ErrOverflow, nil, nil)
	same(t, offsets, []int{0, 4, 4, 4, 6})
	for i, row := range slices.Concat(want...) {
		same(t, lib.TitlesRow{BIsbn: columns.BIsbn[i], Year: columns.Year[i], Tags: columns.Tags[i]}, row)
	}
	same(t, must(g.TitlesBatch(ctx, nil)), [][]lib.TitlesRow{})
}

func TestBatchOfOneRow(t *testing.T) {
	ctx, g := t.Context(), must(lib.New(t.Context(), libraryDevice(t), tables()))
	sets := []lib.SalesParams{{ID: 2}, {ID: 3}, {ID: 0}, {ID: unlucky}, {ID: 1}}
	same(t, must(g.SalesBatchColumns(ctx, sets[:2])).Count, []int64{20, 30})
	same(t, must(g.SalesBatch(ctx, sets[4:])), []lib.SalesRow{{Count: 10}})

	rows, err := g.SalesBatch(ctx, sets)
	wantSets(t, err, nil, nil, runtime.ErrNoRows, runtime.ErrOverflow, nil)
	same(t, rows, []lib.SalesRow{{Count: 20}, {Count: 30}, {}, {}, {Count: 10}})
	columns, err := g.SalesBatchColumns(ctx, sets)
	same(t, errors.Is(err, runtime.ErrNoRows), true)
	same(t, columns.Count, []int64{20, 30, 0, 0, 10})
}

func TestBadParameterFailsItsSetAlone(t *testing.T) {
	g := must(lib.New(t.Context(), libraryDevice(t), tables()))
	sets := []lib.EchoParams{
		{At: time.Unix(1<<50, 0)},
		{
			Flag: true, Tiny: runtime.Some[int8](-8), Ratio: 0.1, Exact: 0.1, At: time.UnixMicro(1_000_001).UTC(),
			Span: runtime.Some(runtime.Interval{Days: 3}), Grid: [][]runtime.Null[int32]{{}, {{}, runtime.Some[int32](5)}},
			Anything: runtime.StringValue("s"), Point: lib.EchoPoint{Label: runtime.Some("here"), X: 4},
		},
		{Anything: runtime.StringValue("\xff")},
		{At: time.Unix(0, 0).UTC(), Anything: runtime.IntValue(1)},
	}
	rows, err := g.EchoBatch(t.Context(), sets)
	wantSets(t, err, runtime.ErrOverflow, nil, runtime.ErrArgument, nil)
	sets[0], sets[2] = lib.EchoParams{}, lib.EchoParams{}
	same(t, fmt.Sprintf("%+v", rows), fmt.Sprintf("%+v", sets))
}

func TestBatchWithoutAKernel(t *testing.T) {
	ctx, g := t.Context(), must(lib.New(t.Context(), libraryDevice(t), tables()))
	rows, err := g.WalkBatch(ctx, []lib.WalkParams{{From: runtime.Node{ID: 99}}, {From: runtime.Node{ID: 1}}})
	wantSets(t, err, runtime.ErrArgument, nil)
	same(t, rows, []lib.WalkRow{{}, must(g.Walk(ctx, lib.WalkParams{From: runtime.Node{ID: 1}}))})

	sets := []lib.NearParams{{Authors: 2}, {}, {Authors: 5}}
	subs := must(g.NearBatch(ctx, sets))
	_ = append(subs[0].Author, lib.NearAuthor{Name: "must not reach the next set"})
	for i, set := range sets {
		same(t, len(subs[i].Author), int(set.Authors))
		same(t, subs[i], must(g.Near(ctx, set)))
	}
}

func TestSomeErrorsFailTheWholeBatch(t *testing.T) {
	g := must(lib.New(t.Context(), libraryDevice(t), tables()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if rows, err := g.SalesBatch(ctx, make([]lib.SalesParams, 2)); rows != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("with a batch kernel, got %v and %v", rows, err)
	}
	if subs, err := g.NearBatch(ctx, make([]lib.NearParams, 2)); subs != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("without one, got %v and %v", subs, err)
	}
}

// salesRig returns sets, and a graph whose kernel writes a row for each only once, so that a call is the host's work.
func salesRig(t testing.TB, count int, shuffled bool) (*lib.Graph, []lib.SalesParams) {
	t.Helper()
	var written uint64
	kernel := func(c *fake.Call) error {
		c.Reply[abi.ReplyRows] = uint64(count)
		if output := c.Request(abi.RequestOutput); written != output {
			written = output
			setOf := unsafe.Slice((*uint64)(unsafe.Pointer(&c.At(output, 16*count)[8*count])), count)
			for row := range setOf {
				setOf[row] = uint64(row)
			}
			if shuffled {
				rand.New(rand.NewPCG(1, 2)).Shuffle(count, func(i, j int) { setOf[i], setOf[j] = setOf[j], setOf[i] })
			}
		}
		return nil
	}
	driver := &fake.Device{GPU: true, Inline: true, Kernels: map[string]fake.Kernel{"SalesBatch": kernel}}
	device := testdevice.On(t, driver, testdevice.Options{Arena: 4096, Heap: 4096})
	return must(lib.New(t.Context(), device.Device, tables())), make([]lib.SalesParams, count)
}

func TestBatchAllocatesNothingPerSet(t *testing.T) {
	g, sets := salesRig(t, 5000, true)
	if allocations := testing.AllocsPerRun(5, func() { must(g.SalesBatchColumns(t.Context(), sets)) }); allocations > 20 {
		t.Errorf("%d sets take %v allocations", len(sets), allocations)
	}
}

// The figures include the fake driver's copy of the parameters, which a kernel does on the device.
func BenchmarkBatchOnTheHost(b *testing.B) {
	for _, shuffled := range []bool{false, true} {
		g, sets := salesRig(b, 100_000, shuffled)
		b.Run(fmt.Sprintf("columns/shuffled=%v", shuffled), func(b *testing.B) {
			for b.Loop() {
				must(g.SalesBatchColumns(b.Context(), sets))
			}
		})
		b.Run(fmt.Sprintf("rows/shuffled=%v", shuffled), func(b *testing.B) {
			for b.Loop() {
				must(g.SalesBatch(b.Context(), sets))
			}
		})
	}
}

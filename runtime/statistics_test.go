package runtime_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func statisticsOf(t *testing.T, graph *runtime.Graph) (found statistics.Graph) {
	t.Helper()
	text, err := graph.Statistics(t.Context())
	if err == nil {
		found, err = statistics.Parse(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestStatisticsOfASmallGraphAreExact(t *testing.T) {
	// The desks come first, so that the staff's numbers start within a byte of the bitmap.
	b := newBuilder(t, abi.Schema{
		Nodes: []abi.NodeTable{{Name: "Desk", Key: abi.NoKey}, company.Nodes[0], company.Nodes[2]},
		Rels:  []abi.RelTable{{Name: "HAS", Pairs: []abi.Pair{{From: 1, To: 1}, {From: 1, To: 0}}, Columns: abi.Columns{{Name: "since", Type: abi.Of(abi.Int16).OrNull()}}}},
	})
	b.Nodes("Desk").EndRows(38)
	staff := b.Nodes("Staff")
	fill(staff.Column("name"), "Ann", "Bob", "Cy", "Di")
	fill(staff.Column("age"), 0, 0, 0, 7)
	fill(staff.Column("hired"), nil, nil, runtime.Date(0), nil)
	fill(staff.Column("notes"), 1, 1, 1, 1)
	staff.EndRows(4)
	has := b.Relationships("HAS", "Staff", "Desk")
	fill(has.Source(), "Ann", "Di")
	fill(has.Target(), 0, 0)
	fill(has.Column("since"), nil, -3)
	has.EndRows(2)
	graph := build(t, b, testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}}))

	want := statistics.Graph{
		Nodes: map[string]statistics.Table{
			"Desk": {Rows: 38}, "Level": {},
			"Staff": {Rows: 4, Equal: map[string]float64{"name": 4.0 / 16, "age": 10.0 / 16, "hired": 1.0 / 16}, Histograms: map[string]statistics.Histogram{
				"age": {Share: 1, Bounds: []float64{0, 0, 0, 7}}, "hired": {Share: 0.25, Bounds: []float64{0, 0}},
			}},
		},
		Rels: map[string]statistics.Table{
			"HAS": {
				Rows: 2, Pairs: map[string]map[string]int64{"Staff": {"Staff": 0, "Desk": 2}}, Equal: map[string]float64{"since": 1.0 / 4},
				Degrees:    map[string]map[string]statistics.Degrees{"Staff": {"Staff": {}, "Desk": {Out: 2.0 / 4, In: 4.0 / 38}}},
				Histograms: map[string]statistics.Histogram{"since": {Share: 0.5, Bounds: []float64{-3, -3}}},
			},
		},
	}
	if diff := cmp.Diff(want, statisticsOf(t, graph)); diff != "" {
		t.Error(diff)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := graph.Statistics(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	graph.Close()
	if _, err := graph.Statistics(t.Context()); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestStatisticsOfALargeTableAreClose(t *testing.T) {
	const rows = 400_000
	columns := map[string]struct {
		value func(row int) int
		equal float64
		// low is the part of the values that are below a tenth of the number of rows.
		low float64
	}{
		"distinct": {func(row int) int { return row }, 1.0 / rows, 0.1},
		"sorted":   {func(row int) int { return row / 4 }, 4.0 / rows, 0.4},
		"skewed":   {func(row int) int { return row * (row % 2) }, 0.25, 0.55},
	}
	table := abi.NodeTable{Name: "N", Key: abi.NoKey}
	for name := range columns {
		table.Columns = append(table.Columns, abi.Field{Name: name, Type: abi.Of(abi.Int32)})
	}
	b := newBuilder(t, abi.Schema{Nodes: []abi.NodeTable{table}})
	part := b.Nodes("N")
	for name, column := range columns {
		for row := range rows {
			fill(part.Column(name), column.value(row))
		}
	}
	part.EndRows(rows)
	found := statisticsOf(t, build(t, b, testdevice.Open(t, testdevice.Options{})))
	for name, column := range columns {
		if got := found.Nodes["N"].Equal[name]; math.Abs(got/column.equal-1) > 0.1 {
			t.Errorf("%s: got %g, want about %g", name, got, column.equal)
		}
		if got := found.Nodes["N"].Histograms[name].Below(rows/10, false); math.Abs(got-column.low) > 0.01 {
			t.Errorf("%s: %g are low, want about %g", name, got, column.low)
		}
	}
}

func TestStatisticsOfFloatsAndOfAHub(t *testing.T) {
	columns := abi.Columns{{Name: "f", Type: abi.Of(abi.Float)}, {Name: "d", Type: abi.Of(abi.Double)}}
	b := newBuilder(t, abi.Schema{
		Nodes: []abi.NodeTable{{Name: "N", Key: abi.NoKey, Columns: columns}},
		Rels:  []abi.RelTable{{Name: "R", Pairs: []abi.Pair{{}}}},
	})
	nodes := b.Nodes("N")
	fill(nodes.Column("f"), 0.5, -1.5, 2.0, 2.0)
	fill(nodes.Column("d"), math.Inf(1), math.NaN(), -2.5, math.Inf(-1))
	nodes.EndRows(4)
	rels := b.Relationships("R", "N", "N")
	fill(rels.Source(), 0, 0, 0, 1)
	fill(rels.Target(), 1, 2, 3, 0)
	rels.EndRows(4)
	found := statisticsOf(t, build(t, b, testdevice.Open(t, testdevice.Options{})))
	want := map[string]statistics.Histogram{
		"f": {Share: 1, Bounds: []float64{-1.5, 0.5, 2, 2}},
		"d": {Share: 0.75, Bounds: []float64{-math.MaxFloat64, -2.5, math.MaxFloat64}},
	}
	if diff := cmp.Diff(want, found.Nodes["N"].Histograms); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(statistics.Degrees{Out: 10.0 / 4, In: 1, Through: 1}, found.Rels["R"].Degrees["N"]["N"]); diff != "" {
		t.Error(diff)
	}
}

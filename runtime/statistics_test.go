package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func statisticsOf(t *testing.T, graph *runtime.Graph) (found abi.Statistics) {
	t.Helper()
	text, err := graph.Statistics(t.Context())
	if err == nil {
		err = json.Unmarshal([]byte(text), &found)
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
	fill(has.Column("since"), nil, 3)
	has.EndRows(2)
	graph := build(t, b, testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}}))

	want := abi.Statistics{
		Nodes: map[string]abi.TableStatistics{
			"Desk": {Rows: 38}, "Level": {},
			"Staff": {Rows: 4, Equal: map[string]float64{"name": 4.0 / 16, "age": 10.0 / 16, "hired": 1.0 / 16}},
		},
		Rels: map[string]abi.TableStatistics{
			"HAS": {Rows: 2, Pairs: map[string]map[string]int64{"Staff": {"Staff": 0, "Desk": 2}}, Equal: map[string]float64{"since": 1.0 / 4}},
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
	}{
		"distinct": {func(row int) int { return row }, 1.0 / rows},
		"sorted":   {func(row int) int { return row / 4 }, 4.0 / rows},
		"skewed":   {func(row int) int { return row * (row % 2) }, 0.25},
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
	}
}

package runtime_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func TestAppendRowsIsAppendForEachCell(t *testing.T) {
	const rows = 70_001
	schema := abi.Schema{Nodes: []abi.NodeTable{{Name: "T", Columns: abi.Columns{
		{Name: "id", Type: intType}, {Name: "some", Type: intType.OrNull()}, {Name: "x", Type: abi.Of(abi.Double)},
		{Name: "name", Type: stringType}, {Name: "line", Type: intType, Serial: true},
	}}}}
	cells := map[string]func(int) runtime.Value{
		"id":   runtime.IntValue[int],
		"some": func(i int) runtime.Value { return []runtime.Value{runtime.IntValue(-i), {}}[i%7/6] },
		"x": func(i int) runtime.Value {
			return []runtime.Value{runtime.FloatValue(0.5), runtime.IntValue(i)}[i/(rows-1)]
		},
		"name": func(i int) runtime.Value { return runtime.StringValue(strconv.Itoa(i % 100)) },
	}
	atOnce := func() *runtime.Builder {
		b := newBuilder(t, schema)
		part := b.Nodes("T")
		columns := []runtime.Cells{part.Column("line").From(func(int) runtime.Value { return runtime.Value{} })}
		for name, cell := range cells {
			columns = append(columns, part.Column(name).From(cell))
		}
		part.AppendRows(rows, columns...)
		return b
	}
	inTurn := newBuilder(t, schema)
	part := inTurn.Nodes("T")
	for name, cell := range cells {
		for row := range rows {
			part.Column(name).Append(cell(row))
		}
	}
	part.EndRows(rows)
	device := testdevice.Open(t, testdevice.Options{})
	sameGraphs(t, build(t, atOnce(), device), build(t, inTurn, device))

	cells["id"] = func(i int) runtime.Value { return []runtime.Value{runtime.IntValue(i), {}}[i/40_000] }
	_, err := atOnce().Build(t.Context(), device.Device)
	if bad, ok := errors.AsType[*runtime.DataError](err); !ok || bad.Row != 40_000 || bad.Column != "id" {
		t.Errorf("got %v, want the first null key", err)
	}
}

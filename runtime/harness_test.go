package runtime_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var (
	intType    = abi.Of(abi.Int64)
	stringType = abi.Of(abi.String)
	anyType    = abi.Of(abi.Any).OrNull()
)

// socialSchema has people with a key, tags without, and relationships of two pairs.
var socialSchema = abi.Schema{
	Nodes: []abi.NodeTable{
		{Name: "Person", Labels: []string{"Person", "Being"}, Key: 0, Columns: abi.Columns{
			{Name: "id", Type: intType}, {Name: "name", Type: stringType.OrNull()},
		}},
		{Name: "Tag", Labels: []string{"Tag"}, Key: abi.NoKey},
	},
	Rels: []abi.RelTable{
		{Name: "LIKES", Pairs: []abi.Pair{{From: 0, To: 0}, {From: 0, To: 1}}, Columns: abi.Columns{
			{Name: "stars", Type: abi.Of(abi.Int8).OrNull()},
		}},
	},
}

func toJSON(t testing.TB, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func newBuilder(t testing.TB, schema abi.Schema, options ...runtime.BuildOption) *runtime.Builder {
	t.Helper()
	b, err := runtime.NewBuilder(toJSON(t, schema), options...)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func fill(c *runtime.Column, values ...any) {
	for _, v := range values {
		c.Append(valueOf(v))
	}
}

func valueOf(v any) runtime.Value {
	value, err := runtime.ValueOf(v)
	if err != nil {
		panic(err)
	}
	return value
}

// socialRows gives Ann, who likes Bob, and one tag.
func socialRows(t testing.TB, options ...runtime.BuildOption) *runtime.Builder {
	t.Helper()
	b := newBuilder(t, socialSchema, options...)
	fillSocial(b)
	return b
}

func fillSocial(b *runtime.Builder) {
	people := b.Nodes("Person")
	fill(people.Column("id"), 10, 20)
	fill(people.Column("name"), "Ann", "Bob")
	people.EndRows(2)
	b.Nodes("Tag").EndRows(1)
	likes := b.Relationships("LIKES", "Person", "Person")
	fill(likes.Source(), 10)
	fill(likes.Target(), 20)
	likes.EndRows(1)
}

func build(t testing.TB, b *runtime.Builder, device *testdevice.Device) *runtime.Graph {
	t.Helper()
	g, err := b.Build(t.Context(), device.Device)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Close() }) // this also keeps the collector from freeing it under the test
	return g
}

func newQuery(t testing.TB, d abi.Descriptor, ptx string) *runtime.Query {
	t.Helper()
	d.Version, d.Name, d.Entry, d.Schema = abi.Version, "Q", "q", cmp.Or(d.Schema, socialSchema.Digest())
	return runtime.NewQuery(toJSON(t, d), ptx)
}

// rig is the social graph on a fake driver, with one query.
type rig struct {
	driver *fake.Device
	device *testdevice.Device
	graph  *runtime.Graph
	query  *runtime.Query
}

// small keeps the fake from filling a GPU's worth of memory.
var small = testdevice.Options{Arena: 4096, Heap: 4096, Output: 4096}

func newRig(t testing.TB, driver *fake.Device, options testdevice.Options, d abi.Descriptor, kernel fake.Kernel) *rig {
	t.Helper()
	driver.Kernels = map[string]fake.Kernel{"q": kernel}
	r := &rig{driver: driver, device: testdevice.On(t, driver, options), query: newQuery(t, d, "")}
	r.graph = build(t, socialRows(t), r.device)
	return r
}

// call returns the cells of a result, row after row.
func (r *rig) call(t testing.TB, args ...runtime.Value) ([]runtime.Value, error) {
	result, err := r.graph.Call(t.Context(), r.query, args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	var cells []runtime.Value
	for row := range result.Len() {
		for column := range result.Columns() {
			cells = append(cells, result.Cell(row, column).Value())
		}
	}
	return cells, nil
}

func (r *rig) mustCall(t testing.TB, args ...runtime.Value) []runtime.Value {
	t.Helper()
	cells, err := r.call(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

// echo is a query that returns its parameter.
func echo(t abi.Type) (abi.Descriptor, fake.Kernel) {
	fields := []abi.Field{{Name: "x", Type: t}}
	return abi.Descriptor{Params: fields, Columns: fields}, func(c *fake.Call) error {
		return c.Return(fields, []fake.Datum{c.Param(0, 0)})
	}
}

// onBothKinds runs a test with each way of waiting for a kernel.
func onBothKinds(t *testing.T, test func(t *testing.T, driver *fake.Device)) {
	t.Run("gpu", func(t *testing.T) { test(t, &fake.Device{GPU: true}) })
	t.Run("cpu", func(t *testing.T) { test(t, &fake.Device{}) })
}

// wantError checks an error's class, unless that is nil, and a part of its text.
func wantError(t testing.TB, err, class error, text string) {
	t.Helper()
	if err == nil || class != nil && !errors.Is(err, class) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one of class %v that says %q", err, class, text)
	}
}

package runtime_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// company has string keys, and both kinds of multiplicity across two pairs.
var company = abi.Schema{
	Nodes: []abi.NodeTable{
		{Name: "Staff", Key: 0, Columns: abi.Columns{
			{Name: "name", Type: stringType}, {Name: "age", Type: abi.Of(abi.Int8)}, {Name: "hired", Type: abi.Of(abi.Date).OrNull()},
			{Name: "notes", Type: anyType},
		}},
		{Name: "Desk", Key: abi.NoKey},
		{Name: "Level", Key: 0, Columns: abi.Columns{{Name: "height", Type: abi.Of(abi.Double)}}},
	},
	Rels: []abi.RelTable{{Name: "HAS", Pairs: []abi.Pair{{From: 0, To: 0}, {From: 0, To: 1}}, OneTarget: true, OneSource: true}},
}

func TestBadRowsAreBlamed(t *testing.T) {
	staff := func(b *runtime.Builder, name, age, hired, notes any) {
		p := b.Nodes("Staff")
		p.Locate(func(row int, c *runtime.Column) runtime.Position {
			if c == p.Column("name") {
				return runtime.Position{File: "staff.csv", Line: row + 2, Column: 1}
			}
			return runtime.Position{}
		})
		fill(p.Column("name"), "Cy", name)
		fill(p.Column("age"), 1, age)
		fill(p.Column("hired"), nil, hired)
		fill(p.Column("notes"), nil, notes)
		p.EndRows(2)
	}
	has := func(b *runtime.Builder, to string, source, target any) {
		p := b.Relationships("HAS", "Staff", to)
		fill(p.Source(), source)
		fill(p.Target(), target)
		p.EndRows(1)
	}
	levels := func(b *runtime.Builder, heights ...any) {
		p := b.Nodes("Level")
		fill(p.Column("height"), heights...)
		p.EndRows(len(heights))
	}
	type builder = *runtime.Builder
	for _, c := range []struct {
		add   func(builder)
		class error
		text  string
	}{
		{func(b builder) { staff(b, "Ann", 1, nil, nil) }, runtime.ErrDuplicateKey, "staff.csv:3:1: `name` of `Staff`: duplicate key 'Ann'"},
		{func(b builder) { staff(b, nil, 1, nil, nil) }, runtime.ErrType, "staff.csv:3:1: `name` of `Staff`: a key cannot be null"},
		{func(b builder) { staff(b, "\xff", 1, nil, nil) }, runtime.ErrArgument, "UTF-8"},
		{func(b builder) { staff(b, "Di", nil, nil, nil) }, runtime.ErrType, "row 1: `age` of `Staff`: expected INT8, found null"},
		{func(b builder) { staff(b, "Di", 128, nil, nil) }, runtime.ErrOverflow, "128 does not fit in INT8"},
		{func(b builder) { staff(b, "Di", 1, runtime.Date(1<<31), nil) }, runtime.ErrOverflow, "DATE column"},
		{func(b builder) { staff(b, "Di", 1, nil, []any{ann}) }, runtime.ErrType, "cannot hold a NODE"},
		{func(b builder) { levels(b, 0, math.Copysign(0, -1)) }, runtime.ErrDuplicateKey, "duplicate key 0.0"},
		{func(b builder) { levels(b, math.NaN()) }, runtime.ErrArgument, "NaN"},
		{func(b builder) { has(b, "Staff", "Zed", "Ann") }, runtime.ErrDangling, "`source` of `HAS`: `Staff` has no node with the key 'Zed'"},
		{func(b builder) { has(b, "Staff", "Bob", nil) }, runtime.ErrDangling, "`target` of `HAS`: `Staff` has no node with the key null"},
		{func(b builder) { has(b, "Desk", "Bob", 1) }, runtime.ErrDangling, "`Desk` has no node with the row 1"},
		{func(b builder) { has(b, "Desk", "Ann", 0) }, runtime.ErrMultiplicity, "a second relationship leaves `Staff` 'Ann'"},
		{func(b builder) { has(b, "Staff", "Bob", "Bob") }, runtime.ErrMultiplicity, "a second relationship enters `Staff` 'Bob'"},
	} {
		b := newBuilder(t, company)
		p := b.Nodes("Staff")
		fill(p.Column("name"), "Ann", "Bob")
		fill(p.Column("age"), 30, 40)
		p.EndRows(2)
		b.Nodes("Desk").EndRows(1)
		has(b, "Staff", "Ann", "Bob")
		c.add(b)
		driver := new(fake.Device)
		_, err := b.Build(t.Context(), testdevice.On(t, driver, small).Device)
		wantError(t, err, c.class, c.text)
		if _, ok := errors.AsType[*runtime.DataError](err); !ok || driver.Bytes() != 0 {
			t.Errorf("%v is no DataError, or left %d bytes on the device", err, driver.Bytes())
		}
	}
}

func TestMisuseOfABuilder(t *testing.T) {
	device := testdevice.On(t, new(fake.Device), small)
	for text, misuse := range map[string]func(*runtime.Builder){
		"no node table `Pet`":          func(b *runtime.Builder) { fill(b.Nodes("Pet").Column("id"), 1) },
		"`LIKES` from `Tag` to `Tag`":  func(b *runtime.Builder) { fill(b.Relationships("LIKES", "Tag", "Tag").Source(), 1) },
		"has no property `source`":     func(b *runtime.Builder) { b.Relationships("LIKES", "Person", "Tag").Column("source") },
		"`Person` has no target":       func(b *runtime.Builder) { b.Nodes("Person").Target() },
		"but EndRows completed 0 rows": func(b *runtime.Builder) { fill(b.Nodes("Person").Column("id"), 1) },
		"one graph only":               func(b *runtime.Builder) { build(t, b, device) },
	} {
		b := newBuilder(t, socialSchema)
		misuse(b)
		_, err := b.Build(t.Context(), device.Device)
		wantError(t, err, nil, text)
	}
	for schema, text := range map[string]string{
		`[`: "reading the schema",
		`{"nodes": [{"name": "A", "key": -1}, {"name": "A", "key": -1}]}`:                 "two node tables",
		`{"nodes": [{"name": "A", "key": 0}]}`:                                            "none of its columns",
		`{"nodes": [{"name": "A", "columns": [{"name": "k", "type": {"kind": "ANY"}}]}]}`: "cannot be of type ANY",
		`{"rels": [{"name": "R", "pairs": [{"from": 0, "to": 0}]}]}`:                      "does not exist",
	} {
		_, err := runtime.NewBuilder(schema)
		wantError(t, err, nil, text)
	}
}

func TestForQueriesLeavesTablesOut(t *testing.T) {
	walk := newQuery(t, abi.Descriptor{
		Bindings: []abi.Binding{{Kind: abi.OutOffsets}, {Kind: abi.RelColumn}, {Kind: abi.NodeTotal}},
	}, "")
	b := socialRows(t, runtime.ForQueries(walk))
	if !b.WantsNodes("Person") || b.WantsNodes("Tag") ||
		!b.WantsRelationships("LIKES", "Person", "Person") || b.WantsRelationships("LIKES", "Person", "Tag") {
		t.Error("the builder wants other tables than the query walks")
	}
	r := newRig(t, new(fake.Device), small, abi.Descriptor{}, func(c *fake.Call) error {
		if nodes := c.Request(abi.RequestWords + 2); nodes != 2 {
			t.Errorf("the graph has %d nodes, want the two people", nodes)
		}
		return nil
	})
	r.graph, r.query = build(t, b, r.device), walk
	r.mustCall(t)

	r.query = newQuery(t, abi.Descriptor{Bindings: []abi.Binding{{Kind: abi.RelCount}}}, "")
	_, err := r.call(t)
	wantError(t, err, runtime.ErrNotLoaded, "needs `LIKES` from `Person` to `Tag`")
}

// BenchmarkBuild loads 16 random edges a node, between keys that fill a range and between scattered ones.
func BenchmarkBuild(b *testing.B) {
	const nodes, edges = 1 << 20, 1 << 24
	schema := abi.Schema{
		Nodes: []abi.NodeTable{{Name: "V", Columns: abi.Columns{{Name: "id", Type: intType}}}},
		Rels:  []abi.RelTable{{Name: "E", Pairs: []abi.Pair{{}}}},
	}
	for name, stride := range map[string]int64{"dense": 1, "sparse": 1_000_003} {
		b.Run(name, func(b *testing.B) {
			device, random := testdevice.Open(b, testdevice.Options{}), rand.New(rand.NewPCG(1, 2))
			rows := make([][2]int64, edges)
			for i := range rows {
				rows[i] = [2]int64{random.Int64N(nodes) * stride, random.Int64N(nodes) * stride}
			}
			for b.Loop() {
				builder := newBuilder(b, schema)
				v, e := builder.Nodes("V"), builder.Relationships("E", "V", "V")
				id, source, target := v.Column("id"), e.Source(), e.Target()
				for i := range int64(nodes) {
					id.Append(runtime.IntValue(i * stride))
				}
				v.EndRows(nodes)
				e.Grow(edges)
				for _, row := range rows {
					source.Append(runtime.IntValue(row[0]))
					target.Append(runtime.IntValue(row[1]))
				}
				e.EndRows(edges)
				if err := build(b, builder, device).Close(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*edges/b.Elapsed().Seconds()/1e6, "Medges/s")
		})
	}
}

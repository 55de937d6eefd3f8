package arrow_test

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	arrowgo "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/load"
)

// answer runs a query on the files in the current folder.
func answer(t *testing.T, c querytest.Case, query string) *querytest.Table {
	t.Helper()
	c.Dir, c.Query = ".", query
	compiled, err := c.Compile()
	must(t, err)
	table, err := compiled.Run(t.Context(), testdevice.Open(t, testdevice.Options{}).Device)
	must(t, err)
	return table
}

func inferred(t *testing.T, nodes, edges []load.File) querytest.Case {
	t.Helper()
	schema, err := load.Infer(t.Context(), nodes, edges)
	must(t, err)
	return querytest.Case{Inferred: schema}
}

func declared(typ string) querytest.Case {
	return querytest.Case{Schema: "CREATE NODE TABLE N(v " + typ + "); COPY N FROM 'n';"}
}

func TestTypesKeepTheirValues(t *testing.T) {
	t.Chdir(t.TempDir())
	decimal := func(precision, scale int32) arrowgo.DataType {
		return &arrowgo.Decimal128Type{Precision: precision, Scale: scale}
	}
	members := []arrowgo.Field{{Name: "i", Type: integer, Nullable: true}, {Name: "s", Type: text, Nullable: true}}
	codes := []arrowgo.UnionTypeCode{7, 3}
	for _, c := range []struct {
		typ arrowgo.DataType
		// declared is empty to infer the type.
		json, declared, want string
	}{
		{decimal(9, 2), `["1.50", "-0.05", "3.00"]`, "", "-0.05; 1.50; 3.00"},
		{decimal(9, 2), `["1.50", "-0.05", "0.00"]`, "STRING", "'-0.05'; '0.00'; '1.50'"},
		{decimal(38, 18), `["0.100000000000000000", "123456.789012345670000000"]`, "", "0.100000000000000000; 123456.789012345670000000"},
		{decimal(38, 18), `["0.1", "0.100000000000000001"]`, "STRING", "'0.100000000000000000'; '0.100000000000000001'"},
		{decimal(38, 2), `["12345678901234567.01"]`, "DOUBLE", runtime.FloatValue(12345678901234567.01).String()},
		{decimal(38, 9), `["9007199254740993", "1"]`, "INT64", "1; 9007199254740993"},
		{decimal(38, 0), `["9007199254740993"]`, "", "9007199254740993"},
		{decimal(38, 0), `["99999999999999999999", "1"]`, "", "1; 99999999999999999999"},
		{arrowgo.ListOf(decimal(38, 2)), `[["12345678901234567.01", "1.50"], null]`, "STRING[]", "['12345678901234567.01', '1.50']; null"},
		{arrowgo.ListOf(arrowgo.ListOf(decimal(9, 2))), `[[["3.00"], []]]`, "STRING[][]", "[['3.00'], []]"},
		{arrowgo.ListOf(decimal(9, 2)), `[["1.50"]]`, "", "[1.50]"},
		{&arrowgo.Decimal32Type{Precision: 5, Scale: -2}, `["1200"]`, "", "1200"},
		{extensions.NewBool8Type(), `[true, false, null]`, "", "false; null; true"},
		{arrowgo.DenseUnionOf(members, codes), `[[7, 1], [3, "a"], [7, null], [7, 2]]`, "ANY", "'a'; 1; 2; null"},
		{arrowgo.SparseUnionOf(members, codes), `[[7, 1], [3, "a"], [7, null], [7, 2]]`, "ANY", "'a'; 1; 2; null"},
		{arrowgo.DenseUnionOf(members, codes), `[[7, 1], [7, 2]]`, "", "1; 2"},
	} {
		must(t, os.WriteFile("n", encode(t, "stream", batchOf(t, memory.DefaultAllocator, column{"v", c.typ, c.json})), 0o600))
		schema := declared(c.declared)
		if c.declared == "" {
			schema = inferred(t, []load.File{{Path: "n"}}, nil)
		}
		if got := strings.Join(answer(t, schema, "MATCH (n) RETURN n.v").SortedLines(), "; "); got != c.want {
			t.Errorf("%v %s as %q: got %s, want %s", c.typ, c.json, c.declared, got, c.want)
		}
	}
}

func TestColumnsKeepTheirTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	money := &arrowgo.Decimal128Type{Precision: 38, Scale: 18}
	zoned := func(unit arrowgo.TimeUnit, zone string) arrowgo.DataType {
		return &arrowgo.TimestampType{Unit: unit, TimeZone: zone}
	}
	var columns []column
	var types, values []string
	for i, c := range []struct {
		typ                  arrowgo.DataType
		json, declared, want string
	}{
		{money, `"0.100000000000000001"`, "DECIMAL(38, 18)", "0.100000000000000001"},
		{arrowgo.ListOf(money), `["9.5", null]`, "VARIANT?[]", "[9.500000000000000000, null]"},
		{zoned(arrowgo.Nanosecond, ""), `1`, "TIMESTAMP_NS", "1970-01-01T00:00:00.000000001Z"},
		{zoned(arrowgo.Millisecond, "UTC"), `-1`, "TIMESTAMP_MS", "1969-12-31T23:59:59.999Z"},
		{zoned(arrowgo.Microsecond, "Asia/Tokyo"), `0`, "TIMESTAMP('Asia/Tokyo')", "1970-01-01T09:00+09:00[Asia/Tokyo]"},
		{arrowgo.ListOf(zoned(arrowgo.Nanosecond, "-03:30")), `[0]`, "TIMESTAMP_NS('-03:30')[]", "[1969-12-31T20:30-03:30]"},
		{arrowgo.FixedWidthTypes.Time64ns, `"09:30:00.000000001"`, "LOCALTIME", "09:30:00.000000001"},
		{arrowgo.PrimitiveTypes.Uint64, `9223372036854775808`, "UINT64", "9223372036854775808"},
		{arrowgo.BinaryTypes.Binary, `"/wBh"`, "BLOB", `\xFF\x00a`},
		{arrowgo.BinaryTypes.Binary, `"YVxi"`, "STRING", `'a\\b'`},
		{extensions.NewUUIDType(), `"0A1B2C3D-0000-4000-8000-00000000ABCD"`, "UUID", "'0a1b2c3d-0000-4000-8000-00000000abcd'"},
		{arrowgo.StructOf(arrowgo.Field{Name: "x", Type: money, Nullable: true}), `{"x": null}`, "{x: DECIMAL(38, 18)?}", "{x: null}"},
		{arrowgo.MapOf(text, integer), `[{"key": "a", "value": 1}]`, "MAP(STRING, INT64)", "{a: 1}"},
	} {
		name := string(rune('a' + i))
		columns, types, values = append(columns, column{name, c.typ, "[" + c.json + "]"}), append(types, c.declared), append(values, name+": "+c.want)
	}
	for format, content := range files(t, batchOf(t, memory.DefaultAllocator, columns...)) {
		must(t, os.WriteFile("n", content, 0o600))
		c := inferred(t, []load.File{{Path: "n"}}, nil)
		var schema abi.Schema
		must(t, json.Unmarshal([]byte(c.Inferred), &schema))
		for i, field := range schema.Nodes[0].Columns {
			if got := field.Type.NotNull().String(); got != types[i] {
				t.Errorf("%s: got the type %s, want %s", format, got, types[i])
			}
		}
		if got, want := answer(t, c, "MATCH (n) RETURN n").Lines()[0], "({"+strings.Join(values, ", ")+"})"; got != want {
			t.Errorf("%s: got %s, want %s", format, got, want)
		}
	}
}

// A program that reads only Arrow has registered no extension.
func TestExtensionsNeedNoRegistration(t *testing.T) {
	t.Chdir(t.TempDir())
	const id = "00112233-4455-6677-8899-aabbccddeeff"
	bool8, uuid := extensions.NewBool8Type(), extensions.NewUUIDType()
	batch := batchOf(t, memory.DefaultAllocator, column{"b", bool8, `[true]`}, column{"ids", arrowgo.ListOf(uuid), `[["` + id + `"]]`})
	must(t, os.WriteFile("n", encode(t, "stream", batch), 0o600))
	for _, extension := range []arrowgo.ExtensionType{bool8, uuid} {
		got := answer(t, inferred(t, []load.File{{Path: "n"}}, nil), "MATCH (n) RETURN n.b, n.ids").Lines()[0]
		must(t, arrowgo.UnregisterExtensionType(extension.ExtensionName()))
		t.Cleanup(func() { must(t, arrowgo.RegisterExtensionType(extension)) })
		without := answer(t, inferred(t, []load.File{{Path: "n"}}, nil), "MATCH (n) RETURN n.b, n.ids").Lines()[0]
		if want := "true | ['" + id + "']"; got != want || without != want {
			t.Errorf("got %s with %v and %s without, want %s", got, extension, without, want)
		}
	}
}

func TestSubnormalHalves(t *testing.T) {
	t.Chdir(t.TempDir())
	b := array.NewFloat16Builder(memory.DefaultAllocator)
	for _, bits := range []uint16{0x8001, 0x8000, 0x03ff, 0x0400} {
		b.Append(float16.FromBits(bits))
	}
	want := []float64{-0x1p-24, math.Copysign(0, -1), 1023 * 0x1p-24, 0x1p-14}
	schema := arrowgo.NewSchema([]arrowgo.Field{{Name: "v", Type: b.Type()}}, nil)
	for format, content := range files(t, array.NewRecordBatch(schema, []arrowgo.Array{b.NewArray()}, -1)) {
		must(t, os.WriteFile("n", content, 0o600))
		rows := answer(t, declared("DOUBLE"), "MATCH (n) RETURN n.v ORDER BY n.v").Rows
		for i, want := range want {
			if got := rows[i][0].Float(); math.Float64bits(got) != math.Float64bits(want) {
				t.Errorf("%s: got %v, want %v", format, got, want)
			}
		}
	}
}

func TestPandasIndexes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("e", []byte("src,dst\n5,3\n"), 0o600))
	name, keys := column{"name", text, `["a", "b"]`}, column{"user", integer, `[5, 3]`}
	const joined, all = "MATCH (a)-->(b) RETURN a.name, b.name", "MATCH (n) RETURN properties(n)"
	file, edges := []load.File{{Path: "n"}}, []load.File{{Path: "e"}}
	for _, c := range []struct {
		levels       string
		columns      []column
		nodes, edges []load.File
		query, want  string
	}{
		{`"user"`, []column{name, keys}, file, edges, joined, "'a' | 'b'"},
		{`{"kind": "range", "name": "user", "start": 5, "stop": 2, "step": -2}`, []column{name}, file, edges, joined, "'a' | 'b'"},
		{
			`{"kind": "range", "name": null, "start": 5, "stop": 1, "step": -2}`,
			[]column{name},
			[]load.File{{Path: "n", Options: map[string]string{"key": "__index_level_0__"}}},
			edges, joined, "'a' | 'b'",
		},
		{`{"kind": "range", "name": null, "start": 0, "stop": 2, "step": 1}`, []column{name}, file, nil, all, "{name: 'a'}; {name: 'b'}"},
		{`{"kind": "range", "name": "stale", "start": 0, "stop": 3, "step": 1}`, []column{name}, file, nil, all, "{name: 'a'}; {name: 'b'}"},
		{`"__index_level_0__"`, []column{name, {"__index_level_0__", integer, keys.json}}, file, nil, all, "{name: 'a'}; {name: 'b'}"},
		{`"__index_level_0__"`, []column{{"__index_level_0__", text, name.json}}, file, nil, "MATCH (n) RETURN n.__index_level_0__", "'a'; 'b'"},
		{
			`"u", "v"`,
			[]column{keys, {"n", integer, `[8, 9]`}, {"u", integer, `[1, 2]`}, {"v", integer, `[2, 3]`}},
			nil, file, "MATCH (a)-[r]->(b) RETURN a.id, b.id, r.n", "1 | 2 | 8; 2 | 3 | 9",
		},
	} {
		batch := batchOf(t, memory.DefaultAllocator, c.columns...)
		metadata := arrowgo.MetadataFrom(map[string]string{"pandas": `{"index_columns": [` + c.levels + `], "attributes": {"mean": NaN}}`})
		for format, content := range files(t, array.NewRecordBatch(arrowgo.NewSchema(batch.Schema().Fields(), &metadata), batch.Columns(), -1)) {
			must(t, os.WriteFile("n", content, 0o600))
			if got := strings.Join(answer(t, inferred(t, c.nodes, c.edges), c.query).SortedLines(), "; "); got != c.want {
				t.Errorf("%s with the index %s: got %s, want %s", format, c.levels, got, c.want)
			}
		}
	}
}

package script_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/internal/script"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

func TestSchema(t *testing.T) {
	s, err := script.Parse("data.cypher", `CREATE (a:A:B {n: 1, xs: [], mixed: [1, 'a']}), (b:B:A {n: 1.0, xs: [1]}),
		(c:A_B), (), (a)-[:R {w: 'x'}]->(b), (c)-[:R]->(a)`)
	if err != nil {
		t.Fatal(err)
	}
	text, err := s.Schema()
	if err != nil {
		t.Fatal(err)
	}
	var schema abi.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(err)
	}
	spell := func(columns abi.Columns) (words []string) {
		for _, c := range columns {
			words = append(words, c.Name, c.Type.String())
		}
		return words
	}
	var got []string
	for _, table := range schema.Nodes {
		got = append(got, fmt.Sprintf("%s %v %v", table.Name, table.Labels, spell(table.Columns)))
	}
	for _, table := range schema.Rels {
		got = append(got, fmt.Sprintf("%s %v %v", table.Name, table.Pairs, spell(table.Columns)))
	}
	want := []string{
		"A_B [A B] [mixed ANY[]? n ANY? xs INT64?[]?]",
		"A_B_2 [A_B] []",
		"Node [] []",
		"R [{0 0} {1 0}] [w STRING?]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const declared = `CREATE NODE TABLE P(name STRING PRIMARY KEY) LABELS (Q); CREATE REL TABLE R(FROM P TO P, w INT64);`

func TestFill(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	for _, schema := range []string{"", declared} {
		got := querytest.Case{
			Schema: schema,
			Data:   "CREATE (a:P {name: 'a'}), (b:P:Q {name: 'b'}), (a)<-[:R {w: 1}]-(b), (a)-[:R]->(a)",
			Query:  "MATCH (x)-[r]->(y) RETURN x.name, r.w, y.name",
		}.Must(t, device.Device).SortedLines()
		if diff := cmp.Diff([]string{"'a' | null | 'a'", "'b' | 1 | 'a'"}, got); diff != "" {
			t.Errorf("with the schema %q: %s", schema, diff)
		}
	}
}

func TestPropertiesHoldMaps(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	for _, schema := range []string{"", "CREATE NODE TABLE P(s STRUCT(x INT64), m MAP(STRING, DECIMAL));"} {
		got := querytest.Case{
			Schema: schema,
			Data:   "CREATE (:P {s: {x: 1}, m: {a: decimal('1.50')}}), (:P {s: {x: null}, m: {b: null}})",
			Query:  "MATCH (p) RETURN p.s.x, p.m",
		}.Must(t, device.Device).SortedLines()
		if diff := cmp.Diff([]string{"1 | {a: 1.50}", "null | {b: null}"}, got); diff != "" {
			t.Errorf("with the schema %q: %s", schema, diff)
		}
	}
}

func TestFillRefusesWhatTheSchemaLacks(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{})
	for data, want := range map[string]string{
		"CREATE (:Z)":                            "no table for the node (:Z)",
		"CREATE (:P {name: 'a', age: 1})":        "`age`",
		"CREATE (:P {name: 1})":                  "STRING",
		"CREATE (a:P {name: 'a'})-[:OTHER]->(a)": "`OTHER`",
	} {
		_, err := querytest.Case{Schema: declared, Data: data, Query: "RETURN 1"}.Run(t.Context(), device.Device)
		if err == nil || !strings.HasPrefix(err.Error(), "data.cypher: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", data, err, want)
		}
	}
}

// Package saved_test opens the files that earlier versions have saved. None of those may ever be written again.
package saved_test

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// The file was saved from the schema and the data beside it.
func TestFormat1(t *testing.T) {
	schema, err := runtime.SavedSchema("testdata/format1.graph")
	if err != nil {
		t.Fatal(err)
	}
	const query = "MATCH (a) OPTIONAL MATCH (a)<-[r]-(b) RETURN a, r, labels(b) AS source"
	declared := querytest.Case{Schema: golden.Read(t, "testdata/format1.gfql"), Data: golden.Read(t, "testdata/format1.cypher"), Dir: "testdata", Query: query}
	device := testdevice.Open(t, testdevice.Options{})
	golden.Check(t, "testdata/format1.txt", strings.Join(declared.Must(t, device.Device).SortedLines(), "\n")+"\n")

	compiled, err := querytest.Case{Inferred: schema, Query: query}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	for _, device := range []*testdevice.Device{device, testdevice.Open(t, testdevice.Options{AlwaysMerge: true})} {
		g, err := runtime.OpenGraph(t.Context(), device.Device, "testdata/format1.graph", schema)
		if err != nil {
			t.Fatal(err)
		}
		result, err := compiled.Call(t.Context(), g, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(querytest.Copy(result).SortedLines(), "\n") + "\n"; got != golden.Read(t, "testdata/format1.txt") {
			t.Errorf("the file has\n%s", got)
		}
		result.Close()
	}
}

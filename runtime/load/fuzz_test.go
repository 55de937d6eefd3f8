package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/load"
)

// FuzzText loads any two files, by inference and into a table with every type. An error must name its file, and
// what inference has read as a type must load as that type.
func FuzzText(f *testing.F) {
	f.Add("id,x\n1,\"a\"\n2,2024-01-01\n", "src,dst,w\n1,2,0.5\n")
	f.Add("~id,~label,x:Int[]\n1,A;B,1;2\nb,,\n", "~from,~to,~label\n1,b,R\n")
	f.Add("sep=|\n:ID(A)|:LABEL\n1|A\n", ":START_ID(A)|:END_ID(B)\n1|1\n")
	f.Add("Title\n\nid;f;d;t\n1;1.234,5;31/01/2024;Jan 3, 2024 2:30 PM\n2;0,5;1/2/2024;\n", "# list\n1 2 0.5\n#2 1\n2\t1 1\n")
	f.Add(`{"id": 1, "l": [1, 2], "a": {"k": [null]}, "s": "\u00e9", "b": true, "v": "P1D"}`, `{"from": 1, "to": 1.0, ":TYPE": "E"}`)
	f.Add("\xff\xfei\x00d\x00\n\x001\x00", "a, b\r\"1\", caf\xe9\r")
	f.Add("", "x\ty\n1\tb\n")
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: "schema.gfql", Text: `
		CREATE NODE TABLE N(id INT64 PRIMARY KEY, s STRING, f FLOAT, b BOOL, d DATE, t TIMESTAMP, v INTERVAL, l INT8[], a ANY);
		CREATE REL TABLE E(FROM N TO N, w DOUBLE);
		COPY N FROM 'n.csv'; COPY N FROM 'n.csv' (header=false); COPY E FROM 'e.csv'; COPY E FROM 'e.csv' (decimal=',');`}}, gfqlc.Options{})
	if err != nil {
		f.Fatal(err)
	}
	device, dir := testdevice.Open(f, testdevice.Options{}), f.TempDir()
	f.Fuzz(func(t *testing.T, nodes, edges string) {
		var loose [2][]load.File
		for i, text := range []string{nodes, edges} {
			path := filepath.Join(dir, []string{"n.csv", "e.csv"}[i])
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if text != "" {
				loose[i] = []load.File{{Path: path}}
			}
		}
		check := func(err error) {
			if err != nil && !strings.HasPrefix(err.Error(), dir) {
				t.Errorf("the error names no file: %v", err)
			}
		}
		check(loadAll(t.Context(), device.Device, program.Schema(), dir))

		schema, err := load.Infer(t.Context(), loose[0], loose[1])
		if err == nil {
			err = loadAll(t.Context(), device.Device, schema, "")
		}
		check(err)
		// A heading may state a type that its cells lack, and UTF-16 or compression may hide the colon that shows it.
		stated := strings.ContainsAny(nodes+edges, ":\x00\x1f")
		bad, ok := errors.AsType[*runtime.DataError](err)
		if !ok || stated || nodes != "" && (bad.Column == "source" || bad.Column == "target") { // nodes give endpoints their type
			return
		}
		if errors.Is(err, runtime.ErrType) && strings.Contains(err.Error(), " is not ") {
			t.Errorf("inference chose a type that does not load: %v", err)
		}
	})
}

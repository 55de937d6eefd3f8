package gfqlc_test

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func TestMovingQueriesChangesNoKernel(t *testing.T) {
	for _, dir := range []string{"examples/social", "examples/fraud", "examples/extern"} {
		generate := func(comment string) map[string][]byte {
			sources, err := gfqlc.ReadSources(dir)
			if err != nil {
				t.Fatal(err)
			}
			for i := range sources {
				sources[i].Text = comment + strings.ReplaceAll(sources[i].Text, "// name:", comment+"// name:")
			}
			program, err := gfqlc.Compile(sources, gfqlc.Options{})
			if err != nil {
				t.Fatal(err)
			}
			files, err := program.GoPackage("p")
			if err != nil {
				t.Fatal(err)
			}
			return files
		}
		before := generate("")
		for name, after := range generate("// A new line.\n") {
			if changed := !bytes.Equal(before[name], after); changed != (name == "queries.gen.go") {
				t.Errorf("%s/%s: changed is %v", dir, name, changed)
			}
		}
	}
}

// loadRecorder keeps the last PTX that a driver was given.
type loadRecorder struct {
	driver.Device
	ptx string
}

func (r *loadRecorder) Load(ptx, entry string) (driver.Kernel, error) {
	r.ptx = ptx
	return r.Device.Load(ptx, entry)
}

// placeOf returns the file and line that a kernel gives to the first instruction with some text.
func placeOf(ptx, text string) string {
	before, _, _ := strings.Cut(ptx, text)
	places := regexp.MustCompile(`\.loc (\d+) (\d+)`).FindAllStringSubmatch(before, -1)
	place := places[len(places)-1]
	return regexp.MustCompile(`\.file ` + place[1] + ` "(.*)"`).FindStringSubmatch(ptx)[1] + ":" + place[2]
}

func TestFaultsAndKernelsHaveTheLinesOfTheFile(t *testing.T) {
	const query = "// name: %s :one\nWITH $n AS n\nRETURN n * %d AS product;\n\n"
	program, err := gfqlc.Compile([]gfqlc.Source{
		{Name: "a.gfql", Text: fmt.Sprintf(query, "A", 12345) + fmt.Sprintf(query, "B", 12347)},
		{Name: "c.gfql", Text: "\n\n" + fmt.Sprintf(query, "C", 12349)},
	}, gfqlc.Options{Args: map[string]runtime.Value{"n": runtime.IntValue(0)}})
	if err != nil {
		t.Fatal(err)
	}
	files, err := program.GoPackage("p")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`NewQueryAt(descriptorOfB, kernelOfB, "a.gfql", 6)`, `NewQueryAt(batchDescriptorOfC, batchKernelOfC, "c.gfql", 4)`} {
		if !bytes.Contains(files["queries.gen.go"], []byte(want)) {
			t.Errorf("the package lacks %s", want)
		}
	}
	ctx, args := t.Context(), map[string]runtime.Value{"n": runtime.IntValue(1 << 62)}
	for _, way := range []string{"launched", "resident", "batch", "profiled"} {
		t.Run(way, func(t *testing.T) {
			var options testdevice.Options
			if way == "resident" {
				options.Resident = new(runtime.Resident)
			}
			loads := &loadRecorder{Device: testdevice.Driver(t, simt.Options{})}
			builder, err := runtime.NewBuilder(program.Schema())
			if err != nil {
				t.Fatal(err)
			}
			graph, err := builder.Build(ctx, testdevice.On(t, loads, options).Device)
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range []string{"a.gfql:3", "a.gfql:7", "c.gfql:5"} {
				switch q := program.Queries()[i]; way {
				case "batch":
					var batch *runtime.BatchResult
					if batch, err = q.CallBatch(ctx, graph, []map[string]runtime.Value{args}); err == nil {
						_, err = batch.FirstRows()
						batch.Close()
					}
				case "profiled":
					_, _, err = q.Profile(ctx, graph, args)
				default:
					_, err = q.Call(ctx, graph, args)
				}
				if fault, ok := errors.AsType[*runtime.Fault](err); !ok || fault.Position.String() != want+":8" {
					t.Errorf("got %v, want a fault at %s:8", err, want)
				}
				if got := placeOf(loads.ptx, fmt.Sprintf(", %d;", 12345+2*i)); got != want {
					t.Errorf("the kernel has the product at %s, want %s", got, want)
				}
			}
			t.Run("ptxas", func(t *testing.T) { kerneltest.Assemble(t, loads.ptx) })
			if way != "launched" {
				return
			}
			_, err = graph.Call(ctx, runtime.NewQuery(string(files["query_b.gen.json"]), string(files["query_b.gen.ptx"])), args["n"])
			if fault, ok := errors.AsType[*runtime.Fault](err); !ok || fault.Position.String() != "<B>:2:8" || placeOf(loads.ptx, ", 12347;") != "<B>:2" {
				t.Errorf("without an origin: got %v", err)
			}
		})
	}
}

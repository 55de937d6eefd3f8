package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/codegen/gobind"
	"github.com/gfqlc/gfqlc/examples/social"
	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const socialDir = "../../examples/social"

func generateCubins(t *testing.T, dir, name string, capability int) {
	t.Helper()
	generate := generateCommand{
		sourceFlags: sourceFlags{Sources: []string{dir}}, packageFlags: packageFlags{Output: dir, Package: name},
		Cubin: []gobind.Arch{gobind.Arch(fmt.Sprint("sm_", capability))},
	}
	if err := generate.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// watched notes the form in which each kernel is loaded.
type watched struct {
	driver.Device
	loads []string
}

func (w *watched) Load(ptx, entry string) (driver.Kernel, error) {
	w.loads = append(w.loads, "ptx")
	return w.Device.Load(ptx, entry)
}

// watchedGPU also takes machine code.
type watchedGPU struct {
	*watched
	driver.CubinLoader
}

func (w watchedGPU) LoadCubin(image, entry string) (driver.Kernel, error) {
	w.loads = append(w.loads, "cubin")
	return w.CubinLoader.LoadCubin(image, entry)
}

// Run it with CUDA_CACHE_DISABLE=1, or the driver may have the PTX compiled from an earlier run.
func TestFirstCallOnAGPU(t *testing.T) {
	if !testdevice.OnGPU() {
		t.Skip("GFQLC_DEVICE is not gpu")
	}
	need(t, "ptxas")
	// A copy of the example has the same PTX, so its machine code serves the package that is linked here.
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(socialDir)); err != nil {
		t.Fatal(err)
	}
	generateCubins(t, dir, "social", testdevice.Driver(t, simt.Options{}).(driver.CubinLoader).Capability())
	cubins, err := filepath.Glob(filepath.Join(dir, "*.cubin"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range cubins {
		runtime.RegisterCubins(golden.Read(t, path))
	}

	params := social.CircleParams{ID: 2, Limit: 2}
	want := []social.CircleRow{
		{Name: "Amara", Born: runtime.Some(runtime.DateOf(1988, time.March, 14))},
		{Name: "Chiyo", Born: runtime.Some(runtime.DateOf(1979, time.July, 30))},
	}
	single := func(g *social.Graph) (any, error) { return g.Circle(t.Context(), params) }
	batch := func(g *social.Graph) (any, error) {
		return g.CircleBatch(t.Context(), []social.CircleParams{params, {ID: 2, Limit: 1}})
	}
	for _, way := range []struct {
		name    string
		options []runtime.Option
		call    func(*social.Graph) (any, error)
		want    any
	}{
		{"launch", nil, single, want},
		{"batch", nil, batch, [][]social.CircleRow{want, want[:1]}},
		{"resident", []runtime.Option{runtime.WithResident(runtime.Resident{})}, single, want},
	} {
		// Machine code goes first, so that it gains nothing from what the driver has done before.
		for _, form := range []string{"cubin", "ptx"} {
			gpu := &watched{Device: testdevice.Driver(t, simt.Options{})}
			var chosen driver.Device = gpu
			if form == "cubin" {
				chosen = watchedGPU{gpu, gpu.Device.(driver.CubinLoader)}
			}
			device, err := runtime.Open(append(way.options, runtime.WithDriver(chosen))...)
			if err != nil {
				t.Fatal(err)
			}
			graph, err := social.Load(t.Context(), device, filepath.Join(dir, "data"))
			if err != nil {
				t.Fatal(err)
			}
			start := time.Now()
			got, err := way.call(graph)
			took := time.Since(start)
			t.Logf("%s, %s from %s: the first call took %v", device.Info().Name, way.name, form, took.Round(time.Microsecond))
			err = errors.Join(err, device.Close())
			if diff := cmp.Diff(way.want, got); err != nil || diff != "" {
				t.Errorf("%s from %s: %v\n%s", way.name, form, err, diff)
			}
			if loads := strings.Join(gpu.loads, ", "); loads != form {
				t.Errorf("%s was to load from %s alone, and tried: %s", way.name, form, loads)
			}
		}
	}
}

// The program's device is the CPU, posing as a GPU whose driver refuses every image.
func TestGeneratedPackageOffersEachCubin(t *testing.T) {
	need(t, "ptxas")
	// The folder must be in this module. Its name keeps it out of ./... for tests that run meanwhile.
	dir, err := os.MkdirTemp(".", "_cubins")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "cubins"))); err != nil {
		t.Fatal(err)
	}
	generateCubins(t, dir, "main", 90)
	got, err := exec.CommandContext(t.Context(), "go", "run", "./"+dir).CombinedOutput()
	const want = "offered ELF\n{2} <nil>\noffered ELF\n[{3} {4}] <nil>\noffered ELF\n{5} <nil>\n"
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

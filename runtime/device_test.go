package runtime_test

import (
	"context"
	_ "embed"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/internal/tuning"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/cuda"
	"github.com/gfqlc/gfqlc/runtime/cuda/cubin"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

func TestOpenChoosesADevice(t *testing.T) {
	open := func(environment string, options ...runtime.Option) (*runtime.Device, error) {
		t.Setenv("GFQLC_DEVICE", environment)
		device, err := runtime.Open(options...)
		if err == nil {
			t.Cleanup(func() { _ = device.Close() })
		}
		return device, err
	}
	if device, err := open("cpu"); err != nil || device.Info().GPU || device.Fallback() != nil {
		t.Errorf("GFQLC_DEVICE=cpu did not simply give the CPU: %v", err)
	}
	if device, err := open("gpu", runtime.WithMode(runtime.CPU)); err != nil || device.Info().GPU {
		t.Errorf("the option did not override the environment: %v", err)
	}
	auto, err := open("")
	if err != nil || auto.Info().GPU != (auto.Fallback() == nil) {
		t.Fatalf("auto failed, or misreports why it took the CPU: %v", err)
	}
	if device, err := open("gpu"); auto.Info().GPU != (err == nil) || err == nil && !device.Info().GPU {
		t.Errorf("gpu fell back, or disagrees with auto: %v", err)
	}
	_, err = open("tpu")
	wantError(t, err, runtime.ErrArgument, `unknown device "tpu"`)
	_, err = open("cpu", runtime.WithMemoryLimit(-1))
	wantError(t, err, runtime.ErrArgument, "negative")
}

//go:embed testdata/name.ptx
var namePTX string

// TestRealKernel runs the protocol against PTX, and so against a GPU where tests have one.
func TestRealKernel(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}, Arena: 4096})
	r := &rig{device: device, graph: build(t, socialRows(t), device), query: newQuery(t, abi.Descriptor{
		Params:   []abi.Field{{Name: "node", Type: intType}},
		Columns:  []abi.Field{{Name: "name", Type: stringType}},
		Bindings: []abi.Binding{{Kind: abi.Dictionary}, {Kind: abi.NodeColumn, Index: 1}},
	}, namePTX)}

	if got := r.mustCall(t, runtime.IntValue(1)); got[0].Text() != "Bob" || device.Last().Reruns != 1 {
		t.Errorf("got %v after %d reruns", got, device.Last().Reruns)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := r.graph.Call(ctx, r.query, runtime.IntValue(-1))
	wantError(t, err, context.DeadlineExceeded, "")

	device.Driver.Take()
	if got := r.mustCall(t, runtime.IntValue(0)); got[0].Text() != "Ann" {
		t.Errorf("got %v", got)
	}
	if calls := device.Driver.Take(); calls != (testdevice.Calls{Launches: 1}) {
		t.Errorf("a steady call made %+v", calls)
	}
}

func TestAutoNeedsAWayToLoadKernels(t *testing.T) {
	const capability = 990 // of no other test's cubins, which stay registered
	runtime.RegisterCubins(string(cubin.New([]byte("image"), cubin.SourceOf("a kernel"), capability)))
	for name, c := range map[string]struct {
		mode              runtime.Mode
		compiles, wantGPU bool
		capability        int
	}{
		"a compiler":     {mode: runtime.Auto, compiles: true, wantGPU: true, capability: capability + 10},
		"machine code":   {mode: runtime.Auto, wantGPU: true, capability: capability},
		"neither":        {mode: runtime.Auto, capability: capability + 10},
		"no other taken": {mode: runtime.GPU, wantGPU: true, capability: capability + 10},
	} {
		t.Run(name, func(t *testing.T) {
			gpu := &card{Device: &fake.Device{GPU: true}, capability: c.capability}
			if c.compiles {
				gpu.Kernels = map[string]fake.Kernel{"probe": nil}
			}
			device, err := runtime.Open(runtime.WithMode(c.mode), func(s *tuning.Settings) {
				s.OpenGPU = func() (driver.Device, error) { return gpu, nil }
			})
			if err != nil {
				t.Fatal(err)
			}
			if device.Info().GPU != c.wantGPU || gpu.Closed() == c.wantGPU {
				t.Errorf("took %+v; the GPU is closed: %v", device.Info(), gpu.Closed())
			}
			if !c.wantGPU {
				wantError(t, device.Fallback(), nil, "cannot compile PTX")
			}
			if err := device.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}

// On a GPU, a probe that the driver refused would send every program to the CPU.
func TestProbeLoads(t *testing.T) {
	if err := cuda.Probe(testdevice.Driver(t, simt.Options{})); err != nil {
		t.Error(err)
	}
}

func TestLostDeviceKeepsItsClass(t *testing.T) {
	onBothKinds(t, func(t *testing.T, gpu *fake.Device) {
		r := newRig(t, gpu, small, abi.Descriptor{}, func(*fake.Call) error { return driver.ErrDeviceLost })
		_, err := r.call(t)
		wantError(t, err, runtime.ErrDeviceLost, "running query `Q`")
	})
}

package runtime_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/test/testdevice/fake"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/cuda/cubin"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// card is a fake GPU whose images name the kernels that they hold. It refuses one that it does not know.
type card struct {
	*fake.Device
	capability int
	offered    []string
}

func (c *card) Capability() int { return c.capability }

func (c *card) LoadCubin(image, _ string) (driver.Kernel, error) {
	c.offered = append(c.offered, image)
	return c.Load("", image)
}

// kernelsMade keeps the PTX of tests apart, since cubins stay registered.
var kernelsMade atomic.Int64

func TestWhichCodeRuns(t *testing.T) {
	type made struct {
		image      string
		capability int
	}
	for name, c := range map[string]struct {
		// capability is 0 for a device that takes no machine code.
		capability int
		cubins     []made
		otherPTX   bool
		damaged    bool
		offered    []string
		// ran is an image, or "q" for the entry of the PTX.
		ran string
	}{
		"its own architecture":     {capability: 90, cubins: []made{{"a", 80}, {"b", 90}}, offered: []string{"b"}, ran: "b"},
		"the nearest minor":        {capability: 87, cubins: []made{{"a", 80}, {"b", 86}, {"c", 89}}, offered: []string{"b"}, ran: "b"},
		"another major":            {capability: 100, cubins: []made{{"a", 90}, {"b", 120}}, ran: "q"},
		"no loader":                {cubins: []made{{"a", 90}}, ran: "q"},
		"refused":                  {capability: 90, cubins: []made{{"new", 90}}, offered: []string{"new"}, ran: "q"},
		"only the nearest refused": {capability: 86, cubins: []made{{"a", 80}, {"new", 86}}, offered: []string{"new", "a"}, ran: "a"},
		"of other PTX":             {capability: 90, cubins: []made{{"a", 90}}, otherPTX: true, ran: "q"},
		"damaged":                  {capability: 90, cubins: []made{{"aa", 90}}, damaged: true, ran: "q"},
	} {
		t.Run(name, func(t *testing.T) {
			ptx := fmt.Sprint("kernel ", kernelsMade.Add(1))
			source := cubin.SourceOf(ptx)
			if c.otherPTX {
				source = cubin.SourceOf(strings.ToUpper(ptx))
			}
			for _, m := range c.cubins {
				file := cubin.New([]byte(m.image), source, m.capability)
				if c.damaged {
					file = file[1:]
				}
				runtime.RegisterCubins("", "no cubin", string(file))
			}

			var ran string
			gpu := &card{Device: &fake.Device{Kernels: map[string]fake.Kernel{}, Inline: true}, capability: c.capability}
			for _, name := range []string{"q", "a", "b", "c"} {
				gpu.Kernels[name] = func(*fake.Call) error { ran = name; return nil }
			}
			var chosen driver.Device = gpu
			if c.capability == 0 {
				chosen = gpu.Device
			}
			device, err := runtime.Open(runtime.WithDriver(chosen))
			if err != nil {
				t.Fatal(err)
			}
			r := &rig{graph: build(t, socialRows(t), &testdevice.Device{Device: device}), query: newQuery(t, abi.Descriptor{}, ptx)}
			r.mustCall(t)
			if err := device.Close(); err != nil {
				t.Error(err)
			}
			if ran != c.ran || !slices.Equal(gpu.offered, c.offered) {
				t.Errorf("%q ran after the offer of %q, want %q after %q", ran, gpu.offered, c.ran, c.offered)
			}
		})
	}
}

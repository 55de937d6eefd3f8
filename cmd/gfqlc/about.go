package main

import (
	"cmp"
	"fmt"
	goruntime "runtime"
	"runtime/debug"
	"strings"

	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/cuda"
)

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println(version())
	return err
}

func version() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return fmt.Sprintf("gfqlc %s %s %s/%s", cmp.Or(module, "(devel)"), goruntime.Version(), goruntime.GOOS, goruntime.GOARCH)
}

type devicesCommand struct{}

func (devicesCommand) Run() error {
	var out strings.Builder
	auto := runtime.CPU
	// Auto, unlike GPU, finds out whether the driver can compile.
	for _, mode := range []runtime.Mode{runtime.Auto, runtime.CPU} {
		device, err := runtime.Open(runtime.WithMode(mode))
		if err != nil {
			return err
		}
		info, fallback, kind := device.Info(), device.Fallback(), runtime.CPU
		if err := device.Close(); err != nil {
			return err
		}
		if fallback != nil {
			fmt.Fprintf(&out, "%-5s unavailable: %v\n", runtime.GPU, fallback)
			continue
		}
		if info.GPU {
			kind, auto = runtime.GPU, runtime.GPU
		}
		fmt.Fprintf(&out, "%-5s %s (processors: %d", kind, info.Name, info.Processors)
		if info.Memory > 0 {
			fmt.Fprintf(&out, ", memory: %.1f GiB", float64(info.Memory)/(1<<30))
		}
		out.WriteString(")\n")
	}
	if all, _ := cuda.List(); len(all) > 1 { // the first line has said why there is none
		for number, info := range all {
			fmt.Fprintf(&out, "--gpu %d: %s (memory: %.1f GiB)\n", number, info.Name, float64(info.Memory)/(1<<30))
		}
	}
	_, err := fmt.Printf("%s%-5s takes the %s\n", &out, runtime.Auto, auto)
	return err
}

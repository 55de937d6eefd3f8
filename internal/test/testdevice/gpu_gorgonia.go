//go:build gorgonia

package testdevice

import (
	"sync"

	"gorgonia.org/cu"

	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/gorgonia"
)

// sharedContext lasts until the process ends. It is not the primary one, so work that strays from it fails.
var sharedContext = sync.OnceValue(func() *cu.Ctx { return cu.NewContext(cu.Device(0), cu.SchedAuto) })

func openGPU() (driver.Device, error) { return gorgonia.Driver(sharedContext()) }

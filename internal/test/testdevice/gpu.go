//go:build !gorgonia

package testdevice

import (
	"sync"

	"github.com/gfqlc/gfqlc/runtime/cuda"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// keepContext holds the GPU's context until the process ends. Making it anew would take longer than most tests.
var keepContext = sync.OnceValues(cuda.Open)

func openGPU() (driver.Device, error) {
	if _, err := keepContext(); err != nil {
		return nil, err
	}
	return cuda.Open()
}

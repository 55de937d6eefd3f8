package module

import (
	"sync"

	"github.com/gfqlc/gfqlc/runtime/cuda/cubin"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// cubins holds the machine code of every package. A kernel finds its own by the digest of its PTX, and so no other.
var cubins struct {
	sync.Mutex
	files []cubin.File
}

// RegisterCubins is runtime.RegisterCubins.
func RegisterCubins(files ...string) {
	cubins.Lock()
	defer cubins.Unlock()
	for _, file := range files {
		cubins.files = append(cubins.files, cubin.File(file))
	}
}

// HasCubins reports whether the program holds any machine code that a device can run.
func HasCubins(device driver.Device) bool {
	gpu, ok := device.(driver.CubinLoader)
	return ok && len(cubinsFor(gpu)) > 0
}

// cubinsFor returns the files that a GPU can run, the newest first: those of its major version, up to its minor one.
func cubinsFor(gpu driver.CubinLoader) (suited []cubin.File) {
	cubins.Lock()
	defer cubins.Unlock()
	newest := gpu.Capability()
	for wanted := newest; wanted >= newest-newest%10; wanted-- {
		for _, file := range cubins.files {
			if _, capability := file.Label(); capability == wanted {
				suited = append(suited, file)
			}
		}
	}
	return suited
}

// load prefers machine code.
func load(device driver.Device, ptx, entry string, origins ...origin) (driver.Kernel, error) {
	if kernel := loadCubin(device, ptx, entry); kernel != nil {
		return kernel, nil
	}
	return device.Load(placeLines(ptx, origins), entry)
}

// loadCubin returns nil unless the program has machine code for this PTX that the device takes.
func loadCubin(device driver.Device, ptx, entry string) driver.Kernel {
	if loader, ok := device.(driver.CubinLoader); ok {
		own := sync.OnceValue(func() cubin.Source { return cubin.SourceOf(ptx) })
		for _, file := range cubinsFor(loader) {
			if source, _ := file.Label(); source != own() {
				continue
			}
			if image, intact := file.Image(); intact {
				if kernel, err := loader.LoadCubin(image, entry); err == nil {
					return kernel
				}
			}
		}
	}
	return nil
}

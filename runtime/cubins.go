package runtime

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

// RegisterCubins takes the contents of the files that `gfqlc generate --cubin` writes. A GPU that one suits loads it
// in place of the very PTX that it was made from. One that is damaged, or that the driver refuses, is passed over.
func RegisterCubins(files ...string) {
	cubins.Lock()
	defer cubins.Unlock()
	for _, file := range files {
		cubins.files = append(cubins.files, cubin.File(file))
	}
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

// loadKernel prefers machine code.
func loadKernel(device driver.Device, ptx, entry string, origins ...origin) (driver.Kernel, error) {
	if loader, ok := device.(driver.CubinLoader); ok {
		own := sync.OnceValue(func() cubin.Source { return cubin.SourceOf(ptx) })
		for _, file := range cubinsFor(loader) {
			if source, _ := file.Label(); source != own() {
				continue
			}
			if image, intact := file.Image(); intact {
				if kernel, err := loader.LoadCubin(image, entry); err == nil {
					return kernel, nil
				}
			}
		}
	}
	return device.Load(placeLines(ptx, origins), entry)
}

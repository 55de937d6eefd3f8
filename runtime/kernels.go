package runtime

import (
	"fmt"
	"sync"
	"weak"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// kernels caches the kernels of one device.
type kernels struct {
	mu     sync.Mutex
	loaded map[weak.Pointer[Query]]driver.Kernel
}

// load also unloads the kernels of queries that are gone. None of those is running; see workspace.last.
func (k *kernels) load(device driver.Device, q *Query, descriptor *abi.Descriptor) (driver.Kernel, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if kernel, ok := k.loaded[q.key]; ok {
		return kernel, nil
	}
	for key, kernel := range k.loaded {
		if key.Value() == nil {
			delete(k.loaded, key)
			if err := kernel.Unload(); err != nil {
				return nil, err
			}
		}
	}
	kernel, err := loadKernel(device, q.ptx, descriptor.Entry, q.origin)
	if err != nil {
		return nil, fmt.Errorf("loading query `%s`: %w", descriptor.Name, err)
	}
	if k.loaded == nil {
		k.loaded = map[weak.Pointer[Query]]driver.Kernel{}
	}
	k.loaded[q.key] = kernel
	return kernel, nil
}

// unloadAll runs when nothing else uses the device. It returns the first error.
func (k *kernels) unloadAll() (first error) {
	for _, kernel := range k.loaded {
		if err := kernel.Unload(); first == nil {
			first = err
		}
	}
	k.loaded = nil
	return first
}

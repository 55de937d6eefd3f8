package module

import (
	"fmt"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Cache holds the kernels of the queries that one device has launched. The zero Cache is empty.
type Cache struct {
	mu     sync.Mutex
	loaded map[Key]driver.Kernel
}

// Load returns a query's kernel. It also unloads those of queries that are gone, so a caller must keep a query
// reachable for as long as its kernel may run.
func (c *Cache) Load(device driver.Device, q *Query, descriptor *abi.Descriptor) (driver.Kernel, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kernel, ok := c.loaded[q.key]; ok {
		return kernel, nil
	}
	for key, kernel := range c.loaded {
		if key.Value() == nil {
			delete(c.loaded, key)
			if err := kernel.Unload(); err != nil {
				return nil, err
			}
		}
	}
	kernel, err := load(device, q.ptx, descriptor.Entry, q.origin)
	if err != nil {
		return nil, fmt.Errorf("loading query `%s`: %w", descriptor.Name, err)
	}
	if c.loaded == nil {
		c.loaded = map[Key]driver.Kernel{}
	}
	c.loaded[q.key] = kernel
	return kernel, nil
}

// UnloadAll runs when nothing else uses the device. It returns the first error.
func (c *Cache) UnloadAll() (first error) {
	for _, kernel := range c.loaded {
		if err := kernel.Unload(); first == nil {
			first = err
		}
	}
	c.loaded = nil
	return first
}

package module

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Cache holds the kernels of the queries that one device has launched. The zero Cache is empty.
type Cache struct {
	// mu is never held while the driver works, so one query's compilation holds up no other.
	mu     sync.Mutex
	loaded map[Key]driver.Kernel
	// loading has, for each kernel that is being loaded, the function that does so once.
	loading map[Key]func() error
}

// Loaded returns a query's kernel, or nil. The caller must keep the query reachable for as long as its kernel may run.
func (c *Cache) Loaded(q *Query) driver.Kernel {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.loaded[q.key]
}

// Len returns the number of kernels that are loaded.
func (c *Cache) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.loaded)
}

// Load loads a query's kernel, unless that is done. It also unloads those of queries that are gone.
func (c *Cache) Load(device driver.Device, q *Query, descriptor *abi.Descriptor) error {
	c.mu.Lock()
	if c.loaded == nil {
		c.loaded, c.loading = map[Key]driver.Kernel{}, map[Key]func() error{}
	}
	if c.loaded[q.key] == nil && c.loading[q.key] == nil {
		c.loading[q.key] = sync.OnceValue(func() error { return c.loadAnew(device, q, descriptor) })
	}
	pending := c.loading[q.key]
	c.mu.Unlock()
	if pending == nil {
		return nil
	}
	return pending()
}

func (c *Cache) loadAnew(device driver.Device, q *Query, descriptor *abi.Descriptor) (err error) {
	var kernel driver.Kernel
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if delete(c.loading, q.key); kernel != nil {
			c.loaded[q.key] = kernel
		}
	}()
	if err := c.unload(func(key Key) bool { return key.Value() == nil }); err != nil {
		return err
	}
	if kernel, err = load(device, q.ptx, descriptor.Entry, q.origin); err != nil {
		return fmt.Errorf("loading query `%s`: %w", descriptor.Name, err)
	}
	return nil
}

// UnloadAll runs when nothing else uses the device. It returns the first error.
func (c *Cache) UnloadAll() error { return c.unload(func(Key) bool { return true }) }

func (c *Cache) unload(unwanted func(Key) bool) (first error) {
	var kernels []driver.Kernel
	c.mu.Lock()
	for key, kernel := range c.loaded {
		if unwanted(key) {
			kernels = append(kernels, kernel)
			delete(c.loaded, key)
		}
	}
	c.mu.Unlock()
	for _, kernel := range kernels {
		first = cmp.Or(first, kernel.Unload())
	}
	return first
}

package gfqlc

import (
	"container/list"
	"slices"
	"sync"

	"github.com/gfqlc/gfqlc/internal/shape"
)

// shapedKernel is the query that all texts of one shape run.
type shapedKernel struct {
	shape *shape.Shape
	query *Query
	// key and used are its places in a kernelCache.
	key  string
	used *list.Element
}

// kernelCache keeps the kernels that were used last. One that it drops lives on in its statements, and devices unload
// it once those are gone.
type kernelCache struct {
	limit int

	mu sync.Mutex
	// byKey has, for a text without its literals, the kernels that differ in the literals that stayed.
	byKey map[string][]*shapedKernel
	// byUse has them all, the latest first.
	byUse list.List
	// compiling has a channel for each key that is being compiled, which is closed at the end.
	compiling        map[string]chan struct{}
	compiled, reused int64
}

func newKernelCache(limit int) *kernelCache {
	return &kernelCache{limit: limit, byKey: map[string][]*shapedKernel{}, compiling: map[string]chan struct{}{}}
}

// find returns the kernel for a text. Of the callers that miss with one key, one compiles while the others wait.
func (c *kernelCache) find(key []byte, text *shape.Text, compile func() (*shapedKernel, error)) (kernel *shapedKernel, err error) {
	for {
		c.mu.Lock()
		for _, k := range c.byKey[string(key)] {
			if k.shape.Fits(text) {
				c.byUse.MoveToFront(k.used)
				c.reused++
				c.mu.Unlock()
				return k, nil
			}
		}
		done := c.compiling[string(key)]
		if done == nil {
			break
		}
		c.mu.Unlock()
		<-done
	}
	own := string(key)
	c.compiling[own] = make(chan struct{})
	c.mu.Unlock()
	defer func() { c.finish(own, kernel) }()
	return compile()
}

// finish ends a compilation, and keeps its kernel unless that is nil.
func (c *kernelCache) finish(key string, kernel *shapedKernel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.compiling[key])
	delete(c.compiling, key)
	if kernel == nil {
		return
	}
	c.compiled++
	kernel.key, kernel.used = key, c.byUse.PushFront(kernel)
	c.byKey[key] = append(c.byKey[key], kernel)
	if c.byUse.Len() <= c.limit {
		return
	}
	oldest := c.byUse.Remove(c.byUse.Back()).(*shapedKernel)
	c.byKey[oldest.key] = slices.DeleteFunc(c.byKey[oldest.key], func(k *shapedKernel) bool { return k == oldest })
	if len(c.byKey[oldest.key]) == 0 {
		delete(c.byKey, oldest.key)
	}
}

func (c *kernelCache) stats() CompilerStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return CompilerStats{Kernels: c.byUse.Len(), Compiled: c.compiled, Reused: c.reused}
}

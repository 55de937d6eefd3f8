package storage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/internal/memory"
	"github.com/gfqlc/gfqlc/runtime/internal/storage/kernels"
)

// Workshop is what the graphs of one device share: the kernels that build and change them, and a pool of their freed
// arrays. A change needs arrays of nearly the sizes that the one before gave up, and to free one would wait for every
// running kernel. It is safe for concurrent use.
type Workshop struct {
	driver driver.Device
	info   driver.Info
	memory *memory.Allocator
	// alwaysMerges has even small graphs, and those of the CPU device, built by kernels.
	alwaysMerges bool

	loading sync.Mutex
	kernels atomic.Pointer[map[string]driver.Kernel]

	mu      sync.Mutex
	streams []driver.Stream
	idle    []idleRegion
	// changing counts the open graphs that have been changed or came of a change. The pool is kept only for those.
	changing int
	// changes counts them as they end, and is the pool's clock.
	changes int
}

type idleRegion struct {
	memory.Region
	since int
}

// NewWorkshop loads and allocates nothing yet.
func NewWorkshop(device driver.Device, allocator *memory.Allocator, alwaysMerges bool) *Workshop {
	return &Workshop{driver: device, info: device.Info(), memory: allocator, alwaysMerges: alwaysMerges}
}

// errNoKernels is wrapped if the driver cannot compile PTX.
var errNoKernels = errors.New("loading the kernels that change graphs")

// load has the driver compile all kernels side by side, once.
func (w *Workshop) load(device Device) (map[string]driver.Kernel, error) {
	w.loading.Lock()
	defer w.loading.Unlock()
	if loaded := w.kernels.Load(); loaded != nil {
		return *loaded, nil
	}
	resume, err := device.Pause(true)
	if err != nil {
		return nil, err
	}
	defer resume()
	texts := kernels.All()
	names := slices.Collect(maps.Keys(texts))
	all, errs := make([]driver.Kernel, len(names)), make([]error, len(names))
	crash.Each(len(names), func(i int) { all[i], errs[i] = w.driver.Load(texts[names[i]], names[i]) })
	loaded := map[string]driver.Kernel{}
	for i, name := range names {
		if errs[i] == nil {
			loaded[name] = all[i]
		}
	}
	if err := cmp.Or(errs...); err != nil {
		_ = unload(loaded) // the first error says more
		return nil, fmt.Errorf("%w: %w", errNoKernels, err)
	}
	w.kernels.Store(&loaded)
	return loaded, nil
}

func unload(loaded map[string]driver.Kernel) (first error) {
	for _, kernel := range loaded {
		first = cmp.Or(first, kernel.Unload())
	}
	return first
}

func (w *Workshop) takeStream() (driver.Stream, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if last := len(w.streams) - 1; last >= 0 {
		stream := w.streams[last]
		w.streams = w.streams[:last]
		return stream, nil
	}
	return w.driver.NewStream()
}

func (w *Workshop) giveStream(stream driver.Stream) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.streams = append(w.streams, stream)
}

// smallRegion is the size below which the pool has only powers of two, of which it needs few.
const smallRegion = 1 << 20

// withRoom returns the size to allocate for an array that will be pooled, so that it serves until its table has grown a little.
func withRoom(size int) int {
	if size < smallRegion {
		return 1 << bits.Len(uint(max(size, 512)-1))
	}
	return size + size/16
}

// bestFit returns the position of the smallest region that has a size and wastes little, or -1.
func bestFit(idle []idleRegion, size int, mapped bool) int {
	best, most := -1, max(withRoom(size), size+size/4)
	for i, r := range idle {
		if r.Size >= size && r.Size <= most && (r.Host != nil) == mapped && (best < 0 || r.Size <= idle[best].Size) {
			best = i
		}
	}
	return best
}

// take returns a region from the pool, or none.
func (w *Workshop) take(size int, mapped bool) (r memory.Region) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := bestFit(w.idle, size, mapped); i >= 0 {
		r = w.idle[i].Region
		w.idle = slices.Delete(w.idle, i, i+1)
	}
	return r
}

// give pools or frees a region that no kernel uses.
func (w *Workshop) give(r memory.Region, pooled bool) error {
	if !pooled {
		return w.memory.Free(&r)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, idleRegion{r, w.changes})
	return nil
}

// countChanging notes that a graph has begun or ceased to need the pool.
func (w *Workshop) countChanging(graphs int) error {
	return w.evict(func() { w.changing += graphs }, func(idleRegion) bool { return w.changing == 0 })
}

// mostIdle is for how many changes a large region may go unused.
const mostIdle = 32

func (w *Workshop) endChange() error {
	return w.evict(func() { w.changes++ }, func(r idleRegion) bool { return r.Size > smallRegion && w.changes-r.since > mostIdle })
}

// Trim frees the pool.
func (w *Workshop) Trim() error { return w.evict(func() {}, func(idleRegion) bool { return true }) }

// evict frees some of the pool. Both functions run under the lock.
func (w *Workshop) evict(update func(), unwanted func(idleRegion) bool) (first error) {
	var evicted []memory.Region
	w.mu.Lock()
	update()
	w.idle = slices.DeleteFunc(w.idle, func(r idleRegion) bool {
		if unwanted(r) {
			evicted = append(evicted, r.Region)
			return true
		}
		return false
	})
	w.mu.Unlock()
	for i := range evicted {
		first = cmp.Or(first, w.memory.Free(&evicted[i]))
	}
	return first
}

// HoldsMemory reports whether Trim would free anything.
func (w *Workshop) HoldsMemory() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.idle) > 0
}

// Close runs when nothing else uses the device. It returns the first error.
func (w *Workshop) Close() error {
	first := w.Trim()
	for _, stream := range w.streams {
		first = cmp.Or(first, stream.Close())
	}
	if loaded := w.kernels.Swap(nil); loaded != nil {
		first = cmp.Or(first, unload(*loaded))
	}
	return first
}

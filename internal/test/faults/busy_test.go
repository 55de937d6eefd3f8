package faults

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/driver"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// shared is the CPU device, playing a GPU whose processors another library can take. Meanwhile launches are queued,
// and loading and freeing wait, as they do in CUDA.
type shared struct {
	driver.Device
	taken sync.RWMutex
	// held and most count the device memory.
	sizes      sync.Map
	held, most atomic.Int64
}

func (s *shared) wait() {
	s.taken.RLock()
	defer s.taken.RUnlock()
}

func (s *shared) Info() driver.Info {
	info := s.Device.Info()
	info.GPU = true
	return info
}

func (s *shared) Load(ptx, entry string) (driver.Kernel, error) {
	s.wait()
	return s.Device.Load(ptx, entry)
}

func (s *shared) Alloc(bytes int) (driver.Addr, error) {
	addr, err := s.Device.Alloc(bytes)
	s.sizes.Store(addr, int64(bytes))
	s.most.Store(max(s.most.Load(), s.held.Add(int64(bytes))))
	return addr, err
}

func (s *shared) Free(addr driver.Addr) error {
	s.wait()
	size, _ := s.sizes.LoadAndDelete(addr)
	s.held.Add(-size.(int64))
	return s.Device.Free(addr)
}

func (s *shared) NewStream() (driver.Stream, error) {
	stream, err := s.Device.NewStream()
	started := make(chan struct{})
	close(started)
	return &queued{Stream: stream, device: s, started: started}, err
}

type queued struct {
	driver.Stream
	device *shared
	// started is closed once the last launch has reached the stream, with err.
	started chan struct{}
	err     error
}

func (q *queued) Launch(kernel driver.Kernel, blocks, threads int, args ...uint64) error {
	<-q.started
	started, args := make(chan struct{}), slices.Clone(args)
	q.started = started
	go func() {
		defer close(started)
		q.device.wait()
		q.err = q.Stream.Launch(kernel, blocks, threads, args...)
	}()
	return nil
}

func (q *queued) Idle() (bool, error) {
	select {
	case <-q.started:
		return q.Stream.Idle()
	default:
		return false, nil
	}
}

func (q *queued) Wait() error {
	<-q.started
	return errors.Join(q.err, q.Stream.Wait())
}

func (m mode) openShared(t *testing.T, memoryLimit int64, idle time.Duration) (*shared, *testdevice.Device) {
	gpu := &shared{Device: simt.Open(simt.Options{Processors: 3})}
	options := testdevice.Options{MemoryLimit: memoryLimit, Arena: 4096, Heap: 4096, Output: 4096}
	if m == resident {
		options.Resident = &runtime.Resident{Coordinators: 2, Idle: idle}
	}
	return gpu, testdevice.On(t, gpu, options)
}

func TestDeadlineHoldsWhileAnotherLibraryHasTheProcessors(t *testing.T) {
	const idle = 5 * time.Millisecond
	text := workload{query: "Heap", small: 3, want: 8}
	large := workload{query: "Heap", small: 14, want: 1 << 14}
	for name, before := range map[string][]workload{"loading": nil, "launching": {large}} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, m mode) {
				gpu, device := m.openShared(t, 0, idle)
				g := mustLoad(t, device)
				for _, w := range before {
					succeed(t, g.answers(t.Context(), w))
				}
				time.Sleep(10 * idle) // a resident kernel leaves
				gpu.taken.Lock()
				for range 3 { // the last finds no coordinator free
					ctx, cancel := context.WithTimeout(t.Context(), headStart/2)
					if err := g.start(ctx, workload{query: "Heap", huge: 14})(); !errors.Is(err, context.DeadlineExceeded) {
						t.Errorf("a call gave %v", err)
					}
					cancel()
				}
				gpu.taken.Unlock()
				succeed(t, errors.Join(g.answers(t.Context(), text), g.answers(t.Context(), large), g.isSound(t.Context())))
			})
		})
	}
}

// A kernel that never goes idle puts off every free.
func TestReplacedGraphsStayWithinTheLimit(t *testing.T) {
	const limit = 128 << 10
	gpu, device := resident.openShared(t, limit, time.Hour)
	for version := range int64(40) {
		g, err := load(t.Context(), device.Device, version)
		succeed(t, err)
		succeed(t, errors.Join(g.isSound(t.Context()), g.Close()))
	}
	if most := gpu.most.Load(); most > limit+limit/8 { // the kernel's control block is not counted
		t.Errorf("the device held %d bytes under a limit of %d", most, limit)
	}
}

package call

import "sync/atomic"

// counts are a slot's share of the device's, so that calls on different cores count in different cache lines.
type counts struct{ calls, failed, reruns atomic.Int64 }

// Stats is runtime.Stats.
type Stats struct {
	// Memory is the bytes that the device holds for graphs, workspaces and results, and PeakMemory the most that it has.
	Memory, PeakMemory, MemoryLimit int64
	// Running counts the calls that have a workspace, and Queued those that wait for their turn.
	Running, Queued int
	// Calls counts those that have ended, and Failed those of them that gave an error. A batch is one call.
	Calls, Failed int64
	// Reruns counts the times that a query started again: with more memory, or to make way for short calls.
	Reruns int64
	// Kernels is the number of queries whose kernels are loaded.
	Kernels int
}

// Stats waits for nothing that takes long.
func (d *Device) Stats() Stats {
	s := Stats{Running: len(d.slots.all) - d.slots.free(), Queued: int(d.queued.Load()) + d.slots.queued(), Kernels: d.kernels.Len()}
	s.Memory, s.PeakMemory, s.MemoryLimit = d.memory.Use()
	for i := range d.slots.all {
		own := &d.slots.all[i].counts
		s.Failed += own.failed.Load()
		s.Calls += own.calls.Load()
		s.Reruns += own.reruns.Load()
	}
	return s
}

func (c *counts) add(reruns int, err error) {
	if c.calls.Add(1); err != nil {
		c.failed.Add(1)
	}
	if reruns > 0 {
		c.reruns.Add(int64(reruns))
	}
}

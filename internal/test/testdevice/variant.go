package testdevice

import (
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/runtime/simt"
)

// A Variant is one way to compile and run a random query.
type Variant struct {
	NoRewrites bool
	// Skip, unless 0, chooses one pass of the optimizer to switch off; see SkipPasses.
	Skip int
	// Window, unless 0, is the most rows that a step takes at a time.
	Window int
	// Misled, unless 0, is the seed of made-up statistics.
	Misled uint64
	// Lifted runs the query with its literals lifted into parameters.
	Lifted bool
	// Tiny starts the arena, the heap and the output so small that they must grow.
	Tiny bool
	// Workers sends every task to the workers.
	Workers bool
	// Schedule, unless 0, turns on the CPU device's checking mode and is its seed.
	Schedule uint64
	// Blocks and Threads, unless 0, give the shape of the launch.
	Blocks, Threads int
}

// VariantOf goes through all combinations of memory, scheduling and planning every 420 seeds.
func VariantOf(seed int) Variant {
	v := Variant{NoRewrites: seed%5 == 0, Tiny: seed%3 == 0, Workers: seed%2 == 0, Lifted: seed%13 < 2}
	if seed%5 >= 3 {
		v.Misled = uint64(seed)
	}
	if seed%5 == 2 {
		v.Skip = seed / 5
	}
	v.Window = [...]int{0, 1, 0, 2, 0, 3, 5, 0, 1, 40, 0}[seed%11]
	if seed%4 == 0 || seed%12 == 3 || seed%12 == 5 {
		v.Schedule = uint64(seed)
	}
	switch seed % 7 {
	case 1:
		v.Blocks, v.Threads = 1, 32
	case 2:
		v.Blocks, v.Threads = 5, 128
	}
	return v
}

// SkipPasses returns the variant's choice among the names of the passes.
func (v Variant) SkipPasses(all []string) []string {
	if v.Skip == 0 {
		return nil
	}
	return all[v.Skip%len(all):][:1]
}

// Open opens a device, and returns what closes it before the test ends, where a test would keep thousands.
func (v Variant) Open(t testing.TB) (device *Device, closeDevice func()) {
	t.Helper()
	options := Options{CPU: simt.Options{Check: v.Schedule != 0, Seed: v.Schedule}, Blocks: v.Blocks, Threads: v.Threads, Window: v.Window, MemoryLimit: 2 << 30}
	if v.Tiny {
		options.Arena, options.Heap, options.Output = 64, 64, 64
	}
	if v.Workers {
		options.Solo = new(0)
	}
	scope := &oneCleanup{TB: t}
	device = Open(scope, options)
	return device, scope.run
}

// Timeout bounds a call. It allows for the checking mode, which is ten or more times slower.
func (v Variant) Timeout() time.Duration {
	if v.Schedule != 0 && !OnGPU() {
		return 2 * time.Minute
	}
	return 20 * time.Second
}

// oneCleanup keeps the clean-up that Open registers.
type oneCleanup struct {
	testing.TB
	run func()
}

func (c *oneCleanup) Cleanup(f func()) { c.run = f }

package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime"
)

// peakMemory is the most that the process has had resident.
func peakMemory(t *testing.T) (bytes int64) {
	status, err := os.ReadFile("/proc/self/status")
	succeed(t, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &bytes)
	succeed(t, err)
	return bytes << 10
}

func TestResidentMemoryFollowsTheLimit(t *testing.T) {
	if testdevice.OnGPU() {
		t.Skip("a GPU's memory is not the process's")
	}
	inBothModes(t, func(t *testing.T, m mode) {
		if !isChild() {
			c := startChild(t)
			c.await(t, "PASS")
			succeed(t, c.Wait())
			return
		}
		const limit = 64 << 20
		g := mustLoad(t, m.open(t, limit))
		succeed(t, g.answers(t.Context(), workload{query: "Arena", small: 3, want: 9}))
		before := peakMemory(t)
		// The first call of a round fills most of the limit. The second frees that, and runs out of time or of memory.
		for range 3 {
			succeed(t, g.answers(t.Context(), workload{query: "Arena", small: 700, want: 700 * 700}))
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			_, err := g.call(ctx, "Arena", 30_000)
			if cancel(); !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, runtime.ErrOutOfMemory) {
				t.Fatalf("the call gave %v", err)
			}
		}
		if grown := peakMemory(t) - before; grown > limit+limit/4 {
			t.Errorf("the process grew by %d MiB under a limit of %d", grown>>20, limit>>20)
		}
	})
}

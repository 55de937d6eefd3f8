package memory

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Error is runtime.MemoryError.
type Error struct {
	// Need is a lower bound on the bytes that the device would have to hold in all.
	Need int64
	// Limit is the device's memory limit. If Need is within it, other programs hold the difference.
	Limit int64
	// Estimate, unless 0, is the limit that would probably do, going by how far the call has come.
	Estimate int64
	// Step, unless empty, is the part of a query that ran out of memory, such as "the sort at top.gfql:3:1".
	Step string
	// OfCall says that Limit is that for one call. Need and Estimate are then of the call alone.
	OfCall bool
}

func (e *Error) Error() string {
	need := "at least " + FormatBytes(e.Need)
	if e.Estimate > 0 {
		need = "about " + FormatBytes(e.Estimate)
	}
	if e.Step == "" {
		need = "need " + need
	} else {
		need = e.Step + " needs " + need
	}
	if e.OfCall {
		return fmt.Sprintf("%v: %s, and the limit for one call is %s", driver.ErrOutOfMemory, need, FormatBytes(e.Limit))
	}
	if max(e.Need, e.Estimate) > e.Limit {
		return fmt.Sprintf("%v: %s, and the limit is %s", driver.ErrOutOfMemory, need, FormatBytes(e.Limit))
	}
	return fmt.Sprintf("%v: %s, and less of the device's %s is free", driver.ErrOutOfMemory, need, FormatBytes(e.Limit))
}

func (e *Error) Unwrap() error { return driver.ErrOutOfMemory }

// FormatBytes returns a size as messages give it.
func FormatBytes(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

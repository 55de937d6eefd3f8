package memory

import (
	"fmt"

	"github.com/gfqlc/gfqlc/runtime/driver"
)

// Error is runtime.Error.
type Error struct {
	// Need is a lower bound on the bytes that the device would have to hold in all.
	Need int64
	// Limit is the device's memory limit. If Need is within it, other programs hold the difference.
	Limit int64
}

func (e *Error) Error() string {
	if e.Need > e.Limit {
		return fmt.Sprintf("%v: need at least %s, and the limit is %s", driver.ErrOutOfMemory, FormatBytes(e.Need), FormatBytes(e.Limit))
	}
	return fmt.Sprintf("%v: need at least %s, and less of the device's %s is free",
		driver.ErrOutOfMemory, FormatBytes(e.Need), FormatBytes(e.Limit))
}

func (e *Error) Unwrap() error { return driver.ErrOutOfMemory }

// FormatBytes returns a size as messages give it.
func FormatBytes(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

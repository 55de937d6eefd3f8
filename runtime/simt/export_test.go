package simt

import (
	"maps"
	"slices"
	"testing"
	"time"
)

var (
	ErrRace     = errRace
	ErrDeadlock = errDeadlock
)

const Poison uint64 = poison

// Forms lists the instructions that the device knows, with accesses to memory bare of their qualifiers.
func Forms() []string { return slices.Sorted(maps.Keys(forms())) }

// Qualifiers lists the orders, scopes and cache hints that accesses to memory may have.
func Qualifiers() []string {
	return slices.Concat(slices.Sorted(maps.Keys(orders)), slices.Sorted(maps.Keys(scopes)), slices.Sorted(maps.Keys(cacheHints)))
}

// FileSize returns the bytes of registers that a warp of a kernel has.
func FileSize(k any) int { return k.(*kernel).program.fileSize }

// ShortenPatience makes checking mode report a deadlock soon, until the test ends.
func ShortenPatience(t testing.TB, device, mapped time.Duration) {
	oldDevice, oldMapped := patience, patienceMapped
	patience, patienceMapped = device, mapped
	t.Cleanup(func() { patience, patienceMapped = oldDevice, oldMapped })
}

package lower_test

import (
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// The host tells that a small result has come by its words, so one that looks unwritten must take the other way.
func TestAResultMayHoldAnyWord(t *testing.T) {
	pattern := abi.Unwritten
	unwritten, g := int(pattern), graph{nodes: 100}
	one, many := g.compile(t, "RETURN $word + 0"), g.compile(t, "MATCH (n:N) WITH n LIMIT $rows RETURN $word + n.id - 2, n.x")
	kerneltest.EveryWay(t, testdevice.Options{}, func(t *testing.T, device *testdevice.Device) {
		one, many := one.on(t, device), many.on(t, device)
		for _, word := range []int{0, unwritten, -1} {
			one.gives(t, oneRow(word), word)
			for _, count := range []int{0, 2, 5, 30, 31, 100} {
				var want rows
				for id := range count {
					want.add(word+id-2, orNull(x(id)))
				}
				many.gives(t, want, count, word)
			}
		}
	})
}

package crash_test

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/crash"
)

func explode() { panic("boom") }

func TestPanicReachesTheWaiter(t *testing.T) {
	finished := false
	defer func() {
		report := crash.Recovered(recover()).Error()
		if !finished || !strings.HasPrefix(report, "boom\n\ngoroutine") || !strings.Contains(report, "crash_test.explode") {
			t.Errorf("the other goroutine finished: %v; the report:\n%s", finished, report)
		}
	}()
	var outer, inner crash.Group
	outer.Go(func() {
		inner.Go(explode)
		inner.Wait()
	})
	outer.Go(func() { finished = true })
	outer.Wait()
}

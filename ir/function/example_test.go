package function_test

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
)

func TestExamples(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}})
	for _, f := range builtin.All() {
		if f.Form == builtin.Internal {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			c := querytest.Case{Data: builtin.ExampleGraph, Query: builtin.ExampleQuery + f.Example}
			if got := c.Must(t, device.Device).Lines(); !slices.Equal(got, []string{"true"}) {
				t.Errorf("%s gave %q", f.Example, got)
			}
		})
	}
}

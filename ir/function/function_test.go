package function

import (
	"testing"

	"github.com/gfqlc/gfqlc/typecheck/builtin"
)

func TestOverloadsAndImplementationsCorrespond(t *testing.T) {
	declared := map[string]bool{}
	for _, overload := range builtin.Overloads() {
		declared[overload.ID] = true
		if implementations[overload.ID] == nil && overload.ID != builtin.NullID {
			t.Errorf("%s has no implementation", overload.ID)
		}
	}
	for id := range implementations {
		if !declared[id] {
			t.Errorf("%s is not declared", id)
		}
	}
}

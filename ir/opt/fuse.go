package opt

import (
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// fusable lists, for a call, those in its first argument whose string or list it can do without.
var fusable = map[string][]string{
	"contains":    {"to_lower_string", "to_upper_string"},
	"starts_with": {"to_lower_string", "to_upper_string"},
	"ends_with":   {"to_lower_string", "to_upper_string"},
	"index_list":  {"split_string"},
}

// fuseCalls makes one call of two, which takes the arguments of both and gives the same value. Each is null if any argument
// is, and neither can fail.
func (o *optimizer) fuseCalls(b logical.Branch, _ logical.Context) logical.Branch {
	return b.MapExprs(fuse)
}

func fuse(e *typed.Expr) *typed.Expr {
	return logical.Rewrite(e, func(e *typed.Expr) *typed.Expr {
		if e.Op != typed.OpCall || len(e.Overloads) != 1 || len(e.Args) == 0 {
			return nil
		}
		outer, first := e.Overloads[0], e.Args[0]
		if !slices.ContainsFunc(fusable[outer.ID], func(id string) bool { return logical.IsCall(first, id) }) || e.CallFails() || first.CallFails() {
			return nil
		}
		inner := first.Overloads[0]
		if separator := first.Args[len(first.Args)-1]; inner.Result.Kind == abi.List && (separator.Op != typed.OpString || separator.Text == "") {
			return nil
		}
		outer.ID, outer.Params = outer.ID+"_of_"+inner.ID, slices.Concat(inner.Params, outer.Params[1:])
		both := logical.WithArgs(e, logical.Each(slices.Concat(first.Args, e.Args[1:]), fuse)...)
		both.Overloads = []typed.Overload{outer}
		return both
	})
}

package function

import (
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

var cycleGuards = family{
	"forbid_cycle": unlessCyclic(abi.FaultArgument, "the graph has a cycle, and `allow_cycles` is false"),
	"refuse_cycle": unlessCyclic(abi.FaultUnsupported, "the graph has a cycle, and gfqlc does not cut cycles to find topological levels"),
}

func unlessCyclic(kind abi.FaultKind, message string) implementation {
	return func(c Call) value.Value {
		c.FailIf(c.Args[1].Bool(), kind, message)
		return c.Args[0]
	}
}

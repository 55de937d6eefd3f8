package typecheck_test

import (
	"github.com/gfqlc/gfqlc/ir/build/chains"
	"github.com/gfqlc/gfqlc/typecheck"
)

func init() { typecheck.BuildChain = chains.Build }

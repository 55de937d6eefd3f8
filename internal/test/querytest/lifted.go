package querytest

import (
	"context"
	"math/rand/v2"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl"
	"github.com/gfqlc/gfqlc/runtime"
)

// Callable is a gfqlc.Query or a gfqlc.Statement.
type Callable interface {
	Runtime() *runtime.Query
	Call(context.Context, *runtime.Graph, map[string]runtime.Value) (*runtime.Result, error)
}

// Lift prepares a program's query after a sibling in which some literals differ. Wherever the compiler takes the two for
// one shape, the statement runs the sibling's kernel.
func Lift(program *gfqlc.Program, source gfqlc.Source, args map[string]runtime.Value) (*gfqlc.Statement, error) {
	compiler, err := program.Compiler()
	if err != nil {
		return nil, err
	}
	sibling, literals := source, dsl.Literals(source.Text, strings.HasSuffix(source.Name, ".json"), 1<<30)
	random := rand.New(rand.NewPCG(uint64(len(source.Text)), 0))
	for i := len(literals) - 1; i >= 0; i-- {
		if at := literals[i].End - 1; random.IntN(len(literals)) < 2 { // before a string's quote, or a number's last digit
			sibling.Text = sibling.Text[:at] + "1" + sibling.Text[at:]
		}
	}
	_, _ = compiler.Prepare(sibling, args) // it need not be valid
	return compiler.Prepare(source, args)
}

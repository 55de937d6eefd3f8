package function

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/builtin"
	"github.com/gfqlc/gfqlc/typecheck/typed"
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

func TestOverloadsAreMarkedIfAndOnlyIfTheyCanFail(t *testing.T) {
	for _, overload := range builtin.Overloads() {
		if overload.ID == builtin.NullID {
			continue
		}
		faults := slices.DeleteFunc(faultsOf(overload), func(f abi.Fault) bool { return f.Kind == abi.FaultLimit })
		if overload.Fails != (len(faults) > 0) {
			t.Errorf("%s has Fails %t, but its implementation has the faults %v", overload.ID, overload.Fails, faults)
		}
	}
}

// faultsOf generates an overload for arguments of which nothing is known, and returns the faults in that code.
func faultsOf(overload builtin.Overload) []abi.Fault {
	columns := abi.Columns{{Name: "x", Type: abi.Of(abi.Int64)}}
	schema := &abi.Schema{
		Nodes: []abi.NodeTable{{Name: "N", Labels: []string{"N"}, Columns: columns}},
		Rels:  []abi.RelTable{{Name: "R", Pairs: []abi.Pair{{}}, Columns: columns}},
	}
	g := task.New(kernel.NewBuilder(), 0)
	e := value.NewEnv(g, schema, value.Tables{Nodes: []int{0}, Rels: []int{0}})
	e.Repertoire = typed.Everything
	g.Do("call", func() {
		e.Lanes(func(kernel.U32) {}).Try(e.B.Bool(true), func(*kernel.Label) {
			call := Call{Env: e}
			var types []abi.Type
			for _, kind := range overload.Params {
				t := e.Widest(kind)
				types = append(types, t)
				call.Args = append(call.Args, e.Var(t))
				call.Exprs = append(call.Exprs, &typed.Expr{Op: typed.OpVar, Type: t})
			}
			call.Result = overload.Result(schema, types)
			implementations[overload.ID](call)
		})
	})
	return e.Faults()
}

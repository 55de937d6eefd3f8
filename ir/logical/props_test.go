package logical

import (
	"slices"
	"testing"

	"github.com/gfqlc/gfqlc/internal/statistics"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

var schema = &abi.Schema{
	Nodes: []abi.NodeTable{{Name: "Person"}},
	Rels:  []abi.RelTable{{Name: "KNOWS", Pairs: []abi.Pair{{}}}, {Name: "MOTHER", Pairs: []abi.Pair{{}}, OneTarget: true}},
}

// The variables and operators that the tests make plans of.
var (
	aPerson, aRel = abi.Type{Kind: abi.Node, Tables: []int{0}}, abi.Type{Kind: abi.Rel, Tables: []int{0}}

	supply                     = catalog(statistics.Graph{})
	nodeA, nodeB, nodeC        = supply.NewVar("a", aPerson), supply.NewVar("b", aPerson), supply.NewVar("c", aPerson)
	relR, relS                 = supply.NewVar("r", aRel), supply.NewVar("s", aRel)
	intX, intY                 = supply.NewVar("x", AnInt), supply.NewVar("y", AnInt)
	knows, mother, knowsEither = ArmsOf(schema, []int{0}, typed.Rightward), ArmsOf(schema, []int{1}, typed.Rightward), ArmsOf(schema, []int{0}, typed.Either)

	scanA   = &Scan{Node: nodeA, Tables: supply.NodeTables([]int{0})}
	lookUpA = &Lookup{Node: nodeA, Tables: scanA.Tables, Key: Int(1)}
	countX  = &Group{Aggregates: []Aggregate{{Aggregate: typed.Aggregate{Func: typed.Count, Var: intX}}}}
)

func catalog(known statistics.Graph) *Catalog { return NewCatalog(&typed.Query{Schema: schema}, known) }

func plan(ops ...Op) *Node { return supply.Start().Then(ops...) }

func aToB(arms Arms) *Expand { return &Expand{From: nodeA, Rel: relR, To: nodeB, Arms: arms} }
func bToC(arms Arms) *Expand { return &Expand{From: nodeB, Rel: relS, To: nodeC, Arms: arms} }

func property(v *typed.Var, name string, kind abi.Kind) *typed.Expr {
	return &typed.Expr{Op: typed.OpProperty, Type: abi.Of(kind), Text: name, Args: []*typed.Expr{Ref(v)}}
}

func compare(left *typed.Expr, op typed.Op, right *typed.Expr) *Filter {
	return NewFilter(Condition(op, left.Span, left, right))
}

func call(overload typed.Overload, args ...*typed.Expr) *typed.Expr {
	overload.Params = Each(args, func(arg *typed.Expr) abi.Kind { return arg.Type.Kind })
	return &typed.Expr{Op: typed.OpCall, Type: overload.Result, Overloads: []typed.Overload{overload}, Args: args}
}

func TestColumnsAndOuter(t *testing.T) {
	n := plan(lookUpA, aToB(knows), compare(property(nodeB, "age", abi.Int64), typed.OpGreater, Ref(intY)))
	grouped := n.Then(countX)
	for name, vars := range map[string][2]Vars{
		"columns":         {n.Columns, {nodeA, nodeB, relR}},
		"outer":           {n.Outer, {intY}},
		"needs":           {n.Needs, {nodeB, intY}},
		"defines":         {n.Input.Defines, {nodeB, relR}},
		"grouped columns": {grouped.Columns, {intX}},
		"grouped outer":   {grouped.Outer, {intY}},
	} {
		if !slices.Equal(vars[0], vars[1]) {
			t.Errorf("%s: got %s, want %s", name, vars[0], vars[1])
		}
	}
}

func TestKeysAndBounds(t *testing.T) {
	byB := &Group{Keys: []typed.Binding{{Var: nodeB, Expr: Ref(nodeB)}}}
	for name, c := range map[string]struct {
		plan *Node
		most Bound
		keys Vars
	}{
		"lookup":           {plan(lookUpA), One, Vars{nodeA}},
		"tentative lookup": {plan(&Lookup{Node: nodeA, Tables: scanA.Tables, Key: Int(1), Tentative: true}), Linear, Vars{nodeA}},
		"one hop":          {plan(scanA, aToB(knows)), Linear, Vars{relR}},
		"either way":       {plan(scanA, aToB(knowsEither)), Linear, nil},
		"to one":           {plan(scanA, aToB(mother)), Linear, Vars{nodeA, relR}},
		"from one":         {plan(scanA, aToB(mother.Reversed())), Linear, Vars{nodeB, relR}},
		"two hops":         {plan(scanA, aToB(knows), bToC(knows)), Many, nil},
		"grouped by node":  {plan(scanA, aToB(knows), bToC(knows), byB), Linear, Vars{nodeB}},
		"counted":          {plan(scanA, countX), One, nil},
		"limit 1":          {plan(scanA, &Slice{Limit: Int(1)}), One, Vars{nodeA}},
		"limit 2":          {plan(scanA, &Slice{Limit: Int(2)}), Linear, Vars{nodeA}},
	} {
		if c.plan.Most != c.most || !slices.Equal(c.plan.Keys, c.keys) {
			t.Errorf("%s: got bound %d and keys %s, want %d and %s", name, c.plan.Most, c.plan.Keys, c.most, c.keys)
		}
	}
}

func TestOrder(t *testing.T) {
	sorted := plan(scanA, &Sort{Rank: intX})
	unwound := plan(&Unwind{List: Null(), Item: intY, Index: intX})
	for name, c := range map[string]struct {
		plan           *Node
		ordered, dense bool
	}{
		"sorted":               {sorted, true, true},
		"sorted and filtered":  {sorted.Then(NewFilter(Bool(true))), true, false},
		"sorted and expanded":  {sorted.Then(aToB(knows)), true, false},
		"sorted and cut to 1":  {sorted.Then(&Slice{Limit: Int(1)}), false, false},
		"unwound":              {unwound, true, false},
		"unwound and repeated": {unwound.Then(scanA), false, false},
	} {
		if o := c.plan.Order; slices.Equal(o.By, Vars{intX}) != c.ordered || o.Dense != c.dense {
			t.Errorf("%s: got %+v", name, o)
		}
	}
}

func TestFailsAndVolatile(t *testing.T) {
	failing, volatile := call(typed.Overload{Fails: true, Result: AnInt}), call(typed.Overload{Volatile: true, Result: AnInt})
	for name, c := range map[string]struct {
		op              Op
		fails, volatile bool
	}{
		"count":          {countX, false, false},
		"failing":        {NewLet(intX, failing), true, false},
		"tried":          {NewLet(intX, Try(failing, Int(0))), false, false},
		"negative limit": {&Slice{Limit: Int(-1)}, true, false},
		"volatile body":  {&Apply{Body: Branch{Node: plan(NewLet(intX, volatile))}}, false, true},
	} {
		if n := plan(c.op, scanA); n.Fails != c.fails || n.Volatile != c.volatile {
			t.Errorf("%s: fails is %t and volatile %t", name, n.Fails, n.Volatile)
		}
	}
}

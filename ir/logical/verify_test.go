package logical

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/typecheck/typed"
)

func TestVerify(t *testing.T) {
	branch := func(ops ...Op) Branch { return Branch{Node: plan(ops...)} }
	main := func(ops ...Op) Query { return Query{Main: branch(ops...)} }
	exists := func(body Branch, weights ...*typed.Var) *typed.Expr {
		return NewSubquery(&typed.Expr{Op: typed.OpExists, Type: ABool}, body, weights...)
	}
	set := supply.NewSet("set", Null(), AnInt)
	inSet := NewFilter(&typed.Expr{Op: typed.OpInSet, Set: set, Args: []*typed.Expr{Int(1)}})
	giving := func(e *typed.Expr) Branch { return Branch{Node: plan(), Values: []*typed.Expr{e}} }
	filled := func(first, again Branch) Query {
		return Query{Main: branch(&Read{Set: set, Vars: Vars{intY}}, inSet), Sets: []*Set{{Set: set, Branches: []Branch{first}, Again: &again, Row: Vars{intX}}}}
	}
	search := func(r Repeat) Query {
		r.From, r.To, r.Arms = nodeA, nodeB, knows
		return main(scanA, &r)
	}
	const sound, undefined = "", "has no value"
	for name, c := range map[string]struct {
		query Query
		want  string
	}{
		"a pattern":              {main(scanA, aToB(knows), countX), sound},
		"a parameter of a batch": {Query{Params: Vars{nodeA}, Main: branch(aToB(knows))}, sound},
		"a subquery":             {main(scanA, NewFilter(exists(branch(aToB(knows))))), sound},
		"a scalar apply":         {main(scanA, &Apply{Kind: Scalar, Body: branch(aToB(knows), countX)}), sound},
		"a set":                  {filled(giving(Int(1)), giving(Ref(intX))), sound},
		"a hashed list":          {main(NewLet(intX, Null()), &Hash{List: intX, Set: set}, inSet), sound},
		"long trails":            {search(Repeat{Min: 2}), sound},

		"an undefined variable":     {main(aToB(knows)), undefined},
		"one that a group dropped":  {main(scanA, countX, aToB(knows)), undefined},
		"one in a rank":             {Query{Main: Branch{Node: plan(), Rank: intX}}, undefined},
		"one in a subquery":         {main(NewFilter(exists(branch(aToB(knows))))), undefined},
		"one in a set":              {filled(giving(Ref(intX)), giving(Int(1))), undefined},
		"one in a later round":      {filled(giving(Int(1)), giving(Ref(intY))), undefined},
		"a build that takes one":    {main(scanA, &Join{Build: branch(aToB(knows))}), undefined},
		"two definitions":           {main(scanA, scanA), "has a value already"},
		"a second in a body":        {main(scanA, &Apply{Body: branch(scanA)}), "has a value already"},
		"a value too many":          {Query{Main: giving(Int(1))}, "0 values are expected"},
		"a branch without a value":  {main(&Union{Vars: Vars{intX}, Branches: []Branch{branch()}}), "1 values are expected"},
		"a scalar of many rows":     {main(&Apply{Kind: Scalar, Body: branch(scanA)}), "does not end in a group without keys"},
		"a late union":              {main(scanA, &Union{}), "not the first operator"},
		"reading an unfilled set":   {main(&Read{Set: set, Vars: Vars{intY}}), "nothing fills the set"},
		"testing an unfilled set":   {main(inSet), "nothing fills the set"},
		"a search from two hops":    {search(Repeat{Paths: Ends, Min: 2}), "a search cannot give these paths"},
		"a search that tests pairs": {search(Repeat{Paths: Ends, Consecutive: []*typed.Expr{Bool(true)}}), "a search cannot give these paths"},
		"an edge that is not itself": {
			main(scanA, &Expand{From: nodeA, Rel: relR, To: nodeB, Arms: knows, Except: Vars{relR}}), "excepts its own relationship",
		},
		"an unplanned subquery": {main(NewFilter(&typed.Expr{Op: typed.OpExists, Clauses: []typed.Clause{}})), "not planned"},
		"stale arguments":       {main(scanA, NewFilter(WithArgs(exists(branch(aToB(knows)))))), "its arguments are not"},
		"an undefined weight":   {main(NewFilter(exists(branch(scanA), intX))), "a weight has no value"},
	} {
		c.query.Catalog = supply
		if err := c.query.Verify(); (err == nil) != (c.want == sound) || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

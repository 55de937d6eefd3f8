package opt

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// orderJoins turns each Match into the joins that are estimated to handle the fewest rows. Joins commute, and a
// condition that cannot fail may be tested as soon as its variables have values. One that may fail is tested on complete
// matches, as written, and attempted before.
func (o *optimizer) orderJoins(b logical.Branch, c logical.Context) logical.Branch {
	return o.replaceMatches(b, c, (*pattern).cheapest)
}

// widest is the most partial plans of one size that are taken further. That is all of them for the patterns that people
// write, which makes the search dynamic programming. Past the budget it is one, which makes it greedy.
const widest = 32

// cheapest grows plans a join at a time, and keeps the best for each set of variables.
func (pt *pattern) cheapest(input *logical.Node) *logical.Node {
	first := pt.begin(input)
	byMissing, places := make([][]partial, len(first.missing)+1), map[string]int{}
	byMissing[len(first.missing)] = []partial{first}
	for size := len(first.missing); size > 0; size-- {
		plans, width := byMissing[size], widest
		if pt.work.spent > enoughWork {
			width = 1
		}
		slices.SortStableFunc(plans, func(a, b partial) int { return cmp.Compare(a.cost(), b.cost()) })
		for _, p := range plans[:min(len(plans), width)] {
			for _, next := range p.moves() {
				rivals, key := &byMissing[len(next.missing)], next.key()
				if at, seen := places[key]; !seen {
					places[key], *rivals = len(*rivals), append(*rivals, next)
				} else if next.cost() < (*rivals)[at].cost()*(1-1e-9) {
					(*rivals)[at] = next
				}
			}
		}
	}
	return byMissing[0][0].finish()
}

// cost is the work so far, and the rows that the next operator will take.
func (p partial) cost() float64 { return p.rows.Work + p.rows.Rows }

func (p partial) key() string {
	var key []byte
	for _, v := range p.missing {
		key = binary.AppendUvarint(key, uint64(v.ID))
	}
	return string(key)
}

// moves returns the plans that are one join longer. A node that can be found at once always is, and a new part of the
// pattern starts only where no edge leads on.
func (p partial) moves() (moves []partial) {
	unreached := p.unreached()
	for _, n := range unreached {
		if found, ok := p.find(n); ok {
			return []partial{found}
		}
	}
	edges, starts := p.open()
	for i, e := range edges {
		moves = append(moves, p.follow(e, starts[i]))
	}
	if len(moves) > 0 {
		return moves
	}
	moves = p.indexMoves()
	var joined logical.Vars
	for _, n := range unreached {
		if len(moves) > 0 && p.work.spent > enoughWork {
			break
		}
		if !joined.Has(n.Var) && len(p.needs) == 0 && !p.context.After(p.rows).Single {
			part := p.component(n)
			if next, ok := p.hashJoin(part); ok {
				moves, joined = append(moves, next), joined.With(logical.PartsOf(part).Defines...)
			}
		}
		if !joined.Has(n.Var) && (n.Var != p.avoid || len(unreached) == 1) {
			moves = append(moves, p.start(n))
		}
	}
	return moves
}

// find gives a node the value that a condition equates it with, or looks its key up.
func (p partial) find(n logical.PatternNode) (found partial, ok bool) {
	if n.Var == p.avoid && len(p.reached) == 0 {
		return p, false
	}
	for _, key := range n.Keys {
		if key.Many || !slices.Contains(p.waiting, key.Cond) || p.missing.HasAny(logical.Free(key.Value)...) {
			continue
		}
		cond := p.conds[key.Cond]
		lookup := &logical.Lookup{At: typed.At{Span: cond.Span}, Node: n.Var, Tables: p.NodeTables(key.Tables), Key: key.Value}
		// As written, the key is evaluated for each complete match that has passed the conditions before it.
		if lookup.Tentative = cond.fails && (len(p.missing) > 1 || p.waiting[0] != key.Cond); lookup.Tentative {
			return p.trying(key.Cond).then(lookup), true
		}
		return p.settling(key.Cond).then(lookup), true
	}
	p.work.spend(len(p.waiting) / 4)
	for _, i := range p.waiting {
		cond := p.conds[i]
		for side := 0; side < 2 && cond.Op == typed.OpEqual && !cond.fails && !cond.volatile; side++ {
			if value := cond.Args[1-side]; logical.IsVar(cond.Args[side], n.Var) && value.Type.Kind == abi.Node && !p.missing.HasAny(logical.Free(value)...) {
				return p.settling(i).then(logical.NewLet(n.Var, value), p.restrict(n.Var)), true
			}
		}
	}
	return p, false
}

// start gives a value to a node that no edge leads to.
func (p partial) start(n logical.PatternNode) partial {
	if started, ok := p.lookUpEach(n); ok {
		return started
	}
	for _, i := range p.waiting {
		if cond := p.conds[i]; cond.Op == typed.OpInSet && len(cond.Args) == 1 && logical.IsVar(cond.Args[0], n.Var) {
			read := &logical.Read{At: typed.At{Span: n.Span}, Set: cond.Set, Vars: []*typed.Var{n.Var}}
			return p.settling(i).then(read, p.restrict(n.Var))
		}
	}
	return p.scan(n)
}

// lookUpEach starts from the distinct nodes whose keys are in a list that is the same for all rows.
func (p partial) lookUpEach(n logical.PatternNode) (started partial, ok bool) {
	for _, key := range n.Keys {
		if !key.Many || !slices.Contains(p.waiting, key.Cond) || !logical.IsConstant(key.Value) || p.conds[key.Cond].fails {
			continue
		}
		at, item := typed.At{Span: p.conds[key.Cond].Span}, p.NewVar("key", *key.Value.Type.Elem)
		ops := []logical.Op{
			&logical.Unwind{At: at, List: key.Value, Item: item, Index: p.NewVar("index", logical.AnInt)},
			&logical.Lookup{At: at, Node: n.Var, Tables: p.NodeTables(key.Tables), Key: logical.Ref(item)},
			distinct(at, n.Var),
		}
		return p.settling(key.Cond).then(&logical.Join{At: at, Build: logical.Branch{Node: p.Start().Then(ops...)}}), true
	}
	return p, false
}

// distinct keeps one row for each value of a variable, and no other variable.
func distinct(at typed.At, v *typed.Var) *logical.Group {
	return &logical.Group{At: at, Keys: []typed.Binding{{Var: v, Expr: logical.Ref(v)}}}
}

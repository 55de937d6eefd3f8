// Package gather works out which part of a graph a query can depend on, so that it can be collected from the partitions of
// a graph that no device holds whole. It is the compiler's own and no API.
//
// The answer is a list of frontiers. A frontier is some nodes: those that pass a test, or those that the moves of earlier
// frontiers arrive at. A move is the relationships that leave, or enter, its frontier's nodes and pass a test. What is
// gathered is the nodes of all frontiers, and those relationships of their moves that have both ends among them.
//
// The query gives the same answer on that as on the whole graph, by induction over its operators: each pattern finds all
// its matches for the rows that reach it, and a part of a graph has no match that the whole lacks. So to gather too much
// is always right. A condition is used only if one partition can decide it, and is otherwise left to the query.
package gather

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// LastPass names the pass of the optimizer whose plan [Analyze] takes. Conditions are then as early as they can be, and
// patterns are still whole.
const LastPass = "find-keys"

// Plan says what to gather for one query. A frontier comes after those that lead to it.
type Plan struct {
	Frontiers []*Frontier

	checked *typed.Query
	// Tests are about node and rel.
	node, rel *typed.Var
}

// Frontier is described with the package.
type Frontier struct {
	// From is where its nodes come from. Without any, it is a start, and they are all that pass its tests.
	From  []Arrivals
	Moves []Move
	// Again lists those of its own moves whose arrivals it takes too, layer after layer. The walks then make at most
	// Longest moves, the one into the first layer included.
	Again   []int
	Longest Bound

	tests tests
	// A start's tests may use the items of lists, and pass if they do for any. With via, a node must have one of those moves.
	lists lists
	via   []Move
}

// Arrivals is the far ends of one of a frontier's moves.
type Arrivals struct {
	Frontier *Frontier
	Move     int
}

// Move is described with the package. Its tests see the relationship and the node of the frontier.
type Move struct {
	Backward bool
	tests    tests
}

// Bound is a number of moves: the lesser of Most, unless that is typed.Unbounded, and of Times the value of Param, if
// there is one. The value of a list is its length.
type Bound struct {
	Most, Times int
	Param       *typed.Expr
}

var (
	oneMove   = Bound{Most: 1}
	unbounded = Bound{Most: typed.Unbounded}
)

// within lowers a bound to some times an expression, if that is known before the query runs.
func (b Bound) within(e *typed.Expr, times int) Bound {
	if e == nil {
		return b
	}
	var most int
	switch e.Op {
	case typed.OpParam:
		return Bound{Most: b.Most, Times: times, Param: e}
	case typed.OpInt:
		most = times * int(min(max(e.Int, 0), math.MaxInt32))
	case typed.OpList:
		most = times * len(e.Args)
	default:
		return b
	}
	if b.Most == typed.Unbounded || most < b.Most {
		b.Most = most
	}
	return b
}

// Moves returns the bound's value, given that of its parameter.
func (b Bound) Moves(param int64) int {
	moves := int64(math.MaxInt32)
	if b.Most != typed.Unbounded {
		moves = min(moves, int64(b.Most))
	}
	if b.Param != nil {
		moves = min(moves, int64(b.Times)*min(max(param, 0), math.MaxInt32))
	}
	return int(moves)
}

func (b Bound) String() string {
	var limits []string
	if b.Most != typed.Unbounded {
		limits = append(limits, fmt.Sprint(b.Most))
	}
	if b.Param != nil {
		limits = append(limits, fmt.Sprintf("%d × %s", b.Times, b.Param))
	}
	if limits == nil {
		return "to the end"
	}
	return "for walks of at most " + strings.Join(limits, " and ") + " moves"
}

// Analyze takes the plan of a query on frames. Its error is a *diag.Diagnostic, which says why the query could depend on
// any part of the graph.
func Analyze(q *logical.Query) (plan *Plan, err error) {
	defer diag.Recover(&err)
	plan = &Plan{
		checked: q.Checked,
		node:    &typed.Var{ID: -1, Name: "node", Type: typed.Widest(q.Checked.Schema, abi.Node)},
		rel:     &typed.Var{ID: -2, Name: "edge", Type: typed.Widest(q.Checked.Schema, abi.Rel)},
	}
	a := &analysis{
		Plan: plan, query: q, sets: map[*typed.Set][]origins{}, retraced: map[*typed.Var]origins{}, known: map[string]*Frontier{},
		lets: map[*typed.Var]*typed.Expr{}, items: map[*typed.Var]*typed.Expr{},
	}
	for _, set := range q.Sets {
		a.columnsOf(set.Set)
	}
	a.branch(q.Main, new(scope))
	plan.mergeLeaves()
	return plan, nil
}

// mergeLeaves makes one frontier, and so one round, of those that have the same tests and lead nowhere.
func (p *Plan) mergeLeaves() {
	last := map[string]*Frontier{}
	for i, f := range slices.Backward(p.Frontiers) {
		if len(f.Moves) > 0 || len(f.From) == 0 {
			continue
		}
		later := last[f.tests.key()]
		if later == nil {
			last[f.tests.key()] = f
			continue
		}
		later.From = withArrivals(f.From, later.From...)
		p.Frontiers = slices.Delete(p.Frontiers, i, i+1)
	}
}

func withArrivals(list []Arrivals, more ...Arrivals) []Arrivals {
	list = slices.Clone(list)
	for _, arrivals := range more {
		if !slices.Contains(list, arrivals) {
			list = append(list, arrivals)
		}
	}
	return list
}

// Index returns a frontier's position.
func (p *Plan) Index(f *Frontier) int { return slices.Index(p.Frontiers, f) }

func (p *Plan) String() string {
	var out strings.Builder
	for i, f := range p.Frontiers {
		fmt.Fprintf(&out, "frontier %d: %s%s\n", i, p.source(f), f.tests)
		for j, move := range f.Moves {
			fmt.Fprintf(&out, "    move %d.%d: %s", i, j, move)
			if slices.Contains(f.Again, j) {
				fmt.Fprintf(&out, "; again %s", f.Longest)
			}
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func (p *Plan) source(f *Frontier) string {
	if len(f.From) > 0 {
		return "the ends of " + strings.Join(logical.Each(f.From, func(a Arrivals) string { return fmt.Sprintf("%d.%d", p.Index(a.Frontier), a.Move) }), ", ")
	}
	text := "the nodes"
	if len(f.via) > 0 {
		text += " with " + strings.Join(logical.Each(f.via, Move.String), " or ")
	}
	for _, list := range f.lists.unwinds {
		text += fmt.Sprintf(" for %s in %s", list.Item, list.List)
	}
	return text
}

func (m Move) String() string {
	if m.Backward {
		return "edges in" + m.tests.String()
	}
	return "edges out" + m.tests.String()
}

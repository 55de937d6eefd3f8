package chain

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

// Walk is a run of Node and Edge steps, normalised: Edges[i] leads from the place Nodes[i] to Nodes[i+1].
type Walk struct {
	At
	// Nodes holds, for each place, the steps that constrain its node. There may be none.
	Nodes [][]*Node
	Edges []*Edge
	Where []Comparison
	// IsHop is set for the walk of a call of `hop`.
	IsHop bool
	// WaveFront keeps only the nodes that a move arrives at. It is for a walk of one edge step.
	WaveFront bool
}

// Node is a node step.
type Node struct {
	Filter Filter
	Name   *Name
}

// Direction is the way in which a step follows edges.
type Direction string

// The directions.
const (
	Forward    Direction = "forward"
	Reverse    Direction = "reverse"
	Undirected Direction = "undirected"
)

// Edge is an edge step.
type Edge struct {
	Span      source.Span
	Direction Direction
	// Source and Destination follow the direction of travel.
	Match, Source, Destination Filter
	Name                       *Name

	// The step makes Min to Max moves, or none if Stays is set. Min is at least 1. Max is an integer or a
	// parameter, or nil for no bound.
	Min   int64
	Max   *Value
	Stays bool
	// FromZero is set for a `min_hops` of 0, which in rows of matches is enough for Stays.
	FromZero bool

	NodeLabel, EdgeLabel *Name
	LabelSeeds           bool
	// OutputMin and OutputMax are integers, parameters or nil.
	OutputMin, OutputMax *Value
}

// Single reports whether the step makes exactly one move.
func (e *Edge) Single() bool {
	return e.Min == 1 && e.Max != nil && e.Max.Data == int64(1) && !e.Stays
}

// stages groups the steps of a chain, whose traversal may have calls before and after it.
func (d *decoder) stages(steps, where []*Value) []Stage {
	var stages []Stage
	var walk *Walk
	reported := len(d.diags)
	for _, step := range steps {
		f := d.tagged(step, "a step")
		if f == nil {
			continue
		}
		var stage Stage
		switch f.tag {
		case "Call":
			stage = f.call()
		case "Node", "Edge":
			if walk == nil {
				walk = &Walk{At: At{step.Span}, Nodes: [][]*Node{nil}}
				stage = walk
			} else if last := stages[len(stages)-1]; last != walk {
				d.report(diag.New(diag.BadChain, last.Source(), "a call cannot stand between traversal steps").
					WithHelp("bind the steps before it in a `Let`, and go on from a `Ref`"))
				stages = append(stages, walk)
			}
			walk.add(f)
		default:
			f.misplaced("a step", "Node", "Edge", "Call")
			continue
		}
		if f.close(); stage != nil {
			stages = d.follow(stages, stage)
		}
	}
	if len(d.diags) == reported { // else a step that a comparison names may be lost
		d.where(walk, where)
	}
	return stages
}

// follow appends a stage. Row calls start from the nodes, unless they say otherwise.
func (d *decoder) follow(stages []Stage, stage Stage) []Stage {
	inRows := endsInRows(stages)
	switch _, opens := stage.(*Rows); {
	case inRows && (opens || !givesRows(stage)):
		d.report(diag.New(diag.BadChain, stage.Source(), "this step takes a graph, and the one before it gives rows"))
	case !inRows && givesRows(stage) && !opens && !is[*CountTable](stage):
		stages = append(stages, &Rows{At: At{stage.Source()}})
	case !inRows && opens && len(stages) > 0:
		rows := stage.(*Rows)
		walk, _ := stages[len(stages)-1].(*Walk)
		rows.Matches = walk != nil && rows.Pattern == nil && !rows.Edges && rows.Flag == nil && len(walk.names()) > 0
	}
	return append(stages, stage)
}

func (w *Walk) add(f *fields) {
	w.Span.End = f.span.End
	if f.tag == "Edge" {
		w.Edges, w.Nodes = append(w.Edges, f.edge(f.need("direction"))), append(w.Nodes, nil)
		return
	}
	f.refuseQueries("query")
	last := &w.Nodes[len(w.Edges)]
	*last = append(*last, &Node{Filter: f.filter(f.take("filter_dict")), Name: f.name(f.take("name"))})
}

func (f *fields) refuseQueries(keys ...string) {
	for _, key := range keys {
		f.refuse(key, "pandas expressions in `"+key+"`", "use a filter with predicates, as in `{age: gt(30)}`, or `where_rows`")
	}
}

func (f *fields) edge(direction *Value) *Edge {
	f.refuseQueries("edge_query", "source_node_query", "destination_node_query")
	e := &Edge{
		Span: f.span, Direction: Direction(f.choice(direction, string(Forward), string(Reverse), string(Undirected))),
		Match: f.filter(f.take("edge_match")), Name: f.name(f.take("name")),
		Source: f.filter(f.take("source_node_match")), Destination: f.filter(f.take("destination_node_match")),
		NodeLabel: f.name(f.take("label_node_hops")), EdgeLabel: f.name(f.take("label_edge_hops")),
		LabelSeeds: f.flag("label_seeds", false),
		OutputMin:  f.count("output_min_hops", 0), OutputMax: f.count("output_max_hops", 0),
	}
	f.ordered(e.OutputMin, e.OutputMax)
	f.bounds(e)
	return e
}

func (f *fields) bounds(e *Edge) {
	least, most, hops := f.count("min_hops", 0), f.count("max_hops", 0), f.count("hops", 1)
	switch {
	case f.flag("to_fixed_point", false):
		f.ordered(least, most)
	case most != nil:
		e.Max = most
	case hops != nil:
		e.Max = hops
	case least == nil:
		e.Max = &Value{Span: f.span, Data: int64(1)}
	}
	f.ordered(least, e.Max)
	e.Min = 1
	if least != nil {
		if is[Param](least.Data) {
			f.report(diag.Unsupported(least.Span, "a parameter as `min_hops`").WithHelp("write a number; the upper bound may be a parameter"))
		}
		e.Min, _ = least.Data.(int64)
	}
	e.FromZero = e.Min == 0
	e.Stays = f.flag("include_zero_hop_seed", false) && e.FromZero
	e.Min = max(e.Min, 1)
}

// ordered reports bounds that are written out the wrong way round. Either may be nil.
func (d *decoder) ordered(lower, upper *Value) {
	if lower == nil || upper == nil {
		return
	}
	low, isLow := lower.Data.(int64)
	if high, isHigh := upper.Data.(int64); isLow && isHigh && low > high && high >= 0 {
		d.report(diag.New(diag.BadChainOption, lower.Span, "the lower bound %d is above the upper bound %d", low, high).WithLabel(upper.Span, "the upper bound"))
	}
}

// Position numbers the parts of a walk: the place Nodes[i] is 2i, and Edges[i] is 2i+1.
type Position int

type namedStep struct {
	Name
	position Position
}

func (w *Walk) names() []namedStep {
	var names []namedStep
	for i, place := range w.Nodes {
		for _, node := range place {
			if node.Name != nil {
				names = append(names, namedStep{*node.Name, Position(2 * i)})
			}
		}
		if i < len(w.Edges) && w.Edges[i].Name != nil {
			names = append(names, namedStep{*w.Edges[i].Name, Position(2*i + 1)})
		}
	}
	return names
}

// Mirrored returns the walk that has the same matches from their other end. Hop numbers are not kept.
func (w *Walk) Mirrored() *Walk {
	m := &Walk{At: w.At, Nodes: slices.Clone(w.Nodes), Where: slices.Clone(w.Where)}
	slices.Reverse(m.Nodes)
	for _, e := range slices.Backward(w.Edges) {
		back := *e
		back.Direction, back.Source, back.Destination = e.Direction.Opposite(), e.Destination, e.Source
		m.Edges = append(m.Edges, &back)
	}
	last := Position(2 * len(w.Edges))
	for i, c := range w.Where {
		m.Where[i].Left.Position, m.Where[i].Right.Position = last-c.Left.Position, last-c.Right.Position
	}
	return m
}

// Opposite gives the direction that undoes a move.
func (d Direction) Opposite() Direction {
	return map[Direction]Direction{Forward: Reverse, Reverse: Forward, Undirected: Undirected}[d]
}

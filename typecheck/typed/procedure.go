package typed

import (
	"slices"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Procedure is all that checking and planning know of a graph algorithm. Package ir/lower/algorithm has its code, under
// the same name.
type Procedure struct {
	// Name follows "algo." in a call.
	Name string
	// Ends are the nodes that a call starts with. A procedure that has some searches for all arriving rows at once, and
	// any other goes over the whole graph.
	Ends []Argument
	// Options are those beyond labels, types and undirected, which all have, and weight, which it has if it is Weighted.
	Options  []Argument
	Weighted bool
	Outputs  []Output
	Rows     Yield
}

// Yield says which rows a procedure makes of one that arrives.
type Yield int

const (
	// EveryNode is a row for each node that it sees, and ReachedNodes for some of them. The node is the first output.
	EveryNode Yield = iota
	// ReachedNodes is described with EveryNode.
	ReachedNodes
	// AtMostOne is one row or none.
	AtMostOne
	// AnyRows is any number.
	AnyRows
)

// Output is something that a procedure yields. A node or a relationship is one that it sees.
type Output struct {
	Name     string
	Kind     abi.Kind
	Nullable bool
	// Key says that the type is not Kind but that of the nodes' keys, which they must have.
	Key bool
}

// BreadthFirst names the one procedure without code of its own: the checker turns it into a match of shortest paths.
const BreadthFirst = "bfs"

func ofNodes(name string, kind abi.Kind, more ...Output) []Output {
	return append([]Output{{Name: "node", Kind: abi.Node}, {Name: name, Kind: kind}}, more...)
}

// Procedures is the registry of algorithms.
var Procedures = []*Procedure{
	{Name: "betweenness", Options: []Argument{Samples, Seed}, Outputs: ofNodes("score", abi.Double)},
	{Name: BreadthFirst, Ends: []Argument{Start}, Outputs: ofNodes("depth", abi.Int64), Rows: ReachedNodes},
	{
		Name: "cdlp", Options: []Argument{Iterations},
		Outputs: []Output{{Name: "node", Kind: abi.Node}, {Name: "label", Kind: abi.Int64, Key: true}},
	},
	{
		Name: "cheapest", Ends: []Argument{Start, Target}, Weighted: true,
		Outputs: []Output{{Name: "path", Kind: abi.Path}, {Name: "cost", Kind: abi.Double}}, Rows: AtMostOne,
	},
	{Name: "eigenvector", Options: []Argument{Iterations, Tolerance}, Weighted: true, Outputs: ofNodes("score", abi.Double)},
	{
		Name: "hits", Options: []Argument{Iterations, Tolerance}, Weighted: true,
		Outputs: ofNodes("hub", abi.Double, Output{Name: "authority", Kind: abi.Double}),
	},
	{Name: "katz", Options: []Argument{Alpha, Beta, Iterations, Tolerance}, Weighted: true, Outputs: ofNodes("score", abi.Double)},
	{Name: "kcore", Outputs: ofNodes("core", abi.Int64)},
	{Name: "lcc", Outputs: ofNodes("coefficient", abi.Double)},
	{
		Name: "louvain", Options: []Argument{Resolution, Seed}, Weighted: true,
		Outputs: ofNodes("community", abi.Int64, Output{Name: "modularity", Kind: abi.Double}),
	},
	{Name: "pagerank", Options: []Argument{Damping, Iterations, Tolerance, Sources}, Weighted: true, Outputs: ofNodes("score", abi.Double)},
	{
		Name: "sample", Ends: []Argument{Start}, Options: []Argument{Fanout, Seed}, Rows: AnyRows,
		Outputs: []Output{
			{Name: "hop", Kind: abi.Int64}, {Name: "source", Kind: abi.Node}, {Name: "relationship", Kind: abi.Rel}, {Name: "target", Kind: abi.Node},
		},
	},
	{Name: "scc", Outputs: ofNodes("component", abi.Int64)},
	{
		Name: "sssp", Ends: []Argument{Start}, Weighted: true, Rows: ReachedNodes,
		Outputs: ofNodes("distance", abi.Double, Output{Name: "parent", Kind: abi.Node, Nullable: true}),
	},
	{Name: "wcc", Outputs: ofNodes("component", abi.Int64)},
}

// ProcedureNamed returns nil if there is none.
func ProcedureNamed(name string) *Procedure {
	if i := slices.IndexFunc(Procedures, func(p *Procedure) bool { return p.Name == name }); i >= 0 {
		return Procedures[i]
	}
	return nil
}

// Argument is an index of Parameters. One means the same in every procedure that takes it.
type Argument int

// The arguments of procedures.
const (
	Start Argument = iota
	Target
	Sources
	Iterations
	Damping
	Tolerance
	Alpha
	Beta
	Resolution
	Samples
	Fanout
	Seed
)

// Parameter says what an Argument may be.
type Parameter struct {
	Name string
	// Kind is its type and, if that is a list, Item the type of the items.
	Kind, Item abi.Kind
	// Range holds for a number, and for the numbers in a list.
	Range NumberRange
	// Required is set for an option that has no default.
	Required bool
}

// NumberRange is the numbers that an argument may be. None has NaN.
type NumberRange int

// The ranges.
const (
	AnyNumber NumberRange = iota
	NotNegative
	// Magnitude is not negative, and finite.
	Magnitude
	// Fraction is from 0 to 1.
	Fraction
	// Counting is from 1 on.
	Counting
)

// Parameters describes each Argument.
var Parameters = [...]Parameter{
	Start:      {Name: "start", Kind: abi.Node},
	Target:     {Name: "target", Kind: abi.Node},
	Sources:    {Name: "sources", Kind: abi.List, Item: abi.Node},
	Iterations: {Name: "iterations", Kind: abi.Int64, Range: NotNegative},
	Damping:    {Name: "damping", Kind: abi.Double, Range: Fraction},
	Tolerance:  {Name: "tolerance", Kind: abi.Double, Range: NotNegative},
	Alpha:      {Name: "alpha", Kind: abi.Double, Range: Magnitude},
	Beta:       {Name: "beta", Kind: abi.Double, Range: Magnitude},
	Resolution: {Name: "resolution", Kind: abi.Double, Range: Magnitude},
	Samples:    {Name: "samples", Kind: abi.Int64, Range: Counting},
	Fanout:     {Name: "fanout", Kind: abi.List, Item: abi.Int64, Range: NotNegative, Required: true},
	Seed:       {Name: "seed", Kind: abi.Int64},
}

package typed

// Algorithm repeats a row for each node that a graph algorithm gives a value.
type Algorithm struct {
	At
	Name AlgorithmName

	// The algorithm sees the nodes of NodeTables that pass NodeCond, and the relationships of RelTables between them
	// that pass RelCond. A nil condition passes all. These and Weight use no variable but EachNode or EachRel.
	NodeTables, RelTables []int
	EachNode, EachRel     *Var
	NodeCond, RelCond     *Expr
	// Undirected takes each relationship both ways.
	Undirected bool
	// Multigraph has Core count each end of every relationship, and not the distinct neighbours.
	Multigraph bool
	// MustConverge makes PageRank fail if Iterations run out before Tolerance is met. Without Iterations it always does.
	MustConverge bool
	// Weight is a number for each relationship, or ANY. It is nil for a weight of 1.
	Weight *Expr

	// The arguments are evaluated in the row, and are nil where absent. Start is a node, Sources a list of nodes,
	// Iterations an INT64, and the others are numbers. Any may be null or out of range at run time.
	Start, Sources, Iterations, Damping, Tolerance *Expr

	// Node and Value are the first two things that it yields. Parent is the third of ShortestDistance, else nil.
	Node, Value, Parent *Var
}

// AlgorithmName is an algorithm, spelled as in the language. Breadth-first search is not among them, because it
// is a shortest path to every node.
type AlgorithmName string

// The algorithms, with the type of their Value.
const (
	ShortestDistance AlgorithmName = "sssp"     // DOUBLE
	PageRank         AlgorithmName = "pagerank" // DOUBLE
	Components       AlgorithmName = "wcc"      // INT64: the least id() in the component
	// LabelPropagation gives a key. Its tables have keys, and the type is the union of theirs.
	LabelPropagation AlgorithmName = "cdlp"
	Clustering       AlgorithmName = "lcc"   // DOUBLE
	Core             AlgorithmName = "kcore" // INT64
)

// Arguments points to the expressions that are evaluated in the row.
func (a *Algorithm) Arguments() []**Expr {
	return []**Expr{&a.Start, &a.Sources, &a.Iterations, &a.Damping, &a.Tolerance}
}

// ElementExprs points to the expressions that are evaluated for each node or relationship.
func (a *Algorithm) ElementExprs() []**Expr { return []**Expr{&a.NodeCond, &a.RelCond, &a.Weight} }

package typed

// Algorithm repeats a row for each result of a graph algorithm.
type Algorithm struct {
	At
	*Procedure
	Variant

	// The algorithm sees the nodes of NodeTables that pass NodeCond, and the relationships of RelTables between them
	// that pass RelCond. A nil condition passes all. These and Weight use no variable but EachNode or EachRel.
	NodeTables, RelTables []int
	EachNode, EachRel     *Var
	NodeCond, RelCond     *Expr
	// Weight is a number for each relationship, or ANY. It is nil for a weight of 1.
	Weight *Expr

	// Args are evaluated in the row, and are nil where absent. Any may be null or out of range at run time.
	Args [len(Parameters)]*Expr
	// Vars has a variable for each of the procedure's Outputs.
	Vars []*Var
	// Once is set if its outputs become columns of the nodes, which can hold the result of only one run.
	Once bool
}

// Variant is how an algorithm departs from its plain definition. Only Undirected is an option of algo.*; the rest lets
// a call of another library give that library's answer.
type Variant struct {
	// Undirected takes each relationship both ways.
	Undirected bool
	// Multigraph counts every relationship where the plain algorithm counts distinct neighbours. Simple is the
	// opposite: relationships with the same source and target count once.
	Multigraph, Simple bool
	// MustConverge fails if Iterations run out before Tolerance is met. Without Iterations that always happens.
	MustConverge bool
	// PerNode makes Tolerance a bound on the mean change of a score.
	PerNode bool
	Scale   Scale
}

// Scale says what the scores of a centrality are divided by in the end.
type Scale int

const (
	// UsualScale is that of the algorithm's definition.
	UsualScale Scale = iota
	// Unscaled leaves them as the iteration has.
	Unscaled
	// ByGreatest makes the greatest score 1.
	ByGreatest
	// ByPairs divides by the number of pairs of other nodes.
	ByPairs
)

// Node returns the variable of the node that a row is about, or nil if the rows are not about one each.
func (a *Algorithm) Node() *Var {
	if a.Rows != EveryNode && a.Rows != ReachedNodes {
		return nil
	}
	return a.Vars[0]
}

// Arguments points to the expressions that are evaluated in the row.
func (a *Algorithm) Arguments() []**Expr {
	all := make([]**Expr, len(a.Args))
	for i := range a.Args {
		all[i] = &a.Args[i]
	}
	return all
}

// ElementExprs points to the expressions that are evaluated for each node or relationship.
func (a *Algorithm) ElementExprs() []**Expr { return []**Expr{&a.NodeCond, &a.RelCond, &a.Weight} }

package gather

import (
	"maps"
	"slices"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// The parameters that a round may have beside the query's. No query can spell them.
const (
	// KeysParam has the keys that have arrived. They are those of nodes that the partition owns, or of none.
	KeysParam = "$keys"
	// OwnedParam is the number of nodes that the partition owns. They come first, and the rest are only ends of its edges.
	OwnedParam = "$owned"
)

// NodeRow stands for the frontier itself in a round's first column.
const NodeRow = -1

// round builds a query.
type round struct {
	*typed.Query
	plan *Plan
	at   source.Span
	// names has its variable for each of the plan's.
	names map[*typed.Var]*typed.Var
}

// Round returns the query that a partition runs for a frontier, or for one of its layers. It gives a row for each node and
// for each relationship of each move: the number of the move or NodeRow, and the element's row in its frame.
func (p *Plan) Round(f *Frontier) *typed.Query {
	of := p.checked
	r := &round{plan: p, at: of.Span, names: map[*typed.Var]*typed.Var{}, Query: &typed.Query{
		Name: of.Name, Span: of.Span, Schema: of.Schema, SchemaDigest: of.SchemaDigest, Repertoire: of.Repertoire,
	}}
	nodes := &typed.Set{Name: "frontier", Span: r.at, Keys: 1, Columns: []abi.Field{{Name: "node", Type: p.node.Type}}}
	for _, conds := range p.alternatives(f) {
		for i := range max(len(f.via), 1) {
			clauses := r.admit(f, conds)
			if len(f.via) > 0 {
				clauses = append(clauses, r.move(f.via[i]))
			}
			nodes.Branches = append(nodes.Branches, typed.Branch{Clauses: clauses, Values: []*typed.Expr{r.use(p.node)}})
		}
	}
	read := func() typed.Clause {
		return &typed.Read{At: typed.At{Span: r.at}, Set: nodes, Vars: []*typed.Var{r.define(p.node)}}
	}
	rows := &typed.Union{At: typed.At{Span: r.at}}
	rows.Branches = append(rows.Branches, typed.Branch{Clauses: []typed.Clause{read()}})
	rows.Branches[0].Values = []*typed.Expr{typed.Integer(r.at, NodeRow), r.nodeRow()}
	for i, m := range f.Moves {
		clauses := []typed.Clause{read(), r.move(m)}
		rows.Branches = append(rows.Branches, typed.Branch{
			Clauses: clauses, Values: []*typed.Expr{typed.Integer(r.at, int64(i)), r.property(p.rel, typecheck.RowColumn, logical.AnInt)},
		})
	}
	for _, name := range []string{"move", "row"} {
		v := r.fresh(&typed.Var{Name: name, Type: logical.AnInt})
		rows.Vars, r.Columns = append(rows.Vars, v), append(r.Columns, typed.Column{Name: name, Expr: typed.Use(r.at, v)})
	}
	r.Sets, r.Clauses = []*typed.Set{nodes}, []typed.Clause{rows}
	return r.Query
}

// alternatives returns lists of conditions, one of which each of a frontier's nodes passes. There are two if a start's key
// may fail: either it does not, and can be looked up, or it does, and says nothing.
func (p *Plan) alternatives(f *Frontier) [][]*typed.Expr {
	conds, table := f.tests.conds(), &p.checked.Schema.Nodes[0]
	for i, tried := range conds {
		if len(f.From) > 0 || tried.Op != typed.OpTry || tried.Args[0].Op != typed.OpEqual && tried.Args[0].Op != typed.OpIn {
			continue
		}
		key, value := tried.Args[0].Args[0], tried.Args[0].Args[1]
		if key.Op != typed.OpProperty || key.Text != table.Columns[table.Key].Name || !logical.IsVar(key.Args[0], p.node) || logical.Free(value).Has(p.node) {
			continue
		}
		failing := slices.Clone(conds)
		failing[i] = typed.IsNull(value.Span, logical.Try(typed.Operation(typed.OpList, value.Span, abi.ListOf(value.Type), value), logical.Null()))
		conds[i] = logical.WithArgs(tried.Args[0], key, logical.Try(value, logical.Null()))
		return [][]*typed.Expr{conds, failing}
	}
	return [][]*typed.Expr{conds}
}

// admit gives a row for each of the frontier's nodes that passes some conditions, perhaps twice.
func (r *round) admit(f *Frontier, conds []*typed.Expr) (clauses []typed.Clause) {
	for _, list := range f.lists.unwinds {
		items := r.own(list.List)
		if logical.MayFail(items) { // the query reports that, if a row gets as far
			items = logical.Try(items, logical.Null())
		}
		clauses = append(clauses, &typed.Unwind{At: typed.At{Span: r.at}, List: items, Var: r.define(list.Item)})
	}
	node := r.define(r.plan.node)
	var chosen *typed.Expr
	if len(f.From) == 0 {
		chosen = logical.Condition(typed.OpLess, r.at, r.nodeRow(), r.param(OwnedParam, logical.AnInt))
	} else {
		table := &r.Schema.Nodes[0]
		key := table.Columns[table.Key]
		t := typed.Wide(key.Type)
		chosen = logical.Condition(typed.OpIn, r.at, r.property(r.plan.node, key.Name, t), r.param(KeysParam, abi.ListOf(t)))
	}
	pattern := &typed.NodePattern{Span: r.at, Var: node, Tables: node.Type.Tables}
	return append(clauses, &typed.Match{At: typed.At{Span: r.at}, Nodes: []*typed.NodePattern{pattern}, Where: append(logical.Each(conds, r.own), chosen)})
}

func (r *round) move(m Move) typed.Clause {
	near, far, rel := r.names[r.plan.node], r.fresh(r.plan.node), r.define(r.plan.rel)
	edge := &typed.RelPattern{Span: r.at, Var: rel, Left: near, Right: far, Tables: rel.Type.Tables}
	if m.Backward {
		edge.Direction = typed.Leftward
	}
	return &typed.Match{At: typed.At{Span: r.at}, Rels: []*typed.RelPattern{edge}, Where: logical.Each(m.tests.conds(), r.own), Nodes: []*typed.NodePattern{
		{Span: r.at, Var: near, Bound: true, Tables: near.Type.Tables}, {Span: r.at, Var: far, Tables: far.Type.Tables},
	}}
}

func (r *round) fresh(like *typed.Var) *typed.Var {
	r.Vars++
	return &typed.Var{ID: r.Vars - 1, Name: like.Name, Type: like.Type}
}

// define starts a new meaning of one of the plan's variables.
func (r *round) define(v *typed.Var) *typed.Var {
	r.names[v] = r.fresh(v)
	return r.names[v]
}

func (r *round) use(v *typed.Var) *typed.Expr { return typed.Use(r.at, r.names[v]) }

// own returns an expression of the plan with the round's variables, and declares the parameters that it uses.
func (r *round) own(e *typed.Expr) *typed.Expr {
	e = renamed(e, maps.Clone(r.names), r.fresh)
	e.Walk(func(e *typed.Expr) bool {
		if e.Op == typed.OpParam {
			e.Int = r.param(e.Text, r.plan.checked.Params[e.Int].Type).Int
		}
		return true
	})
	return e
}

func (r *round) param(name string, t abi.Type) *typed.Expr {
	i := slices.IndexFunc(r.Params, func(param abi.Field) bool { return param.Name == name })
	if i < 0 {
		i, r.Params = len(r.Params), append(r.Params, abi.Field{Name: name, Type: t})
	}
	return &typed.Expr{Op: typed.OpParam, Type: t, Span: r.at, Int: int64(i), Text: name}
}

func (r *round) property(of *typed.Var, name string, t abi.Type) *typed.Expr {
	e := typed.Operation(typed.OpProperty, r.at, t, r.use(of))
	e.Text = name
	return e
}

func (r *round) nodeRow() *typed.Expr {
	e := typed.Operation(typed.OpCall, r.at, logical.AnInt, r.use(r.plan.node))
	e.Text, e.Overloads = "id", []typed.Overload{{ID: "id_node", Params: []abi.Kind{abi.Node}, Result: logical.AnInt}}
	return e
}

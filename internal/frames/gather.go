package frames

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/ir/gather"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
)

// GatherPlan is a [gather.Plan] for whoever runs its rounds.
type GatherPlan struct {
	Frontiers []Frontier `json:"frontiers"`
	// NodeColumns and EdgeColumns are those that the query or its answer needs, the key and the endpoints included.
	NodeColumns []string `json:"node_columns"`
	EdgeColumns []string `json:"edge_columns"`
}

// Frontier is a [gather.Frontier].
type Frontier struct {
	// From has a frontier and one of its moves in each item.
	From [][2]int `json:"from"`
	// Backward tells for each move whether it leads to the sources of its edges.
	Backward []bool `json:"backward"`
	Again    []int  `json:"again"`
	// Layers is the most rounds that it takes.
	Layers int `json:"layers"`
}

func (s Statement) gathering(args Args) (*gfqlc.Gathering, Args, error) {
	if !s.graph.model.Partitioned {
		return nil, nil, fmt.Errorf("%w: the graph was not made as a partition", runtime.ErrArgument)
	}
	g, err := s.Gathering()
	if err != nil {
		return nil, nil, err
	}
	args, err = s.WithLiterals(args)
	return g, args, err
}

// GatherPlan needs only the columns' types, so any partition gives the same.
func (s Statement) GatherPlan(args Args) (*GatherPlan, error) {
	g, args, err := s.gathering(args)
	if err != nil {
		return nil, err
	}
	plan := &GatherPlan{Frontiers: []Frontier{}}
	for _, f := range g.Frontiers {
		own := Frontier{From: [][2]int{}, Backward: []bool{}, Again: append([]int{}, f.Again...), Layers: 1}
		for _, from := range f.From {
			own.From = append(own.From, [2]int{g.Index(from.Frontier), from.Move})
		}
		for _, move := range f.Moves {
			own.Backward = append(own.Backward, move.Backward)
		}
		if len(f.Again) > 0 {
			own.Layers = max(movesOf(f.Longest, args)-1, 0)
		}
		plan.Frontiers = append(plan.Frontiers, own)
	}
	plan.NodeColumns, plan.EdgeColumns = s.neededColumns()
	return plan, nil
}

func movesOf(bound gather.Bound, args Args) int {
	value := int64(math.MaxInt64)
	if bound.Param != nil {
		switch arg := args[bound.Param.Text]; arg.Kind() {
		case runtime.KindInt:
			value = arg.Int()
		case runtime.KindList:
			value = int64(len(arg.List()))
		default:
		}
	}
	return bound.Moves(value)
}

func (s Statement) neededColumns() (ofNodes, ofEdges []string) {
	query, nodes := s.Descriptor(), &s.graph.schema.Nodes[0]
	read := columnsOf(query)
	read[columnID{false, nodes.Key}], read[columnID{true, 1}], read[columnID{true, 2}] = true, true, true
	list := func(columns abi.Columns, ofEdges bool, mark string) (names []string) {
		whole := isSubgraph(query)
		for _, result := range query.Columns {
			whole = whole || strings.HasPrefix(result.Name, mark)
		}
		for i, column := range columns {
			if (whole || read[columnID{ofEdges, i}]) && column.Name != typecheck.RowColumn {
				names = append(names, column.Name)
			}
		}
		return names
	}
	return list(nodes.Columns, false, typecheck.NodeMark), list(s.graph.schema.Rels[0].Columns, true, typecheck.EdgeMark)
}

// Round runs one layer of a frontier on a partition, which has every edge at the nodes that it owns. Keys has one column,
// or none for a start. The answer has the columns of [gather.Plan.Round].
func (s Statement) Round(ctx context.Context, args Args, frontier int, keys Frame) (*Answer, error) {
	g, args, err := s.gathering(args)
	if err != nil {
		return nil, err
	}
	round, err := g.Round(frontier)
	if err != nil {
		return nil, err
	}
	if len(keys) > 1 || keys.onDevice() {
		return nil, fmt.Errorf("%w: the keys of a round are one column on the host", runtime.ErrArgument)
	}
	values := make([]runtime.Value, 0, keys.Len())
	for i := range keys {
		if err := keys[i].each(func(v runtime.Value) { values = append(values, v) }); err != nil {
			return nil, err
		}
	}
	args[gather.KeysParam], args[gather.OwnedParam] = runtime.ListValue(values...), runtime.IntValue(int64(s.graph.options.Owned))
	var result *runtime.Result
	if err := s.graph.use(ctx, round.Descriptor(), func(g *runtime.Graph) (err error) {
		result, err = round.Call(ctx, g, args)
		return err
	}); err != nil {
		return nil, err
	}
	defer result.Close()
	var t table
	for i, column := range round.Descriptor().Columns {
		t.add(column.Name, wordArray(arrow.PrimitiveTypes.Int64, result.Ints(i)))
	}
	return &Answer{Kind: "rows", Tables: []arrow.RecordBatch{t.batch(result.Len())}}, nil
}

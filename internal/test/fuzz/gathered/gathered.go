// Package gathered tests the claim of ir/gather: the reference must answer a query alike on a graph, and on what the
// rounds of that query gather from it.
package gathered

import (
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfqlc/gfqlc/internal/arrowform"
	"github.com/gfqlc/gfqlc/internal/frames"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/campaign"
	"github.com/gfqlc/gfqlc/internal/test/fuzz/dataset"
	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/internal/valuetype"
	"github.com/gfqlc/gfqlc/ir/gather"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// Inapplicable is the outcome of a trial that is invalid on frames, or that the reference cannot answer.
const Inapplicable campaign.Outcome = "do not apply to frames"

// Query is what Judge needs of a trial.
type Query struct {
	frames.Text
	Args frames.Args
	// Answer runs the reference.
	Answer func(*reference.Graph) (any, error)
}

// Judge finds a verdict telling if the query has left some of the graph out.
func Judge(t testing.TB, whole *reference.Graph, q Query, variant testdevice.Variant) campaign.Verdict {
	whole = asFrames(whole)
	want, err := q.Answer(whole)
	if err != nil {
		return campaign.Verdict{Outcome: Inapplicable}
	}
	device, closeDevice := variant.Open(t)
	defer closeDevice()
	edges, nodes, key := framesOf(whole)
	names := frames.Names{Source: "src", Destination: "dst", Node: key}
	g, err := frames.New(t.Context(), device.Device, edges, nodes, frames.Options{Names: names, Partitioned: true, Owned: len(whole.Nodes)})
	if err != nil {
		return campaign.Failure(err)
	}
	defer g.Close()
	s, err := g.Prepare(q.Text, q.Args)
	if err != nil {
		return campaign.Verdict{Outcome: Inapplicable}
	}
	r := &rounds{Statement: s, args: q.Args, whole: whole, keys: keysOf(whole, key), nodes: map[int]bool{}, rels: map[int]bool{}}
	if err := r.run(t.Context()); errors.Is(err, runtime.ErrUnsupported) {
		return campaign.Verdict{Outcome: campaign.Unsupported, Detail: err.Error()}
	} else if err != nil {
		return campaign.Failure(err)
	}
	part := dataset.Subgraph(among(whole.Nodes, r.nodes), among(whole.Rels, r.rels))
	got, err := q.Answer(part)
	if err != nil {
		return campaign.Verdict{Outcome: campaign.Undecided}
	}
	identity := cmp.Options{cmp.Comparer(same[reference.Node]), cmp.Comparer(same[reference.Rel]), cmp.Transformer("float", func(x reference.Rounded) float64 { return float64(x) })}
	if diff := cmp.Diff(want, got, identity, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		plan, _ := s.Explain("gather")
		return campaign.Verdict{Outcome: campaign.Wrong, Detail: "the gathered graph gives another answer\n" + diff + "-- plan --\n" + plan}
	}
	return campaign.Verdict{Outcome: campaign.Agreed, Telling: len(part.Rels) > 0 && len(part.Rels) < len(whole.Rels)}
}

func same[T any](a, b *T) bool { return a == b }

func among[T any](all []T, rows map[int]bool) []T {
	return lists.Map(slices.Sorted(maps.Keys(rows)), func(row int) T { return all[row] })
}

// asFrames copies a graph as frames can hold it. There NaN is null, and label__L is true of a node with the label L.
func asFrames(g *reference.Graph) *reference.Graph {
	clean := func(properties reference.Map) reference.Map {
		properties = maps.Clone(properties)
		maps.DeleteFunc(properties, func(_ string, v reference.Value) bool { x, ok := v.(float64); return ok && math.IsNaN(x) })
		return properties
	}
	copies := map[*reference.Node]*reference.Node{}
	nodes := lists.Map(g.Nodes, func(n *reference.Node) *reference.Node {
		copies[n] = &reference.Node{Labels: n.Labels, Properties: clean(n.Properties)}
		for _, label := range n.AllLabels() {
			if flag := "label__" + label; n.Properties[flag] == false {
				copies[n].Properties[flag] = true
			}
		}
		return copies[n]
	})
	return &reference.Graph{Nodes: nodes, Rels: lists.Map(g.Rels, func(r *reference.Rel) *reference.Rel {
		return &reference.Rel{Type: r.Type, From: copies[r.From], To: copies[r.To], Properties: clean(r.Properties)}
	})}
}

// Keyed drops the nodes that keep the keys of a graph's tables from being that of one frame.
func Keyed(g *reference.Graph) *reference.Graph {
	seen := map[reference.Value]bool{}
	return dataset.Subgraph(lists.Filter(g.Nodes, func(n *reference.Node) bool {
		key := n.Properties[dataset.Key]
		repeated := seen[key]
		seen[key] = true
		return !repeated && reflect.TypeOf(key) == reflect.TypeOf(g.Nodes[0].Properties[dataset.Key])
	}), g.Rels)
}

// ownKey numbers the nodes of a graph that has no key.
const ownKey = "row"

func keysOf(g *reference.Graph, key string) map[*reference.Node]reference.Value {
	keys := map[*reference.Node]reference.Value{}
	for i, n := range g.Nodes {
		if keys[n] = n.Properties[key]; key == ownKey {
			keys[n] = int64(i)
		}
	}
	return keys
}

func framesOf(g *reference.Graph) (edges, nodes frames.Frame, key string) {
	if key = ownKey; len(Keyed(g).Nodes) == len(g.Nodes) {
		key = dataset.Key
	}
	keys := keysOf(g, key)
	nodeRows := lists.Map(g.Nodes, func(n *reference.Node) reference.Map {
		row := reference.Map{key: keys[n], "type": n.Labels[0]}
		for _, other := range g.Nodes {
			for _, label := range other.AllLabels() {
				row["label__"+label] = slices.Contains(n.AllLabels(), label)
			}
		}
		maps.Copy(row, n.Properties)
		return row
	})
	edgeRows := lists.Map(g.Rels, func(r *reference.Rel) reference.Map {
		row := reference.Map{"src": keys[r.From], "dst": keys[r.To], "type": r.ShownType()}
		maps.Copy(row, r.Properties)
		return row
	})
	return frameOf(edgeRows, "src", "dst"), frameOf(nodeRows, key), key
}

func frameOf(rows []reference.Map, needed ...string) frames.Frame {
	for _, row := range rows {
		needed = slices.AppendSeq(needed, maps.Keys(row))
	}
	return lists.Map(slices.Compact(slices.Sorted(slices.Values(needed))), func(name string) frames.Column {
		return columnOf(name, lists.Map(rows, func(row reference.Map) runtime.Value { return dataset.ToRuntime(row[name]) }))
	})
}

func columnOf(name string, values []runtime.Value) frames.Column {
	t := *valuetype.Of(runtime.ListValue(values...)).Elem
	if t.Kind == abi.Null {
		t = abi.Of(abi.Int64)
	}
	cells, isJSON, err := arrowform.Column(t.OrNull(), len(values), func(row int) runtime.Value { return values[row] })
	if err != nil {
		panic(err)
	}
	field := arrow.Field{Name: name, Type: cells.DataType(), Nullable: true}
	if isJSON {
		field.Metadata = arrow.NewMetadata([]string{frames.JSONKey}, []string{""})
	}
	return frames.Column{Field: field, Chunks: []arrow.Array{cells}}
}

// rounds gathers from one partition that owns every node.
type rounds struct {
	frames.Statement
	args        frames.Args
	whole       *reference.Graph
	keys        map[*reference.Node]reference.Value
	nodes, rels map[int]bool
}

func (r *rounds) run(ctx context.Context) error {
	plan, err := r.GatherPlan(r.args)
	if err != nil {
		return err
	}
	arrivals := map[[2]int][]*reference.Node{}
	for i, f := range plan.Frontiers {
		var arrived []*reference.Node
		for _, from := range f.From {
			arrived = append(arrived, arrivals[from]...)
		}
		visited := map[*reference.Node]bool{}
		for range f.Layers {
			var keys []runtime.Value
			for _, n := range arrived {
				if !visited[n] {
					visited[n], keys = true, append(keys, dataset.ToRuntime(r.keys[n]))
				}
			}
			if len(keys) == 0 && len(f.From) > 0 {
				break
			}
			answer, err := r.Round(ctx, r.args, i, frames.Frame{columnOf("key", keys)})
			if err != nil {
				return err
			}
			arrived = nil
			rows := answer.Tables[0].Column(1).(*array.Int64)
			for at, move := range answer.Tables[0].Column(0).(*array.Int64).Int64Values() {
				row := int(rows.Value(at))
				if move == gather.NodeRow {
					r.nodes[row] = true
					continue
				}
				r.rels[row] = true
				far := r.whole.Rels[row].To
				if f.Backward[move] {
					far = r.whole.Rels[row].From
				}
				if arrivals[[2]int{i, int(move)}] = append(arrivals[[2]int{i, int(move)}], far); slices.Contains(f.Again, int(move)) {
					arrived = append(arrived, far)
				}
			}
		}
	}
	return nil
}

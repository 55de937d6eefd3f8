package frames

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck"
)

// The tables of a graph that frames have given.
const (
	nodeTable = "nodes"
	edgeTable = "edges"
)

// Names says which columns make the graph.
type Names struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
	Node        string `json:"node"`
}

// schemaOf puts the edges' row numbers first, then the source and the destination. A saved graph is known by that.
func schemaOf(edges, nodes Frame, names Names) (*abi.Schema, error) {
	if err := edges.check("edges", names.Source, names.Destination); err != nil {
		return nil, err
	}
	if err := nodes.check("nodes", names.Node); err != nil {
		return nil, err
	}
	if names.Source == names.Destination || edges.column(typecheck.RowColumn) != nil {
		return nil, fmt.Errorf("%w: the source and the destination must be two columns, and no column may be named `%s`", runtime.ErrArgument, typecheck.RowColumn)
	}
	if edges.Len() >= math.MaxInt32 {
		return nil, fmt.Errorf("%w: a frame of edges holds fewer than 2³¹ rows", runtime.ErrLimit)
	}
	table := abi.NodeTable{Name: nodeTable}
	for i := range nodes {
		field := nodes[i].declared()
		if field.Name == names.Node {
			if field.Type.Kind == abi.Null { // there are no nodes
				field.Type.Kind = abi.String
			}
			if kind := field.Type.Kind; kind == abi.Any || kind == abi.List || kind == abi.Map {
				return nil, fmt.Errorf("%w: the keys in `%s` are of several types, or are collections; make them all strings", runtime.ErrUnsupported, field.Name)
			}
			table.Key, field.Type.Nullable = i, false
		}
		if table.Columns = append(table.Columns, field); holdsLabels(field) {
			table.LabelColumns = append(table.LabelColumns, field.Name)
		}
	}
	rels := abi.RelTable{Name: edgeTable, Pairs: []abi.Pair{{}}, Columns: abi.Columns{
		{Name: typecheck.RowColumn, Type: abi.Of(abi.Int32)}, edges.column(names.Source).declared(), edges.column(names.Destination).declared(),
	}}
	for i := range edges {
		if field := edges[i].declared(); field.Name != names.Source && field.Name != names.Destination {
			if rels.Columns = append(rels.Columns, field); field.Name == "type" && field.Type.Kind == abi.String {
				rels.TypeColumn = field.Name
			}
		}
	}
	return &abi.Schema{Nodes: []abi.NodeTable{table}, Rels: []abi.RelTable{rels}}, nil
}

func holdsLabels(f abi.Field) bool {
	switch t := f.Type; {
	case strings.HasPrefix(f.Name, "label__"):
		return t.Kind == abi.Bool
	case f.Name == "labels" && t.Kind == abi.List:
		return t.Elem.Kind == abi.String
	default:
		return (f.Name == "labels" || f.Name == "type") && t.Kind == abi.String
	}
}

// namesOf is the inverse of schemaOf. For a schema that frames did not give, ok is false.
func namesOf(schema *abi.Schema) (names Names, ok bool) {
	if !typecheck.IsOfFrames(schema) {
		return names, false
	}
	nodes, rels := &schema.Nodes[0], schema.Rels[0].Columns
	return Names{Source: rels[1].Name, Destination: rels[2].Name, Node: nodes.Columns[nodes.Key].Name}, true
}

func schemaText(schema *abi.Schema) string {
	text, _ := json.Marshal(schema) // plain data
	return string(text)
}

// compilers lets graphs of one schema share kernels, so that replacing a frame compiles nothing.
var compilers = struct {
	sync.Mutex
	byKey map[compilerKey]*gfqlc.Compiler
}{byKey: map[compilerKey]*gfqlc.Compiler{}}

type compilerKey struct {
	schema string
	model  gfqlc.FrameModel
}

// sharedCompilers bounds those that are kept without a graph.
const sharedCompilers = 16

func compilerFor(schema string, model gfqlc.FrameModel) (*gfqlc.Compiler, error) {
	compilers.Lock()
	defer compilers.Unlock()
	key := compilerKey{schema, model}
	if found := compilers.byKey[key]; found != nil {
		return found, nil
	}
	compiler, err := gfqlc.NewCompiler(schema, gfqlc.Options{Lenient: true, Frames: &model})
	if err != nil {
		return nil, err
	}
	for other := range compilers.byKey {
		if len(compilers.byKey) >= sharedCompilers {
			delete(compilers.byKey, other)
		}
	}
	compilers.byKey[key] = compiler
	return compiler, nil
}

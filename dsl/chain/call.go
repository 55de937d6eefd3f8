package chain

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// Degrees adds counts of edges to the nodes. A nil name leaves that count out.
type Degrees struct {
	At
	In, Out, Total *Name
}

// FilterTable filters the nodes or the edges, and leaves the other table as it is.
type FilterTable struct {
	At
	Edges  bool
	Filter Filter
}

// KeepNodes gives the subgraph that is induced by the nodes with some keys or, with Drop, by all others.
type KeepNodes struct {
	At
	Keys *Value
	Drop bool
}

// PruneSelfEdges removes self-loops.
type PruneSelfEdges struct{ At }

// Levels adds each node's longest distance from a root.
type Levels struct {
	At
	Column                     Name
	AllowCycles, SkipSelfLoops bool
}

// A function is what a Call can name. Decode gives nil if there is nothing to do, or after a mistake.
type function struct {
	// positional names the parameters that Python may give without a keyword.
	positional string
	decode     func(params *fields) Stage
}

// functions is filled by init, because decoding an argument leads back to it.
var functions map[string]function

func init() {
	functions = map[string]function{
		"get_degrees": {"col degree_in degree_out", func(f *fields) Stage {
			return &Degrees{At{f.span}, new(f.nameOr("degree_in", "degree_in")), new(f.nameOr("degree_out", "degree_out")), new(f.nameOr("col", "degree"))}
		}},
		"get_indegrees":          {"col", func(f *fields) Stage { return &Degrees{At: At{f.span}, In: new(f.nameOr("col", "degree_in"))} }},
		"get_outdegrees":         {"col", func(f *fields) Stage { return &Degrees{At: At{f.span}, Out: new(f.nameOr("col", "degree_out"))} }},
		"filter_nodes_by_dict":   {"filter_dict", (*fields).filterTable},
		"filter_edges_by_dict":   {"filter_dict", (*fields).filterTable},
		"keep_nodes":             {"nodes", (*fields).keepNodes},
		"drop_nodes":             {"nodes", (*fields).keepNodes},
		"prune_self_edges":       {"", func(f *fields) Stage { return &PruneSelfEdges{At{f.span}} }},
		"get_topological_levels": {"level_col allow_cycles warn_cycles remove_self_loops", (*fields).levels},
		"materialize_nodes":      {"reuse", func(f *fields) Stage { f.flag("reuse", true); return nil }},
		"hop":                    {"nodes hops", (*fields).hop},
		"compute_cugraph":        {"alg out_col params", computeIn("cugraph")},
		"compute_igraph":         {"alg out_col", computeIn("igraph")},
	}
	maps.Copy(functions, rowFunctions)
	maps.Copy(functions, patternFunctions)
}

func (f *fields) call() Stage {
	name := f.name(f.need("function"))
	if name == nil {
		return nil
	}
	params := f.nested("params", name.Text)
	called, ok := functions[name.Text]
	if !ok {
		f.report(errUnknownFunction(*name, slices.Collect(maps.Keys(functions))))
		return nil
	}
	stage := called.decode(params)
	params.take("engine") // pandas or cuDF
	params.closeStrictly()
	return stage
}

func errUnknownFunction(name Name, known []string) *diag.Diagnostic {
	switch text := name.Text; {
	case strings.HasPrefix(text, "layout_"), strings.HasSuffix(text, "_layout"), strings.HasPrefix(text, "encode_"),
		text == "name", text == "description":
		return diag.Unsupported(name.Span, "`"+text+"`, a layout or a visual setting").
			WithHelp("write the subgraph with `--format parquet`, and lay it out and draw it in Graphistry")
	case text == "hypergraph", text == "umap", text == "collapse":
		return diag.Unsupported(name.Span, "`"+text+"`, which makes a new graph").WithHelp("run it in pygraphistry, and load its nodes and edges")
	case text == "fill_empty_row":
		return diag.Unsupported(name.Span, "`fill_empty_row`").WithHelp("write the aggregate in Cypher")
	default:
		return diag.New(diag.UnknownInChain, name.Span, "chains have no function `%s`", text).Suggest(text, known)
	}
}

func (f *fields) filterTable() Stage {
	return &FilterTable{At{f.span}, f.owner == "filter_edges_by_dict", f.filter(f.take("filter_dict"))}
}

func (f *fields) keepNodes() Stage {
	return &KeepNodes{At{f.span}, f.operand(f.need("nodes")), f.owner == "drop_nodes"}
}

func (f *fields) levels() Stage {
	f.flag("warn_cycles", true)
	return &Levels{At{f.span}, f.nameOr("level_col", "level"), f.flag("allow_cycles", true), f.flag("remove_self_loops", true)}
}

// KeyColumn is the column of a test on a node's key, whatever the tables call that.
const KeyColumn = "\x00key"

// hop is an edge step with nothing asked of its far end, which leaves a backward pass nothing to remove.
func (f *fields) hop() Stage {
	f.refuse("target_wave_front", "`target_wave_front`", "write a chain, and filter its last step")
	w := &Walk{At: At{f.span}, IsHop: true, Nodes: [][]*Node{nil, nil}, Edges: []*Edge{f.edge(f.take("direction"))}}
	w.WaveFront = f.flag("return_as_wave_front", false)
	if keys := f.operand(f.take("nodes")); keys != nil {
		w.Nodes[0] = []*Node{{Filter: Filter{{Span: keys.Span, Column: Name{keys.Span, KeyColumn}, Predicate: In{keys}}}}}
	}
	return w
}

package chain

import (
	"slices"

	"github.com/gfqlc/gfqlc/dsl/diag"
)

// Algorithm adds the result of a graph algorithm to the nodes.
type Algorithm struct {
	At
	// Name is that of a procedure: pagerank, wcc, kcore, bfs or sssp.
	Name       string
	Column     Name
	Undirected bool
	// Multigraph counts parallel edges and self-loops towards a core number.
	Multigraph bool
	// Each of these may be nil. Start is a key, and Sources a list of keys.
	Start, Sources, Iterations, Damping, Tolerance *Value
	// Weight is a column of the edges, or nil.
	Weight *Name
}

// The algorithms of each library that gfqlc has too.
var sameAlgorithms = map[string]map[string]string{
	"compute_cugraph": {
		"pagerank": "pagerank", "connected_components": "wcc", "weakly_connected_components": "wcc", "core_number": "kcore",
		"bfs": "bfs", "sssp": "sssp", "shortest_path": "sssp",
	},
	"compute_igraph": {
		"pagerank": "pagerank", "personalized_pagerank": "pagerank", "clusters": "wcc", "components": "wcc",
		"connected_components": "wcc", "coreness": "kcore",
	},
}

func (f *fields) algorithm() Stage {
	alg := f.name(f.need("alg"))
	a := &Algorithm{At: At{f.span}, Undirected: !f.flag("directed", true)}
	column, params := f.name(f.take("out_col")), f.nested("params", f.owner)
	f.take("kind")
	f.take("use_vids")
	f.refuse("G", "a prebuilt cuGraph graph", "leave `G` out: the algorithm runs on the chain's graph")
	if alg == nil {
		return nil
	}
	if a.Column = *alg; column != nil {
		a.Column = *column
	}
	if a.Name = sameAlgorithms[f.owner][alg.Text]; a.Name == "" {
		f.report(diag.Unsupported(alg.Span, "the algorithm `"+alg.Text+"` of `"+f.owner+"`").
			WithHelp("compute it beforehand and load it as a column, or see whether `CALL algo.*` has one that will do"))
		return nil
	}
	if params.owner = alg.Text; f.owner == "compute_cugraph" {
		params.cugraphOptions(a)
	} else {
		params.igraphOptions(a)
	}
	// The libraries have many options, and any of them may change the answer.
	for _, e := range params.entries {
		if e.value.Data != nil && !slices.Contains(params.asked, e.key.Text) {
			f.report(diag.Unsupported(e.key.Span, "the option `"+e.key.Text+"` of `"+alg.Text+"`").Suggest(e.key.Text, params.asked))
		}
	}
	return a
}

func (f *fields) operandOr(key string, absent any) *Value {
	if v := f.take(key); v != nil {
		return f.operand(v)
	}
	return &Value{Span: f.span, Data: absent}
}

// only refuses an option unless it has, or defaults to, the one value for which the algorithms agree.
func (f *fields) only(key, absent, want string) {
	if given := f.nameOr(key, absent); given.Text != want {
		f.report(diag.Unsupported(given.Span, "`"+f.owner+"` with the `"+key+"` `"+given.Text+"`").WithHelp("it has only `%s`", want))
	}
}

func (f *fields) cugraphOptions(a *Algorithm) {
	switch a.Name {
	case "pagerank":
		a.Damping, a.Iterations, a.Tolerance = f.operandOr("alpha", 0.85), f.operand(f.take("max_iter")), f.operandOr("tol", 1e-5)
	case "wcc":
		f.only("connection", "weak", "weak")
	case "kcore":
		f.only("degree_type", "bidirectional", "bidirectional")
	case "bfs":
		a.Start = f.operand(f.need("start"))
	default:
		a.Start, a.Weight = f.operand(f.need("source")), f.name(f.take("edge_attr"))
	}
}

func (f *fields) igraphOptions(a *Algorithm) {
	switch a.Name {
	case "pagerank":
		// igraph solves the system, so the iteration goes on until little is left to gain.
		a.Damping, a.Tolerance = f.operandOr("damping", 0.85), &Value{f.span, 1e-12}
		a.Undirected = !f.flag("directed", true) || a.Undirected
		if f.owner == "personalized_pagerank" {
			a.Sources = f.operand(f.take("reset_vertices"))
		}
	case "wcc":
		if a.Undirected {
			f.take("mode")
		} else {
			f.only("mode", "strong", "weak")
		}
	default:
		f.only("mode", "all", "all")
		a.Multigraph, a.Undirected = true, false // either way, a self-loop has two ends
	}
}

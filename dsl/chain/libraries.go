package chain

// This file says how the algorithms of cuGraph, igraph and NetworkX are spelled as gfqlc's own.

// solved is the tolerance where a library solves a system, and so has no tolerance that means the same.
const solved = 1e-12

var cugraphAlgorithms = map[string]counterpart{
	"pagerank": {"pagerank", nil, func(f *fields, a *Algorithm) {
		f.pass(a, "alpha", "damping", nil)
		f.iterate(a, nil, 1e-5)
	}},
	"katz_centrality": {"katz", nil, func(f *fields, a *Algorithm) {
		f.require(a, "alpha", "alpha") // cuGraph's default depends on the graph
		f.katz(a)
		f.iterate(a, nil, 1e-6)
	}},
	"hits": {"hits", []string{"*", "authorities"}, func(f *fields, a *Algorithm) {
		f.onlyIf("normalized", true)
		f.iterate(a, nil, 1e-5)
	}},
	"betweenness_centrality": {"betweenness", nil, func(f *fields, a *Algorithm) {
		f.betweenness(a)
		f.pass(a, "random_state", "seed", nil)
	}},
	"louvain":                       {"louvain", nil, func(f *fields, a *Algorithm) { f.pass(a, "resolution", "resolution", nil) }},
	"connected_components":          {"wcc", nil, func(f *fields, a *Algorithm) { f.components(a, "connection", "weak", "strong") }},
	"weakly_connected_components":   {"wcc", nil, func(f *fields, _ *Algorithm) { f.only("connection", "weak") }},
	"strongly_connected_components": {"scc", nil, func(f *fields, _ *Algorithm) { f.only("connection", "strong") }},
	"core_number":                   {"kcore", nil, func(f *fields, _ *Algorithm) { f.only("degree_type", "bidirectional") }},
	"bfs":                           {"bfs", withPredecessor, func(f *fields, a *Algorithm) { f.require(a, "start", "start") }},
	"sssp":                          {"sssp", withPredecessor, (*fields).cugraphDistances},
	"shortest_path":                 {"sssp", withPredecessor, (*fields).cugraphDistances},
}

var withPredecessor = []string{"*", "predecessor"}

func (f *fields) cugraphDistances(a *Algorithm) {
	f.require(a, "source", "start")
	a.Weight = f.name(f.take("edge_attr"))
}

var igraphAlgorithms = map[string]counterpart{
	"pagerank": {"pagerank", nil, (*fields).igraphPageRank},
	"personalized_pagerank": {"pagerank", nil, func(f *fields, a *Algorithm) {
		f.igraphPageRank(a)
		f.pass(a, "reset_vertices", "sources", nil)
	}},
	"eigenvector_centrality": {"eigenvector", nil, func(f *fields, a *Algorithm) {
		f.igraphDirection(a)
		f.igraphVector(a)
	}},
	"hub_score":       {"hits", nil, (*fields).igraphVector},
	"authority_score": {"hits", []string{"", "*"}, (*fields).igraphVector},
	"betweenness": {"betweenness", nil, func(f *fields, a *Algorithm) {
		f.igraphDirection(a)
		a.Multigraph = true
	}},
	"community_multilevel": {"louvain", nil, func(f *fields, a *Algorithm) {
		f.pass(a, "resolution", "resolution", nil)
		a.Weight = f.name(f.take("weights"))
	}},
	"clusters":             {"wcc", nil, (*fields).igraphComponents},
	"components":           {"wcc", nil, (*fields).igraphComponents},
	"connected_components": {"wcc", nil, (*fields).igraphComponents},
	"coreness": {"kcore", nil, func(f *fields, a *Algorithm) {
		f.only("mode", "all")
		a.Multigraph, a.Undirected = true, false // either way, a self-loop has two ends
	}},
}

func (f *fields) igraphDirection(a *Algorithm) {
	a.Undirected = !f.flag("directed", true) || a.Undirected
}

func (f *fields) igraphComponents(a *Algorithm) { f.components(a, "mode", "strong", "weak") }

func (f *fields) igraphPageRank(a *Algorithm) {
	f.igraphDirection(a)
	f.pass(a, "damping", "damping", nil)
	a.Options["tolerance"], a.Weight = &Value{f.span, solved}, f.name(f.take("weights"))
}

func (f *fields) igraphVector(a *Algorithm) {
	f.onlyIf("scale", true)
	a.Options["tolerance"], a.Weight, a.ByGreatest = &Value{f.span, solved}, f.name(f.take("weights")), true
}

// pygraphistry gives NetworkX a graph without parallel edges or weights.
var networkXAlgorithms = map[string]counterpart{
	"pagerank": {"pagerank", nil, func(f *fields, a *Algorithm) {
		f.pass(a, "alpha", "damping", nil)
		f.networkXIteration(a, 100)
		a.MustConverge = false // pygraphistry has its own, which gives what it has
	}},
	"katz_centrality": {"katz", nil, func(f *fields, a *Algorithm) {
		f.pass(a, "alpha", "alpha", nil)
		f.katz(a)
		f.networkXIteration(a, 1000)
	}},
	"eigenvector_centrality": {"eigenvector", nil, func(f *fields, a *Algorithm) { f.networkXIteration(a, 100) }},
	"hits": {"hits", []string{"hubs", "authorities"}, func(f *fields, a *Algorithm) {
		f.onlyIf("normalized", true)
		f.take("max_iter") // these two steer a solver of another kind
		f.take("tol")
		a.Options["tolerance"], a.Simple = &Value{f.span, solved}, true
	}},
	"betweenness_centrality":        {"betweenness", nil, (*fields).betweenness},
	"connected_components":          {"wcc", []string{"labels"}, nil},
	"strongly_connected_components": {"scc", []string{"labels"}, nil},
	"core_number":                   {"kcore", nil, func(_ *fields, a *Algorithm) { a.Simple = true }},
}

func (f *fields) networkXIteration(a *Algorithm, most int64) {
	f.iterate(a, most, 1e-6)
	a.Simple, a.PerNode = true, true
}

// iterate reads the options that end an iteration, given their defaults.
func (f *fields) iterate(a *Algorithm, most any, tolerance float64) {
	f.pass(a, "max_iter", "iterations", most)
	f.pass(a, "tol", "tolerance", tolerance)
	a.MustConverge = true
}

func (f *fields) katz(a *Algorithm) {
	f.pass(a, "beta", "beta", nil)
	a.Unscaled = !f.flag("normalized", true)
}

func (f *fields) betweenness(a *Algorithm) {
	f.pass(a, "k", "samples", nil)
	f.pass(a, "seed", "seed", nil)
	f.onlyIf("endpoints", false)
	a.ByPairs = f.flag("normalized", true)
}

// components reads the option that chooses between weak and strong ones. Its default is the first of the words.
func (f *fields) components(a *Algorithm, key string, words ...string) {
	if f.choice(f.take(key), words...) == "strong" {
		a.Name = "scc"
	}
}
